//! Ops that compare the scene with another version, and resolve a merge's conflicts.

use std::path::PathBuf;

use maquette_merge::{Change, ron_to_json};
use maquette_scene::file::{Conflict, Dispute};
use maquette_session::commands::{CommandEntry, OpHost, Reply};
use maquette_session::{EditorSession, PlayState, Side};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::choice::{Choice, Words};
use super::headless::Headless;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("compare", compare),
        CommandEntry::op("conflicts", conflicts),
        CommandEntry::op("resolve", resolve),
    ]
}

/// Compares the scene with a file or a commit. Replies with `with`, and with `changes` as
/// [`diff --json`](merging.md#diff) gives them. With no argument it reports the comparison that is under way, which the
/// command `stop_comparing` ends.
#[derive(Deserialize, JsonSchema)]
struct CompareOp {
    /// a scene file
    path: Option<PathBuf>,
    /// such as `HEAD`
    commit: Option<String>,
}

fn compare(session: &mut EditorSession, op: CompareOp) -> Reply {
    if session.play_state() != PlayState::Editing {
        return Err("comparing rests during Play; stop first".into());
    }
    match (op.path, op.commit) {
        (Some(_), Some(_)) => return Err("give \"path\" or \"commit\", not both".into()),
        (Some(path), None) => session.compare_with_file(&path),
        (None, Some(revision)) => session.compare_with_commit(&revision)?,
        (None, None) => {}
    }
    session.finish_tasks()?;
    let comparison = session.comparison().ok_or("nothing is being compared; give \"path\" or \"commit\"")?;
    let changes = comparison.changes(session.scene())?;
    Ok(json!({ "with": session.compared_with(), "changes": Vec::from_iter(changes.iter().map(Change::to_json)) }))
}

/// Replies with `current`, and `conflicts`: `[{uuid, name, cause, values}]`, each value being
/// `{uuid, field, base, ours, theirs}`. A side that lacks the value is left out.
#[derive(Deserialize, JsonSchema)]
struct ConflictsOp {
    /// an index to make current, select and frame
    show: Option<usize>,
}

fn conflicts(host: &mut Headless, op: ConflictsOp) -> Reply {
    if let Some(index) = op.show {
        host.session().show_conflict(index)?;
        host.serve_requests()?;
    }
    let session = host.session();
    let conflicts: Vec<_> = session.authored_scene().conflicts().map(|conflict| describe(conflict)).collect();
    Ok(json!({ "conflicts": conflicts, "current": session.current_conflict() }))
}

fn describe(conflict: &Conflict) -> Value {
    let mut values = Vec::new();
    for Dispute { entity, field, base, ours, theirs, .. } in &conflict.values {
        let mut value = json!({ "uuid": entity, "field": field });
        for (side, text) in [("base", base), ("ours", ours), ("theirs", theirs)] {
            if let Some(text) = text {
                value[side] = ron_to_json(text);
            }
        }
        values.push(value);
    }
    json!({ "uuid": conflict.entity(), "name": conflict.name, "cause": conflict.cause, "values": values })
}

/// Takes a side, as one undo step. Replies with `remaining`. With `all`, a conflict that no longer fits the scene
/// stays, with a warning.
#[derive(Deserialize, JsonSchema)]
struct ResolveOp {
    side: Choice<Side>,
    /// an index; the current one
    conflict: Option<usize>,
    all: Option<bool>,
}

impl Words for Side {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("ours", Self::Ours), ("theirs", Self::Theirs)]
    }
}

fn resolve(session: &mut EditorSession, op: ResolveOp) -> Reply {
    let current = session.current_conflict().ok_or("there is no conflict to resolve")?;
    match (op.conflict, op.all.unwrap_or(false)) {
        (Some(_), true) => return Err("give \"conflict\" or \"all\", not both".into()),
        (None, true) => session.resolve_all_conflicts(op.side.0)?,
        (index, false) => session.resolve_conflict(index.unwrap_or(current), op.side.0)?,
    }
    session.finish_tasks()?;
    Ok(json!({ "remaining": session.scene().conflicts().len() }))
}
