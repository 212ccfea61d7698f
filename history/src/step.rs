//! The few kinds of change that every operation is made of. Each can run in either direction.

use std::collections::BTreeMap;
use std::num::Wrapping;
use std::sync::Arc;

use maquette_assets::{AssetId, Hold, Material, Source};
use maquette_scene::components::Foreign;
use maquette_scene::file::{Conflict, uuids_in};
use maquette_scene::prefab::{Link, MemberKey, Patch};
use maquette_scene::{
    Anchor, ComponentValue, EntityId, Flags, Grid, Scene, SceneError, SceneRead, Subtrees, Transform, Uuid,
};

use crate::digest::Digest;
use crate::prefab::{Rewrite, Rewrites};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    pub fn reversed(self) -> Self {
        self.choose(Self::Forward, Self::Backward)
    }

    /// The side that a step ends on when it runs this way.
    pub fn choose<T>(self, before: T, after: T) -> T {
        if self == Self::Forward { after } else { before }
    }
}

/// One thing about an entity.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Property {
    Place(Anchor),
    Transform(Transform),
    Name(String),
    Flags(Flags),
    Component(&'static str, Option<ComponentValue>),
    /// The place of a child that hangs from a member of an instance. Boxed, so that it does not make every step larger.
    Attached(Box<(Anchor, MemberKey)>),
    /// Of an instance's root: how one member differs from the prefab.
    Patch(Box<MemberKey>, Arc<Patch>),
    Link(Option<Arc<Link>>),
}

impl Property {
    /// A [stored place](Scene::stored_place).
    pub fn place((anchor, key): (Anchor, MemberKey)) -> Self {
        if key.is_root() { Self::Place(anchor) } else { Self::Attached(Box::new((anchor, key))) }
    }

    /// What the entity has now for the same thing.
    pub fn present(&self, scene: &Scene, id: EntityId) -> Self {
        match self {
            Self::Place(_) | Self::Attached(_) => Self::place(scene.stored_place(id)),
            Self::Patch(key, _) => Self::Patch(key.clone(), scene.patch_to_edit(id, key)),
            Self::Link(_) => Self::Link(scene.link(id).cloned().map(Arc::new)),
            Self::Transform(_) => Self::Transform(scene.transform(id)),
            Self::Name(_) => Self::Name(scene.name(id).to_owned()),
            Self::Flags(_) => Self::Flags(scene.flags(id)),
            Self::Component(name, _) => Self::Component(name, scene.component(id, name)),
        }
    }

    pub fn write(&self, scene: &mut Scene, id: EntityId) -> Result<(), SceneError> {
        match self {
            Self::Place(anchor) => scene.reorder(id, scene.resolve(*anchor)?),
            Self::Attached(place) => scene.move_to_stored(id, place.0, &place.1),
            Self::Patch(key, patch) => scene.set_patch(id, key, Arc::clone(patch)),
            Self::Link(link) => scene.set_link(id, link.as_deref().cloned()),
            Self::Transform(transform) => scene.set_transform(id, *transform),
            Self::Name(name) => scene.set_name(id, name),
            Self::Flags(flags) => scene.set_flags(id, *flags),
            Self::Component(_, Some(value)) => scene.insert_value(id, value),
            Self::Component(name, None) => scene.remove_named(id, name),
        }
    }

    fn for_each_asset(&self, found: &mut impl FnMut(AssetId)) {
        match self {
            Self::Component(_, Some(value)) => value.for_each_asset(found),
            Self::Link(Some(link)) => ComponentValue::from(Link::clone(link)).for_each_asset(found),
            Self::Patch(_, patch) => {
                patch.fields.values().flat_map(|text| uuids_in(text)).map(AssetId::from_uuid).for_each(found)
            }
            _ => {}
        }
    }

    fn heap_bytes(&self) -> usize {
        let patch_bytes = |patch: &Arc<Patch>| {
            size_of::<Patch>() + patch.fields.iter().map(|(path, text)| path.len() + text.len()).sum::<usize>()
        };
        match self {
            Self::Name(name) => name.len(),
            Self::Patch(_, patch) => patch_bytes(patch),
            Self::Link(Some(link)) => link.patches.values().map(patch_bytes).sum(),
            Self::Component(_, Some(value)) => value.size_in_bytes(),
            _ => 0,
        }
    }
}

