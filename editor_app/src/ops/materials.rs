//! Ops that make and change materials. Each is one undo step.

use std::path::PathBuf;

use maquette_assets::{AssetId, Material};
use maquette_history::Operation;
use maquette_scene::SceneRead;
use maquette_session::commands::{CommandEntry, Entities, Reply};
use maquette_session::{EditorSession, MaterialVariants};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::json::given;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("create_material", create_material),
        CommandEntry::op("set_material", set_material),
        CommandEntry::op("material_variant", material_variant),
    ]
}

/// Makes a material and assigns it to the entities. It is kept while something uses it. Replies with `material`: its
/// id.
#[derive(Deserialize, JsonSchema)]
struct CreateMaterialOp {
    entities: Entities,
    name: String,
    /// fields
    value: Option<Map<String, Value>>,
}

fn create_material(session: &mut EditorSession, op: CreateMaterialOp) -> Reply {
    let id = AssetId::random();
    let assign_to = op.entities.or_selection(session)?;
    let material = Box::new(Material::default());
    let mut operations = vec![Operation::CreateMaterial { id, name: op.name, material, assign_to }];
    for (path, value) in op.value.unwrap_or_default() {
        operations.push(Operation::SetMaterialField { id, path, value });
    }
    session.apply(Operation::Batch { label: "New material".into(), operations })?;
    Ok(json!({ "material": id }))
}

/// Sets a material's field to `value`, or a field such as `base_color_texture` to an `image`.
#[derive(Deserialize, JsonSchema)]
struct SetMaterialOp {
    #[schemars(with = "String", extend("format" = "uuid"))]
    material: AssetId,
    field: String,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    /// the path of a PNG, JPEG, WebP, KTX2, TGA or BMP file
    image: Option<PathBuf>,
}

fn set_material(session: &mut EditorSession, op: SetMaterialOp) -> Reply {
    match (op.value, op.image) {
        (Some(value), None) => {
            session.apply(Operation::SetMaterialField { id: op.material, path: op.field, value })?;
        }
        (None, Some(image)) if op.field.ends_with("_texture") => {
            session.import_texture(&image, op.material, &op.field);
            session.finish_tasks()?;
        }
        (_, Some(_)) => {
            return Err("\"image\" takes the place of \"value\", for a field such as base_color_texture".into());
        }
        (None, None) => return Err("\"value\" is missing".into()),
    }
    Ok(Value::Null)
}

/// Shows a [material variant](materials.md#variants) on the entities and all below them. Without `name` it only asks.
/// Replies with `variants`: all that they have, and `shown`: those of them that show.
#[derive(Deserialize, JsonSchema)]
struct MaterialVariantOp {
    entities: Entities,
    /// or null for the model's own materials
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    name: Option<Value>,
}

fn material_variant(session: &mut EditorSession, op: MaterialVariantOp) -> Reply {
    let entities = op.entities.or_selection(session)?;
    match op.name {
        None => {}
        Some(Value::Null) => session.choose_material_variant(&entities, None)?,
        Some(Value::String(name)) => session.choose_material_variant(&entities, Some(&name))?,
        Some(other) => return Err(format!("\"name\" must be a string or null, not {other}").into()),
    }
    let scene = session.scene();
    let below = entities.iter().filter_map(|&entity| scene.find(entity)).flat_map(|id| scene.subtree(id));
    let found = MaterialVariants::of(scene, below);
    Ok(json!({ "variants": found.names, "shown": found.shown }))
}
