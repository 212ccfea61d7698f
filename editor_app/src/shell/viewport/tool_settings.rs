//! The bar of the active tool's settings, which is made from its [`ToolControl`]s.
//!
//! It floats over the foot of the viewport, so that the picture keeps its size when the tool changes. Each control is a
//! run of single widgets that carry their own labels, since only those go on in another row when the bar is full.

use std::path::Path;

use egui::{
    Align2, Area, Button, Context, DragValue, Frame, Id, Order, Rect, Response, RichText, TextWrapMode, Ui, vec2,
};
use maquette_session::{ControlKind, EditorSession, NumberLimits, ToolControl, WeightedFile};
use serde_json::{Value, json};

use crate::shell::file_names::{name_of, without_endings};
use crate::theme;
use crate::widgets::{Icon, glyph, icon_button, icon_named};

/// In points, from the edges of the viewport.
const MARGIN: f32 = 8.0;
/// In points, between one control and the next.
const GAP: f32 = 8.0;

pub(super) fn show(context: &Context, area: Rect, session: &mut EditorSession) {
    let tool = session.tool();
    let controls: Vec<_> = tool.controls().into_iter().filter(|control| control.is_shown).collect();
    let Some(settings) = tool.settings().filter(|_| !controls.is_empty() && !session.is_player_view()) else { return };

    let mut change = None;
    let bar = Area::new(Id::unique(("tool settings", tool.name()))).order(Order::Middle).fade_in(false);
    bar.pivot(Align2::LEFT_BOTTOM).fixed_pos(area.left_bottom() + vec2(MARGIN, -MARGIN)).show(context, |ui| {
        ui.set_max_width(area.width() - 2.0 * MARGIN);
        Frame::popup(ui.style()).inner_margin(vec2(8.0, 5.0)).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.horizontal_wrapped(|ui| {
                ui.label(glyph(icon_named(tool.icon())).color(theme::TEXT_WEAK)).on_hover_text(tool.label());
                for control in &controls {
                    ui.add_space(GAP);
                    let edited = ui_for(ui, session, control, &settings[control.name]);
                    if let Some(value) = edited {
                        change = Some((control.name, value));
                    }
                }
            });
        });
    });
    if let Some((name, value)) = change {
        set(session, name, value);
        context.request_repaint();
    }
}

/// Gives a file to the active tool, if that has a setting for one. Says whether it had.
pub(crate) fn offer_file(session: &mut EditorSession, file: &Path) -> bool {
    let takes_files = |control: &ToolControl| matches!(control.kind, ControlKind::File | ControlKind::Files);
    let control = session.tool().controls().into_iter().find(|control| control.is_shown && takes_files(control));
    let (Some(control), Some(settings)) = (control, session.tool().settings()) else { return false };
    let path = Value::from(file.to_string_lossy());
    if control.kind == ControlKind::File {
        set(session, control.name, path);
        return true;
    }
    let mut files = settings[control.name].as_array().cloned().unwrap_or_default();
    if files.iter().all(|listed| listed["path"] != path) {
        files.push(path);
        set(session, control.name, files.into());
    }
    true
}

fn set(session: &mut EditorSession, name: &str, value: Value) {
    let result = session.set_tool_settings(session.tool().name(), &json!({ name: value }));
    session.report(result);
}

/// Shows one control. Returns the setting's new value, if the user has changed it.
fn ui_for(ui: &mut Ui, session: &EditorSession, control: &ToolControl, value: &Value) -> Option<Value> {
    match &control.kind {
        ControlKind::Number(limits) if value.is_null() => {
            let button = ui.button(format!("{} Auto", control.label));
            explained(button, control)
                .clicked()
                .then(|| 1.0_f64.clamp(*limits.range.start(), *limits.range.end()).into())
        }
        ControlKind::Number(limits) => {
            let mut number = value.as_f64()?;
            number_field(ui, control, limits, control.label, &mut number).then(|| number.into())
        }
        ControlKind::Numbers(limits) => numbers(ui, control, limits, value),
        ControlKind::Range(limits) => range(ui, control, limits, value),
        ControlKind::Switch => {
            let mut is_on = value.as_bool()?;
            explained(ui.checkbox(&mut is_on, control.label), control).changed().then(|| is_on.into())
        }
        ControlKind::Choice(words) => {
            ui.label(RichText::new(control.label).color(theme::TEXT_WEAK));
            let mut chosen = None;
            for &(word, label) in *words {
                if explained(ui.add(Button::selectable(value == word, label)), control).clicked() {
                    chosen = Some(word.into());
                }
            }
            chosen
        }
        ControlKind::File => {
            ui.label(RichText::new(control.label).color(theme::TEXT_WEAK));
            match value.as_str() {
                Some(path) => ui.label(file_name(session, path)).on_hover_text(path),
                None => ui.colored_label(theme::WARNING, "Click one in Assets"),
            };
            None
        }
        ControlKind::Files => files(ui, session, control, value),
        _ => None,
    }
}

