//! Ops on layers, and on what is hidden from this user alone.

use maquette_history::Operation;
use maquette_scene::SceneRead;
use maquette_selection::SelectMode;
use maquette_session::commands::{CommandEntry, Entities, Reply};
use maquette_session::{EditorSession, LayerState};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("layers", layers),
        CommandEntry::op("create_layer", create_layer),
        CommandEntry::op("rename_layer", rename_layer),
        CommandEntry::op("delete_layer", delete_layer),
        CommandEntry::op("move_to_layer", move_to_layer),
        CommandEntry::op("select_layer", select_layer),
        CommandEntry::op("set_layer", set_layer),
        CommandEntry::op("hide", hide),
        CommandEntry::op("isolate", isolate),
        CommandEntry::op("unhide_all", unhide_all),
        CommandEntry::op("hidden", hidden),
    ]
}

/// Replies with `layers`: `[{name, entities, hidden, locked, active}]`. The first is the default layer, whose `name`
/// is null.
#[derive(Deserialize, JsonSchema)]
struct LayersOp {}

fn layers(session: &mut EditorSession, _: LayersOp) -> Reply {
    let describe = |layer: LayerState| {
        json!({
            "name": layer.name,
            "entities": layer.entities,
            "hidden": layer.is_hidden,
            "locked": layer.is_locked,
            "active": layer.is_active,
        })
    };
    Ok(json!({ "layers": Vec::from_iter(session.layers().into_iter().map(describe)) }))
}

/// Adds an empty layer.
#[derive(Deserialize, JsonSchema)]
struct CreateLayerOp {
    name: String,
}

fn create_layer(session: &mut EditorSession, op: CreateLayerOp) -> Reply {
    session.create_layer(&op.name)?;
    Ok(Value::Null)
}

/// Gives a layer a name that no other has.
#[derive(Deserialize, JsonSchema)]
struct RenameLayerOp {
    layer: String,
    name: String,
}

fn rename_layer(session: &mut EditorSession, op: RenameLayerOp) -> Reply {
    session.rename_layer(&op.layer, &op.name)?;
    Ok(Value::Null)
}

/// Deletes a layer. Its entities stay.
#[derive(Deserialize, JsonSchema)]
struct DeleteLayerOp {
    layer: String,
}

fn delete_layer(session: &mut EditorSession, op: DeleteLayerOp) -> Reply {
    session.apply(Operation::DeleteLayer(op.layer))?;
    Ok(Value::Null)
}

/// Puts entities on a layer, with all below them. A layer that is not there yet is made.
#[derive(Deserialize, JsonSchema)]
struct MoveToLayerOp {
    entities: Entities,
    layer: Option<String>,
}

fn move_to_layer(session: &mut EditorSession, op: MoveToLayerOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    session.apply(Operation::MoveToLayer(entities, op.layer))?;
    Ok(Value::Null)
}

/// Selects what is on a layer.
#[derive(Deserialize, JsonSchema)]
struct SelectLayerOp {
    layer: Option<String>,
}

fn select_layer(session: &mut EditorSession, op: SelectLayerOp) -> Reply {
    session.select_layer(op.layer.as_deref(), SelectMode::Replace)?;
    Ok(Value::Null)
}

/// Hides or locks a layer, or makes it the one that gets new entities. It is no edit.
#[derive(Deserialize, JsonSchema)]
struct SetLayerOp {
    layer: Option<String>,
    hidden: Option<bool>,
    locked: Option<bool>,
    active: Option<bool>,
}

fn set_layer(session: &mut EditorSession, op: SetLayerOp) -> Reply {
    let layer = op.layer.as_deref();
    let Some(present) = session.layers().into_iter().find(|state| state.name == op.layer) else {
        return Err(format!("there is no layer called \"{}\"", layer.unwrap_or_default()).into());
    };
    if let Some(is_hidden) = op.hidden {
        session.set_layer_hidden(layer, is_hidden)?;
    }
    if let Some(is_locked) = op.locked {
        session.set_layer_locked(layer, is_locked)?;
    }
    if let Some(is_active) = op.active.filter(|&is_active| is_active != present.is_active) {
        session.set_active_layer(layer.filter(|_| is_active))?;
    }
    Ok(Value::Null)
}

/// Hides entities with all below them, or shows them again. It is no edit.
#[derive(Deserialize, JsonSchema)]
struct HideOp {
    entities: Entities,
    /// true
    hidden: Option<bool>,
}

fn hide(session: &mut EditorSession, op: HideOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    session.set_hidden(&entities, op.hidden.unwrap_or(true));
    Ok(Value::Null)
}

/// Shows these entities alone, with all below them. An empty list ends that. It is no edit.
#[derive(Deserialize, JsonSchema)]
struct IsolateOp {
    entities: Entities,
}

fn isolate(session: &mut EditorSession, op: IsolateOp) -> Reply {
    match op.entities.or_selection(session)?.as_slice() {
        [] => session.end_isolation(),
        entities => session.isolate(entities),
    }
    Ok(Value::Null)
}

/// Shows every hidden entity and layer, and ends isolation.
#[derive(Deserialize, JsonSchema)]
struct UnhideAllOp {}

fn unhide_all(session: &mut EditorSession, _: UnhideAllOp) -> Reply {
    session.unhide_all();
    Ok(Value::Null)
}

/// Replies with `entities`: those that were hidden themselves. `count` adds their descendants and what is on hidden
/// layers, and `isolated` says whether isolation is on.
#[derive(Deserialize, JsonSchema)]
struct HiddenOp {}

fn hidden(session: &mut EditorSession, _: HiddenOp) -> Reply {
    let scene = session.scene();
    let entities = Vec::from_iter(scene.entities().filter(|&id| session.is_hidden(id)).map(|id| scene.uuid(id)));
    Ok(json!({ "entities": entities, "count": session.hidden_count(), "isolated": session.is_isolating() }))
}
