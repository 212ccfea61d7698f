//! The tool that clips brushes by a plane, which two or three points make.
//!
//! The scene is left alone until Enter, so that the points stay on the surfaces where they were put. What will go and
//! what will stay is drawn over it.

use glam::{DVec3, Vec2, Vec3};
use maquette_history::{BrushEdit, ClipSide};
use maquette_scene::Uuid;
use maquette_scene::brush::{BrushSolid, Plane};
use maquette_viewport::Viewport;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::aim::{REACH, Sight, Spot, WorldBrush};
use super::canvas::Canvas;
use super::sketch_edges;
use super::start::DragStart;
use crate::{
    Chord, Interruption, Pointer, Press, SessionError, Severity, Sketch, Tool, ToolContext, ToolControl, ToolError,
    ToolHint, ToolInput, ToolReply, TypedNumbers, read_settings,
};

/// The most brushes whose parts are drawn. All are clipped.
const MOST_DRAWN: usize = 256;
/// In metres. Points that are nearer to each other, or to a line, make no plane.
const APART: f64 = 1e-3;

#[derive(Default)]
pub(super) struct ClipTool {
    settings: ClipSettings,
    /// Where a click would put a point.
    marker: Option<DVec3>,
    clipping: Option<Box<Clipping>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct ClipSettings {
    keep: KeptSide,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum KeptSide {
    #[default]
    Back,
    Front,
    Both,
}

struct Clipping {
    points: Vec<ClipPoint>,
    held: Option<HeldPoint>,
    at: Vec2,
    /// How far the plane is moved along its normal.
    typed: TypedNumbers,
    selected: Vec<WorldBrush>,
    /// `None` until the points make a plane.
    parts: Option<ClippedParts>,
    /// The points or the number have changed since `parts` was worked out.
    is_stale: bool,
}

#[derive(Clone)]
struct ClipPoint {
    point: DVec3,
    /// What it was put on. In an orthographic view that is a plane which faces the eye.
    canvas: Canvas,
    /// Where it was seen from.
    eye: DVec3,
    /// The brush that it is on, or for the end of a line, the one that the line's middle is on.
    brush: Option<WorldBrush>,
}

enum HeldPoint {
    /// The first point has just been put down, and a drag from it will be a line.
    First(Press),
    LineEnd(DragStart),
    Placed(usize),
}

struct ClippedParts {
    plane: Plane,
    brushes: Vec<Uuid>,
    /// Whether those are the selection, and not just what the points are on.
    is_selection: bool,
    back: Vec<BrushSolid>,
    front: Vec<BrushSolid>,
}

impl Tool for ClipTool {
    fn name(&self) -> &'static str {
        "clip_brush"
    }

    fn label(&self) -> &'static str {
        "Clip Brushes"
    }

    fn icon(&self) -> &'static str {
        "slice"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["Shift+C"]
    }

    fn hint(&self) -> ToolHint {
        match &self.clipping {
            None => &[
                ("Drag", "a line to clip along"),
                ("Click", "two or three points of a plane"),
                ("Shift+click", "select"),
                ("Esc", "stop"),
            ],
            Some(clipping) if clipping.parts.is_none() => {
                &[("Click", "add a point"), ("Ctrl", "snap"), ("Backspace", "take one back"), ("Esc", "cancel")]
            }
            Some(_) => &[
                ("Enter", "clip"),
                ("Tab", "keep the other side, or both"),
                ("Drag a point", "move it"),
                ("Click", "set a third point"),
                ("0–9", "type an offset"),
                ("Esc", "cancel"),
            ],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, &mut self.clipping) {
            (ToolInput::Move(_), None) => {}
            (ToolInput::Press(press), None) if !press.modifiers.shift => {
                self.clipping = Clipping::begin(*press, context).map(Box::new);
            }
            (ToolInput::Move(pointer), Some(clipping)) => clipping.follow(*pointer, context),
            (ToolInput::Press(press), Some(clipping)) => clipping.press(*press, context),
            (ToolInput::Release(_), Some(clipping)) => clipping.held = None,
            (ToolInput::Key(chord), Some(_)) => return Ok(self.key(chord, context)),
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if let Some(clipping) = &mut self.clipping {
            clipping.refresh();
        }
        let is_holding = self.clipping.as_ref().is_some_and(|clipping| clipping.held.is_some());
        let pointer = context.pointer_for_rays().filter(|_| !is_holding);
        self.marker = pointer.and_then(|pointer| ClipPoint::under(pointer, context)).map(|under| under.point);
        Ok(())
    }

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let Some(clipping) = &self.clipping {
            clipping.sketch(self.settings.keep, sketch);
        }
        if let Some(marker) = self.marker {
            sketch.handle(marker.as_vec3(), Sketch::GUIDE, false);
        }
    }

    fn cancel(&mut self, why: Interruption, _context: &mut ToolContext<'_>) {
        // The points outlast a choice of the side in the bar.
        if why != Interruption::SettingsChanged {
            self.clipping = None;
        }
    }

    fn is_busy(&self) -> bool {
        self.clipping.is_some()
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(self.settings).ok()
    }

    fn controls(&self) -> Vec<ToolControl> {
        let sides = &[("back", "Back"), ("front", "Front"), ("both", "Both")];
        vec![ToolControl::choice("keep", "Keep", sides).help("What is red goes. Tab changes it too")]
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.settings = read_settings(settings)?;
        Ok(())
    }
}

