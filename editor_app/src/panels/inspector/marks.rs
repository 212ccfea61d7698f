//! The marks on what an instance overrides, and the menu items that revert or apply it.

use egui::{Button, Rect, Ui, vec2};
use maquette_history::{Operation, OverrideChoice};
use maquette_scene::EntityId;
use maquette_scene::prefab::Patch;
use maquette_session::EditorSession;

use crate::panels::PREFAB;

/// What the user wants done with an override.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    Revert,
    Apply,
}

impl Verdict {
    pub fn operation(self, choice: OverrideChoice) -> Operation {
        match self {
            Self::Revert => Operation::RevertOverrides(choice),
            Self::Apply => Operation::ApplyOverrides(choice),
        }
    }
}

/// The overrides of the active entity.
#[derive(Clone, Copy, Default)]
pub(super) struct OverrideMarks<'a> {
    patch: Option<&'a Patch>,
    can_apply: bool,
}

impl<'a> OverrideMarks<'a> {
    pub fn of(session: &'a EditorSession, id: EntityId) -> Self {
        let patch = session.scene().patch(id);
        Self { patch, can_apply: patch.is_some() && session.can_apply_overrides(id) }
    }

    /// The override that a field's row shows. The fields of an added component have none of their own.
    pub fn of_field(&self, path: &str) -> Option<String> {
        let is_field = |found: &&str| found.contains('.') || Patch::OWN_FIELDS.contains(found);
        self.patch?.paths_at(path).find(is_field).map(str::to_owned)
    }

    /// Whether the component was added, or any of its fields overridden.
    pub fn touches(&self, component: &str) -> bool {
        self.patch.is_some_and(|patch| patch.paths_at(component).next().is_some())
    }

    /// The components that were added, replaced or removed as a whole.
    pub fn whole_components(self) -> impl Iterator<Item = &'a str> {
        let paths = self.patch.into_iter().flat_map(|patch| patch.fields.keys()).map(String::as_str);
        paths.filter(|path| !path.contains('.') && !Patch::OWN_FIELDS.contains(path))
    }

    pub fn menu_items(&self, ui: &mut Ui) -> Option<Verdict> {
        let revert = ui.button("Revert to Prefab");
        let apply = ui.add_enabled(self.can_apply, Button::new("Apply to Prefab")).on_disabled_hover_text(CANT_APPLY);
        if revert.clicked() { Some(Verdict::Revert) } else { apply.clicked().then_some(Verdict::Apply) }
    }
}

pub(super) const CANT_APPLY: &str =
    "Only a scene file can be written, and not during Play. To reuse changes to a model, make a variant.";

/// A bar down the left edge of a row.
pub(super) fn paint_mark(ui: &Ui, row: Rect) {
    let bar = Rect::from_min_size(row.min + vec2(0.0, 2.0), vec2(2.0, row.height() - 4.0));
    ui.painter().rect_filled(bar, 1, PREFAB);
}
