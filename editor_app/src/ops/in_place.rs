//! Editing a prefab in place.

use maquette_scene::SceneRead;
use maquette_scene::file::FileError;
use maquette_session::commands::{CommandEntry, EntityName, Reply, menu};
use maquette_session::{Command, EditorSession, PlayState, SessionError, Severity};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::new("edit_prefab", "Edit Prefab")
            .summary("Opens the selected instance's prefab where it stands")
            .keys(&["O"])
            .icon("square-pen")
            .in_prefab_menus(0)
            .enabled(has_an_instance_selected)
            .try_run(edit_selected)
            .with_op(edit_prefab),
        CommandEntry::new("close_prefab", "Save and Close Prefab")
            .summary("Saves the prefab that is being edited, and goes back out of it")
            .keys(&["Shift+O"])
            .icon("check")
            .in_prefab_menus(0)
            .menu(menu::VIEWPORT_BACKGROUND, 9)
            .menu(menu::HIERARCHY_BACKGROUND, 9)
            .enabled(EditorSession::is_editing_prefab)
            .try_run(save_and_close)
            .with_op(close_prefab),
    ]
}

fn has_an_instance_selected(session: &EditorSession) -> bool {
    let active = session.selection().active(session.scene());
    session.play_state() == PlayState::Editing && active.is_some_and(|id| session.scene().instance_of(id).is_some())
}

fn edit_selected(session: &mut EditorSession) -> Result<(), SessionError> {
    let Some(active) = session.selection().active(session.scene()) else { return Ok(()) };
    session.edit_prefab(session.scene().uuid(active))
}

fn save_and_close(session: &mut EditorSession) -> Result<(), SessionError> {
    match session.close_prefab(true) {
        // A plain save asks the user what to do about that.
        Err(SessionError::File(FileError::ChangedOnDisk { .. })) => session.run(Command::Save),
        result => result,
    }
}

/// Opens the prefab of an instance [where that stands](prefabs.md#editing-in-place). Every op then works on the
/// prefab's own entities, and `save` saves it. Replies with its `path`, and with `recoverable` as `open` does.
#[derive(Deserialize, JsonSchema)]
struct EditPrefabOp {
    /// any entity of the instance
    entity: EntityName,
    recover: Option<bool>,
}

fn edit_prefab(session: &mut EditorSession, op: EditPrefabOp) -> Reply {
    let entity = op.entity.uuid(session)?;
    session.edit_prefab(entity)?;
    session.finish_tasks()?;
    let recoverable = super::files::answer_recovery(session, op.recover == Some(true))?;
    Ok(json!({ "path": session.path().map(|path| path.to_string_lossy()), "recoverable": recoverable }))
}

/// Goes back out of the prefab that is being edited. If it can't be saved, it stays open.
#[derive(Deserialize, JsonSchema)]
struct ClosePrefabOp {
    /// true unless given; false drops its unsaved edits
    save: Option<bool>,
}

fn close_prefab(session: &mut EditorSession, op: ClosePrefabOp) -> Reply {
    session.close_prefab(op.save.unwrap_or(true))?;
    // The prefab is closed, even if the level's file has meanwhile become unreadable.
    if let Err(error) = session.finish_tasks() {
        session.notify(Severity::Warning, error);
    }
    Ok(Value::Null)
}
