//! Writing a `.luth`: each entity as Luth would write it, with its residue laid over that, and then a sidecar for
//! each asset that the project around the file does not have.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use glam::Mat3A;
use maquette_assets::{AssetId, Assets, Primitive};
use maquette_scene::components::{
    Animation, Brush, Camera, CharacterController, Collider, DirectionalLight, MeshRenderer, Motion, PointLight,
    RigidBody, Skeleton, SpotLight,
};
use maquette_scene::{Component, EntityId, Scene, SceneRead, Uuid, Warning};
use serde_json::{Value, json};

use super::components::{LuthComponent, write_collider};
use super::fields::uuid_at;
use super::fog::{self, FogWriter};
use super::outbox::pretty;
use super::primitives::{self, Era};
use super::residue::difference_of;
use super::rigs::{LuthRig, LuthRigs, forget_own_ids};
use super::sidecars::Sidecars;
use super::{ENVIRONMENT, FOLLOWS, FORMAT, OURS, animation};
use crate::collision_mesh::{CollisionMesh, collision_mesh};
use crate::gltf::export::numbers;
use crate::losses::ExportWarnings;
use crate::{InterchangeError, Writing, checks};

type Result<T = ()> = std::result::Result<T, InterchangeError>;

const KEPT: &[&str] = &[
    Brush::NAME,
    MeshRenderer::NAME,
    Camera::NAME,
    DirectionalLight::NAME,
    PointLight::NAME,
    SpotLight::NAME,
    Collider::NAME,
    RigidBody::NAME,
    CharacterController::NAME,
    Animation::NAME,
    Skeleton::NAME,
];

/// Writes the scene and its sidecars. Returns warnings about what Luth can't hold.
pub fn write(scene: &Scene, writing: &Writing) -> Result<Vec<Warning>> {
    let path = writing.path();
    let mut writer = LuthWriter {
        scene,
        sidecars: Sidecars::new(scene.assets(), path, writing.reading.survey),
        rigs: LuthRigs::new(&writing.reading),
        animated: HashMap::default(),
        joints: joints(scene),
        fog: FogWriter::new(scene),
        losses: ExportWarnings::default(),
    };
    let (scales, skipped) = (world_scales(scene), idle_stand_ins(scene));
    let mut text = b"{\n    \"entities\": [".to_vec();
    for id in scene.entities().filter(|id| !skipped.contains(id)) {
        for object in writer.objects(id, scales[id.slot() as usize])? {
            append_entity(&mut text, object);
        }
    }
    if let Some(object) = writer.fog.added_entity(scene) {
        append_entity(&mut text, object);
    }
    text.extend_from_slice(b"\n    ]");
    let mut keys = other_keys(scene);
    if let Some(environment) = fog::text_to_keep(scene, path, &mut writer.losses) {
        keys.insert(OURS.to_owned(), json!({ ENVIRONMENT: environment }));
    }
    for (key, value) in keys {
        text.extend(format!(",\n    {}: ", Value::from(key)).bytes());
        append_indented(&mut text, value, 4);
    }
    text.extend_from_slice(b"\n}");
    writer.sidecars.finish(path, &text)?;
    let mut warnings = writer.losses.into_warnings();
    warnings.extend(writing.components_left_out(scene, KEPT));
    Ok(warnings)
}

struct LuthWriter<'a> {
    scene: &'a Scene,
    sidecars: Sidecars<'a>,
    rigs: LuthRigs<'a>,
    /// For each entity so far that is on or below an animation, the nearest.
    animated: HashMap<EntityId, Rc<WrittenAnimation>>,
    joints: HashSet<Uuid>,
    fog: FogWriter,
    losses: ExportWarnings,
}

/// An entity's `animation`, as it was written.
struct WrittenAnimation {
    owner: EntityId,
    rig: Rc<LuthRig>,
    written: Value,
}

