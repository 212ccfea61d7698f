//! Nodes into entities: one root for the file, one entity for each node, and one more for each GPU instance.

use std::collections::BTreeSet;

use foldhash::HashMap;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use maquette_assets::Asset;
use maquette_scene::components::{
    Animation, Binding, Camera, DirectionalLight, MeshRenderer, Morph, PointLight, Projection, Skeleton, SpotLight,
};
use maquette_scene::{ComponentValue, EntityRef, Flags, Row, Subtrees, Transform, Uuid, sanitize_name};

use super::buffers::GltfBuffers;
use super::tree::Tree;
use super::{name_or, schema};
use crate::asset_file::Item;
use crate::error::{At, Read, advance, refuse, require_finite};
use crate::model_nodes::{FAR, light_range};
use crate::{AssetFile, Progress, limits};

/// The places of the file's meshes, skins and clips among its items.
pub struct NamedAssets<'a> {
    pub file: &'a AssetFile,
    pub meshes: Vec<Option<usize>>,
    pub skins: Vec<usize>,
    pub clips: Vec<usize>,
}

struct EntityBuilder<'a> {
    found: &'a NamedAssets<'a>,
    buffers: &'a GltfBuffers<'a>,
    notes: &'a mut BTreeSet<&'static str>,
    /// The entity of each imported node, by its key.
    by_key: HashMap<&'a str, Uuid>,
    skeletons: HashMap<usize, ComponentValue>,
    entities: Subtrees,
}

pub fn build(
    tree: &Tree,
    found: &NamedAssets,
    buffers: &GltfBuffers,
    progress: &Progress,
    notes: &mut BTreeSet<&'static str>,
) -> Read<Subtrees> {
    let document = buffers.document;
    let uuids: Vec<_> = tree.order.iter().map(|_| Uuid::new_v4()).collect();
    let keyed = tree.order.iter().zip(&uuids).filter_map(|(&node, uuid)| Some((tree.keys.get(node)?.as_str(), *uuid)));
    let mut builder = EntityBuilder {
        found,
        buffers,
        notes,
        by_key: keyed.collect(),
        skeletons: HashMap::default(),
        entities: Subtrees::new(),
    };

    let name = crate::file_name::stem(found.file.path());
    builder.entities.push(Row::new(&sanitize_name(&name, "Model")))?;
    builder.add_animation()?;

    let mut rows = vec![0; document.nodes.len()];
    for (&node, uuid) in tree.order.iter().zip(uuids) {
        advance(progress, 0.95)?;
        let parent = tree.parents[node].map_or(0, |parent| rows[parent]);
        rows[node] = builder.add_node(node, uuid, parent).at_index("nodes", node)?;
    }
    // A library of meshes has no nodes, and would otherwise import as nothing.
    for item in found.meshes.iter().flatten().map(|&mesh| &found.file.items[mesh]).filter(|_| document.nodes.is_empty())
    {
        let row = builder.entities.push(Row::new(&item.name).under(Some(0)))?;
        builder.entities.insert(row, ComponentValue::new(MeshRenderer::new(item.id))?);
    }
    Ok(builder.entities)
}

