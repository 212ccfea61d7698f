//! A glTF file under construction: lists of JSON objects, and one binary buffer.
//!
//! Objects become text as they are added, since a million nodes as trees of values would take gigabytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maquette_scene::file::write_atomically;
use serde::Serialize;
use serde_json::{Value, json};

use super::beside::FilesBeside;
use crate::error::{Read, refuse};
use crate::gltf::codes::TYPES;
use crate::gltf::container::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use crate::gltf::extras::FileNotes;
use crate::gltf::record::{self, SceneRecord};
use crate::gltf::schema::{GENERATOR, gl};
use crate::{InterchangeError, file_name};

#[derive(Default)]
pub struct Glb {
    /// How many objects each top-level list has, and their text with commas between.
    lists: BTreeMap<&'static str, (usize, Vec<u8>)>,
    extensions: BTreeSet<&'static str>,
    pub lights: Vec<Value>,
    pub physics_shapes: Vec<Value>,
    /// Where the buffer and the images go, if not in the file.
    pub beside: Option<FilesBeside>,
    /// Given a list and the name of an object for it, another name if that one won't do.
    pub rename: Option<fn(&str, &str) -> Option<String>>,
    /// Each name that was changed, and what to.
    pub renamed: BTreeMap<String, String>,
    pub notes: FileNotes,
    pub scene_record: Option<SceneRecord>,
    binary: Vec<u8>,
}

/// An accessor with its bytes, which has no place in a file yet.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EncodedAccessor {
    #[serde(skip)]
    bytes: Vec<u8>,
    #[serde(skip)]
    target: Option<usize>,
    component_type: usize,
    count: usize,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    min: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    max: Vec<f64>,
}

impl EncodedAccessor {
    fn new<T: bytemuck::Pod>(values: &[T], component_type: usize, width: usize, target: Option<usize>) -> Self {
        let (bytes, count) = (bytemuck::cast_slice(values).to_vec(), values.len() / width);
        Self { bytes, target, component_type, count, r#type: TYPES.code(width), min: Vec::new(), max: Vec::new() }
    }

    /// Of unsigned integers.
    pub fn integers<T: bytemuck::Pod>(values: &[T], width: usize, target: usize) -> Self {
        let component = if size_of::<T>() == 2 { gl::UNSIGNED_SHORT } else { gl::UNSIGNED_INT };
        Self::new(values, component, width, Some(target))
    }

    /// Scalars and triples get bounds, which times and positions must have.
    pub fn floats(values: &[f32], width: usize, target: Option<usize>) -> Self {
        let mut accessor = Self::new(values, gl::FLOAT, width, target);
        if matches!(width, 1 | 3) {
            let extreme = |pick: fn(f32, f32) -> f32| {
                let of_axis = |axis: usize| values[axis..].iter().step_by(width).copied().reduce(pick);
                (0..width).filter_map(of_axis).map(f64::from).collect()
            };
            accessor.min = extreme(f32::min);
            accessor.max = extreme(f32::max);
        }
        accessor
    }
}

/// An `f32` in its shortest digits; `json!` would widen 0.1 to 0.10000000149.
pub fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

pub fn numbers(values: impl IntoIterator<Item = f32>) -> Value {
    values.into_iter().map(number).collect()
}

impl Glb {
    /// Adds an object to a top-level list, and returns its index.
    pub fn push(&mut self, list: &'static str, object: &Value) -> usize {
        let renamed = self.with_other_name(list, object);
        let object = renamed.as_ref().unwrap_or(object);
        self.push_unnamed(list, object)
    }

    fn push_unnamed(&mut self, list: &'static str, object: &impl Serialize) -> usize {
        let (count, text) = self.lists.entry(list).or_default();
        if *count > 0 {
            text.push(b',');
        }
        serde_json::to_writer(text, object).expect("values can be written to memory");
        *count += 1;
        *count - 1
    }

    fn with_other_name(&mut self, list: &str, object: &Value) -> Option<Value> {
        let (rename, name) = (self.rename?, object["name"].as_str()?);
        let other = rename(list, name)?;
        self.renamed.insert(name.to_owned(), other.clone());
        let mut object = object.clone();
        object["name"] = other.into();
        Some(object)
    }

    pub fn image(&mut self, name: Option<&str>, mime_type: &str, bytes: &[u8]) -> usize {
        let mut image = json!({"name": name, "mimeType": mime_type});
        match &mut self.beside {
            Some(beside) => image["uri"] = beside.add_image(name, mime_type, bytes).into(),
            None => image["bufferView"] = self.view(bytes, None).into(),
        }
        self.push("images", &image)
    }

