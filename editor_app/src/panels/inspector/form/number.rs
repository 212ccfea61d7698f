//! A number that is dragged sideways, or clicked and typed over.
//!
//! Dragging a number that differs among the selected entities shifts each by the same amount, so that a row of props
//! stays a row. Typing sets them all, unless it starts with `+=` or the like. Such relative changes to a transform
//! pass over a selected child of a selected parent, which moves with that parent.

use std::ops::RangeInclusive;

use egui::{Align2, CornerRadius, CursorIcon, Id, Modifiers, PointerButton, Rect, Response, Sense, Ui, vec2};
use maquette_scene::Schema;
use serde_json::Value;

use super::{FieldChange, FieldSlot, Form, MIXED, describe, well};
use crate::panels::entry::Typed;
use crate::panels::inspector::arithmetic::Amount;
use crate::panels::paint_text;
use crate::theme;

/// A drag across a number.
pub(crate) struct Scrub {
    id: Id,
    start: f64,
    travel: f64,
    /// Where the pointer was last.
    x: f32,
    /// As it was at the start: a drag could pass through a point where the values agree.
    is_adjusted_singly: bool,
}

/// What a field's schema and hint allow.
struct Limits {
    range: RangeInclusive<f64>,
    whole: bool,
}

impl Limits {
    fn new(schema: &Schema, slot: &FieldSlot) -> Self {
        // Through text, since a plain conversion makes a limit of 0.1 into 0.10000000149, which is past it.
        let widened = |limit: f32| if limit.is_finite() { limit.to_string().parse().ok() } else { None };
        let [min, max] = [slot.hint.min, slot.hint.max].map(|limit| widened(limit).unwrap_or(f64::from(limit)));
        match *schema {
            Schema::Integer { min: least, max: most } => {
                Self { range: min.max(least as f64)..=max.min(most as f64), whole: true }
            }
            _ => Self { range: min..=max, whole: false },
        }
    }

    fn span(&self) -> f64 {
        self.range.end() - self.range.start()
    }

    fn fit(&self, value: f64) -> Value {
        let value = value.max(*self.range.start()).min(*self.range.end());
        if self.whole { (value.round() as i64).into() } else { (value + 0.0).into() }
    }

    /// How much a point of dragging changes a number that started at `start`.
    fn speed(&self, start: f64, unit: &str) -> f64 {
        match () {
            () if self.whole => 0.1,
            () if unit == "°" => 0.5,
            // A hundredth of this is thick fog already.
            () if unit == "/m" => 0.0005,
            () if self.span() <= 1.0 => 0.005,
            // A length or a mass of a thousand would take all day at a position's pace.
            () if *self.range.start() >= 0.0 => 10f64.powf((start / 100.0).max(0.01).log10().floor()),
            () => 0.01,
        }
    }
}

