//! What an editor asks about instances.

use std::sync::Arc;

use maquette_assets::AssetId;
use uuid::Uuid;

use super::Instance;
use crate::components::Layer;
use crate::prefab::{Link, MemberKey, Patch, ROOT, Values};
use crate::store::Scene;
use crate::{ComponentValue, EntityId, SceneError, SceneRead};

/// One way in which an instance differs from its prefab.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Override {
    /// What sort of difference it is.
    pub kind: OverrideKind,
    /// The member, which need not be in the scene, or the child that was added.
    pub entity: Uuid,
    /// That entity's name.
    pub name: String,
    /// A path such as `position`, `point_light.range` or `point_light`; empty for a whole entity.
    pub field: String,
    /// Whether the prefab has no place for it now. It is kept, and takes effect again if the place returns.
    pub is_orphaned: bool,
}

/// What sort of difference an [`Override`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OverrideKind {
    /// A field has another value.
    Field,
    /// A component was added.
    AddedComponent,
    /// A component was removed.
    RemovedComponent,
    /// An entity was put below the root or a member.
    AddedChild,
    /// A member was deleted.
    DeletedMember,
}

impl Scene {
    /// Whether the scene has any instance.
    pub fn has_instances(&self) -> bool {
        !self.instances.by_root.is_empty()
    }

    /// The root of each instance that the scene stores, in no promised order.
    pub fn instances(&self) -> impl Iterator<Item = EntityId> {
        self.instances.by_root.all().iter().map(|instance| instance.root)
    }

    /// Whether a prefab put this entity here. An instance's root and its added children are no members.
    #[inline]
    pub fn is_member(&self, id: EntityId) -> bool {
        self.instances.is_member(id.slot()) && self.is_alive(id)
    }

    fn locate(&self, id: EntityId) -> Option<(&Instance, u32)> {
        self.instances.locate(id.slot()).filter(|_| self.is_alive(id))
    }

    /// The root of the outermost instance, for that root itself and for its members.
    #[inline]
    pub fn instance_of(&self, id: EntityId) -> Option<EntityId> {
        self.locate(id).map(|(instance, _)| instance.root)
    }

    /// The prefab of which this entity is an instance's root, be that the scene's own or nested in a prefab. Its file
    /// is the asset's [source](maquette_assets::Assets::source).
    pub fn prefab_of(&self, id: EntityId) -> Option<AssetId> {
        let (instance, row) = self.locate(id)?;
        if row == ROOT { Some(instance.link.prefab) } else { instance.template.row(row).prefab }
    }

    /// Whether this is the root of an instance, perhaps a nested one, that has a [missing prefab](Self::missing_prefab).
    pub fn is_placeholder(&self, id: EntityId) -> bool {
        self.missing_prefab(id).is_some()
    }

    /// The prefab that is not loaded, and for which this entity stands in. For an instance of a variant, that may be
    /// the variant's base.
    pub fn missing_prefab(&self, id: EntityId) -> Option<AssetId> {
        let (instance, row) = self.locate(id)?;
        if row == ROOT && self.assets.prefab(instance.link.prefab).is_none() {
            return Some(instance.link.prefab);
        }
        instance.template.row(row).missing
    }

    /// The link of an instance's root.
    pub fn link(&self, id: EntityId) -> Option<&Link> {
        self.locate(id).filter(|&(_, row)| row == ROOT).map(|(instance, _)| &instance.link)
    }

    /// What its outermost instance calls a root or a member.
    pub fn member_key(&self, id: EntityId) -> Option<MemberKey> {
        self.locate(id).map(|(instance, row)| instance.key(row))
    }

    /// The entity that has this key in the instance at `root`.
    pub fn member(&self, root: EntityId, key: &MemberKey) -> Option<EntityId> {
        self.locate(root)?.0.member(key)
    }

    /// How a root or a member differs from the prefab, if it does.
    pub fn patch(&self, id: EntityId) -> Option<&Patch> {
        let (instance, row) = self.locate(id)?;
        instance.patch(row).map(Arc::as_ref).filter(|patch| !patch.is_empty())
    }

    /// Whether an override lies at, within or around `field`, which is a path such as `point_light.color.r`.
    pub fn is_overridden(&self, id: EntityId, field: &str) -> bool {
        self.patch(id).is_some_and(|patch| patch.paths_at(field).next().is_some())
    }

    /// The patch under `key` of the instance at `root`, or an empty one, to change and [set](Self::set_patch).
    #[doc(hidden)]
    pub fn patch_to_edit(&self, root: EntityId, key: &MemberKey) -> Arc<Patch> {
        let Some((instance, _)) = self.locate(root) else { return Arc::default() };
        let mut link = Link::default();
        link.patches.extend(instance.link.patches.get(key).map(|patch| (key.clone(), Arc::clone(patch))));
        if let Some(row) = instance.row_of(key) {
            instance.describe(row, key.clone(), &mut link);
        }
        link.patches.remove(key).unwrap_or_default()
    }

    /// Whether the prefab gives a root or a member this component.
    #[doc(hidden)]
    pub fn inherits_component(&self, id: EntityId, name: &str) -> bool {
        self.locate(id).is_some_and(|(instance, row)| instance.template.row(row).values.component(name).is_some())
    }

    /// That component as the prefab gives it, without the instance's overrides.
    #[doc(hidden)]
    pub fn inherited_component(&self, id: EntityId, name: &str) -> Option<ComponentValue> {
        let (instance, row) = self.locate(id)?;
        instance.inherited(&instance.template, row).component(name).cloned()
    }

