//! glTF and Luth scenes, in and out.
