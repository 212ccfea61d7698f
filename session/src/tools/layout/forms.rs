//! The settings of each layout action's tool, and what the keys and the pointer do to them.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use glam::{IVec3, Vec3, Vec3Swizzles};
use maquette_assets::Aabb;
use serde::{Deserialize, Serialize};

use super::action::{ActionForm, DraggedPoint};
use crate::edit::landing::tidy;
use crate::layout::subjects::Subjects;
use crate::layout::{BoundsSide, LayoutAction, WorldAxis, default_step};
use crate::{Sketch, ToolControl, ToolHint};

const FURTHEST_METRES: f64 = 1e6;
const METRES: RangeInclusive<f64> = -FURTHEST_METRES..=FURTHEST_METRES;
const MOST_COUNTED: i64 = 1_000_000;
/// A pointer near the horizon is very far away.
const MOST_DRAGGED: f32 = 100.0;
pub(super) const SEEDS: RangeInclusive<i64> = 0..=u32::MAX as i64;

fn metres(number: f64) -> f32 {
    number.clamp(-FURTHEST_METRES, FURTHEST_METRES) as f32
}

fn axis_control() -> ToolControl {
    ToolControl::choice("axis", "Axis", &[("x", "X"), ("y", "Y"), ("z", "Z")])
}

pub(super) fn yaw_control() -> ToolControl {
    ToolControl::range("yaw", "Turn", -360.0..=360.0).unit("°").help("The least and the most, about the vertical")
}

pub(super) fn scale_control() -> ToolControl {
    ToolControl::range("scale", "Size", 0.01..=100.0).unit("×").help("The least and the most")
}

fn take_axis_key(axis: &mut WorldAxis, key: &str) -> bool {
    *axis = match key {
        "X" => WorldAxis::X,
        "Y" => WorldAxis::Y,
        "Z" => WorldAxis::Z,
        _ => return false,
    };
    true
}

