//! The pointer in the views: which presses are a camera's, and which the session's. A press or the wheel makes the view
//! under it the active one, and a drag stays with that view wherever it goes.
//!
//! Events are taken in the order they came, not as egui sums them up, so that a quick click or drag that fits inside
//! one slow frame still acts at the right places.
//!
//! Many window managers keep Alt with a mouse button for themselves, so holding Space counts as holding Alt.

use egui::{Context, CursorIcon, Event, Key, MouseWheelUnit, PointerButton, Pos2};
use glam::{Vec2, Vec3};
use maquette_session::{EditorSession, Input, Pointer};

use crate::shell::keyboard;
use crate::shell::settings::UserSettings;

/// How many points a hand may slip during a click.
const SLOP: f32 = 4.0;
const DOUBLE_CLICK_SECONDS: f64 = 0.35;
const POINTS_PER_WHEEL_STEP: f32 = 50.0;
/// Makes the picture grow about as much as the fingers part.
const WHEEL_STEPS_PER_PINCH: f32 = 6.0;
/// By their place on the keyboard, whatever its layout prints on them.
const FLY_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

/// What a held button does.
#[derive(Clone, Copy, PartialEq)]
enum Steering {
    /// The session has the press.
    Edit,
    Orbit,
    Pan,
    Fly,
}

#[derive(Clone, Copy)]
struct Held {
    button: PointerButton,
    steering: Steering,
    press: Pointer,
    latest: Vec2,
    /// Until it has, a release is a click.
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct CameraNavigation {
    held: Option<Held>,
    last_press: Option<(f64, Vec2)>,
    /// What the session was last told; `None` is that the pointer has left.
    told: Option<Pointer>,
    /// For each of the fly keys that is down, what the layout calls it.
    fly_keys: [Option<Key>; FLY_KEYS.len()],
    /// Where the right button was clicked, for the context menu.
    pub menu_request: Option<Pos2>,
}

/// What one frame's events need.
pub(super) struct Surroundings<'a> {
    pub context: &'a Context,
    pub session: &'a mut EditorSession,
    pub settings: &'a mut UserSettings,
    /// Whether the viewport itself, with nothing over it, is at a position.
    pub is_open_at: &'a dyn Fn(Pos2) -> bool,
}

impl Surroundings<'_> {
    /// The pointer at a position, with the modifiers that are held now.
    fn pointer(&self, at: Pos2) -> Pointer {
        self.pointer_with(at, self.context.input(|input| input.modifiers))
    }

    fn pointer_with(&self, at: Pos2, mut modifiers: egui::Modifiers) -> Pointer {
        modifiers.alt |= self.context.input(|input| input.key_down(Key::Space) || input.key_pressed(Key::Space));
        Pointer::new(Vec2::new(at.x, at.y), keyboard::modifiers(modifiers))
    }
}

impl CameraNavigation {
    pub fn is_flying(&self) -> bool {
        self.held.is_some_and(|held| held.steering == Steering::Fly)
    }

    /// Whether it is flying, and past the point where the press could still be a click.
    pub fn is_looking(&self) -> bool {
        self.held.is_some_and(|held| held.steering == Steering::Fly && held.has_moved)
    }

