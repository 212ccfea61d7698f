//! The commands that hide and isolate for the user alone, and those about layers.

use maquette_history::Operation;
use maquette_selection::SelectMode;

use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::{EditorSession, PlayState, SessionError};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::new("hide_selection", "Hide or Show")
            .summary("Hides the selection from you alone, or shows it again")
            .keys(&["H"])
            .icon("eye-off")
            .menu("View", 0)
            .menu(menu::VIEWPORT, 5)
            .menu(menu::HIERARCHY, 5)
            .enabled(|session| is_editing(session) && !session.selection().is_empty())
            .run(EditorSession::toggle_hiding),
        CommandEntry::new("isolate_selection", "Isolate Selection")
            .summary("Shows the selection alone, or everything again")
            .keys(&["I"])
            .icon("scan-eye")
            .menu("View", 0)
            .menu(menu::TOOLBAR_SWITCHES, 1)
            .menu(menu::VIEWPORT, 5)
            .menu(menu::HIERARCHY, 5)
            .enabled(|session| session.is_isolating() || !session.selection().is_empty())
            .on(EditorSession::is_isolating)
            .run(isolate_selection),
        CommandEntry::new("unhide_everything", "Show All")
            .summary("Shows every entity and layer that you have hidden, and ends isolation")
            .keys(&["Alt+H"])
            .icon("eye")
            .menu("View", 0)
            .menu(menu::VIEWPORT_BACKGROUND, 5)
            .menu(menu::HIERARCHY_BACKGROUND, 5)
            .run(EditorSession::unhide_all),
        CommandEntry::new("move_to_active_layer", "Move to Active Layer")
            .summary("Puts the selection on the layer that gets new entities")
            .keys(&["Ctrl+L"])
            .icon("layers")
            .menu("Edit", 4)
            .needs_selection()
            .try_run(|session| {
                session.apply(Operation::MoveToLayer(session.selected(), session.active_layer().map(str::to_owned)))
            }),
        CommandEntry::new("select_same_layer", "Select Same Layer")
            .summary("Selects all that is on the active entity's layer")
            .menu("Select", 1)
            .needs_selection()
            .try_run(select_same_layer),
    ]
}

/// Play shows everything, so hiding there would seem to do nothing.
fn is_editing(session: &EditorSession) -> bool {
    session.play_state() == PlayState::Editing
}

fn isolate_selection(session: &mut EditorSession) {
    if is_editing(session) && !session.is_isolating() {
        session.isolate(&session.selected());
    } else {
        session.toggle_isolation();
    }
}

fn select_same_layer(session: &mut EditorSession) -> Result<(), SessionError> {
    let Some(active) = session.selection().active(session.scene()) else { return Ok(()) };
    let layer = session.layer_of(active).map(str::to_owned);
    session.select_layer(layer.as_deref(), SelectMode::Replace)
}
