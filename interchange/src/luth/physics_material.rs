//! `.physmat` files. Luth's bodies share them by UUID, while each of ours holds its own three numbers.

use std::path::Path;

use maquette_scene::Uuid;
use maquette_scene::components::PhysicsMaterial;
use serde_json::{Value, json};
use uuid::uuid;

use super::fields::JsonFields;
use crate::InterchangeError;
use crate::error::{Read, refuse};
use crate::gltf::export::number;
use crate::input::read_json;

pub fn read(path: &Path) -> Result<PhysicsMaterial, InterchangeError> {
    parse(JsonFields(&read_json(path)?)).map_err(|flaw| flaw.in_file(path))
}

/// Luth's defaults are ours. It checks no ranges, and a body is better off with the nearest value than with none.
fn parse(fields: JsonFields) -> Read<PhysicsMaterial> {
    if !fields.0.is_object() {
        refuse!("a physics material must be a JSON object");
    }
    let mut material = PhysicsMaterial::default();
    material.friction = fields.number("friction", material.friction)?.max(0.0);
    material.restitution = fields.number("restitution", material.restitution)?.clamp(0.0, 1.0);
    material.density = fields.number("density", material.density)?.max(0.0);
    Ok(material)
}

pub fn to_json(material: PhysicsMaterial) -> Value {
    // Adding zero turns a negative zero into a plain one, as saving a scene does.
    let plain = |value: f32| number(value + 0.0);
    json!({"friction": plain(material.friction), "restitution": plain(material.restitution), "density": plain(material.density)})
}

/// A UUID that follows from the numbers, so that bodies which are alike share a file. The defaults need none.
pub fn uuid_of(material: PhysicsMaterial) -> Uuid {
    const NAMESPACE: Uuid = uuid!("6d617175-6574-4465-8070-6879736d6174");
    if material == PhysicsMaterial::default() {
        return Uuid::nil();
    }
    Uuid::new_v5(&NAMESPACE, to_json(material).to_string().as_bytes())
}
