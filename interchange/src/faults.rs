//! What is wrong with a scene that nevertheless loads.

use std::collections::BTreeSet;
use std::fmt;

use maquette_scene::{Scene, SceneRead, Uuid, WarningKind};

use crate::checks::{CHECKS, describe_missing_for, missing_for};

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
    /// What sort of fault that is.
    pub kind: WarningKind,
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
    let mut faults = Vec::new();
    let mut checked = BTreeSet::new();
    let mut reported = BTreeSet::new();
    for id in scene.entities() {
        let mut report =
            |kind, message| faults.push(Fault { entity: scene.uuid(id), name: scene.name(id).into(), message, kind });
        for component in scene.components(id) {
            component.for_each_asset(|asset| {
                if !checked.insert(asset) {
                    return;
                }
                for missing in missing_for(assets, asset).into_iter().filter(|&missing| reported.insert(missing)) {
                    report(WarningKind::MissingAsset, describe_missing_for(component.name(), assets, missing));
                }
            });
        }
        for check in CHECKS {
            (check.run)(scene, id, &mut report);
        }
    }
    faults
}
