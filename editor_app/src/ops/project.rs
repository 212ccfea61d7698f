//! Ops on the project and its files.

use std::path::PathBuf;

use maquette_interchange::Progress;
use maquette_project::{PathChange, ProjectFile};
use maquette_scene::SceneRead;
use maquette_scene::file::{PROJECT_FILE, normalize};
use maquette_session::commands::{CommandEntry, Reply};
use maquette_session::{EditorSession, Severity};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("create_project", create_project),
        CommandEntry::op("project_root", project_root),
        CommandEntry::op("uses", uses),
        CommandEntry::op("move_file", move_file),
        CommandEntry::op("missing_files", missing_files),
        CommandEntry::op("relink", relink),
    ]
}

/// JSON can't hold a path that is not Unicode.
fn text(path: impl AsRef<std::path::Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}

/// Makes a folder the root of a [project](project.md), unless it is one. Replies with `file`: the one that marks it.
#[derive(Deserialize, JsonSchema)]
struct CreateProjectOp {
    folder: PathBuf,
}

fn create_project(_: &mut EditorSession, op: CreateProjectOp) -> Reply {
    Ok(json!({ "file": text(ProjectFile::create(&normalize(&op.folder))?.path()) }))
}

/// Replies with `root`: the top folder of the scene's project, or null; and `marked`: whether a project file says so,
/// and not just git.
#[derive(Deserialize, JsonSchema)]
struct ProjectRootOp {}

fn project_root(session: &mut EditorSession, _: ProjectRootOp) -> Reply {
    let root = session.project_root();
    let is_marked = root.as_ref().is_some_and(|root| root.join(PROJECT_FILE).is_file());
    Ok(json!({ "root": root.map(text), "marked": is_marked }))
}

/// Finds what uses a file, or anything in a folder. Replies with `entities`: those of the open scene; and `files`:
/// `[{path, through}]`, the project's saved scenes and its models. `through` is the prefab or model in between, or
/// null. A scene that can't be read and may be among them is a warning.
#[derive(Deserialize, JsonSchema)]
struct UsesOp {
    path: PathBuf,
    /// also select them
    select: Option<bool>,
}

fn uses(session: &mut EditorSession, op: UsesOp) -> Reply {
    let path = normalize(&op.path);
    let found = session.project_search(Some(&path)).users_of(&path, &Progress::new())?;
    for fault in found.unreadable {
        session.notify(Severity::Warning, fault);
    }
    if op.select == Some(true) {
        session.select_uses(&path);
    }
    let entities = Vec::from_iter(session.entities_using(&path).into_iter().map(|id| session.scene().uuid(id)));
    let files =
        found.users.into_iter().map(|user| json!({ "path": text(user.path), "through": user.through.map(text) }));
    Ok(json!({ "entities": entities, "files": Vec::from_iter(files) }))
}

/// [Moves or renames](project.md#moving-and-renaming) a file or a folder, and mends every scene that this concerns, or
/// changes nothing. It is no undo step. Replies with `scenes`: those that were mended; and `along`: the new paths of
/// the files that a model took with it.
#[derive(Deserialize, JsonSchema)]
struct MoveFileOp {
    from: PathBuf,
    /// the whole new path
    to: PathBuf,
}

fn move_file(session: &mut EditorSession, op: MoveFileOp) -> Reply {
    let plan = session.move_file(&normalize(&op.from), &op.to)?;
    session.finish_tasks()?;
    let scenes = Vec::from_iter(plan.scenes.iter().map(|scene| text(&scene.path)));
    let moved_along = plan.changes[1..].iter().map(|change| text(change.to()));
    let along = Vec::from_iter(moved_along.chain(plan.copies.iter().map(text)));
    Ok(json!({ "scenes": scenes, "along": along }))
}

/// Replies with `files`: `[{path, suggestions: [{path, reason}]}]`, those that the scene uses and that are not there or
/// lack what it wants, with where each may be now, the likeliest first.
#[derive(Deserialize, JsonSchema)]
struct MissingFilesOp {}

fn missing_files(session: &mut EditorSession, _: MissingFilesOp) -> Reply {
    let mut missing = session.missing_files();
    if !missing.is_empty() {
        session.project_search(None).suggest(&mut missing, &Progress::new())?;
    }
    let mut files = Vec::new();
    for file in missing {
        let suggestions = file.suggestions.iter();
        let suggestions =
            suggestions.map(|found| json!({ "path": text(&found.path), "reason": found.evidence.label() }));
        files.push(json!({ "path": text(&file.path), "suggestions": Vec::from_iter(suggestions) }));
    }
    Ok(json!({ "files": files }))
}

/// Makes the scene and its prefabs use another file or folder in place of one, as one undo step, and loads it. Replies
/// with `files`: those that were replaced; and `scenes`: the others that `everywhere` has mended.
#[derive(Deserialize, JsonSchema)]
struct RelinkOp {
    from: PathBuf,
    /// both files, or both folders
    to: PathBuf,
    /// also rewrite the project's other scenes, which undo leaves mended
    everywhere: Option<bool>,
}

fn relink(session: &mut EditorSession, op: RelinkOp) -> Reply {
    let changes = [PathChange::new(&op.from, &op.to)];
    let (files, scenes) = match op.everywhere {
        Some(true) => session.relink_everywhere(&changes)?,
        _ => (session.relink(&changes)?, Vec::new()),
    };
    session.finish_tasks()?;
    let [files, scenes] = [files, scenes].map(|paths| Vec::from_iter(paths.iter().map(text)));
    Ok(json!({ "files": files, "scenes": scenes }))
}
