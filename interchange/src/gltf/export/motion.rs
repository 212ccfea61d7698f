//! Skins and clips, with their node names turned back into node indices through each entity's bindings.

use foldhash::{HashMap, HashSet};
use glam::{Mat4, Vec4};
use maquette_assets::{AssetId, Channel, Interpolation, Mesh, Property};
use maquette_scene::components::{Animation, Binding, MeshRenderer, Skeleton};
use maquette_scene::{EntityId, SceneRead};
use serde_json::{Value, json};

use super::GltfWriter;
use super::glb::Glb;
use crate::gltf::codes::{INTERPOLATIONS, PROPERTIES};
use crate::gltf::record::AssetRecord;

/// What has been written already, since the copies of a model share their keys and bind poses.
#[derive(Default)]
pub struct Written {
    skins: HashMap<(AssetId, Vec<usize>), usize>,
    matrices: HashMap<AssetId, usize>,
    samplers: HashMap<(AssetId, usize), Value>,
    /// Which clip each animation of the file is.
    pub clips: Vec<AssetId>,
}

impl GltfWriter<'_> {
    fn bound<'b>(&self, bindings: &'b [Binding]) -> HashMap<&'b str, EntityId> {
        bindings
            .iter()
            .filter_map(|binding| Some((binding.node.as_str(), self.scene.find(binding.entity.0)?)))
            .collect()
    }

    /// `None` if glTF can't hold it: it wants every joint, each once, under one root.
    pub(super) fn skin(&mut self, skeleton: &Skeleton, mesh: &Mesh) -> Option<usize> {
        let id = skeleton.skin?;
        let skin = self.scene.assets().skin(id).filter(|skin| (1..=skin.joints.len()).contains(&mesh.joint_count()))?;
        let bound = self.bound(&skeleton.joints);
        let joints: Vec<_> =
            skin.joints.iter().map(|joint| Some(self.node(*bound.get(joint.node.as_str())?))).collect::<Option<_>>()?;
        let root = |joint: &usize| self.roots.partition_point(|root| root <= joint);
        let mut seen = HashSet::default();
        if !joints.iter().all(|joint| seen.insert(*joint) && root(joint) == root(&joints[0])) {
            return None;
        }
        let matrices = *self.written.matrices.entry(id).or_insert_with(|| {
            let numbers: Vec<_> =
                skin.joints.iter().flat_map(|joint| Mat4::from(joint.joint_from_mesh).to_cols_array()).collect();
            self.glb.floats(&numbers, 16, None)
        });
        Some(*self.written.skins.entry((id, joints)).or_insert_with_key(|(_, joints)| {
            let name = self.scene.assets().name(id);
            let mut object = json!({"name": name, "joints": joints, "inverseBindMatrices": matrices});
            self.surfaces.add_extras(&mut object, AssetRecord::of(id));
            self.glb.push("skins", &object)
        }))
    }

    pub(super) fn clips(&mut self, player: EntityId, animation: &Animation) {
        let (scene, assets) = (self.scene, self.scene.assets());
        let bound = self.bound(&animation.targets);
        let unlisted = animation.clip.filter(|clip| !animation.clips.contains(clip));
        for (id, clip) in animation.clips.iter().chain(&unlisted).filter_map(|id| Some((*id, assets.clip(*id)?))) {
            let (mut channels, mut samplers, mut taken) = (Vec::new(), Vec::new(), HashSet::default());
            for (index, channel) in clip.channels.iter().enumerate() {
                let Some(&entity) = bound.get(channel.node.as_str()) else { continue };
                let mesh = scene.get::<MeshRenderer>(entity).and_then(|renderer| assets.mesh(renderer.mesh));
                let width = match channel.property {
                    Property::Translation | Property::Scale => 3,
                    Property::Rotation => 4,
                    Property::Weights => mesh.map_or(0, |mesh| mesh.morph_targets.len()),
                    _ => 0,
                };
                if width > 0 && channel.width() == width && taken.insert((entity, channel.property)) {
                    let moved_mesh = self.moved_meshes.get(&entity).filter(|_| channel.property == Property::Weights);
                    let node = moved_mesh.copied().unwrap_or(self.node(entity));
                    let target = json!({"node": node, "path": PROPERTIES.code(channel.property)});
                    channels.push(json!({"sampler": samplers.len(), "target": target}));
                    samplers.push(
                        self.written
                            .samplers
                            .entry((id, index))
                            .or_insert_with(|| sampler(&mut self.glb, channel))
                            .clone(),
                    );
                }
            }
            if !channels.is_empty() {
                self.written.clips.push(id);
                let mut object = json!({"name": assets.name(id), "channels": channels, "samplers": samplers});
                self.surfaces
                    .add_extras(&mut object, AssetRecord { player: Some(scene.uuid(player)), ..AssetRecord::of(id) });
                self.glb.push("animations", &object);
            }
        }
    }
}

/// Writes a channel's keys, mending what we accept on import but glTF forbids.
fn sampler(glb: &mut Glb, channel: &Channel) -> Value {
    let (width, mut interpolation, mut values) = (channel.width(), channel.interpolation, channel.values.clone());
    let mut earliest = 0.0;
    let rising = |time: &f32| {
        let time = time.max(earliest);
        earliest = time.next_up();
        time
    };
    let times: Vec<_> = channel.times.iter().map(rising).collect();
    if interpolation == Interpolation::CubicSpline && times.len() == 1 {
        interpolation = Interpolation::Step;
        values = values[width..width * 2].to_vec();
    }
    if channel.property == Property::Rotation {
        let (first, step) = if interpolation == Interpolation::CubicSpline { (1, 3) } else { (0, 1) };
        for rotation in values.as_chunks_mut::<4>().0.iter_mut().skip(first).step_by(step) {
            *rotation = Vec4::from(*rotation).normalize_or(Vec4::W).into();
        }
    }
    let output = glb.floats(&values, if channel.property == Property::Weights { 1 } else { width }, None);
    json!({"input": glb.floats(&times, 1, None), "output": output, "interpolation": INTERPOLATIONS.code(interpolation)})
}
