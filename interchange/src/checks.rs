//! What can be wrong with one entity. Values out of range can't enter a scene, so these are the faults that lie between
//! things: references to nothing, and components that need one another.
//!
//! A new kind of fault is a function and a line in [`CHECKS`]. `faults`, `validate` and the editor's list of problems
//! all run that list. The editor checks an entity again when its components or its name change, when an entity that
//! they refer to comes or goes, when an asset that they use is lost or found, and when its body gains or loses a
//! collider. So a check may look at those things, and at nothing else.

use std::collections::BTreeSet;

use maquette_assets::{AssetId, AssetKind, Assets, PrefabData};
use maquette_scene::components::{
    Animation, Brush, CharacterController, Collider, Foreign, MeshRenderer, Motion, RigidBody, SensorSwitch, Shape,
    Skeleton,
};
use maquette_scene::prefab::{Override, OverrideKind};
use maquette_scene::{Component, EntityId, Scene, SceneRead, WarningKind};

/// Takes a fault's kind, and what is wrong in words that don't name the entity.
pub type Report<'a> = &'a mut dyn FnMut(WarningKind, String);

/// Looks for one kind of fault.
pub struct Check {
    /// It can only find fault with an entity that has one of these components, or one that can hold a reference,
    /// or with an instance that [is broken](is_broken_instance).
    pub components: &'static [&'static str],
    /// Reports what is wrong with one entity.
    pub run: fn(&Scene, EntityId, Report<'_>),
}

/// Every check.
pub const CHECKS: &[Check] = &[
    Check { components: &[], run: dangling_references },
    Check { components: &[], run: assets_of_the_wrong_kind },
    Check { components: &[Skeleton::NAME], run: unbound_joints },
    Check { components: &[RigidBody::NAME, SensorSwitch::NAME, CharacterController::NAME], run: incomplete_physics },
    Check { components: &[], run: broken_instances },
    Check { components: &[], run: game_data_that_misfits },
    Check { components: &[Foreign::NAME, Brush::NAME], run: damaged_brushes },
];

fn dangling_references(scene: &Scene, id: EntityId, report: Report<'_>) {
    // Without its type, there is no telling which UUIDs in a game's component are meant as entities.
    let typed = scene.component_types(id).zip(scene.components(id)).filter(|(kind, _)| !kind.is_unloaded());
    for (_, component) in typed {
        component.for_each_entity(|target| {
            if !target.is_nil() && scene.find(target).is_none() {
                let message = format!("{} refers to the entity {target}, which is not in the scene", component.name());
                report(WarningKind::DanglingReference, message);
            }
        });
    }
}

/// A game's data stays as it is when its type changes or goes.
fn game_data_that_misfits(scene: &Scene, id: EntityId, report: Report<'_>) {
    for value in scene.game_components(id) {
        let name = value.name();
        let Ok(kind) = scene.registry().get(name) else {
            report(WarningKind::UnknownData, format!("the type {name} is not loaded; its data is kept"));
            continue;
        };
        for misfit in kind.misfits(&value) {
            report(WarningKind::BadValue, format!("{name} does not fit its type, and is kept as it is: {misfit}"));
        }
    }
}

fn assets_of_the_wrong_kind(scene: &Scene, id: EntityId, report: Report<'_>) {
    let renderer = scene.get::<MeshRenderer>(id);
    for (field, asset, kind) in [
        ("mesh.mesh", renderer.map(|renderer| renderer.mesh), AssetKind::Mesh),
        ("mesh.material", renderer.and_then(|renderer| renderer.material), AssetKind::Material),
        ("skeleton.skin", scene.get::<Skeleton>(id).and_then(|skeleton| skeleton.skin), AssetKind::Skin),
        ("animation.clip", scene.get::<Animation>(id).and_then(|animation| animation.clip), AssetKind::Clip),
    ] {
        if let Some(found) = asset.and_then(|asset| scene.assets().get(asset))
            && found.kind() != kind
        {
            report(WarningKind::BadValue, format!("{field} is a {}, not a {kind}", found.kind()));
        }
    }
}

/// A brush that is no solid is kept as its text, among what the file had that is unknown.
fn damaged_brushes(scene: &Scene, id: EntityId, report: Report<'_>) {
    let kept = scene.get::<Foreign>(id).into_iter().flat_map(|foreign| &foreign.entries);
    for (_, text) in kept.filter(|(path, _)| path == Brush::NAME) {
        if let Err(error) = scene.registry().get(Brush::NAME).and_then(|kind| kind.parse_ron(text)) {
            report(
                WarningKind::BadValue,
                format!("its brush is damaged, so it is kept as it is and not drawn: {error}"),
            );
        }
    }
    for face in scene.get::<Brush>(id).into_iter().flat_map(Brush::faces) {
        if let Some(kind) = scene.assets().get(face.material).map(|found| found.kind())
            && kind != AssetKind::Material
        {
            report(WarningKind::BadValue, format!("the material of face {} is a {kind}", face.id));
        }
    }
}

