//! The op that lists the scene's problems.

use maquette_scene::Warning;
use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Reply};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("problems", problems)]
}

/// Replies with `problems`: the rows of the [Problems tab](editor.md#problems), each `{kind, entity, file, text}`.
#[derive(Deserialize, JsonSchema)]
struct ProblemsOp {
    /// an index, whose entity to select and frame
    show: Option<usize>,
}

fn problems(session: &mut EditorSession, op: ProblemsOp) -> Reply {
    // Bodies catch up with edits in a frame.
    session.update(0.0);
    let problems = session.problems(0..session.problem_count());
    if let Some(index) = op.show {
        let problem = problems.get(index).ok_or_else(|| format!("there is no problem {index}"))?;
        if !problem.entity.is_some_and(|entity| session.show_entity(entity)) {
            return Err(format!("problem {index} is about no entity of the scene").into());
        }
    }
    Ok(json!({ "problems": Vec::from_iter(problems.iter().map(describe_warning)) }))
}

/// A warning as replies have it.
pub(crate) fn describe_warning(warning: &Warning) -> Value {
    let file = warning.file.as_ref().map(|file| file.to_string_lossy());
    json!({ "kind": warning.kind.name(), "entity": warning.entity, "file": file, "text": warning.text })
}
