//! What a press, a move and a release in the viewport add up to.
//!
//! A press on a gizmo handle starts a drag at once. Any other press is a click if it is released where it began, and
//! a marquee if not. Whatever a press starts owns the pointer until it ends, and nothing else happens beneath it.

use glam::Vec2;
use maquette_picking::PickQuery;
use maquette_selection::SelectMode;
use maquette_snapshot::Overlay;

use crate::picks::{Depth, Purpose};
use crate::tools::drag::GizmoDrag;
use crate::{Chord, EditorSession, Input, Modifiers, Pointer};

/// How many logical pixels a hand may slip during a click.
const CLICK_SLOP: f32 = 4.0;
const MARQUEE_FILL: [u8; 4] = [90, 160, 255, 36];
const MARQUEE_BORDER: [u8; 4] = [130, 185, 255, 230];

#[derive(Clone, Copy)]
pub(crate) struct Press {
    pointer: Pointer,
    viewport_generation: u64,
    is_second: bool,
    /// It is on a handle, but might still be an Alt-click or a double click on what lies beneath.
    on_handle: bool,
}

#[derive(Default)]
pub(crate) enum Gesture {
    #[default]
    None,
    Pressed(Press),
    Marquee(Press),
    Dragging(Box<GizmoDrag>),
}

#[derive(Default)]
pub(crate) struct PointerState {
    pub gesture: Gesture,
    pub latest: Pointer,
    /// The pointer is over the image, with nothing in between.
    pub is_over: bool,
    is_over_handle: bool,
}

impl PointerState {
    /// Where to look for a hovered entity, unless something else has the pointer.
    pub fn hovering_at(&self) -> Option<Vec2> {
        let is_free = matches!(self.gesture, Gesture::None) && !self.is_over_handle;
        (self.is_over && is_free).then_some(self.latest.at)
    }
}

impl EditorSession {
    /// Whether a press in the viewport owns the pointer, so that it should get every move until the release.
    pub(crate) fn has_pointer_capture(&self) -> bool {
        !matches!(self.pointer.gesture, Gesture::None)
    }

    pub(crate) fn handle_input(&mut self, input: Input) {
        if self.placing_takes(&input) {
            return;
        }
        match input {
            Input::PointerMove(pointer) => self.pointer_moved(pointer),
            Input::PointerDown(pointer) => self.pointer_pressed(pointer, false),
            Input::PointerDownAgain(pointer) => self.pointer_pressed(pointer, true),
            Input::PointerUp(pointer) => self.pointer_released(pointer),
            Input::PointerLeft => self.set_pointer_over(false, false),
            Input::CaptureLost | Input::Focus(false) => self.release_pointer(),
            Input::Focus(true) => {}
            Input::Key(chord) => self.key_pressed(&chord),
        }
    }

    /// Abandons whatever the pointer was doing.
    pub(crate) fn release_pointer(&mut self) {
        self.cancel_gesture();
        self.set_pointer_over(false, false);
    }

    /// Ends the gesture with no effect, and says whether there was one.
    pub(crate) fn cancel_gesture(&mut self) -> bool {
        let had_gesture = self.has_pointer_capture();
        self.cancel_drag();
        self.pointer.gesture = Gesture::None;
        had_gesture
    }

    fn set_pointer_over(&mut self, image: bool, handle: bool) {
        let was_hovering = self.pointer.is_over && !self.pointer.is_over_handle;
        (self.pointer.is_over, self.pointer.is_over_handle) = (image, handle);
        if was_hovering && (!image || handle) {
            self.end_hover();
        }
    }

    fn pointer_moved(&mut self, pointer: Pointer) {
        if !self.view.enabled || !pointer.at.is_finite() {
            return;
        }
        self.pointer.latest = pointer;
        let is_over = self.view.viewport.pixel_at(pointer.at).is_ok();
        let is_over_handle = is_over && !self.has_pointer_capture() && self.handle_at(pointer.at).is_some();
        self.set_pointer_over(is_over, is_over_handle);

        if let Gesture::Pressed(press) = self.pointer.gesture
            && press.pointer.at.distance(pointer.at) > CLICK_SLOP
        {
            self.end_hover();
            self.pointer.gesture = if press.on_handle { Gesture::None } else { Gesture::Marquee(press) };
            if press.on_handle {
                self.begin_drag(press.pointer);
            }
        }
        self.move_drag(pointer);
    }

    fn pointer_pressed(&mut self, pointer: Pointer, is_second: bool) {
        self.cancel_gesture();
        self.pointer_moved(pointer);
        if !self.view.enabled || self.view.viewport.pixel_at(pointer.at).is_err() {
            return;
        }
        // A camera that went on moving would make the click's pick stale.
        self.view.controller.stop_easing();
        let on_handle = self.pointer.is_over_handle;
        if on_handle && !is_second && !pointer.modifiers.alt {
            self.begin_drag(pointer);
        } else {
            let viewport_generation = self.view.viewport.generation();
            self.pointer.gesture = Gesture::Pressed(Press { pointer, viewport_generation, is_second, on_handle });
        }
    }

    fn pointer_released(&mut self, pointer: Pointer) {
        self.pointer_moved(pointer);
        self.commit_drag();
        let generation = self.view.viewport.generation();
        match std::mem::take(&mut self.pointer.gesture) {
            Gesture::Pressed(press) if press.viewport_generation == generation => self.click(press),
            Gesture::Marquee(press) if press.viewport_generation == generation => {
                if let Some((min, max)) = self.view.viewport.pixels_between(press.pointer.at, pointer.at) {
                    let mode = select_mode(press.pointer.modifiers | pointer.modifiers);
                    self.request_pick(
                        PickQuery::Marquee { min, max, xray: self.preferences.xray },
                        Purpose::Marquee(mode),
                    );
                }
            }
            _ => {}
        }
    }

    fn click(&mut self, Press { pointer: Pointer { at, modifiers }, is_second, .. }: Press) {
        let mode = select_mode(modifiers);
        let (depth, purpose) = match (modifiers.alt, is_second) {
            (true, _) => (Depth::Stack, Purpose::StepThrough(mode)),
            (false, true) => (Depth::Nearest, Purpose::DoubleClick(mode)),
            (false, false) => (Depth::Nearest, Purpose::Click(mode)),
        };
        if let Ok(query) = self.query_at(at, depth) {
            self.request_pick(query, purpose);
        }
    }

    fn key_pressed(&mut self, chord: &Chord) {
        if self.type_into_drag(chord) {
            return;
        }
        self.run_key(chord);
    }

    pub(crate) fn write_overlay(&mut self, overlay: &mut Overlay) {
        overlay.clear();
        self.draw_wireframes(overlay);
        self.draw_review(overlay);
        self.draw_gizmo(overlay);
        if let Gesture::Marquee(press) = &self.pointer.gesture {
            let viewport = &self.view.viewport;
            let corners = [press.pointer.at, self.pointer.latest.at].map(|at| viewport.image_from_window(at));
            overlay.rectangle(corners, MARQUEE_FILL, viewport.scale_factor(), MARQUEE_BORDER);
        }
    }
}

fn select_mode(Modifiers { ctrl, shift, .. }: Modifiers) -> SelectMode {
    match (ctrl, shift) {
        (false, false) => SelectMode::Replace,
        (true, false) => SelectMode::Toggle,
        (false, true) => SelectMode::Add,
        (true, true) => SelectMode::Remove,
    }
}
