//! The options of an export, as ops take them, and the op that has one follow each save.

use std::path::PathBuf;

use maquette_interchange::{Engine, ExportOptions};
use maquette_project::SaveExport;
use maquette_session::commands::{CommandEntry, Reply};
use maquette_session::{EditorSession, SessionError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("export_on_save", export_on_save)]
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum EngineName {
    Bevy,
    Godot,
}

pub(super) fn options(
    engine: Option<EngineName>,
    merge_brushes: Option<bool>,
    separate_files: Option<bool>,
) -> ExportOptions {
    let mut options = ExportOptions::default();
    options.engine = engine.map(|name| match name {
        EngineName::Bevy => Engine::Bevy,
        EngineName::Godot => Engine::Godot,
    });
    options.merge_brushes = merge_brushes.unwrap_or(false);
    options.separate_files = separate_files.unwrap_or(false);
    options
}

/// Has [each later save](engines.md#on-every-save) of this scene export it too, and notes that in the project's file.
/// With no `path`, ends that.
#[derive(Deserialize, JsonSchema)]
struct ExportOnSaveOp {
    path: Option<PathBuf>,
    #[serde(rename = "for")]
    engine: Option<EngineName>,
    merge_brushes: Option<bool>,
    separate_files: Option<bool>,
}

fn export_on_save(session: &mut EditorSession, op: ExportOnSaveOp) -> Reply {
    let options = options(op.engine, op.merge_brushes, op.separate_files);
    if op.path.is_none() && options != ExportOptions::default() {
        return Err("an export needs a path".into());
    }
    let export = op.path.map(|path| SaveExport::new(&path, options)).transpose().map_err(SessionError::from)?;
    session.set_export_on_save(export.as_ref())?;
    Ok(Value::Null)
}
