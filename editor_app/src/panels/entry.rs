//! Text that is typed over a value, and takes effect only when the field is left.
//!
//! Until then the text belongs to the field, so undo takes back typing and leaves the scene alone.

use egui::text::{CCursor, CCursorRange};
use egui::{Align2, Id, IdMap, Key, Margin, Modifiers, Rect, Stroke, StrokeKind, TextEdit, Ui, UiBuilder};

use crate::theme;

/// How typing in a field ended.
#[derive(Debug, PartialEq)]
pub(super) enum Typed {
    /// By Enter, Tab or a click elsewhere, with text that differs from what it started as.
    Changed(String),
    /// By Escape, or with the text as it was.
    Unchanged,
}

struct TextDraft {
    original: String,
    text: String,
    shown: bool,
}

/// The text being typed. Tabbing leaves two for a frame: the field left and the field entered.
#[derive(Default)]
pub(super) struct Drafts(IdMap<TextDraft>);

impl Drafts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        self.0.get(&id).map(|draft| draft.text.as_str())
    }

    /// Gives field `id` the keyboard, with all of `text` selected.
    pub fn begin(&mut self, ui: &Ui, id: Id, text: String) {
        // A fresh state also forgets the undo steps of whatever the field last showed.
        let mut state = egui::text_edit::TextEditState::default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
        self.0.insert(id, TextDraft { original: text.clone(), text, shown: true });
    }

    /// Takes the keyboard from every field, so that each ends when it is next shown.
    pub fn leave(&self, ui: &Ui) {
        for &id in self.0.keys() {
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }
    }

    /// Drops the drafts of fields that were not shown since the last call.
    pub fn sweep(&mut self) {
        self.0.retain(|_, draft| std::mem::take(&mut draft.shown));
    }

    /// Shows the draft of field `id` in `rect`. Gives the outcome once typing has ended.
    pub fn show(&mut self, ui: &mut Ui, id: Id, rect: Rect, name: &str, is_valid: bool) -> Option<Typed> {
        let draft = self.0.get_mut(&id)?;
        draft.shown = true;
        let outline = Stroke::new(1.0, if is_valid { theme::ACCENT } else { theme::ERROR });
        ui.painter().rect(rect, theme::RADIUS, theme::WELL, outline, StrokeKind::Inside);
        let field = TextEdit::singleline(&mut draft.text)
            .id(id)
            .frame(egui::Frame::new().inner_margin(Margin::symmetric(6, 0)))
            .align(Align2::LEFT_CENTER)
            .min_size(rect.size())
            .desired_width(rect.width());
        ui.new_child(UiBuilder::new().max_rect(rect)).add(field).accessible_name(name);
        if ui.memory(|memory| memory.has_focus(id)) {
            return None;
        }
        // The key that ended the typing must not also act as a shortcut.
        let [escaped, _] =
            [Key::Escape, Key::Enter].map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let draft = self.0.remove(&id)?;
        ui.ctx().request_repaint();
        Some(if escaped || draft.text == draft.original { Typed::Unchanged } else { Typed::Changed(draft.text) })
    }
}
