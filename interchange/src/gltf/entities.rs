//! Nodes into entities: one root for the file, one entity for each node, and one more for each GPU instance.
//!
//! A node of our own export has a record, which gives back what glTF could not say.

use std::collections::BTreeSet;

use foldhash::HashMap;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use maquette_assets::Asset;
use maquette_scene::components::{Animation, Binding, Camera, MeshRenderer, Morph, Properties, Skeleton};
use maquette_scene::{ComponentValue, EntityRef, Flags, Registry, Row, Subtrees, Transform, Uuid, sanitize_name};

use super::bearing::Bearing;
use super::buffers::GltfBuffers;
use super::extras::{FileNotes, add_properties, without_record};
use super::record::NodeRecord;
use super::restore::{NodeRecords, RecordedAssets, Restorer};
use super::tree::Tree;
use super::{name_or, optics, schema};
use crate::asset_file::Item;
use crate::error::{At, Read, advance, refuse, require_finite};
use crate::{AssetFile, Progress, limits};

/// A scale below this flattens a node, so that nothing can be worked out in its space.
const FLAT: f32 = 1e-9;

/// The places of the file's meshes, skins and clips among its items.
pub struct NamedAssets<'a> {
    pub file: &'a AssetFile,
    pub meshes: Vec<Option<usize>>,
    pub skins: Vec<usize>,
    pub clips: Vec<usize>,
    pub recorded: &'a RecordedAssets,
}

/// What the entities are wanted for.
pub struct Destination<'a> {
    pub registry: &'a Registry,
    /// They are to be the whole scene, and not a model in one.
    pub is_scene: bool,
    pub notes: &'a FileNotes,
}

struct EntityBuilder<'a> {
    found: &'a NamedAssets<'a>,
    buffers: &'a GltfBuffers<'a>,
    warnings: &'a mut BTreeSet<String>,
    records: NodeRecords,
    restorer: Restorer<'a>,
    /// The entity of each imported node, by its key.
    by_key: HashMap<&'a str, Uuid>,
    skeletons: HashMap<usize, ComponentValue>,
    /// The file's clips, by the node that plays them; `None` is the root.
    clips: HashMap<Option<usize>, Vec<usize>>,
    /// Whether each node is flattened, by itself or from above. Empty if there are no skins to mind that.
    flattened: Vec<bool>,
    /// Of each node that has been added. Empty if there are no cameras to mind that.
    bearings: Vec<Bearing>,
    root: Option<usize>,
    entities: Subtrees,
}

pub fn build(
    tree: &Tree,
    found: &NamedAssets,
    buffers: &GltfBuffers,
    destination: &Destination,
    progress: &Progress,
    warnings: &mut BTreeSet<String>,
) -> Read<Subtrees> {
    let document = buffers.document;
    let mut records = NodeRecords::read(document, tree, found.recorded, destination.registry, progress, warnings)?;
    // People look for a model's clips on its root. Only a level of several animated things can't have them there.
    let is_animated_model = !destination.is_scene && !found.clips.is_empty();
    let root_animation = if is_animated_model { records.take_only_animation() } else { None };
    let mut nodes = Vec::with_capacity(tree.order.len());
    for &node in tree.order.iter().filter(|&&node| !records.is_part_of_parent(node)) {
        nodes.push((node, records.uuid(node).unwrap_or_else(Uuid::new_v4)));
    }
    let keyed = nodes.iter().filter_map(|&(node, uuid)| Some((tree.keys.get(node)?.as_str(), uuid)));
    let mut builder = EntityBuilder {
        found,
        buffers,
        warnings,
        clips: records.clips_by_player(document, tree, found.recorded, &found.clips),
        records,
        restorer: Restorer::new(
            found.file,
            found.recorded,
            destination.registry,
            document.is_as_we_wrote_it(),
            destination.is_scene,
        ),
        by_key: keyed.collect(),
        skeletons: HashMap::default(),
        flattened: flattened(document, tree),
        bearings: vec![Bearing::default(); if document.cameras.is_empty() { 0 } else { document.nodes.len() }],
        root: None,
        entities: Subtrees::new(),
    };

    // A library of meshes has no nodes, and would otherwise import as nothing.
    let library = Vec::from_iter(found.meshes.iter().flatten().filter(|_| document.nodes.is_empty()));
    let is_our_scene = destination.is_scene && (document.scene_record().is_some() || !builder.records.is_empty());
    if !is_our_scene || !library.is_empty() || builder.clips.contains_key(&None) {
        builder.add_root(destination, root_animation.unwrap_or_default())?;
    }

    let mut rows = vec![builder.root; document.nodes.len()];
    for (node, uuid) in nodes {
        advance(progress, 0.95)?;
        let parent = tree.parents[node].map_or(builder.root, |parent| rows[parent]);
        if let Some(&above) = tree.parents[node].and_then(|parent| builder.bearings.get(parent)) {
            builder.bearings[node] = above;
        }
        rows[node] = Some(builder.add_node(node, uuid, parent).at_index("nodes", node)?);
    }
    for item in library.into_iter().map(|&mesh| &found.file.items[mesh]) {
        let row = builder.entities.push(Row::new(&item.name).under(builder.root))?;
        builder.entities.insert(row, ComponentValue::new(MeshRenderer::new(item.id))?);
    }
    Ok(builder.entities)
}