    /// Whether the button that is held moves the camera.
    pub fn has_camera(&self) -> bool {
        self.held.is_some_and(|held| held.steering != Steering::Edit)
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn update(&mut self, around: &mut Surroundings<'_>, seconds: f32) {
        // A key that goes down and up within one frame still flies for that frame.
        let mut tapped = [false; FLY_KEYS.len()];
        for event in around.context.input(|input| input.events.clone()) {
            if let Event::Key { key, physical_key, pressed, .. } = event
                && let Some(index) = FLY_KEYS.iter().position(|(fly, _)| *fly == physical_key.unwrap_or(key))
            {
                self.fly_keys[index] = pressed.then_some(key);
                tapped[index] |= pressed;
            } else {
                self.pointer_event(around, &event);
            }
        }
        let heard = self.pointer_for_session(around);
        self.tell(around.session, heard);
        self.fly(around, tapped, seconds);
        match self.held.filter(|held| held.has_moved).map(|held| held.steering) {
            Some(Steering::Pan) => around.context.set_cursor_icon(CursorIcon::Grabbing),
            Some(Steering::Orbit | Steering::Fly) => around.context.set_cursor_icon(CursorIcon::AllScroll),
            Some(Steering::Edit) | None => {}
        }
    }

    fn pointer_event(&mut self, around: &mut Surroundings<'_>, event: &Event) {
        match *event {
            Event::PointerMoved(at) => {
                let pointer = around.pointer(at);
                self.moved(around.session, pointer);
            }
            Event::MouseMoved(by) if self.is_looking() => {
                around.session.move_camera(|camera, _| camera.look(Vec2::new(by.x, by.y)));
            }
            Event::PointerButton { pos, button, pressed, modifiers } => {
                let pointer = around.pointer_with(pos, modifiers);
                if !pressed {
                    self.released(around.session, button, pointer);
                } else if (around.is_open_at)(pos) {
                    self.pressed(around, button, pointer);
                }
            }
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
                self.wheel(around, delta.y / POINTS_PER_WHEEL_STEP);
            }
            Event::MouseWheel { delta, .. } => self.wheel(around, delta.y),
            Event::Zoom(factor) => self.wheel(around, factor.ln() * WHEEL_STEPS_PER_PINCH),
            Event::WindowFocused(false) => self.held = None,
            _ => {}
        }
    }

    /// The session hears of the pointer while it is over a view and no camera move or other widget has it.
    fn pointer_for_session(&self, around: &Surroundings<'_>) -> Option<Pointer> {
        match self.held {
            Some(held) if held.steering == Steering::Edit => {
                Some(around.pointer(Pos2::new(held.latest.x, held.latest.y)))
            }
            Some(held) if held.has_moved => None,
            Some(_) => self.told,
            None => {
                // A tile that is dragged in is egui's drag, and yet the session shows where it would land.
                let is_elsewhere = around.context.egui_is_using_pointer() && around.session.placing().is_none();
                let at = around.context.pointer_latest_pos().filter(|&at| (around.is_open_at)(at) && !is_elsewhere)?;
                Some(around.pointer(at))
            }
        }
    }

    fn tell(&mut self, session: &mut EditorSession, pointer: Option<Pointer>) {
        if std::mem::replace(&mut self.told, pointer) != pointer {
            session.input(pointer.map_or(Input::PointerLeft, Input::PointerMove));
        }
    }

    fn pressed(&mut self, around: &mut Surroundings<'_>, button: PointerButton, press: Pointer) {
        let session = &mut *around.session;
        if let Some(held) = self.held {
            // As in other editors, the right button backs out of a drag.
            if held.steering == Steering::Edit && button == PointerButton::Secondary {
                session.input(Input::CaptureLost);
                self.held = None;
                self.told = None;
            }
            return;
        }
        activate_view_at(session, press.at);
        let is_on_handle = session.gizmo().is_some_and(|gizmo| gizmo.hit(session.viewport(), press.at).is_some());
        let orbit_or_pan = |pans: bool| if pans != press.modifiers.shift { Steering::Pan } else { Steering::Orbit };
        let mut steering = match button {
            PointerButton::Primary if press.modifiers.alt && !is_on_handle => orbit_or_pan(false),
            PointerButton::Primary => Steering::Edit,
            PointerButton::Middle => orbit_or_pan(around.settings.middle_button_pans),
            PointerButton::Secondary => Steering::Fly,
            PointerButton::Extra1 | PointerButton::Extra2 => return,
        };
        if steering != Steering::Edit && is_plan_view(session) {
            steering = Steering::Pan;
        }
        self.held = Some(Held { button, steering, press, latest: press.at, has_moved: false });
        if steering == Steering::Edit {
            let now = around.context.time();
            let is_second = self
                .last_press
                .is_some_and(|(time, at)| now - time < DOUBLE_CLICK_SECONDS && at.distance(press.at) <= SLOP);
            self.last_press = (!is_second).then_some((now, press.at));
            session.input(if is_second { Input::PointerDownAgain(press) } else { Input::PointerDown(press) });
            self.told = Some(press);
        }
    }

