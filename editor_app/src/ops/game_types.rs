//! Ops on the component types that a game describes in files.

use std::path::{Path, PathBuf};

use maquette_scene::file::{normalize, real_path};
use maquette_scene::{ComponentType, SceneRead};
use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Entities, Reply};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("load_types", load_types),
        CommandEntry::op("fetch_types", fetch_types),
        CommandEntry::op("unload_types", unload_types),
        CommandEntry::op("type_files", type_files),
        CommandEntry::op("fit_to_types", fit_to_types),
    ]
}

fn describe((path, components): (&Path, &[ComponentType])) -> Value {
    json!({ "path": path.to_string_lossy(), "components": Vec::from_iter(components.iter().map(ComponentType::name)) })
}

/// Loads [a game's component types](game-data.md) from a JSON Schema, or from a saved reply of Bevy's
/// `registry.schema`. The project remembers the file. Replies with `components`: the names that `add_component` now takes.
#[derive(Deserialize, JsonSchema)]
struct LoadTypesOp {
    path: PathBuf,
}

fn load_types(session: &mut EditorSession, op: LoadTypesOp) -> Reply {
    Ok(json!({ "components": session.load_types(&op.path)? }))
}

/// Asks a running Bevy game for its types, saves them, and loads them. Replies with `path` and `components`.
#[derive(Deserialize, JsonSchema)]
struct FetchTypesOp {
    /// `127.0.0.1:15702` unless the game has changed it
    address: String,
    /// where to save them, in place of the project's `bevy.types.json`
    path: Option<PathBuf>,
}

fn fetch_types(session: &mut EditorSession, op: FetchTypesOp) -> Reply {
    let saved = session.fetch_types(&op.address, op.path.as_deref())?;
    session.finish_tasks()?;
    let saved = real_path(&normalize(&saved));
    Ok(session.type_files().find(|(path, _)| *path == saved).map(describe).unwrap_or_default())
}

/// Drops the types of a file, and has the project forget it. Their data stays.
#[derive(Deserialize, JsonSchema)]
struct UnloadTypesOp {
    path: PathBuf,
}

fn unload_types(session: &mut EditorSession, op: UnloadTypesOp) -> Reply {
    session.unload_types(&op.path)?;
    Ok(Value::Null)
}

/// Replies with `files`: `[{path, components}]`, the files of types that are loaded.
#[derive(Deserialize, JsonSchema)]
struct TypeFilesOp {}

fn type_files(session: &mut EditorSession, _: TypeFilesOp) -> Reply {
    Ok(json!({ "files": Vec::from_iter(session.type_files().map(describe)) }))
}

/// Makes a game's data [fit its changed types](game-data.md#when-a-type-changes). Replies with `changed`: how many
/// components.
#[derive(Deserialize, JsonSchema)]
struct FitToTypesOp {
    /// by default, all
    entities: Option<Entities>,
    /// only this one
    component: Option<String>,
}

fn fit_to_types(session: &mut EditorSession, op: FitToTypesOp) -> Reply {
    let scene = session.scene();
    let entities = match op.entities {
        Some(entities) => entities.or_selection(session)?,
        None => scene.game_component_owners().map(|id| scene.uuid(id)).collect(),
    };
    Ok(json!({ "changed": session.fit_to_types(&entities, op.component.as_deref())? }))
}
