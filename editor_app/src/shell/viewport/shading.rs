//! A view's shading menu: its own mode and grid, and then the light and the quality, which all views share.

use egui::{Button, DragValue, Grid, Popup, PopupCloseBehavior, Response, Ui};
use maquette_session::EditorSession;
use maquette_snapshot::{Quality, Shading, Sky, ToneMapping, ViewMode};

use crate::menus;
use crate::widgets::Icon;

const SHADOW_RESOLUTIONS: [(u32, &str); 4] = [(0, "Off"), (1024, "Low"), (2048, "Medium"), (4096, "High")];

pub(super) fn mode_name(shown: ViewMode) -> &'static str {
    ViewMode::ALL.iter().find(|(mode, _)| *mode == shown).map_or("", |(_, name)| name)
}

/// Opens under `button`, for the active view. `default_quality` is what the renderer uses until the user chooses.
pub(super) fn menu(button: &Response, session: &mut EditorSession, default_quality: Quality) {
    Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        own_look(ui, session);
        ui.separator();
        shared_shading(ui, session, default_quality);
        ui.separator();
        if menus::row(ui, Some(Icon::CloudSun), "The Level's Environment", "", false).clicked() {
            menus::run(ui, session, "edit_environment");
            ui.close();
        }
        if menus::row(ui, None, "Reset Shading", "", false).clicked() {
            reset(session);
        }
    });
}

fn own_look(ui: &mut Ui, session: &mut EditorSession) {
    let mut look = session.view_look();
    for &(mode, name) in ViewMode::ALL {
        if menus::row(ui, None, name, "", mode == look.mode).clicked() {
            look.mode = mode;
            ui.close();
        }
    }
    ui.separator();
    if menus::row(ui, look.grid.then_some(Icon::Check), "Show Grid", "", false).clicked() {
        look.grid = !look.grid;
    }
    if look != session.view_look() {
        session.set_view_look(look);
    }
}

fn shared_shading(ui: &mut Ui, session: &mut EditorSession, default_quality: Quality) {
    let mut shading = session.preferences().shading;
    let mut quality = shading.quality.unwrap_or(default_quality);
    Grid::new("shading").spacing([16.0, 6.0]).show(ui, |ui| {
        light(ui, &mut shading);
        features(ui, &mut quality);
        switch(ui, "Full detail", &mut shading.full_detail);
    });
    // Until the user chooses a quality, it goes on following the device.
    if quality != shading.quality.unwrap_or(default_quality) {
        shading.quality = Some(quality);
    }
    if shading != session.preferences().shading {
        session.preferences_mut().shading = shading;
    }
}

fn reset(session: &mut EditorSession) {
    // The preferences hold the main view's mode, and this may be another view.
    let mut shading = Shading::default();
    shading.mode = session.preferences().shading.mode;
    session.preferences_mut().shading = shading;

    let mut look = session.view_look();
    look.mode = ViewMode::default();
    session.set_view_look(look);
}

fn light(ui: &mut Ui, shading: &mut Shading) {
    let exposure = DragValue::new(&mut shading.exposure).range(Shading::EXPOSURES).speed(0.05).suffix(" stops");
    number(ui, "Exposure", exposure);
    number(ui, "Sky light", DragValue::new(&mut shading.sky.intensity).range(Sky::INTENSITIES).speed(0.01).suffix("×"));
    choice(ui, "Tone mapping", &mut shading.tone_mapping, ToneMapping::ALL);
}

fn features(ui: &mut Ui, quality: &mut Quality) {
    choice(ui, "Shadows", &mut quality.shadow_resolution, &SHADOW_RESOLUTIONS);
    switch(ui, "Anti-aliasing", &mut quality.anti_aliasing);
    switch(ui, "Ambient occlusion", &mut quality.ambient_occlusion);
}

fn switch(ui: &mut Ui, name: &str, is_on: &mut bool) {
    ui.weak(name);
    ui.checkbox(is_on, "").accessible_name(name);
    ui.end_row();
}

fn number(ui: &mut Ui, name: &str, field: DragValue<'_>) {
    ui.weak(name);
    ui.add(field.max_decimals(2)).accessible_name(name);
    ui.end_row();
}

fn choice<T: Copy + PartialEq>(ui: &mut Ui, name: &str, chosen: &mut T, choices: &[(T, &str)]) {
    ui.weak(name);
    ui.horizontal(|ui| {
        for &(value, label) in choices {
            if ui.add(Button::selectable(value == *chosen, label)).clicked() {
                *chosen = value;
            }
        }
    });
    ui.end_row();
}
