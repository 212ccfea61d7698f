//! What an engine can't take. A level may lose the same thing a thousand times, so each kind of loss is one warning.

use std::collections::BTreeMap;

use maquette_scene::environment::Environment;
use maquette_scene::{EntityId, Scene, SceneRead};

use crate::Engine;
use crate::losses::ExportWarnings;

/// For each loss, the first entity that has it, and how many do.
#[derive(Default)]
pub struct EngineLosses(BTreeMap<String, (EntityId, usize)>);

impl EngineLosses {
    pub fn note(&mut self, id: EntityId, text: impl Into<String>) {
        self.0.entry(text.into()).or_insert((id, 0)).1 += 1;
    }

    pub fn report(self, scene: &Scene, warnings: &mut ExportWarnings) {
        for (text, (first, count)) in self.0 {
            warnings.note(scene, first, format!("{text} ({})", and_more(scene.name(first), count)));
        }
    }
}

/// Names the first of `count` things, and counts the rest.
pub fn and_more(first: &str, count: usize) -> String {
    if count > 1 { format!("\"{first}\" and {} more", count - 1) } else { format!("\"{first}\"") }
}

/// glTF has no words for the environment, so this names the parts of it that the level has set.
pub fn report_environment(scene: &Scene, engine: Engine, warnings: &mut ExportWarnings) {
    let (environment, default) = (scene.environment(), Environment::default());
    let sky = |it: &Environment| (it.sky_image, it.sky_intensity, it.zenith, it.horizon, it.ground);
    let parts = [
        ("exposure", environment.exposure != default.exposure),
        ("tone mapping", environment.tone_mapping != default.tone_mapping),
        ("sky", sky(environment) != sky(&default)),
        ("fog", environment.fog != default.fog),
        ("bloom", environment.bloom != default.bloom),
    ];
    let lost = Vec::from_iter(parts.into_iter().filter(|(_, is_set)| *is_set).map(|(part, _)| part));
    if !lost.is_empty() {
        warnings.note_about_scene(format!("glTF has no environment; in {engine}, set up the {}", lost.join(", ")));
    }
}