fn unbound_joints(scene: &Scene, id: EntityId, report: Report<'_>) {
    let Some(skeleton) = scene.get::<Skeleton>(id) else { return };
    let Some(skin) = skeleton.skin.and_then(|skin| scene.assets().skin(skin)) else { return };
    let bound: BTreeSet<_> = skeleton.joints.iter().map(|binding| &binding.node).collect();
    for joint in skin.joints.iter().filter(|joint| !bound.contains(&joint.node)) {
        let message = format!("skeleton has no entity for the joint \"{}\"; import the model again", joint.node);
        report(WarningKind::DanglingReference, message);
    }
}

/// Whether an entity is an instance whose prefab is missing or has no place for some of its overrides, or some of
/// whose members a plain entity keeps out.
pub fn is_broken_instance(scene: &Scene, id: EntityId) -> bool {
    scene.has_instances()
        && (scene.is_placeholder(id) || !scene.orphans(id).is_empty() || !scene.shadowed_members(id).is_empty())
}

fn broken_instances(scene: &Scene, id: EntityId, report: Report<'_>) {
    // With no prefab there is no telling which overrides fit.
    if let Some(prefab) = scene.missing_prefab(id) {
        return report(WarningKind::MissingAsset, describe_missing(scene.assets(), prefab));
    }
    for name in scene.shadowed_members(id) {
        let message = format!(
            "its member \"{name}\" is left out, since a plain entity has that UUID; delete that one, save and open again"
        );
        report(WarningKind::BadValue, message);
    }
    for Override { kind, name, field, .. } in scene.orphans(id) {
        let message = match kind {
            OverrideKind::AddedChild => format!("\"{name}\" is orphaned: the instance has lost what it was added to"),
            OverrideKind::DeletedMember => {
                format!("the override that deletes \"{name}\" is orphaned: the prefab has lost it")
            }
            _ => format!("the override of {field} of \"{name}\" is orphaned: the prefab has no place for it"),
        };
        report(WarningKind::OrphanedOverride, message);
    }
}

fn incomplete_physics(scene: &Scene, id: EntityId, report: Report<'_>) {
    let mut report = |message: &str| report(WarningKind::BadBody, message.to_owned());
    let body = scene.get::<RigidBody>(id);
    let shape = scene.get::<Collider>(id).map(|collider| collider.shape);
    let has_child_collider = || scene.descendants(id).any(|below| head_of_child_collider(scene, below) == Some(id));
    match (body.map(|body| body.motion), shape) {
        (Some(_), None) if !has_child_collider() => report("rigid_body needs a collider"),
        (Some(Motion::Dynamic), Some(Shape::Mesh { .. })) => {
            report("a dynamic body can't have a mesh collider; use a hull");
        }
        _ => {}
    }
    if scene.has::<SensorSwitch>(id) && !body.is_some_and(|body| body.is_sensor) {
        report("sensor_switch needs a rigid_body that is a sensor");
    }
    if scene.has::<CharacterController>(id) && !matches!(shape, Some(Shape::Capsule { .. })) {
        report("character_controller needs a capsule collider");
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

/// The UUIDs that any component refers to.
pub(crate) fn referred_entities(scene: &Scene) -> foldhash::HashSet<uuid::Uuid> {
    let mut referred = foldhash::HashSet::default();
    for id in scene.entities() {
        let kinds = scene.component_types(id).filter(|kind| kind.may_refer_to_entities());
        for value in kinds.filter_map(|kind| scene.component(id, kind.name())) {
            value.for_each_entity(|uuid| _ = referred.insert(uuid));
        }
    }
    referred
}

/// Those of an asset and all that it refers to that are not loaded.
pub fn missing_for(assets: &Assets, id: AssetId) -> Vec<AssetId> {
    let mut needed = assets.with_dependencies([id]);
    needed.retain(|&id| is_missing(assets, id));
    needed
}

pub(crate) fn is_missing(assets: &Assets, id: AssetId) -> bool {
    !id.is_nil() && assets.get(id).is_none()
}

/// A sentence that says that an asset is missing.
pub fn describe_missing(assets: &Assets, id: AssetId) -> String {
    match assets.source(id) {
        Some(source) if source.item == PrefabData::ITEM => format!("the prefab {} is missing", source.path.display()),
        Some(source) => format!("{} in {} is missing", describe_item(&source.item), source.path.display()),
        None => format!("the asset {id} is missing"),
    }
}

/// The same, for an asset that the component of this name needs.
pub fn describe_missing_for(component: &str, assets: &Assets, id: AssetId) -> String {
    let description = describe_missing(assets, id);
    // What draws an entity is the plain case, and needs no mention.
    if component == MeshRenderer::NAME { description } else { format!("{component}: {description}") }
}

/// An item of a file, such as `mesh/Wall`, in words.
pub(crate) fn describe_item(item: &str) -> String {
    // Namesakes are told apart by an ending such as `#00c0ffee:1of2`, which means nothing to a person.
    let is_mark =
        |ending: &str| ending.split_once(':').is_some_and(|(hash, place)| hash.len() == 8 && place.contains("of"));
    let item = item.rsplit_once('#').filter(|(_, ending)| is_mark(ending)).map_or(item, |(stem, _)| stem);
    match item.split_once('/') {
        Some((kind, "")) => format!("a {kind}"),
        Some((kind, name)) => format!("the {kind} \"{name}\""),
        None => format!("the {item}"),
    }
}
