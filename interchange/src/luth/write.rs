//! Writing a `.luth`: each entity as Luth would write it, with its residue laid over that, and then a sidecar for
//! each asset that the project around the file does not have.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use glam::Mat3A;
use maquette_assets::{AssetId, Assets, Primitive};
use maquette_scene::components::{
    Camera, CharacterController, Collider, DirectionalLight, MeshRenderer, PhysicsMaterial, PointLight, Residue,
    RigidBody, SpotLight,
};
use maquette_scene::file::write_atomically;
use maquette_scene::{Component, EntityId, Scene, SceneRead, Uuid};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::components::{Shared, write_collider};
use super::primitives::{self, Era};
use super::residue::Difference;
use super::sidecars::Sidecars;
use super::{FORMAT, OURS};
use crate::gltf::export::numbers;
use crate::{InterchangeError, faults};

const KEPT: [&str; 8] = [
    MeshRenderer::NAME,
    Camera::NAME,
    DirectionalLight::NAME,
    PointLight::NAME,
    SpotLight::NAME,
    Collider::NAME,
    RigidBody::NAME,
    CharacterController::NAME,
];

/// Writes the scene and its sidecars. Returns warnings about what Luth can't hold.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<String>, InterchangeError> {
    let mut sidecars = Sidecars::new(scene.assets(), path);
    let mut warnings = BTreeSet::new();
    let scales = world_scales(scene);
    let mut text = b"{\n    \"entities\": [".to_vec();
    for id in scene.entities() {
        let fresh = entity(scene, id, scales[id.slot() as usize]);
        let mut object = fresh.clone();
        let residue = scene.get::<Residue>(id).filter(|residue| residue.format == FORMAT);
        let difference = residue.and_then(|residue| serde_json::from_str::<Difference>(&residue.data).ok());
        if let (Some(difference), Value::Object(object)) = (difference, &mut object) {
            difference.restore(object);
        }
        sidecars.provide(&fresh, &mut object)?;
        if let Some(name) = object[OURS]["mesh"].as_str() {
            warnings
                .insert(format!("Luth's {name} is twice the size of ours, and its Plane is upright: check them there"));
        }
        if scene.get::<RigidBody>(id).is_some_and(|body| body.material != PhysicsMaterial::default()) {
            warnings.insert("friction, restitution and density are not written; Luth keeps them in other files".into());
        }
        for object in [object].into_iter().chain(further_parts(scene, id, &mut sidecars)?) {
            text.extend_from_slice(if text.ends_with(b"[") { b"\n" } else { b",\n" });
            text.extend_from_slice(b"        ");
            append_indented(&mut text, object, 8);
        }
    }
    text.extend_from_slice(b"\n    ]");
    for (key, value) in other_keys(scene) {
        text.extend(format!(",\n    {}: ", Value::from(key)).bytes());
        append_indented(&mut text, value, 4);
    }
    text.extend_from_slice(b"\n}");
    save(path, &text)?;
    sidecars.describe_scene()?;
    Ok(warnings.into_iter().chain(faults::left_out(scene, &KEPT, "Luth")).collect())
}

/// What stands beside `entities`: the version, and whatever the file that the scene came from had there.
fn other_keys(scene: &Scene) -> BTreeMap<String, Value> {
    let residue = scene.residue().filter(|residue| residue.format == FORMAT);
    let mut keys: BTreeMap<String, Value> =
        residue.and_then(|residue| serde_json::from_str(&residue.data).ok()).unwrap_or_default();
    keys.remove("entities");
    keys.entry("version".to_owned()).or_insert(1.into());
    keys
}

fn append_indented(text: &mut Vec<u8>, value: Value, spaces: usize) {
    for line in pretty(value).split_inclusive(|byte| *byte == b'\n') {
        text.extend_from_slice(line);
        if line.ends_with(b"\n") {
            text.resize(text.len() + spaces, b' ');
        }
    }
}

