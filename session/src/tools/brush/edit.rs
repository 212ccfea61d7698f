//! The tool that reshapes brushes by their faces, edges and vertices, and chooses faces for the inspector.

use maquette_history::FaceOf;
use maquette_scene::Uuid;

use super::aim::{Spot, WorldBrush};
use super::grips::{Grip, Part, sketch_handles, with_handles};
use super::reshaping::Reshaping;
use crate::{Interruption, Pointer, Press, SessionError, Sketch, Tool, ToolContext, ToolHint, ToolInput, ToolReply};

#[derive(Default)]
pub(super) struct EditTool {
    state: State,
    /// The selected brushes that show their handles.
    selected: Vec<WorldBrush>,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Hovering(Grip),
    /// It may yet be a click.
    Pressed(Grip, Press),
    Dragging(Box<Reshaping>),
}

impl Tool for EditTool {
    fn name(&self) -> &'static str {
        "edit_brush"
    }

    fn label(&self) -> &'static str {
        "Edit Brushes"
    }

    fn icon(&self) -> &'static str {
        "vector-square"
    }

    fn default_keys(&self) -> &'static [&'static str] {
        &["Shift+B"]
    }

    fn hint(&self) -> ToolHint {
        const SNAP: (&str, &str) = ("Ctrl", "snap");
        const ACCEPT: (&str, &str) = ("Enter", "accept");
        const CANCEL: (&str, &str) = ("Esc", "cancel");
        match &self.state {
            State::Idle => {
                &[("Drag a brush's face, edge or vertex", "reshape it"), ("Click", "select"), ("Esc", "stop")]
            }
            State::Hovering(grip) | State::Pressed(grip, _) => match grip.part {
                Part::Face(_) => &[
                    ("Drag", "push or pull"),
                    ("Shift+drag", "extrude a new brush"),
                    ("Click", "choose the face"),
                    ("Shift+click", "choose more"),
                    ("Double-click", "choose all its faces"),
                ],
                Part::Edge(_) => &[("Drag", "move the edge"), ("Shift+drag", "move it up or down")],
                Part::Vertex(_) => &[("Drag", "move the vertex"), ("Shift+drag", "move it up or down")],
            },
            State::Dragging(drag) if drag.is_of_faces() => &[SNAP, ("0–9", "type a distance"), ACCEPT, CANCEL],
            State::Dragging(_) => &[("Shift", "up and down"), SNAP, ("0–9, Tab", "type X, Y and Z"), ACCEPT, CANCEL],
        }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        match (input, &mut self.state) {
            (ToolInput::Move(_), State::Hovering(_)) => {}
            (ToolInput::Press(press), State::Idle | State::Hovering(_)) => {
                let Some(grip) = Grip::under(press.at, context) else { return Ok(ToolReply::Passed) };
                self.state = State::Pressed(grip, *press);
            }

            (ToolInput::Move(pointer), State::Pressed(grip, press)) => {
                if press.is_dragged_to(pointer.at) {
                    let mut drag = Reshaping::begin(grip.clone(), *press, context);
                    drag.follow(*pointer, context);
                    self.state = State::Dragging(Box::new(drag));
                }
            }
            // A number can be typed as soon as the button is down.
            (ToolInput::Key(chord), State::Pressed(grip, press)) => {
                let mut drag = Reshaping::begin(grip.clone(), *press, context);
                if !drag.typed.type_key(chord.key()) {
                    return Ok(ToolReply::Passed);
                }
                self.state = State::Dragging(Box::new(drag));
            }
            (ToolInput::Release(_), State::Pressed(grip, press)) => {
                click(grip, *press, context);
                self.state = State::Idle;
            }

            (ToolInput::Move(pointer), State::Dragging(drag)) => drag.follow(*pointer, context),
            (ToolInput::Release(_), State::Dragging(drag)) => {
                drag.show(context);
                // The last good shape is as near as a drag could get. On the way to a typed number it means nothing.
                if drag.preview.warn_if_refused(context) && drag.typed.is_active() {
                    context.discard();
                }
                self.finish(context);
            }
            (ToolInput::Key(chord), State::Dragging(drag)) if chord.key() == "Enter" => {
                drag.show(context);
                if !drag.preview.warn_if_refused(context) {
                    self.finish(context);
                }
            }
            (ToolInput::Key(chord), State::Dragging(drag)) => {
                if !drag.typed.type_key(chord.key()) {
                    return Ok(ToolReply::Passed);
                }
            }
            _ => return Ok(ToolReply::Passed),
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        match &mut self.state {
            State::Dragging(drag) => drag.show(context),
            State::Pressed(..) => {}
            State::Idle | State::Hovering(_) => {
                self.selected = with_handles(context);
                let grip = context.pointer_for_rays().and_then(|Pointer { at, .. }| Grip::under(at, context));
                self.state = grip.map_or(State::Idle, State::Hovering);
            }
        }
        Ok(())
    }

    fn draw(&self, context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        let grip = match &self.state {
            State::Dragging(drag) => return drag.sketch(context, sketch),
            State::Hovering(grip) | State::Pressed(grip, _) => Some(grip),
            State::Idle => None,
        };
        let is_selected = |uuid: Uuid| self.selected.iter().any(|brush| brush.uuid == uuid);
        let hovered = grip.map(|grip| &grip.brush).filter(|brush| !is_selected(brush.uuid));
        for brush in self.selected.iter().chain(hovered) {
            sketch_handles(&brush.solid, sketch);
        }
        if let Some(grip) = grip {
            grip.sketch(sketch);
        }
    }

    fn cancel(&mut self, _why: Interruption, _context: &mut ToolContext<'_>) {
        *self = Self::default();
    }

    fn is_busy(&self) -> bool {
        matches!(self.state, State::Pressed(..) | State::Dragging(_))
    }
}

impl EditTool {
    fn finish(&mut self, context: &mut ToolContext<'_>) {
        context.commit();
        self.state = State::Idle;
    }
}

/// Selects the brush and chooses the face. With Shift or Ctrl, the face joins those that are chosen, or leaves them.
fn click(grip: &Grip, press: Press, context: &mut ToolContext<'_>) {
    let brush = &grip.brush;
    let clicked: Vec<FaceOf> = match grip.part {
        _ if press.is_double => brush.solid.faces().iter().map(|face| (brush.uuid, face.id)).collect(),
        Part::Face(face) => vec![(brush.uuid, face)],
        // A click beside a handle still means the face that it is on.
        _ => {
            let face = Spot::under(press.at, context).and_then(|spot| spot.face);
            face.filter(|face| face.brush.uuid == brush.uuid).map(|face| (brush.uuid, face.id)).into_iter().collect()
        }
    };
    let mut selected = Vec::new();
    let mut chosen = Vec::new();
    if press.modifiers.shift || press.modifiers.ctrl {
        selected.extend(context.selection().uuids().filter(|&uuid| uuid != brush.uuid));
        chosen = context.chosen_faces();
    }
    let were_chosen = !press.is_double && clicked.iter().all(|face| chosen.contains(face));
    chosen.retain(|face| !clicked.contains(face));
    if !were_chosen {
        chosen.extend(clicked);
    }
    selected.push(brush.uuid);
    context.select(selected);
    context.choose_faces(chosen);
}
