//! The problems of one entity, as warnings. The checks that need no physics are in [`CHECKS`], where new ones go.

use maquette_assets::AssetId;
use maquette_interchange::checks::{CHECKS, describe_missing, describe_missing_for, missing_for};
use maquette_physics::body_of;
use maquette_scene::components::{Brush, Collider};
use maquette_scene::file::Conflict;
use maquette_scene::{Component, ComponentType, ComponentValue, EntityId, Scene, SceneRead, Schema};
use maquette_scene::{Uuid, Warning, WarningKind};

/// What an entity's components refer to.
#[derive(Default)]
pub(super) struct References {
    pub assets: Vec<AssetId>,
    pub entities: Vec<Uuid>,
}

pub(super) fn references(scene: &Scene, id: EntityId) -> References {
    let mut found = References::default();
    for component in scene.components(id) {
        component.for_each_asset(|asset| found.assets.push(asset));
        component.for_each_entity(|uuid| found.entities.push(uuid));
    }
    found
}

/// All that is wrong with an entity, apart from missing assets. `body_fault` says why physics can't simulate it.
pub(super) fn problems(
    scene: &Scene,
    id: EntityId,
    lacks_assets: bool,
    body_fault: impl FnOnce() -> Option<String>,
) -> Vec<Warning> {
    let mut found = Vec::new();
    for check in CHECKS {
        (check.run)(scene, id, &mut |kind, message| found.push(about(scene, id, kind, &message)));
    }
    // The only missing asset that a check reports is a placeholder's prefab.
    for warning in found.iter_mut().filter(|warning| warning.kind == WarningKind::MissingAsset) {
        let source = scene.missing_prefab(id).and_then(|prefab| scene.assets().source(prefab));
        warning.file = source.map(|source| source.path.clone());
    }
    // An entity that has another fault, such as a missing mesh, is not also blamed for the body that this costs it.
    if found.is_empty()
        && !lacks_assets
        && let Some(reason) = body_fault()
    {
        found.push(about(scene, id, WarningKind::BadBody, &reason));
    }
    // This is no fault, since a game's own systems may use the collider.
    if scene.has::<Collider>(id) && !scene.has::<Brush>(id) && body_of(scene, id).is_none() {
        let name = scene.name(id);
        let text = format!("\"{name}\" is not simulated: its collider needs a rigid body, on it or above it");
        found.push(Warning::new(WarningKind::NoEffect, text).about(scene.uuid(id)));
    }
    found
}

/// Whether a component of this type can give its entity a problem.
pub(super) fn can_go_wrong(kind: &ComponentType) -> bool {
    let is_checked = CHECKS.iter().any(|check| check.components.contains(&kind.name()));
    is_checked || kind.name() == Collider::NAME || can_refer(kind.schema())
}

fn can_refer(schema: &Schema) -> bool {
    match schema {
        Schema::Unit | Schema::Bool | Schema::Integer { .. } | Schema::Number | Schema::Text => false,
        Schema::Optional(inner) | Schema::List(inner) => can_refer(inner),
        Schema::Tuple(items) => items.iter().any(can_refer),
        Schema::Struct(fields) | Schema::Enum(fields) => fields.iter().any(|field| can_refer(&field.schema)),
        // A reference, a map whose keys may be ones, or something that does not tell its shape.
        _ => true,
    }
}

/// The problem of an asset that is missing, and that the entity in `slot` is the first to need.
pub(super) fn missing_asset(scene: &Scene, slot: u32, missing: AssetId) -> Warning {
    let assets = scene.assets();
    let needs_it = |component: &ComponentValue| {
        let mut is_needed = false;
        component.for_each_asset(|asset| is_needed |= missing_for(assets, asset).contains(&missing));
        is_needed
    };
    let user = scene.entity_at(slot).and_then(|id| Some((id, scene.components(id).find(needs_it)?)));
    let mut warning = match user {
        Some((id, component)) => {
            about(scene, id, WarningKind::MissingAsset, &describe_missing_for(component.name(), assets, missing))
        }
        // The scene has been written to since the list last followed it.
        None => Warning::new(WarningKind::MissingAsset, describe_missing(assets, missing)),
    };
    warning.file = assets.source(missing).map(|source| source.path.clone());
    warning
}

pub(super) fn conflict(conflict: &Conflict) -> Warning {
    let text = format!("conflict: \"{}\": {}", conflict.name, conflict.cause);
    Warning::new(WarningKind::Conflict, text).about(conflict.entity())
}

fn about(scene: &Scene, id: EntityId, kind: WarningKind, message: &str) -> Warning {
    Warning::new(kind, format!("\"{}\": {message}", scene.name(id))).about(scene.uuid(id))
}
