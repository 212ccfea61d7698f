//! Ops that open, save and import.

use std::path::{Path, PathBuf};

use maquette_interchange::{Abilities, ExportOptions, Progress};
use maquette_session::commands::{CommandEntry, EntityName, Reply, Vector2};
use maquette_session::{EditorSession, ImportOptions, PlayState, SessionError, Severity};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::exports::{self, EngineName};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("new", new),
        CommandEntry::op("demo", open_demo),
        CommandEntry::op("open", open),
        CommandEntry::op("reload", reload),
        CommandEntry::op("save", save),
        CommandEntry::op("import", import),
        CommandEntry::op("place", place),
    ]
}

/// Starts an empty scene.
#[derive(Deserialize, JsonSchema)]
struct NewOp {}

fn new(session: &mut EditorSession, _: NewOp) -> Reply {
    session.new_scene();
    Ok(Value::Null)
}

/// Opens the demo level. Saving it also copies [the starter kit](project.md#the-starter-kit).
#[derive(Deserialize, JsonSchema)]
struct DemoOp {}

fn open_demo(session: &mut EditorSession, _: DemoOp) -> Reply {
    session.open_demo()?;
    Ok(Value::Null)
}

/// Opens a file. Replies with `recoverable`: how many unsaved edits the recovery log holds. With `recover` they are
/// applied, and [merged](recovery.md#after-a-crash) with the file if that has changed or moved since. With `recover`
/// and no `path`, the same for the latest untitled scene.
#[derive(Deserialize, JsonSchema)]
struct OpenOp {
    path: Option<PathBuf>,
    recover: Option<bool>,
    /// for a `.map`, 32 by default
    units_per_metre: Option<f64>,
}

fn open(session: &mut EditorSession, op: OpenOp) -> Reply {
    match op.path {
        Some(path) => {
            check_units(session, &path, op.units_per_metre)?;
            session.open_scaled(&path, op.units_per_metre);
            session.finish_tasks()?;
        }
        // With no path there is only an untitled scene to recover.
        None if op.recover.is_some() => {
            session.new_scene();
            session.find_unsaved();
        }
        None => return Err("\"path\" is missing".into()),
    }
    Ok(json!({ "recoverable": answer_recovery(session, op.recover == Some(true))? }))
}

/// Refuses a scale for a file that would ignore it.
fn check_units(session: &EditorSession, path: &Path, units_per_metre: Option<f64>) -> Result<(), String> {
    if units_per_metre.is_some() && !session.formats().supports(path, Abilities::UNITS) {
        let endings = session.formats().endings(Abilities::UNITS).join(", ");
        return Err(format!("\"units_per_metre\" is only for {endings} files"));
    }
    Ok(())
}

/// Recovers the unsaved edits that are on offer, or leaves them for another time, and returns how many they are.
pub(super) fn answer_recovery(session: &mut EditorSession, recover: bool) -> Result<usize, SessionError> {
    let edits = session.recoverables().map(|(_, unsaved)| unsaved.edits()).sum();
    if recover {
        session.recover();
    }
    session.postpone_recoverable();
    session.finish_tasks()?;
    Ok(edits)
}

/// Takes in [changes](recovery.md#when-the-file-changes) to the scene's file and to all that it uses, as the window
/// does by itself. Unsaved edits are merged, and clashes become `conflicts`. Fails if the file can't be read. The
/// command `revert_to_saved` also drops the edits.
#[derive(Deserialize, JsonSchema)]
struct ReloadOp {}

fn reload(session: &mut EditorSession, _: ReloadOp) -> Reply {
    if session.play_state() != PlayState::Editing {
        session.notify(Severity::Warning, "changes to the files are taken in when Play stops");
    }
    session.reload();
    session.finish_tasks()?;
    Ok(Value::Null)
}

/// Saves the scene. Refuses a file that someone else has changed, unless `overwrite` is true. A path in another format,
/// such as `.glb`, `.gltf` or `.luth`, exports, and the scene stays dirty. Without `overwrite`, that warns if it has
/// replaced a model that the scene has copies of. The other arguments are [options of an export](engines.md#options).
#[derive(Deserialize, JsonSchema)]
struct SaveOp {
    path: Option<PathBuf>,
    overwrite: Option<bool>,
    #[serde(rename = "for")]
    engine: Option<EngineName>,
    selection_only: Option<bool>,
    merge_brushes: Option<bool>,
    separate_files: Option<bool>,
}

fn save(session: &mut EditorSession, op: SaveOp) -> Reply {
    let mut options = exports::options(op.engine, op.merge_brushes, op.separate_files);
    options.only = (op.selection_only == Some(true)).then(|| session.selected());
    match (op.path.as_deref(), op.overwrite == Some(true)) {
        (Some(path), true) => session.export_over(path, options)?,
        (Some(path), false) => session.export(path, options)?,
        (None, _) if options != ExportOptions::default() => return Err("an export needs a path".into()),
        (None, true) => session.overwrite(None)?,
        (None, false) => session.save(None)?,
    }
    session.finish_tasks()?;
    Ok(Value::Null)
}

/// Adds a model, and leaves the selection alone. Replies with `root`: a new entity with one descendant for each node.
#[derive(Deserialize, JsonSchema)]
struct ImportOp {
    path: PathBuf,
    parent: Option<EntityName>,
    group: Option<bool>,
    numbered: Option<bool>,
    /// for a `.map`, 32 by default
    units_per_metre: Option<f64>,
}

fn import(session: &mut EditorSession, op: ImportOp) -> Reply {
    let mut options = ImportOptions::default();
    options.parent = EntityName::optional_uuid(op.parent, session)?;
    options.group = op.group.unwrap_or(false);
    options.numbered = op.numbered.unwrap_or(false);
    check_units(session, &op.path, op.units_per_metre)?;
    let formats = session.formats().with_units_per_metre(op.units_per_metre);
    let model = formats.load_model_for(&op.path, session.scene().registry(), &Progress::new())?;
    Ok(json!({ "root": session.add_model(&model, options)? }))
}

/// Sets a model or a scene file down, as a group, on the surface at a window position or else on the grid, and selects
/// it. It follows the gizmo's snapping. Replies with `root`.
#[derive(Deserialize, JsonSchema)]
struct PlaceOp {
    path: PathBuf,
    at: Vector2,
    /// degrees
    yaw: Option<f32>,
    /// an instance, as the window makes, in place of a plain copy
    link: Option<bool>,
}

fn place(session: &mut EditorSession, op: PlaceOp) -> Reply {
    let yaw = op.yaw.unwrap_or(0.0);
    session.viewport_at(op.at.0).pixel_at(op.at.0)?;
    if !yaw.is_finite() {
        return Err("\"yaw\" is too large".into());
    }
    if op.link == Some(true) {
        session.start_placing_linked(&op.path);
    } else {
        session.start_placing(&op.path);
    }
    session.finish_tasks().inspect_err(|_| session.stop_placing())?;
    session.turn_placing(yaw);
    session.place_at(op.at.0);
    session.stop_placing();
    Ok(json!({ "root": session.selected().first() }))
}
