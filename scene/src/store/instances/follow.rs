//! Brings instances in line with a new template, link or patch, and writes only what differs.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::library::Templates;
use super::{Instance, Membership};
use crate::file::uuids_in;
use crate::prefab::{Likeness, Link, MemberKey, Patch, ROOT, Template, Values};
use crate::store::{Place, Scene};
use crate::{Change, ComponentValue, EntityId, SceneError, SceneRead};

const CHECKED: &str = "the values of a template and of a patch are checked";

/// The step from one template of a prefab to the next, which is worked out once for all its instances.
struct Revision {
    old: Arc<Template>,
    new: Arc<Template>,
    /// None if rows have come, gone or moved.
    changed_rows: Option<Vec<ChangedRow>>,
}

struct ChangedRow {
    row: u32,
    /// Its entities that have neither overrides nor references of their own, and so all change in the same way.
    alike: Vec<EntityId>,
}

impl Revision {
    fn new(old: &Arc<Template>, new: &Arc<Template>) -> Self {
        let unvisited = |row| ChangedRow { row, alike: Vec::new() };
        let changed_rows = old.changed_rows(new).map(|rows| rows.into_iter().map(unvisited).collect());
        Self { old: Arc::clone(old), new: Arc::clone(new), changed_rows }
    }
}

impl Scene {
    /// Makes an entity an instance, gives an instance another link, or with `None` takes away its members and the
    /// components that the prefab gave it. Members that both links have keep their ids, and added children stay.
    pub fn set_link(&mut self, id: EntityId, link: Option<Link>) -> Result<(), SceneError> {
        let slot = self.living(id)?;
        if self.instances.is_member(slot) {
            return Err(SceneError::InsideInstance(self.name(id).to_owned()));
        }
        let prefab = link.as_ref().map(|link| link.prefab);
        let present = self.instances.by_root.get(slot).map_or(1, |instance| instance.members.len());
        self.check_growth(prefab.into_iter(), present)?;

        let template = prefab.map_or_else(Template::placeholder, |prefab| self.template(prefab));
        match (self.instances.by_root.remove(slot), link) {
            (None, None) => {}
            (None, Some(link)) => self.expand(vec![self.adopt(id, link, template)]),
            (Some(mut instance), Some(link)) => {
                self.reshape(&mut instance, link, template);
                self.instances.by_root.insert(instance);
            }
            (Some(mut instance), None) => {
                self.reshape(&mut instance, Link::default(), template);
                self.replace_components(id, &[]);
            }
        }
        self.journal.record(slot, Change::COMPONENTS);
        Ok(())
    }

    /// Replaces how one member of the instance at `root` differs from the prefab. The member need not be there.
    pub fn set_patch(&mut self, root: EntityId, key: &MemberKey, patch: Arc<Patch>) -> Result<(), SceneError> {
        let slot = self.living(root)?;
        let Some(mut instance) = self.instances.by_root.remove(slot) else {
            return Err(SceneError::NotAnInstance(self.name(root).to_owned()));
        };
        let template = Arc::clone(&instance.template);
        match instance.row_of(key).filter(|&row| instance.is_deleted(row) == patch.deleted) {
            Some(row) => {
                let old = instance.values(&template, row, &self.registry);
                instance.hold_mentioned(patch.fields.values().flat_map(|text| uuids_in(text)), &self.assets);
                instance.link.patches.insert(key.clone(), patch);
                instance.patched.insert(row, key.clone());
                if let Some(id) = instance.members[row as usize] {
                    let new = instance.values(&template, row, &self.registry);
                    self.write_difference(&[id], row, &old, &new);
                }
            }
            None => {
                let mut link = instance.link.clone();
                link.patches.insert(key.clone(), patch);
                self.reshape(&mut instance, link, template);
            }
        }
        self.instances.by_root.insert(instance);
        // The root is what is stored, so whoever follows the stored form must hear of it.
        self.journal.record(slot, Change::COMPONENTS);
        Ok(())
    }

