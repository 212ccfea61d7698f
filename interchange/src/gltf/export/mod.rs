//! Writing glTF. Entities become nodes in document order, so every index is known before anything is written.

mod beside;
mod encoded;
mod engines;
mod glb;
mod material_extensions;
mod motion;
mod optics;
mod physics;
mod record;
mod surfaces;

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::{AssetId, Assets, Mesh};
use maquette_scene::components::{MeshRenderer, Morph, Skeleton};
use maquette_scene::{EntityId, Scene, SceneRead, Transform, Warning};
use serde_json::{Value, json};

use self::beside::FilesBeside;
pub use self::encoded::Encodings;
use self::glb::Glb;
pub use self::glb::{number, numbers};
pub use self::material_extensions::describe_lost_extensions;
use self::optics::lights;
pub use self::optics::{lens, light};
use self::physics::shapes::ShapeBaker;
use self::record::Recorder;
use self::surfaces::SurfaceWriter;
use crate::error::Read;
use crate::losses::ExportWarnings;
use crate::{Engine, InterchangeError, Writing};

struct GltfWriter<'a> {
    scene: &'a Scene,
    glb: Glb,
    surfaces: SurfaceWriter<'a>,
    written: motion::Written,
    /// The node of each slot.
    nodes: Vec<usize>,
    roots: Vec<usize>,
    /// Nodes that follow those of the entities. A node holds one light, so an entity's others need their own,
    /// as does a brush's collider.
    extra_nodes: Vec<Value>,
    /// The node of each mesh that is not on its entity's own.
    moved_meshes: HashMap<EntityId, usize>,
    shapes: ShapeBaker,
    losses: ExportWarnings,
    /// Present if the file is to have our [record](crate::gltf::record).
    recorder: Option<Recorder>,
}

/// Writes the scene as it is saved, not as it is posed. Returns warnings about what was left out.
pub fn write(scene: &Scene, writing: &Writing, encodings: &Encodings) -> Result<Vec<Warning>, InterchangeError> {
    let mut glb = Glb::default();
    glb.beside = writing.options.separate_files.then(|| FilesBeside::of(writing.path()));
    let recorder = writing.options.engine.is_none().then(|| Recorder::of(scene, writing.path()));
    let export = GltfWriter::of(scene, glb, writing.options.engine, encodings, recorder);
    encodings.prune();
    export.glb.save(&export.roots, &writing.reading.given_path)?;
    Ok(export.losses.into_warnings())
}

/// A `.glb` in memory, and which assets its meshes and its animations are, in order.
pub struct PackedGlb {
    pub bytes: Vec<u8>,
    pub meshes: Vec<AssetId>,
    pub clips: Vec<AssetId>,
}

/// What [`write()`] would put in a `.glb`, without our record.
pub fn pack(scene: &Scene) -> Read<PackedGlb> {
    let encodings = Encodings::default();
    let GltfWriter { glb, roots, surfaces, written, .. } =
        GltfWriter::of(scene, Glb::default(), None, &encodings, None);
    Ok(PackedGlb { bytes: glb.into_bytes(&roots)?, meshes: surfaces.order, clips: written.clips })
}

/// A `.glb` of one mesh alone, with each of its parts as a mesh of the file.
pub fn pack_parts(assets: &Assets, id: AssetId, mesh: &Mesh) -> Read<Vec<u8>> {
    let (mut glb, mut nodes) = (Glb::default(), Vec::new());
    let encodings = Encodings::default();
    for alone in (0..mesh.parts.len()).filter_map(|part| mesh.part_alone(part)) {
        let index = SurfaceWriter::new(assets, &encodings, false).mesh(&mut glb, id, &alone, None, false);
        nodes.push(glb.push("nodes", &json!({"mesh": index})));
    }
    glb.into_bytes(&nodes)
}

/// A colour scaled so that no channel is above one, and what it was divided by.
fn within_unit(color: Vec3) -> (Vec3, f32) {
    let peak = color.max_element().max(1.0);
    (color.max(Vec3::ZERO) / peak, peak)
}

