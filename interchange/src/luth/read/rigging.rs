//! Makes Luth's `animation` playable. Luth finds a skeleton in the model, while our clips and skins move entities: so
//! each node that they need is bound to the descendant with its name, or else to a *stand-in* that is made for it.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use maquette_scene::components::{Animation, Binding, MeshRenderer, Skeleton};
use maquette_scene::{
    Anchor, Component, EntityId, EntityRef, Row, SceneRead, Subtrees, Transform, Uuid, Warning, WarningKind,
};
use serde_json::Value;

use super::references::LuthModel;
use super::{LuthReader, residue};
use crate::asset_file::split_part;
use crate::error::{Flaw, Read};
use crate::luth::fields::JsonFields;
use crate::luth::residue::JsonDifference;
use crate::luth::{animation, write};
use crate::{InterchangeError, Model};

/// The skeleton for each skinned mesh of one animated model in the scene, by the mesh's item.
pub struct Skeletons {
    model: Uuid,
    by_mesh: HashMap<String, Skeleton>,
}

/// The entity in the scene for each entity of a model that has one.
type NodeEntities = HashMap<Uuid, Uuid>;

fn component<T: Component>(nodes: &Subtrees, row: usize) -> Option<&T> {
    nodes.components(row).find_map(|value| value.get())
}

fn rebound(bindings: &[Binding], cast: &NodeEntities) -> Vec<Binding> {
    let rebind = |binding: &Binding| Some(Binding::new(&binding.node, EntityRef(*cast.get(&binding.entity.0)?)));
    bindings.iter().filter_map(rebind).collect()
}