    /// Brings every instance in line with the prefabs in the table of assets. [`set_prefabs`](Self::set_prefabs) does
    /// so itself; this is for one who has put another scene's assets there.
    #[doc(hidden)]
    pub fn follow_prefabs(&mut self) {
        if self.instances.by_root.is_empty() {
            return;
        }
        let mut by_root = std::mem::take(&mut self.instances.by_root);
        let mut templates = Templates::default();
        let mut fresh = Vec::new();
        let mut revisions = Vec::<Revision>::new();
        // Each revision keeps its old template alive, so that no other takes that address.
        let mut by_address = HashMap::default();
        for run in by_root.all_mut().chunk_by_mut(Instance::is_made_like) {
            let old = &run[0].template;
            let new = templates.get(self, run[0].link.prefab);
            if Arc::ptr_eq(old, new) {
                continue;
            }
            if old.is_placeholder {
                for instance in run {
                    let link = std::mem::take(&mut instance.link);
                    fresh.push(Instance::new(instance.root, instance.uuid, link, Arc::clone(new)));
                }
                continue;
            }
            let index = *by_address.entry([old, new].map(Arc::as_ptr)).or_insert_with(|| {
                revisions.push(Revision::new(old, new));
                revisions.len() - 1
            });
            for instance in run {
                self.revise(instance, &mut revisions[index]);
            }
        }
        self.instances.by_root = by_root;

        for Revision { old, new, changed_rows } in revisions {
            for ChangedRow { row, alike } in changed_rows.into_iter().flatten() {
                self.write_difference(&alike, row, &old.row(row).values, &new.row(row).values);
            }
        }
        self.expand(fresh);
    }

    /// Gives an instance the new template. Its members that are just as the template has them are only listed, to be
    /// written together with those of the other instances.
    fn revise(&mut self, instance: &mut Instance, Revision { old, new, changed_rows }: &mut Revision) {
        let Some(changed_rows) = changed_rows else {
            return self.reshape(instance, instance.link.clone(), Arc::clone(new));
        };
        for ChangedRow { row, alike } in changed_rows {
            let [old_row, new_row] = [old.row(*row), new.row(*row)];
            let is_patched = instance.patch(*row).is_some();
            // Overrides may have become orphans, or stopped being ones.
            if is_patched && !old_row.values.has_the_components_of(&new_row.values) {
                self.journal.record(instance.root.slot(), Change::COMPONENTS);
            }
            let Some(id) = instance.members[*row as usize] else { continue };
            if is_patched || old_row.refers_to_rows || new_row.refers_to_rows {
                let before = instance.values(old, *row, &self.registry);
                let after = instance.values(new, *row, &self.registry);
                self.write_difference(&[id], *row, &before, &after);
            } else {
                alike.push(id);
            }
        }
        instance.template = Arc::clone(new);
    }

    /// The general case, in which members come, go and move. `instance` is out of the table meanwhile.
    fn reshape(&mut self, instance: &mut Instance, mut link: Link, template: Arc<Template>) {
        if link.prefab == instance.link.prefab {
            describe_lost_nodes(instance, &template, &mut link);
        }
        let mut new = Instance::new(instance.root, instance.uuid, link, Arc::clone(&template));
        new.hold_assets(&self.assets);
        let mut old = std::mem::replace(instance, new);
        let root = instance.root;
        // Overrides may have become orphans, or stopped being ones.
        self.journal.record(root.slot(), Change::COMPONENTS);

        let before = old.values(&old.template, ROOT, &self.registry);
        self.write_difference(&[root], ROOT, &before, &instance.values(&template, ROOT, &self.registry));
        drop(before);
        old.members[ROOT as usize] = None;

        // From the top down, so that no move makes a cycle.
        let mut last_child = vec![None; template.rows.len()];
        for row in 1..template.len() {
            let parent_row = template.row(row).parent as usize;
            let Some(parent) = instance.members[parent_row].filter(|_| !instance.is_deleted(row)) else { continue };
            let next = last_child[parent_row].map_or(self.first_child(Some(parent)), |last| self.next_sibling(last));
            let place = Place { parent: Some(parent), before: next };
            let key = instance.key(row);
            let values = instance.values(&template, row, &self.registry);
            let kept = old.row_of(&key).and_then(|old_row| Some((old_row, old.members[old_row as usize].take()?)));
            let id = if let Some((old_row, id)) = kept {
                self.relink(id, place);
                self.write_difference(&[id], row, &old.values(&old.template, old_row, &self.registry), &values);
                id
            } else {
                let uuid = key.uuid_in(instance.uuid);
                if self.find(uuid).is_some() {
                    continue;
                }
                let id = self.spawn(uuid, place, &values.name, values.transform, values.flags);
                self.replace_components(id, &values.components);
                id
            };
            instance.members[row as usize] = Some(id);
            self.instances.enrol(id.slot(), Membership { root: root.slot(), row });
            last_child[parent_row] = Some(id);
        }

        // What is left has gone. From the bottom up, so that each has only added children by then.
        for row in (1..old.template.len()).rev() {
            let Some(id) = old.members[row as usize] else { continue };
            while let Some(child) = self.first_child(Some(id)) {
                self.relink(child, Place::under(root));
                self.instances.displaced.insert(child.slot(), old.key(row));
            }
            self.instances.dismiss(id.slot());
            self.destroy(id).expect("a member is alive");
        }
        self.settle_displaced(instance);
    }

