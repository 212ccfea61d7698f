//! The custom properties that artists give to objects, for a game to read.

use maquette_scene::components::Properties;
use maquette_scene::sanitize_name;
use serde_json::Value;
use ufbx::{PropFlags, PropType};

use super::Import;
use crate::error::Read;

/// Maya and 3ds Max mark these of their own as the user's.
const NOT_THE_USERS: [&str; 5] =
    ["currentUVSet", "filmboxTypeID", "lockInfluenceWeights", "MaxHandle", "mr displacement"];
/// 3ds Max keeps all of an object's in this one, with a line for each.
const MAX_USER_TEXT: &str = "UDP3DSMAX";

pub fn custom(element: &ufbx::Element) -> impl Iterator<Item = &ufbx::Prop> {
    let marked = element.props.props.iter().filter(|property| property.flags.has_any(PropFlags::USER_DEFINED));
    marked.filter(|property| !NOT_THE_USERS.iter().any(|start| property.name.starts_with(start)))
}

/// Those of a node, and those of its mesh, light or camera that the node does not have itself.
pub fn of_node(import: &mut Import, node: &ufbx::Node) -> Read<Option<Properties>> {
    let mut properties = Properties::default();
    for property in (&node.all_attribs).into_iter().chain([&node.element]).flat_map(custom) {
        // Every node that shows a mesh gets a copy of that one's.
        import.budget.spend(property.name.len() + property.value_str.len() + size_of::<Value>(), 2)?;
        if property.name == MAX_USER_TEXT {
            add_lines(&mut properties, &property.value_str);
        } else if let Some(value) = value_of(property) {
            properties.insert(sanitize_name(&property.name, "property"), value);
        } else {
            import.warn(format!("the custom property {:.60} is left out, being no text or number", &*property.name));
        }
    }
    Ok(Some(properties).filter(|properties| properties.iter().len() > 0))
}

fn value_of(property: &ufbx::Prop) -> Option<Value> {
    let ufbx::Vec4 { x, y, z, w } = property.value_vec4;
    let has = |flag| property.flags.has_any(flag);
    Some(match property.type_ {
        PropType::Boolean => Value::from(property.value_int != 0),
        PropType::Integer => Value::from(property.value_int),
        PropType::String | PropType::DateTime => Value::from(&*property.value_str),
        PropType::Blob | PropType::Compound | PropType::Reference => return None,
        _ if has(PropFlags::VALUE_VEC4) => Value::from([x, y, z, w]),
        _ if has(PropFlags::VALUE_VEC3) => Value::from([x, y, z]),
        _ if has(PropFlags::VALUE_VEC2) => Value::from([x, y]),
        _ if has(PropFlags::VALUE_REAL) => Value::from(x),
        _ if has(PropFlags::VALUE_STR) => Value::from(&*property.value_str),
        _ => return None,
    })
}

/// Lines such as `health = 50`. A word that stands alone is a switch that is on.
fn add_lines(properties: &mut Properties, text: &str) {
    for line in text.replace("&cr;", "\n").replace("&lf;", "\n").lines().filter(|line| !line.trim().is_empty()) {
        let (name, text) = line.split_once('=').unwrap_or((line, "true"));
        let plain = serde_json::from_str(text).ok().filter(|value: &Value| !value.is_array() && !value.is_object());
        properties.insert(sanitize_name(name.trim(), "property"), plain.unwrap_or_else(|| text.trim().into()));
    }
}
