//! The measure tool: two clicks, or a drag, show the distance between two points and its part along each axis.

use glam::Vec3;
use maquette_gizmo::{AXIS_COLORS, SnapTo};

use crate::{
    Interruption, Pointer, Press, SessionError, Sketch, SnapPoint, Tool, ToolContext, ToolHint, ToolInput, ToolReply,
};

/// A part along an axis that is shorter would read as zero.
const LEAST_METERS: f32 = 5e-4;

#[derive(Default)]
pub(super) struct MeasureTool {
    state: Measuring,
    /// What a click would take.
    pointed: Option<SnapPoint>,
}

#[derive(Clone, Copy, Default)]
enum Measuring {
    #[default]
    Nothing,
    /// From a point to the pointer, with the press that chose the point.
    From(Vec3, Press),
    /// It stays in view until the next.
    Done([Vec3; 2]),
}

impl Tool for MeasureTool {
    fn name(&self) -> &'static str {
        "measure"
    }

    fn label(&self) -> &'static str {
        "Measure"
    }

    fn icon(&self) -> &'static str {
        "ruler"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["M"]
    }

    fn hint(&self) -> ToolHint {
        match self.state {
            Measuring::From(..) => &[("Click", "measure to here"), ("Ctrl", "don't snap"), ("Esc", "cancel")],
            _ => &[("Click or drag", "measure from here"), ("Ctrl", "don't snap"), ("Esc", "leave")],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, self.state) {
            (ToolInput::Key(_), _) => return Ok(ToolReply::Passed),
            (ToolInput::Press(press), Measuring::From(from, _)) => {
                self.finish(from, Pointer::new(press.at, press.modifiers), context);
            }
            (ToolInput::Press(press), _) => {
                let start = context.measuring_point(press.at, !press.modifiers.ctrl);
                self.state = start.map_or(Measuring::Nothing, |start| Measuring::From(start.point, *press));
            }
            (ToolInput::Release(pointer), Measuring::From(from, press)) if press.is_dragged_to(pointer.at) => {
                self.finish(from, *pointer, context);
            }
            _ => {}
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let pointer = context.pointer().filter(|_| context.is_ready_to_snap());
        self.pointed = pointer.and_then(|pointer| context.measuring_point(pointer.at, !pointer.modifiers.ctrl));
        Ok(())
    }

    fn draw(&self, _: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        match (self.state, self.pointed) {
            (Measuring::Done(ends), _) => draw_measurement(ends, sketch),
            (Measuring::From(from, _), Some(to)) => draw_measurement([from, to.point], sketch),
            (Measuring::From(from, _), None) => sketch.handle(from, Sketch::GUIDE, false),
            (Measuring::Nothing, _) => {}
        }
        match self.pointed {
            Some(pointed) if pointed.to == SnapTo::Surface => sketch.handle(pointed.point, Sketch::HOVERED, false),
            Some(pointed) => sketch.snap_marker(&pointed),
            None => {}
        }
    }

    fn cancel(&mut self, why: Interruption, _: &mut ToolContext<'_>) {
        // A finished one stays while the inspector is used, since that is what it was taken for.
        let is_meanwhile =
            matches!(why, Interruption::Edit | Interruption::PointerLost | Interruption::SelectionChanged);
        if self.is_busy() || !is_meanwhile {
            self.state = Measuring::Nothing;
        }
        self.pointed = None;
    }

    fn is_busy(&self) -> bool {
        matches!(self.state, Measuring::From(..))
    }
}

impl MeasureTool {
    fn finish(&mut self, from: Vec3, pointer: Pointer, context: &mut ToolContext<'_>) {
        if let Some(to) = context.measuring_point(pointer.at, !pointer.modifiers.ctrl) {
            self.state = Measuring::Done([from, to.point]);
        }
    }
}

/// The straight line, and the way between its ends along the axes.
fn draw_measurement([from, to]: [Vec3; 2], sketch: &mut Sketch<'_>) {
    let delta = to - from;
    let mut text = Sketch::metres(delta.length());
    let axes = Vec::from_iter((0..3).filter(|&axis| delta[axis].abs() >= LEAST_METERS));
    if axes.len() > 1 {
        let mut corner = from;
        for axis in axes {
            let start = corner;
            corner[axis] = to[axis];
            let [red, green, blue] = AXIS_COLORS[axis];
            sketch.line(&[start, corner], [red, green, blue, 220]);
            text += &format!("    {} {}", ["X", "Y", "Z"][axis], Sketch::metres(delta[axis]));
        }
    }
    sketch.line(&[from, to], Sketch::GUIDE);
    sketch.handle(from, Sketch::GUIDE, false);
    sketch.handle(to, Sketch::GUIDE, false);
    sketch.label(to, text);
}
