//! Meshes, materials, textures, skins and clips by UUID.
