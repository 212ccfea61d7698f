//! A scratch folder, and a way to write a glTF file in a few lines.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::{Pod, cast_slice};
use maquette_assets::{AssetId, Material, Mesh};
use maquette_interchange::{InterchangeError, Model, Opened, Progress};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Registry, Scene, SceneRead};
use serde_json::{Value, json};

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        maquette_scene::file::real_path(self.0.path()).join(name)
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Puts a file, and a `.meta` that gives it the UUID with this number.
    pub fn put_asset(&self, number: u32, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        self.put(&format!("{name}.meta"), json!({"version": 1, "uuid": id(number)}).to_string());
        self.put(name, bytes)
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), &path).unwrap();
        path
    }

    /// Writes a scene as a `.luth` under this name, and gives its entities and the warnings.
    pub fn export_luth(&self, name: &str, scene: &Scene) -> (Value, Vec<String>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let warnings = maquette_interchange::write(scene, &self.path(name)).unwrap();
        let mut file: Value = serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap();
        (file["entities"].take(), warnings)
    }

    /// Writes a scene under this name, and opens it again.
    pub fn through(&self, name: &str, scene: &Scene) -> Opened {
        maquette_interchange::write(scene, &self.path(name)).unwrap();
        open(&self.path(name))
    }
}

/// The JSON of a scene's export.
pub fn gltf_json(scene: &Scene) -> Value {
    let folder = Folder::new();
    maquette_interchange::write(scene, &folder.path("out.gltf")).unwrap();
    serde_json::from_slice(&fs::read(folder.path("out.gltf")).unwrap()).unwrap()
}

pub fn try_open(path: &Path) -> Result<Opened, InterchangeError> {
    maquette_interchange::open(path, &Registry::new().into(), &Progress::new())
}

pub fn open(path: &Path) -> Opened {
    try_open(path).unwrap_or_else(|error| panic!("{error}"))
}

/// Opens these bytes as a file with this name.
pub fn open_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Opened, InterchangeError> {
    try_open(&Folder::new().put(name, bytes))
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    let with_slashes = text.replace(std::path::MAIN_SEPARATOR, "/");
    let is_mentioned = |word: &&str| text.contains(word) || with_slashes.contains(word);
    assert!(words.iter().all(is_mentioned), "`{text}` lacks one of {words:?}");
}

/// The files that a model names, in the disk's own spelling. Windows and macOS find a file by any letter case.
pub fn named_files(model: &Path) -> Vec<PathBuf> {
    let named = maquette_interchange::Formats::new().named_files(model, &Default::default()).unwrap();
    named.iter().map(|path| maquette_scene::file::real_path(path)).collect()
}

pub fn named(scene: &Scene, name: &str) -> EntityId {
    scene.entities().find(|id| scene.name(*id) == name).unwrap_or_else(|| panic!("no entity is named {name}"))
}

pub fn mesh<'a>(scene: &'a Scene, name: &str) -> &'a Arc<Mesh> {
    scene.assets().mesh(scene.get::<MeshRenderer>(named(scene, name)).unwrap().mesh).unwrap()
}

pub fn material<'a>(scene: &'a Scene, name: &str) -> &'a Material {
    let own = scene.get::<MeshRenderer>(named(scene, name)).unwrap().material;
    scene.assets().material(own.or_else(|| mesh(scene, name).parts[0].material).unwrap()).unwrap()
}

/// A kit whose meshes have these names, and triangles of these widths.
pub fn kit(pieces: &[(&str, f32)]) -> Vec<u8> {
    let mut file = Gltf::new();
    for (name, width) in pieces {
        let positions = file.floats("VEC3", &TRIANGLE.map(|number| number * width));
        let mesh = file.add("meshes", json!({"name": name, "primitives": [{"attributes": {"POSITION": positions}}]}));
        file.add("nodes", json!({"mesh": mesh}));
    }
    file.glb()
}

pub fn import(scene: &mut Scene, path: &Path) {
    let entities = Model::load(path, &Progress::new()).unwrap().instantiate(scene.assets_mut());
    scene.restore(&entities).unwrap();
}

pub fn mesh_ids(scene: &Scene) -> Vec<AssetId> {
    scene.entities().filter_map(|id| Some(scene.get::<MeshRenderer>(id)?.mesh)).collect()
}

/// The width of each placement; the placeholder's is 0.5.
pub fn widths(scene: &Scene) -> Vec<f32> {
    mesh_ids(scene).into_iter().map(|id| scene.assets().mesh_or_placeholder(id).bounds().max.x).collect()
}

/// A UUID as Luth's samples have them.
pub fn id(number: u32) -> String {
    format!("00000000-0000-0000-0000-{number:012}")
}