/// A material made in the editor with its name, or none.
pub(crate) type OwnMaterial = Option<(String, Arc<Material>)>;

#[derive(Debug)]
pub(crate) enum Step {
    Set {
        entity: Uuid,
        before: Property,
        after: Property,
    },
    /// Whole subtrees come to be when this runs in the direction `appear`, and go in the other.
    Entities {
        record: Box<Subtrees>,
        appear: Direction,
    },
    Grid {
        before: Grid,
        after: Grid,
    },
    Material {
        id: AssetId,
        before: OwnMaterial,
        after: OwnMaterial,
    },
    /// Boxed, like the next, so that rare steps don't make every step larger.
    Source {
        id: AssetId,
        before: Option<Box<Source>>,
        after: Option<Box<Source>>,
    },
    Foreign {
        before: Box<Foreign>,
        after: Box<Foreign>,
    },
    /// A merge conflict enters the scene's list when this runs in the direction `appear`, and leaves in the other.
    Conflict {
        index: usize,
        conflict: Arc<Conflict>,
        appear: Direction,
    },
    /// A prefab's file is replaced.
    PrefabFile(Box<Rewrite>),
}

impl Step {
    /// Runs the step, or fails and changes nothing.
    pub fn run(&self, scene: &mut Scene, direction: Direction) -> Result<(), SceneError> {
        match self {
            Self::Set { entity, before, after } => {
                direction.choose(before, after).write(scene, scene.require(*entity)?)
            }
            Self::Entities { record, appear } if *appear == direction => scene.restore(record).map(drop),
            Self::Entities { record, .. } => {
                let roots: Result<Vec<_>, _> = root_uuids(record).map(|root| scene.require(root)).collect();
                roots?.into_iter().rev().try_for_each(|root| scene.destroy(root))
            }
            Self::PrefabFile(rewrite) => rewrite.run(scene, direction),
            Self::Grid { before, after } => scene.set_grid(*direction.choose(before, after)),
            Self::Material { id, before, after } => {
                match direction.choose(before, after) {
                    Some((name, material)) => scene.assets_mut().insert(*id, name, None, Arc::clone(material)),
                    None => scene.assets_mut().remove(*id),
                }
                Ok(())
            }
            Self::Source { id, before, after } => {
                match direction.choose(before, after) {
                    Some(source) => scene.assets_mut().declare(*id, Source::clone(source)),
                    None => scene.assets_mut().remove(*id),
                }
                Ok(())
            }
            Self::Foreign { before, after } => {
                scene.set_foreign(Foreign::clone(direction.choose(before, after)));
                Ok(())
            }
            Self::Conflict { index, conflict, appear } if *appear == direction => {
                scene.insert_conflict(*index, Arc::clone(conflict));
                Ok(())
            }
            Self::Conflict { index, .. } => {
                scene.remove_conflict(*index).map(drop).ok_or(SceneError::UnknownConflict(*index))
            }
        }
    }

    /// The material that it writes, if it does.
    pub fn material(&self) -> Option<AssetId> {
        if let Self::Material { id, .. } = self { Some(*id) } else { None }
    }

    /// Calls `found` for each asset that either side needs.
    pub fn for_each_asset(&self, mut found: impl FnMut(AssetId)) {
        match self {
            Self::Set { before, after, .. } => {
                before.for_each_asset(&mut found);
                after.for_each_asset(&mut found);
            }
            Self::Entities { record, .. } => record.assets().into_iter().for_each(found),
            Self::Grid { .. } | Self::PrefabFile(_) => {}
            Self::Foreign { before, after } => {
                [before, after].into_iter().filter_map(|side| side.environment().sky_image).for_each(found);
            }
            Self::Source { id, .. } => found(*id),
            Self::Conflict { conflict, .. } => conflict.mentions().map(AssetId::from_uuid).for_each(found),
            Self::Material { id, before, after } => {
                found(*id);
                let slots = before.iter().chain(after).flat_map(|(_, material)| material.slots()).flatten();
                slots.for_each(|slot| found(slot.texture));
            }
        }
    }

