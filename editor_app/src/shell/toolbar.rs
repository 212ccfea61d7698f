//! The toolbar: files and undo, the gizmo and its settings, and what the viewport shows.

use egui::{Align, Button, DragValue, Layout, RichText, Ui, vec2};
use maquette_gizmo::{Mode, Pivot, Space};
use maquette_session::Command::{self, *};
use maquette_session::EditorSession;

use super::action::Action;
use super::menus::{self, Menu};
use crate::theme;
use crate::widgets::{Icon, glyph, icon_toggle};

const HEIGHT: f32 = 28.0;
/// A bar that is narrower shows the pivot by its icon alone.
const ROOMY_BAR: f32 = 880.0;

pub(super) fn show(ui: &mut Ui, session: &mut EditorSession, actions: &mut Vec<Action>) {
    ui.spacing_mut().interact_size = vec2(HEIGHT, HEIGHT);
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.horizontal(|ui| {
        buttons(ui, session, actions, &[Open, Save]);
        divider(ui);
        buttons(ui, session, actions, &[Undo, Redo]);
        divider(ui);
        let add = ui.add(flat(Icon::Plus, "Add")).accessible_name("Add an entity");
        egui::Popup::menu(&add).show(|ui| Menu { session, layout: &Default::default(), actions }.kinds(ui, None));
        divider(ui);
        buttons(ui, session, actions, &[Translate, Rotate, Scale]);
        divider(ui);
        gizmo_settings(ui, session, actions);
        divider(ui);
        buttons(ui, session, actions, &[DropToFloor, Frame]);
        divider(ui);
        buttons(ui, session, actions, &[Play, Pause, Step, Stop]);

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.available_width() > 420.0 {
                let chord = Action::Run(Palette).shortcut(session).unwrap_or_default();
                let weak = |text: RichText| text.color(theme::TEXT_WEAK);
                let search =
                    Button::new((weak(glyph(Icon::Search)), weak("Search commands".into()))).shortcut_text(chord);
                if ui.add(search.fill(theme::PANEL).min_size(vec2(220.0, 0.0))).clicked() {
                    actions.push(Palette.into());
                }
                divider(ui);
            }
            if ui.available_width() > 5.0 * (HEIGHT + 2.0) {
                buttons(
                    ui,
                    session,
                    actions,
                    &[LookThroughCamera, ToggleIsolation, ToggleXray, ToggleIcons, ToggleGrid],
                );
            }
        });
    });
}

fn gizmo_settings(ui: &mut Ui, session: &mut EditorSession, actions: &mut Vec<Action>) {
    let mut settings = session.gizmo_settings();
    let (icon, name) = if settings.space == Space::Local { (Icon::Box, "Local") } else { (Icon::Globe, "World") };
    let space = ui.add(flat(icon, name).min_size(vec2(72.0, 0.0))).accessible_name(name);
    if space.on_hover_text(tooltip(session, ToggleSpace)).clicked() {
        actions.push(ToggleSpace.into());
    }

    let pivots = [
        (Pivot::Active, Icon::CircleDot, "Active"),
        (Pivot::Center, Icon::Crosshair, "Centre"),
        (Pivot::EachOrigin, Icon::Grip, "Each origin"),
    ];
    let (_, icon, name) = pivots.into_iter().find(|(pivot, ..)| *pivot == settings.pivot).unwrap_or(pivots[0]);
    let name = if ui.ctx().content_rect().width() < ROOMY_BAR { "" } else { name };
    let pivot =
        ui.add(flat(icon, name)).accessible_name("Pivot").on_hover_text("What the selection turns and scales about");
    egui::Popup::menu(&pivot).show(|ui| {
        for (pivot, icon, name) in pivots {
            if menus::row(ui, Some(icon), name, "", pivot == settings.pivot).clicked() {
                settings.pivot = pivot;
            }
        }
    });
    divider(ui);

    buttons(ui, session, actions, &[ToggleSnap]);
    let (unit, speed, most) = match settings.mode {
        Mode::Rotate => ("°", 0.5, 180.0),
        Mode::Scale => ("×", 0.005, 100.0),
        _ => (" m", 0.01, 1000.0),
    };
    let step = DragValue::new(settings.snap.step_mut(settings.mode)).range(0.001..=most).speed(speed).suffix(unit);
    let step =
        step.custom_formatter(|value, _| format!("{}", (value * 1000.0).round() / 1000.0)).update_while_editing(false);
    ui.scope(|ui| {
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::PANEL;
        ui.spacing_mut().interact_size = vec2(56.0, 24.0);
        ui.add(step).accessible_name("Snap step").on_hover_text("The snapping step of this tool");
    });
    let absolute = "Snap to the grid's own lines, rather than by steps from where a drag began";
    settings.snap.absolute ^= icon_toggle(ui, Icon::Grid2x2Check, absolute, settings.snap.absolute).clicked();
    if settings != session.gizmo_settings() {
        session.set_gizmo_settings(settings);
    }
}

fn buttons(ui: &mut Ui, session: &EditorSession, actions: &mut Vec<Action>, commands: &[Command]) {
    for &command in commands {
        let (icon, is_on) =
            (Action::Run(command).icon().expect("toolbar commands have icons"), session.is_on(command) == Some(true));
        let button =
            ui.add_enabled_ui(session.can_run(command), |ui| icon_toggle(ui, icon, &tooltip(session, command), is_on));
        if button.inner.clicked() {
            actions.push(command.into());
        }
    }
}

fn tooltip(session: &EditorSession, command: Command) -> String {
    let label = command.label().trim_end_matches('…');
    Action::Run(command).shortcut(session).map_or_else(|| label.to_owned(), |chord| format!("{label} ({chord})"))
}

fn flat(icon: Icon, text: &str) -> Button<'_> {
    Button::new((glyph(icon), text)).frame_when_inactive(false)
}

fn divider(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(11.0, 16.0), egui::Sense::hover());
    ui.painter().vline(rect.center().x, rect.y_range(), (1.0, theme::BORDER));
}
