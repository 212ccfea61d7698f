//! What makes an asset the same one, from one export of its file to the next and from one clone to another.

use std::path::Path;

use maquette_assets::{Asset, AssetId};
use maquette_scene::file::path_in_project;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::Xxh3;

/// What stands for a file in the ids of its assets, given its real path and the hash of each asset.
///
/// That is its path within its project. Outside any, no folder's name can be trusted, since it may be the one that a
/// copy of the project renamed; so there it is the file's own name and what it holds.
pub fn file_key(real: &Path, hashes: &[u32]) -> String {
    path_in_project(real).unwrap_or_else(|| {
        // Sorted, so that exporting again in another order changes nothing.
        let mut hashes = hashes.to_vec();
        hashes.sort_unstable();
        let mut contents = Xxh3::new();
        hashes.iter().for_each(|hash| contents.update(&hash.to_le_bytes()));
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        format!("{}#{:016x}", name.nfc(), contents.digest())
    })
}

/// A hash of what makes an asset recognisable. It is saved in scenes, so what goes into it must stay as it is.
pub fn hash_contents(asset: &Asset, of_dependency: impl Fn(AssetId) -> u32) -> u32 {
    let mut hasher = Xxh3::new();
    let mut numbers = |numbers: &[f32]| hasher.update(bytemuck::cast_slice(numbers));
    match asset {
        Asset::Mesh(mesh) => {
            numbers(bytemuck::cast_slice(&mesh.positions));
            numbers(bytemuck::cast_slice(&mesh.uvs[0]));
            numbers(bytemuck::cast_slice(&mesh.colors));
            hasher.update(bytemuck::cast_slice(&mesh.indices));
        }
        Asset::Material(material) => {
            numbers(&material.base_color);
            numbers(&material.emissive_color);
            numbers(&[material.metallic, material.roughness]);
        }
        Asset::Texture(texture) => {
            hasher.update(&texture.image.fingerprint().to_le_bytes());
            hasher.update(&[texture.color_space as u8, texture.sampler.wrap[0] as u8, texture.sampler.wrap[1] as u8]);
        }
        Asset::Skin(skin) => skin.joints.iter().for_each(|joint| numbers(&joint.joint_from_mesh.to_cols_array())),
        Asset::Clip(clip) => clip.channels.iter().for_each(|channel| numbers(&channel.values)),
        _ => {}
    }
    asset.dependencies().into_iter().for_each(|id| hasher.update(&of_dependency(id).to_le_bytes()));
    hasher.digest() as u32
}
