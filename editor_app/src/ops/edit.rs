//! Ops that change the scene. Each is one undo step.

use glam::Vec3;
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::{Anchor, Grid, Transform};
use maquette_session::commands::{CommandEntry, Entities, EntityName, Reply, Vector2, Vector3};
use maquette_session::{EditorSession, Kind, PasteOptions};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::choice::{Choice, Words, chosen};
use super::headless::{Headless, refresh_assets};
use super::json::{given, plain};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("create", create),
        CommandEntry::op("set", set),
        CommandEntry::op("add_component", add_component),
        CommandEntry::op("remove_component", remove_component),
        CommandEntry::op("rename", rename),
        CommandEntry::op("reparent", reparent),
        CommandEntry::op("duplicate", duplicate),
        CommandEntry::op("delete", delete),
        CommandEntry::op("group", group),
        CommandEntry::op("ungroup", ungroup),
        CommandEntry::op("copy", copy),
        CommandEntry::op("cut", cut),
        CommandEntry::op("paste", paste),
        CommandEntry::op("grid", grid),
        CommandEntry::op("undo", undo),
        CommandEntry::op("redo", redo),
        CommandEntry::op("history", history),
    ]
}

/// Applies an operation, for an op that has nothing to add to its reply.
fn apply(session: &mut EditorSession, operation: Operation) -> Reply {
    session.apply(operation)?;
    Ok(Value::Null)
}

/// Adds an entity, and leaves the selection alone. Replies with `uuid`.
#[derive(Deserialize, JsonSchema)]
struct CreateOp {
    name: String,
    kind: Option<Choice<Kind>>,
    parent: Option<EntityName>,
    position: Option<Vector3>,
    rotation: Option<Vector3>,
    scale: Option<Vector3>,
}

impl Words for Kind {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        Self::all().map(|kind| (kind.id(), kind))
    }
}

fn create(session: &mut EditorSession, op: CreateOp) -> Reply {
    let kind = chosen(op.kind).unwrap_or_default();
    let parent = EntityName::optional_uuid(op.parent, session)?;
    let transform = Transform {
        position: op.position.unwrap_or_default().0,
        rotation: op.rotation.unwrap_or_default().0,
        scale: op.scale.map_or(Vec3::ONE, |scale| scale.0),
    };
    let outcome = session.apply(kind.operation_under(session.scene(), parent, op.name, transform))?;
    Ok(json!({ "uuid": outcome.created.first() }))
}

/// Sets a field to `value`. Fields are paths: `name`, `position`, `position.y`, `active`, `locked`, `group`,
/// `point_light.range`, and `properties.NAME`, which null removes. In place of `value`, `multiply` and then `add`
/// change each entity's own number; in a transform, only that of the roots among them.
#[derive(Deserialize, JsonSchema)]
struct SetOp {
    entities: Entities,
    field: String,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    add: Option<f64>,
    multiply: Option<f64>,
}

fn set(session: &mut EditorSession, op: SetOp) -> Reply {
    let is_relative = op.add.is_some() || op.multiply.is_some();
    let entities = op.entities.or_selection(session)?;
    let operation = match (op.value, is_relative) {
        (Some(value), false) => Operation::SetField { entities, path: op.field, value },
        (None, true) => Operation::adjust(entities, op.field, op.multiply.unwrap_or(1.0), op.add.unwrap_or(0.0)),
        (Some(_), true) => return Err("\"add\" and \"multiply\" take the place of \"value\"".into()),
        (None, false) => return Err("\"value\" is missing".into()),
    };
    apply(session, operation)
}

/// Adds a component. Fields that `value` leaves out take their defaults.
#[derive(Deserialize, JsonSchema)]
struct AddComponentOp {
    entities: Entities,
    component: String,
    value: Option<Value>,
}

fn add_component(session: &mut EditorSession, op: AddComponentOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    apply(session, Operation::AddComponent { entities, component: op.component, value: op.value })
}

/// Removes a component.
#[derive(Deserialize, JsonSchema)]
struct RemoveComponentOp {
    entities: Entities,
    component: String,
    /// ignored, so that a line which adds can be turned round
    #[serde(rename = "value")]
    _value: Option<Value>,
}

fn remove_component(session: &mut EditorSession, op: RemoveComponentOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    apply(session, Operation::RemoveComponent { entities, component: op.component })
}

/// Renames an entity.
#[derive(Deserialize, JsonSchema)]
struct RenameOp {
    entity: EntityName,
    name: String,
}

fn rename(session: &mut EditorSession, op: RenameOp) -> Reply {
    let entity = op.entity.uuid(session)?;
    apply(session, Operation::Rename { entity, name: op.name })
}

/// Moves entities in the hierarchy. Warns where keeping the world transform would need shear.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("required" = ["parent"]))]
struct ReparentOp {
    entities: Entities,
    /// or null
    parent: Option<EntityName>,
    /// a sibling
    before: Option<EntityName>,
    /// true
    keep_world: Option<bool>,
}

fn reparent(session: &mut EditorSession, op: ReparentOp) -> Reply {
    let to = Anchor {
        parent: EntityName::optional_uuid(op.parent, session)?,
        before: EntityName::optional_uuid(op.before, session)?,
    };
    let entities = op.entities.or_selection(session)?;
    apply(session, Operation::Reparent { entities, to, keep_world: op.keep_world.unwrap_or(true) })
}

/// Copies entities in place. Replies with `roots`: the copies, which become the selection.
#[derive(Deserialize, JsonSchema)]
struct DuplicateOp {
    entities: Entities,
    numbered: Option<bool>,
}

