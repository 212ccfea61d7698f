//! One drag of one handle.
//!
//! The pointer gives a raw amount, snapping or typing settles it, and that is applied to the transforms captured at the
//! start. Nothing adds up from frame to frame, so nothing drifts.

use std::ops::Range;

use foldhash::HashMap;
use glam::{Affine3A, DVec2, DVec3, Vec2, Vec3};
use maquette_scene::{EntityId, Epoch, Grid, SceneRead, Transform, Uuid};
use maquette_selection::SelectionModel;
use maquette_viewport::Viewport;

use crate::apply::{Manipulation, ParentSpace};
use crate::placing::Placing;
use crate::stage::GizmoStage;
use crate::track::Track;
use crate::{Gizmo, Handle, Mode, Pivot, Snap, Space, TypedNumbers};

/// Dragging never takes a scale to zero or through it, from where it would be hard to bring back. Typing can.
const LEAST_FACTOR: f64 = 0.01;

/// A selected root as it was when the drag began.
#[derive(Clone, Copy, Debug)]
struct Subject {
    id: EntityId,
    uuid: Uuid,
    parent: Option<EntityId>,
    /// Indexes [`Drag::spaces`].
    space: u32,
    base: Transform,
    origin: Vec3,
}

/// A handle being dragged, with the transforms that it started from.
#[derive(Clone, Debug)]
pub struct Drag {
    pub(crate) gizmo: Gizmo,
    pub(crate) handle: Handle,
    pub(crate) track: Track,
    pub(crate) typed: TypedNumbers,
    /// The handle's own direction, and two across it.
    pub(crate) axis: Vec3,
    pub(crate) across: [Vec3; 2],
    pub(crate) pointer: Vec2,
    /// What the pointer says. `None` until it moves, so that a click changes nothing, even with absolute snapping.
    pub(crate) raw: Option<Vec2>,
    /// Where the caller has put the selection, in place of where the pointer says.
    pub(crate) placing: Option<Placing>,
    /// Empty when the grid is dragged.
    subjects: Vec<Subject>,
    spaces: Vec<ParentSpace>,
    epoch: Epoch,
    hierarchy_version: u64,
}

impl Drag {
    /// Grabs the handle under the window position `at`, if there is one, and captures the selected roots or the grid.
    pub fn begin(
        gizmo: &Gizmo,
        scene: &impl SceneRead,
        selection: &SelectionModel,
        viewport: &Viewport,
        at: Vec2,
    ) -> Option<Self> {
        let stage = GizmoStage::new(gizmo, viewport)?;
        let handle = stage.hit(&stage.figures(), at)?;
        Self::begin_with(&stage, handle, scene, selection, at)
    }

    pub(crate) fn begin_with(
        stage: &GizmoStage,
        handle: Handle,
        scene: &impl SceneRead,
        selection: &SelectionModel,
        at: Vec2,
    ) -> Option<Self> {
        let mut spaces = Vec::new();
        let mut space_of_parent = HashMap::default();
        let mut capture = |id| {
            let parent = scene.parent(id);
            let space = *space_of_parent.entry(parent).or_insert_with(|| {
                spaces.push(ParentSpace::new(scene.parent_world(id)));
                spaces.len() as u32 - 1
            });
            let origin = scene.world(id).translation.into();
            Subject { id, uuid: scene.uuid(id), parent, space, base: scene.transform(id), origin }
        };
        let subjects: Vec<_> = selection.roots(scene).iter().map(|&root| capture(root)).collect();
        let track = Track::new(stage, handle, at);
        // A plane has a number for each of its axes.
        let typed = TypedNumbers::new(if matches!(track, Track::Glide { .. }) { 2 } else { 1 });
        (!subjects.is_empty() || selection.is_grid_selected()).then(|| Self {
            gizmo: stage.gizmo,
            handle,
            track,
            typed,
            axis: stage.direction(handle),
            across: stage.across(handle),
            pointer: at,
            raw: None,
            placing: None,
            subjects,
            spaces,
            epoch: scene.epoch(),
            hierarchy_version: scene.hierarchy_version(),
        })
    }

    /// The handle that is held.
    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// The mode that the drag began in.
    pub fn mode(&self) -> Mode {
        self.gizmo.settings.mode
    }

    /// Follows the pointer to a window position, which may be outside the viewport.
    pub fn move_to(&mut self, viewport: &Viewport, at: Vec2) {
        if let Some(stage) = GizmoStage::new(&self.gizmo, viewport).filter(|_| at.is_finite() && at != self.pointer) {
            let raw = self.track.measure(&stage, at, self.raw.unwrap_or_default());
            if raw.is_finite() {
                (self.raw, self.pointer) = (Some(raw), at);
            }
        }
    }

    /// Changes snapping mid-drag, as when a modifier key is pressed.
    pub fn set_snap(&mut self, snap: Snap) {
        self.gizmo.settings.snap = snap;
    }

    /// Types part of an exact amount, in metres, degrees or as a factor, which overrides the pointer and snapping.
    /// A minus flips the sign, and a tab moves between a plane's two axes. False if the character means nothing here.
    pub fn type_character(&mut self, character: char) -> bool {
        self.typed.type_character(character)
    }

    /// The same for a key, as [`TypedNumbers::type_key`] takes it.
    pub fn type_key(&mut self, key: &str) -> bool {
        self.typed.type_key(key)
    }

    /// Takes back the last typed character. With none left, the pointer is followed again.
    pub fn backspace(&mut self) {
        self.typed.backspace();
    }