impl LuthWriter<'_> {
    /// An entity, and then a child for each part of its mesh after the first, since Luth's draw with one material.
    fn objects(&mut self, id: EntityId, world_from_entity: Mat3A) -> Result<Vec<Value>> {
        let scene = self.scene;
        let fresh = entity(scene, id, world_from_entity);
        let mut object = fresh.clone();
        if let (Some(difference), Value::Object(fields)) = (difference_of(scene, id), &mut object) {
            difference.restore(fields);
            self.fog.update(&difference, scene.inherited_flags(id).active, &mut object);
        }
        if self.joints.contains(&scene.uuid(id)) && object["bone"].is_null() {
            object["bone"] = true.into();
        }
        if checks::head_of_child_collider(self.scene, id).is_some() && body_of_brush(scene, id).is_none() {
            self.losses.note(scene, id, "Luth ignores a collider that has no rigid body on its own entity");
        }
        if let Some(name) = object[OURS]["mesh"].as_str() {
            let text = format!("Luth's {name} is twice the size of ours, and its Plane is upright: check them there");
            self.losses.note(scene, id, text);
        }
        self.provide_animation(id, &fresh, &mut object)?;
        self.provide_collider(id, &fresh, &mut object)?;
        if let Some(body) = scene.get::<RigidBody>(id).copied().or_else(|| body_of_brush(scene, id)) {
            self.sidecars.provide_physics_material(body.material, &mut object[RigidBody::KEY])?;
        }
        let Some(renderer) = scene.get::<MeshRenderer>(id) else { return Ok(vec![object]) };
        self.provide_drawing(id, &fresh["meshRenderer"], &mut object["meshRenderer"])?;
        let parts = scene.assets().mesh(renderer.mesh).map_or(1, |mesh| mesh.parts.len());
        self.repeat_animation(id, parts, &mut object);

        let mut objects = vec![object];
        for part in 1..parts {
            let fresh = mesh_renderer(scene, id, renderer, part);
            let mut written = fresh.clone();
            self.provide_drawing(id, &fresh, &mut written)?;
            objects.push(json!({
                "uuid": Uuid::new_v5(&scene.uuid(id), &(part as u64).to_le_bytes()),
                "tag": format!("{} part {}", scene.name(id), part + 1),
                "active": true,
                "parent": scene.uuid(id),
                "meshRenderer": written,
            }));
        }
        Ok(objects)
    }

    fn warn(&mut self, id: EntityId, warning: impl std::fmt::Display) {
        self.losses.note(self.scene, id, format!("\"{}\" {warning}", self.scene.name(id)));
    }

    fn provide_animation(&mut self, id: EntityId, fresh: &Value, object: &mut Value) -> Result {
        let (scene, assets) = (self.scene, self.scene.assets());
        let Some(animation) = scene.get::<Animation>(id) else {
            if let Some(inherited) = scene.parent(id).and_then(|parent| self.animated.get(&parent)).cloned() {
                self.animated.insert(id, inherited);
            }
            return Ok(());
        };
        let (fresh, written) = (&fresh["animation"], &mut object["animation"]);
        match self.rigs.provide(animation, assets, &mut self.sidecars)? {
            Some(Ok(rig)) => {
                if !rig.name_clip(assets, fresh, written) {
                    self.warn(id, "is written with no clip: its model no longer has the one that it plays");
                }
                self.animated.insert(id, Rc::new(WrittenAnimation { owner: id, rig, written: written.clone() }));
            }
            Some(Err(cause)) => {
                forget_own_ids(fresh, written);
                self.warn(id, format_args!("is written without the model that it animates: {cause}"));
            }
            None => {}
        }
        Ok(())
    }

    /// A skinned mesh of Luth's follows only the animation on its own entity or its parent. Where ours, or the children
    /// for its further parts, lie deeper than that, it gets a copy.
    fn repeat_animation(&self, id: EntityId, parts: usize, object: &mut Value) {
        let Some(animated) = self.animated.get(&id).filter(|animated| animated.owner != id) else { return };
        let is_out_of_reach = parts > 1 || self.scene.parent(id) != Some(animated.owner);
        if is_out_of_reach && object["meshRenderer"]["isSkinned"] == true && object["animation"].is_null() {
            object["animation"] = animated.written.clone();
            // The residue may have put anything under our key.
            if object[OURS].is_null() || object[OURS].is_object() {
                object[OURS][FOLLOWS] = true.into();
            }
        }
    }

    fn provide_drawing(&mut self, id: EntityId, fresh: &Value, written: &mut Value) -> Result {
        let rig = self.animated.get(&id).map(|animated| &animated.rig);
        if !rig.is_some_and(|rig| rig.name_mesh(self.scene.assets(), fresh, written)) {
            let model = uuid_at(written, "modelUUID");
            self.provide_mesh(fresh, written)?;
            // The project's own model has its skin, but a mesh that we write alone does not.
            let is_projects_own = model != uuid_at(fresh, "modelUUID") && model == uuid_at(written, "modelUUID");
            if self.scene.has::<Skeleton>(id) && !is_projects_own {
                written["isSkinned"] = false.into();
                self.warn(id, "is written unskinned: Luth needs an animation above it, with a clip of the same model");
            }
        }
        let (assets, material) = (self.scene.assets(), AssetId::from_uuid(uuid_at(written, "materialUUID")));
        if let (Some(name), Some(material)) = (assets.name(material), assets.material(material))
            && let Some(text) = crate::gltf::export::describe_lost_extensions("Luth", name, material)
        {
            self.losses.note(self.scene, id, text);
        }
        self.sidecars.provide_material(written)
    }

    fn provide_mesh(&mut self, fresh: &Value, written: &mut Value) -> Result {
        // One that came from Luth has had its own reference put back, and Luth may well have it.
        let (assets, id) = (self.scene.assets(), AssetId::from_uuid(uuid_at(written, "modelUUID")));
        if assets.source(id).is_some() && assets.mesh(id).is_none() {
            self.losses.note_missing(self.scene, id);
        }
        self.sidecars.provide_mesh(fresh, written)
    }

    fn provide_collider(&mut self, id: EntityId, fresh: &Value, object: &mut Value) -> Result {
        let Some(written) = object.pointer_mut("/collider/meshRef").filter(|written| written.is_object()) else {
            return Ok(());
        };
        match collision_mesh(self.scene, id) {
            CollisionMesh::Plain => self.provide_mesh(&fresh["collider"]["meshRef"], written)?,
            CollisionMesh::Baked(mesh) => *written = self.sidecars.provide_baked(self.scene.name(id), &mesh)?,
            CollisionMesh::Empty => {
                self.warn(
                    id,
                    "has a collider whose mesh can't be written: it draws no triangles, or a mesh is missing",
                );
            }
        }
        Ok(())
    }
}