fn duplicate(session: &mut EditorSession, op: DuplicateOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    let outcome = match op.numbered {
        Some(true) => session.duplicate_numbered(entities)?,
        _ => session.apply(Operation::Duplicate(entities))?,
    };
    Ok(json!({ "roots": outcome.created }))
}

/// Deletes entities, by default with their descendants.
#[derive(Deserialize, JsonSchema)]
struct DeleteOp {
    entities: Entities,
    policy: Option<Choice<DeletePolicy>>,
}

impl Words for DeletePolicy {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("subtree", Self::Subtree), ("reparent_children", Self::ReparentChildren)]
    }
}

fn delete(session: &mut EditorSession, op: DeleteOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    apply(session, Operation::Delete { entities, policy: chosen(op.policy).unwrap_or(DeletePolicy::Subtree) })
}

/// Puts entities under a new group. Replies with `uuid`. With no `position`, its origin is
/// [the centre, on the members' grid](selection.md#groups).
#[derive(Deserialize, JsonSchema)]
struct GroupOp {
    entities: Entities,
    name: Option<String>,
    /// in the world
    position: Option<Vector3>,
}

fn group(session: &mut EditorSession, op: GroupOp) -> Reply {
    let name = op.name.unwrap_or_else(|| "Group".to_owned());
    let entities = op.entities.or_selection(session)?;
    let outcome = match op.position {
        Some(Vector3(origin)) => session.apply(Operation::group_at(entities, name, origin))?,
        None => session.group(entities, &name)?,
    };
    Ok(json!({ "uuid": outcome.created.first() }))
}

/// Replaces groups with their members.
#[derive(Deserialize, JsonSchema)]
struct UngroupOp {
    entities: Entities,
}

fn ungroup(session: &mut EditorSession, op: UngroupOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    apply(session, Operation::Ungroup(entities))
}

/// Copies entities to the script's own clipboard. Replies with `text`.
#[derive(Deserialize, JsonSchema)]
struct CopyOp {
    entities: Entities,
}

fn copy(host: &mut Headless, op: CopyOp) -> Reply {
    let session = &mut host.editor.session;
    let entities = op.entities.or_selection(session)?;
    host.clipboard = Some(maquette_history::copy(session.scene(), &entities)?);
    Ok(json!({ "text": host.clipboard }))
}

/// Copies entities and deletes them. Replies with `text`.
#[derive(Deserialize, JsonSchema)]
struct CutOp {
    entities: Entities,
}

fn cut(host: &mut Headless, op: CutOp) -> Reply {
    let session = &mut host.editor.session;
    let entities = op.entities.or_selection(session)?;
    let text = maquette_history::copy(session.scene(), &entities)?;
    session.apply(Operation::Delete { entities, policy: DeletePolicy::Subtree })?;
    host.clipboard = Some(text);
    Ok(json!({ "text": host.clipboard }))
}

/// Adds copied entities where they were, or with `at` on the surface at that window position. Replies with `roots`.
#[derive(Deserialize, JsonSchema)]
struct PasteOp {
    /// what was last copied
    text: Option<String>,
    numbered: Option<bool>,
    at: Option<Vector2>,
}

fn paste(host: &mut Headless, op: PasteOp) -> Reply {
    let text = op.text.as_ref().or(host.clipboard.as_ref()).ok_or("nothing has been copied, so give \"text\"")?;
    let session = &mut host.editor.session;
    let mut options = PasteOptions::default();
    options.numbered = op.numbered.unwrap_or(false);
    if let Some(Vector2(at)) = op.at {
        session.viewport_at(at).pixel_at(at)?;
        refresh_assets(session)?;
        options.at = Some(at);
    }
    let outcome = session.paste_with(text, options)?;
    session.finish_tasks()?;
    Ok(json!({ "roots": outcome.created }))
}

/// Moves or turns the grid. Replies with `origin` and `rotation`.
#[derive(Deserialize, JsonSchema)]
struct GridOp {
    origin: Option<Vector3>,
    rotation: Option<Vector3>,
}

fn grid(session: &mut EditorSession, op: GridOp) -> Reply {
    let present = session.scene().grid();
    let origin = op.origin.map_or(present.origin, |origin| origin.0);
    let rotation = op.rotation.map_or(present.rotation, |rotation| rotation.0);
    let grid = Grid::new(origin, rotation);
    if grid != present {
        session.apply(Operation::SetGrid(grid))?;
    }
    Ok(json!({ "origin": plain(grid.origin), "rotation": plain(grid.rotation) }))
}

/// Takes back the last edit. Refused during a drag.
#[derive(Deserialize, JsonSchema)]
struct UndoOp {}

fn undo(session: &mut EditorSession, _: UndoOp) -> Reply {
    session.undo()?;
    // A step that relinks a file has it read.
    session.finish_tasks()?;
    Ok(Value::Null)
}

/// Makes an undone edit again. Refused during a drag.
#[derive(Deserialize, JsonSchema)]
struct RedoOp {}

fn redo(session: &mut EditorSession, _: RedoOp) -> Reply {
    session.redo()?;
    session.finish_tasks()?;
    Ok(Value::Null)
}

/// Replies with `steps` and `position`.
#[derive(Deserialize, JsonSchema)]
struct HistoryOp {
    /// undo or redo until that many steps are done
    position: Option<usize>,
}

fn history(session: &mut EditorSession, op: HistoryOp) -> Reply {
    if let Some(position) = op.position {
        session.jump_to(position)?;
        session.finish_tasks()?;
    }
    let history = session.history();
    let steps: Vec<_> = (0..).map_while(|index| history.label(index)).collect();
    Ok(json!({ "steps": steps, "position": history.undo_depth() }))
}
