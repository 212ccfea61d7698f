//! Makes up requests for any op from its JSON Schema, so an op that is added later is tried with no change here.
//!
//! Most values suit the scene as it is, which keeps a run getting somewhere. A few are wild.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Sends a request to an editor, and returns its reply.
pub type Ask<'a> = &'a mut dyn FnMut(Value) -> Value;

const NAMES: &[&str] = &["Prop", "Wall", "扉", "a \"b\" \\ c", "Ünder/over", "", "Props"];
const KEYS: &[&str] =
    &["Escape", "Enter", "Delete", "Tab", "End", "z", "d", "g", "h", "r", "s", "t", "b", "x", "3", "-"];
const COMPONENTS: &[&str] =
    &["mesh", "point_light", "spot_light", "camera", "collider", "rigid_body", "sensor_switch", "proxy", "Health"];
const WILD_NUMBERS: &[f64] = &[0.0, -0.0, 1e-30, -1e30, 3e38, 1e300, 1e7];

pub struct RequestMaker {
    pub random: Rng,
    folder: PathBuf,
    /// What a `path` may be, from `folder`.
    files: &'static [&'static str],
    /// The scene's UUIDs, and what `get` says of the one that this request is about.
    entities: Vec<Value>,
    subject: Value,
}

impl RequestMaker {
    pub fn new(seed: u64, folder: &Path, files: &'static [&'static str]) -> Self {
        Self { random: Rng::with_seed(seed), folder: folder.into(), files, entities: Vec::new(), subject: Value::Null }
    }

    /// A request for one of the ops that `ops` lists.
    pub fn request(&mut self, op: &Value, ask: Ask) -> Value {
        self.entities = column(&ask(json!({"op": "list"}))["entities"], "uuid");
        let subject = self.random.choice(&self.entities).cloned().unwrap_or_default();
        self.subject = ask(json!({"op": "get", "entity": subject}));

        let (name, schema) = (op["name"].as_str().unwrap(), &op["arguments"]);
        let mut request = self.object(schema, schema);
        for (argument, value) in &mut request {
            if let Some(fitting) = self.fitting(name, argument, ask) {
                *value = fitting;
            }
        }
        if let Some((field, value)) = self.changed_field(name, &request, ask) {
            request.retain(|argument, _| argument == "material" || argument == "entities");
            request.extend([("field".into(), field.into()), ("value".into(), value)]);
        }
        request.insert("op".into(), name.into());
        request.into()
    }

    /// For an argument that only takes what the editor has just now.
    fn fitting(&mut self, op: &str, argument: &str, ask: Ask) -> Option<Value> {
        let subject = self.subject["uuid"].clone();
        let faces = |ask: Ask| ask(json!({"op": "faces", "entity": subject}));
        let choices = match (op, argument) {
            ("command", "name") => column(&ask(json!({"op": "commands"}))["commands"], "name"),
            ("tool", "name") => items(&ask(json!({"op": "tool"}))["tools"]),
            ("tool", "settings") => vec![self.perturbed(&ask(json!({"op": "tool"}))["settings"])],
            ("viewport", "size") => vec![json!([self.random.u32(..200), self.random.u32(..200)])],
            ("shading", "shadow_resolution") => vec![json!(0), json!(128)],
            ("paste", "text") => vec![Value::Null],
            (_, "entity") => vec![subject],
            (_, "entities") if self.random.bool() => vec![json!([subject])],
            (_, "key") => KEYS.iter().map(|&key| key.into()).collect(),
            (_, "component") => COMPONENTS.iter().map(|&name| name.into()).collect(),
            (_, "layer") => column(&ask(json!({"op": "layers"}))["layers"], "name"),
            (_, "material") => self.materials(ask).iter().map(|asset| asset["id"].clone()).collect(),
            (_, "face") => column(&faces(ask)["faces"], "id"),
            (_, "vertices") => items(&faces(ask)["vertices"]).into_iter().map(|vertex| json!([vertex])).collect(),
            ("mirror", "at") => return None,
            (_, "at") => vec![json!([self.random.u32(..200), self.random.u32(..200)])],
            ("measure", _) | ("snap_point", "to") => return None,
            (_, "paths") => vec![json!([self.path()])],
            (_, "path" | "folder" | "from" | "to" | "image" | "sky_image") => vec![self.path()],
            _ => return None,
        };
        self.random.choice(choices)
    }

    /// For the ops that set a field: one that is there, and a value like the one that it has.
    fn changed_field(&mut self, op: &str, request: &Map<String, Value>, ask: Ask) -> Option<(String, Value)> {
        let fields = match op {
            "set" => {
                let mut fields = self.subject["components"].as_object()?.clone();
                for own in ["name", "position", "rotation", "scale", "active", "locked", "group"] {
                    fields.insert(own.into(), self.subject[own].clone());
                }
                fields.insert("properties".into(), json!({"score": 1}));
                fields.into()
            }
            "set_material" => {
                let mut assets = self.materials(ask).into_iter();
                assets.find(|asset| asset["id"] == request["material"])?["material"].take()
            }
            _ => return None,
        };
        let (mut path, mut value) = (Vec::new(), &fields);
        while let Some(object) = value.as_object().filter(|_| path.is_empty() || self.random.u8(..4) > 0) {
            let (key, inner) = self.random.choice(object)?;
            path.push(key.as_str());
            value = inner;
        }
        Some((path.join("."), self.perturbed(value)))
    }

    fn materials(&mut self, ask: Ask) -> Vec<Value> {
        let mut assets = items(&ask(json!({"op": "assets"}))["assets"]);
        assets.retain(|asset| asset["kind"] == "material");
        // Their ids are random, and a seed should choose the same one each time.
        assets.sort_by_key(|asset| asset["name"].to_string());
        assets
    }

    fn perturbed(&mut self, value: &Value) -> Value {
        match value {
            Value::Bool(was) => (!was).into(),
            Value::Number(was) if was.is_f64() => self.number().into(),
            Value::Array(all) => all.iter().map(|item| self.perturbed(item)).collect(),
            Value::Object(all) => {
                let mut changed = all.clone();
                if let Some((key, inner)) = self.random.choice(all) {
                    changed[key] = self.perturbed(inner);
                }
                changed.into()
            }
            other => other.clone(),
        }
    }

    fn object(&mut self, schema: &Value, root: &Value) -> Map<String, Value> {
        let mut object = Map::new();
        for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
            if items(&schema["required"]).contains(&json!(name)) || self.random.u8(..3) == 0 {
                object.insert(name.clone(), self.value(inner, root));
            }
        }
        object
    }

    fn value(&mut self, schema: &Value, root: &Value) -> Value {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.value(root.pointer(&reference[1..]).unwrap(), root);
        }
        if let Some(branch) = self.random.choice([items(&schema["anyOf"]), items(&schema["oneOf"])].concat()) {
            return self.value(&branch, root);
        }
        if let Some(choice) = schema.get("const").cloned().or(self.random.choice(items(&schema["enum"]))) {
            return choice;
        }
        // An optional argument's type is a list, which ends with null.
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("boolean") => self.random.bool().into(),
            Some("integer") => self.random.u8(..5).into(),
            Some("number") => self.number().into(),
            Some("object") => self.object(schema, root).into(),
            Some("string") if schema["title"].as_str().is_some_and(|title| title.contains("UUID")) => {
                self.random.choice(&self.entities).cloned().unwrap_or_default()
            }
            Some("string") => self.random.choice(NAMES).copied().into(),
            Some("array") => {
                let count = schema["minItems"].as_u64().unwrap_or(self.random.u64(1..4));
                (0..count).map(|_| self.value(&schema["items"], root)).collect()
            }
            _ => Value::Null,
        }
    }

    fn number(&mut self) -> f64 {
        match self.random.u8(..50) {
            0 => *self.random.choice(WILD_NUMBERS).unwrap(),
            1..15 => f64::from(self.random.i8(-4..8)) / 2.0,
            15..30 => self.random.f64(),
            _ => self.random.f64() * 5.0 - 1.0,
        }
    }

    fn path(&mut self) -> Value {
        json!(self.folder.join(self.random.choice(self.files).unwrap()))
    }
}

pub fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

pub fn column(rows: &Value, key: &str) -> Vec<Value> {
    items(rows).iter().map(|row| row[key].clone()).collect()
}
