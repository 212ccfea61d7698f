//! The pointer in the viewport: which presses are the camera's, and which the session's.
//!
//! Events are taken in the order they came, not as egui sums them up, so that a quick click or drag that fits inside
//! one slow frame still acts at the right places.
//!
//! Many window managers keep Alt with a mouse button for themselves, so holding Space counts as holding Alt.

use egui::{Context, CursorIcon, Event, Key, MouseWheelUnit, PointerButton, Pos2};
use glam::{Vec2, Vec3};
use maquette_session::{EditorSession, Input, Pointer};

use super::keyboard;
use super::settings::Settings;

/// How many points a hand may slip during a click.
const SLOP: f32 = 4.0;
const DOUBLE_CLICK_SECONDS: f64 = 0.35;
const POINTS_PER_WHEEL_STEP: f32 = 50.0;
/// By their place on the keyboard, whatever its layout prints on them.
const FLY_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    /// The session has the press.
    Edit,
    Orbit,
    Pan,
    Fly,
}

#[derive(Clone, Copy)]
struct Held {
    button: PointerButton,
    motion: Motion,
    press: Pointer,
    latest: Vec2,
    /// Until it has, a release is a click.
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct Navigation {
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
    pub settings: &'a mut Settings,
    /// Whether the viewport itself, with nothing over it, is at a position.
    pub is_open_at: &'a dyn Fn(Pos2) -> bool,
}

impl Navigation {
    pub fn is_flying(&self) -> bool {
        self.held.is_some_and(|held| held.motion == Motion::Fly)
    }

    /// Whether it is flying, and past the point where the press could still be a click.
    pub fn is_looking(&self) -> bool {
        self.held.is_some_and(|held| held.motion == Motion::Fly && held.has_moved)
    }