    /// Whether the prefab of the instance at `root` has an entity under this key, deleted here or not.
    #[doc(hidden)]
    pub fn prefab_has(&self, root: EntityId, key: &MemberKey) -> bool {
        self.locate(root).is_some_and(|(instance, _)| instance.row_of(key).is_some())
    }

    /// Where the prefab's file has the member under `key` of the instance at `root`: the UUID of one of its entities,
    /// and the key within that one if the member comes from an instance there. The UUID is nil for the root that a
    /// file of several gets.
    #[doc(hidden)]
    pub fn origin_in_prefab(&self, root: EntityId, key: &MemberKey) -> Option<(Uuid, MemberKey)> {
        let (instance, _) = self.locate(root)?;
        let template = &instance.template;
        let row = instance.row_of(key)?;
        let stored = template.row(row).linked_by.unwrap_or(row);
        Some((template.row(stored).uuid, template.key(row).within(&template.key(stored))?))
    }

    /// The member under `key`, or the nearest above it that is there. For a key that the prefab lacks, that is the root.
    #[doc(hidden)]
    pub fn nearest_member(&self, root: EntityId, key: &MemberKey) -> EntityId {
        let Some((instance, _)) = self.locate(root) else { return root };
        let mut row = instance.row_of(key).unwrap_or(ROOT);
        while instance.members[row as usize].is_none() {
            row = instance.template.row(row).parent;
        }
        instance.members[row as usize].unwrap_or(root)
    }

    /// Overrides the values of a plain entity, as applying an override to its prefab does.
    #[doc(hidden)]
    pub fn apply_patch(&mut self, id: EntityId, patch: &Patch) -> Result<(), SceneError> {
        self.living(id)?;
        let mut values = Values::of(self, id);
        patch.apply_to(&mut values, &self.registry);
        self.set_name(id, &values.name)?;
        self.set_transform(id, values.transform)?;
        self.set_flags(id, values.flags)?;
        self.replace_components(id, &values.components);
        Ok(())
    }

    /// The entities that were put below an instance's root or its members, in document order.
    pub fn added_children(&self, id: EntityId) -> Vec<EntityId> {
        let mut added = Vec::new();
        let mut pending = Vec::from_iter(self.instance_of(id).map(|_| id));
        while let Some(entity) = pending.pop() {
            if entity == id || self.is_member(entity) {
                let first = pending.len();
                pending.extend(self.children(entity));
                pending[first..].reverse();
            } else {
                added.push(entity);
            }
        }
        added
    }

    /// The names of the members that the instance at `root` lacks because a plain entity has their UUID.
    #[doc(hidden)]
    pub fn shadowed_members(&self, root: EntityId) -> Vec<&str> {
        let Some((instance, ROOT)) = self.locate(root) else { return Vec::new() };
        let is_absent = |&row: &u32| instance.members[row as usize].is_none() && !instance.is_deleted(row);
        let is_taken = |&row: &u32| self.find(instance.key(row).uuid_in(instance.uuid)).is_some();
        let rows = (1..instance.template.len()).filter(is_absent).filter(is_taken);
        rows.map(|row| instance.template.row(row).values.name.as_str()).collect()
    }

    /// Those of the [`overrides`](Self::overrides) that are orphaned.
    pub fn orphans(&self, root: EntityId) -> Vec<Override> {
        if self.instances.displaced.is_empty() && self.link(root).is_none_or(|link| link.patches.is_empty()) {
            return Vec::new();
        }
        self.overrides(root).into_iter().filter(|found| found.is_orphaned).collect()
    }

    /// Every way in which the instance at `root` differs from its prefab. The root's own name, transform, flags
    /// and layer are no overrides.
    pub fn overrides(&self, root: EntityId) -> Vec<Override> {
        let Some((instance, ROOT)) = self.locate(root) else { return Vec::new() };
        let mut patches =
            Vec::from_iter(instance.link.changes().map(|(key, patch)| (instance.row_of(key), key, patch)));
        patches.sort_by_key(|&(row, ..)| row.unwrap_or(u32::MAX));

        let mut found = Vec::new();
        for (row, key, patch) in patches {
            let row = row.filter(|_| !instance.template.is_placeholder);
            let name = instance.member(key).map_or(&*patch.name, |id| self.name(id));
            let entity = key.uuid_in(instance.uuid);
            let mut report = |kind, field: &str, is_orphaned| {
                found.push(Override { kind, entity, name: name.to_owned(), field: field.to_owned(), is_orphaned });
            };
            if patch.deleted {
                report(OverrideKind::DeletedMember, "", row.is_none());
                continue;
            }
            let inherited = row.map(|row| instance.inherited(&instance.template, row));
            let misfits = inherited.map(|values| patch.apply_to(&mut values.into_owned(), &self.registry));
            let is_root = *key == MemberKey::default();
            for path in patch.fields.keys().filter(|path| !(is_root && Layer::holds_field(path))) {
                let kind = if patch.removes(path) {
                    OverrideKind::RemovedComponent
                } else if path.contains('.') || Patch::OWN_FIELDS.contains(&path.as_str()) {
                    OverrideKind::Field
                } else {
                    OverrideKind::AddedComponent
                };
                report(kind, path, misfits.as_ref().is_none_or(|misfits| misfits.contains(&path.as_str())));
            }
        }
        for child in self.added_children(root) {
            found.push(Override {
                kind: OverrideKind::AddedChild,
                entity: self.uuid(child),
                name: self.name(child).to_owned(),
                field: String::new(),
                is_orphaned: self.instances.displaced.contains_key(&child.slot()),
            });
        }
        found
    }
}