    /// Gives an object an extension, and declares that.
    pub fn extend(&mut self, object: &mut Value, extension: &'static str, value: Value) {
        self.extensions.insert(extension);
        object["extensions"][extension] = value;
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<usize>) -> usize {
        // Each brush has several, and a tree of values takes far longer to make.
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct BufferView {
            buffer: usize,
            byte_offset: usize,
            byte_length: usize,
            #[serde(skip_serializing_if = "Option::is_none")]
            target: Option<usize>,
        }
        let view = BufferView { buffer: 0, byte_offset: self.binary.len(), byte_length: bytes.len(), target };
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push_unnamed("bufferViews", &view)
    }

    pub fn accessor(&mut self, accessor: &EncodedAccessor) -> usize {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Placed<'a> {
            buffer_view: usize,
            #[serde(flatten)]
            accessor: &'a EncodedAccessor,
        }
        let buffer_view = self.view(&accessor.bytes, accessor.target);
        self.push_unnamed("accessors", &Placed { buffer_view, accessor })
    }

    pub fn integers<T: bytemuck::Pod>(&mut self, values: &[T], width: usize, target: usize) -> usize {
        self.accessor(&EncodedAccessor::integers(values, width, target))
    }

    pub fn floats(&mut self, values: &[f32], width: usize, target: Option<usize>) -> usize {
        self.accessor(&EncodedAccessor::floats(values, width, target))
    }

    /// Writes the file, with one scene of these nodes: as text if its name ends in `.gltf`, and else as binary.
    pub fn save(mut self, roots: &[usize], path: &Path) -> Result<(), InterchangeError> {
        let pieces = self.finish(roots, file_name::extension(path) == "gltf").map_err(|flaw| flaw.in_file(path))?;
        // The file itself comes last, so that whoever sees it change finds all that it names.
        if let Some(beside) = &self.beside {
            beside.save()?;
        }
        let written = write_atomically(path, |file| pieces.iter().try_for_each(|piece| file.write_all(piece)));
        written.map_err(InterchangeError::io(path))
    }

    /// The bytes of a `.glb` with one scene of these nodes.
    pub fn into_bytes(mut self, roots: &[usize]) -> Read<Vec<u8>> {
        Ok(self.finish(roots, false)?.concat())
    }

    /// The file's bytes, in pieces so that the buffer need not be copied.
    fn finish(&mut self, roots: &[usize], is_text: bool) -> Read<Vec<Vec<u8>>> {
        let generator = [GENERATOR, env!("CARGO_PKG_VERSION")].concat();
        let mut head = json!({"asset": {"version": "2.0", "generator": generator}, "scene": 0});
        let mut scene = if roots.is_empty() { json!({}) } else { json!({"nodes": roots}) };
        self.notes.write(&mut head, &mut scene);
        if let Some(record) = &self.scene_record {
            record::put(&mut scene, record);
        }
        self.push("scenes", &scene);
        if !self.binary.is_empty() {
            let mut buffer = json!({"byteLength": self.binary.len()});
            if let Some(beside) = &mut self.beside {
                buffer["uri"] = beside.add_buffer(std::mem::take(&mut self.binary)).into();
            } else if is_text {
                let mut uri = "data:application/octet-stream;base64,".to_owned();
                BASE64_STANDARD.encode_string(std::mem::take(&mut self.binary), &mut uri);
                buffer["uri"] = uri.into();
            }
            self.push("buffers", &buffer);
        }
        if !self.lights.is_empty() {
            let lights = json!({"lights": self.lights});
            self.extend(&mut head, "KHR_lights_punctual", lights);
        }
        if !self.physics_shapes.is_empty() {
            let shapes = Value::from_iter([("shapes", std::mem::take(&mut self.physics_shapes))]);
            self.extend(&mut head, "OMI_physics_shape", shapes);
        }
        if !self.extensions.is_empty() {
            head["extensionsUsed"] = json!(self.extensions);
        }
        let mut text = head.to_string().into_bytes();
        text.pop();
        for (name, (_, objects)) in std::mem::take(&mut self.lists) {
            text.extend_from_slice(format!(",\"{name}\":[").as_bytes());
            text.extend_from_slice(&objects);
            text.push(b']');
        }
        text.push(b'}');
        if is_text {
            return Ok(vec![text]);
        }
        text.resize(text.len().next_multiple_of(4), b' ');

        let mut chunks = vec![(JSON_CHUNK, text), (BINARY_CHUNK, std::mem::take(&mut self.binary))];
        chunks.retain(|(_, bytes)| !bytes.is_empty());
        let Ok(length) = u32::try_from(12 + chunks.iter().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>()) else {
            refuse!("the scene is larger than the 4 GiB that a .glb can hold");
        };
        let mut pieces = vec![[*MAGIC, 2u32.to_le_bytes(), length.to_le_bytes()].concat()];
        for (kind, bytes) in chunks {
            pieces.push([(bytes.len() as u32).to_le_bytes(), *kind].concat());
            pieces.push(bytes);
        }
        Ok(pieces)
    }
}
