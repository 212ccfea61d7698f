//! What a scene loses on its way into a format that can't hold all of it.

use std::collections::BTreeMap;

use maquette_assets::AssetId;
use maquette_scene::components::Foreign;
use maquette_scene::{EntityId, Scene, SceneRead, Warning, WarningKind};

use crate::checks::{describe_missing, is_missing};

/// The warnings of one export, in order of their text. Many entities may earn the same one, which names the first.
#[derive(Default)]
pub struct ExportWarnings(BTreeMap<String, Warning>);

impl ExportWarnings {
    fn add(&mut self, warning: Warning) {
        self.0.entry(warning.text.clone()).or_insert(warning);
    }

    /// Notes something that an entity loses.
    pub fn note(&mut self, scene: &Scene, id: EntityId, text: impl Into<String>) {
        self.add(Warning::new(WarningKind::LeftOut, text).about(scene.uuid(id)));
    }

    /// Notes the names that were changed so that Godot would not obey them, and what to.
    pub fn note_renamed(&mut self, renamed: &BTreeMap<String, String>) {
        let Some((name, other)) = renamed.first_key_value() else { return };
        let others =
            if renamed.len() > 1 { format!(", and {} more likewise", renamed.len() - 1) } else { String::new() };
        let text =
            format!("Godot would take the name \"{name}\" for an order, so it is written as \"{other}\"{others}");
        self.note_about_scene(text);
    }

    /// Notes something that is lost, and is no one entity's.
    pub fn note_about_scene(&mut self, text: impl Into<String>) {
        self.add(Warning::new(WarningKind::LeftOut, text));
    }

    /// Notes that an asset can't be written, because it was never loaded.
    pub fn note_missing(&mut self, scene: &Scene, asset: AssetId) {
        let text = format!("{}, and was left out", describe_missing(scene.assets(), asset));
        let mut warning = Warning::new(WarningKind::MissingAsset, text);
        warning.file = scene.assets().source(asset).map(|source| source.path.clone());
        self.add(warning);
    }

    /// Notes each asset that the scene needs and lacks.
    pub fn note_all_missing(&mut self, scene: &Scene) {
        for asset in scene.assets().with_dependencies(scene.used_assets()) {
            if is_missing(scene.assets(), asset) {
                self.note_missing(scene, asset);
            }
        }
    }

    pub fn into_warnings(self) -> Vec<Warning> {
        self.0.into_values().collect()
    }
}

/// A warning for each type of component that a format can't hold. It is about the first entity that has one.
pub fn components_left_out(scene: &Scene, kept: &[&str], format: &str) -> Vec<Warning> {
    let mut owners = BTreeMap::<&str, (EntityId, usize)>::new();
    let mut owners_of_unknown = None;
    for id in scene.entities() {
        for kind in scene.component_types(id).filter(|kind| !kind.is_internal() && !kept.contains(&kind.name())) {
            owners.entry(kind.name()).or_insert((id, 0)).1 += 1;
        }
        if scene.has::<Foreign>(id) {
            owners_of_unknown.get_or_insert((id, 0)).1 += 1;
        }
    }

    let left_out = |first, text| Warning::new(WarningKind::LeftOut, text).about(scene.uuid(first));
    let mut warnings = Vec::new();
    for (name, (first, count)) in owners {
        warnings.push(left_out(first, format!("{format} has no {name} component; {count} left out")));
    }
    if let Some((first, count)) = owners_of_unknown {
        let text = format!("{format} can't hold unknown components and fields; {count} entities lose theirs");
        warnings.push(left_out(first, text));
    }
    warnings
}