impl EntityBuilder<'_> {
    fn bindings<'k>(&self, nodes: impl IntoIterator<Item = &'k str>) -> Vec<Binding> {
        nodes.into_iter().filter_map(|node| Some(Binding::new(node, EntityRef(*self.by_key.get(node)?)))).collect()
    }

    fn add_animation(&mut self) -> Read<()> {
        let mut animation = Animation::default();
        let mut nodes = BTreeSet::new();
        for item in self.found.clips.iter().map(|&clip| &self.found.file.items[clip]) {
            animation.clips.push(item.id);
            if let Some(Asset::Clip(clip)) = &item.asset {
                nodes.extend(clip.channels.iter().map(|channel| channel.node.as_str()));
            }
        }
        animation.clip = animation.clips.first().copied();
        animation.targets = self.bindings(nodes);
        if animation.clip.is_some() {
            self.entities.insert(0, ComponentValue::new(animation)?);
        }
        Ok(())
    }

    fn add_node(&mut self, index: usize, uuid: Uuid, parent: usize) -> Read<usize> {
        let document = self.buffers.document;
        let node = &document.nodes[index];
        let none = schema::NodeExtensions::default();
        let extensions = node.extensions.as_deref().unwrap_or(&none);
        let mesh = node.mesh.map(|mesh| document.meshes.item("meshes", mesh).map(|_| mesh.get())).transpose()?;
        let fallback = format!("Node {index}");
        let name = name_or(&node.name, mesh.map_or(&fallback, |mesh| name_or(&document.meshes[mesh].name, &fallback)));
        let name = sanitize_name(name, &fallback);
        let visible = extensions.visibility.as_ref().and_then(|visibility| visibility.visible) != Some(false);
        let row = Row::with_uuid(uuid, &name).at(self.transform(node)?).flagged(Flags::DEFAULT.with_active(visible));
        let row = self.entities.push(row.under(Some(parent)))?;

        if let Some(index) = node.camera {
            let camera = camera(document.cameras.item("cameras", index)?).at_index("cameras", index.get())?;
            self.entities.insert(row, camera);
        }
        if let Some(schema::NodeLight { light: index }) = extensions.light {
            let none = schema::Lights::default();
            let lights = &document.extensions.as_ref().and_then(|all| all.lights.as_ref()).unwrap_or(&none).lights;
            self.entities.insert(row, light(lights.item("lights", index)?).at_index("lights", index.get())?);
        }
        if let Some(mesh) = mesh.and_then(|mesh| self.found.meshes[mesh]) {
            let components = self.drawing(node, &self.found.file.items[mesh])?;
            match extensions.instancing.as_ref().filter(|instancing| !instancing.attributes.is_empty()) {
                Some(instancing) => {
                    self.add_instances(instancing, row, &name, &components).at("EXT_mesh_gpu_instancing")?
                }
                None => {
                    for component in components {
                        self.entities.insert(row, component);
                    }
                }
            }
        }
        Ok(row)
    }

    fn transform(&mut self, node: &schema::Node) -> Read<Transform> {
        if let Some(matrix) = &node.matrix {
            require_finite("its matrix", &**matrix)?;
            let split = Transform::IDENTITY.split(Affine3A::from_mat4(Mat4::from_cols_array(matrix)));
            if split.sheared {
                self.notes.insert("a node's matrix has shear, which was dropped");
            }
            return Ok(split.transform);
        }
        let rotation = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        placed(node.translation.unwrap_or([0.0; 3]), rotation, node.scale.unwrap_or([1.0; 3]))
    }

    /// The components that draw a node's mesh.
    fn drawing(&mut self, node: &schema::Node, item: &Item) -> Read<Vec<ComponentValue>> {
        let mut components = vec![ComponentValue::new(MeshRenderer::new(item.id))?];
        let Some(Asset::Mesh(mesh)) = &item.asset else { return Ok(components) };
        if !mesh.morph_targets.is_empty() {
            self.buffers.budget.spend(mesh.morph_targets.len(), 4)?;
            let mut morph = Morph::default();
            morph.weights = mesh.morph_weights(&node.weights);
            components.push(ComponentValue::new(morph)?);
        }
        let Some(index) = node.skin else { return Ok(components) };
        let joints = self.buffers.document.skins.item("skins", index)?.joints.len();
        if mesh.joint_count() > joints {
            refuse!("its mesh uses joint {}, but its skin has {joints} joints", mesh.joint_count() - 1);
        }
        let item = &self.found.file.items[self.found.skins[index.get()]];
        if let (Some(Asset::Skin(skin)), 1..) = (&item.asset, mesh.joint_count()) {
            self.buffers.budget.spend(joints, size_of::<Binding>() * 2)?;
            if !self.skeletons.contains_key(&index.get()) {
                let mut skeleton = Skeleton::default();
                skeleton.skin = Some(item.id);
                skeleton.joints = self.bindings(skin.joints.iter().map(|joint| joint.node.as_str()));
                self.skeletons.insert(index.get(), ComponentValue::new(skeleton)?);
            }
            components.push(self.skeletons[&index.get()].clone());
        }
        Ok(components)
    }

    fn add_instances(
        &mut self,
        instancing: &schema::Instancing,
        parent: usize,
        name: &str,
        components: &[ComponentValue],
    ) -> Read<()> {
        let buffers = self.buffers;
        let attribute =
            |name, width| instancing.attributes.get(name).map(|&index| buffers.accessor(index, &[width]).at(name));
        let positions = attribute("TRANSLATION", 3).transpose()?;
        let rotations = attribute("ROTATION", 4).transpose()?;
        let scales = attribute("SCALE", 3).transpose()?;
        let mut counts = BTreeSet::new();
        for &index in instancing.attributes.values() {
            counts.insert(buffers.document.accessors.item("accessors", index)?.count.get());
        }
        let (Some(count), None) = (counts.pop_first(), counts.first()) else {
            refuse!("its attributes differ in length");
        };
        if self.entities.len() + count > limits::ENTRIES {
            refuse!("{count} instances would pass the limit of {} entities", limits::ENTRIES);
        }
        let morphs = components.iter().filter_map(|component| Some(component.get::<Morph>()?.weights.len() * 4));
        let joints = components.iter().filter_map(|component| Some(size_of_val(&*component.get::<Skeleton>()?.joints)));
        buffers.budget.spend(count, 128 + name.len() + morphs.chain(joints).sum::<usize>())?;
        for at in 0..count {
            let transform = placed(
                positions.as_ref().map_or([0.0; 3], |accessor| accessor.get(at, 0.0)),
                rotations.as_ref().map_or([0.0, 0.0, 0.0, 1.0], |accessor| accessor.get(at, 0.0)),
                scales.as_ref().map_or([1.0; 3], |accessor| accessor.get(at, 0.0)),
            );
            let name = format!("{name:.240} {}", at + 1);
            let row = self.entities.push(Row::new(&name).under(Some(parent)).at(transform?))?;
            for component in components {
                self.entities.insert(row, component.clone());
            }
        }
        Ok(())
    }
}

