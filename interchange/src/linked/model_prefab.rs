//! A model as a prefab. Its nodes have no UUIDs, so each one's key is made from its path of names. All the hashes
//! here are saved in scenes, so what goes into them must stay as it is.

use std::hash::Hash;

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::Assets;
use maquette_scene::components::MeshRenderer;
use maquette_scene::prefab::{Likeness, Prefab};
use maquette_scene::{Subtrees, Transform, Uuid};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Model;

/// The key of every model's root, whatever its file is called.
const ROOT_KEY: Uuid = Uuid::from_u128(0x6d617175_6574_4465_806e_6f6465730000);
/// A model's only mesh is the same one wherever it stands.
const PLACE_OF_ONLY_MESH: u64 = 1;

impl Model {
    /// Adds the model's assets, and gives its entities under their keys.
    pub(super) fn as_prefab(&self, assets: &mut Assets) -> Prefab {
        let keys = keys(&self.entities);
        let mut entities = self.instantiate(assets);
        entities.replace_uuids(|row| keys[row]);
        Prefab::new(self.file().path(), entities).with_likenesses(keys.into_iter().zip(self.likenesses()))
    }

    /// A hash that several nodes share would let a removed node's overrides pass to its twin, so it is left out.
    fn likenesses(&self) -> Vec<Likeness> {
        let entities = &self.entities;
        let rows = 0..entities.len();
        let names = Vec::from_iter(rows.clone().map(|row| xxh3_64_with_seed(entities.row(row).name.as_bytes(), 0)));

        // A node holds its mesh or, with none, its children.
        let mut holdings = vec![0_u64; entities.len()];
        for row in rows.clone() {
            if let Some(parent) = entities.row(row).parent {
                holdings[parent] = holdings[parent].wrapping_add(names[row]);
            }
        }
        for row in rows.clone() {
            let mesh = entities.components(row).find_map(|value| value.get::<MeshRenderer>());
            if let Some(hash) = mesh.and_then(|renderer| self.file().content_hash(renderer.mesh)) {
                holdings[row] = hash.into();
            }
        }
        // Twins, and nodes that hold nothing, are told apart by where they stand.
        let twins = counts(&holdings);
        let contents = Vec::from_iter(rows.clone().map(|row| match holdings[row] {
            held if held != 0 && twins[&held] == 1 => held,
            held => hash_transform(entities.row(row).transform, held),
        }));

        let places = places(entities);

        // The root is named after the file, as its only node often is.
        let [name_counts, content_counts, place_counts] = [&names, &contents, &places].map(|all| counts(&all[1..]));
        let if_unique = |hash: u64, counts: &HashMap<u64, usize>| if counts[&hash] == 1 { hash as u32 } else { 0 };
        let of_nodes = rows.skip(1).map(|row| Likeness {
            name: if_unique(names[row], &name_counts),
            contents: if_unique(contents[row], &content_counts),
            place: if_unique(places[row], &place_counts),
        });
        std::iter::once(Likeness::default()).chain(of_nodes).collect()
    }
}

/// For each node, a hash of where it stands, or zero if that says nothing about it.
fn places(entities: &Subtrees) -> Vec<u64> {
    let has_mesh = |row: usize| entities.components(row).any(|value| value.get::<MeshRenderer>().is_some());
    let mesh_count = (0..entities.len()).filter(|&row| has_mesh(row)).count();
    let mut depths = Vec::<u64>::with_capacity(entities.len());
    let mut places = Vec::with_capacity(entities.len());
    for row in 0..entities.len() {
        let node = entities.row(row);
        depths.push(node.parent.map_or(0, |parent| depths[parent] + 1));
        places.push(if has_mesh(row) && mesh_count == 1 {
            PLACE_OF_ONLY_MESH
        } else if node.transform.position == Vec3::ZERO {
            // Any new node is likely to stand here too.
            0
        } else {
            hash_transform(node.transform, depths[row] * 2 + u64::from(has_mesh(row)))
        });
    }
    places
}

fn keys(entities: &Subtrees) -> Vec<Uuid> {
    let rows = Vec::from_iter((0..entities.len()).map(|row| entities.row(row)));
    let names = Vec::from_iter(rows.iter().map(|row| (row.parent, row.name)));
    let spots = Vec::from_iter(rows.iter().map(|row| (row.parent, row.name, hash_transform(row.transform, 0))));
    let (name_counts, spot_counts) = (counts(&names), counts(&spots));

    let mut keys = Vec::<Uuid>::with_capacity(entities.len());
    let mut turns = HashMap::<_, usize>::default();
    for spot @ (parent, name, place) in spots {
        let Some(parent_row) = parent else {
            keys.push(if keys.is_empty() { ROOT_KEY } else { Uuid::new_v5(&ROOT_KEY, &keys.len().to_le_bytes()) });
            continue;
        };
        // By their order alone, removing one of several namesakes would pass each later one's overrides to the next.
        let step = if name_counts[&(parent, name)] == 1 {
            [name, "0"].join("\0")
        } else {
            let turn = turns.entry(spot).or_default();
            *turn += 1;
            format!("{name}\0{place:016x} {turn} of {}", spot_counts[&spot])
        };
        keys.push(Uuid::new_v5(&keys[parent_row], step.as_bytes()));
    }
    keys
}

fn counts<T: Copy + Eq + Hash>(values: &[T]) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    for &value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts
}

fn hash_transform(Transform { position, scale, .. }: Transform, seed: u64) -> u64 {
    // Not the angles, which come from trigonometry that differs between machines.
    let numbers = position.to_array().into_iter().chain(scale.to_array());
    xxh3_64_with_seed(&Vec::from_iter(numbers.flat_map(|number| (number + 0.0).to_le_bytes())), seed)
}
