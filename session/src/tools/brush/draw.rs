//! The tool that draws a brush: a drag makes its base, and then the pointer pulls its height.
//!
//! The height follows the pointer with no button down, and a click accepts it. A second drag does as well.

use glam::{DVec2, DVec3, Vec2};
use maquette_scene::Uuid;
use serde_json::Value;

use super::aim::{Sight, Spot};
use super::canvas::Canvas;
use super::draft::{Draft, DrawSettings};
use super::live::LivePreview;
use super::pull::Pull;
use super::start::DragStart;
use super::steps::{Steps, tidy};
use crate::tools::CLICK_SLOP;
use crate::{
    Chord, Interruption, Modifiers, Pointer, Press, SessionError, Severity, Sketch, Tool, ToolContext, ToolControl,
    ToolError, ToolHint, ToolInput, ToolReply, TypedNumbers, read_settings,
};

/// In metres, for a base that is drawn as a line while snapping is off.
const WALL_THICKNESS: f64 = 0.25;
/// In logical pixels. A side that is shorter on screen has no room for its name.
const LEAST_NAMED_SIDE: f32 = 90.0;

pub(super) struct DrawTool {
    settings: DrawSettings,
    /// Of the last brush that was drawn. The next can have the same without being pulled.
    last_height: f64,
    /// The corners of a small square round where a drag would begin.
    marker: Option<[DVec3; 4]>,
    drawing: Option<Box<Drawing>>,
}

impl Default for DrawTool {
    fn default() -> Self {
        Self { settings: DrawSettings::default(), last_height: 1.0, marker: None, drawing: None }
    }
}

struct Drawing {
    start: DragStart,
    /// Along the canvas's axes, as the pointer has it.
    size: DVec3,
    turns: u8,
    stage: Stage,
    at: Vec2,
    typed: TypedNumbers,
    preview: LivePreview<Draft>,
    /// The roots of what is previewed.
    created: Vec<Uuid>,
}

enum Stage {
    /// It may yet be a click.
    Pressed(Press),
    Base,
    Height(HeightPull),
}

struct HeightPull {
    pull: Pull,
    /// Where the pointer was left, until it has moved away from there.
    resting_at: Option<Vec2>,
    /// The press whose release will accept the height, and whether it has become a drag.
    press: Option<(Press, bool)>,
    /// It was typed before the base was done, so the pointer has no say.
    is_fixed: bool,
}

