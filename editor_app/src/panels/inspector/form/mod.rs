//! Rows of fields for any value with a [`Schema`].
//!
//! The form walks a schema and a JSON value together. It changes neither: what the user does comes out as [`FieldEdit`]s,
//! each addressed by the same dotted path that scripts use.

mod color;
mod number;
mod properties;
mod reference;

use std::collections::HashSet;

use egui::{Align, Align2, Checkbox, Color32, Id, IdMap, Layout, Popup, Rect, Response, Sense, Ui, UiBuilder, vec2};
use maquette_assets::AssetId;
use maquette_scene::components::Properties;
use maquette_scene::{Component, Field, Hint, Scene, Schema};
use serde_json::Value;

use self::color::OpenColor;
use self::number::Scrub;
use self::reference::Search;
pub(super) use self::reference::uuid_in;
use super::marks::{OverrideMarks, Verdict, paint_mark};
use crate::panels::entry::{Drafts, Typed};
use crate::panels::{PREFAB, paint_chevron, paint_text, title_case};
use crate::theme;
use crate::widgets::{self, Icon};

/// Stands in for a value that differs among the selected entities.
pub(super) const MIXED: &str = "—";
/// The labels' column is as wide as a form's longest, within these shares of a row.
const LABEL_SHARE: [f32; 2] = [0.34, 0.44];
const LABEL_MARGIN: f32 = 4.0;
const INDENT: f32 = 10.0;
const GAP: f32 = 3.0;
/// Longer lists are edited as text, so that a frame never lays out thousands of rows.
const MOST_LISTED: usize = 256;
/// Longer lists start folded.
const MOST_UNFOLDED: usize = 4;

/// Something that the user did to a field.
pub(super) struct FieldEdit {
    pub path: String,
    pub action: FieldChange,
    /// It is part of a drag that is still going on.
    pub live: bool,
}

pub(super) enum FieldChange {
    Set(Value),
    /// Changes each entity's own number: it is multiplied, and then added to.
    Adjust {
        factor: f64,
        offset: f64,
    },
    /// Points the field at a new material, which starts as a copy of this one.
    NewMaterial(Option<AssetId>),
    /// Asks for an image file to point the field at.
    ChooseImage,
    /// Reverts or applies its override.
    Settle(Verdict),
    /// What was typed makes no sense, for this reason.
    Refuse(String),
}

/// What the fields remember between frames.
#[derive(Default)]
pub(super) struct FormState {
    pub drafts: Drafts,
    pub scrub: Option<Scrub>,
    pub color: Option<OpenColor>,
    pub search: Search,
    /// The lists that the user has folded or unfolded.
    pub unfolded: IdMap<bool>,
}

/// One value in the form.
#[derive(Clone)]
pub(super) struct FieldSlot<'a> {
    pub path: String,
    pub label: String,
    pub hint: Hint,
    pub value: &'a Value,
    /// What Reset gives.
    pub default: Option<&'a Value>,
    pub depth: usize,
}

impl<'a> FieldSlot<'a> {
    pub fn root(path: &str, value: &'a Value, default: Option<&'a Value>) -> Self {
        Self { path: path.into(), label: "Value".into(), hint: Hint::new(""), value, default, depth: 0 }
    }

    pub fn field(&self, field: &Field) -> Self {
        let default = self.default.and_then(|default| default.get(field.name));
        let (path, value) = (join(&self.path, field.name), &self.value[field.name]);
        Self { path, label: title_case(field.name), hint: field.hint, value, default, depth: self.depth }
    }

    pub fn item(&self, index: usize, label: String) -> Self {
        let default = self.default.and_then(|default| default.get(index));
        Self { path: item_path(&self.path, self.value, index), label, value: &self.value[index], default, ..*self }
    }

    fn indented(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }
}

pub(super) fn join(path: &str, step: &str) -> String {
    if path.is_empty() { step.into() } else { format!("{path}.{step}") }
}

/// The path of an array's element. A vector's are called x, y, z and w.
pub(super) fn item_path(path: &str, array: &Value, index: usize) -> String {
    match array.as_array() {
        Some(items) if items.len() <= 4 && index < 4 && items.iter().all(Value::is_number) => {
            join(path, ["x", "y", "z", "w"][index])
        }
        _ => join(path, &index.to_string()),
    }
}