fn flattened(document: &schema::Document, tree: &Tree) -> Vec<bool> {
    if document.skins.is_empty() {
        return Vec::new();
    }
    let mut flattened = vec![false; document.nodes.len()];
    for &index in &tree.order {
        let node = &document.nodes[index];
        let scale = match &node.matrix {
            Some(matrix) => [0, 4, 8].map(|column| Vec3::from_slice(&matrix[column..]).length()),
            None => node.scale.unwrap_or([1.0; 3]),
        };
        let is_under_flat = tree.parents[index].is_some_and(|parent| flattened[parent]);
        flattened[index] = is_under_flat || Vec3::from(scale).abs().min_element() < FLAT;
    }
    flattened
}

impl EntityBuilder<'_> {
    fn bindings<'k>(&self, nodes: impl IntoIterator<Item = &'k str>) -> Vec<Binding> {
        nodes.into_iter().filter_map(|node| Some(Binding::new(node, EntityRef(*self.by_key.get(node)?)))).collect()
    }

    fn add_root(&mut self, destination: &Destination, mut animation: Animation) -> Read<()> {
        let name = crate::file_name::stem(self.found.file.path());
        let root = self.entities.push(Row::new(&sanitize_name(&name, "Model")))?;
        self.root = Some(root);
        if let Some(clips) = self.clips.get(&None) {
            animation.clip.get_or_insert(self.found.file.items[clips[0]].id);
            self.entities.insert(root, self.with_clips(animation, clips)?);
        }
        // A scene keeps these for itself, to write them back where they were.
        if !destination.is_scene {
            let properties = destination.notes.to_properties(self.warnings);
            if properties.iter().len() > 0 {
                self.entities.insert(root, ComponentValue::new(properties)?);
            }
        }
        Ok(())
    }

    /// An animation that chooses among these clips, with their nodes bound.
    fn with_clips(&self, mut animation: Animation, clips: &[usize]) -> Read<ComponentValue> {
        let items = &self.found.file.items;
        let mut nodes = BTreeSet::new();
        for &clip in clips {
            if let Some(Asset::Clip(clip)) = &items[clip].asset {
                nodes.extend(clip.channels.iter().map(|channel| channel.node.as_str()));
            }
        }
        animation.targets = self.bindings(nodes);
        animation.clips = clips.iter().map(|&clip| items[clip].id).collect();
        animation.clip = animation.clip.and_then(|wanted| {
            // Each copy of a model was given clips of its own, which all stand for the same ones.
            let same = clips.iter().find(|&&clip| self.found.recorded.stands_for(clip) == Some(wanted));
            Some(items[*same.or(clips.first())?].id)
        });
        Ok(ComponentValue::new(animation)?)
    }

    fn add_node(&mut self, index: usize, uuid: Uuid, parent: Option<usize>) -> Read<usize> {
        let document = self.buffers.document;
        let node = &document.nodes[index];
        let none = schema::NodeExtensions::default();
        let extensions = node.extensions.as_deref().unwrap_or(&none);
        let mesh = node.mesh.map(|mesh| document.meshes.item("meshes", mesh).map(|_| mesh.get())).transpose()?;
        let fallback = format!("Node {index}");
        let name = name_or(&node.name, mesh.map_or(&fallback, |mesh| name_or(&document.meshes[mesh].name, &fallback)));
        let name = sanitize_name(name, &fallback);

        let recorded = self.records.take(index);
        let (last_transform, mut flags) = match &recorded {
            Some(recorded) => (recorded.entity.transform, recorded.entity.flags),
            None => (Transform::IDENTITY, Flags::DEFAULT),
        };
        // Another program may have dropped the extension, and then its absence says nothing.
        if extensions.visibility.is_some() || document.is_as_we_wrote_it() {
            flags.active = extensions.visibility.as_ref().and_then(|visibility| visibility.visible) != Some(false);
        }
        let transform = self.transform(node, last_transform)?;
        let row = self.entities.push(Row::with_uuid(uuid, &name).at(transform).flagged(flags).under(parent))?;
        if let Some(bearing) = self.bearings.get_mut(index) {
            // Until now it has been its parent's.
            *bearing = bearing.of_child(transform);
        }

        let mut components = self.optics(index)?;
        let drawing = match mesh.and_then(|mesh| self.found.meshes[mesh]) {
            Some(mesh) => self.drawing(node, &self.found.file.items[mesh])?,
            None => Vec::new(),
        };
        let instancing = extensions.instancing.as_ref().filter(|instancing| !instancing.attributes.is_empty());
        if instancing.is_none() {
            components.extend(drawing.iter().cloned());
        }
        components.extend(self.properties(node)?);

        match recorded {
            Some(recorded) => {
                components = self.restorer.restore(recorded, components, self.warnings)?;
                for component in &mut components {
                    if let Some(animation) = component.get::<Animation>() {
                        let clips = self.clips.get(&Some(index)).map_or(&[][..], Vec::as_slice);
                        *component = self.with_clips(animation.clone(), clips)?;
                    }
                }
                self.equip(row, components);
            }
            None => self.equip_unscaled(index, row, components)?,
        }
        if let Some(instancing) = instancing.filter(|_| !drawing.is_empty()) {
            self.add_instances(instancing, row, &name, &drawing).at("EXT_mesh_gpu_instancing")?;
        }
        Ok(row)
    }

    fn equip(&mut self, row: usize, components: impl IntoIterator<Item = ComponentValue>) {
        for component in components {
            self.entities.insert(row, component);
        }
    }

    /// glTF ignores the scale of a camera's node and of a skinned mesh's. Ours heed it where it mirrors the one or
    /// flattens the other, so that scale goes; or, if something else needs it, they move to an entity of their own.
    fn equip_unscaled(&mut self, index: usize, row: usize, mut components: Vec<ComponentValue>) -> Read<()> {
        let document = self.buffers.document;
        let node = &document.nodes[index];
        let transform = self.entities.row(row).transform;
        let is_camera = |value: &ComponentValue| value.get::<Camera>().is_some();
        let is_skeleton = |value: &ComponentValue| value.get::<Skeleton>().is_some();
        let is_drawing = |value: &ComponentValue| {
            is_skeleton(value) || value.get::<MeshRenderer>().is_some() || value.get::<Morph>().is_some()
        };
        let is_all_there_is = |is_wanted: &dyn Fn(&ComponentValue) -> bool| {
            let mut spatial = components.iter().filter(|value| value.get::<Properties>().is_none());
            node.children.is_empty() && spatial.all(is_wanted)
        };

        let first_joint = node.skin.and_then(|skin| document.skins.get(skin.get())?.joints.first());
        let is_skin_lost = components.iter().any(is_skeleton)
            && self.flattened[index]
            && first_joint.is_some_and(|joint| !self.flattened[joint.get()]);
        let turn = node.camera.and_then(|_| self.bearings[index].turn_for_camera());
        let is_camera_mirrored = match turn {
            Some(turn) => !turn.is_near_identity(),
            None => node.camera.is_some() && transform.scale.min_element() < 0.0,
        };

        let is_flat_itself = transform.scale.abs().min_element() < FLAT;
        if is_skin_lost && is_flat_itself && is_all_there_is(&is_drawing)
            || is_camera_mirrored && turn.is_none() && is_all_there_is(&is_camera)
        {
            self.entities.set_transform(row, transform.with_scale(Vec3::ONE))?;
            self.equip(row, components);
            return Ok(());
        }
        let drawing = Vec::from_iter(components.extract_if(.., |value| is_skin_lost && is_drawing(value)));
        let camera = Vec::from_iter(components.extract_if(.., |value| is_camera_mirrored && is_camera(value)));
        self.equip(row, components);
        let unmirrored = match turn {
            Some(turn) => Transform::IDENTITY.with_quat(turn),
            None => Transform::IDENTITY.with_scale(transform.scale.signum()),
        };
        for (moved, noun, parent, transform) in
            [(camera, "camera", Some(row), unmirrored), (drawing, "mesh", self.root, Transform::IDENTITY)]
        {
            if !moved.is_empty() {
                let owner = self.entities.row(row);
                let (name, flags) = (format!("{:.240} {noun}", owner.name), owner.flags);
                let holder = self.entities.push(Row::new(&name).under(parent).at(transform).flagged(flags))?;
                self.equip(holder, moved);
            }
        }
        Ok(())
    }

    /// A node's camera and its lights. We write each light but the first on a node of its own.
    fn optics(&self, index: usize) -> Read<Vec<ComponentValue>> {
        let document = self.buffers.document;
        let node = &document.nodes[index];
        let mut components = Vec::new();
        if let Some(index) = node.camera {
            components.push(optics::camera(document.cameras.item("cameras", index)?).at_index("cameras", index.get())?);
        }
        let parts =
            node.children.iter().map(|child| child.get()).filter(|&child| self.records.is_part_of_parent(child));
        for index in parts.chain([index]).filter_map(|holder| document.nodes[holder].light()) {
            components.push(optics::light(document.lights().item("lights", index)?).at_index("lights", index.get())?);
        }
        Ok(components)
    }

    /// A node's `extras`, over those of its camera and its light.
    fn properties(&mut self, node: &schema::Node) -> Read<Option<ComponentValue>> {
        let document = self.buffers.document;
        let of_camera = node.camera.and_then(|index| document.cameras.get(index.get())?.extras.as_deref());
        let of_light = node.light().and_then(|index| document.lights().get(index.get())?.extras.as_deref());
        let mut properties = Properties::default();
        for text in [of_camera, of_light, node.extras.as_deref()].into_iter().flatten() {
            // Any number of nodes may share a camera or a light, and each gets a copy.
            self.buffers.budget.spend(text.get().len(), 16)?;
            if let Some(extras) = without_record::<NodeRecord>(Some(text)) {
                add_properties(&mut properties, extras, self.warnings);
            }
        }
        if properties.iter().len() == 0 { Ok(None) } else { Ok(Some(ComponentValue::new(properties)?)) }
    }

    /// A node's transform, through the angles nearest to those that it `last` had.
    fn transform(&mut self, node: &schema::Node, last: Transform) -> Read<Transform> {
        if let Some(matrix) = &node.matrix {
            require_finite("its matrix", &**matrix)?;
            let split = last.split(Affine3A::from_mat4(Mat4::from_cols_array(matrix)));
            if split.sheared {
                self.warnings.insert("a node's matrix has shear, which was dropped".into());
            }
            return Ok(split.transform);
        }
        let rotation = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        placed(node.translation.unwrap_or([0.0; 3]), rotation, node.scale.unwrap_or([1.0; 3]), last.rotation)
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
                Vec3::ZERO,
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

fn placed(position: [f32; 3], rotation: [f32; 4], scale: [f32; 3], near_angles: Vec3) -> Read<Transform> {
    require_finite("its transform", position.iter().chain(&rotation).chain(&scale))?;
    let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
    Ok(Transform::at(position.into()).with_scale(scale.into()).with_rotation(near_angles).with_quat(rotation))
}
