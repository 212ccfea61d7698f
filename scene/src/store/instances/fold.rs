//! Folds subtrees that hold instances into the stored form.
//!
//! Members are left out if their instance's root is there to stand for them. If it is not, or is being unpacked, they
//! are written out, and the instances that its prefab had are folded in their turn.

use std::sync::Arc;

use foldhash::HashSet;
use uuid::Uuid;

use super::Instance;
use crate::prefab::{Attachment, Link, MemberKey, ROOT};
use crate::store::forest::NONE;
use crate::store::{Scene, Subtrees};
use crate::{ComponentValue, EntityId, SceneRead};

/// How far an instance is turned into plain entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unpack {
    /// The instances inside it stay linked, and a variant becomes an instance of its base.
    OneLevel,
    /// No instance is left in it.
    All,
}

/// What a row has in the stored form that the entity has not.
pub(in crate::store) struct Extras {
    pub row: usize,
    /// It takes the place of the entity's components.
    pub link: Option<ComponentValue>,
    pub attachment: Option<ComponentValue>,
}

/// An instance that is being folded: the outermost, or one in its prefab.
struct Folding<'a> {
    instance: &'a Instance,
    /// The row with the link, for one in the prefab.
    nested: Option<u32>,
    link: Link,
}

impl<'a> Folding<'a> {
    /// The instance that the prefab has in `row`, with the overrides of both.
    fn nested(instance: &'a Instance, row: u32) -> Option<Self> {
        let mut link = instance.template.row(row).link.as_ref()?.with_uuids(&|uuid| instance.translate(uuid));
        let owner = instance.key(row);
        for (key, outer) in instance.link.changes() {
            // A variant's own entities have keys like those of its base.
            let is_its =
                instance.row_of(key).is_none_or(|at| at == row || instance.template.row(at).linked_by == Some(row));
            let Some(key) = key.within(&owner).filter(|_| is_its) else { continue };
            let is_root = key.is_root();
            let patch = Arc::make_mut(link.patches.entry(key).or_insert_with(|| Arc::clone(outer)));
            patch.overlay(outer);
            if is_root {
                patch.fields.retain(|path, _| !crate::prefab::Patch::OWN_FIELDS.contains(&path.as_str()));
            }
        }
        Some(Self { instance, nested: Some(row), link })
    }

    fn key(&self, row: u32) -> MemberKey {
        let owner = self.instance.key(self.nested.unwrap_or(ROOT));
        self.instance.key(row).within(&owner).expect("a member's key starts with its instance's")
    }

    fn stands_for(&self, row: u32) -> bool {
        self.nested.is_none() || self.instance.template.row(row).linked_by == self.nested
    }
}

impl Scene {
    /// Fills in the roots and the parents of `record`, and gives the entity of each row with what else it needs.
    pub(in crate::store) fn fold(
        &self,
        roots: &[EntityId],
        unpack: Option<Unpack>,
        record: &mut Subtrees,
    ) -> (Vec<EntityId>, Vec<Extras>) {
        let mut referred = self.referred_to(roots, unpack.is_some());
        if !self.roots().eq(roots.iter().copied()) {
            referred.extend(self.renamed_members(roots));
        }
        let mut all = Vec::new();
        let mut extras = Vec::new();
        let mut pending = Vec::new();
        let mut children = Vec::new();
        for &root in roots {
            let (anchor, key) = self.stored_place(root);
            record.roots.push((all.len() as u32, anchor));
            pending.push((root, NONE, key));
            while let Some((id, parent, key)) = pending.pop() {
                let row = all.len();
                all.push(id);
                record.parents.push(parent);

                let is_unpacked = unpack == Some(Unpack::All) || (unpack.is_some() && id == root);
                let located = self.instances.locate(id.slot());
                let folding = match located {
                    _ if unpack == Some(Unpack::All) => None,
                    Some((instance, ROOT)) if !is_unpacked => {
                        Some(Folding { instance, nested: None, link: instance.link.clone() })
                    }
                    Some((instance, row)) => Folding::nested(instance, row),
                    None => None,
                };
                let link = folding.map(|folding| self.fold_members(id, folding, &referred, &mut children).into());
                if link.is_none() {
                    // The member that a child awaits can't come once its instance is unpacked.
                    let awaited =
                        |child: EntityId| self.instances.displaced.get(&child.slot()).filter(|_| !is_unpacked);
                    children
                        .extend(self.children(id).map(|child| (awaited(child).cloned().unwrap_or_default(), child)));
                }
                // By key, so that the order does not depend on the prefab. The sort is stable.
                children.sort_by(|(a, _), (b, _)| a.cmp(b));
                pending.extend(children.drain(..).rev().map(|(key, child)| (child, row as u32, key)));

                let attachment = (!key.is_root()).then(|| Attachment(key).into());
                if link.is_some() || attachment.is_some() {
                    extras.push(Extras { row, link, attachment });
                }
            }
        }
        (all, extras)
    }

