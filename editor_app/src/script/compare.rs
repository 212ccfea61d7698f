//! Ops that compare the scene with another version, and resolve a merge's conflicts.

use std::path::PathBuf;

use maquette_merge::{Change, ron_to_json};
use maquette_scene::file::{Conflict, Dispute};
use maquette_session::Side;
use serde_json::{Value, json};

use super::{Arguments, Op, Reply, Script};

pub(super) const OPS: &[Op] = &[
    ("compare", &["path", "commit"], compare),
    ("conflicts", &["show"], conflicts),
    ("resolve", &["side", "conflict", "all"], resolve),
];

fn compare(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    if session.play_state() != maquette_session::PlayState::Editing {
        return Err("comparing rests during Play; stop first".into());
    }
    match (arguments.get::<PathBuf>("path")?, arguments.get("commit")?) {
        (Some(_), Some(_)) => return Err("give \"path\" or \"commit\", not both".into()),
        (Some(path), None) => session.compare_with_file(&path),
        (None, Some(revision)) => session.compare_with_commit(revision)?,
        (None, None) => {}
    }
    session.finish_tasks()?;
    let comparison = session.comparison().ok_or("nothing is being compared; give \"path\" or \"commit\"")?;
    let changes = comparison.changes(session.scene())?;
    Ok(json!({ "with": session.compared_with(), "changes": Vec::from_iter(changes.iter().map(Change::to_json)) }))
}

fn conflicts(script: &mut Script, arguments: &Arguments) -> Reply {
    if let Some(index) = arguments.get("show")? {
        script.session().show_conflict(index)?;
        script.serve_requests()?;
    }
    let session = script.session();
    let conflicts: Vec<_> = session.authored_scene().conflicts().map(|conflict| describe(conflict)).collect();
    Ok(json!({ "conflicts": conflicts, "current": session.current_conflict() }))
}

fn describe(conflict: &Conflict) -> Value {
    let value = |Dispute { entity, field, base, ours, theirs, .. }: &Dispute| {
        let mut json = json!({ "uuid": entity, "field": field });
        for (side, text) in [("base", base), ("ours", ours), ("theirs", theirs)] {
            text.iter().for_each(|text| json[side] = ron_to_json(text));
        }
        json
    };
    let values: Vec<_> = conflict.values.iter().map(value).collect();
    json!({ "uuid": conflict.entity(), "name": conflict.name, "cause": conflict.cause, "values": values })
}

fn resolve(script: &mut Script, arguments: &Arguments) -> Reply {
    let side = arguments.need_choice("side", [("ours", Side::Ours), ("theirs", Side::Theirs)])?;
    let session = script.session();
    let current = session.current_conflict().ok_or("there is no conflict to resolve")?;
    match (arguments.get("conflict")?, arguments.get("all")?.unwrap_or(false)) {
        (Some(_), true) => return Err("give \"conflict\" or \"all\", not both".into()),
        (None, true) => session.resolve_all_conflicts(side)?,
        (index, false) => session.resolve_conflict(index.unwrap_or(current), side)?,
    }
    session.finish_tasks()?;
    Ok(json!({ "remaining": session.scene().conflicts().len() }))
}