impl ClipTool {
    fn key(&mut self, chord: &Chord, context: &mut ToolContext<'_>) -> ToolReply {
        let Some(clipping) = &mut self.clipping else { return ToolReply::Passed };
        match chord.key() {
            "Enter" => self.clip(context),
            "Tab" => {
                self.settings.keep = match self.settings.keep {
                    KeptSide::Back => KeptSide::Front,
                    KeptSide::Front => KeptSide::Both,
                    KeptSide::Both => KeptSide::Back,
                };
            }
            "Backspace" if !clipping.typed.is_active() => {
                clipping.points.pop();
                clipping.held = None;
                clipping.is_stale = true;
                self.clipping.take_if(|clipping| clipping.points.is_empty());
            }
            key if clipping.typed.type_key(key) => clipping.is_stale = true,
            _ => return ToolReply::Passed,
        }
        ToolReply::Taken
    }

    /// If it can't be done it says why, and the points stay.
    fn clip(&mut self, context: &mut ToolContext<'_>) {
        let Some(clipping) = &mut self.clipping else { return };
        clipping.refresh();
        let Some(parts) = &clipping.parts else {
            return context.notify(Severity::Warning, "The points make no plane yet");
        };
        if parts.brushes.is_empty() {
            return context
                .notify(Severity::Warning, "The plane goes through no brush that is selected or under its points");
        }
        let keep = match self.settings.keep {
            KeptSide::Back => ClipSide::Back,
            KeptSide::Front => ClipSide::Front,
            KeptSide::Both => ClipSide::Both,
        };
        if let Err(error) =
            context.apply(BrushEdit::Clip { entities: parts.brushes.clone(), plane: parts.plane, keep }.into())
        {
            return context.notify(Severity::Warning, error);
        }
        // What is left has been selected. Unless the user works by selecting, it would catch the next plane.
        if !parts.is_selection && keep != ClipSide::Both {
            context.select(None);
        }
        self.clipping = None;
    }
}

impl ClipPoint {
    fn under(pointer: Pointer, context: &mut ToolContext<'_>) -> Option<Self> {
        let mut spot = Spot::under(pointer.at, context)?;
        let brush = spot.face.as_ref().map(|face| face.brush.clone());
        let viewport = context.viewport();
        let sight = Sight::through(pointer.at, viewport);
        // In a plan or an elevation the plane goes straight in, whatever the slope under the pointer.
        if is_plan(viewport) {
            spot.plane = Plane::through(spot.point, -sight.direction);
        }
        let canvas = Canvas::at(spot, context);
        let point = canvas.raise(canvas.point_under(pointer, context)?, 0.0);
        Some(Self { point, canvas, eye: sight.origin, brush })
    }
}

fn is_plan(viewport: &Viewport) -> bool {
    viewport.camera().is_orthographic() && viewport.camera().side().is_some()
}

impl Clipping {
    fn begin(press: Press, context: &mut ToolContext<'_>) -> Option<Self> {
        let first = ClipPoint::under(Pointer::new(press.at, press.modifiers), context)?;
        Some(Self {
            points: vec![first],
            held: Some(HeldPoint::First(press)),
            at: press.at,
            typed: TypedNumbers::default(),
            selected: WorldBrush::selected(context),
            parts: None,
            is_stale: false,
        })
    }

    /// Takes hold of the point that is there, or else puts one down. A fourth takes the place of the third.
    fn press(&mut self, press: Press, context: &mut ToolContext<'_>) {
        let is_pressed = |placed: &ClipPoint| {
            context.viewport().project(placed.point.as_vec3()).is_some_and(|at| at.distance(press.at) <= REACH)
        };
        if let Some(index) = self.points.iter().position(is_pressed) {
            self.held = Some(HeldPoint::Placed(index));
        } else if let Some(new) = ClipPoint::under(Pointer::new(press.at, press.modifiers), context) {
            self.points.truncate(2);
            self.held = Some(HeldPoint::Placed(self.points.len()));
            self.points.push(new);
            self.is_stale = true;
        }
    }

    fn follow(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        // A release comes with a move to where the pointer is already, which must not put a point down anew.
        if std::mem::replace(&mut self.at, pointer.at) == pointer.at {
            return;
        }
        match self.held {
            None => return,
            Some(HeldPoint::First(press)) if !press.is_dragged_to(pointer.at) => return,
            Some(HeldPoint::First(press)) => {
                let first = &self.points[0];
                let is_settled = is_plan(context.viewport());
                let pressed = Pointer::new(press.at, press.modifiers);
                let start = if is_settled { None } else { DragStart::under(pressed, context) };
                let on_first = || DragStart::on(first.canvas.clone(), first.canvas.flatten(first.point));
                self.held = Some(HeldPoint::LineEnd(start.unwrap_or_else(on_first)));
                self.follow_line(pointer, context);
            }
            Some(HeldPoint::LineEnd(_)) => self.follow_line(pointer, context),
            Some(HeldPoint::Placed(index)) => {
                if let Some(moved) = ClipPoint::under(pointer, context) {
                    self.points[index] = moved;
                }
            }
        }
        self.is_stale = true;
    }

