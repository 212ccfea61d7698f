//! Carries one side's move of an entity over to the parent that the other side gave it.
//!
//! Grouping, ungrouping and most reparenting keep an entity's place in the world, and so rewrite its transform without
//! meaning to move it. The base's transform and the mover's are therefore rewritten for the new parent in the same way,
//! and the three are merged there.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DVec3, Vec3};
use maquette_scene::Transform;

use super::versions::{Node, TOP, Versions};
use crate::entity::TRANSFORM;
use crate::{BASE, OURS, THEIRS};

/// Differences below this fraction are rounding: the editor works out where things are in `f32`.
const NOISE: f64 = 1e-5;
/// The same for positions, as a fraction of the distance from the origin.
const POSITION_NOISE: f64 = 1e-6;

#[derive(Default)]
pub(super) struct Regroupings {
    /// The transforms of the entities that one side reparented and the other moved; none where both really moved it.
    pub transforms: HashMap<Node, Option<Transform>>,
    /// The groups that one side dissolved and the other only moved, and whose members have taken that move over.
    pub dissolved: HashSet<Node>,
}

impl Regroupings {
    pub fn find(versions: &Versions<'_>) -> Self {
        let (mut found, frames) = (Self::default(), OnceCell::new());
        let carry = |regrouping: &Regrouping| regrouping.carry(frames.get_or_init(|| Frames::new(versions)));

        for &node in &versions.nodes[BASE] {
            let Some(regrouping) = Regrouping::of(versions, node) else { continue };
            // If a side left the numbers alone, the other's stand as they are.
            if regrouping.moved == regrouping.base || regrouping.regrouped == regrouping.base {
                continue;
            }
            match carry(&regrouping) {
                Some(Carried { needs_rewriting: false, .. }) => {}
                carried => _ = found.transforms.insert(node, carried.and_then(|carried| carried.transform)),
            }
        }

        for &group in &versions.nodes[BASE] {
            let Some(mover) = mover_of_dissolved(versions, group) else { continue };
            let carry_member = |&member: &Node| {
                let regrouping = Regrouping::of(versions, member).filter(|regrouping| regrouping.mover == mover)?;
                Some((member, Some(carry(&regrouping)?.transform?)))
            };
            let members: Option<Vec<_>> = versions.children[mover][group].iter().map(carry_member).collect();
            if let Some(members) = members.filter(|members| !members.is_empty()) {
                found.transforms.extend(members);
                found.dissolved.insert(group);
            }
        }
        found
    }
}

/// The side that did nothing to a bare entity but move it, if the other side no longer has it.
fn mover_of_dissolved(versions: &Versions<'_>, group: Node) -> Option<usize> {
    let mover = match [OURS, THEIRS].map(|side| versions.has(side, group)) {
        [true, false] => OURS,
        [false, true] => THEIRS,
        _ => return None,
    };
    let (base, mut moved) = (versions.entity(BASE, group)?, versions.entity(mover, group)?);
    let has_moved = moved.row.transform != base.row.transform;
    moved.row.transform = base.row.transform;
    (has_moved && base.components.0.is_empty() && !moved.differs_from(&base)).then_some(mover)
}

/// An entity that one side, and only one, gave another parent.
struct Regrouping {
    regrouper: usize,
    mover: usize,
    old_parent: Node,
    new_parent: Node,
    base: Transform,
    regrouped: Transform,
    moved: Transform,
}

struct Carried {
    /// None if the sides clash.
    transform: Option<Transform>,
    /// Whether the two parents lay apart, so that the regrouper had anything to make up for.
    needs_rewriting: bool,
}

impl Regrouping {
    fn of(versions: &Versions<'_>, node: Node) -> Option<Self> {
        let old_parent = versions.parent(BASE, node)?;
        let (ours, theirs) = (versions.parent(OURS, node)?, versions.parent(THEIRS, node)?);
        let (regrouper, mover, new_parent) = match (ours == old_parent, theirs == old_parent) {
            (false, true) => (OURS, THEIRS, ours),
            (true, false) => (THEIRS, OURS, theirs),
            _ => return None,
        };
        if !["parent"].into_iter().chain(TRANSFORM).all(|field| versions.has_base(node, field)) {
            return None;
        }
        let [base, regrouped, moved] = [BASE, regrouper, mover].map(|side| Some(versions.row(side, node)?.transform));
        Some(Self { regrouper, mover, old_parent, new_parent, base: base?, regrouped: regrouped?, moved: moved? })
    }