impl Tool for DrawTool {
    fn name(&self) -> &'static str {
        "draw_brush"
    }

    fn label(&self) -> &'static str {
        "Draw Brush"
    }

    fn icon(&self) -> &'static str {
        "box"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["B"]
    }

    fn hint(&self) -> ToolHint {
        const TYPE: (&str, &str) = ("0–9, Tab", "type the sizes");
        const ACCEPT: (&str, &str) = ("Click or Enter", "accept");
        const SNAP: (&str, &str) = ("Ctrl", "snap");
        const CANCEL: (&str, &str) = ("Esc", "cancel");
        let Some(drawing) = &self.drawing else {
            return &[("Drag", "draw a base, on the grid or on any face"), ("Click", "select"), ("Esc", "stop")];
        };
        match drawing.stage {
            Stage::Pressed(_) | Stage::Base => &[("Release", "go on to the height"), TYPE, SNAP, CANCEL],
            Stage::Height(_) if self.settings.rises() => {
                &[("Move", "pull the height"), ACCEPT, ("R", "turn"), TYPE, SNAP, CANCEL]
            }
            Stage::Height(_) if drawing.canvas().face.is_some() => {
                &[("Move", "pull out to add, push in to cut"), ACCEPT, TYPE, SNAP, CANCEL]
            }
            Stage::Height(_) => &[("Move", "pull the height"), ACCEPT, TYPE, SNAP, CANCEL],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        let Some(drawing) = &mut self.drawing else {
            if let ToolInput::Press(press) = input {
                self.drawing = Drawing::begin(*press, context).map(Box::new);
            }
            let is_taken = self.drawing.is_some() || matches!(input, ToolInput::Move(_));
            return Ok(if is_taken { ToolReply::Taken } else { ToolReply::Passed });
        };
        match (input, &mut drawing.stage) {
            (ToolInput::Move(pointer), _) => drawing.follow(*pointer, context),
            (ToolInput::Key(chord), _) => return Ok(self.key(chord, context)),
            (ToolInput::Release(_), &mut Stage::Pressed(press)) => {
                self.drawing = None;
                context.select_at(press);
            }
            (ToolInput::Release(_), Stage::Base) => self.finish_base(context),
            (ToolInput::Press(press), Stage::Height(height)) => height.press = Some((*press, false)),
            // If Enter ended the base, this may still be the release of that drag.
            (ToolInput::Release(_), Stage::Height(height)) if height.press.is_some() => {
                height.press = None;
                self.accept(context);
            }
            _ => {}
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        self.marker = None;
        if let Some(drawing) = &mut self.drawing {
            drawing.show(self.settings, context);
        } else if let Some(pointer) = context.pointer_for_rays() {
            self.marker = marker_under(pointer, context);
        }
        Ok(())
    }

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        if let Some(marker) = self.marker {
            sketch.face(&marker.map(DVec3::as_vec3), Sketch::GUIDE);
            sketch.handle(marker[0].midpoint(marker[2]).as_vec3(), Sketch::GUIDE, false);
        }
        if let Some(drawing) = &self.drawing {
            drawing.sketch(self.settings, self.last_height, sketch);
        }
    }

    fn cancel(&mut self, why: Interruption, _context: &mut ToolContext<'_>) {
        match &mut self.drawing {
            // The shape can be changed while its height is being pulled.
            Some(drawing) if why == Interruption::SettingsChanged => drawing.preview = LivePreview::default(),
            _ => self.drawing = None,
        }
    }

    fn is_busy(&self) -> bool {
        self.drawing.is_some()
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(self.settings).ok()
    }

    fn controls(&self) -> Vec<ToolControl> {
        self.settings.controls()
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.settings = read_settings(settings)?;
        Ok(())
    }
}

impl DrawTool {
    fn key(&mut self, chord: &Chord, context: &mut ToolContext<'_>) -> ToolReply {
        let Some(drawing) = &mut self.drawing else { return ToolReply::Passed };
        match (chord.key(), &drawing.stage) {
            ("Enter", Stage::Height(_)) => self.accept(context),
            ("Enter", _) => {
                self.finish_base(context);
                if self.drawing.as_ref().is_some_and(|drawing| drawing.size.z != 0.0) {
                    self.accept(context);
                }
            }
            ("R", _) if chord.modifiers() == Modifiers::NONE => drawing.turns = (drawing.turns + 1) % 4,
            (key, _) if drawing.typed.type_key(key) => {
                if matches!(drawing.stage, Stage::Pressed(_)) {
                    drawing.stage = Stage::Base;
                }
            }
            _ => return ToolReply::Passed,
        }
        ToolReply::Taken
    }

    fn finish_base(&mut self, context: &mut ToolContext<'_>) {
        let Some(drawing) = &mut self.drawing else { return };
        drawing.size = drawing.typed_size();
        if drawing.size.x == 0.0 || drawing.size.y == 0.0 {
            self.drawing = None;
            context.notify(Severity::Warning, "The base has no size. Drag further, or snap in smaller steps");
            return;
        }
        drawing.typed.clear();
        let pull = drawing.pull_from(drawing.at, context);
        let is_fixed = drawing.size.z != 0.0;
        drawing.stage = Stage::Height(HeightPull { pull, resting_at: Some(drawing.at), press: None, is_fixed });
    }

    /// Makes the brush. If that can't be done it says why, and the drawing goes on.
    fn accept(&mut self, context: &mut ToolContext<'_>) {
        let Some(drawing) = &mut self.drawing else { return };
        if drawing.is_unpulled() {
            drawing.size.z = self.last_height;
        }
        drawing.show(self.settings, context);
        if drawing.preview.warn_if_refused(context) {
            return;
        }
        let Some(draft) = drawing.preview.shown() else { return };
        context.commit();
        if draft.cut_face(drawing.canvas()).is_none() {
            context.select(drawing.created.first().copied());
            self.last_height = draft.size.z.abs();
        }
        self.drawing = None;
    }
}