    /// A line lies in one plane, so that it can be drawn from one side of a brush to beyond the other.
    fn follow_line(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        let Some(HeldPoint::LineEnd(start)) = &mut self.held else { return };
        let Some(end) = start.follow(pointer, context) else { return };
        let canvas = start.canvas();
        let [from, to] = [start.point(), end].map(|point| canvas.raise(point, 0.0));
        let middle = context.viewport().project(from.midpoint(to).as_vec3());
        let brush = middle.and_then(|middle| Spot::under(middle, context)?.face).map(|face| face.brush);
        let eye = Sight::through(pointer.at, context.viewport()).origin;
        self.points = vec![
            ClipPoint { point: from, canvas: canvas.clone(), ..self.points[0].clone() },
            ClipPoint { point: to, canvas: canvas.clone(), eye, brush },
        ];
    }

    /// Two points make the plane that goes straight into the surface which they are on.
    fn plane(&self) -> Option<Plane> {
        let [first, second, rest @ ..] = self.points.as_slice() else { return None };
        let line = second.point - first.point;
        if line.length() < APART {
            return None;
        }
        let third = rest.iter().map(|third| third.point - first.point);
        let mut across = third.chain([first, second].map(|end| end.canvas.plane.normal));
        let normal =
            across.find_map(|across| Some(line.normalize().cross(across)).filter(|normal| normal.length() > APART))?;
        let mut plane = Plane::through(first.point, normal);
        plane.distance += self.typed.get(0).unwrap_or(0.0);
        Some(plane)
    }

    fn refresh(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.parts = self.plane().map(|plane| self.parts_for(plane));
        }
    }

    /// Whether the line between the first two points passes over a brush on screen, hidden or not.
    fn passes_over(&self, brush: &WorldBrush) -> bool {
        const SAMPLES: u32 = 16;
        let [first, second, ..] = self.points.as_slice() else { return false };
        (0..=SAMPLES).any(|sample| {
            let share = f64::from(sample) / f64::from(SAMPLES);
            let (eye, point) = (first.eye.lerp(second.eye, share), first.point.lerp(second.point, share));
            brush.solid.ray_hit(eye, point - eye).is_some()
        })
    }

    /// The selected brushes are clipped, unless the points are plainly meant for another. The brush that was drawn last is
    /// often still selected, and a plane reaches far.
    fn parts_for(&self, plane: Plane) -> ClippedParts {
        let is_crossed = |brush: &&WorldBrush| {
            let reaches = |sign: f64| brush.solid.vertices().iter().any(|&at| plane.height_of(at) * sign > APART);
            !brush.is_locked && reaches(1.0) && reaches(-1.0)
        };
        // The last point first, since a line may begin on the floor beside the brush that it is drawn across.
        let pointed_at = self.points.iter().rev().filter_map(|placed| placed.brush.as_ref()).find(is_crossed);
        let is_selection =
            self.selected.iter().filter(is_crossed).any(|brush| pointed_at.is_none() || self.passes_over(brush));
        let brushes = if is_selection { &self.selected } else { pointed_at.map_or(&[][..], std::slice::from_ref) };
        let behind = |plane: Plane| {
            let drawn = brushes.iter().take(MOST_DRAWN);
            drawn.filter_map(|brush| brush.solid.clip(plane).ok().flatten()).collect()
        };
        let (back, front) = (behind(plane), behind(plane.flipped()));
        ClippedParts { plane, brushes: brushes.iter().map(|brush| brush.uuid).collect(), is_selection, back, front }
    }

    fn sketch(&self, keep: KeptSide, sketch: &mut Sketch<'_>) {
        if let Some(parts) = &self.parts {
            let sides = [(&parts.back, keep != KeptSide::Front), (&parts.front, keep != KeptSide::Back)];
            for solid in sides.iter().filter(|(_, is_kept)| !is_kept).flat_map(|(solids, _)| *solids) {
                for polygon in solid.polygons() {
                    sketch.face(&polygon.corners().map(DVec3::as_vec3).collect::<Vec<_>>(), Sketch::REMOVED);
                }
            }
            for solid in sides.iter().filter(|(_, is_kept)| *is_kept).flat_map(|(solids, _)| *solids) {
                sketch_edges(solid, Sketch::GUIDE, sketch);
            }
        }
        let points: Vec<Vec3> = self.points.iter().map(|placed| placed.point.as_vec3()).collect();
        sketch.outline(&points, Sketch::HOVERED);
        if let [first, second, ..] = points[..] {
            sketch.length(first, second, Sketch::HOVERED);
        }
        for &point in &points {
            sketch.handle(point, Sketch::HOVERED, true);
        }
        if self.typed.is_active() {
            sketch.label_by_pointer(self.at, self.typed.readout(&[("Offset", 0.0)], " m"));
        }
    }
}
