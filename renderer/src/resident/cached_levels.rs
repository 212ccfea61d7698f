//! Levels of detail in the disk cache. Reading them back is some twenty times quicker than simplifying.
//!
//! An entry is 32-bit words: each part's enclosure; the number of levels; for each its error, and the start and end of
//! each part; and then the indices that follow the mesh's own.

use maquette_assets::Mesh;
use maquette_cache::{Cache, Key};

use super::detail::{self, Level};
use super::enclosure::Enclosure;

/// What is worked out from all of a mesh's triangles.
#[derive(Debug, PartialEq)]
pub(super) struct Derived {
    /// Those of every level.
    pub indices: Vec<u32>,
    pub levels: Vec<Level>,
    pub enclosures: Vec<Enclosure>,
}

pub(super) fn build(mesh: &Mesh) -> Derived {
    let (indices, levels) = detail::build(mesh);
    Derived { indices, levels, enclosures: Enclosure::of_parts(mesh) }
}

/// What [`build`] gives for a mesh.
pub(super) fn fetch_or_build(mesh: &Mesh, cache: &Cache) -> Derived {
    let key = key_of(mesh);
    if let Some(stored) = cache.get(key).and_then(|entry| decode(mesh, &entry)) {
        return stored;
    }
    let derived = build(mesh);
    cache.put(key, encode(mesh, &derived));
    derived
}

fn key_of(mesh: &Mesh) -> Key {
    let parts =
        Vec::from_iter(mesh.parts.iter().map(|part| [part.topology as u32, part.indices.start, part.indices.end]));
    Key::of(&[
        // The code itself, so that nobody has to remember to raise a version.
        include_bytes!("detail.rs"),
        include_bytes!("enclosure.rs"),
        include_bytes!("cached_levels.rs"),
        bytemuck::cast_slice(&parts),
        bytemuck::cast_slice(&mesh.indices),
        bytemuck::cast_slice(&mesh.positions),
        bytemuck::cast_slice(&mesh.normals),
        bytemuck::cast_slice(&mesh.uvs[0]),
        bytemuck::cast_slice(&mesh.colors),
    ])
}

fn encode(mesh: &Mesh, Derived { indices, levels, enclosures }: &Derived) -> Vec<u8> {
    let mut words = Vec::from_iter(enclosures.iter().flat_map(|enclosure| enclosure.to_words()));
    words.push(levels.len() as u32);
    for level in levels {
        words.push(level.error.to_bits());
        words.extend(level.parts.iter().flat_map(|range| [range.start, range.end]));
    }
    words.extend(&indices[mesh.indices.len()..]);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn decode(mesh: &Mesh, entry: &[u8]) -> Option<Derived> {
    let mut words = entry.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let mut enclosures = Vec::new();
    for _ in &mesh.parts {
        enclosures.push(Enclosure::from_words([words.next()?, words.next()?, words.next()?, words.next()?]));
    }
    let mut levels = Vec::new();
    for _ in 0..words.next()? {
        let error = f32::from_bits(words.next()?);
        let parts = mesh.parts.iter().map(|_| Some(words.next()?..words.next()?)).collect::<Option<_>>()?;
        levels.push(Level { error, parts });
    }
    let indices = mesh.indices.iter().copied().chain(words).collect();
    Some(Derived { indices, levels, enclosures })
}

#[cfg(test)]
mod tests {
    use maquette_assets::{Assets, MeshData, Primitive};

    use super::*;

    #[test]
    fn the_cache_gives_what_simplifying_does_and_misses_when_an_input_changes() {
        let sphere = MeshData::clone(Assets::new().mesh(Primitive::Sphere.id()).unwrap());
        let mut variants = vec![sphere; 5];
        variants[1].positions[7].x += 0.1;
        variants[2].normals[7] *= -1.0;
        variants[3].uvs[0][7].x += 0.1;
        let mut second_part = variants[4].parts[0].clone();
        second_part.indices.start = 300;
        variants[4].parts[0].indices.end = 300;
        variants[4].parts.push(second_part);

        let folder = tempfile::tempdir().unwrap();
        for expected_hits in [0, 5] {
            let cache = Cache::open(folder.path());
            for data in &variants {
                let mesh = Mesh::new(data.clone()).unwrap();
                let derived = fetch_or_build(&mesh, &cache);
                assert!(derived.levels.len() > 1);
                assert_eq!(derived, build(&mesh));
            }
            assert_eq!(cache.lookups().hits, expected_hits);
        }
    }
}