pub(super) struct Form<'a> {
    pub scene: &'a Scene,
    pub state: &'a mut FormState,
    /// The paths whose values differ among the selected entities.
    pub mixed: &'a HashSet<String>,
    pub marks: OverrideMarks<'a>,
    /// Whether the fields are those of entities, some of which may lie below others.
    pub is_nested: bool,
    /// Keeps the ids of this form's fields apart from those of another with the same paths.
    pub id: Id,
    /// The material that a new one should start from, if the field has none.
    pub likely_material: Option<AssetId>,
    /// Whether its references can be given an image file: a material's textures, or the material of faces.
    pub takes_images: bool,
    /// The room that the longest label so far would like.
    pub label_width: f32,
    pub edits: Vec<FieldEdit>,
}

impl Form<'_> {
    /// The rows of a struct's fields, or one row for anything else.
    pub fn body(&mut self, ui: &mut Ui, schema: &Schema, slot: &FieldSlot) {
        match schema {
            Schema::Struct(fields) => {
                let slots: Vec<_> = fields.iter().map(|field| slot.field(field)).collect();
                self.label_width = slots.iter().map(|slot| label_width(ui, slot)).fold(self.label_width, f32::max);
                fields.iter().zip(&slots).for_each(|(field, slot)| self.rows(ui, &field.schema, slot));
            }
            Schema::Unit => {}
            Schema::Map(_) if slot.path == Properties::NAME => self.properties(ui, slot),
            _ => self.rows(ui, schema, slot),
        }
    }

    pub fn is_mixed(&self, slot: &FieldSlot) -> bool {
        self.mixed.contains(&slot.path)
    }

    pub fn id_of(&self, slot: &FieldSlot) -> Id {
        self.id.with(&slot.path)
    }

    pub fn act(&mut self, slot: &FieldSlot, action: FieldChange, live: bool) {
        self.edits.push(FieldEdit { path: slot.path.clone(), action, live });
    }

    pub fn set(&mut self, slot: &FieldSlot, value: Value) {
        self.act(slot, FieldChange::Set(value), false);
    }

    /// Marks a control that has no label beside it, if its field is overridden.
    pub fn mark(&mut self, ui: &mut Ui, rect: Rect, slot: &FieldSlot) {
        if self.marks.of_field(&slot.path).is_none() {
            return;
        }
        paint_mark(ui, rect);
        // The control takes the clicks, so the menu is opened by where the pointer is.
        let response = ui.interact(rect, self.id_of(slot).with("mark"), Sense::hover());
        let is_asked_for = response.contains_pointer() && ui.input(|input| input.pointer.secondary_clicked());
        let menu = Popup::context_menu(&response).open_memory(is_asked_for.then_some(egui::SetOpenCommand::Bool(true)));
        menu.show(|ui| self.override_items(ui, slot));
    }

    fn override_items(&mut self, ui: &mut Ui, slot: &FieldSlot) {
        if let (Some(verdict), Some(path)) = (self.marks.menu_items(ui), self.marks.of_field(&slot.path)) {
            self.edits.push(FieldEdit { path, action: FieldChange::Settle(verdict), live: false });
        }
    }

    fn rows(&mut self, ui: &mut Ui, schema: &Schema, slot: &FieldSlot) {
        // A label that is too long for the column takes what its control can spare.
        let least_room = match schema {
            Schema::Number | Schema::Integer { .. } => 80.0,
            Schema::Bool => theme::ROW_HEIGHT,
            Schema::Optional(inner) if matches!(**inner, Schema::Struct(_)) => theme::ROW_HEIGHT,
            _ => f32::INFINITY,
        };
        let rect = self.label(ui, slot, least_room);
        self.control(ui, rect, schema, slot);
    }

    /// Starts a row, and gives the room that is left for its control.
    fn label(&mut self, ui: &mut Ui, slot: &FieldSlot, least_room: f32) -> Rect {
        let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
        let column = self.label_width.clamp(row.width() * LABEL_SHARE[0], row.width() * LABEL_SHARE[1]);
        let width = column.max(label_width(ui, slot).min(row.width() - least_room));
        let (left, right) = row.split_left_right_at_x((row.left() + width).round());
        let left =
            left.with_min_x(left.left() + LABEL_MARGIN + INDENT * slot.depth as f32).with_max_x(left.right() - GAP);
        let is_default = slot.default == Some(slot.value) && !self.is_mixed(slot);
        let is_overridden = self.marks.of_field(&slot.path).is_some();
        let cut = paint_text(
            ui,
            left,
            Align2::LEFT_CENTER,
            &slot.label,
            if is_overridden { PREFAB } else { theme::TEXT_WEAK },
        );

        let mut response = ui.interact(left, self.id_of(slot).with("label"), Sense::CLICK);
        let tip: Vec<_> =
            [if cut { &slot.label } else { "" }, slot.hint.help].into_iter().filter(|line| !line.is_empty()).collect();
        if !tip.is_empty() {
            response = response.on_hover_text(tip.join("\n"));
        }
        if is_overridden {
            paint_mark(ui, row);
            describe(&response, egui::accesskit::Role::Button, &format!("{} is overridden", slot.label), "");
        }
        response.context_menu(|ui| {
            if is_overridden {
                self.override_items(ui, slot);
                ui.separator();
            }
            if let Some(default) = slot.default
                && ui.add_enabled(!is_default, egui::Button::new("Reset")).clicked()
            {
                self.set(slot, default.clone());
            }
            if ui.button("Copy Field Path").clicked() {
                ui.ctx().copy_text(slot.path.clone());
            }
        });
        right
    }

    /// Fills `rect` with the control for `slot`, and adds rows for any parts that it has.
    fn control(&mut self, ui: &mut Ui, rect: Rect, schema: &Schema, slot: &FieldSlot) {
        let is_number = |schema: &Schema| matches!(schema, Schema::Number | Schema::Integer { .. });
        match schema {
            Schema::Unit => {}
            Schema::Bool => {
                if let Some(on) = self.checkbox(ui, rect, slot, slot.value == true) {
                    self.set(slot, on.into());
                }
            }
            Schema::Number | Schema::Integer { .. } => self.number(ui, rect, schema, slot, None),
            Schema::Text => {
                if let Some(text) = self.text(ui, rect, slot, slot.value.as_str().unwrap_or_default(), |_| true) {
                    self.set(slot, text.into());
                }
            }
            Schema::Entity | Schema::Asset => self.reference(ui, rect, schema, slot, false),
            Schema::Optional(inner) if matches!(**inner, Schema::Entity | Schema::Asset) => {
                self.reference(ui, rect, inner, slot, true);
            }
            Schema::Optional(inner) => self.optional(ui, rect, inner, slot),
            Schema::Tuple(items) if slot.hint.is_color && matches!(items.len(), 3 | 4) => self.color(ui, rect, slot),
            Schema::Tuple(items) if (2..=4).contains(&items.len()) && items.iter().all(is_number) => {
                let step = (rect.width() + GAP) / items.len() as f32;
                for (index, item) in items.iter().enumerate() {
                    let cell =
                        Rect::from_min_size(rect.min + vec2(step * index as f32, 0.0), vec2(step - GAP, rect.height()));
                    let name = format!("{} {}", slot.label, ["X", "Y", "Z", "W"][index]);
                    self.number(ui, cell, item, &slot.item(index, name), Some(index));
                }
            }
            Schema::Tuple(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.rows(ui, item, &slot.indented().item(index, index.to_string()));
                }
            }
            Schema::Struct(_) => self.body(ui, schema, &slot.indented()),
            Schema::Enum(variants) => self.choice(ui, rect, variants, slot),
            Schema::List(item) if slot.value.as_array().is_some_and(|items| items.len() <= MOST_LISTED) => {
                self.list(ui, rect, item, slot);
            }
            _ => self.json(ui, rect, slot),
        }
    }

    /// Gives the new state if it was clicked.
    pub fn checkbox(&self, ui: &mut Ui, rect: Rect, slot: &FieldSlot, mut on: bool) -> Option<bool> {
        let mixed = self.is_mixed(slot);
        let checkbox = Checkbox::without_text(&mut on).indeterminate(mixed);
        let clicked = within(ui, rect, self.id_of(slot)).add(checkbox).accessible_name(&slot.label).clicked();
        clicked.then_some(on || mixed)
    }

    /// A line of text. Gives what was typed, once that is done.
    pub fn text(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        slot: &FieldSlot,
        text: &str,
        is_valid: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let (id, mixed) = (self.id_of(slot), self.is_mixed(slot));
        if !self.state.drafts.contains(id) {
            let response = well(ui, rect, id, Sense::click(), theme::WELL).on_hover_cursor(egui::CursorIcon::Text);
            let shown = if mixed { MIXED } else { text };
            describe(&response, egui::accesskit::Role::TextInput, &slot.label, shown);
            paint_text(ui, rect.shrink2(vec2(6.0, 0.0)), Align2::LEFT_CENTER, shown, theme::TEXT);
            if response.clicked() || response.has_focus() {
                self.state.drafts.begin(ui, id, if mixed { String::new() } else { text.into() });
            }
            return None;
        }
        let is_valid = self.state.drafts.text(id).is_none_or(is_valid);
        match self.state.drafts.show(ui, id, rect, &slot.label, is_valid)? {
            Typed::Changed(text) => Some(text),
            Typed::Unchanged => None,
        }
    }

    fn json(&mut self, ui: &mut Ui, rect: Rect, slot: &FieldSlot) {
        let parse = |text: &str| serde_json::from_str::<Value>(text);
        match self.text(ui, rect, slot, &slot.value.to_string(), |text| parse(text).is_ok()).as_deref().map(parse) {
            Some(Ok(value)) => self.set(slot, value),
            Some(Err(error)) => {
                self.act(slot, FieldChange::Refuse(format!("{} must be JSON: {error}", slot.label)), false)
            }
            None => {}
        }
    }

    /// A checkbox for whether there is a value, and then the value.
    fn optional(&mut self, ui: &mut Ui, rect: Rect, inner: &Schema, slot: &FieldSlot) {
        let (switch, rest) = rect.split_left_right_at_x(rect.left() + theme::ROW_HEIGHT);
        let presence = FieldSlot { path: presence_path(&slot.path), label: format!("Use {}", slot.label), ..*slot };
        match self.checkbox(ui, switch, &presence, !slot.value.is_null()) {
            Some(true) if slot.value.is_null() => self.set(slot, inner.blank(&slot.hint)),
            Some(true) => self.set(slot, slot.value.clone()),
            Some(false) => self.set(slot, Value::Null),
            None => {}
        }
        if !slot.value.is_null() && !self.is_mixed(&presence) {
            self.control(ui, rest, inner, slot);
        }
    }

    fn choice(&mut self, ui: &mut Ui, rect: Rect, variants: &[Field], slot: &FieldSlot) {
        let is_chosen = |variant: &&Field| slot.value == variant.name || slot.value.get(variant.name).is_some();
        let chosen = variants.iter().find(is_chosen).filter(|_| !self.is_mixed(slot));
        let text = chosen.map_or(MIXED.into(), |variant| title_case(variant.name));
        let response = dropdown(ui, rect, self.id_of(slot), &slot.label, None, &text, theme::TEXT);
        Popup::menu(&response).width(rect.width()).show(|ui| {
            for variant in variants {
                let is_current = chosen.is_some_and(|chosen| chosen.name == variant.name);
                if ui.selectable_label(is_current, title_case(variant.name)).clicked() && !is_current {
                    // A game's type fills in a variant's contents itself.
                    let component = slot.path.split('.').next().unwrap_or_default();
                    let is_game = self.scene.registry().get(component).is_ok_and(|kind| kind.is_game());
                    self.set(slot, if is_game { variant.name.into() } else { variant.blank_variant() });
                }
            }
        });
        if let Some(variant) = chosen {
            self.body(ui, &variant.schema, &slot.indented().field(variant));
        }
    }

    fn list(&mut self, ui: &mut Ui, rect: Rect, item: &Schema, slot: &FieldSlot) {
        let items = slot.value.as_array().map_or(&[][..], Vec::as_slice);
        if self.is_mixed(slot) {
            paint_text(ui, rect, Align2::LEFT_CENTER, MIXED, theme::TEXT);
            return;
        }
        let count = if items.len() == 1 { "1 item".into() } else { format!("{} items", items.len()) };
        let unfolded = self
            .state
            .unfolded
            .get(&self.id_of(slot))
            .copied()
            .unwrap_or(items.len() <= MOST_UNFOLDED && is_flat(item));
        let fold = rect.with_max_x(rect.right() - theme::ROW_HEIGHT - GAP);
        let response = well(ui, fold, self.id_of(slot), Sense::click(), Color32::TRANSPARENT);
        describe(&response, egui::accesskit::Role::Button, &slot.label, &count);
        paint_chevron(ui, fold.left_center() + vec2(9.0, 0.0), unfolded, theme::TEXT_WEAK);
        paint_text(ui, fold.with_min_x(fold.left() + 20.0), Align2::LEFT_CENTER, &count, theme::TEXT);
        if response.clicked() {
            self.state.unfolded.insert(self.id_of(slot), !unfolded);
        }
        // Adding or removing writes the whole list, which would flatten what differs within it.
        let inside = join(&slot.path, "");
        let resizable = !self.mixed.iter().any(|path| path.starts_with(&inside));
        let button = |ui: &mut Ui, row: Rect, id: Id, icon, name: String| {
            let mut ui = within(ui, row.with_min_x(row.right() - theme::ROW_HEIGHT), id.with("button"));
            resizable && widgets::icon_button(&mut ui, icon, &name).clicked()
        };
        if button(ui, rect, self.id_of(slot), Icon::Plus, format!("Add to {}", slot.label)) {
            self.set(slot, items.iter().cloned().chain([item.blank(&slot.hint)]).collect());
            self.state.unfolded.insert(self.id_of(slot), true);
        }
        for index in (0..items.len()).filter(|_| unfolded) {
            let element = slot.indented().item(index, format!("{} {}", slot.label, index + 1));
            let row = self.label(ui, &element, f32::INFINITY);
            if button(ui, row, self.id_of(&element), Icon::X, format!("Remove {}", element.label)) {
                self.set(slot, [&items[..index], &items[index + 1..]].concat().into());
            }
            self.control(ui, row.with_max_x(row.right() - theme::ROW_HEIGHT - GAP), item, &element);
        }
    }
}

