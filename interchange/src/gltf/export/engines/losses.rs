//! What an engine can't take. A level may lose the same thing a thousand times, so each kind of loss is one warning.

use std::collections::BTreeMap;

use maquette_scene::{EntityId, Scene, SceneRead};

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
