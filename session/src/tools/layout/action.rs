//! The tool that shows a layout action on the selection until Enter makes it so. Each action has a *form*: its settings,
//! and what the keys and the pointer do to them.
//!
//! The tool is only busy during a drag or while a number is typed. The rest of the time its preview makes way for
//! anything else, such as a change of selection, and comes back in the next frame.

use glam::{Vec2, Vec3};
use maquette_assets::Aabb;
use maquette_gizmo::Mode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::MOST_PREVIEWED;
use crate::edit::landing::tidy;
use crate::layout::LayoutAction;
use crate::layout::subjects::Subjects;
use crate::{
    Chord, Interruption, Modifiers, SessionError, Sketch, Tool, ToolContext, ToolControl, ToolError, ToolHint,
    ToolInput, ToolReply, TypedNumbers, read_settings,
};

/// A view that looks down less than this, as a sine, is dragged in upright and not along the ground.
const LEAST_DOWNWARD: f32 = 0.15;

/// Where the pointer is during a drag, in a plane through the selection.
#[derive(Clone, Copy)]
pub(super) struct DraggedPoint {
    pub free: Vec3,
    /// By the toolbar's snapping.
    pub snapped: Vec3,
    /// The axis that the plane is square to.
    pub across: usize,
}

pub(super) trait ActionForm: Copy + Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    const NAME: &'static str;
    const LABEL: &'static str;
    const ICON: &'static str;
    const SUMMARY: &'static str;
    const KEYS: &'static [&'static str] = &[];
    const HINT: ToolHint;
    /// The labels of the numbers that can be typed, and their unit.
    const NUMBERS: &'static [&'static str];
    const UNIT: &'static str = "";
    /// Whether a press is for [`drag_to`](Self::drag_to), or else selects.
    const IS_DRAGGED: bool = false;

    fn controls(&self) -> Vec<ToolControl>;

    /// For a selection that has these bounds.
    fn action(&self, bounds: Aabb) -> LayoutAction;

    /// One of the numbers that can be typed, unless the action works it out.
    fn number(&self, index: usize, bounds: Aabb) -> Option<f64>;

    /// Takes a typed number, and keeps it within its control's limits.
    fn set_number(&mut self, index: usize, number: f64);

    /// Says whether the key means something to it.
    fn take_key(&mut self, _key: &str) -> bool {
        false
    }

    fn drag_to(&mut self, _point: DraggedPoint, _bounds: Aabb) {}

    fn draw(&self, _subjects: &Subjects, _sketch: &mut Sketch<'_>) {}

    /// Drops what only made sense for this selection.
    fn put_down(&mut self) {}
}

pub(super) struct ActionTool<F> {
    form: F,
    typed: TypedNumbers,
    /// The form as it was before the typing, for Backspace to go back to.
    untyped: F,
    is_dragging: bool,
    /// The selection as it is with no preview, and its revision.
    measured: Option<(Subjects, u64)>,
    shown: Option<LayoutAction>,
    /// Why the action is not previewed.
    obstacle: Option<String>,
}

impl<F: ActionForm> Default for ActionTool<F> {
    fn default() -> Self {
        Self {
            form: F::default(),
            typed: TypedNumbers::new(F::NUMBERS.len()),
            untyped: F::default(),
            is_dragging: false,
            measured: None,
            shown: None,
            obstacle: None,
        }
    }
}