fn label_width(ui: &Ui, slot: &FieldSlot) -> f32 {
    let text = ui.painter().layout_no_wrap(slot.label.clone(), theme::body(), theme::TEXT_WEAK);
    text.size().x + INDENT * slot.depth as f32 + 2.0 * LABEL_MARGIN + GAP
}

/// Whether a value of this shape takes one row.
fn is_flat(schema: &Schema) -> bool {
    !matches!(schema, Schema::Struct(_) | Schema::List(_))
}

/// Where it is noted that some entities have an optional value and others don't.
pub(super) fn presence_path(path: &str) -> String {
    format!("{path}?")
}

/// A place for widgets in a row that has already been allocated.
pub(super) fn within(ui: &mut Ui, rect: Rect, id: Id) -> Ui {
    ui.new_child(UiBuilder::new().id_salt(id).max_rect(rect).layout(Layout::left_to_right(Align::Center)))
}

/// A field's background, which answers the pointer.
pub(super) fn well(ui: &Ui, rect: Rect, id: Id, sense: Sense, fill: Color32) -> Response {
    let response = ui.interact(rect, id, sense);
    let outline = match () {
        () if response.dragged() || response.has_focus() => theme::ACCENT,
        () if response.hovered() => theme::HOVER,
        () => Color32::TRANSPARENT,
    };
    ui.painter().rect(rect, theme::RADIUS, fill, (1.0, outline), egui::StrokeKind::Inside);
    response
}