/// Draws the plane that crosses an axis `at`, a little larger than the bounds.
fn draw_plane(axis: WorldAxis, at: f64, bounds: Aabb, sketch: &mut Sketch<'_>) {
    let mut middle = bounds.center();
    middle[axis.index()] = at as f32;
    let reach = bounds.half_extents() * 1.1 + 0.25;
    let [across, along] = [1, 2].map(|next| Vec3::AXES[(axis.index() + next) % 3] * reach);
    let corners = [across + along, across - along, -across - along, along - across];
    sketch.face(&corners.map(|corner| middle + corner), Sketch::GUIDE);
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ArrayForm {
    count: IVec3,
    step: Option<Vec3>,
}

impl Default for ArrayForm {
    fn default() -> Self {
        Self { count: IVec3::new(3, 1, 1), step: None }
    }
}

impl ActionForm for ArrayForm {
    const NAME: &'static str = "array";
    const LABEL: &'static str = "Array";
    const ICON: &'static str = "grid-3x3";
    const SUMMARY: &'static str = "Copies the selection in rows";
    const KEYS: &'static [&'static str] = &["Shift+A"];
    const HINT: ToolHint =
        &[("Drag", "pull out copies"), ("0–9, Tab", "type the counts"), ("Enter", "accept"), ("Esc", "cancel")];
    const NUMBERS: &'static [&'static str] = &["X", "Y", "Z"];
    const IS_DRAGGED: bool = true;

    fn controls(&self) -> Vec<ToolControl> {
        vec![
            ToolControl::wholes("count", "Count", -MOST_COUNTED..=MOST_COUNTED)
                .help("Along X, Y and Z, the original included. A negative count goes the other way"),
            ToolControl::numbers("step", "Step", METRES)
                .unit(" m")
                .help("From one copy to the next. Auto is the size of the selection"),
        ]
    }

    fn action(&self, _bounds: Aabb) -> LayoutAction {
        LayoutAction::Array { count: self.count, step: self.step }
    }

    fn number(&self, index: usize, _bounds: Aabb) -> Option<f64> {
        Some(self.count[index].into())
    }

    fn set_number(&mut self, index: usize, number: f64) {
        self.count[index] = (number as i64).clamp(-MOST_COUNTED, MOST_COUNTED) as i32;
    }

    fn drag_to(&mut self, point: DraggedPoint, bounds: Aabb) {
        let steps = (point.free - bounds.center()) / self.step.unwrap_or(default_step(bounds));
        for axis in (0..3).filter(|&axis| axis != point.across && steps[axis].is_finite()) {
            let copies = steps[axis].round().clamp(1.0 - MOST_DRAGGED, MOST_DRAGGED - 1.0) as i32;
            self.count[axis] = if copies < 0 { copies - 1 } else { copies + 1 };
        }
    }

    fn draw(&self, subjects: &Subjects, sketch: &mut Sketch<'_>) {
        let bounds = subjects.bounds;
        let to_last = (self.count - self.count.signum()).as_vec3() * self.step.unwrap_or(default_step(bounds));
        sketch.bounds(bounds.including(bounds.min + to_last).including(bounds.max + to_last), Sketch::GUIDE);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct RingForm {
    count: u32,
    center: Option<Vec3>,
}

impl Default for RingForm {
    fn default() -> Self {
        Self { count: 6, center: None }
    }
}

impl RingForm {
    /// Until one is chosen, it is behind the selection, and far enough that the copies have room.
    fn center(&self, bounds: Aabb) -> Vec3 {
        let size = default_step(bounds).xz().max_element();
        let radius = size * (self.count as f32 * 1.5 / TAU).max(1.5);
        self.center.unwrap_or(tidy(bounds.center().with_y(bounds.min.y) - Vec3::Z * radius))
    }
}

impl ActionForm for RingForm {
    const NAME: &'static str = "ring";
    const LABEL: &'static str = "Ring";
    const ICON: &'static str = "circle-dashed";
    const SUMMARY: &'static str = "Copies the selection round a centre";
    const HINT: ToolHint =
        &[("Click or drag", "set the centre"), ("0–9", "type the count"), ("Enter", "accept"), ("Esc", "cancel")];
    const NUMBERS: &'static [&'static str] = &["Count"];
    const IS_DRAGGED: bool = true;

    fn controls(&self) -> Vec<ToolControl> {
        vec![
            ToolControl::whole("count", "Count", 1..=MOST_COUNTED).help("The original included"),
            ToolControl::numbers("center", "Centre", METRES).unit(" m"),
        ]
    }

    fn action(&self, bounds: Aabb) -> LayoutAction {
        LayoutAction::Ring { count: self.count, center: self.center(bounds) }
    }

    fn number(&self, _index: usize, _bounds: Aabb) -> Option<f64> {
        Some(self.count.into())
    }

    fn set_number(&mut self, _index: usize, number: f64) {
        self.count = (number as i64).clamp(1, MOST_COUNTED) as u32;
    }

    fn drag_to(&mut self, point: DraggedPoint, _bounds: Aabb) {
        self.center = Some(point.snapped);
    }

    fn draw(&self, subjects: &Subjects, sketch: &mut Sketch<'_>) {
        let foot = subjects.bounds.center().with_y(subjects.bounds.min.y);
        let center = self.center(subjects.bounds).with_y(foot.y);
        sketch.circle(center, Vec3::Y, center.distance(foot), Sketch::GUIDE);
        sketch.length(center, foot, Sketch::GUIDE);
        sketch.handle(center, Sketch::GUIDE, false);
    }

    fn put_down(&mut self) {
        self.center = None;
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct MirrorForm {
    axis: WorldAxis,
    at: Option<f32>,
    copy: bool,
}

impl MirrorForm {
    fn place(&self, bounds: Aabb) -> f64 {
        self.at.map_or(BoundsSide::Center.of(bounds, self.axis), f64::from)
    }
}

impl ActionForm for MirrorForm {
    const NAME: &'static str = "mirror";
    const LABEL: &'static str = "Mirror";
    const ICON: &'static str = "flip-horizontal-2";
    const SUMMARY: &'static str = "Reflects the selection, or a copy of it";
    const HINT: ToolHint = &[
        ("X, Y, Z", "choose the axis"),
        ("Drag or 0–9", "move the plane"),
        ("C", "keep the original"),
        ("Enter", "accept"),
        ("Esc", "cancel"),
    ];
    const NUMBERS: &'static [&'static str] = &["At"];
    const UNIT: &'static str = " m";
    const IS_DRAGGED: bool = true;

    fn controls(&self) -> Vec<ToolControl> {
        vec![
            axis_control(),
            ToolControl::number("at", "At", METRES)
                .unit(" m")
                .help("Where the plane crosses the axis. Auto is the middle of the selection"),
            ToolControl::switch("copy", "Keep the original"),
        ]
    }

    fn action(&self, _bounds: Aabb) -> LayoutAction {
        LayoutAction::Mirror { axis: self.axis, at: self.at, copy: self.copy }
    }

    fn number(&self, _index: usize, bounds: Aabb) -> Option<f64> {
        Some(self.place(bounds))
    }

    fn set_number(&mut self, _index: usize, number: f64) {
        self.at = Some(metres(number));
    }

    fn take_key(&mut self, key: &str) -> bool {
        let before = self.axis;
        let is_axis = take_axis_key(&mut self.axis, key);
        // A place along one axis means nothing along another.
        if self.axis != before {
            self.at = None;
        }
        self.copy ^= key == "C";
        is_axis || key == "C"
    }

    fn drag_to(&mut self, point: DraggedPoint, _bounds: Aabb) {
        if point.across != self.axis.index() {
            self.at = Some(point.snapped[self.axis.index()]);
        }
    }

    fn draw(&self, subjects: &Subjects, sketch: &mut Sketch<'_>) {
        draw_plane(self.axis, self.place(subjects.bounds), subjects.bounds, sketch);
    }

    fn put_down(&mut self) {
        self.at = None;
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct AlignForm {
    axis: WorldAxis,
    side: BoundsSide,
    offset: f32,
}

impl ActionForm for AlignForm {
    const NAME: &'static str = "align";
    const LABEL: &'static str = "Align";
    const ICON: &'static str = "align-start-vertical";
    const SUMMARY: &'static str = "Lines the selection up with the active entity";
    const HINT: ToolHint = &[
        ("X, Y, Z", "choose the axis; again, the side"),
        ("0–9", "type an offset"),
        ("Enter", "accept"),
        ("Esc", "cancel"),
    ];
    const NUMBERS: &'static [&'static str] = &["Offset"];
    const UNIT: &'static str = " m";

    fn controls(&self) -> Vec<ToolControl> {
        vec![
            axis_control(),
            ToolControl::choice("side", "Side", &[("min", "Min"), ("center", "Centre"), ("max", "Max")]),
            ToolControl::number("offset", "Offset", METRES).unit(" m").help("Past that side of the active entity"),
        ]
    }

    fn action(&self, _bounds: Aabb) -> LayoutAction {
        LayoutAction::Align { axis: self.axis, side: self.side, offset: self.offset }
    }

    fn number(&self, _index: usize, _bounds: Aabb) -> Option<f64> {
        Some(self.offset.into()).filter(|&offset| offset != 0.0)
    }

    fn set_number(&mut self, _index: usize, number: f64) {
        self.offset = metres(number);
    }

    fn take_key(&mut self, key: &str) -> bool {
        let before = self.axis;
        let is_axis = take_axis_key(&mut self.axis, key);
        if is_axis && self.axis == before {
            self.side = match self.side {
                BoundsSide::Min => BoundsSide::Center,
                BoundsSide::Center => BoundsSide::Max,
                BoundsSide::Max => BoundsSide::Min,
            };
        }
        is_axis
    }

    fn draw(&self, subjects: &Subjects, sketch: &mut Sketch<'_>) {
        if let Some(target) = subjects.last {
            let at = self.side.of(target.bounds, self.axis) + f64::from(self.offset);
            draw_plane(self.axis, at, subjects.bounds, sketch);
        }
    }

    fn put_down(&mut self) {
        self.offset = 0.0;
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct DistributeForm {
    axis: WorldAxis,
    gap: Option<f32>,
}

impl ActionForm for DistributeForm {
    const NAME: &'static str = "distribute";
    const LABEL: &'static str = "Distribute";
    const ICON: &'static str = "align-horizontal-space-between";
    const SUMMARY: &'static str = "Makes the gaps in the selection equal";
    const HINT: ToolHint =
        &[("X, Y, Z", "choose the axis"), ("0–9", "type the gap"), ("Enter", "accept"), ("Esc", "cancel")];
    const NUMBERS: &'static [&'static str] = &["Gap"];
    const UNIT: &'static str = " m";

    fn controls(&self) -> Vec<ToolControl> {
        let gap = ToolControl::number("gap", "Gap", METRES).unit(" m").help("With Auto, the outermost two stay");
        vec![axis_control(), gap]
    }

    fn action(&self, _bounds: Aabb) -> LayoutAction {
        LayoutAction::Distribute { axis: self.axis, gap: self.gap }
    }

    fn number(&self, _index: usize, _bounds: Aabb) -> Option<f64> {
        self.gap.map(f64::from)
    }

    fn set_number(&mut self, _index: usize, number: f64) {
        self.gap = Some(metres(number));
    }

    fn take_key(&mut self, key: &str) -> bool {
        take_axis_key(&mut self.axis, key)
    }

    fn draw(&self, subjects: &Subjects, sketch: &mut Sketch<'_>) {
        let reach = subjects.bounds.half_extents() * self.axis.direction();
        sketch.line(&[subjects.bounds.center() - reach, subjects.bounds.center() + reach], Sketch::GUIDE);
    }

    fn put_down(&mut self) {
        self.gap = None;
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct RandomizeForm {
    yaw: [f32; 2],
    scale: [f32; 2],
    seed: u32,
}

impl Default for RandomizeForm {
    fn default() -> Self {
        Self { yaw: [-180.0, 180.0], scale: [0.8, 1.2], seed: 1 }
    }
}

impl ActionForm for RandomizeForm {
    const NAME: &'static str = "randomize";
    const LABEL: &'static str = "Randomise";
    const ICON: &'static str = "dices";
    const SUMMARY: &'static str = "Turns and resizes each selected entity at random";
    const HINT: ToolHint = &[("R", "roll again"), ("0–9", "type a seed"), ("Enter", "accept"), ("Esc", "cancel")];
    const NUMBERS: &'static [&'static str] = &["Seed"];

    fn controls(&self) -> Vec<ToolControl> {
        vec![yaw_control(), scale_control(), ToolControl::whole("seed", "Seed", SEEDS)]
    }

    fn action(&self, _bounds: Aabb) -> LayoutAction {
        LayoutAction::Randomize { seed: self.seed.into(), yaw: self.yaw, scale: self.scale }
    }

    fn number(&self, _index: usize, _bounds: Aabb) -> Option<f64> {
        Some(self.seed.into())
    }

    fn set_number(&mut self, _index: usize, number: f64) {
        self.seed = number as u32;
    }

    fn take_key(&mut self, key: &str) -> bool {
        self.seed = self.seed.wrapping_add(u32::from(key == "R"));
        key == "R"
    }

    // With the same seed, props that are taken one by one would all turn alike.
    fn put_down(&mut self) {
        self.seed = self.seed.wrapping_add(1);
    }
}
