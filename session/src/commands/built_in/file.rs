//! Commands that open, save and leave. Most need a dialog, so the host carries them out.

use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::commands::released::Command;
use crate::{EditorSession, PlayState, Request, SessionError};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::of_host(Command::New, "Starts an empty scene")
            .keys(&["Ctrl+N"])
            .icon("file-plus")
            .menu("File", 0),
        CommandEntry::of_host(Command::Open, "Opens a scene or a model")
            .keys(&["Ctrl+O"])
            .icon("folder-open")
            .menu("File", 0)
            .menu(menu::TOOLBAR, 0),
        CommandEntry::of(Command::Save, "Saves the scene, asking for a name if it has none")
            .keys(&["Ctrl+S"])
            .key_rules(|rules| rules.while_walking = true)
            .icon("save")
            .menu("File", 1)
            .menu(menu::TOOLBAR, 0)
            .try_run(save),
        CommandEntry::of_host(Command::SaveAs, "Saves the scene under another name")
            .keys(&["Ctrl+Shift+S"])
            .enabled(|session| !session.is_editing_prefab())
            .menu("File", 1),
        CommandEntry::of(Command::RevertToSaved, "Drops the unsaved edits, and reads the file again")
            .icon("rotate-ccw")
            .menu("File", 1)
            .enabled(can_revert)
            .try_run(EditorSession::revert_to_saved),
        CommandEntry::of_host(Command::Import, "Adds an instance of a model or a scene file")
            .keys(&["Ctrl+I"])
            .icon("import")
            .menu("File", 2)
            .menu("Add", 2)
            .menu(menu::HIERARCHY_BACKGROUND, 2),
        CommandEntry::of_host(Command::Export, "Writes the scene in another format")
            .keys(&["Ctrl+E"])
            .icon("share")
            .menu("File", 2),
        CommandEntry::new("add_starter_kit", "Add the Starter Kit")
            .summary("Copies a few prefabs to begin with into the scene's project")
            .icon("package-plus")
            .menu("File", 2)
            .enabled(|session| session.origin().is_some_and(|file| !session.is_on_shelf(file)))
            .try_run(EditorSession::add_starter_kit),
        CommandEntry::of_host(Command::Quit, "Closes the editor").keys(&["Ctrl+Q"]).menu("File", 99),
        CommandEntry::of_host(Command::Palette, "Searches every command")
            .keys(&["Ctrl+P", "Ctrl+Shift+P"])
            .icon("search")
            .menu("Window", 9),
    ]
}

fn save(session: &mut EditorSession) -> Result<(), SessionError> {
    if session.path().is_some() {
        return session.save(None);
    }
    session.request(Request::Host(Command::Save));
    Ok(())
}

fn can_revert(session: &EditorSession) -> bool {
    session.play_state() == PlayState::Editing && session.origin().is_some() && session.is_dirty()
}
