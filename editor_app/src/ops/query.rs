//! Ops that read the scene, and those that select without the viewport.

use glam::Mat4;
use maquette_scene::components::Properties;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_selection::SelectMode;
use maquette_session::commands::{CommandEntry, EntityName, OpHost, Reply};
use maquette_session::{EditorSession, PlayState};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::headless::{Headless, refresh_assets};
use super::input::HeldKeys;
use super::json::plain;
use super::prefabs::describe_instance;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("status", status),
        CommandEntry::op("list", list),
        CommandEntry::op("get", get),
        CommandEntry::op("bounds", bounds),
        CommandEntry::op("assets", assets),
        CommandEntry::op("select", select),
        CommandEntry::op("selection", selection),
        CommandEntry::op("filter", filter),
        CommandEntry::op("expand", expand),
        CommandEntry::op("row_click", row_click),
    ]
}

fn uuids(scene: &Scene, ids: impl IntoIterator<Item = EntityId>) -> Value {
    ids.into_iter().map(|id| json!(scene.uuid(id))).collect()
}

fn uuid(scene: &Scene, id: Option<EntityId>) -> Value {
    json!(id.map(|id| scene.uuid(id)))
}

/// Replies with `entities`, `dirty`, `undo_depth`, `redo_depth`, `mode` (`edit`, `play`, `paused`), `epoch`, and
/// `open_prefabs`: the files of those that are being edited in place, from the outermost in.
#[derive(Deserialize, JsonSchema)]
struct StatusOp {}

fn status(session: &mut EditorSession, _: StatusOp) -> Reply {
    let mode = match session.play_state() {
        PlayState::Editing => "edit",
        PlayState::Paused => "paused",
        _ => "play",
    };
    let prefabs = session.open_scenes().into_iter().skip(1).filter_map(|prefab| prefab.origin);
    Ok(json!({
        "entities": session.scene().len(),
        "dirty": session.is_dirty(),
        "undo_depth": session.history().undo_depth(),
        "redo_depth": session.history().redo_depth(),
        "mode": mode,
        "epoch": session.scene().epoch().get(),
        "open_prefabs": Vec::from_iter(prefabs.map(|path| path.to_string_lossy())),
    }))
}

/// Replies with `entities`: `[{uuid, name, parent}]` in document order.
#[derive(Deserialize, JsonSchema)]
struct ListOp {}

fn list(session: &mut EditorSession, _: ListOp) -> Reply {
    let scene = session.scene();
    let describe =
        |id| json!({ "uuid": scene.uuid(id), "name": scene.name(id), "parent": uuid(scene, scene.parent(id)) });
    // Not by `json!`, which would copy the whole list once more.
    Ok(Value::from_iter([("entities", Value::from_iter(scene.entities().map(describe)))]))
}

/// Replies with `uuid`, `name`, `parent`, `children`, `position`, `rotation`, `scale`, `world` (16 numbers, by column),
/// `active`, `locked`, `group`, `layer`, `shown`, `components`, `properties` (by name) and `instance`. That is null,
/// or for the root or a member of an instance `{root, path, member, missing}`.
#[derive(Deserialize, JsonSchema)]
struct GetOp {
    entity: EntityName,
}

fn get(session: &mut EditorSession, op: GetOp) -> Reply {
    let id = op.entity.find(session)?;
    let scene = session.scene();
    let transform = scene.transform(id);
    let flags = scene.flags(id);
    let shown = scene.component_types(id).zip(scene.components(id)).filter(|(kind, _)| !kind.is_internal());
    let components: Map<_, _> = shown.map(|(kind, value)| (kind.name().to_owned(), value.to_json())).collect();
    Ok(json!({
        "uuid": scene.uuid(id),
        "name": scene.name(id),
        "parent": uuid(scene, scene.parent(id)),
        "children": uuids(scene, scene.children(id)),
        "position": plain(transform.position),
        "rotation": plain(transform.rotation),
        "scale": plain(transform.scale),
        "world": plain(Mat4::from(scene.world(id))),
        "active": flags.active,
        "locked": flags.locked,
        "group": flags.group,
        "layer": session.layer_of(id),
        "shown": session.is_shown(id),
        "components": components,
        "properties": scene.get::<Properties>(id).unwrap_or(&Properties::default()),
        "instance": describe_instance(session, id),
    }))
}

/// Replies with `min` and `max`: the tight world bounds of the subtree's drawn vertices; null if there are none.
#[derive(Deserialize, JsonSchema)]
struct BoundsOp {
    entity: EntityName,
}

