//! Ops that read the scene, and those that select without the viewport.

use glam::Mat4;
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_selection::SelectMode;
use serde_json::{Map, Value, json};

use super::{Arguments, Op, Reply, Script, plain};

pub(super) const OPS: &[Op] = &[
    ("status", &[], status),
    ("list", &[], list),
    ("get", &["entity"], get),
    ("bounds", &["entity"], bounds),
    ("assets", &[], assets),
    ("select", &["entities", "grid"], select),
    ("selection", &[], selection),
    ("filter", &["text"], filter),
    ("expand", &["entity", "expanded"], expand),
    ("row_click", &["entity", "modifiers"], row_click),
];

fn uuids(scene: &Scene, ids: impl IntoIterator<Item = EntityId>) -> Value {
    ids.into_iter().map(|id| json!(scene.uuid(id))).collect()
}

fn uuid(scene: &Scene, id: Option<EntityId>) -> Value {
    json!(id.map(|id| scene.uuid(id)))
}

fn status(script: &mut Script, _: &Arguments) -> Reply {
    let session = script.session();
    Ok(json!({
        "entities": session.scene().len(),
        "dirty": session.is_dirty(),
        "undo_depth": session.history().undo_depth(),
        "redo_depth": session.history().redo_depth(),
        "mode": super::play::mode(session),
        "epoch": session.scene().epoch().get(),
    }))
}

fn list(script: &mut Script, _: &Arguments) -> Reply {
    let scene = script.session().scene();
    let describe =
        |id| json!({ "uuid": scene.uuid(id), "name": scene.name(id), "parent": uuid(scene, scene.parent(id)) });
    Ok(Value::from_iter([("entities", Value::from_iter(scene.entities().map(describe)))]))
}

fn get(script: &mut Script, arguments: &Arguments) -> Reply {
    let id = arguments.entity(script.session())?;
    let scene = script.session().scene();
    let (transform, flags) = (scene.transform(id), scene.flags(id));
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
        "components": components,
    }))
}

fn bounds(script: &mut Script, arguments: &Arguments) -> Reply {
    let id = arguments.entity(script.session())?;
    script.refresh_assets()?;
    let bounds = script.session().drawn_bounds(id);
    Ok(json!({ "min": plain(bounds.map(|bounds| bounds.min)), "max": plain(bounds.map(|bounds| bounds.max)) }))
}

fn assets(script: &mut Script, _: &Arguments) -> Reply {
    script.refresh_assets()?;
    let assets = script.session().scene().assets();
    let describe = |id| {
        json!({
            "id": id,
            "name": assets.name(id),
            "kind": assets.get(id).map(|asset| asset.kind().to_string()),
            "path": assets.source(id).map(|source| source.path.to_string_lossy()),
            "material": plain(assets.material(id)),
        })
    };
    Ok(json!({ "assets": Value::from_iter(assets.ids().map(describe)) }))
}

fn select(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    match (arguments.listed(session)?, arguments.get("grid")?) {
        (Some(entities), Some(true)) if !entities.is_empty() => {
            return Err("the grid can't be selected together with entities".into());
        }
        (_, Some(true)) => session.select_with(|selection, _| selection.select_grid(SelectMode::Replace)),
        (None, None) => return Err("give \"entities\", or \"grid\": true".into()),
        (entities, _) => {
            let ids: Vec<_> = entities.into_iter().flatten().filter_map(|uuid| session.scene().find(uuid)).collect();
            session.select(ids);
        }
    }
    Ok(Value::Null)
}

fn selection(script: &mut Script, _: &Arguments) -> Reply {
    script.editor.update(0.0);
    script.await_picks()?;
    let session = script.session();
    let (scene, selection) = (session.scene(), session.selection());
    Ok(json!({
        "entities": session.selected(),
        "roots": uuids(scene, selection.roots(scene).iter().copied()),
        "active": uuid(scene, selection.active(scene)),
        "hovered": uuid(scene, selection.hovered_entity(scene)),
        "grid": selection.is_grid_selected(),
        "revision": selection.revision(),
    }))
}

fn filter(script: &mut Script, arguments: &Arguments) -> Reply {
    script.session().filter_rows(arguments.need("text")?);
    rows(script)
}

fn expand(script: &mut Script, arguments: &Arguments) -> Reply {
    let (id, expanded) = (arguments.entity(script.session())?, arguments.get("expanded")?.unwrap_or(true));
    script.session().with_rows(|rows, _, scene| rows.set_expanded(scene, id, expanded));
    rows(script)
}

fn rows(script: &mut Script) -> Reply {
    let session = script.session();
    let rows = session.hierarchy().rows(0..session.hierarchy().len());
    Ok(json!({ "rows": uuids(session.scene(), rows.map(|row| row.entity)) }))
}

fn row_click(script: &mut Script, arguments: &Arguments) -> Reply {
    let (id, modifiers) = (arguments.entity(script.session())?, arguments.modifiers()?);
    script.session().click_row(id, modifiers);
    Ok(Value::Null)
}
