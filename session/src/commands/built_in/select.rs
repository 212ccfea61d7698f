//! The commands of the Select menu, and Escape.

use maquette_selection::SelectMode;

use crate::EditorSession;
use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::commands::released::Command;

pub(super) fn entries() -> Vec<CommandEntry> {
    let relatives = |entry: CommandEntry| entry.menu("Select", 1).menu(menu::HIERARCHY, 6).needs_selection();
    vec![
        CommandEntry::of(Command::Cancel, "Cancels what is under way, or else clears the selection")
            .keys(&["Escape"])
            .key_rules(|rules| rules.during_drags = true)
            .run(escape),
        CommandEntry::of(Command::SelectAll, "Selects all that is shown and not locked")
            .keys(&["Ctrl+A"])
            .menu("Select", 0)
            .menu(menu::VIEWPORT_BACKGROUND, 5)
            .menu(menu::HIERARCHY_BACKGROUND, 5)
            .run(EditorSession::select_all),
        CommandEntry::of(Command::SelectNone, "Clears the selection")
            .keys(&["Ctrl+Shift+A"])
            .menu("Select", 0)
            .run(|session| session.select(None)),
        CommandEntry::of(Command::SelectInverse, "Selects what is not selected")
            .keys(&["Ctrl+Shift+I"])
            .menu("Select", 0)
            .run(EditorSession::select_inverse),
        relatives(CommandEntry::of(Command::SelectParent, "Selects the selection's parents"))
            .keys(&["["])
            .run(|session| session.select_with(|selection, scene| selection.select_parents(scene))),
        relatives(CommandEntry::of(Command::SelectChildren, "Selects the selection's children"))
            .keys(&["]"])
            .run(EditorSession::select_children),
        relatives(CommandEntry::of(Command::SelectSameMesh, "Selects all that shares a mesh with the selection"))
            .keys(&["Shift+M"])
            .run(EditorSession::select_same_mesh),
        CommandEntry::of(Command::SelectGrid, "Selects the grid, to move or turn it")
            .menu("Select", 1)
            .run(|session| session.select_with(|selection, _| selection.select_grid(SelectMode::Replace))),
        CommandEntry::of(Command::SelectionBack, "Goes back to what was selected before")
            .keys(&["Alt+Left"])
            .menu("Select", 2)
            .enabled(|session| session.selection().can_go_back())
            .run(|session| {
                session.select_with(|selection, scene| selection.back(scene));
            }),
        CommandEntry::of(Command::SelectionForward, "Goes forward again")
            .keys(&["Alt+Right"])
            .menu("Select", 2)
            .enabled(|session| session.selection().can_go_forward())
            .run(|session| {
                session.select_with(|selection, scene| selection.forward(scene));
            }),
    ]
}

/// Cancels the interaction or the long command that is under way, or else clears the selection.
fn escape(session: &mut EditorSession) {
    if session.escape_tool() {
        return;
    }
    if session.history().in_transaction() {
        session.cancel();
    } else if !session.cancel_computations() {
        session.select(None);
    }
}