    /// Whether everything that was captured is still alive and under the same parent. If not, cancel the drag.
    pub fn is_valid(&self, scene: &impl SceneRead) -> bool {
        let in_place = |subject: &Subject| scene.is_alive(subject.id) && scene.parent(subject.id) == subject.parent;
        scene.epoch() == self.epoch
            && (scene.hierarchy_version() == self.hierarchy_version || self.subjects.iter().all(in_place))
    }

    /// Each selected root, with the local transform that it should have now.
    pub fn transforms(&self) -> impl ExactSizeIterator<Item = (Uuid, Transform)> {
        self.transforms_in(0..self.subjects.len())
    }

    /// As much of a range of [`transforms`](Self::transforms) as there is, so that threads can share the work.
    pub fn transforms_in(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = (Uuid, Transform)> {
        let manipulation = self.manipulation();
        let turn = self.placed().and_then(Placing::turn);
        let settings = self.gizmo.settings;
        self.subjects.iter().take(range.end).skip(range.start).map(move |subject| {
            let space = &self.spaces[subject.space as usize];
            if let Some(turn) = turn {
                let turned = turn.apply(subject.base, space, subject.origin.as_dvec3() - self.gizmo.origin.as_dvec3());
                return (subject.uuid, manipulation.apply(turned, space, DVec3::ZERO));
            }
            let (manipulation, offset) = match (settings.pivot, settings.space, self.handle.axis()) {
                (Pivot::EachOrigin, Space::Local, Some(axis)) => {
                    (manipulation.along(space.axes_of(&subject.base).col(axis)), DVec3::ZERO)
                }
                (Pivot::EachOrigin, ..) => (manipulation, DVec3::ZERO),
                _ => (manipulation, subject.origin.as_dvec3() - self.gizmo.origin.as_dvec3()),
            };
            (subject.uuid, manipulation.apply(subject.base, space, offset))
        })
    }

    /// The grid as it should be now, if that is what is being dragged.
    pub fn grid(&self) -> Option<Grid> {
        let moved = || {
            self.manipulation().apply(self.gizmo.grid.transform(), &ParentSpace::new(Affine3A::IDENTITY), DVec3::ZERO)
        };
        self.subjects.is_empty().then(|| moved().into())
    }

    pub(crate) fn is_planar(&self) -> bool {
        matches!(self.track, Track::Glide { .. })
    }

    pub(crate) fn manipulation(&self) -> Manipulation {
        if let Some(placing) = self.placed() {
            return Manipulation::Move(placing.offset);
        }
        let amount = self.amount();
        let axis = self.axis.as_dvec3().normalize();
        match self.mode() {
            Mode::Translate if self.is_planar() => {
                Manipulation::Move(self.across[0].as_dvec3() * amount.x + self.across[1].as_dvec3() * amount.y)
            }
            Mode::Translate => Manipulation::Move(axis * amount.x),
            Mode::Rotate => Manipulation::Turn(axis, amount.x),
            Mode::Scale => Manipulation::Resize(self.handle.axis().map(|_| axis), amount.x),
        }
    }

    /// Metres, degrees or a factor, after typing or snapping.
    pub(crate) fn amount(&self) -> DVec2 {
        let unchanged = if self.mode() == Mode::Scale { 1.0 } else { 0.0 };
        if self.typed.is_active() {
            return [0, 1].map(|index| self.typed.get(index).unwrap_or(unchanged)).into();
        }
        self.raw.map_or(DVec2::splat(unchanged), |raw| self.snapped(raw.as_dvec2()))
    }

    fn snapped(&self, raw: DVec2) -> DVec2 {
        let snap = self.gizmo.settings.snap;
        let step = snap.step(self.mode()).map(f64::from);
        // Snaps an amount that counts from `start`, which relative snapping takes as zero.
        let settle = |amount: f64, start: f64| {
            let start = if snap.absolute { start } else { 0.0 };
            step.map_or(amount, |step| ((start + amount) / step).round() * step - start)
        };
        let single = match self.mode() {
            Mode::Translate => {
                let datum = if self.subjects.is_empty() { Vec3::ZERO } else { self.gizmo.grid.origin };
                let start = |axis: Vec3| (self.gizmo.snapped_point.as_dvec3() - datum.as_dvec3()).dot(axis.as_dvec3());
                if self.is_planar() {
                    return DVec2::new(settle(raw.x, start(self.across[0])), settle(raw.y, start(self.across[1])));
                }
                settle(raw.x, start(self.axis))
            }
            Mode::Rotate => settle(raw.x.to_degrees(), self.start_degrees()),
            Mode::Scale => {
                let size = if snap.absolute { self.start_size() } else { 1.0 };
                step.map_or(raw.x.max(LEAST_FACTOR), |step| (raw.x * size / step).round().max(1.0) * step / size)
            }
        };
        DVec2::new(single, 0.0)
    }

    /// How far the active entity is already turned about the handle's axis.
    fn start_degrees(&self) -> f64 {
        let axes = self.gizmo.local_axes.as_dmat3();
        let turn = glam::DQuat::from_mat3(&(axes * axes.determinant().signum()));
        2.0 * turn.xyz().dot(self.axis.as_dvec3()).atan2(turn.w).to_degrees()
    }

    /// The active entity's scale along the handle, or its largest.
    fn start_size(&self) -> f64 {
        let sizes = self.gizmo.local_scale.abs();
        let along = |_| sizes[(self.gizmo.local_axes.transpose() * self.axis).abs().max_position()];
        let size = self.handle.axis().map_or(sizes.max_element(), along);
        if size > 0.0 { f64::from(size) } else { 1.0 }
    }
}
