//! The importers and exporters, on tiny files that the tests make.

mod bad_input;
mod compression;
mod engine_losses;
mod environment;
mod export;
mod fbx;
mod fbx_bad_input;
mod fbx_files;
mod fbx_in_scenes;
mod formats;
mod gltf;
mod gltf_cases;
mod gltf_edited;
mod gltf_materials;
mod gltf_round_trip;
mod identity;
mod luth;
mod luth_animation;
mod luth_sidecars;
mod obj;
mod places;
mod prefabs;
mod quake;
mod reload;
#[cfg(debug_assertions)]
mod scale;
mod stored;
mod support;