impl<F: ActionForm> Tool for ActionTool<F> {
    fn name(&self) -> &'static str {
        F::NAME
    }

    fn label(&self) -> &'static str {
        F::LABEL
    }

    fn icon(&self) -> &'static str {
        F::ICON
    }

    fn default_keys(&self) -> &'static [&'static str] {
        F::KEYS
    }

    fn hint(&self) -> ToolHint {
        if self.subjects().is_some() { F::HINT } else { &[("Click", "select what to lay out"), ("Esc", "cancel")] }
    }

    fn input(&mut self, input: &ToolInput, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        self.measure(context)?;
        if self.subjects().is_none() {
            return Ok(ToolReply::Passed);
        }
        match input {
            ToolInput::Key(chord) => return self.key(chord, context),
            ToolInput::Press(press) if F::IS_DRAGGED => {
                self.typed.clear();
                self.is_dragging = true;
                self.drag_to(press.at, context);
            }
            ToolInput::Move(pointer) if self.is_dragging => self.drag_to(pointer.at, context),
            ToolInput::Release(_) if self.is_dragging => self.is_dragging = false,
            ToolInput::Move(_) if F::IS_DRAGGED => {}
            _ => {
                // The number is kept, and the click is free to select.
                if matches!(input, ToolInput::Press(_)) {
                    self.typed.clear();
                }
                return Ok(ToolReply::Passed);
            }
        }
        Ok(ToolReply::Taken)
    }

    fn update(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if !context.can_preview() {
            context.discard();
            self.forget_preview();
            return Ok(());
        }
        self.measure(context)?;
        let Some((subjects, _)) = self.measured.as_ref().filter(|(subjects, _)| !subjects.list.is_empty()) else {
            return Ok(());
        };
        let action = self.form.action(subjects.bounds);
        if self.shown.replace(action) == Some(action) {
            return Ok(());
        }
        // Each action is planned from the scene as it was.
        context.discard();
        self.obstacle = if subjects.list.len() < action.least_subjects() {
            Some(format!("Select {} or more", action.least_subjects()))
        } else if action.copies().saturating_mul(subjects.size as u64) > MOST_PREVIEWED {
            Some(format!("{} copies are too many to preview", action.copies()))
        } else {
            context.begin()?;
            let planned = context.session.plan_layout(subjects, action, true);
            // Its transforms are local already, which the context's own preview would not expect.
            let shown = planned.and_then(|(operation, _)| context.session.preview(operation));
            shown.err().map(|error| error.to_string())
        };
        Ok(())
    }

    fn draw(&self, _context: &ToolContext<'_>, sketch: &mut Sketch<'_>) {
        let Some(subjects) = self.subjects() else { return };
        self.form.draw(subjects, sketch);
        let number = |(index, &label): (usize, &&'static str)| {
            Some((label, self.form.number(index, subjects.bounds).or(self.typed.is_active().then_some(0.0))?))
        };
        let numbers = Vec::from_iter(F::NUMBERS.iter().enumerate().filter_map(number));
        let parts = [Some(self.typed.readout(&numbers, F::UNIT)), self.obstacle.clone()];
        let text = Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join("   ");
        if !text.is_empty() {
            sketch.label(subjects.bounds.center().with_y(subjects.bounds.max.y), text);
        }
    }

    fn cancel(&mut self, why: Interruption, context: &mut ToolContext<'_>) {
        self.forget_preview();
        self.typed.clear();
        self.is_dragging = false;
        match why {
            Interruption::ToolChanged => {
                self.form.put_down();
                context.leave();
            }
            Interruption::Escape | Interruption::SceneReplaced => context.leave(),
            _ => {}
        }
    }

    fn is_busy(&self) -> bool {
        self.is_dragging || self.typed.is_active()
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(self.form).ok()
    }

    fn controls(&self) -> Vec<ToolControl> {
        self.form.controls()
    }

    fn set_settings(&mut self, settings: Value) -> Result<(), ToolError> {
        self.form = read_settings(settings)?;
        Ok(())
    }
}

impl<F: ActionForm> ActionTool<F> {
    fn subjects(&self) -> Option<&Subjects> {
        self.measured.as_ref().map(|(subjects, _)| subjects).filter(|subjects| !subjects.list.is_empty())
    }

    fn forget_preview(&mut self) {
        self.measured = None;
        self.shown = None;
        self.obstacle = None;
    }

    /// Measures the selection, unless that has been done.
    fn measure(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        if self.measured.as_ref().is_some_and(|&(_, revision)| revision == context.selection().revision()) {
            return Ok(());
        }
        context.discard();
        self.forget_preview();
        context.session.rest_previews();
        let subjects = Subjects::measure(context.session, &context.session.selected_ending_with_active())?;
        self.measured = Some((subjects, context.selection().revision()));
        Ok(())
    }

    fn key(&mut self, chord: &Chord, context: &mut ToolContext<'_>) -> Result<ToolReply, SessionError> {
        if chord.modifiers() != Modifiers::NONE && chord.modifiers() != Modifiers::SHIFT {
            return Ok(ToolReply::Passed);
        }
        if !self.typed.is_active() {
            self.untyped = self.form;
        }
        if chord.key() == "Enter" {
            self.accept(context)?;
        } else if self.typed.type_key(chord.key()) {
            // Typing takes over from the pointer.
            self.is_dragging = false;
            self.form = self.untyped;
            for index in 0..F::NUMBERS.len() {
                if let Some(number) = self.typed.get(index) {
                    self.form.set_number(index, number);
                }
            }
        } else if chord.modifiers() == Modifiers::NONE && self.form.take_key(chord.key()) {
            self.typed.clear();
        } else {
            return Ok(ToolReply::Passed);
        }
        Ok(ToolReply::Taken)
    }

    fn drag_to(&mut self, at: Vec2, context: &ToolContext<'_>) {
        let Some(bounds) = self.subjects().map(|subjects| subjects.bounds) else { return };
        let forward = context.viewport().camera().forward();
        let across = if forward.y.abs() < LEAST_DOWNWARD { forward.abs().max_position() } else { 1 };
        let through = if across == 1 { bounds.center().with_y(bounds.min.y) } else { bounds.center() };
        let ray = context.viewport().ray(at);
        let Some(free) = ray.hit_plane(through, Vec3::AXES[across]).map(|distance| ray.at(distance)) else { return };
        let snapped = match context.snap().step(Mode::Translate) {
            Some(step) => {
                let origin = context.scene().grid().origin;
                origin + ((free - origin) / step).round() * step
            }
            None => free,
        };
        if snapped.is_finite() {
            self.form.drag_to(DraggedPoint { free, snapped: tidy(snapped), across }, bounds);
        }
    }

    /// Does the action for good, and selects its copies along with their originals.
    fn accept(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        let Some(action) = self.subjects().map(|subjects| self.form.action(subjects.bounds)) else { return Ok(()) };
        context.discard();
        let selected = context.session.selected_ending_with_active();
        let outcome = context.session.lay_out(&selected, action, true)?;
        if !outcome.created.is_empty() {
            context.select(outcome.created.into_iter().chain(selected));
        }
        context.leave();
        Ok(())
    }
}