/// A `.luth` file with these entities.
pub fn luth_text(entities: &Value) -> String {
    json!({"version": 1, "entities": entities}).to_string()
}

/// An image of 2×2 pixels in one colour.
pub fn picture(color: [u8; 4], format: image::ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, image::Rgba(color)).write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() }
    }

    /// A file with one node, "A", that shows [`TRIANGLE`].
    pub fn triangle() -> Self {
        let mut file = Self::new();
        let positions = file.floats("VEC3", &TRIANGLE);
        file.show("A", json!({"attributes": {"POSITION": positions}}));
        file
    }

    /// [`Self::triangle`], with the image at this URI as its base colour.
    pub fn textured(uri: &str) -> Self {
        let mut file = Self::triangle();
        file.add("images", json!({"uri": uri}));
        file.add("textures", json!({"source": 0}));
        file.add("materials", json!({"name": "Paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        file.primitive()["material"] = 0.into();
        file
    }

    /// A textured triangle that is also skinned, morphed and animated, with a camera and a light.
    pub fn everything() -> Self {
        let mut file = Self::textured(&data_uri(&picture([9, 8, 7, 255], image::ImageFormat::Png)));
        let joints = file.accessor("VEC4", 5121, &[0u8, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0]);
        let weights = file.floats("VEC4", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.75, 0.25, 0.0, 0.0]);
        let (uvs, indices) = (file.floats("VEC2", &TRIANGLE[..6]), file.accessor("SCALAR", 5123, &[0u16, 1, 2]));
        let offsets = file.floats("VEC3", &[0.0, 0.0, 2.0].repeat(3));
        *file.primitive() = json!({
            "attributes": {"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights, "TEXCOORD_0": uvs},
            "indices": indices, "material": 0, "targets": [{"POSITION": offsets}],
        });
        file.json["meshes"][0]["extras"] = json!({"targetNames": ["Smile"]});
        file.json["nodes"] = json!([
            {"name": "A", "mesh": 0, "skin": 0, "weights": [0.5]},
            {"name": "Hip", "children": [2], "translation": [0, 1, 0], "camera": 0},
            {"name": "Knee", "rotation": [0, 0.6, 0, 0.8], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ]);
        file.add("scenes", json!({"nodes": [0, 1]}));
        let matrices = [-1.0, -2.0].map(|y| glam::Mat4::from_translation(glam::Vec3::Y * y).to_cols_array());
        let matrices = file.floats("MAT4", matrices.as_flattened());
        file.add("skins", json!({"name": "Leg", "joints": [1, 2], "inverseBindMatrices": matrices}));
        let (times, places) = (file.floats("SCALAR", &[0.0, 2.0]), file.floats("VEC3", &TRIANGLE[..6]));
        let spline = file.floats("SCALAR", &[0.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
        file.json["animations"] = json!([{
            "name": "Kick",
            "samplers": [{"input": times, "output": places}, {"input": times, "output": spline, "interpolation": "CUBICSPLINE"}],
            "channels": [
                {"sampler": 0, "target": {"node": 2, "path": "translation"}},
                {"sampler": 1, "target": {"node": 0, "path": "weights"}},
            ],
        }]);
        file.add(
            "cameras",
            json!({"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.5, "aspectRatio": 2}}),
        );
        let light = json!({"type": "spot", "intensity": 40, "range": 7, "spot": {"outerConeAngle": 0.5}});
        file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
        file
    }

    pub fn add(&mut self, list: &str, object: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let list = self.json[list].as_array_mut().unwrap();
        list.push(object);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend_from_slice(cast_slice(values));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, kind: &str, component: u32, values: &[T]) -> usize {
        let width = if kind == "MAT4" { 16 } else { kind[3..].parse().unwrap_or(1) };
        let view = self.view(values);
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": values.len() / width}),
        )
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        self.accessor(kind, 5126, values)
    }

    /// Adds a node with a mesh of this one primitive.
    pub fn show(&mut self, name: &str, primitive: Value) {
        let mesh = self.add("meshes", json!({"primitives": [primitive]}));
        self.add("nodes", json!({"name": name, "mesh": mesh}));
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// As a `.gltf` whose buffer is at this URI.
    pub fn text_with(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn text(&self) -> String {
        self.text_with(&data_uri(&self.buffer))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let head = [*b"glTF", length(2), length(28 + text.len() + self.buffer.len()), length(text.len()), *b"JSON"];
        [head.as_flattened(), &text, &length(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    pub fn try_open(&self) -> Result<Opened, InterchangeError> {
        open_bytes("model.glb", self.glb())
    }

    pub fn open(&self) -> Opened {
        self.try_open().unwrap_or_else(|error| panic!("{error}"))
    }
}
