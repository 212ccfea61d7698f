//! Ops that change the scene. Each is one undo step.

use std::path::PathBuf;

use glam::Vec3;
use maquette_assets::{AssetId, Material};
use maquette_history::{DeletePolicy, Operation};
use maquette_scene::{Anchor, Grid, SceneRead, Transform};
use maquette_session::{Kind, PasteOptions};
use serde_json::{Value, json};

use super::{Arguments, Op, Reply, Script, plain};

pub(super) const OPS: &[Op] = &[
    ("create", &["name", "kind", "parent", "position", "rotation", "scale"], create),
    ("set", &["entities", "field", "value", "add", "multiply"], set),
    ("add_component", &["entities", "component", "value"], add_component),
    ("remove_component", &["entities", "component", "value"], remove_component),
    ("rename", &["entity", "name"], rename),
    ("reparent", &["entities", "parent", "before", "keep_world"], reparent),
    ("duplicate", &["entities", "numbered"], duplicate),
    ("delete", &["entities", "policy"], delete),
    ("group", &["entities", "name", "position"], group),
    ("ungroup", &["entities"], ungroup),
    ("copy", &["entities"], copy),
    ("cut", &["entities"], cut),
    ("paste", &["text", "numbered", "at"], paste),
    ("grid", &["origin", "rotation"], grid),
    ("create_material", &["entities", "name", "value"], create_material),
    ("set_material", &["material", "field", "value", "image"], set_material),
    ("undo", &[], |script, _| done(script.session().undo())),
    ("redo", &[], |script, _| done(script.session().redo())),
    ("history", &["position"], history),
];

fn done<T>(result: Result<T, maquette_session::SessionError>) -> Reply {
    result?;
    Ok(Value::Null)
}

fn create(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    let kind = arguments.choice("kind", Kind::all().map(|kind| (kind.id(), kind)))?.unwrap_or_default();
    let parent = arguments.optional_uuid(session, "parent")?;
    let transform = Transform {
        position: arguments.get("position")?.unwrap_or_default(),
        rotation: arguments.get("rotation")?.unwrap_or_default(),
        scale: arguments.get("scale")?.unwrap_or(Vec3::ONE),
    };
    let operation = kind.operation_under(session.scene(), parent, arguments.need::<String>("name")?, transform);
    let outcome = session.apply(operation)?;
    Ok(json!({ "uuid": outcome.created.first() }))
}

fn set(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    let path: String = arguments.need("field")?;
    let (factor, offset) = (arguments.get("multiply")?, arguments.get("add")?);
    if factor.is_none() && offset.is_none() {
        let value = arguments.need("value")?;
        let entities = arguments.entities(session)?;
        return done(session.apply(Operation::SetField { entities, path, value }));
    }
    if arguments.has("value") {
        return Err("\"add\" and \"multiply\" take the place of \"value\"".into());
    }
    let entities = arguments.entities(session)?;
    done(session.apply(Operation::adjust(entities, path, factor.unwrap_or(1.0), offset.unwrap_or(0.0))))
}

fn add_component(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    let (component, value) = (arguments.need("component")?, arguments.get("value")?);
    let entities = arguments.entities(session)?;
    done(session.apply(Operation::AddComponent { entities, component, value }))
}

fn remove_component(script: &mut Script, arguments: &Arguments) -> Reply {
    let (component, session) = (arguments.need("component")?, script.session());
    let entities = arguments.entities(session)?;
    done(session.apply(Operation::RemoveComponent { entities, component }))
}

fn rename(script: &mut Script, arguments: &Arguments) -> Reply {
    let (name, session) = (arguments.need("name")?, script.session());
    let id = arguments.entity(session)?;
    done(session.apply(Operation::Rename { entity: session.scene().uuid(id), name }))
}

fn reparent(script: &mut Script, arguments: &Arguments) -> Reply {
    let session = script.session();
    arguments.need::<Option<&str>>("parent")?;
    let to = Anchor {
        parent: arguments.optional_uuid(session, "parent")?,
        before: arguments.optional_uuid(session, "before")?,
    };
    let keep_world = arguments.get("keep_world")?.unwrap_or(true);
    let entities = arguments.entities(session)?;
    done(session.apply(Operation::Reparent { entities, to, keep_world }))
}

fn duplicate(script: &mut Script, arguments: &Arguments) -> Reply {
    let entities = arguments.entities(script.session())?;
    let outcome = match arguments.get("numbered")? {
        Some(true) => script.session().duplicate_numbered(entities)?,
        _ => script.session().apply(Operation::Duplicate(entities))?,
    };
    Ok(json!({ "roots": outcome.created }))
}

