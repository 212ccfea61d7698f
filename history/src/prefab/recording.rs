//! Turns an ordinary write inside an instance into an override, so that no operation has to know of prefabs.

use std::sync::Arc;

use foldhash::HashSet;
use maquette_scene::prefab::{MemberKey, Patch};
use maquette_scene::{EntityId, Scene, SceneError, SceneRead};

use crate::digest::Digest;
use crate::edit::Edit;
use crate::step::{Property, Step};

impl Edit<'_> {
    /// [`set`](Self::set), for a scene that has instances.
    pub(crate) fn set_among_instances(&mut self, id: EntityId, after: Property) -> Result<(), SceneError> {
        for relied_on in newly_relied_on(self.scene, id, &after) {
            self.describe_member(relied_on);
        }
        let is_member = self.scene.is_member(id);
        match after {
            Property::Place(anchor) if is_member && anchor == self.scene.anchor(self.scene.place_of(id)) => Ok(()),
            Property::Place(_) | Property::Attached(_) if is_member => {
                Err(SceneError::InsideInstance(self.scene.name(id).to_owned()))
            }
            Property::Place(anchor) => {
                let (mut anchor, key) = self.scene.stored_anchor(anchor)?;
                // It is to go before a member, and is the first after them already.
                if anchor.before == Some(self.scene.uuid(id)) {
                    anchor = self.scene.stored_place(id).0;
                }
                self.set_stored(id, Property::place((anchor, key)))
            }
            Property::Transform(_) | Property::Name(_) | Property::Flags(_) if is_member => {
                self.set_override(id, after)
            }
            Property::Component(..) if self.scene.instance_of(id).is_some() => self.set_override(id, after),
            _ => self.set_stored(id, after),
        }
    }

    /// Records what a member looks like, and changes nothing. If an export renames the node, the recovery log then
    /// still finds it for whatever has been hung from it or refers to it. Any other entity is passed over.
    pub(crate) fn describe_member(&mut self, id: EntityId) {
        let root = self.scene.instance_of(id).filter(|&root| root != id);
        let (Some(root), Some(key)) = (root, self.scene.member_key(id)) else { return };
        let patch = self.scene.patch_to_edit(root, &key);
        let line = Property::Patch(Box::new(key), patch);
        self.record(Step::Set { entity: self.scene.uuid(root), before: line.clone(), after: line }, Digest::default());
    }

    fn set_override(&mut self, id: EntityId, after: Property) -> Result<(), SceneError> {
        let before = after.present(self.scene, id);
        if before == after {
            return Ok(());
        }
        // A placeholder's components only stand in for those of its prefab.
        if matches!(after, Property::Component(..)) && self.scene.is_placeholder(id) {
            let name = self.scene.name(id);
            return Err(SceneError::PrefabFile(format!("the prefab of \"{name}\" is missing; relink it first")));
        }
        let root = self.scene.instance_of(id).expect("it is in an instance");
        let key = self.scene.member_key(id).expect("it is in an instance");
        let mut edited = self.scene.patch_to_edit(root, &key);
        let patch = Arc::make_mut(&mut edited);
        match (&before, &after) {
            (_, Property::Name(name)) => patch.note_name(name),
            (Property::Transform(old), Property::Transform(new)) => patch.note_transform(*old, *new),
            (Property::Flags(old), Property::Flags(new)) => patch.note_flags(*old, *new),
            (_, Property::Component(name, None)) => patch.note_removal(name, self.scene.inherits_component(id, name)),
            (Property::Component(_, old), Property::Component(_, Some(new))) => {
                patch.note_component(old.as_ref(), new, self.scene.registry())?;
            }
            _ => unreachable!("only values are overridden"),
        }
        // A patch takes any text, so the scene is the one to judge the value.
        after.write(self.scene, id)?;
        self.set_stored(root, Property::Patch(Box::new(key), edited))
    }

    /// Deletes the members among `ids`, and returns the entities that are left to remove.
    pub(crate) fn remove_members(&mut self, ids: &[EntityId]) -> Result<Vec<EntityId>, SceneError> {
        let mut roots = ids.to_vec();
        roots.retain(|&id| self.scene.is_alive(id));
        self.scene.reduce_to_roots(&mut roots);
        let (members, mut others): (Vec<_>, Vec<_>) = roots.into_iter().partition(|&id| self.scene.is_member(id));
        for id in members {
            others.extend(self.scene.added_children(id));
            let root = self.scene.instance_of(id).expect("it is a member");
            let key = self.scene.member_key(id).expect("it is a member");
            let mut patch = self.scene.patch_to_edit(root, &key);
            Arc::make_mut(&mut patch).deleted = true;
            self.set_stored(root, Property::Patch(Box::new(key), patch))?;
        }
        Ok(others)
    }

    /// Takes the overrides in `part` from a member's patch.
    pub(super) fn drop_overrides(&mut self, root: EntityId, key: &MemberKey, part: &Patch) -> Result<(), SceneError> {
        let mut edited = self.scene.patch_to_edit(root, key);
        let patch = Arc::make_mut(&mut edited);
        patch.deleted &= !part.deleted;
        patch.fields.retain(|path, _| !part.fields.contains_key(path));
        self.set_stored(root, Property::Patch(Box::new(key.clone()), edited))
    }
}

/// The entities that `id` will hang from or refer to once it has this property, and does not yet.
fn newly_relied_on(scene: &Scene, id: EntityId, after: &Property) -> Vec<EntityId> {
    let mut targets = Vec::new();
    match after {
        Property::Place(anchor) => targets.extend(anchor.parent),
        Property::Component(name, Some(value)) => {
            value.for_each_entity(|target| targets.push(target));
            if let Some(before) = targets.first().and_then(|_| scene.component(id, name)) {
                let mut known = HashSet::default();
                before.for_each_entity(|target| _ = known.insert(target));
                targets.retain(|target| !known.contains(target));
            }
        }
        _ => {}
    }
    targets.into_iter().filter_map(|target| scene.find(target)).collect()
}