    /// Whether the button that is held moves the camera.
    pub fn has_camera(&self) -> bool {
        self.held.is_some_and(|held| held.motion != Motion::Edit)
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn update(&mut self, around: &mut Surroundings<'_>, seconds: f32) {
        let (events, modifiers, hover) =
            around.context.input(|input| (input.events.clone(), input.modifiers, input.pointer.latest_pos()));
        let hover_here = hover.filter(|&at| (around.is_open_at)(at) || self.held.is_some());
        let has_space = around.context.input(|input| input.key_down(Key::Space) || input.key_pressed(Key::Space));
        let pointer = |at: Pos2, held: egui::Modifiers| {
            let held = egui::Modifiers { alt: held.alt || has_space, ..held };
            Pointer::new(Vec2::new(at.x, at.y), keyboard::modifiers(held))
        };
        // A key that goes down and up within one frame still flies for that frame.
        let mut tapped = [false; FLY_KEYS.len()];
        for event in events {
            match event {
                Event::Key { key, physical_key, pressed, .. } => {
                    if let Some(index) = FLY_KEYS.iter().position(|(fly, _)| *fly == physical_key.unwrap_or(key)) {
                        self.fly_keys[index] = pressed.then_some(key);
                        tapped[index] |= pressed;
                    }
                }
                Event::PointerMoved(at) => self.moved(around.session, pointer(at, modifiers)),
                Event::MouseMoved(by) if self.is_looking() => {
                    around.session.move_camera(|camera, _| camera.look(Vec2::new(by.x, by.y)));
                }
                Event::PointerButton { pos, button, pressed: true, modifiers } if (around.is_open_at)(pos) => {
                    self.pressed(around, button, pointer(pos, modifiers));
                }
                Event::PointerButton { pos, button, pressed: false, modifiers } => {
                    self.released(around.session, button, pointer(pos, modifiers));
                }
                Event::MouseWheel { unit, delta, .. } if hover_here.is_some() => {
                    let steps = if unit == MouseWheelUnit::Point { delta.y / POINTS_PER_WHEEL_STEP } else { delta.y };
                    self.wheel(around, steps, hover_here);
                }
                Event::Zoom(factor) if hover_here.is_some() => self.wheel(around, factor.ln() * 6.0, hover_here),
                Event::WindowFocused(false) => self.held = None,
                _ => {}
            }
        }

        // The session hears of the pointer while it is over the viewport and no camera move or other widget has it.
        let is_elsewhere = around.context.egui_is_using_pointer() && around.session.placing().is_none();
        let heard = match self.held {
            Some(held) if held.motion == Motion::Edit => {
                Some(pointer(Pos2::new(held.latest.x, held.latest.y), modifiers))
            }
            Some(held) if held.has_moved => None,
            Some(_) => self.told,
            None => hover.filter(|&at| (around.is_open_at)(at) && !is_elsewhere).map(|at| pointer(at, modifiers)),
        };
        self.tell(around.session, heard);
        self.fly(around, tapped, seconds);
        if let Some(held) = self.held.filter(|held| held.has_moved && held.motion != Motion::Edit) {
            around.context.set_cursor_icon(if held.motion == Motion::Pan {
                CursorIcon::Grabbing
            } else {
                CursorIcon::AllScroll
            });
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
            if held.motion == Motion::Edit && button == PointerButton::Secondary {
                session.input(Input::CaptureLost);
                (self.held, self.told) = (None, None);
            }
            return;
        }
        let is_on_handle = session.gizmo().is_some_and(|gizmo| gizmo.hit(session.viewport(), press.at).is_some());
        let orbit_or_pan = |pans: bool| if pans != press.modifiers.shift { Motion::Pan } else { Motion::Orbit };
        let motion = match button {
            PointerButton::Primary if press.modifiers.alt && !is_on_handle => orbit_or_pan(false),
            PointerButton::Primary => Motion::Edit,
            PointerButton::Middle => orbit_or_pan(around.settings.middle_button_pans),
            PointerButton::Secondary => Motion::Fly,
            PointerButton::Extra1 | PointerButton::Extra2 => return,
        };
        self.held = Some(Held { button, motion, press, latest: press.at, has_moved: false });
        if motion == Motion::Edit {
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
        if held.motion == Motion::Edit {
            held.latest = pointer.at;
            self.tell(session, Some(pointer));
        } else if held.has_moved {
            let (drag, motion) = (pointer.at - std::mem::replace(&mut held.latest, pointer.at), held.motion);
            session.move_camera(|camera, viewport| match motion {
                Motion::Orbit => camera.orbit(drag),
                Motion::Pan => camera.pan(drag, viewport),
                Motion::Fly | Motion::Edit => camera.look(drag),
            });
        }
    }

    fn released(&mut self, session: &mut EditorSession, button: PointerButton, pointer: Pointer) {
        let Some(held) = self.held.take_if(|held| held.button == button) else { return };
        match (held.motion, button) {
            (Motion::Edit, _) => session.input(Input::PointerUp(pointer)),
            _ if held.has_moved => {}
            // An Alt-press that never became an orbit.
            (_, PointerButton::Primary) => {
                session.input(Input::PointerDown(held.press));
                session.input(Input::PointerUp(held.press));
            }
            (_, PointerButton::Secondary) if session.placing().is_some() => session.stop_placing(),
            (_, PointerButton::Secondary) => self.menu_request = Some(Pos2::new(held.press.at.x, held.press.at.y)),
            _ => {}
        }
    }

    fn wheel(&mut self, around: &mut Surroundings<'_>, steps: f32, at: Option<Pos2>) {
        match &mut self.held {
            Some(held) if held.motion == Motion::Fly => {
                held.has_moved = true;
                let speed = around.settings.fly_speed * 1.2_f32.powf(steps);
                around.settings.fly_speed = speed.clamp(*Settings::FLY_SPEEDS.start(), *Settings::FLY_SPEEDS.end());
            }
            Some(held) if held.motion == Motion::Edit => {}
            _ => around
                .session
                .move_camera(|camera, viewport| camera.zoom(steps, at.map(|at| Vec2::new(at.x, at.y)), viewport)),
        }
    }

    fn fly(&mut self, around: &mut Surroundings<'_>, tapped: [bool; FLY_KEYS.len()], seconds: f32) {
        let Some(held) = self.held.as_mut().filter(|held| held.motion == Motion::Fly) else { return };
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