impl Form<'_> {
    /// `axis` colours the field as part of a vector.
    pub fn number(&mut self, ui: &mut Ui, rect: Rect, schema: &Schema, slot: &FieldSlot, axis: Option<usize>) {
        let (id, mixed, unit) = (self.id_of(slot), self.is_mixed(slot), slot.hint.unit);
        let (value, limits) = (slot.value.as_f64().unwrap_or_default(), Limits::new(schema, slot));
        if let Some(draft) = self.state.drafts.text(id) {
            let is_valid = draft.is_empty() || Amount::parse(draft, unit).is_ok();
            if let Some(Typed::Changed(text)) = self.state.drafts.show(ui, id, rect, &slot.label, is_valid) {
                let action = match Amount::parse(&text, unit) {
                    Ok(Amount::Relative { factor, offset }) if self.is_adjusted_singly(slot) => {
                        FieldChange::Adjust { factor, offset }
                    }
                    Ok(amount) => FieldChange::Set(limits.fit(amount.applied_to(value))),
                    Err(reason) => FieldChange::Refuse(format!("{} was left as it was: {reason}", slot.label)),
                };
                self.act(slot, action, false);
            }
            return;
        }

        let response =
            well(ui, rect, id, Sense::click_and_drag(), theme::WELL).on_hover_cursor(CursorIcon::ResizeHorizontal);
        if limits.span() <= 1.0 && !limits.whole && !mixed {
            let share = ((value - limits.range.start()) / limits.span()) as f32;
            let bar = rect.shrink(1.0).split_left_right_at_fraction(share.clamp(0.0, 1.0)).0;
            ui.painter().rect_filled(bar, theme::RADIUS, theme::SELECTED.gamma_multiply(0.7));
        }
        if let Some(&color) = axis.and_then(|axis| theme::AXES.get(axis)) {
            let corners = CornerRadius { nw: theme::RADIUS, sw: theme::RADIUS, ..CornerRadius::ZERO };
            let stripe = ui.painter().with_clip_rect(rect.with_max_x(rect.left() + 2.5));
            stripe.rect_filled(rect, corners, color.gamma_multiply(0.9));
        }
        let room = rect.with_min_x(rect.left() + 7.0).with_max_x(rect.right() - 2.0);
        let mut text = if mixed { MIXED.into() } else { brief(value, (room.width() / 7.2) as usize) };
        describe(&response, egui::accesskit::Role::SpinButton, &slot.label, &text);
        if unit == "°" && !mixed {
            text.push_str(unit);
        } else if axis.is_none() {
            paint_text(ui, rect.shrink2(vec2(7.0, 0.0)), Align2::RIGHT_CENTER, unit, theme::TEXT_WEAK);
        }
        paint_text(ui, room, Align2::LEFT_CENTER, &text, theme::TEXT);

        if response.dragged_by(PointerButton::Primary) || response.drag_stopped_by(PointerButton::Primary) {
            ui.set_cursor_icon(CursorIcon::ResizeHorizontal);
            self.scrub(&response, slot, &limits, ui.input(|input| input.modifiers));
        } else if response.clicked() || response.has_focus() {
            self.state.drafts.begin(ui, id, if mixed { String::new() } else { exact(slot.value) });
        }
    }

    /// Whether a relative change must be worked out for each entity, since one new value would not suit them all.
    fn is_adjusted_singly(&self, slot: &FieldSlot) -> bool {
        let is_transform = matches!(slot.path.split('.').next(), Some("position" | "rotation" | "scale"));
        self.is_mixed(slot) || self.is_nested && is_transform
    }

    /// Shift drags finely, and Ctrl in round steps.
    fn scrub(&mut self, response: &Response, slot: &FieldSlot, limits: &Limits, modifiers: Modifiers) {
        let (id, start) = (response.id, slot.value.as_f64().unwrap_or_default());
        let Some(pointer) = response.interact_pointer_pos() else { return };
        if response.drag_started() {
            let x = pointer.x - response.total_drag_delta().unwrap_or_default().x;
            self.state.scrub =
                Some(Scrub { id, start, travel: 0.0, x, is_adjusted_singly: self.is_adjusted_singly(slot) });
        }
        let Some(scrub) = self.state.scrub.as_mut().filter(|scrub| scrub.id == id && scrub.x != pointer.x) else {
            return;
        };
        let moved = pointer.x - std::mem::replace(&mut scrub.x, pointer.x);
        let speed = limits.speed(scrub.start, slot.hint.unit) * if modifiers.shift { 0.1 } else { 1.0 };
        scrub.travel += f64::from(moved) * speed;
        let step = if limits.whole { 1.0 } else { speed * if modifiers.command { 10.0 } else { 1.0 } };
        let rounded = |value: f64| ((value / step).round() * step * 1e6).round() / 1e6;
        let action = if scrub.is_adjusted_singly {
            FieldChange::Adjust { factor: 1.0, offset: rounded(scrub.travel) }
        } else {
            // Turning back from a limit should take effect at once.
            scrub.travel = scrub.travel.max(limits.range.start() - scrub.start).min(limits.range.end() - scrub.start);
            FieldChange::Set(limits.fit(rounded(scrub.start + scrub.travel)))
        };
        self.act(slot, action, true);
    }
}

/// Every digit, for typing over, but not those that only come from widening an `f32`.
fn exact(value: &Value) -> String {
    match value.as_f64().filter(|_| value.is_f64()) {
        Some(number) if f64::from(number as f32) == number => (number as f32).to_string(),
        Some(number) => number.to_string(),
        None => value.to_string(),
    }
}

/// `value` in about `room` characters, with at most three decimals unless it is tiny.
fn brief(value: f64, room: usize) -> String {
    let whole = format!("{:.0}", value.trunc());
    if whole.len() > room.max(5) || (value != 0.0 && value.abs() < 5e-4) {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    let wanted = if value.abs() < 0.01 { 4 } else { 3 };
    let unit = 10f64.powi(room.saturating_sub(whole.len() + 1).min(wanted) as i32);
    ((value * unit).round() / unit + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_shortened_to_fit() {
        let cases =
            [(1.0, "1"), (-0.0, "0"), (0.12345, "0.123"), (-123.4567, "-123.46"), (1e-5, "1e-5"), (2.5e9, "2.5e9")];
        assert_eq!(cases.map(|(value, _)| brief(value, 7)), cases.map(|(_, text)| text));
    }
}
