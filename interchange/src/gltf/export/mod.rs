//! Writing glTF. Entities become nodes in document order, so every index is known before anything is written.

mod beside;
mod engines;
mod glb;
mod motion;
mod physics;
mod surfaces;

use foldhash::HashMap;
use glam::Vec3;
use maquette_assets::{AssetId, Assets, Mesh};
use maquette_scene::components::{
    Animation, Brush, Camera, DirectionalLight, MeshRenderer, Morph, PointLight, Projection, Skeleton, SpotLight,
};
use maquette_scene::{Component, EntityId, Scene, SceneRead, Transform, Warning};
use serde_json::{Value, json};

use self::beside::FilesBeside;
use self::glb::Glb;
pub use self::glb::{number, numbers};
use self::physics::shapes::ShapeBaker;
use self::surfaces::SurfaceWriter;
use crate::error::Read;
use crate::losses::ExportWarnings;
use crate::{Engine, InterchangeError, Writing};

const KEPT: &[&str] = &[
    Brush::NAME,
    MeshRenderer::NAME,
    Camera::NAME,
    DirectionalLight::NAME,
    PointLight::NAME,
    SpotLight::NAME,
    Animation::NAME,
    Skeleton::NAME,
    Morph::NAME,
];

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
}

/// Writes the scene as it is saved, not as it is posed. Returns warnings about what was left out.
pub fn write(scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
    let mut glb = Glb::default();
    glb.beside = writing.options.separate_files.then(|| FilesBeside::of(writing.path()));
    let export = GltfWriter::of(scene, glb, writing.options.engine);
    export.glb.save(&export.roots, &writing.reading.given_path)?;
    let mut warnings = export.losses.into_warnings();
    if writing.options.engine.is_none() {
        warnings.extend(writing.components_left_out(scene, KEPT));
    }
    Ok(warnings)
}

/// A `.glb` in memory, and which assets its meshes and its animations are, in order.
pub struct PackedGlb {
    pub bytes: Vec<u8>,
    pub meshes: Vec<AssetId>,
    pub clips: Vec<AssetId>,
}

/// What [`write()`] would put in a `.glb`.
pub fn pack(scene: &Scene) -> Read<PackedGlb> {
    let GltfWriter { glb, roots, surfaces, written, .. } = GltfWriter::of(scene, Glb::default(), None);
    Ok(PackedGlb { bytes: glb.into_bytes(&roots)?, meshes: surfaces.order, clips: written.clips })
}

/// A `.glb` of one mesh alone, with each of its parts as a mesh of the file.
pub fn pack_parts(assets: &Assets, id: AssetId, mesh: &Mesh) -> Read<Vec<u8>> {
    let (mut glb, mut nodes) = (Glb::default(), Vec::new());
    for alone in (0..mesh.parts.len()).filter_map(|part| mesh.part_alone(part)) {
        let index = SurfaceWriter::new(assets).mesh(&mut glb, id, &alone, None, false);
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
    fn of(scene: &'a Scene, glb: Glb, engine: Option<Engine>) -> Self {
        let mut nodes = vec![0; scene.slot_count() as usize];
        for (node, id) in scene.entities().enumerate() {
            nodes[id.slot() as usize] = node;
        }
        let mut export = Self {
            scene,
            glb,
            surfaces: SurfaceWriter::new(scene.assets()),
            written: motion::Written::default(),
            roots: scene.roots().map(|root| nodes[root.slot() as usize]).collect(),
            nodes,
            extra_nodes: Vec::new(),
            moved_meshes: HashMap::default(),
            shapes: ShapeBaker::default(),
            losses: ExportWarnings::default(),
        };
        export.losses.note_all_missing(scene);
        match engine {
            Some(engine) => engines::add_entities(&mut export, engine),
            None => scene.entities().for_each(|id| export.add_entity(id)),
        }
        for node in &export.extra_nodes {
            export.glb.push("nodes", node);
        }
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
        let mut node = placed_node(scene.name(id), scene.transform(id));
        if !scene.flags(id).active {
            self.glb.extend(&mut node, "KHR_node_visibility", json!({"visible": false}));
        }
        self.add_mesh(id, &mut node);
        if let Some(camera) = scene.get(id) {
            node["camera"] = self.glb.push("cameras", &lens(camera)).into();
        }
        if let Some(animation) = scene.get(id) {
            self.clips(animation);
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

fn lens(camera: &Camera) -> Value {
    let (near, far) = (camera.near.max(0.0), camera.far.max(f32::MIN_POSITIVE));
    let mut lens = json!({"znear": number(near), "zfar": number(far)});
    if camera.projection == Projection::Orthographic {
        lens["ymag"] = number(camera.ortho_height / 2.0);
        lens["xmag"] = number(camera.ortho_height / 2.0 * camera.aspect.unwrap_or(16.0 / 9.0));
        return json!({"type": "orthographic", "orthographic": lens});
    }
    lens["yfov"] = number(camera.fov.to_radians());
    if let Some(aspect) = camera.aspect {
        lens["aspectRatio"] = number(aspect);
    }
    json!({"type": "perspective", "perspective": lens})
}

fn lights(scene: &Scene, id: EntityId) -> impl Iterator<Item = Value> {
    let light = |kind: &str, color, intensity: f32, range: Option<f32>| {
        let (color, peak) = within_unit(color);
        let mut light =
            json!({"type": kind, "color": numbers(color.to_array()), "intensity": number(intensity * peak)});
        if let Some(range) = range {
            light["range"] = number(range.max(1e-6));
        }
        light
    };
    let sun = scene.get::<DirectionalLight>(id).map(|sun| light("directional", sun.color, sun.intensity, None));
    let point =
        scene.get::<PointLight>(id).map(|point| light("point", point.color, point.intensity, Some(point.range)));
    let spot = scene.get::<SpotLight>(id).map(|spot| {
        let mut light = light("spot", spot.color, spot.intensity, Some(spot.range));
        // The inner cone must be strictly inside the outer, and that within a right angle.
        let outer = spot.outer_angle.to_radians().clamp(1e-4, std::f32::consts::FRAC_PI_2.next_down());
        let inner = spot.inner_angle.to_radians().min(outer.next_down());
        light["spot"] = json!({"innerConeAngle": number(inner), "outerConeAngle": number(outer)});
        light
    });
    [sun, point, spot].into_iter().flatten()
}