fn delete(script: &mut Script, arguments: &Arguments) -> Reply {
    let policies = [("subtree", DeletePolicy::Subtree), ("reparent_children", DeletePolicy::ReparentChildren)];
    let policy = arguments.choice("policy", policies)?.unwrap_or(DeletePolicy::Subtree);
    let entities = arguments.entities(script.session())?;
    done(script.session().apply(Operation::Delete { entities, policy }))
}

fn group(script: &mut Script, arguments: &Arguments) -> Reply {
    let name = arguments.get("name")?.unwrap_or_else(|| "Group".to_owned());
    let entities = arguments.entities(script.session())?;
    let outcome = match arguments.get::<Vec3>("position")? {
        Some(origin) if !origin.is_finite() => return Err("\"position\" must be finite".into()),
        Some(origin) => script.session().apply(Operation::group_at(entities, name, origin))?,
        None => script.session().group(entities, &name)?,
    };
    Ok(json!({ "uuid": outcome.created.first() }))
}

fn ungroup(script: &mut Script, arguments: &Arguments) -> Reply {
    let entities = arguments.entities(script.session())?;
    done(script.session().apply(Operation::Ungroup(entities)))
}

fn copy(script: &mut Script, arguments: &Arguments) -> Reply {
    let entities = arguments.entities(script.session())?;
    script.clipboard = Some(maquette_history::copy(script.session().scene(), &entities)?);
    Ok(json!({ "text": script.clipboard }))
}

fn cut(script: &mut Script, arguments: &Arguments) -> Reply {
    let copied = copy(script, arguments)?;
    delete(script, arguments).and(Ok(copied))
}

fn paste(script: &mut Script, arguments: &Arguments) -> Reply {
    let text = arguments
        .get("text")?
        .or_else(|| script.clipboard.clone())
        .ok_or("nothing has been copied, so give \"text\"")?;
    let mut options = PasteOptions::default();
    options.numbered = arguments.get("numbered")?.unwrap_or(false);
    options.at = arguments.get("at")?;
    if let Some(at) = options.at {
        script.session().viewport().pixel_at(at)?;
        script.refresh_assets()?;
    }
    let outcome = script.session().paste_with(&text, options)?;
    script.session().finish_tasks()?;
    Ok(json!({ "roots": outcome.created }))
}

fn grid(script: &mut Script, arguments: &Arguments) -> Reply {
    let present = script.session().scene().grid();
    let grid = Grid::new(
        arguments.get("origin")?.unwrap_or(present.origin),
        arguments.get("rotation")?.unwrap_or(present.rotation),
    );
    if grid != present {
        script.session().apply(Operation::SetGrid(grid))?;
    }
    Ok(json!({ "origin": plain(grid.origin), "rotation": plain(grid.rotation) }))
}

fn create_material(script: &mut Script, arguments: &Arguments) -> Reply {
    let (id, name) = (AssetId::random(), arguments.need("name")?);
    let fields: serde_json::Map<String, Value> = arguments.get("value")?.unwrap_or_default();
    let assign_to = arguments.entities(script.session())?;
    let create = Operation::CreateMaterial { id, name, material: Box::new(Material::default()), assign_to };
    let edits = fields.into_iter().map(|(path, value)| Operation::SetMaterialField { id, path, value });
    script.session().apply(Operation::Batch {
        label: "New material".into(),
        operations: [create].into_iter().chain(edits).collect(),
    })?;
    Ok(json!({ "material": id }))
}

fn set_material(script: &mut Script, arguments: &Arguments) -> Reply {
    let (id, path, session) = (arguments.need("material")?, arguments.need::<String>("field")?, script.session());
    let Some(image) = arguments.get::<PathBuf>("image")? else {
        return done(session.apply(Operation::SetMaterialField { id, path, value: arguments.need("value")? }));
    };
    if arguments.has("value") || !path.ends_with("_texture") {
        return Err("\"image\" takes the place of \"value\", for a field such as base_color_texture".into());
    }
    session.import_texture(&image, id, &path);
    done(session.finish_tasks())
}

fn history(script: &mut Script, arguments: &Arguments) -> Reply {
    if let Some(position) = arguments.get("position")? {
        script.session().jump_to(position)?;
    }
    let history = script.session().history();
    let steps: Vec<_> = (0..).map_while(|index| history.label(index)).collect();
    Ok(json!({ "steps": steps, "position": history.undo_depth() }))
}
