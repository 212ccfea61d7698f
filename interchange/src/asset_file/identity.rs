//! What makes an asset the same one, from one export of its file to the next and from one clone to another.

use std::path::Path;

use maquette_assets::{Asset, AssetId};
use maquette_scene::file::path_in_project;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::Xxh3;

use crate::parallel;

const ASSETS_WORTH_A_THREAD: usize = 256;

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
        for hash in &hashes {
            contents.update(&hash.to_le_bytes());
        }
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        format!("{}#{:016x}", name.nfc(), contents.digest())
    })
}

/// For each asset, a hash of what makes it recognisable; zero for one that could not be read. `index_of` gives the
/// place of an asset that a later one refers to.
///
/// The hashes are saved in scenes, so what goes into them must stay as it is.
pub fn hash_all(assets: &[Option<&Asset>], index_of: impl Fn(AssetId) -> usize) -> Vec<u32> {
    // The contents are nearly all of the work, and don't depend on each other.
    let threads = parallel::threads_for(assets.len() / ASSETS_WORTH_A_THREAD);
    let begun = parallel::map_on(threads, assets, |_, asset| {
        asset.map(|asset| (Box::new(hash_contents(asset)), telling_dependencies(asset)))
    });
    let mut hashes = Vec::<u32>::with_capacity(assets.len());
    for begun in begun {
        let hash = begun.map_or(0, |(mut hasher, dependencies)| {
            for id in dependencies {
                hasher.update(&hashes[index_of(id)].to_le_bytes());
            }
            hasher.digest() as u32
        });
        hashes.push(hash);
    }
    hashes
}

/// The assets that count towards this one's hash. A mesh's variants don't.
fn telling_dependencies(asset: &Asset) -> Vec<AssetId> {
    match asset {
        Asset::Mesh(mesh) => mesh.parts.iter().filter_map(|part| part.material).collect(),
        other => other.dependencies(),
    }
}

fn hash_contents(asset: &Asset) -> Xxh3 {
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
        Asset::Skin(skin) => {
            for joint in &skin.joints {
                numbers(&joint.joint_from_mesh.to_cols_array());
            }
        }
        Asset::Clip(clip) => {
            for channel in &clip.channels {
                numbers(&channel.values);
            }
        }
        Asset::Panorama(panorama) => numbers(panorama.rgb()),
        _ => {}
    }
    hasher
}