    fn heap_bytes(&self) -> usize {
        match self {
            Self::Set { before, after, .. } => before.heap_bytes() + after.heap_bytes(),
            Self::Entities { record, .. } => size_of::<Subtrees>() + record.size_in_bytes(),
            Self::Grid { .. } => 0,
            Self::PrefabFile(rewrite) => rewrite.before.iter().chain(&rewrite.after).map(String::len).sum(),
            Self::Material { .. } => size_of::<Material>(),
            Self::Source { .. } => 2 * size_of::<Source>(),
            Self::Foreign { before, after } => {
                before.entries.iter().chain(&after.entries).map(|(_, text)| text.len()).sum()
            }
            Self::Conflict { conflict, .. } => {
                let texts =
                    conflict.values.iter().flat_map(|value| [&value.base, &value.ours, &value.theirs]).flatten();
                size_of_val(&*conflict.values) + texts.map(String::len).sum::<usize>()
            }
        }
    }
}

pub(crate) fn root_uuids(record: &Subtrees) -> impl Iterator<Item = Uuid> {
    record.roots().map(|(row, _)| record.row(row).uuid)
}

/// Steps that happened one after another.
#[derive(Debug, Default)]
pub(crate) struct Steps {
    pub list: Vec<Step>,
    /// Keeps loaded whatever running them either way may need.
    pub holds: BTreeMap<AssetId, Hold>,
    /// What they add to the scene's digest. Zero means that they change nothing, taken together.
    pub drift: Digest,
}

impl Steps {
    pub fn changes_anything(&self) -> bool {
        // Applying one free property of several changes only the prefab's file.
        self.drift != Wrapping(0) || self.list.iter().any(|step| matches!(step, Step::PrefabFile(_)))
    }

    pub fn relinks_anything(&self) -> bool {
        self.list.iter().any(|step| matches!(step, Step::Source { .. }))
    }

    /// What running them this way does to prefabs' files.
    pub fn rewrites(&self, direction: Direction) -> Rewrites {
        let mut all = Rewrites::default();
        for step in self.in_order(direction) {
            if let Step::PrefabFile(rewrite) = step {
                let mut rewrite = Rewrite::clone(rewrite);
                if direction == Direction::Backward {
                    std::mem::swap(&mut rewrite.before, &mut rewrite.after);
                }
                all.push(rewrite);
            }
        }
        all
    }

    pub fn append(&mut self, mut later: Self) {
        if self.list.is_empty() {
            *self = later;
        } else {
            self.list.append(&mut later.list);
            self.holds.append(&mut later.holds);
            self.drift += later.drift;
        }
    }

    /// The steps in the order in which they run.
    pub fn in_order(&self, direction: Direction) -> impl DoubleEndedIterator<Item = &Step> + ExactSizeIterator {
        let count = self.list.len();
        (0..count).map(move |index| &self.list[direction.choose(count - 1 - index, index)])
    }

    /// Runs them all, or none. Only an edit made behind the history's back can make one fail.
    pub fn run(&self, scene: &mut Scene, direction: Direction) -> Result<(), SceneError> {
        for (done, step) in self.in_order(direction).enumerate() {
            if let Err(error) = step.run(scene, direction) {
                self.in_order(direction).take(done).rev().for_each(|step| _ = step.run(scene, direction.reversed()));
                return Err(error);
            }
        }
        Ok(())
    }

    /// Runs all that can still run, passing over the steps whose entity has gone.
    pub fn run_leniently(&self, scene: &mut Scene, direction: Direction) {
        self.in_order(direction).for_each(|step| _ = step.run(scene, direction));
    }

    /// Turns them into the steps that undo them.
    pub fn invert(&mut self) {
        self.list.reverse();
        self.drift = -self.drift;
        for step in &mut self.list {
            match step {
                Step::Set { before, after, .. } => std::mem::swap(before, after),
                Step::Entities { appear, .. } | Step::Conflict { appear, .. } => *appear = appear.reversed(),
                Step::PrefabFile(rewrite) => std::mem::swap(&mut rewrite.before, &mut rewrite.after),
                Step::Grid { before, after } => std::mem::swap(before, after),
                Step::Material { before, after, .. } => std::mem::swap(before, after),
                Step::Source { before, after, .. } => std::mem::swap(before, after),
                Step::Foreign { before, after } => std::mem::swap(before, after),
            }
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.list) + self.list.iter().map(Step::heap_bytes).sum::<usize>()
    }
}
