//! Tells the kinds of file apart, and makes component types of what one describes.

use std::path::Path;
use std::sync::Arc;

use maquette_scene::file::{self, FileError, find_conflict_marker};
use maquette_scene::{ComponentType, GameRules};
use serde_json::Value;

use crate::defaults::Defaults;
use crate::form::Unfolding;
use crate::shape::{Described, MOST_VISITS, ShapeId, Shapes};
use crate::{TypesError, bevy, check, json_schema};

/// How many shapes the forms and the defaults of one file's components may visit in all.
const MOST_VISITS_IN_A_FILE: usize = 1_000_000;

/// The component types that one file describes.
#[derive(Clone)]
#[non_exhaustive]
pub struct GameTypes {
    /// For [`Scene::set_game_types`](maquette_scene::Scene::set_game_types), in the order of their names.
    pub components: Vec<ComponentType>,
    /// How many types the file names, components or not.
    pub type_count: usize,
    /// For each component that can't be used, a sentence that names it and says why.
    pub left_out: Vec<String>,
}

impl GameTypes {
    /// The most bytes that a file of types may have.
    pub const LARGEST_FILE: u64 = 32 << 20;

    /// Reads a JSON Schema, or a saved reply of Bevy's `registry.schema`.
    pub fn read(path: &Path) -> Result<Self, TypesError> {
        let refused = |cause: String| TypesError::File { path: path.to_owned(), cause };
        let metadata = path.metadata().map_err(|error| refused(error.to_string()))?;
        if !metadata.is_file() {
            return Err(refused("it is not a file".to_owned()));
        }
        check_size(metadata.len()).map_err(refused)?;
        let (text, _) = file::read_text(path).map_err(|error| match error {
            FileError::Invalid { cause, .. } => refused(cause),
            FileError::Read { source, .. } => refused(source.to_string()),
            other => refused(other.to_string()),
        })?;
        // `door.schema.json` describes `door`.
        let name = path.file_prefix().unwrap_or_default().to_string_lossy();
        Self::parse(&text, &name).map_err(|error| refused(error.to_string()))
    }

    /// Like [`read`](Self::read), from text. `untitled` is the name of a JSON Schema that has no `title`.
    pub fn parse(text: &str, untitled: &str) -> Result<Self, TypesError> {
        let described = parse_json(text).and_then(|json| match bevy::registry_in(&json)? {
            Some(registry) => bevy::describe(registry),
            None => json_schema::describe(&json, untitled),
        });
        described.and_then(Self::of).map_err(TypesError::Invalid)
    }

    fn of(Described { shapes, mut components, type_count }: Described) -> Result<Self, String> {
        let (shapes, mut visited) = (Arc::new(shapes), 0);
        let mut types = Self { components: Vec::new(), type_count, left_out: Vec::new() };
        components.sort_by(|a, b| a.0.cmp(&b.0));
        components.dedup_by(|a, b| a.0 == b.0);
        for (name, id) in components {
            match component(&name, id, &shapes, &mut visited) {
                Ok(kind) => types.components.push(kind),
                Err(cause) => types.left_out.push(format!("{name} can't be used: {cause}")),
            }
            if visited > MOST_VISITS_IN_A_FILE {
                return Err(format!("it is too large: its components have more than {MOST_VISITS_IN_A_FILE} parts"));
            }
        }
        if types.components.is_empty() {
            return Err(types.left_out.into_iter().next().unwrap_or_else(|| "it describes no component".to_owned()));
        }
        Ok(types)
    }
}

fn check_size(bytes: u64) -> Result<(), String> {
    let limit = GameTypes::LARGEST_FILE;
    if bytes > limit { Err(format!("it is too large: the limit is {} MiB", limit >> 20)) } else { Ok(()) }
}

fn parse_json(text: &str) -> Result<Value, String> {
    check_size(text.len() as u64)?;
    let text = text.trim_start_matches('\u{FEFF}');
    serde_json::from_str(text).map_err(|error| match find_conflict_marker(text.as_bytes()) {
        Some((offset, cause)) => format!("line {}: {cause}", text[..offset].matches('\n').count() + 1),
        None => format!("it can't be read as JSON: {error}"),
    })
}

/// Adds what it took to `visited`, whether or not it succeeds.
fn component(name: &str, id: ShapeId, shapes: &Arc<Shapes>, visited: &mut usize) -> Result<ComponentType, String> {
    let mut unfolding = Unfolding::new(shapes);
    let schema = unfolding.schema(id, 0);
    *visited += MOST_VISITS - unfolding.visits;
    let schema = schema?;

    let mut defaults = Defaults::new(shapes);
    let default = defaults.of(id);
    *visited += MOST_VISITS - defaults.visits;
    if defaults.visits == 0 {
        return Err(format!("it is too large: its default has more than {MOST_VISITS} parts"));
    }
    let default = default.ok_or("no value fits it: it is recursive with no end, or has nothing to choose from")?;
    let rules = Arc::new(Rules { shapes: Arc::clone(shapes), id });
    ComponentType::game(name, schema, default, rules).map_err(|error| error.to_string())
}

struct Rules {
    shapes: Arc<Shapes>,
    id: ShapeId,
}

impl GameRules for Rules {
    fn complete(&self, value: &mut Value) {
        Defaults::new(&self.shapes).complete(self.id, value);
    }

    fn misfits(&self, value: &Value) -> Vec<String> {
        check::misfits(&self.shapes, self.id, value)
    }
}