/// A button that shows a choice, and opens a list of others.
pub(super) fn dropdown(
    ui: &Ui,
    rect: Rect,
    id: Id,
    name: &str,
    icon: Option<Icon>,
    text: &str,
    color: Color32,
) -> Response {
    let response = well(ui, rect, id, Sense::click(), theme::CONTROL);
    describe(&response, egui::accesskit::Role::ComboBox, name, text);
    let mut room = rect.with_min_x(rect.left() + 7.0).with_max_x(rect.right() - 20.0);
    if let Some(icon) = icon {
        widgets::paint_icon(ui.painter(), room.left_center() + vec2(6.0, 0.0), icon, 12.0, theme::TEXT_WEAK);
        room.min.x += 18.0;
    }
    widgets::paint_icon(ui.painter(), rect.right_center() - vec2(11.0, 0.0), Icon::ChevronDown, 12.0, theme::TEXT_WEAK);
    if paint_text(ui, room, Align2::LEFT_CENTER, text, color) { response.on_hover_text(text) } else { response }
}

/// Tells screen readers, and tests, what a painted field is and holds.
pub(super) fn describe(response: &Response, role: egui::accesskit::Role, name: &str, value: &str) {
    response.widget_info(|| egui::WidgetInfo {
        current_text_value: Some(value.into()),
        ..egui::WidgetInfo::labeled(role, response.enabled(), name)
    });
}