    fn moved(&mut self, session: &mut EditorSession, pointer: Pointer) {
        let Some(held) = &mut self.held else { return };
        held.has_moved |= held.press.at.distance(pointer.at) > SLOP;
        if held.steering == Steering::Edit {
            held.latest = pointer.at;
            self.tell(session, Some(pointer));
        } else if held.has_moved {
            let drag = pointer.at - held.latest;
            held.latest = pointer.at;
            session.move_camera(|camera, viewport| match held.steering {
                Steering::Orbit => camera.orbit(drag),
                Steering::Pan => camera.pan(drag, viewport),
                Steering::Fly | Steering::Edit => camera.look(drag),
            });
        }
    }

    fn released(&mut self, session: &mut EditorSession, button: PointerButton, pointer: Pointer) {
        let Some(held) = self.held.take_if(|held| held.button == button) else { return };
        match (held.steering, button) {
            (Steering::Edit, _) => session.input(Input::PointerUp(pointer)),
            _ if held.has_moved => {}
            // An Alt-press that never became an orbit.
            (_, PointerButton::Primary) => {
                session.input(Input::PointerDown(held.press));
                session.input(Input::PointerUp(held.press));
            }
            // A tool can be busy with no button down, and the right button backs out of that too.
            (_, PointerButton::Secondary) if session.is_tool_busy() => {
                session.input(Input::CaptureLost);
                self.told = None;
            }
            (_, PointerButton::Secondary) if session.placing().is_some() => session.stop_placing(),
            (_, PointerButton::Secondary) => self.menu_request = Some(Pos2::new(held.press.at.x, held.press.at.y)),
            _ => {}
        }
    }

    fn wheel(&mut self, around: &mut Surroundings<'_>, steps: f32) {
        let Some(hover) = around.context.pointer_latest_pos() else { return };
        let at = Vec2::new(hover.x, hover.y);
        match &mut self.held {
            Some(held) if held.steering == Steering::Fly => {
                held.has_moved = true;
                let speed = around.settings.fly_speed * 1.2_f32.powf(steps);
                around.settings.fly_speed =
                    speed.clamp(*UserSettings::FLY_SPEEDS.start(), *UserSettings::FLY_SPEEDS.end());
                return;
            }
            Some(held) if held.steering == Steering::Edit => return,
            Some(_) => {}
            None if (around.is_open_at)(hover) => activate_view_at(around.session, at),
            None => return,
        }
        around.session.move_camera(|camera, viewport| camera.zoom(steps, Some(at), viewport));
    }

    fn fly(&mut self, around: &mut Surroundings<'_>, tapped: [bool; FLY_KEYS.len()], seconds: f32) {
        let Some(held) = self.held.as_mut().filter(|held| held.steering == Steering::Fly) else { return };
        let mut direction = Vec3::ZERO;
        for (index, (_, way)) in FLY_KEYS.into_iter().enumerate() {
            // egui also knows of the releases that never get here, as when the window loses the focus.
            let is_down = self.fly_keys[index].is_some_and(|key| around.context.input(|input| input.key_down(key)));
            if is_down || tapped[index] {
                direction += way;
            }
        }
        let is_fast = around.context.input(|input| input.modifiers.shift);
        if let Some(direction) = direction.try_normalize() {
            held.has_moved = true;
            let metres = around.settings.fly_speed * seconds * if is_fast { 4.0 } else { 1.0 };
            around.session.move_camera(|camera, _| camera.fly(direction * metres));
            around.context.request_repaint();
        }
    }
}

fn activate_view_at(session: &mut EditorSession, at: Vec2) {
    if let Some(view) = session.view_at(at) {
        session.activate_view(view).expect("the view has just been found");
    }
}

/// Whether the active view is a plan or an elevation beside the main one. Any drag pans those, since one that has been
/// turned by a slip of the hand is of no more use.
fn is_plan_view(session: &EditorSession) -> bool {
    let camera = session.viewport().camera();
    session.active_view() != 0 && camera.is_orthographic() && camera.side().is_some()
}