impl<'a> GltfWriter<'a> {
    fn of(
        scene: &'a Scene,
        glb: Glb,
        engine: Option<Engine>,
        encodings: &'a Encodings,
        recorder: Option<Recorder>,
    ) -> Self {
        let mut nodes = vec![0; scene.slot_count() as usize];
        for (node, id) in scene.entities().enumerate() {
            nodes[id.slot() as usize] = node;
        }
        let mut export = Self {
            scene,
            glb,
            surfaces: SurfaceWriter::new(scene.assets(), encodings, recorder.is_some()),
            written: motion::Written::default(),
            roots: scene.roots().map(|root| nodes[root.slot() as usize]).collect(),
            nodes,
            extra_nodes: Vec::new(),
            moved_meshes: HashMap::default(),
            shapes: ShapeBaker::default(),
            losses: ExportWarnings::default(),
            recorder,
        };
        export.losses.note_all_missing(scene);
        match engine {
            Some(engine) => engines::add_entities(&mut export, engine),
            None => scene.entities().for_each(|id| export.add_entity(id)),
        }
        export.surfaces.note_lost_variants(&mut export.losses);
        for node in &export.extra_nodes {
            export.glb.push("nodes", node);
        }
        export.add_file_notes();
        export.losses.note_renamed(&export.glb.renamed);
        export
    }

    fn node(&self, id: EntityId) -> usize {
        self.nodes[id.slot() as usize]
    }

    /// Returns its index.
    fn add_extra_node(&mut self, node: Value) -> usize {
        self.extra_nodes.push(node);
        self.scene.len() + self.extra_nodes.len() - 1
    }

    fn add_entity(&mut self, id: EntityId) {
        let scene = self.scene;
        let first_part = self.extra_nodes.len();
        let mut node = placed_node(scene.name(id), scene.transform(id));
        if !scene.flags(id).active {
            self.glb.extend(&mut node, "KHR_node_visibility", json!({"visible": false}));
        }
        self.add_mesh(id, &mut node);
        if let Some(camera) = scene.get(id) {
            node["camera"] = self.glb.push("cameras", &lens(camera)).into();
        }
        if let Some(animation) = scene.get(id) {
            self.clips(id, animation);
        }
        let mut children: Vec<_> = scene.children(id).map(|child| self.node(child)).collect();
        for (nth, light) in lights(scene, id).enumerate() {
            let reference = json!({"light": self.glb.lights.len()});
            self.glb.lights.push(light);
            if nth > 0 {
                children.push(scene.len() + self.extra_nodes.len());
                self.extra_nodes.push(json!({"name": format!("{} light", scene.name(id))}));
            }
            let holder = self.extra_nodes.last_mut().filter(|_| nth > 0).unwrap_or(&mut node);
            self.glb.extend(holder, "KHR_lights_punctual", reference);
        }
        if let Some(collider) = self.brush_collider(id) {
            children.push(self.add_extra_node(collider));
        }
        if !children.is_empty() {
            node["children"] = children.into();
        }
        self.add_extras(id, &mut node, first_part);
        self.glb.push("nodes", &node);
    }

    fn add_mesh(&mut self, id: EntityId, node: &mut Value) {
        let scene = self.scene;
        let Some(renderer) = scene.get::<MeshRenderer>(id) else { return };
        let Some(mesh) = scene.assets().mesh(renderer.mesh) else { return };
        let skin = scene.get::<Skeleton>(id).map(|skeleton| self.skin(skeleton, mesh));
        match skin {
            Some(Some(skin)) => node["skin"] = skin.into(),
            Some(None) => {
                let name = scene.name(id);
                let text = format!("\"{name}\" is written unskinned: its joints are not all there, under one root");
                self.losses.note(scene, id, text);
            }
            None => {}
        }
        node["mesh"] =
            self.surfaces.mesh(&mut self.glb, renderer.mesh, mesh, renderer.material, skin.flatten().is_some()).into();
        if let Some(morph) = scene.get::<Morph>(id).filter(|_| !mesh.morph_targets.is_empty()) {
            node["weights"] = numbers(mesh.morph_weights(&morph.weights));
        }
    }
}

fn placed_node(name: &str, transform: Transform) -> Value {
    let mut node = json!({"name": name});
    if transform.position != Vec3::ZERO {
        node["translation"] = numbers(transform.position.to_array());
    }
    if transform.rotation != Vec3::ZERO {
        node["rotation"] = numbers(transform.quat().normalize().to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if transform.scale != Vec3::ONE {
        node["scale"] = numbers(transform.scale.to_array());
    }
    node
}
