//! Clips. The library bakes each take's layers, curves and pivots into keys with straight lines between them. Those
//! are cut to the take's own stretch of time, which then starts at zero.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use foldhash::HashMap;
use maquette_assets::{AssetId, Channel, Clip, Interpolation, Property};

use super::mesh::morph_channels;
use super::numbers::{quat, vec3};
use super::parse::{allocator_within, explain};
use super::tree::NodeTree;
use super::{Import, name_of};
use crate::error::{At, Read, require_finite};

/// The property of a morph channel that is its weight.
const MORPH_PERCENT: &str = "DeformPercent";

#[derive(Default)]
pub struct ModelClips {
    pub ids: Vec<AssetId>,
    /// The places in the tree of the nodes that any of them moves.
    pub targets: BTreeSet<usize>,
}

struct ClipReader<'a, 'b> {
    import: &'b mut Import<'a>,
    tree: &'b NodeTree<'b>,
    /// In the file's seconds.
    span: RangeInclusive<f64>,
    clip: Clip,
    targets: &'b mut BTreeSet<usize>,
}

pub fn add_all(import: &mut Import, tree: &NodeTree) -> Read<ModelClips> {
    let (scene, mut clips) = (import.scene, ModelClips::default());
    // The nodes that each morph channel shapes.
    let mut morphed = HashMap::<u32, Vec<usize>>::default();
    for (place, node) in tree.nodes.iter().enumerate() {
        for channel in node.mesh.iter().flat_map(|mesh| morph_channels(mesh)) {
            import.budget.spend(1, size_of::<usize>())?;
            morphed.entry(channel.element.element_id).or_default().push(place);
        }
    }

    for take in &scene.anim_stacks {
        import.advance(0.9)?;
        let name = name_of(&take.element).unwrap_or("Clip");
        let clip = read_take(import, tree, take, &morphed, &mut clips.targets).at(format_args!("clip {name}"))?;
        // Exporters write a take even when nothing moves.
        if !clip.channels.is_empty() {
            clips.ids.push(import.add_asset(name, clip));
        }
    }
    Ok(clips)
}

fn read_take(
    import: &mut Import,
    tree: &NodeTree,
    take: &ufbx::AnimStack,
    morphed: &HashMap<u32, Vec<usize>>,
    targets: &mut BTreeSet<usize>,
) -> Read<Clip> {
    let (scene, budget) = (import.scene, import.budget);
    let options = ufbx::BakeOpts {
        temp_allocator: allocator_within(budget),
        result_allocator: allocator_within(budget),
        key_reduction_enabled: true,
        ..ufbx::BakeOpts::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options).map_err(|error| explain(&error, budget))?;
    let span = match baked.playback_duration > 0.0 {
        true => baked.playback_time_begin..=baked.playback_time_end,
        false => baked.key_time_min..=baked.key_time_max,
    };
    let mut reader = ClipReader { import, tree, span, clip: Clip::default(), targets };
    for keys in &baked.nodes {
        if let Some(place) = tree.place_of(&scene.nodes[keys.typed_id as usize]) {
            reader.add_transform(place, keys)?;
        }
    }

    let mut percents = BTreeMap::new();
    // A mesh's curves only repeat those of its morph channels, for older programs.
    let is_mesh = |id: u32| scene.elements[id as usize].type_ == ufbx::ElementType::Mesh;
    for element in baked.elements.iter().filter(|element| !is_mesh(element.element_id)) {
        for property in &element.props {
            if property.name == MORPH_PERCENT {
                percents.insert(element.element_id, &*property.keys);
            } else if !property.constant_value {
                reader.import.warn(format!("the animation of {:.60} is left out", &*property.name));
            }
        }
    }
    for &place in BTreeSet::from_iter(percents.keys().filter_map(|channel| morphed.get(channel)).flatten()) {
        reader.add_weights(place, &percents)?;
    }
    Ok(reader.clip)
}

impl ClipReader<'_, '_> {
    fn add_transform(&mut self, place: usize, baked: &ufbx::BakedNode) -> Read<()> {
        for (property, keys) in [(Property::Translation, &baked.translation_keys), (Property::Scale, &baked.scale_keys)]
        {
            self.add_channel(place, property, keys.iter().map(|key| key.time), 3, |time, values| {
                values.extend(vec3(ufbx::evaluate_baked_vec3(keys, time)).to_array());
            })?;
        }
        let keys = &baked.rotation_keys;
        self.add_channel(place, Property::Rotation, keys.iter().map(|key| key.time), 4, |time, values| {
            values.extend(quat(ufbx::evaluate_baked_quat(keys, time)).to_array());
        })
    }

    /// The file has a curve for each morph target, and we have one channel for all of a node's.
    fn add_weights(&mut self, place: usize, percents: &BTreeMap<u32, &[ufbx::BakedVec3]>) -> Read<()> {
        let mesh = self.tree.nodes[place].mesh.as_ref().expect("it is morphed");
        let curves =
            Vec::from_iter(morph_channels(mesh).map(|channel| {
                (percents.get(&channel.element.element_id).copied().unwrap_or_default(), channel.weight)
            }));
        self.import.budget.spend(curves.iter().map(|(keys, _)| keys.len()).sum(), size_of::<f64>())?;
        let mut times = Vec::from_iter(curves.iter().flat_map(|(keys, _)| keys.iter().map(|key| key.time)));
        times.sort_by(f64::total_cmp);
        self.add_channel(place, Property::Weights, times.into_iter(), curves.len(), |time, values| {
            for &(keys, at_rest) in &curves {
                let weight = if keys.is_empty() { at_rest } else { ufbx::evaluate_baked_vec3(keys, time).x / 100.0 };
                values.push(weight as f32);
            }
        })
    }

    /// `sample` appends the `width` numbers of the value at a time.
    fn add_channel(
        &mut self,
        place: usize,
        property: Property,
        key_times: impl ExactSizeIterator<Item = f64>,
        width: usize,
        sample: impl Fn(f64, &mut Vec<f32>),
    ) -> Read<()> {
        if key_times.len() == 0 {
            return Ok(());
        }
        let (start, end) = (*self.span.start(), *self.span.end());
        let mut moments = vec![start];
        moments.extend(key_times.filter(|time| self.span.contains(time)));
        moments.push(end);
        // Two keys may be too close for our numbers to tell apart.
        moments.dedup_by_key(|time| (*time - start) as f32);

        let node = self.tree.key_at(place);
        self.import.budget.spend(moments.len(), (1 + width) * size_of::<f32>())?;
        self.import.budget.spend(node.len() + size_of::<Channel>(), 1)?;
        let times = Vec::from_iter(moments.iter().map(|time| (time - start) as f32));
        require_finite("a key's time", &times)?;
        let mut values = Vec::with_capacity(moments.len() * width);
        for &time in &moments {
            sample(time, &mut values);
        }
        require_finite("a key", &values)?;
        self.clip.channels.push(Channel::new(node, property, Interpolation::Linear, times, values));
        self.targets.insert(place);
        Ok(())
    }
}
