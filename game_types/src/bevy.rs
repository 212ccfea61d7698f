//! Reads Bevy's type registry: the reply to `registry.schema`, which is a map from each type's path to its description.
//!
//! It looks like JSON Schema, but describes Rust types and not their JSON. An `Option` is described as an enum and
//! written bare, and a tuple struct or a tuple variant of one field is written as that field.

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use crate::bevy_special::{special_shape, usual_default};
use crate::check::abridged;
use crate::shape::{Described, Kind, MOST_PARTS, Member, Shape, ShapeId, Shapes};

type Registry = Map<String, Value>;

/// The registry in a file, whether or not its JSON-RPC envelope was saved with it. None if it is some other JSON.
pub(crate) fn registry_in(json: &Value) -> Result<Option<&Registry>, String> {
    if let (Some(_), Some(error)) = (json.get("jsonrpc"), json.get("error")) {
        return Err(format!("it is an error from the game, and not its registry: {}", abridged(&error["message"])));
    }
    let is_registry = |types: &&Registry| types.values().any(|described| described["typePath"].is_string());
    Ok([&json["result"], json].into_iter().filter_map(Value::as_object).find(is_registry))
}

pub(crate) fn describe(registry: &Registry) -> Result<Described, String> {
    let mut shapes = Shapes::default();
    // Every type gets its place first, since they refer to each other in any order.
    let ids = registry.keys().map(|path| (path.as_str(), shapes.add(Kind::Any))).collect();
    let mut reader = Reader { shapes, ids };
    let mut components = Vec::new();
    for (path, described) in registry {
        let id = reader.ids[path.as_str()];
        let shape = reader.shape(path, described).map_err(|cause| format!("the type {path} is damaged: {cause}"))?;
        reader.shapes.define(id, shape);
        let traits = described["reflectTypes"].as_array().map_or(&[][..], Vec::as_slice);
        if traits.iter().any(|name| name == "Component") {
            components.push((path.clone(), id));
        }
    }
    if components.is_empty() {
        return Err("none of its types is a component. Each needs #[reflect(Component)]".to_owned());
    }
    Ok(Described { shapes: reader.shapes, components, type_count: registry.len() })
}

struct Reader<'a> {
    shapes: Shapes,
    ids: HashMap<&'a str, ShapeId>,
}

impl Reader<'_> {
    fn shape(&mut self, path: &str, described: &Value) -> Result<Shape, String> {
        let mut shape = match special_shape(path, &mut self.shapes) {
            Some(shape) => shape,
            None => Shape { kind: self.kind(path, described)?, default: usual_default(path), ..Shape::default() },
        };
        // Bevy gives none. A fetch adds those that the game has.
        shape.default = described.get("default").cloned().or(shape.default);
        Ok(shape)
    }

    fn kind(&mut self, path: &str, described: &Value) -> Result<Kind, String> {
        Ok(match described["kind"].as_str().ok_or("it has no \"kind\"")? {
            "Struct" => self.structure(described)?,
            "TupleStruct" => self.newtype_or_tuple(described)?,
            "Tuple" => Kind::Tuple(self.items(described)?),
            "Enum" => self.enumeration(path, described)?,
            "Map" => Kind::Object { members: Vec::new(), others: Some(self.reference(&described["valueType"])?) },
            kind @ ("List" | "Set" | "Array") => {
                let length = array_length(path).map_or(0..=usize::MAX, |length| length..=length);
                Kind::List { item: self.reference(&described["items"])?, length, is_set: kind == "Set" }
            }
            // A type that keeps its insides to itself.
            _ => Kind::Any,
        })
    }

    /// The type in `{"type": {"$ref": "#/$defs/PATH"}}`.
    fn reference(&mut self, field: &Value) -> Result<ShapeId, String> {
        let target = field["type"]["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/"));
        let path = target.ok_or_else(|| format!("{} names no type", abridged(field)))?;
        if let Some(&id) = self.ids.get(path) {
            return Ok(id);
        }
        // A registry that was asked for only some crates lacks the types of the others.
        let id = self.shapes.add(Kind::Any);
        let shape = special_shape(path, &mut self.shapes).unwrap_or_default();
        self.shapes.define(id, shape);
        Ok(id)
    }

    fn items(&mut self, described: &Value) -> Result<Vec<ShapeId>, String> {
        list(described, "prefixItems")?.iter().map(|item| self.reference(item)).collect()
    }

    fn newtype_or_tuple(&mut self, described: &Value) -> Result<Kind, String> {
        let items = self.items(described)?;
        Ok(if let [only] = items[..] { Kind::Alias(only) } else { Kind::Tuple(items) })
    }

    fn structure(&mut self, described: &Value) -> Result<Kind, String> {
        let required = list(described, "required")?;
        let properties = match &described["properties"] {
            Value::Null => &Map::new(),
            Value::Object(properties) if properties.len() <= MOST_PARTS => properties,
            _ => return Err(format!("\"properties\" must be an object of at most {MOST_PARTS} fields")),
        };
        let mut members = Vec::new();
        for (name, field) in properties {
            // Those that Bevy does not call required are options, which it still writes.
            members.push(Member { name: name.clone(), shape: self.reference(field)?, is_required: true });
        }
        // Only `required` is in the order of the source code.
        let places: HashMap<&str, usize> = required.iter().filter_map(Value::as_str).zip(0..).collect();
        members.sort_by_key(|member| places.get(member.name.as_str()).copied().unwrap_or(usize::MAX));
        Ok(Kind::Object { members, others: None })
    }

    fn enumeration(&mut self, path: &str, described: &Value) -> Result<Kind, String> {
        let mut variants = Vec::new();
        for variant in list(described, "oneOf")? {
            let name = variant.as_str().or(variant["shortPath"].as_str()).ok_or("a variant has no name")?;
            let content = match variant["kind"].as_str() {
                Some("Struct") => Some(self.structure(variant)?),
                Some("Tuple") => Some(self.newtype_or_tuple(variant)?),
                _ => None,
            };
            variants.push((name.to_owned(), content.map(|kind| self.shapes.add(kind))));
        }
        Ok(match variants.iter().find_map(|(_, content)| *content) {
            Some(some) if path.starts_with("core::option::Option<") => Kind::Optional(some),
            _ => Kind::Enum(variants),
        })
    }
}

fn list<'a>(described: &'a Value, key: &str) -> Result<&'a [Value], String> {
    match &described[key] {
        Value::Null => Ok(&[]),
        Value::Array(items) if items.len() <= MOST_PARTS => Ok(items),
        _ => Err(format!("{} must be a list of at most {MOST_PARTS}", json!(key))),
    }
}

/// The 3 of `[glam::Vec2; 3]`. Only the path has it.
fn array_length(path: &str) -> Option<usize> {
    path.strip_prefix('[')?.strip_suffix(']')?.rsplit_once("; ")?.1.parse().ok()
}
