//! Turns each schema of a file into a shape.
//!
//! A reference only reserves a place for its target, which is read later. So the recursion here follows the nesting of
//! the JSON, which its parser limits, and never a chain of references.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::keywords::{count_range, integer, list, number};
use crate::check::abridged;
use crate::shape::{Kind, MOST_PARTS, Member, Shape, ShapeId, Shapes};

/// How many schemas one `allOf` may join, those that they join included.
const MOST_JOINED: usize = 64;
/// How many schemas are read in all. `allOf` reads what it joins again, so a small file can ask for very many.
const MOST_READ: usize = 500_000;
/// The same goes for how deeply they nest.
const DEEPEST: usize = 64;
const LONGEST_HELP: usize = 400;

pub(super) struct Reader<'a> {
    root: &'a Value,
    pub shapes: Shapes,
    /// The place of each schema that is named or referred to, by its JSON Pointer.
    places: HashMap<String, ShapeId>,
    unread: Vec<(String, &'a Value)>,
    /// The pointer of the schema that is being read.
    reading: String,
    used_by_another: HashSet<String>,
    read_count: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            shapes: Shapes::default(),
            places: HashMap::default(),
            unread: Vec::new(),
            reading: String::new(),
            used_by_another: HashSet::default(),
            read_count: 0,
            depth: 0,
        }
    }

    /// Where the schema at a JSON Pointer will be, once [all are read](Self::read_all).
    pub fn place_of(&mut self, pointer: &str) -> Result<ShapeId, String> {
        if let Some(&id) = self.places.get(pointer) {
            return Ok(id);
        }
        let (schema, id) = (self.at(pointer)?, self.shapes.add(Kind::Any));
        self.places.insert(pointer.to_owned(), id);
        self.unread.push((pointer.to_owned(), schema));
        Ok(id)
    }

    pub fn read_all(&mut self) -> Result<(), String> {
        while let Some((pointer, schema)) = self.unread.pop() {
            self.reading.clone_from(&pointer);
            let shape = self.shape(schema).map_err(|cause| format!("in #{pointer}: {cause}"))?;
            self.shapes.define(self.places[&pointer], shape);
        }
        Ok(())
    }

    pub fn is_used_by_another(&self, pointer: &str) -> bool {
        self.used_by_another.contains(pointer)
    }

    fn at(&self, pointer: &str) -> Result<&'a Value, String> {
        self.root.pointer(pointer).ok_or_else(|| format!("\"$ref\" names #{pointer}, which is not in the file"))
    }

    /// The pointer that a schema's `$ref` holds, if it has one.
    fn target_of(&mut self, schema: &Value) -> Result<Option<String>, String> {
        let Some(target) = schema.get("$ref") else { return Ok(None) };
        let pointer = pointer_in(target.as_str().ok_or("\"$ref\" must be text")?)?;
        if pointer != self.reading {
            self.used_by_another.insert(pointer.clone());
        }
        Ok(Some(pointer))
    }

    /// Reads a schema that lies within another.
    pub fn inner(&mut self, schema: &'a Value) -> Result<ShapeId, String> {
        let (shape, id) = (self.shape(schema)?, self.shapes.add(Kind::Any));
        self.shapes.define(id, shape);
        Ok(id)
    }

    fn shape(&mut self, schema: &'a Value) -> Result<Shape, String> {
        self.read_count += 1;
        if self.read_count > MOST_READ {
            return Err(format!("it is too large: the file has more than {MOST_READ} schemas"));
        }
        if self.depth == DEEPEST {
            return Err(format!("it is recursive, or nests more than {DEEPEST} deep"));
        }
        self.depth += 1;
        let kind = match schema {
            Value::Bool(true) => Kind::Any,
            Value::Bool(false) => Kind::Constant(Vec::new()),
            Value::Object(_) => self.kind(schema)?,
            other => return Err(format!("{} is not a schema", abridged(other))),
        };
        self.depth -= 1;
        let help = schema["description"].as_str().unwrap_or_default().chars().take(LONGEST_HELP).collect();
        Ok(Shape { kind, default: schema.get("default").cloned(), help })
    }

    fn kind(&mut self, schema: &'a Value) -> Result<Kind, String> {
        match (list(schema, "allOf")?, schema.get("properties")) {
            ([only], None) => return self.inner(only).map(Kind::Alias),
            ([_, ..], _) => return self.object(schema),
            (_, None) if let Some(pointer) = self.target_of(schema)? => {
                return self.place_of(&pointer).map(Kind::Alias);
            }
            _ => {}
        }
        if let Some(kind) = self.choice(schema)? {
            return Ok(kind);
        }
        let names = match &schema["type"] {
            Value::Null => return self.of_type(implied_type(schema), schema),
            Value::Array(names) if (1..=7).contains(&names.len()) => &names[..],
            name => std::slice::from_ref(name),
        };
        let mut kinds = Vec::new();
        for name in names.iter().filter(|&name| name != "null" || names.len() == 1) {
            let name = name.as_str().ok_or_else(|| format!("{} is not a type", abridged(name)))?;
            kinds.push(self.of_type(Some(name), schema)?);
        }
        let takes_null = kinds.len() < names.len();
        let kind = match <[Kind; 1]>::try_from(kinds) {
            Ok([only]) => only,
            Err(kinds) => Kind::AnyOf(kinds.into_iter().map(|kind| self.shapes.add(kind)).collect()),
        };
        Ok(self.optional_if(takes_null, kind))
    }

    pub fn optional_if(&mut self, takes_null: bool, kind: Kind) -> Kind {
        if takes_null { Kind::Optional(self.shapes.add(kind)) } else { kind }
    }

    fn of_type(&mut self, name: Option<&str>, schema: &'a Value) -> Result<Kind, String> {
        Ok(match name {
            None | Some("string") if schema["format"] == "entity" => Kind::Entity { takes_number: name.is_none() },
            None => Kind::Any,
            Some("null") => Kind::Constant(vec![Value::Null]),
            Some("boolean") => Kind::Bool,
            Some("integer") => integer(schema)?,
            Some("number") => number(schema)?,
            Some("string") => Kind::Text(count_range(schema, ["minLength", "maxLength"])?),
            Some("array") => self.array(schema)?,
            Some("object") => self.object(schema)?,
            Some(other) => {
                let known = "object, array, string, number, integer, boolean and null";
                return Err(format!("{} is not a type; the types are {known}", abridged(&other.into())));
            }
        })
    }

    fn array(&mut self, schema: &'a Value) -> Result<Kind, String> {
        // Until 2020, a tuple's parts were a list under "items".
        let parts = list(schema, if schema["items"].is_array() { "items" } else { "prefixItems" })?;
        if !parts.is_empty() {
            return parts.iter().map(|part| self.inner(part)).collect::<Result<_, _>>().map(Kind::Tuple);
        }
        let item = self.inner(schema.get("items").filter(|items| !items.is_array()).unwrap_or(&Value::Bool(true)))?;
        let length = count_range(schema, ["minItems", "maxItems"])?;
        Ok(Kind::List { item, length, is_set: schema["uniqueItems"] == true })
    }

    fn object(&mut self, schema: &'a Value) -> Result<Kind, String> {
        let (mut fields, mut required) = (Vec::<(&String, &Value)>::new(), HashSet::default());
        let mut places = HashMap::default();
        // From the last, so that what a type inherits comes first, and what it says itself wins.
        for part in self.joined(schema)?.into_iter().rev() {
            required.extend(list(part, "required")?.iter().filter_map(Value::as_str));
            for field in properties(part)?.into_iter().flatten() {
                match *places.entry(field.0).or_insert(fields.len()) {
                    place if place < fields.len() => fields[place] = field,
                    _ => fields.push(field),
                }
            }
            if fields.len() > MOST_PARTS {
                return Err(format!("it is too large: it has more than {MOST_PARTS} fields"));
            }
        }
        let mut members = Vec::new();
        for (name, field) in fields {
            let shape = self.inner(field).map_err(|cause| format!("{name}: {cause}"))?;
            members.push(Member { name: name.clone(), shape, is_required: required.contains(name.as_str()) });
        }
        // The standard lets any other field in. To an editor it is a slip, or what an older type has left behind.
        let is_free =
            ["properties", "allOf"].iter().all(|key| schema[key].is_null()) || schema["patternProperties"].is_object();
        let others = match schema.get("additionalProperties") {
            Some(others) if others != false => Some(self.inner(others)?),
            Some(_) if schema["patternProperties"].is_null() => None,
            _ => is_free.then(|| self.shapes.add(Kind::Any)),
        };
        Ok(Kind::Object { members, others })
    }

    /// A schema, and all that it takes fields from through `allOf` and `$ref`.
    fn joined(&mut self, schema: &'a Value) -> Result<Vec<&'a Value>, String> {
        let (mut joined, mut pending) = (Vec::new(), vec![schema]);
        while let Some(part) = pending.pop() {
            if joined.len() == MOST_JOINED {
                return Err(format!("it is recursive, or joins more than {MOST_JOINED} schemas"));
            }
            if part.get("type").is_some_and(|name| name.is_string() && name != "object") {
                return Err("\"allOf\" can only join objects".to_owned());
            }
            joined.push(part);
            self.read_count += 1 + properties(part)?.map_or(0, Map::len) + list(part, "required")?.len();
            if let Some(pointer) = self.target_of(part)? {
                pending.push(self.at(&pointer)?);
            }
            pending.extend(list(part, "allOf")?);
        }
        Ok(joined)
    }
}

fn properties(schema: &Value) -> Result<Option<&Map<String, Value>>, String> {
    let properties = schema.get("properties").map(|it| it.as_object().ok_or("\"properties\" must be an object"));
    Ok(properties.transpose()?)
}

fn implied_type(schema: &Value) -> Option<&'static str> {
    let signs =
        [("properties", "object"), ("additionalProperties", "object"), ("items", "array"), ("prefixItems", "array")];
    signs.into_iter().find(|(keyword, _)| !schema[keyword].is_null()).map(|(_, name)| name)
}

/// The JSON Pointer in a `$ref`. Nothing is ever read from another file or from the network.
pub(super) fn pointer_in(target: &str) -> Result<String, String> {
    let Some(fragment) = target.strip_prefix('#') else {
        return Err(format!(
            "\"$ref\" names {}, which is outside the file; copy it into \"$defs\"",
            abridged(&target.into())
        ));
    };
    // As in any URL, `%3C` stands for `<`.
    let mut pieces = fragment.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
