//! The importers and exporters, on tiny files that the tests make.

mod bad_input;
mod compression;
mod export;
mod gltf;
mod luth;
mod reload;
mod stored;
mod support;