fn bounds(session: &mut EditorSession, op: BoundsOp) -> Reply {
    let id = op.entity.find(session)?;
    refresh_assets(session)?;
    let bounds = session.drawn_bounds(id);
    Ok(json!({ "min": plain(bounds.map(|bounds| bounds.min)), "max": plain(bounds.map(|bounds| bounds.max)) }))
}

/// Replies with `assets`: `[{id, name, kind, path, material}]`. A missing one's `kind` is null.
#[derive(Deserialize, JsonSchema)]
struct AssetsOp {}

fn assets(session: &mut EditorSession, _: AssetsOp) -> Reply {
    refresh_assets(session)?;
    let assets = session.scene().assets();
    let describe = |id| {
        json!({
            "id": id,
            "name": assets.name(id),
            "kind": assets.get(id).map(|asset| asset.kind().to_string()),
            "path": assets.source(id).map(|source| source.path.to_string_lossy()),
            "material": plain(assets.material(id)),
        })
    };
    Ok(
        json!({ "assets": Value::from_iter(assets.ids().filter(|&id| !id.is_derived() && !assets.is_dormant(id)).map(describe)) }),
    )
}

/// Selects `entities`, of which the last becomes active, or else the `grid`.
#[derive(Deserialize, JsonSchema)]
struct SelectOp {
    entities: Option<Vec<EntityName>>,
    grid: Option<bool>,
}

fn select(session: &mut EditorSession, op: SelectOp) -> Reply {
    if op.entities.is_none() && op.grid.is_none() {
        return Err("give \"entities\", or \"grid\": true".into());
    }
    let mut ids = Vec::new();
    for name in op.entities.unwrap_or_default() {
        ids.push(name.find(session)?);
    }
    match op.grid {
        Some(true) if !ids.is_empty() => return Err("the grid can't be selected together with entities".into()),
        Some(true) => session.select_with(|selection, _| selection.select_grid(SelectMode::Replace)),
        _ => session.select(ids),
    }
    Ok(Value::Null)
}

/// Replies with `entities` in order, `roots`, `active`, `hovered`, `grid` and `revision`. Waits for any pick in flight.
#[derive(Deserialize, JsonSchema)]
struct SelectionOp {}

fn selection(host: &mut Headless, _: SelectionOp) -> Reply {
    host.editor.update(0.0);
    host.await_picks()?;
    let session = host.session();
    let scene = session.scene();
    let selection = session.selection();
    Ok(json!({
        "entities": session.selected(),
        "roots": uuids(scene, selection.roots(scene).iter().copied()),
        "active": uuid(scene, selection.active(scene)),
        "hovered": uuid(scene, selection.hovered_entity(scene)),
        "grid": selection.is_grid_selected(),
        "revision": selection.revision(),
    }))
}

/// Filters the hierarchy, and replies with its visible `rows`. Text matches part of a name or a whole component name;
/// `has:light` matches part of a component name. Until it is emptied, it [narrows commands](editing.md#the-hierarchy)
/// such as `select_all`.
#[derive(Deserialize, JsonSchema)]
struct FilterOp {
    text: String,
}

fn filter(session: &mut EditorSession, op: FilterOp) -> Reply {
    session.filter_rows(&op.text);
    Ok(rows(session))
}

/// Opens or folds an entity's row. Replies with `rows`.
#[derive(Deserialize, JsonSchema)]
struct ExpandOp {
    entity: EntityName,
    /// true
    expanded: Option<bool>,
}

fn expand(session: &mut EditorSession, op: ExpandOp) -> Reply {
    let id = op.entity.find(session)?;
    session.with_rows(|rows, _, scene| rows.set_expanded(scene, id, op.expanded.unwrap_or(true)));
    Ok(rows(session))
}

fn rows(session: &EditorSession) -> Value {
    let rows = session.hierarchy().rows(0..session.hierarchy().len());
    json!({ "rows": uuids(session.scene(), rows.map(|row| row.entity)) })
}

/// Clicks an entity's row.
#[derive(Deserialize, JsonSchema)]
struct RowClickOp {
    entity: EntityName,
    modifiers: Option<HeldKeys>,
}

fn row_click(session: &mut EditorSession, op: RowClickOp) -> Reply {
    let id = op.entity.find(session)?;
    session.click_row(id, op.modifiers.unwrap_or_default().0);
    Ok(Value::Null)
}
