//! Copies subtrees out of a scene, into a record.

use super::forest::NONE;
use super::{Scene, Subtrees, join};
use crate::{ComponentValue, EntityId, SceneError, SceneRead};

impl Scene {
    /// Records these entities and all below them, in document order, anchored so that [`restore`](Self::restore)
    /// puts them back exactly once they are destroyed.
    pub fn capture(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        let mut record = self.capture_beside(ids)?;
        // A root can't be anchored to the next one, which will be gone too: it shares that one's anchor.
        for index in (1..record.roots.len()).rev() {
            let (row, anchor) = record.roots[index];
            let earlier = &mut record.roots[index - 1].1;
            if earlier.before == Some(record.uuids[row as usize]) {
                *earlier = anchor;
            }
        }
        Ok(record)
    }

    /// Records copies of these entities and all below them, with new UUIDs, each anchored just after its source.
    pub fn capture_copies(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        let mut record = self.capture_beside(ids)?;
        record.renew_uuids();
        Ok(record)
    }

    fn capture_beside(&self, ids: &[EntityId]) -> Result<Subtrees, SceneError> {
        ids.iter().try_for_each(|&id| self.living(id).map(drop))?;
        let mut roots = ids.to_vec();
        self.reduce_to_roots(&mut roots);

        let (mut record, mut all) = (Subtrees::new(), Vec::new());
        let mut path: Vec<(EntityId, u32)> = Vec::new();
        for root in roots {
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

        let Subtrees { uuids, names, transforms, flags, components, .. } = &mut record;
        let own_fields = || {
            uuids.extend(all.iter().map(|&id| self.uuid(id)));
            names.extend(all.iter().map(|&id| self.names[id.index()].clone()));
            transforms.extend(all.iter().map(|&id| self.transform(id)));
            flags.extend(all.iter().map(|&id| self.flags(id)));
        };
        join(all.len(), own_fields, || {
            let mut latest: Vec<Option<ComponentValue>> = vec![None; self.registry.types().len()];
            for (row, &id) in all.iter().enumerate() {
                for &(index, _) in self.components.layouts.kinds(id.slot()) {
                    let (read, latest) = (self.registry.types()[index].read, &mut latest[index]);
                    let value = read(self, id, latest.as_ref()).expect("the entity has this component");
                    if !latest.as_ref().is_some_and(|latest| latest.is_shared_with(&value)) {
                        *latest = Some(value.clone());
                    }
                    components.add(row, value);
                }
            }
        });
        Ok(record)
    }
}
