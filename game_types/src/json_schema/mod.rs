//! Reads a JSON Schema, of any draft from 4 on, and decides which of its types are components.

mod choices;
mod keywords;
mod reader;

use serde_json::Value;

use self::reader::Reader;
use crate::shape::Described;

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

pub(crate) fn describe(root: &Value, untitled: &str) -> Result<Described, String> {
    let mut reader = Reader::new(root);
    let mut named = Vec::new();
    let title = root["title"].as_str();
    let has_definitions = DEFINITIONS.iter().any(|section| root[section].is_object());
    let only_lists_definitions = has_definitions && !has_fields(root) && root["enum"].is_null();
    let has_shape =
        ["type", "properties", "enum", "oneOf", "anyOf", "allOf", "$ref"].iter().any(|key| !root[key].is_null());

    let root_is_component = match root["properties"].as_object() {
        // With no name of its own, and nothing but objects in it, it describes an entity: its fields are the components.
        Some(fields)
            if title.is_none() && !fields.is_empty() && fields.values().all(|it| has_fields(followed(root, it))) =>
        {
            for name in fields.keys() {
                named.push((name.clone(), reader.place_of(&format!("/properties/{}", escaped(name)))?));
            }
            false
        }
        _ => has_shape && (!only_lists_definitions || (title.is_some() && root["type"] != "object")),
    };
    if root_is_component {
        named.push((title.unwrap_or(untitled).to_owned(), reader.place_of("")?));
    }
    let is_only_definitions = named.is_empty();
    let root_count = named.len();

    let mut definitions = Vec::new();
    for section in DEFINITIONS {
        for (name, schema) in root[section].as_object().into_iter().flatten() {
            definitions.push((name, schema, format!("/{section}/{}", escaped(name))));
        }
    }
    if is_only_definitions && definitions.is_empty() {
        return Err("it is neither a JSON Schema with \"properties\" or \"$defs\", nor Bevy's type registry".to_owned());
    }
    let ids = definitions.iter().map(|(.., pointer)| reader.place_of(pointer)).collect::<Result<Vec<_>, _>>()?;
    reader.read_all()?;

    let type_count = root_count + definitions.len();
    let first = definitions.first().map(|(name, ..)| ((*name).clone(), ids[0]));
    for ((name, schema, pointer), id) in definitions.into_iter().zip(ids) {
        // What another type uses is a part of that, unless it is an object in a plain list of types.
        if !reader.is_used_by_another(&pointer) || (is_only_definitions && has_fields(schema)) {
            named.push((name.clone(), id));
        }
    }
    // If the only types are in a ring, each is a part of another. They still deserve to be told what is wrong.
    if named.is_empty() {
        named.extend(first);
    }
    Ok(Described { shapes: reader.shapes, components: named, type_count })
}

fn has_fields(schema: &Value) -> bool {
    schema["properties"].is_object() || schema["allOf"].is_array()
}

/// What a schema refers to, or else itself.
fn followed<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let target = schema["$ref"].as_str().and_then(|target| reader::pointer_in(target).ok());
    target.and_then(|pointer| root.pointer(&pointer)).unwrap_or(schema)
}

/// A name as a step of a JSON Pointer.
fn escaped(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}
