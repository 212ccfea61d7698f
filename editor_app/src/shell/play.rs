//! Play in the window: who has the keyboard and the mouse, and the banner over the viewport.
//!
//! While the player has control, its keys are taken out of egui's input before any panel sees them.

use egui::{Align2, Area, Button, Color32, Context, Event, Id, Key, Order, Popup, Rect, StrokeKind, Ui, vec2};
use glam::Vec2;
use maquette_session::{EditorSession, PlayState};

use super::keyboard;
use crate::widgets::{Icon, glyph};
use crate::{menus, theme};

/// By their place on the keyboard, whatever its layout prints on them.
const WALK_KEYS: [(Key, Vec2); 4] =
    [(Key::W, Vec2::Y), (Key::S, Vec2::NEG_Y), (Key::A, Vec2::NEG_X), (Key::D, Vec2::X)];
const DEGREES_PER_COUNT: f32 = 0.12;
/// In a viewport that is narrower, the banner's note makes way for its button.
const ROOMY_VIEWPORT: f32 = 400.0;

#[derive(Default)]
pub(super) struct PlayerInput {
    pub has_control: bool,
    was_playing: bool,
    held: [bool; WALK_KEYS.len()],
}

impl PlayerInput {
    /// Fills the session's controls from this frame's events. `is_free` is false while a dialog needs them.
    pub fn take(&mut self, context: &Context, session: &mut EditorSession, is_free: bool) {
        let is_playing = session.play_state() == PlayState::Playing;
        let has_started = !std::mem::replace(&mut self.was_playing, is_playing) && is_playing;
        // Resuming leaves the controls alone for someone who is watching from the editor's own camera.
        let is_watching = session.player().is_some_and(|player| player.camera.is_some()) && !session.is_player_view();
        let may_control = is_playing && is_free && session.player().is_some() && !is_watching;
        let had_control = self.has_control;
        self.has_control = may_control && (had_control || has_started);
        if !self.has_control {
            if had_control {
                self.release(session);
            }
            return;
        }

        let (mut tapped, mut look, mut jump) = (self.held, Vec2::ZERO, false);
        context.input_mut(|input| {
            input.events.retain(|event| match *event {
                Event::Key { key, physical_key, pressed, repeat, modifiers } => {
                    let command = keyboard::chord(key, modifiers).and_then(|chord| session.command_for(&chord));
                    let is_passed_on = command.is_some_and(|command| command.key_rules.while_walking);
                    if let Some(index) = WALK_KEYS.iter().position(|(walk, _)| *walk == physical_key.unwrap_or(key)) {
                        self.held[index] = pressed && !is_passed_on;
                        tapped[index] |= self.held[index];
                    }
                    jump |= key == Key::Space && pressed && !repeat;
                    self.has_control &= !(key == Key::Escape && pressed);
                    is_passed_on
                }
                Event::MouseMoved(by) => {
                    look += Vec2::new(by.x, -by.y) * DEGREES_PER_COUNT;
                    false
                }
                Event::WindowFocused(is_focused) => {
                    self.has_control &= is_focused;
                    true
                }
                Event::Text(_) => false,
                _ => true,
            });
        });
        if let Some(controls) = session.controls_mut() {
            controls.walk =
                WALK_KEYS.iter().zip(tapped).filter(|(_, is_down)| *is_down).map(|((_, way), _)| *way).sum();
            controls.look += look;
            controls.jump |= jump;
        }
        if !self.has_control {
            self.release(session);
        }
    }

    fn release(&mut self, session: &mut EditorSession) {
        self.held = Default::default();
        if let Some(controls) = session.controls_mut() {
            *controls = Default::default();
        }
    }

    /// Frames the viewport while the level is played, and offers the controls back.
    pub fn show(&mut self, ui: &Ui, area: Rect, session: &mut EditorSession) {
        let (icon, state, color) = match session.play_state() {
            PlayState::Editing => return,
            PlayState::Paused => (Icon::Pause, "Paused", theme::WARNING),
            _ => (Icon::Play, "Playing", theme::SUCCESS),
        };
        let context = ui.ctx();
        ui.painter().rect_stroke(area, 0, (2.0, color), StrokeKind::Inside);
        let may_take = !self.has_control && self.was_playing && session.player().is_some();
        let click = context.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.primary_clicked()));
        let is_on_picture =
            |at| area.contains(at) && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
        let mut takes = session.is_player_view() && click.is_some_and(is_on_picture) && !Popup::is_any_open(context);

        let banner = Area::new(Id::unique("play banner")).order(Order::Middle).pivot(Align2::CENTER_BOTTOM);
        banner.fixed_pos(area.center_bottom() - vec2(0.0, 12.0)).constrain(false).fade_in(false).show(context, |ui| {
            ui.horizontal(|ui| {
                let note = if self.has_control { "Esc frees the mouse" } else { "Stop takes back every change" };
                let is_cramped = may_take && area.width() < ROOMY_VIEWPORT;
                let text = if is_cramped { state.to_owned() } else { format!("{state} · {note}") };
                let label = Button::new((glyph(icon).color(color), text)).sense(egui::Sense::hover());
                ui.add(
                    label.fill(Color32::from_black_alpha(150)).corner_radius(11).wrap_mode(egui::TextWrapMode::Extend),
                );
                let button =
                    Button::new((glyph(Icon::Gamepad2), "Take control")).fill(theme::SELECTED).corner_radius(11);
                takes |= may_take
                    && ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).accessible_name("Take control").clicked();
                let keep = Button::new("Keep changes…").corner_radius(11).wrap_mode(egui::TextWrapMode::Extend);
                if !self.has_control && area.width() > 1.5 * ROOMY_VIEWPORT && ui.add(keep).clicked() {
                    menus::run(ui, session, "stop_and_keep");
                }
            });
        });
        if may_take && takes {
            session.look_through_player();
            self.has_control = true;
        }
    }
}
