//! Which overrides are to be reverted or applied.

use std::collections::BTreeMap;

use foldhash::HashSet;
use maquette_scene::components::{Layer, Properties};
use maquette_scene::prefab::{MemberKey, Patch};
use maquette_scene::{Component, ComponentValue, EntityId, Scene, SceneError, SceneRead, Uuid};

use super::one_property::PropertySplit;
use crate::edit::Edit;
use crate::operation::labelled;
use crate::step::Property;

/// Some of the overrides in a scene.
#[derive(Clone, Debug)]
pub struct OverrideChoice {
    entities: Vec<Uuid>,
    field: Option<String>,
    has_descendants: bool,
    /// Whether an added instance stands for its being added, and not for its own overrides.
    means_additions: bool,
}

/// The chosen overrides of one instance.
#[derive(Default)]
pub(super) struct Chosen {
    /// The chosen part of each patch.
    pub patches: BTreeMap<MemberKey, Patch>,
    pub added: Vec<Uuid>,
    /// The entities of which only one free property is chosen.
    splits: Vec<PropertySplit>,
}

impl Chosen {
    /// Once the overrides are dropped, gives entities back the free properties that were not chosen.
    pub fn restore_other_properties(
        self,
        edit: &mut Edit<'_>,
        wanted: impl Fn(PropertySplit) -> Option<ComponentValue>,
    ) -> Result<(), SceneError> {
        for split in self.splits {
            let id = edit.scene.require(split.entity)?;
            edit.set(id, Property::Component(Properties::NAME, wanted(split)))?;
        }
        Ok(())
    }
}

impl OverrideChoice {
    /// Every override of these entities and of all below them. An entity may also be a deleted member, an added child
    /// or an orphan, by the UUID that [`Scene::overrides`] gives.
    pub fn below(entities: impl Into<Vec<Uuid>>) -> Self {
        Self { entities: entities.into(), field: None, has_descendants: true, means_additions: false }
    }

    /// Like [`below`](Self::below), without their descendants.
    pub fn of(entities: impl Into<Vec<Uuid>>) -> Self {
        Self { has_descendants: false, ..Self::below(entities) }
    }

    /// That these children were added to an instance, even if they are instances themselves.
    pub fn additions(children: impl Into<Vec<Uuid>>) -> Self {
        Self { means_additions: true, ..Self::of(children) }
    }

    /// Only those at a field such as `position` or `point_light.range`, or in a component such as `point_light`.
    pub fn at(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub(super) fn label(&self, verb: &str, scene: &Scene) -> String {
        let action = format!("{verb} {} of", self.field.as_deref().unwrap_or("overrides").trim_start_matches('_'));
        let ids = Vec::from_iter(self.entities.iter().filter_map(|&uuid| scene.find(uuid)));
        if ids.is_empty() { format!("{verb} overrides") } else { labelled(scene, &action, &ids) }
    }

    /// What is chosen, by the UUID of each instance's root.
    pub(super) fn find(&self, scene: &Scene) -> Result<BTreeMap<Uuid, Chosen>, SceneError> {
        let mut chosen = BTreeMap::<Uuid, Chosen>::new();
        let mut pending = Vec::new();
        for &uuid in &self.entities {
            match scene.find(uuid) {
                Some(id) => pending.push((id, !self.means_additions)),
                None => {
                    let (root, key) = find_absent(scene, uuid).ok_or(SceneError::UnknownEntity(uuid))?;
                    self.choose_patch(scene, root, &key, &mut chosen)?;
                }
            }
        }
        pending.reverse();

        let mut visited = HashSet::default();
        let mut roots = HashSet::default();
        while let Some((id, is_named)) = pending.pop() {
            if !visited.insert(id) {
                continue;
            }
            // An added instance that is named stands for its own overrides, and not for its being added.
            let host = scene.parent(id).and_then(|parent| scene.instance_of(parent)).filter(|_| !scene.is_member(id));
            if let Some(host) = host.filter(|_| self.field.is_none() && !(is_named && scene.link(id).is_some())) {
                chosen.entry(scene.uuid(host)).or_default().added.push(scene.uuid(id));
                continue;
            }
            if let (Some(root), Some(key)) = (scene.instance_of(id), scene.member_key(id)) {
                self.choose_patch(scene, root, &key, &mut chosen)?;
                roots.insert(root);
            }
            if self.has_descendants {
                let first = pending.len();
                pending.extend(scene.children(id).map(|child| (child, false)));
                pending[first..].reverse();
            }
        }

        // A member that is not there goes with the nearest above it that is.
        for root in roots.into_iter().filter(|_| self.has_descendants) {
            for (key, _) in scene.link(root).expect("it is a root").changes() {
                if visited.contains(&scene.nearest_member(root, key)) {
                    self.choose_patch(scene, root, key, &mut chosen)?;
                }
            }
        }
        Ok(chosen)
    }

    fn choose_patch(
        &self,
        scene: &Scene,
        root: EntityId,
        key: &MemberKey,
        chosen: &mut BTreeMap<Uuid, Chosen>,
    ) -> Result<(), SceneError> {
        let Some(whole) = scene.link(root).and_then(|link| link.patches.get(key)) else { return Ok(()) };
        let mut part = Patch::clone(whole);
        // An instance's layer is its own, like its name.
        if *key == MemberKey::default() {
            part.fields.retain(|path, _| !Layer::holds_field(path));
        }
        if let Some((Properties::NAME, name)) = self.field.as_deref().and_then(|field| field.split_once('.')) {
            let member = scene.member(root, key).filter(|_| whole.fields.contains_key(Properties::NAME));
            let Some(split) = member.and_then(|id| PropertySplit::at(scene, id, name)) else { return Ok(()) };
            part.deleted = false;
            part.fields.clear();
            match &split.applied {
                Some(applied) => part.note_component(None, applied, scene.registry())?,
                None => part.note_removal(Properties::NAME, true),
            }
            chosen.entry(scene.uuid(root)).or_default().splits.push(split);
        } else if let Some(field) = &self.field {
            // One field of an added component is no override by itself.
            let is_around =
                |path: &str| path.len() < field.len() && !path.contains('.') && !Patch::OWN_FIELDS.contains(&path);
            part.deleted = false;
            part.fields.retain(|path, _| !is_around(path) && whole.paths_at(field).any(|found| found == path));
        }
        if !part.is_empty() {
            chosen.entry(scene.uuid(root)).or_default().patches.insert(key.clone(), part);
        }
        Ok(())
    }
}

/// The instance and the key of a member that has a patch but no entity.
fn find_absent(scene: &Scene, uuid: Uuid) -> Option<(EntityId, MemberKey)> {
    scene.instances().find_map(|root| {
        let (key, _) = scene.link(root)?.changes().find(|(key, _)| key.uuid_in(scene.uuid(root)) == uuid)?;
        Some((root, key.clone()))
    })
}
