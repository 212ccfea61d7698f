//! Gives instances that have no members yet all of them, on all cores.

use std::sync::Arc;

use rayon::prelude::*;
use uuid::Uuid;

use super::{Instance, Membership};
use crate::prefab::{Link, Patch, ROOT, Template};
use crate::store::{Place, Scene, Subtrees};
use crate::{EntityId, Row, SceneRead};

/// About how many members one thread makes at a time.
const MEMBERS_PER_JOB: usize = 1 << 14;

/// The members of some instances, before they are in the scene.
#[derive(Default)]
struct Batch {
    record: Subtrees,
    /// For each root of the record.
    places: Vec<Place>,
    /// For each row of the record: which of the instances it belongs to, and its row in that one's template.
    origins: Vec<(usize, u32)>,
}

impl Scene {
    /// Finishes restoring a record that has instances or added children. `ids` are the entities of its rows.
    pub(in crate::store) fn link_restored(&mut self, record: &Subtrees, ids: &[EntityId]) {
        let mut fresh = Vec::new();
        let mut templates = super::library::Templates::default();
        for (row, &id) in ids.iter().enumerate() {
            // A root of the record may have gone straight to its member.
            if let (Some(key), Some(parent)) = (record.attachment(row), self.parent(id))
                && !self.instances.is_member(parent.slot())
            {
                self.instances.displaced.insert(id.slot(), key.clone());
                self.journal.record(parent.slot(), crate::Change::COMPONENTS);
            }
            if let Some(link) = record.link(row) {
                let template = Arc::clone(templates.get(self, link.prefab));
                fresh.push(self.adopt(id, link.clone(), template));
            }
        }
        self.expand(fresh);
    }

    /// Makes an instance of a plain entity. Any components that it has, as after a merge or an edit by hand, become
    /// overrides.
    pub(super) fn adopt(&self, root: EntityId, mut link: Link, template: Arc<Template>) -> Instance {
        for value in self.components(root) {
            let patch: &mut Patch = Arc::make_mut(link.patches.entry(Default::default()).or_default());
            patch.fields.extend(value.to_ron().map(|text| (value.name().to_owned(), text)));
        }
        Instance::new(root, self.uuid(root), link, template)
    }

    pub(super) fn expand(&mut self, mut fresh: Vec<Instance>) {
        let members: usize = fresh.iter().map(|instance| instance.members.len()).sum();
        let per_job = (fresh.len() * MEMBERS_PER_JOB / members.max(1)).max(1);
        let batches: Vec<Batch> = if fresh.len() <= per_job {
            vec![self.batch(&fresh)]
        } else {
            fresh.par_chunks(per_job).map(|instances| self.batch(instances)).collect()
        };

        self.reserve(batches.iter().map(|batch| batch.record.len()).sum());
        for (batch, instances) in batches.into_iter().zip(fresh.chunks_mut(per_job)) {
            let ids = self.add(&batch.record, batch.places);
            for (id, (index, row)) in ids.into_iter().zip(batch.origins) {
                instances[index].members[row as usize] = Some(id);
                self.instances.enrol(id.slot(), Membership { root: instances[index].root.slot(), row });
            }
        }

        for mut instance in fresh {
            let values = instance.values(&instance.template, ROOT, &self.registry);
            self.replace_components(instance.root, &values.components);
            drop(values);
            instance.hold_assets(&self.assets);
            self.settle_displaced(&instance);
            self.instances.by_root.insert(instance);
        }
    }

    fn batch(&self, instances: &[Instance]) -> Batch {
        let mut batch = Batch::default();
        let most_members = instances.iter().map(|instance| instance.members.len() - 1).sum();
        batch.record.reserve_rows(most_members);
        batch.origins.reserve(most_members);
        // For each row of the template, its UUID and its row in the record, if it is there.
        let mut made: Vec<(Uuid, Option<usize>)> = Vec::new();
        for (index, instance) in instances.iter().enumerate() {
            let template = &*instance.template;
            // Members come before the children that were added.
            let place = Place { parent: Some(instance.root), before: self.first_child(Some(instance.root)) };
            made.clear();
            made.push((instance.uuid, None));
            for row in 1..template.len() {
                let uuid = match instance.patched.get(&row) {
                    Some(key) => key.uuid_in(instance.uuid),
                    None => template.uuid_below(row, made[template.row(row).owner as usize].0),
                };
                let is_top = template.row(row).parent == ROOT;
                let parent = made[template.row(row).parent as usize].1;
                // An entity of the level that has its UUID, as one that was taken out of the instance does, stands for it.
                if (parent.is_none() && !is_top) || instance.is_deleted(row) || self.find(uuid).is_some() {
                    made.push((uuid, None));
                    continue;
                }
                let values = instance.values(template, row, &self.registry);
                let entity = Row::with_uuid(uuid, &values.name).under(parent).at(values.transform);
                let added = batch.record.push_checked(entity.flagged(values.flags));
                for value in &values.components {
                    batch.record.components.add(added, value.clone());
                }
                batch.places.extend(is_top.then_some(place));
                batch.origins.push((index, row));
                made.push((uuid, Some(added)));
            }
        }
        batch
    }
}