fn placed(position: [f32; 3], rotation: [f32; 4], scale: [f32; 3]) -> Read<Transform> {
    require_finite("its transform", position.iter().chain(&rotation).chain(&scale))?;
    let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
    Ok(Transform::at(position.into()).with_scale(scale.into()).with_quat(rotation))
}

fn camera(described: &schema::Camera) -> Read<ComponentValue> {
    let mut camera = Camera::default();
    let aspect = match (&described.perspective, &described.orthographic) {
        (Some(lens), _) => {
            require_finite("yfov", [&lens.yfov])?;
            camera.fov = lens.yfov.to_degrees().clamp(0.01, 179.0);
            camera.near = if lens.znear > 0.0 { lens.znear } else { camera.near };
            camera.far = lens.zfar.filter(|far| *far > camera.near).unwrap_or(camera.near + FAR);
            lens.aspect_ratio
        }
        (None, Some(lens)) => {
            camera.projection = Projection::Orthographic;
            camera.ortho_height = (lens.ymag.abs() * 2.0).max(1e-4);
            camera.near = lens.znear;
            camera.far = lens.zfar;
            Some((lens.xmag / lens.ymag).abs())
        }
        (None, None) => refuse!("it is neither perspective nor orthographic"),
    };
    camera.aspect = aspect.filter(|aspect| *aspect > 0.0).map(|aspect| aspect.clamp(0.01, 100.0));
    Ok(ComponentValue::new(camera)?)
}

fn light(described: &schema::Light) -> Read<ComponentValue> {
    let color = described.color.map_or(Vec3::ONE, Vec3::from);
    let intensity = described.intensity.unwrap_or(1.0);
    let range = described.range.filter(|range| *range > 0.0).unwrap_or(light_range(intensity));
    let value = match described.r#type.as_str() {
        "directional" => {
            let mut light = DirectionalLight::default();
            light.color = color;
            light.intensity = intensity;
            ComponentValue::new(light)
        }
        "point" => {
            let mut light = PointLight::default();
            light.color = color;
            light.intensity = intensity;
            light.range = range;
            ComponentValue::new(light)
        }
        "spot" => {
            let mut light = SpotLight::default();
            light.color = color;
            light.intensity = intensity;
            light.range = range;
            let degrees = |angle: Option<f32>, default| angle.map_or(default, f32::to_degrees).clamp(0.0, 90.0);
            light.inner_angle = degrees(described.spot.as_ref().and_then(|cone| cone.inner_cone_angle), 0.0);
            light.outer_angle = degrees(described.spot.as_ref().and_then(|cone| cone.outer_cone_angle), 45.0);
            ComponentValue::new(light)
        }
        other => refuse!("{other:.20} is not a type of light"),
    };
    Ok(value?)
}