    /// Finishes the link of the instance at `root`, and lists the entities that hang from it and its members.
    fn fold_members(
        &self,
        root: EntityId,
        mut folding: Folding<'_>,
        referred: &HashSet<Uuid>,
        added: &mut Vec<(MemberKey, EntityId)>,
    ) -> Link {
        let instance = folding.instance;
        let mut pending = smallvec::SmallVec::<[(EntityId, u32); 16]>::new();
        pending.push((root, folding.nested.unwrap_or(ROOT)));
        while let Some((id, row)) = pending.pop() {
            let mut is_named = instance.patch(row).is_some_and(|patch| !patch.is_empty());
            for child in self.children(id) {
                match self.instances.membership(child.slot()).filter(|member| folding.stands_for(member.row)) {
                    Some(member) => pending.push((child, member.row)),
                    None => {
                        let awaited = self.instances.displaced.get(&child.slot()).cloned();
                        added.push((awaited.unwrap_or_else(|| folding.key(row)), child));
                        is_named |= id != root;
                    }
                }
            }
            // Whatever is relied on gets a line, by which it is known when it is renamed, pasted or missing.
            if is_named || (id != root && referred.contains(&self.uuid(id))) {
                instance.describe(row, folding.key(row), &mut folding.link);
            }
        }
        if folding.link.patches.values().any(|patch| patch.is_empty()) {
            let hosts: HashSet<&MemberKey> = added.iter().map(|(key, _)| key).collect();
            let is_needed = |key: &MemberKey| hosts.contains(key) || referred.contains(&key.uuid_in(self.uuid(root)));
            folding.link.patches.retain(|key, patch| !patch.is_empty() || (!key.is_root() && is_needed(key)));
        }
        folding.link
    }

    /// The nodes of models in these subtrees that have their UUIDs from before an export renamed them. What is outside
    /// the subtrees may refer to them, and without their lines they would come back under other UUIDs.
    fn renamed_members(&self, roots: &[EntityId]) -> Vec<Uuid> {
        let mut renamed = Vec::new();
        for id in roots.iter().flat_map(|&root| self.subtree(root)) {
            if let Some((instance, row)) = self.instances.locate(id.slot())
                && instance.patched.get(&row).is_some_and(|key| instance.template.find(key.steps()).is_none())
            {
                renamed.push(self.uuid(id));
            }
        }
        renamed
    }

    /// The entities that the stored form of these subtrees may refer to.
    fn referred_to(&self, roots: &[EntityId], is_unpacking: bool) -> HashSet<Uuid> {
        let mut referred = HashSet::default();
        for &root in roots {
            let opened = self.instance_of(root).filter(|_| is_unpacking || self.is_member(root));
            for id in self.subtree(root) {
                if let Some((instance, row)) = self.instances.locate(id.slot())
                    && Some(instance.root) != opened
                {
                    if row == ROOT {
                        referred.extend(instance.link.mentions());
                    }
                    continue;
                }
                for kind in self.component_types(id).filter(|kind| kind.may_refer_to_entities()) {
                    let value = kind.read(self, id, None).expect("the entity has this component");
                    value.for_each_entity(|target| {
                        referred.insert(target);
                    });
                }
            }
        }
        referred
    }
}
