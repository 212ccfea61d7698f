//! The frame that every modal dialog shares.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Color32, Context, Frame, Id, Key, Layout, Modal, Modifiers, Response, RichText, TextEdit, Ui, vec2};

use crate::theme;
use crate::widgets::primary_button;

pub(super) enum DialogOutcome<T> {
    Pending,
    Cancelled,
    Chosen(T),
}

impl<T> DialogOutcome<T> {
    /// Acts on a choice, and returns whether the dialog stays open.
    pub(super) fn settle(self, act: impl FnOnce(T)) -> bool {
        let is_pending = matches!(self, Self::Pending);
        if let Self::Chosen(choice) = self {
            act(choice);
        }
        is_pending
    }
}

/// Shows a dialog. Escape cancels it; a stray click beside it does not.
pub(super) fn show<T>(
    context: &Context,
    title: &str,
    width: f32,
    body: impl FnOnce(&mut Ui) -> DialogOutcome<T>,
) -> DialogOutcome<T> {
    let modal = Modal::new(Id::unique(("dialog", title))).frame(Frame::window(&context.global_style()));
    let shown = modal.backdrop_color(Color32::from_black_alpha(130)).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 60.0).max(120.0));
        ui.label(RichText::new(title).font(theme::strong(15.0)).color(theme::TEXT_STRONG));
        ui.add_space(6.0);
        body(ui)
    });
    match shown.inner {
        DialogOutcome::Pending if context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) => {
            DialogOutcome::Cancelled
        }
        outcome => outcome,
    }
}

/// The row of buttons at a dialog's foot, laid out from the right.
pub(super) fn buttons(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ui.add_space(8.0);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 28.0), Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = vec2(14.0, 6.0);
        add(ui);
    });
}

/// Asks a question. The first answer is the recommended one, which Enter gives; `None` is an answer that cancels.
pub(super) fn ask<T: Copy>(
    context: &Context,
    title: &str,
    text: &str,
    answers: &[(&str, Option<T>)],
) -> DialogOutcome<T> {
    show(context, title, 420.0, |ui| {
        ui.label(text);
        let mut given = None;
        buttons(ui, |ui| {
            for (index, &(label, answer)) in answers.iter().enumerate() {
                if (if index == 0 { primary_button(ui, label) } else { ui.button(label) }).clicked() {
                    given = Some(answer);
                }
            }
        });
        // Not in the dialog's first pass, where Enter may be what opened it.
        let entered = !ui.is_sizing_pass() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        match given.or(entered.then_some(answers[0].1)) {
            Some(Some(answer)) => DialogOutcome::Chosen(answer),
            Some(None) => DialogOutcome::Cancelled,
            None => DialogOutcome::Pending,
        }
    })
}

/// Gives a text field the keyboard, with its first `length` characters selected so that typing replaces them.
pub(super) fn focus_and_select(field: &Response, length: usize) {
    field.request_focus();
    let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(length))));
    state.store(&field.ctx, field.id);
}
