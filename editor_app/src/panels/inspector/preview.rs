//! The controls that choose, run and scrub a model's clip. They show for any part of the model, and edit nothing.

use egui::accesskit::Role;
use egui::{Align2, Key, Popup, Rect, ScrollArea, Sense, Ui, vec2};
use maquette_scene::components::Animation;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_session::{EditorSession, Playhead, Preview};

use super::form::{describe, dropdown, well, within};
use crate::panels::paint_text;
use crate::theme;
use crate::widgets::{self, Icon};

/// How far above the selection a model's root is looked for. It is done each frame, and scenes have any depth.
const REACH: usize = 256;
/// What an arrow key moves the playhead by, in seconds.
const KEY_STEP: f32 = 1.0 / 30.0;

/// The animated model that the selection is in.
#[derive(Clone, Copy)]
pub(super) struct Animated {
    pub root: EntityId,
    playhead: Option<Playhead>,
}

impl Animated {
    pub fn around_selection(session: &EditorSession) -> Option<Self> {
        let scene = session.scene();
        let active = session.selection().active(scene)?;
        let has_clips =
            |id: &EntityId| scene.get::<Animation>(*id).is_some_and(|it| it.clip.is_some() || !it.clips.is_empty());
        let root = [active].into_iter().chain(scene.ancestors(active)).take(REACH).find(has_clips)?;
        Some(Self { root, playhead: session.playhead(root) })
    }

    /// Shows the controls, and returns what the user asked for.
    pub fn ui(self, ui: &mut Ui, scene: &Scene) -> Option<Preview> {
        let (animation, assets) = (scene.get::<Animation>(self.root)?, scene.assets());
        let shown = self.playhead.map(|playhead| playhead.clip).or(animation.clip);
        let name = |clip| assets.name(clip).unwrap_or("Missing clip");
        let mut wish = None;

        let (id, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
        let chooser =
            dropdown(ui, row, id, "Previewed clip", Some(Icon::Film), shown.map_or("None", name), theme::TEXT);
        Popup::menu(&chooser).width(row.width()).show(|ui| {
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                for &clip in animation.clips.iter().filter(|clip| assets.clip(**clip).is_some()) {
                    if ui.selectable_label(shown == Some(clip), name(clip)).clicked() {
                        wish = Some(Preview::Choose(clip));
                    }
                }
            });
        });

        let Some(duration) = shown.and_then(|clip| Some(assets.clip(clip)?.duration())) else { return wish };
        let (id, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
        let mut buttons = within(ui, row, id);
        buttons.spacing_mut().item_spacing.x = 2.0;
        let running = self.playhead.is_some_and(|playhead| playhead.running);
        let (icon, label) = if running { (Icon::Pause, "Pause the preview") } else { (Icon::Play, "Run the preview") };
        if widgets::icon_toggle(&mut buttons, icon, label, running).clicked() {
            wish = Some(Preview::Run(!running));
        }
        let end = |ui: &mut Ui| widgets::icon_button(ui, Icon::Square, "Back to the saved pose");
        if buttons.add_enabled_ui(self.playhead.is_some(), end).inner.clicked() {
            wish = Some(Preview::Rest);
        }
        let bar = row.with_min_x(buttons.min_rect().right() + 4.0);
        self.scrubber(ui, bar, id.with("time"), duration).map(Preview::Seek).or(wish)
    }

    /// Returns the time that was dragged or stepped to.
    fn scrubber(self, ui: &Ui, bar: Rect, id: egui::Id, duration: f32) -> Option<f32> {
        let response = well(ui, bar, id, Sense::click_and_drag(), theme::CONTROL);
        let time = self.playhead.map(|playhead| playhead.time);
        if let Some(time) = time.filter(|_| duration > 0.0) {
            let done = bar.shrink(1.0).split_left_right_at_fraction(time / duration).0;
            ui.painter().rect_filled(done, theme::RADIUS, theme::SELECTED);
            ui.painter().vline(done.right(), done.y_range(), (2.0, theme::ACCENT));
        }
        let text = time.map_or(format!("{duration:.2} s"), |time| format!("{time:.2} / {duration:.2} s"));
        paint_text(
            ui,
            bar,
            Align2::CENTER_CENTER,
            &text,
            if time.is_some() { theme::TEXT_STRONG } else { theme::TEXT_WEAK },
        );
        describe(&response, Role::Slider, "Preview time", &text);

        if let Some(pointer) = response.interact_pointer_pos() {
            response.request_focus();
            return Some((pointer.x - bar.left()) / bar.width() * duration);
        }
        if !response.has_focus() {
            return None;
        }
        let arrows = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
        let steps =
            ui.input(|input| input.num_presses(Key::ArrowRight) as f32 - input.num_presses(Key::ArrowLeft) as f32);
        (steps != 0.0).then(|| time.unwrap_or(0.0) + steps * KEY_STEP)
    }
}
