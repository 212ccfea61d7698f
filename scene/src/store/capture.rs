//! Copies subtrees out of a scene, into a record.

use super::forest::NONE;
use super::{Scene, Subtrees, Unpack, join};
use crate::{ComponentValue, EntityId, SceneError, SceneRead};

impl Scene {
    /// Records these entities and all below them, in document order, anchored so that [`restore`](Self::restore)
    /// puts them back exactly once they are destroyed. Instances are folded into their [stored form](crate::prefab).
    /// A member that is taken without its root is recorded as a plain entity.
    pub fn capture(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        self.capture_in_place(ids, None)
    }

    /// Like [`capture`](Self::capture), with the instances among `ids` recorded as the entities that they expand to.
    #[doc(hidden)]
    pub fn capture_unpacked(&self, ids: &[EntityId], unpack: Unpack) -> Result<Subtrees, SceneError> {
        self.capture_in_place(ids, Some(unpack))
    }

    fn capture_in_place(&self, ids: &[EntityId], unpack: Option<Unpack>) -> Result<Subtrees, SceneError> {
        let mut record = self.capture_beside(ids, unpack)?;
        // A root can't be anchored to the next one, which will be gone too: it shares that one's anchor.
        let is_plain = self.instances.is_empty();
        // Among instances, the next sibling in the stored form need not be the next root of the record.
        let mut later = foldhash::HashMap::default();
        for index in (1..record.roots.len()).rev() {
            let (row, anchor) = record.roots[index];
            let earlier = &mut record.roots[index - 1].1;
            if !is_plain {
                later.insert(record.uuids[row as usize], anchor);
                *earlier = earlier.before.and_then(|next| later.get(&next)).copied().unwrap_or(*earlier);
            } else if earlier.before == Some(record.uuids[row as usize]) {
                *earlier = anchor;
            }
        }
        Ok(record)
    }

    /// Records copies of these entities and all below them, with new UUIDs, each anchored just after its source.
    pub fn capture_copies(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        let mut record = self.capture_beside(ids, None)?;
        record.renew_uuids();
        Ok(record)
    }

    /// Fills in the roots and the parents of `record` where there are no instances, and gives the entity of each row.
    fn list_plainly(&self, roots: &[EntityId], record: &mut Subtrees) -> Vec<EntityId> {
        let mut all = Vec::new();
        let mut path: Vec<(EntityId, u32)> = Vec::new();
        for &root in roots {
            record.roots.push((all.len() as u32, self.anchor(self.place_of(root))));
            path.clear();
            for id in self.subtree(root) {
                let parent = self.parent(id);
                while path.pop_if(|(above, _)| Some(*above) != parent).is_some() {}
                record.parents.push(path.last().map_or(NONE, |&(_, row)| row));
                path.push((id, all.len() as u32));
                all.push(id);
            }
        }
        all
    }

    fn capture_beside(&self, ids: &[EntityId], unpack: Option<Unpack>) -> Result<Subtrees, SceneError> {
        ids.iter().try_for_each(|&id| self.living(id).map(drop))?;
        let mut roots = ids.to_vec();
        self.reduce_to_roots(&mut roots);

        let mut record = Subtrees::new();
        let (all, extras) = if self.instances.is_empty() {
            (self.list_plainly(&roots, &mut record), Vec::new())
        } else {
            self.fold(&roots, unpack, &mut record)
        };

        let Subtrees { uuids, names, transforms, flags, components, .. } = &mut record;
        let own_fields = || {
            uuids.extend(all.iter().map(|&id| self.uuid(id)));
            names.extend(all.iter().map(|&id| self.names[id.index()].clone()));
            transforms.extend(all.iter().map(|&id| self.transform(id)));
            flags.extend(all.iter().map(|&id| self.flags(id)));
        };
        join(all.len(), own_fields, || {
            let mut latest: Vec<Option<ComponentValue>> = vec![None; self.registry.types().len()];
            let mut extras = extras.into_iter().peekable();
            for (row, &id) in all.iter().enumerate() {
                if let Some(extra) = extras.next_if(|extra| extra.row == row) {
                    let is_instance = extra.link.is_some();
                    for value in extra.attachment.into_iter().chain(extra.link) {
                        components.add(row, value);
                    }
                    if is_instance {
                        continue;
                    }
                }
                for &(index, _) in self.components.layouts.kinds(id.slot()) {
                    let (kind, latest) = (&self.registry.types()[index], &mut latest[index]);
                    let value = kind.read(self, id, latest.as_ref()).expect("the entity has this component");
                    if !latest.as_ref().is_some_and(|latest| latest.is_shared_with(&value)) {
                        *latest = Some(value.clone());
                    }
                    components.add(row, value);
                }
                self.game_components(id).for_each(|value| components.add(row, value));
            }
        });
        Ok(record)
    }
}
