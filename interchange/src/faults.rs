//! What is wrong with a scene that nevertheless loads. Values out of range can't enter a scene, so these are the
//! faults that lie between things: references to nothing, and components that need one another.

use std::collections::BTreeSet;
use std::fmt;

use maquette_assets::{AssetId, AssetKind, Assets};
use maquette_scene::components::{
    Animation, CharacterController, Collider, MeshRenderer, Motion, RigidBody, SensorSwitch, Shape, Skeleton,
};
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};

/// One thing that is wrong with a scene. It displays as a sentence that names the entity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The entity at fault.
    pub entity: Uuid,
    /// Its name.
    pub name: String,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" ({}): {}", self.name, self.entity, self.message)
    }
}

/// A scene's missing assets, dangling references and components that can't work, in document order.
/// A missing asset is reported once, on the first entity that needs it.
pub fn faults(scene: &Scene) -> Vec<Fault> {
    let assets = scene.assets();
    let (mut faults, mut checked, mut reported) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for id in scene.entities() {
        let mut report = |message| faults.push(Fault { entity: scene.uuid(id), name: scene.name(id).into(), message });
        for component in scene.components(id) {
            let name = component.name();
            component.for_each_asset(|asset| {
                let needed = assets.with_dependencies(checked.insert(asset).then_some(asset));
                for missing in needed.into_iter().filter(|id| is_missing(assets, *id) && reported.insert(*id)) {
                    report(format!("{name}: {}", describe_missing(assets, missing)));
                }
            });
            component.for_each_entity(|target| {
                if !target.is_nil() && scene.find(target).is_none() {
                    report(format!("{name} refers to the entity {target}, which is not in the scene"));
                }
            });
        }
        check_kinds(scene, id, &mut report);
        check_physics(scene, id, &mut |message| report(message.to_owned()));
    }
    faults
}

fn check_kinds(scene: &Scene, id: EntityId, report: &mut impl FnMut(String)) {
    let (assets, renderer, skeleton) = (scene.assets(), scene.get::<MeshRenderer>(id), scene.get::<Skeleton>(id));
    for (field, asset, kind) in [
        ("mesh.mesh", renderer.map(|renderer| renderer.mesh), AssetKind::Mesh),
        ("mesh.material", renderer.and_then(|renderer| renderer.material), AssetKind::Material),
        ("skeleton.skin", skeleton.and_then(|skeleton| skeleton.skin), AssetKind::Skin),
        ("animation.clip", scene.get::<Animation>(id).and_then(|animation| animation.clip), AssetKind::Clip),
    ] {
        if let Some(found) = asset.and_then(|asset| assets.get(asset)).filter(|found| found.kind() != kind) {
            report(format!("{field} is a {}, not a {kind}", found.kind()));
        }
    }
    let Some((skeleton, skin)) = skeleton.and_then(|skeleton| Some((skeleton, assets.skin(skeleton.skin?)?))) else {
        return;
    };
    let bound: BTreeSet<_> = skeleton.joints.iter().map(|binding| &binding.node).collect();
    for joint in skin.joints.iter().filter(|joint| !bound.contains(&joint.node)) {
        report(format!("skeleton has no entity for the joint \"{}\"; import the model again", joint.node));
    }
}

/// The ancestor whose rigid body an entity's collider is part of, if it is a child collider.
pub(crate) fn head_of_child_collider(scene: &Scene, id: EntityId) -> Option<EntityId> {
    let has_body = |&id: &EntityId| scene.has::<RigidBody>(id) || scene.has::<CharacterController>(id);
    if !scene.has::<Collider>(id) || has_body(&id) {
        return None;
    }
    scene.ancestors(id).find(has_body).filter(|&head| scene.has::<RigidBody>(head))
}

fn check_physics(scene: &Scene, id: EntityId, report: &mut impl FnMut(&str)) {
    let shape = scene.get::<Collider>(id).map(|collider| collider.shape);
    match (scene.get::<RigidBody>(id).map(|body| body.motion), shape) {
        (Some(_), None) if !scene.descendants(id).any(|below| head_of_child_collider(scene, below) == Some(id)) => {
            report("rigid_body needs a collider")
        }
        (Some(Motion::Dynamic), Some(Shape::Mesh { .. })) => {
            report("a dynamic body can't have a mesh collider; use a hull")
        }
        _ => {}
    }
    if scene.has::<SensorSwitch>(id) && !scene.get::<RigidBody>(id).is_some_and(|body| body.is_sensor) {
        report("sensor_switch needs a rigid_body that is a sensor");
    }
    if scene.has::<CharacterController>(id) && !matches!(shape, Some(Shape::Capsule { .. })) {
        report("character_controller needs a capsule collider");
    }
}

pub(crate) fn is_missing(assets: &Assets, id: AssetId) -> bool {
    !id.is_nil() && assets.get(id).is_none()
}

pub(crate) fn describe_missing(assets: &Assets, id: AssetId) -> String {
    match assets.source(id) {
        Some(source) => format!("{source} is missing"),
        None => format!("the asset {id} is missing"),
    }
}
