//! What the nodes of every kind of model have in common.

use foldhash::{HashMap, HashSet};

/// Stands for an infinite far plane, in metres.
pub const FAR: f32 = 100_000.0;

/// The range for a light that has none. It ends where the light is too faint to see.
pub fn light_range(candela: f32) -> f32 {
    const FAINT_LUX: f32 = 0.005;
    (candela.max(FAINT_LUX) / FAINT_LUX).sqrt()
}

/// For each of these names of nodes, a key that no other has. Skins and clips name nodes by those, which outlast a
/// change in the order of a file's nodes.
pub fn unique_keys<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (mut taken, mut repeats) = (HashSet::default(), HashMap::<_, usize>::default());
    let mut keys = Vec::new();
    for name in names {
        let name = maquette_scene::sanitize_name(name, "Node");
        let mut key = name.to_string();
        while !taken.insert(key.clone()) {
            let repeat = repeats.entry(name.clone()).or_insert(1);
            *repeat += 1;
            key = format!("{name}#{repeat}");
        }
        keys.push(key);
    }
    keys
}