fn numbers(ui: &mut Ui, control: &ToolControl, limits: &NumberLimits, value: &Value) -> Option<Value> {
    let Ok(mut numbers) = serde_json::from_value::<Vec<f64>>(value.clone()) else {
        // How many numbers it takes is not known until it has some.
        explained(ui.label(format!("{} Auto", control.label)), control);
        return None;
    };
    let mut is_changed = false;
    let has_axes = numbers.len() == 3;
    for (index, number) in numbers.iter_mut().enumerate() {
        let part = if has_axes { ["X", "Y", "Z"][index].to_owned() } else { format!("{}:", index + 1) };
        let label = if index == 0 { format!("{} {part}", control.label) } else { part };
        is_changed |= number_field(ui, control, limits, &label, number);
    }
    is_changed.then(|| json!(numbers))
}

/// An end that passes the other takes it along.
fn range(ui: &mut Ui, control: &ToolControl, limits: &NumberLimits, value: &Value) -> Option<Value> {
    let [mut least, mut most] = [0, 1].map(|end| value[end].as_f64().unwrap_or(*limits.range.start()));
    let has_least_changed = number_field(ui, control, limits, control.label, &mut least);
    let has_most_changed = number_field(ui, control, limits, "to", &mut most);
    if has_least_changed {
        Some(json!([least, most.max(least)]))
    } else {
        has_most_changed.then(|| json!([least.min(most), most]))
    }
}

fn files(ui: &mut Ui, session: &EditorSession, control: &ToolControl, value: &Value) -> Option<Value> {
    explained(ui.label(RichText::new(control.label).color(theme::TEXT_WEAK)), control);
    let mut files: Vec<WeightedFile> = serde_json::from_value(value.clone()).ok()?;
    let mut is_changed = false;
    files.retain_mut(|file| {
        let name = file_name(session, &file.path.to_string_lossy());
        let weight = DragValue::new(&mut file.weight).range(WeightedFile::WEIGHTS).speed(0.05);
        let weight = ui.add(plain(weight).prefix(format!("{name} ×"))).accessible_name(format!("Weight of {name}"));
        is_changed |= weight.on_hover_text("How often it is chosen, beside the others").changed();
        let is_removed = icon_button(ui, Icon::X, &format!("Remove {name}")).clicked();
        is_changed |= is_removed;
        !is_removed
    });
    if files.is_empty() {
        ui.colored_label(theme::WARNING, "Click some in Assets");
    }
    serde_json::to_value(files).ok().filter(|_| is_changed)
}

/// Says whether the number has changed.
fn number_field(ui: &mut Ui, control: &ToolControl, limits: &NumberLimits, label: &str, number: &mut f64) -> bool {
    let before = *number;
    // A large number is dragged in larger steps, so that one speed serves both a gap of 0.1 and a count of 1,000.
    let speed = (before.abs() * 0.01).max(if limits.is_whole { 0.1 } else { 0.01 });
    let mut field = plain(DragValue::new(number).range(limits.range.clone()).speed(speed));
    if limits.is_whole {
        field = field.max_decimals(0);
    }
    let name = if label.starts_with(control.label) { label.to_owned() } else { format!("{} {label}", control.label) };
    let response =
        explained(ui.add(field.prefix(format!("{label} ")).suffix(control.unit)).accessible_name(name), control);
    if limits.is_whole {
        *number = number.round();
    }
    response.changed() && *number != before
}

/// A field that shows no needless zeros, and changes its number only when the user has finished typing.
fn plain(field: DragValue<'_>) -> DragValue<'_> {
    let field = field.custom_formatter(|value, _| format!("{}", (value * 1000.0).round() / 1000.0));
    field.update_while_editing(false).clamp_existing_to_range(false)
}

fn explained(response: Response, control: &ToolControl) -> Response {
    if control.help.is_empty() { response } else { response.on_hover_text(control.help) }
}

fn file_name(session: &EditorSession, path: &str) -> String {
    without_endings(&name_of(Path::new(path)), session.formats()).to_owned()
}
