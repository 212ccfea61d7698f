//! One view of the two things that can be a brush: a stored entity, and a member of an instance.

use std::collections::BTreeSet;

use maquette_scene::components::{Brush, MeshRenderer};
use maquette_scene::prefab::{Link, MemberKey, Patch};
use maquette_scene::{Component, ComponentValue, Uuid};

use crate::entity::TRANSFORM;
use crate::fields::head;
use crate::three_way::versions::{Node, Versions};
use crate::{BASE, OURS, THEIRS};

/// Whether a cut takes an override with it: it says where a member is, or what shape it has.
fn is_geometry(path: &str) -> bool {
    TRANSFORM.contains(&path) || path == "group" || head(path) == Brush::NAME
}

/// An entity, or one of its members if it is an instance. A member is only known by its overrides.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Part {
    pub node: Node,
    /// The root, for the entity itself.
    pub key: MemberKey,
}

impl Part {
    pub fn entity(node: Node) -> Self {
        Self { node, key: MemberKey::default() }
    }

    /// The entity and, if it is an instance in every version, each member that has a line in any.
    pub fn all_of(versions: &Versions<'_>, node: Node) -> Vec<Self> {
        let mut keys = BTreeSet::from([MemberKey::default()]);
        if let [Some(base), Some(ours), Some(theirs)] = [BASE, OURS, THEIRS].map(|side| versions.link(side, node)) {
            keys.extend([base, ours, theirs].into_iter().flat_map(|link| link.patches.keys().cloned()));
        }
        keys.into_iter().map(|key| Self { node, key }).collect()
    }

    /// What an entity hangs from on a side that has it.
    pub fn above(versions: &Versions<'_>, side: usize, node: Node) -> Option<Self> {
        let key = versions.attachment(side, node).cloned().unwrap_or_default();
        Some(Self { node: versions.parent(side, node)?, key })
    }

    pub fn uuid(&self, versions: &Versions<'_>) -> Uuid {
        self.key.uuid_in(versions.uuid(self.node))
    }

    pub fn name<'a>(&self, versions: &Versions<'a>) -> &'a str {
        let line = [OURS, THEIRS, BASE].into_iter().find_map(|side| self.patch(versions, side));
        line.filter(|_| !self.key.is_root()).map_or(versions.name(self.node), |patch| &patch.name)
    }

    fn patch<'a>(&self, versions: &Versions<'a>, side: usize) -> Option<&'a Patch> {
        versions.link(side, self.node)?.patches.get(&self.key).map(|patch| &**patch)
    }

    /// Its brush, if that is stored with it.
    pub fn brush<'a>(&self, versions: &Versions<'a>, side: usize) -> Option<&'a Brush> {
        versions.components(side, self.node).find_map(ComponentValue::get).filter(|_| self.key.is_root())
    }

    pub fn overrides<'a>(
        &self,
        versions: &Versions<'a>,
        side: usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<(&'a String, &'a String)> {
        let all = self.patch(versions, side).into_iter().flat_map(|patch| &patch.fields);
        all.filter(|(path, _)| is_wanted(path)).collect()
    }

    pub fn is_in(&self, versions: &Versions<'_>, side: usize) -> bool {
        versions.has(side, self.node) && !self.patch(versions, side).is_some_and(|patch| patch.deleted)
    }

    /// Whether two versions differ in its parent or its transform.
    pub fn place_differs(&self, versions: &Versions<'_>, sides: [usize; 2]) -> bool {
        if !self.key.is_root() {
            return differ(sides, |side| self.overrides(versions, side, |path| TRANSFORM.contains(&path)));
        }
        differ(sides, |side| Self::above(versions, side, self.node))
            || differ(sides, |side| versions.row(side, self.node).map(|row| row.transform))
    }

    /// Whether they differ in anything about its brush.
    pub fn brush_differs(&self, versions: &Versions<'_>, sides: [usize; 2]) -> bool {
        differ(sides, |side| self.brush(versions, side))
            || differ(sides, |side| self.overrides(versions, side, |path| head(path) == Brush::NAME))
    }

    /// Whether they differ in its brush's planes.
    pub fn planes_differ(&self, versions: &Versions<'_>, sides: [usize; 2]) -> bool {
        let planes = |brush: &Brush| Vec::from_iter(brush.faces().iter().map(|face| face.plane));
        let holds_a_plane = |path: &str| {
            let steps = Vec::from_iter(path.split('.'));
            matches!(steps[..], [Brush::NAME] | [Brush::NAME, "faces", _] | [Brush::NAME, "faces", _, "plane"])
        };
        self.brush_differs(versions, sides)
            && (differ(sides, |side| self.brush(versions, side).map(planes))
                || differ(sides, |side| self.overrides(versions, side, holds_a_plane)))
    }

    /// Whether a side that has it has changed anything about it, or hung something from it.
    pub fn is_touched(&self, versions: &Versions<'_>, side: usize) -> bool {
        if !self.key.is_root() {
            return differ([BASE, side], |side| self.patch(versions, side).map(|patch| &patch.fields));
        }
        let entities = versions.entity(BASE, self.node).zip(versions.entity(side, self.node));
        entities.is_none_or(|(base, now)| now.bare().differs_from(&base.bare()))
            || differ([BASE, side], |side| &versions.children[side][self.node])
    }

    /// The paths in its entity, which both sides have, at which they differ in its shape or in a member's place.
    pub fn disputed_paths(&self, versions: &Versions<'_>) -> Vec<String> {
        let (sides, mut paths) = ([OURS, THEIRS], Vec::new());
        let is_group = |side| versions.row(side, self.node).map(|row| row.flags.group);
        if self.key.is_root() && differ(sides, is_group) {
            paths.push("group".to_owned());
        }
        if differ(sides, |side| self.brush(versions, side)) {
            paths.push(Brush::NAME.to_owned());
            // A mesh excludes a brush, so it can't merge by itself.
            if differ(sides, |side| versions.components(side, self.node).any(|it| it.name() == MeshRenderer::NAME)) {
                paths.push(MeshRenderer::NAME.to_owned());
            }
        }

        let line = format!("{}.members.{}", Link::NAME, self.key);
        if differ(sides, |side| self.is_in(versions, side)) {
            paths.push(format!("{line}.deleted"));
        }
        let [ours, theirs] = sides.map(|side| BTreeSet::from_iter(self.overrides(versions, side, is_geometry)));
        let overridden = BTreeSet::from_iter(ours.symmetric_difference(&theirs).map(|(path, _)| path));
        paths.extend(overridden.into_iter().map(|path| format!("{line}.set.{path}")));
        paths
    }
}

pub(super) fn differ<T: PartialEq>([first, second]: [usize; 2], value: impl Fn(usize) -> T) -> bool {
    value(first) != value(second)
}
