//! What a tab of the dock must do.

use std::any::Any;

use egui::Ui;
use maquette_session::EditorSession;

/// A tab of the dock under the viewport. It gets a command that shows it, and a place in the Window menu.
///
/// Keep only what is about the panel's own look. Read the rest from the session, and change it by the session's
/// methods and commands, so that undo, recovery and scripts all see the same. Lay out only the rows that are in view.
pub trait Panel: Any {
    /// Its lasting name, for the stored layout. A game's has a prefix and a dot, as in `patrol.routes`.
    fn name(&self) -> &'static str;

    /// What its tab says.
    fn label(&self) -> &'static str;

    /// The name of a [Lucide](https://lucide.dev/icons) icon.
    fn icon(&self) -> &'static str {
        "puzzle"
    }

    /// Fills the rest of `ui`. It is called only while the tab is in front.
    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession);

    /// Adds controls beside the tabs, from the right.
    fn header(&mut self, _ui: &mut Ui, _session: &mut EditorSession) {}

    /// Whether those controls need a row of their own in a narrow dock.
    fn has_wide_header(&self) -> bool {
        false
    }

    /// Asked in every frame. True brings the tab to the front.
    fn has_news(&mut self, _session: &EditorSession) -> bool {
        false
    }
}