impl LuthReader<'_> {
    /// Gives an entity its animation, and returns the skeletons for the meshes on and below it. `owners` are all the
    /// entities that have an animation: what lies below another is that one's.
    pub(super) fn add_animation(
        &mut self,
        id: EntityId,
        fields: JsonFields,
        owners: &HashSet<EntityId>,
    ) -> Read<Rc<Skeletons>> {
        let mut animation = animation::read_playback(fields)?;
        let mut skeletons = Skeletons { model: fields.uuid("modelUUID")?, by_mesh: HashMap::default() };
        if let Some(model) = self.model_with_nodes(skeletons.model)? {
            let (file, nodes) = (model.file(), &model.entities);
            let cast = self.cast(id, nodes, owners)?;
            for (clip, _) in animation::clips_of(file) {
                animation.clips.push(file.add_item(self.scene().assets_mut(), clip));
            }
            animation.clip = self.chosen_clip(id, fields, &model)?.map(|index| animation.clips[index]);
            if let Some(imported) = component::<Animation>(nodes, 0) {
                animation.targets = rebound(&imported.targets, &cast);
            }
            for row in 0..nodes.len() {
                let renderer = component::<MeshRenderer>(nodes, row);
                let (Some(renderer), Some(imported)) = (renderer, component::<Skeleton>(nodes, row)) else { continue };
                let mut skeleton = Skeleton::default();
                skeleton.skin = imported.skin.map(|skin| file.add_item(self.scene().assets_mut(), file.item(skin)));
                skeleton.joints = rebound(&imported.joints, &cast);
                skeletons.by_mesh.entry(file.item(renderer.mesh).source.item.clone()).or_insert(skeleton);
            }
        }
        self.add(id, Some(animation));
        Ok(skeletons.into())
    }

    /// The skeleton for an entity's mesh, given its `meshRenderer` and the nearest animation on or above it.
    pub(super) fn skeleton(&self, id: EntityId, renderer: &Value, skeletons: &Skeletons) -> Option<Skeleton> {
        if JsonFields(renderer).uuid("modelUUID").ok()? != skeletons.model {
            return None;
        }
        let scene = &self.opened.scene;
        let item = &scene.assets().source(scene.get::<MeshRenderer>(id)?.mesh)?.item;
        skeletons.by_mesh.get(split_part(item).map_or(item.as_str(), |(whole, _)| whole)).cloned()
    }

    /// Only animated models are read with their nodes, since meshes alone need none.
    fn model_with_nodes(&mut self, uuid: Uuid) -> Read<Option<Rc<Model>>> {
        if uuid.is_nil() || crate::luth::primitives::from_model(uuid).is_some() {
            return Ok(None);
        }
        if let Some(known) = self.animated_models.get(&uuid) {
            return Ok(known.clone());
        }
        self.load_model(uuid)?;
        let mut model = None;
        if let LuthModel::Loaded { file, .. } = &self.models[&uuid] {
            match self.reading.model_at(file.path()) {
                Ok(loaded) => model = Some(Rc::new(loaded)),
                Err(InterchangeError::Cancelled) => return Err(Flaw::Cancelled),
                Err(error) => {
                    self.warn(Warning::new(WarningKind::LeftOut, format!("a model can't be animated: {error}")))
                }
            }
        }
        self.animated_models.insert(uuid, model.clone());
        Ok(model)
    }

    /// The index among the model's clips of the one that the component names.
    fn chosen_clip(&mut self, id: EntityId, fields: JsonFields, model: &Model) -> Read<Option<usize>> {
        let clips = animation::clips_of(model.file());
        let (found, wanted) = if fields.0["clipUUID"].is_null() {
            // Below zero is none.
            let Some(index) = fields.0["animationIndex"].as_u64() else { return Ok(None) };
            (Some(index as usize).filter(|&index| index < clips.len()), index.to_string())
        } else {
            let uuid = fields.uuid("clipUUID")?;
            if uuid.is_nil() {
                return Ok(None);
            }
            let extracted = self.project.find(uuid);
            let name = extracted.and_then(|path| path.file_name());
            let found = clips.iter().position(|(_, path)| path.file_name() == name);
            (found, extracted.map_or(uuid.to_string(), |path| path.display().to_string()))
        };
        if found.is_none() {
            let (name, model) = (self.scene().name(id).to_owned(), model.file().path().display());
            let text = format!("\"{name}\" has no clip to play: {model} does not have the clip {wanted}");
            self.warn(Warning::new(WarningKind::MissingAsset, text).about(self.opened.scene.uuid(id)));
        }
        Ok(found)
    }

    /// Finds or makes an entity for each of the model's nodes that a clip moves or a skin follows.
    fn cast(&mut self, owner: EntityId, nodes: &Subtrees, owners: &HashSet<EntityId>) -> Read<NodeEntities> {
        let mut cast = self.cast_by_name(owner, nodes, owners);
        let mut needed = HashSet::default();
        for row in 0..nodes.len() {
            let targets = component::<Animation>(nodes, row).into_iter().flat_map(|animation| &animation.targets);
            let joints = component::<Skeleton>(nodes, row).into_iter().flat_map(|skeleton| &skeleton.joints);
            needed.extend(targets.chain(joints).map(|binding| binding.entity.0));
        }
        // A stand-in needs whatever places it, and children come after their parents.
        let mut above_needed = HashSet::default();
        for node in (1..nodes.len()).rev().map(|row| nodes.row(row)) {
            if !cast.contains_key(&node.uuid) && (needed.contains(&node.uuid) || above_needed.contains(&node.uuid)) {
                above_needed.extend(node.parent.map(|parent| nodes.row(parent).uuid));
            }
        }
        let owner = self.scene().uuid(owner);
        for row in 1..nodes.len() {
            let node = nodes.row(row);
            let is_needed = needed.contains(&node.uuid);
            if cast.contains_key(&node.uuid) || !(is_needed || above_needed.contains(&node.uuid)) {
                continue;
            }
            let parent = cast[&nodes.row(node.parent.unwrap_or(0)).uuid];
            if !is_needed && node.transform == Transform::IDENTITY {
                // It places nothing, so its children can do without it.
                cast.insert(node.uuid, parent);
                continue;
            }
            let uuid = Uuid::new_v5(&owner, format!("node {row}").as_bytes());
            self.add_stand_in(uuid, node, parent)?;
            cast.insert(node.uuid, uuid);
        }
        Ok(cast)
    }

    /// Nodes that share a name take the entities with that name in document order.
    fn cast_by_name(&self, owner: EntityId, nodes: &Subtrees, owners: &HashSet<EntityId>) -> NodeEntities {
        let scene = &self.opened.scene;
        let (mut by_name, mut pending) = (HashMap::<_, VecDeque<_>>::default(), vec![owner]);
        while let Some(id) = pending.pop() {
            if id != owner {
                by_name.entry(scene.name(id)).or_default().push_back(scene.uuid(id));
            }
            let first_child = pending.len();
            pending.extend(scene.children(id).filter(|child| !owners.contains(child)));
            pending[first_child..].reverse();
        }
        let mut cast = NodeEntities::from_iter([(nodes.row(0).uuid, scene.uuid(owner))]);
        for node in (1..nodes.len()).map(|row| nodes.row(row)) {
            if let Some(entity) = by_name.get_mut(node.name).and_then(VecDeque::pop_front) {
                cast.insert(node.uuid, entity);
            }
        }
        cast
    }

    fn add_stand_in(&mut self, uuid: Uuid, node: Row<'_>, parent: Uuid) -> Read<()> {
        // One that was renamed has been written to the file, under this UUID.
        if self.scene().find(uuid).is_some() {
            return Ok(());
        }
        let mut record = Subtrees::new();
        record.push(Row::with_uuid(uuid, node.name).at(node.transform))?;
        record.set_anchors(|_| Anchor { parent: Some(parent), before: None });
        let id = self.scene().restore(&record)?[0];
        let ours = write::entity(self.scene(), id, glam::Mat3A::IDENTITY);
        self.add(id, Some(residue(&JsonDifference::of_stand_in(&ours))));
        Ok(())
    }
}
