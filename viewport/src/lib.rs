//! An editor camera and the mapping between window, image and world.