fn joints(scene: &Scene) -> HashSet<Uuid> {
    let mut joints = HashSet::default();
    scene.for_each::<Skeleton>(|_, skeleton| joints.extend(skeleton.joints.iter().map(|joint| joint.entity.0)));
    joints
}

/// The joints that reading had to make, and that have been neither edited nor built upon. Luth has no need of them.
fn idle_stand_ins(scene: &Scene) -> HashSet<EntityId> {
    let mut idle = HashSet::default();
    // Backwards, so that children are decided before their parents.
    for id in Vec::from_iter(scene.entities()).into_iter().rev() {
        let is_bare = scene.component_types(id).all(|kind| kind.is_internal());
        if is_bare
            && scene.children(id).all(|child| idle.contains(&child))
            && let Some(difference) = difference_of(scene, id)
            && difference.is_untouched_stand_in(&entity(scene, id, Mat3A::IDENTITY))
        {
            idle.insert(id);
        }
    }
    idle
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

fn append_entity(text: &mut Vec<u8>, object: Value) {
    text.extend_from_slice(if text.ends_with(b"[") { b"\n" } else { b",\n" });
    text.extend_from_slice(b"        ");
    append_indented(text, object, 8);
}

fn append_indented(text: &mut Vec<u8>, value: Value, spaces: usize) {
    for line in pretty(value).split_inclusive(|byte| *byte == b'\n') {
        text.extend_from_slice(line);
        if line.ends_with(b"\n") {
            text.resize(text.len() + spaces, b' ');
        }
    }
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
        object["meshRenderer"] = mesh_renderer(scene, id, renderer, 0);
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
    if let Some(animation) = scene.get::<Animation>(id) {
        object["animation"] = animation::write(animation);
    }
    fn shared<T: LuthComponent>(scene: &Scene, id: EntityId, object: &mut Value) {
        if let Some(component) = scene.get::<T>(id) {
            object[T::KEY] = component.write();
        }
    }
    shared::<Camera>(scene, id, &mut object);
    shared::<DirectionalLight>(scene, id, &mut object);
    shared::<PointLight>(scene, id, &mut object);
    shared::<SpotLight>(scene, id, &mut object);
    if let Some(body) = body_of_brush(scene, id) {
        object[RigidBody::KEY] = body.write();
    }
    shared::<RigidBody>(scene, id, &mut object);
    shared::<CharacterController>(scene, id, &mut object);
    object
}

/// A collider of Luth's needs a body on its own entity. So a brush gets a static one, unless it is part of one that moves.
fn body_of_brush(scene: &Scene, id: EntityId) -> Option<RigidBody> {
    if !scene.has::<Brush>(id) || !scene.has::<Collider>(id) {
        return None;
    }
    let has_body = |&above: &EntityId| scene.has::<RigidBody>(above) || scene.has::<CharacterController>(above);
    let Some(head) = [id].into_iter().chain(scene.ancestors(id)).find(has_body) else {
        let mut body = RigidBody::default();
        body.motion = Motion::Static;
        return Some(body);
    };
    scene.get::<RigidBody>(head).copied().filter(|body| head != id && body.motion == Motion::Static)
}

fn mesh_ref(assets: &Assets, mesh: AssetId, part: usize) -> Value {
    let stock = primitives::primitive_of(assets, mesh).and_then(primitives::model_of);
    json!({"modelUUID": stock.unwrap_or(mesh.uuid()), "meshIndex": part})
}

fn mesh_renderer(scene: &Scene, id: EntityId, renderer: &MeshRenderer, part: usize) -> Value {
    let assets = scene.assets();
    let material = renderer.material.or_else(|| assets.mesh(renderer.mesh)?.parts[part].material);
    let mut object = mesh_ref(assets, renderer.mesh, part);
    object["materialUUID"] = json!(material.unwrap_or_default().uuid());
    object["isSkinned"] = scene.has::<Skeleton>(id).into();
    object
}
