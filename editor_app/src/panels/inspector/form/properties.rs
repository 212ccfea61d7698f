//! The rows of an entity's free properties: a name, a value and a button to remove it, and a last row for adding one.

use egui::{Align2, Ui, vec2};
use maquette_scene::validate_name;
use serde_json::Value;

use super::{FieldSlot, Form, GAP, MOST_LISTED, join, label_width, within};
use crate::panels::paint_text;
use crate::theme;
use crate::widgets::{self, Icon};

impl Form<'_> {
    pub fn properties(&mut self, ui: &mut Ui, whole: &FieldSlot) {
        let Some(properties) = whole.value.as_object().filter(|properties| properties.len() <= MOST_LISTED) else {
            let rect = self.label(ui, whole, f32::INFINITY);
            return self.json(ui, rect, whole);
        };
        let slot_of = |name: &str, value| FieldSlot {
            label: name.to_owned(),
            ..FieldSlot::root(&join(&whole.path, name), value, None)
        };
        let slots: Vec<_> = properties.iter().map(|(name, value)| slot_of(name, value)).collect();
        self.label_width = slots.iter().map(|slot| label_width(ui, slot)).fold(self.label_width, f32::max);
        for slot in &slots {
            self.property(ui, slot);
        }

        // No property has an empty name, so this path is no other row's.
        let new = FieldSlot { label: "New Property".to_owned(), ..slot_of("", &Value::Null) };
        let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
        let is_free = |name: &str| validate_name(name).is_ok() && !properties.contains_key(name.trim());
        let typed = self.text(ui, row, &new, "", |name| name.is_empty() || is_free(name));
        if !self.state.drafts.contains(self.id_of(&new)) {
            paint_text(ui, row.shrink2(vec2(6.0, 0.0)), Align2::LEFT_CENTER, "Name a new property…", theme::TEXT_WEAK);
        }
        if let Some(name) = typed.filter(|name| is_free(name)) {
            self.set(&slot_of(name.trim(), &Value::Null), "".into());
        }
    }

    fn property(&mut self, ui: &mut Ui, slot: &FieldSlot) {
        let row = self.label(ui, slot, f32::INFINITY);
        let (rect, corner) = row.split_left_right_at_x(row.right() - theme::ROW_HEIGHT);
        let rect = rect.with_max_x(rect.right() - GAP);
        if let Value::Bool(on) = *slot.value {
            if let Some(on) = self.checkbox(ui, rect, slot, on) {
                self.set(slot, on.into());
            }
        } else {
            let shown = slot.value.as_str().map_or_else(|| slot.value.to_string(), str::to_owned);
            if let Some(text) = self.text(ui, rect, slot, &shown, |_| true) {
                self.set(slot, typed_value(text, slot.value));
            }
        }
        let mut corner = within(ui, corner, self.id_of(slot).with("remove"));
        if widgets::icon_button(&mut corner, Icon::X, &format!("Remove {}", slot.label)).clicked() {
            self.set(slot, Value::Null);
        }
    }
}

/// Text stays text, since a game that reads `"300"` may not expect a number. Otherwise what looks like JSON is that.
fn typed_value(text: String, present: &Value) -> Value {
    if present.as_str().is_some_and(|present| !present.is_empty()) {
        return text.into();
    }
    serde_json::from_str(&text).unwrap_or_else(|_| text.into())
}
