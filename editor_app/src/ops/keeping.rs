//! Ops that list what Play has changed, and choose among that.

use maquette_scene::Uuid;
use maquette_session::commands::{CommandEntry, Refusal, Reply};
use maquette_session::{EditorSession, PlayChange};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![CommandEntry::op("play_changes", play_changes)]
}

/// Replies with what Play has changed, as `changes`: `[{kind, entity, name, field, before, after}]`. The kinds are
/// `field`, `added_component`, `removed_component`, `place`, `created`, `deleted`, `grid`, `layers`, `environment`, and
/// `material`, whose `entity` is the material's id.
#[derive(Deserialize, JsonSchema)]
struct PlayChangesOp {}

fn play_changes(session: &mut EditorSession, _: PlayChangesOp) -> Reply {
    let describe = |PlayChange { kind, subject, name, field, before, after, .. }| json!({ "kind": kind, "entity": subject, "name": name, "field": field, "before": before, "after": after });
    Ok(json!({ "changes": Vec::from_iter(session.play_changes()?.into_iter().map(describe)) }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChangeFilter {
    entity: Option<String>,
    field: Option<String>,
}

impl ChangeFilter {
    /// The indices of the changes that it names.
    fn matches(&self, changes: &[PlayChange]) -> Result<Vec<usize>, Refusal> {
        let uuid = self.entity.as_deref().and_then(|entity| Uuid::try_parse(entity).ok());
        let is_named = |change: &PlayChange| {
            self.entity.as_ref().is_none_or(|entity| uuid == Some(change.subject) || *entity == change.name)
        };
        let is_at_field = |change: &PlayChange| {
            let rest = self.field.as_deref().map_or(Some(""), |field| change.field.strip_prefix(field));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let found =
            Vec::from_iter((0..changes.len()).filter(|&at| is_named(&changes[at]) && is_at_field(&changes[at])));

        let entity = self.entity.as_ref().map_or("any entity".to_owned(), |entity| format!("\"{entity}\""));
        if self.entity.is_some() && found.iter().any(|&at| changes[at].subject != changes[found[0]].subject) {
            return Err(format!("the name {entity} is ambiguous, so give a UUID").into());
        }
        match (&self.entity, &self.field) {
            (_, Some(field)) if found.is_empty() => Err(format!("Play has not changed {field} of {entity}").into()),
            (Some(_), None) if found.is_empty() => Err(format!("Play has not changed {entity}").into()),
            _ => Ok(found),
        }
    }
}

/// Stops, and keeps each change that any of the filters names.
pub(super) fn stop_keeping(session: &mut EditorSession, filters: &[ChangeFilter]) -> Result<(), Refusal> {
    let changes = session.play_changes()?;
    let mut is_kept = vec![false; changes.len()];
    for filter in filters {
        for index in filter.matches(&changes)? {
            is_kept[index] = true;
        }
    }
    let kept = changes.into_iter().zip(is_kept).filter_map(|(change, is_kept)| is_kept.then_some(change));
    session.stop_keeping_changes(&Vec::from_iter(kept))?;
    Ok(())
}