    /// Hangs each added child that waits below the root from its member, if that is there now.
    pub(super) fn settle_displaced(&mut self, instance: &Instance) {
        if self.instances.displaced.is_empty() {
            return;
        }
        for child in Vec::from_iter(self.children(instance.root)) {
            if let Some(member) = self.instances.displaced.get(&child.slot()).and_then(|key| instance.member(key)) {
                self.instances.displaced.remove(&child.slot());
                self.relink(child, Place::under(member));
            }
        }
    }

    /// Takes the entities of one row, in any number of instances, from the `old` values to the `new`.
    fn write_difference(&mut self, ids: &[EntityId], row: u32, old: &Values, new: &Values) {
        // The root's name, placement and flags are its own.
        if row != ROOT {
            if old.name != new.name {
                ids.iter().try_for_each(|&id| self.set_name(id, &new.name)).expect(CHECKED);
            }
            if old.transform != new.transform {
                ids.iter().try_for_each(|&id| self.set_transform(id, new.transform)).expect(CHECKED);
            }
            if old.flags != new.flags {
                ids.iter().try_for_each(|&id| self.set_flags(id, new.flags)).expect(CHECKED);
            }
        }
        // Those that go come first, since they may exclude those that come.
        for value in old.components.iter().filter(|value| new.component(value.name()).is_none()) {
            ids.iter().try_for_each(|&id| self.remove_named(id, value.name())).expect(CHECKED);
        }
        for value in new.components.iter().filter(|value| !old.components.contains(value)) {
            for lacking in self.overwrite_components(ids, value) {
                self.offer(lacking, value);
            }
        }
    }

    pub(super) fn replace_components(&mut self, id: EntityId, values: &[ComponentValue]) {
        let names = self.component_types(id).map(|kind| kind.name());
        let dropped: SmallVec<[&str; 4]> = names.filter(|&name| values.iter().all(|new| new.name() != name)).collect();
        for name in dropped {
            self.remove_named(id, name).expect(CHECKED);
        }
        for value in values {
            self.offer(id, value);
        }
    }

    /// Gives a member a component, unless a running game has given it one that excludes it.
    fn offer(&mut self, id: EntityId, value: &ComponentValue) {
        if self.check_insert(id, value).is_ok() {
            value.insert(&mut self.component_writer(id), id);
        }
    }
}

/// Notes what each node of a model looked like whose key `template` lacks, so that it is recognised under its new one.
fn describe_lost_nodes(instance: &Instance, template: &Arc<Template>, link: &mut Link) {
    if Arc::ptr_eq(&instance.template, template) {
        return;
    }
    for row in (1..instance.template.len()).filter(|&row| instance.template.row(row).likeness != Likeness::default()) {
        let key = instance.key(row);
        if template.find(key.steps()).is_none() {
            instance.describe(row, key, link);
        }
    }
}