    /// None if there is no telling where the mover's place is under the new parent.
    fn carry(&self, frames: &Frames) -> Option<Carried> {
        let [in_base, for_regrouper, for_mover] = [BASE, self.regrouper, self.mover]
            .map(|side| frames.0[side][self.new_parent].inverse() * frames.0[side][self.old_parent]);
        let slack = self.slack(frames);
        let keeps_place = |new_from_old: DAffine3| {
            let position = new_from_old.transform_point3(self.base.position.as_dvec3());
            is_within(position, self.regrouped.position.as_dvec3(), slack)
        };

        // The regrouper may have moved either parent too, before or after. The position that it wrote tells which.
        let (then, now) = if is_same_frame(in_base, for_regrouper, slack) || keeps_place(in_base) {
            (in_base, for_mover)
        } else if is_same_frame(in_base, for_mover, slack) {
            (for_regrouper, for_regrouper)
        } else {
            return None;
        };
        let needs_rewriting = !is_same_frame(then, DAffine3::IDENTITY, slack);
        Some(Carried { transform: self.merge(then, now, slack), needs_rewriting })
    }

    /// Merges the transforms under the new parent. `then` leads there for the base, and `now` for the mover.
    fn merge(&self, then: DAffine3, now: DAffine3, slack: DVec3) -> Option<Transform> {
        let (base, was_sheared) = rewritten(self.base, then)?;
        let (moved, is_sheared) = rewritten(self.moved, now)?;
        // No transform under the new parent has the shape that the mover gave it.
        if is_sheared && !was_sheared {
            return None;
        }
        let versions = |part: fn(&Transform) -> Vec3| [&base, &self.regrouped, &moved].map(part);
        let is_same_position = |a: Vec3, b: Vec3| is_within(a.as_dvec3(), b.as_dvec3(), slack);
        Some(Transform {
            position: merge_part(versions(|transform| transform.position), is_same_position)?,
            rotation: merge_part(versions(|transform| transform.rotation), is_same_rotation)?,
            scale: merge_part(versions(|transform| transform.scale), is_same_scale)?,
        })
    }

    /// How far rounding can have moved the entity, along each axis of the new parent.
    fn slack(&self, frames: &Frames) -> DVec3 {
        let [old, new] = [self.old_parent, self.new_parent].map(|parent| frames.0[self.regrouper][parent]);
        let points = [old.translation, new.translation, old.transform_point3(self.base.position.as_dvec3())];
        let reach = points.map(DVec3::length).into_iter().fold(1.0, f64::max);
        let units = [new.x_axis, new.y_axis, new.z_axis].map(DVec3::length);
        POSITION_NOISE * reach / DVec3::from_array(units)
    }
}

/// What the editor makes of a transform to keep its place, and whether that needs shear. None under a scale of zero.
fn rewritten(transform: Transform, new_from_old: DAffine3) -> Option<(Transform, bool)> {
    let new_from_local = (new_from_old * transform.matrix().as_daffine3()).as_affine3a();
    if !new_from_local.is_finite() {
        return None;
    }
    let split = transform.split(new_from_local);
    split.transform.is_finite().then_some((split.transform, split.sheared))
}

fn merge_part([base, regrouped, moved]: [Vec3; 3], is_same: impl Fn(Vec3, Vec3) -> bool) -> Option<Vec3> {
    if moved == base {
        Some(regrouped)
    } else if is_same(regrouped, base) {
        Some(moved)
    } else {
        (is_same(moved, base) || is_same(moved, regrouped)).then_some(regrouped)
    }
}

fn is_within(a: DVec3, b: DVec3, slack: DVec3) -> bool {
    (a - b).abs().cmple(slack).all()
}

fn is_same_rotation(a: Vec3, b: Vec3) -> bool {
    let [a, b] = [a, b].map(|angles| Transform::IDENTITY.with_rotation(angles).quat().as_dquat());
    (a.conjugate() * b).xyz().length() <= NOISE
}

fn is_same_scale(a: Vec3, b: Vec3) -> bool {
    is_within(a.as_dvec3(), b.as_dvec3(), a.abs().as_dvec3() * NOISE)
}

fn is_same_frame(a: DAffine3, b: DAffine3, slack: DVec3) -> bool {
    let is_same_axis = |axis: usize| {
        let (a, b) = (a.matrix3.col(axis), b.matrix3.col(axis));
        a.distance(b) <= a.length() * NOISE
    };
    is_within(a.translation, b.translation, slack) && (0..3).all(is_same_axis)
}

/// Each version's `world_from_local` for every node. One that a version lacks stands where it would if it were added.
pub(super) struct Frames(pub [Vec<DAffine3>; 3]);

impl Frames {
    pub fn new(versions: &Versions<'_>) -> Self {
        Self([BASE, OURS, THEIRS].map(|side| {
            let mut frames = vec![DAffine3::IDENTITY; versions.len()];
            let mut is_placed = vec![false; versions.len()];
            for lender in [side, BASE, OURS, THEIRS] {
                for &node in &versions.nodes[lender] {
                    if !std::mem::replace(&mut is_placed[node], true) {
                        let row = versions.row(lender, node).expect("a version has its own nodes");
                        let parent = versions.parent(lender, node).unwrap_or(TOP);
                        frames[node] = frames[parent] * row.transform.matrix().as_daffine3();
                    }
                }
            }
            frames
        }))
    }
}