/// JSON in Luth's layout: sorted keys and four spaces.
pub fn pretty(mut value: Value) -> Vec<u8> {
    value.sort_all_objects();
    let mut text = Vec::new();
    value
        .serialize(&mut Serializer::with_formatter(&mut text, PrettyFormatter::with_indent(b"    ")))
        .expect("it goes to memory");
    text
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<(), InterchangeError> {
    write_atomically(path, |file| Write::write_all(file, bytes)).map_err(InterchangeError::io(path))
}

/// The linear part of each slot's world matrix, from the saved transforms: the scene's own may be posed or stale.
pub fn world_scales(scene: &Scene) -> Vec<Mat3A> {
    let mut worlds = vec![Mat3A::IDENTITY; scene.slot_count() as usize];
    for id in scene.entities() {
        let parent = scene.parent(id).map_or(Mat3A::IDENTITY, |parent| worlds[parent.slot() as usize]);
        worlds[id.slot() as usize] = parent * scene.transform(id).matrix().matrix3;
    }
    worlds
}

/// An entity from our components alone. A mesh or a material that Luth does not ship goes by its asset id.
pub fn entity(scene: &Scene, id: EntityId, world_from_entity: Mat3A) -> Value {
    let (assets, transform, flags) = (scene.assets(), scene.transform(id), scene.flags(id));
    let mut object = json!({
        "uuid": scene.uuid(id),
        "tag": scene.name(id),
        "active": flags.active,
        "parent": scene.parent(id).map(|parent| scene.uuid(parent).to_string()).unwrap_or_default(),
        "transform": {
            "position": numbers(transform.position.to_array()),
            "rotation": numbers(transform.rotation.to_array()),
            "scale": numbers(transform.scale.to_array()),
        },
    });
    for (key, _) in [("locked", flags.locked), ("group", flags.group)].into_iter().filter(|(_, set)| *set) {
        object[OURS][key] = true.into();
    }
    let renderer = scene.get::<MeshRenderer>(id);
    if let Some(renderer) = renderer {
        object["meshRenderer"] = mesh_renderer(assets, renderer, 0);
        if let Some(ours) = Primitive::from_id(renderer.mesh).filter(|ours| primitives::differs(*ours, Era::Current)) {
            object[OURS]["mesh"] = ours.name().into();
        }
    }
    let mesh_ref = |mesh: Option<AssetId>| {
        mesh_ref(assets, mesh.or(renderer.map(|renderer| renderer.mesh)).unwrap_or_default(), 0)
    };
    if let Some(collider) =
        scene.get::<Collider>(id).and_then(|collider| write_collider(*collider, world_from_entity, mesh_ref))
    {
        object["collider"] = collider;
    }
    fn shared<T: Shared>(scene: &Scene, id: EntityId, object: &mut Value) {
        scene.get::<T>(id).into_iter().for_each(|component| object[T::KEY] = component.write());
    }
    shared::<Camera>(scene, id, &mut object);
    shared::<DirectionalLight>(scene, id, &mut object);
    shared::<PointLight>(scene, id, &mut object);
    shared::<SpotLight>(scene, id, &mut object);
    shared::<RigidBody>(scene, id, &mut object);
    shared::<CharacterController>(scene, id, &mut object);
    object
}

fn mesh_ref(assets: &Assets, mesh: AssetId, part: usize) -> Value {
    let stock = primitives::primitive_of(assets, mesh).and_then(primitives::model_of);
    json!({"modelUUID": stock.unwrap_or(mesh.uuid()), "meshIndex": part})
}

fn mesh_renderer(assets: &Assets, renderer: &MeshRenderer, part: usize) -> Value {
    let material = renderer.material.or_else(|| assets.mesh(renderer.mesh)?.parts[part].material);
    let mut object = mesh_ref(assets, renderer.mesh, part);
    object["materialUUID"] = json!(material.unwrap_or_default().uuid());
    object["isSkinned"] = false.into();
    object
}

/// A child for each part of the entity's mesh after the first, since an entity of Luth's draws with one material.
fn further_parts(scene: &Scene, id: EntityId, sidecars: &mut Sidecars) -> Result<Vec<Value>, InterchangeError> {
    let Some(renderer) = scene.get::<MeshRenderer>(id) else { return Ok(Vec::new()) };
    let child = |part: usize| {
        let mut object = json!({
            "uuid": Uuid::new_v5(&scene.uuid(id), &(part as u64).to_le_bytes()),
            "tag": format!("{} part {}", scene.name(id), part + 1),
            "active": true,
            "parent": scene.uuid(id),
            "meshRenderer": mesh_renderer(scene.assets(), renderer, part),
        });
        sidecars.provide(&object.clone(), &mut object).map(|()| object)
    };
    (1..scene.assets().mesh(renderer.mesh).map_or(0, |mesh| mesh.parts.len())).map(child).collect()
}