impl Drawing {
    fn begin(press: Press, context: &mut ToolContext<'_>) -> Option<Self> {
        Some(Self {
            start: DragStart::under(Pointer::new(press.at, press.modifiers), context)?,
            size: DVec3::ZERO,
            turns: 0,
            stage: Stage::Pressed(press),
            at: press.at,
            typed: TypedNumbers::new(3),
            preview: LivePreview::default(),
            created: Vec::new(),
        })
    }

    fn canvas(&self) -> &Canvas {
        self.start.canvas()
    }

    fn follow(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        self.at = pointer.at;
        match self.stage {
            Stage::Pressed(press) if !press.is_dragged_to(pointer.at) => {}
            Stage::Pressed(_) | Stage::Base => self.follow_base(pointer, context),
            Stage::Height(_) => self.follow_height(pointer, context),
        }
    }

    fn follow_base(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        self.stage = Stage::Base;
        let Some(corner) = self.start.follow(pointer, context) else { return };
        let (canvas, start) = (self.start.canvas(), self.start.point());
        self.size = (corner - start).extend(0.0);
        // A line is taken for a wall. It is thickened towards the middle of its face, so that it can't hang over the edge.
        if (self.size.x == 0.0) != (self.size.y == 0.0) {
            let thin_axis = usize::from(self.size.y == 0.0);
            let middle = canvas.face.as_ref().map_or(start, |face| canvas.flatten(face.brush.solid.center()));
            let step = Steps::near(canvas.raise(start, 0.0), pointer.modifiers, context).grid_step();
            self.size[thin_axis] = step.unwrap_or(WALL_THICKNESS).copysign((middle - start)[thin_axis]);
        }
    }

    fn follow_height(&mut self, pointer: Pointer, context: &mut ToolContext<'_>) {
        self.regrip(pointer.at, context);
        let Stage::Height(height) = &mut self.stage else { return };
        let (canvas, start) = (self.start.canvas(), self.start.point());
        height.resting_at.take_if(|rest| rest.distance(pointer.at) > CLICK_SLOP);
        if height.is_fixed || height.resting_at.is_some() {
            return;
        }
        // A cut makes vertices of its own, which would hold it where it is.
        let is_cutting = canvas.face.is_some() && self.size.z < 0.0;
        if !is_cutting && let Some(snapped) = context.vertex_or_edge_under(pointer, &self.created) {
            self.size.z = canvas.plane.height_of(snapped);
        } else if let Some(distance) = height.pull.distance(pointer.at, context.viewport()) {
            let steps = Steps::near(canvas.raise(start, 0.0), pointer.modifiers, context);
            // A cut that stopped just short of the far side would leave a skin.
            let vertices = canvas.face.iter().flat_map(|face| face.brush.solid.vertices());
            let far_side = vertices.map(|&vertex| canvas.plane.height_of(vertex)).reduce(f64::min);
            let far_side = far_side.filter(|_| distance < 0.0);
            self.size.z = steps.guided(distance, steps.travel(distance, canvas.level), far_side.as_slice());
        }
    }

    /// A second drag that begins on the base pulls from there, wherever the height had got to on the way.
    fn regrip(&mut self, at: Vec2, context: &ToolContext<'_>) {
        let Stage::Height(HeightPull { press: Some((press, false)), pull, .. }) = self.stage else { return };
        if !press.is_dragged_to(at) {
            return;
        }
        let (canvas, start) = (self.start.canvas(), self.start.point());
        let end = start + self.typed_size().truncate();
        let pressed =
            Sight::through(press.at, context.viewport()).meets(canvas.plane).map(|point| canvas.flatten(point));
        let is_on_base = pressed.is_some_and(|point| point == point.clamp(start.min(end), start.max(end)));
        let pull = if is_on_base { self.pull_from(press.at, context) } else { pull };
        if let Stage::Height(height) = &mut self.stage {
            height.pull = pull;
            height.press = Some((press, true));
        }
    }

    fn pull_from(&self, at: Vec2, context: &ToolContext<'_>) -> Pull {
        let (canvas, start) = (self.start.canvas(), self.start.point());
        let corner = canvas.raise(start + self.size.truncate(), 0.0);
        let grabbed = Sight::through(at, context.viewport()).meets(canvas.plane).unwrap_or(corner);
        Pull::new(grabbed, canvas.plane.normal, at, context.viewport())
    }

