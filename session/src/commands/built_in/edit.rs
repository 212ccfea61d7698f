//! The commands of the Edit menu.

use maquette_history::{DeletePolicy, Operation};

use crate::commands::entry::{CommandEntry, Site};
use crate::commands::menu;
use crate::commands::released::Command;
use crate::{EditorSession, Request, SessionError};

pub(super) fn entries() -> Vec<CommandEntry> {
    [history(), copies(), removal(), arrangement(), flags()].concat()
}

fn history() -> Vec<CommandEntry> {
    vec![
        CommandEntry::of(Command::Undo, "Takes back the last edit")
            .keys(&["Ctrl+Z"])
            .key_rules(|rules| rules.repeats = true)
            .icon("undo-2")
            .menu("Edit", 0)
            .menu(menu::TOOLBAR, 1)
            .enabled(|session| session.history().undo_depth() > 0)
            .try_run(EditorSession::undo),
        CommandEntry::of(Command::Redo, "Makes an undone edit again")
            .keys(&["Ctrl+Shift+Z", "Ctrl+Y"])
            .key_rules(|rules| rules.repeats = true)
            .icon("redo-2")
            .menu("Edit", 0)
            .menu(menu::TOOLBAR, 1)
            .enabled(|session| session.history().redo_depth() > 0)
            .try_run(EditorSession::redo),
    ]
}

fn copies() -> Vec<CommandEntry> {
    let entries = [
        CommandEntry::of(Command::Cut, "Moves the selection to the clipboard")
            .keys(&["Ctrl+X"])
            .icon("scissors")
            .needs_selection()
            .try_run(cut),
        CommandEntry::of(Command::Copy, "Copies the selection to the clipboard")
            .keys(&["Ctrl+C"])
            .icon("copy")
            .needs_selection()
            .try_run(EditorSession::copy_selection),
        CommandEntry::of(Command::Paste, "Adds what is on the clipboard")
            .keys(&["Ctrl+V"])
            .icon("clipboard-paste")
            .menu(menu::VIEWPORT_BACKGROUND, 2)
            .menu(menu::HIERARCHY_BACKGROUND, 2)
            .try_run_at(paste),
        CommandEntry::of(Command::Duplicate, "Copies the selection in place")
            .keys(&["Ctrl+D"])
            .icon("copy-plus")
            .needs_selection()
            .try_run(|session| session.duplicate_numbered(session.selected())),
    ];
    entries.map(|entry| entry.menu("Edit", 1).menu(menu::VIEWPORT, 2).menu(menu::HIERARCHY, 2)).into()
}

fn removal() -> Vec<CommandEntry> {
    let rename = CommandEntry::of_host(Command::Rename, "Renames the active entity in its row")
        .keys(&["F2"])
        .icon("text-cursor-input")
        .menu("Edit", 2)
        .menu(menu::HIERARCHY, 2)
        .needs_selection();

    let mut delete = CommandEntry::of(Command::Delete, "Deletes the selection with its descendants")
        .keys(&["Delete", "Backspace"])
        .icon("trash")
        .menu("Edit", 2)
        .menu(menu::VIEWPORT, 3)
        .menu(menu::HIERARCHY, 9)
        .needs_selection()
        .try_run(|session| session.delete_selection(DeletePolicy::Subtree));
    delete.question = Some(|session| ask_to_delete(session, Command::Delete, DeletePolicy::Subtree));

    let mut dissolve = CommandEntry::of(Command::DeleteKeepingChildren, "Deletes the selection; its children move up")
        .keys(&["Shift+Delete"])
        .menu("Edit", 2)
        .menu(menu::HIERARCHY, 9)
        .needs_selection()
        .try_run(|session| session.delete_selection(DeletePolicy::ReparentChildren));
    dissolve.question =
        Some(|session| ask_to_delete(session, Command::DeleteKeepingChildren, DeletePolicy::ReparentChildren));

    vec![rename, delete, dissolve]
}

fn arrangement() -> Vec<CommandEntry> {
    let entries = [
        CommandEntry::of(Command::Group, "Puts the selection under a new group")
            .keys(&["Ctrl+G"])
            .icon("group")
            .menu(menu::HIERARCHY, 4)
            .try_run(EditorSession::group_selection),
        CommandEntry::of(Command::Ungroup, "Replaces the selected groups with their members")
            .keys(&["Ctrl+Shift+G"])
            .icon("ungroup")
            .menu(menu::HIERARCHY, 4)
            .try_run(|session| session.apply(Operation::Ungroup(session.selected()))),
        CommandEntry::of(Command::DropToFloor, "Sets the selection down on what is below it")
            .keys(&["End"])
            .icon("arrow-down-to-line")
            .menu(menu::TOOLBAR, 4)
            .try_run(EditorSession::drop_to_floor),
    ];
    entries.map(|entry| entry.menu("Edit", 3).menu(menu::VIEWPORT, 4).needs_selection()).into()
}

fn flags() -> Vec<CommandEntry> {
    vec![
        CommandEntry::of(Command::ToggleHidden, "Switches the selection off in the level itself, or on again")
            .icon("power")
            .menu("Edit", 4)
            .needs_selection()
            .try_run(|session| session.toggle_flag("active")),
        CommandEntry::of(Command::ShowAll, "Switches on every entity that is off in the level itself")
            .try_run(EditorSession::show_all),
        CommandEntry::of(Command::ToggleLocked, "Keeps the selection from being picked, or frees it")
            .keys(&["K"])
            .icon("lock")
            .menu("Edit", 4)
            .menu(menu::VIEWPORT, 5)
            .menu(menu::HIERARCHY, 5)
            .needs_selection()
            .try_run(|session| session.toggle_flag("locked")),
    ]
}

fn cut(session: &mut EditorSession) -> Result<(), SessionError> {
    session.copy_selection()?;
    session.delete_selection(DeletePolicy::Subtree)?;
    Ok(())
}

/// Only the host can read the clipboard.
fn paste(session: &mut EditorSession, site: Site) -> Result<(), SessionError> {
    match site {
        Site::Viewport(at) => session.request(Request::PasteAt(at)),
        _ => session.request(Request::Host(Command::Paste)),
    }
    Ok(())
}

fn ask_to_delete(session: &EditorSession, command: Command, policy: DeletePolicy) -> Option<Request> {
    let entities = session.deletion_to_confirm(policy)?;
    Some(Request::Confirm { command, entities })
}
