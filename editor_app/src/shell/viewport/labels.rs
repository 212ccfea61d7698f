//! What floats in the top corners of each view. Using any of it makes that view the active one.

use egui::{Area, Button, Color32, Context, Id, Order, Popup, Pos2, Rect, Response, Sense, TextWrapMode, Ui, vec2};
use glam::Vec2;
use maquette_scene::SceneRead;
use maquette_session::commands::{Site, menu};
use maquette_session::{Command, EditorSession, ViewState};
use maquette_snapshot::Quality;
use maquette_viewport::ViewLayout;

use super::view_axes::{self, AxesGesture};
use super::{dividers, shading};
use crate::shell::file_names;
use crate::widgets::{Icon, glyph, thousands};
use crate::{menus, theme};

/// In points. A view that is smaller has no room for labels,
const LEAST_FOR_LABELS: egui::Vec2 = vec2(130.0, 70.0);
/// or for the axes beside them.
const LEAST_FOR_AXES: egui::Vec2 = vec2(300.0, 120.0);

pub(super) fn show(context: &Context, session: &mut EditorSession, index: usize, view: &ViewState, quality: Quality) {
    let area = dividers::rect_of(view.viewport.placement());
    let has_room_for = |least: egui::Vec2| area.width() > least.x && area.height() > least.y;
    let has_axes = has_room_for(LEAST_FOR_AXES) && !view.is_player_view;
    if has_room_for(LEAST_FOR_LABELS) {
        floating(("view labels", index), area.min + vec2(8.0, 8.0)).show(context, |ui| {
            // They stop short of the axes, and go on in another row.
            ui.set_max_width(area.width() - 24.0 - if has_axes { view_axes::RADIUS * 2.0 } else { 0.0 });
            ui.horizontal_wrapped(|ui| {
                view_menus(ui, session, index, view, quality);
                // These are true of the whole scene, so once is enough.
                if index == 0 {
                    modes(ui, session);
                }
            });
        });
    }
    if has_axes {
        axes(context, area, session, index, view);
    }
}

fn floating(name: (&str, usize), at: Pos2) -> Area {
    Area::new(Id::unique(name)).order(Order::Middle).fixed_pos(at).constrain(false).fade_in(false)
}

fn chip(icon: Icon, text: String) -> Button<'static> {
    Button::new((glyph(icon), text))
        .fill(Color32::from_black_alpha(150))
        .corner_radius(11)
        .wrap_mode(TextWrapMode::Extend)
}

/// The view's direction and its shading, each with a menu.
fn view_menus(ui: &mut Ui, session: &mut EditorSession, index: usize, view: &ViewState, quality: Quality) {
    let named = |response: Response, name: &str| match index {
        0 => response.accessible_name(name),
        _ => response.accessible_name(format!("{name} {}", index + 1)),
    };
    let direction = named(ui.add(chip(Icon::Eye, view_name(session, view))), "View options");
    let look = named(ui.add(chip(Icon::Contrast, shading::mode_name(view.look.mode).to_owned())), "Shading");
    if direction.clicked() || look.clicked() {
        activate(session, index);
    }
    Popup::menu(&direction).show(|ui| menus::items(ui, session, menu::VIEW_LABEL, Site::Anywhere));
    shading::menu(&look, session, quality);
}

/// Each mode that is on, with a way out of it.
fn modes(ui: &mut Ui, session: &mut EditorSession) {
    let mode = |icon, text| chip(icon, text).fill(theme::SELECTED).right_text(glyph(Icon::X));
    if session.is_isolating() && ui.add(mode(Icon::ScanEye, "Isolated".to_owned())).clicked() {
        menus::run(ui, session, Command::ToggleIsolation.id());
    }
    if session.hidden_count() > 0 {
        let hidden = ui.add(mode(Icon::EyeOff, format!("{} hidden", thousands(session.hidden_count()))));
        if hidden.accessible_name("Show all that is hidden").on_hover_text("Click to show all").clicked() {
            menus::run(ui, session, "unhide_everything");
        }
    }
    if let Some(layer) = session.active_layer().filter(|_| !session.is_player_view()) {
        let active = ui.add(mode(Icon::Layers, format!("Adding to {}", String::from_iter(layer.chars().take(24)))));
        if active.accessible_name("Stop adding to the layer").clicked() {
            let result = session.set_active_layer(None);
            session.report(result);
        }
    }
    if let Some(file) = session.placing().and_then(|path| path.file_name()) {
        let text = format!("Placing {}", file_names::without_endings(&file.to_string_lossy(), session.formats()));
        if ui.add(mode(Icon::Stamp, text)).accessible_name("Stop placing").clicked() {
            session.stop_placing();
        }
    }
}

fn axes(context: &Context, area: Rect, session: &mut EditorSession, index: usize, view: &ViewState) {
    let side = view_axes::RADIUS * 2.0;
    let shown = floating(("view axes", index), area.right_top() + vec2(-side - 10.0, 10.0)).show(context, |ui| {
        let (place, _) = ui.allocate_exact_size(vec2(side, side), Sense::hover());
        view_axes::show(ui, place.center(), view.viewport.camera())
    });
    let Some(gesture) = shown.inner else { return };
    activate(session, index);
    session.move_camera(|camera, _| match gesture {
        AxesGesture::Orbit(drag) => camera.orbit(Vec2::new(drag.x, drag.y) * 2.0),
        AxesGesture::ViewFrom(side) => camera.view_from(side),
    });
}

fn activate(session: &mut EditorSession, index: usize) {
    let result = session.activate_view(index);
    session.report(result);
}

fn view_name(session: &EditorSession, view: &ViewState) -> String {
    if let Some(camera) = view.looking_through {
        return session.scene().name(camera).chars().take(40).collect();
    }
    let camera = view.viewport.camera();
    let lens = if camera.is_orthographic() { "Orthographic" } else { "Perspective" };
    match camera.side() {
        // Among split views that goes without saying, and room is short.
        Some(side) if camera.is_orthographic() && session.split().layout != ViewLayout::Single => format!("{side:?}"),
        Some(side) => format!("{side:?} · {lens}"),
        None => lens.to_owned(),
    }
}