    /// Whether the base is done, and nothing has been said of the height.
    fn is_unpulled(&self) -> bool {
        let is_resting =
            matches!(&self.stage, Stage::Height(height) if height.resting_at.is_some() && !height.is_fixed);
        is_resting && self.typed.get(0).is_none()
    }

    /// The canvas's axes in the order in which their sizes are typed. What the pointer is setting comes first.
    fn typing_order(&self) -> [usize; 3] {
        if matches!(self.stage, Stage::Height(_)) { [2, 0, 1] } else { [0, 1, 2] }
    }

    /// The size, with what has been typed in place of what the pointer says.
    fn typed_size(&self) -> DVec3 {
        let mut size = self.size;
        for (index, axis) in self.typing_order().into_iter().enumerate() {
            if let Some(typed) = self.typed.get(index) {
                // The base goes the way that it was dragged. The height has a sign of its own, since that makes a cut.
                size[axis] = if axis < 2 && size[axis] < 0.0 { -typed } else { typed };
            }
        }
        size
    }

    fn draft(&self, settings: DrawSettings) -> Draft {
        Draft { settings, start: self.start.point(), size: self.typed_size(), turns: self.turns }
    }

    fn show(&mut self, settings: DrawSettings, context: &mut ToolContext<'_>) {
        // Until the base is done the pointer looks for surfaces, and must not find the preview.
        if !matches!(self.stage, Stage::Height(_)) {
            return;
        }
        let draft = self.draft(settings);
        let canvas = self.start.canvas();
        let make = |context: &mut ToolContext<'_>| draft.operation(canvas, context).map_err(|error| error.to_string());
        if let Some(outcome) = self.preview.show(draft, context, make) {
            self.created = outcome.created;
        }
    }

    fn sketch(&self, settings: DrawSettings, last_height: f64, sketch: &mut Sketch<'_>) {
        if matches!(self.stage, Stage::Pressed(_)) {
            return;
        }
        let (canvas, draft) = (self.canvas(), self.draft(settings));
        let is_cut = draft.cut_face(canvas).is_some();
        let color = if is_cut { Sketch::REMOVED } else { self.preview.color() };
        let [base, top] = [0.0, draft.size.z].map(|height| draft.rectangle(canvas, height).map(DVec3::as_vec3));
        sketch.face(&base, color);
        if draft.size.z != 0.0 {
            sketch.outline(&top, color);
            for (from, to) in base.into_iter().zip(top) {
                sketch.line(&[from, to], color);
            }
        }

        let mut labels = if canvas.is_wall() { ["Width", "Height", "Depth"] } else { ["Width", "Depth", "Height"] };
        let mut sizes = draft.size.abs().with_z(draft.size.z).map(tidy);
        if is_cut {
            labels[2] = "Cut";
        }
        if self.is_unpulled() {
            sizes.z = last_height;
        }
        // Which side is the width depends on the view, and matters once sizes are typed.
        for (side, label) in [([base[0], base[1]], labels[0]), ([base[0], base[3]], labels[1])] {
            if let [Some(from), Some(to)] = side.map(|end| sketch.viewport().project(end))
                && from.distance(to) > LEAST_NAMED_SIDE
                && self.typed.is_active()
            {
                sketch.label(side[0].midpoint(side[1]), label);
            }
        }
        let numbers = self.typing_order().map(|axis| (labels[axis], sizes[axis]));
        // While the base is dragged, the height is shown only to someone who may be about to type it.
        let count = if matches!(self.stage, Stage::Base) && !self.typed.is_active() { 2 } else { 3 };
        self.preview.sketch_readout(self.at, self.typed.readout(&numbers[..count], " m"), sketch);
    }
}

fn marker_under(pointer: Pointer, context: &mut ToolContext<'_>) -> Option<[DVec3; 4]> {
    let spot = Spot::under(pointer.at, context)?;
    let half_side = 1.5 * Steps::near(spot.point, pointer.modifiers, context).reach();
    let canvas = Canvas::at(spot, context);
    let middle = canvas.point_under(pointer, context)?;
    let corners = [DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::ONE, DVec2::new(-1.0, 1.0)];
    Some(corners.map(|corner| canvas.raise(middle + corner * half_side, 0.0)))
}
