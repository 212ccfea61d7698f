//! What one user has hidden, locked or isolated in a level, and the layer that they work on. None of it is in the file.
//!
//! The `choices` name entities by UUID and layers by name, so they outlast a deletion, a reload and a restart. The
//! `table` follows the journal and works out what they mean for each slot, which it hands to the extractor as masks.
//! `memory` keeps them on disk. `hiding` and `layers` are the session's methods.

mod choices;
mod hiding;
mod layers;
mod memory;
mod table;

use std::path::{Path, PathBuf};

use maquette_extract::Extractor;
use maquette_scene::{Changes, EntityId, Scene, SceneRead};

use self::choices::{Choice, Choices};
pub use self::layers::LayerState;
use self::table::SightTable;

#[derive(Default)]
pub(crate) struct Sight {
    choices: Choices,
    table: SightTable,
    /// The file of the scene that the choices are for.
    level: Option<PathBuf>,
    /// False from when another scene is opened until its own choices have been looked for.
    is_recalled: bool,
    /// Where the choices are kept, if anywhere.
    memory_file: Option<PathBuf>,
}

impl Sight {
    /// Takes in a drained journal, ahead of the extractor.
    pub fn update(&mut self, scene: &Scene, changes: &Changes, extractor: &mut Extractor) {
        self.table.update(scene, changes, &self.choices, extractor);
    }

    pub fn forget_scene(&mut self) {
        self.is_recalled = false;
    }

    /// Follows the open scene's file. A scene that was just opened gets the choices that were made in it before, and one
    /// that is saved elsewhere takes its own along.
    fn follow_level(&mut self, level: Option<&Path>, folder: Option<&Path>) -> std::io::Result<()> {
        let is_same_level = self.level.as_deref() == level;
        let was_recalled = std::mem::replace(&mut self.is_recalled, true);
        // Two untitled scenes have nothing in common.
        if is_same_level && (was_recalled || level.is_some()) {
            return Ok(());
        }
        self.level = level.map(Path::to_owned);
        self.memory_file = folder.zip(level).map(|(folder, level)| memory::file_for(folder, level));
        if was_recalled {
            return self.memory_file.as_deref().map_or(Ok(()), |file| memory::rewrite(file, &self.choices));
        }
        self.choices = self.memory_file.as_deref().map(memory::recall).unwrap_or_default();
        self.table = SightTable::default();
        Ok(())
    }

    /// It holds for this run even if it can't be written down.
    fn choose(&mut self, scene: &Scene, choice: Choice, extractor: &mut Extractor) -> std::io::Result<()> {
        let affected: Vec<EntityId> = match &choice {
            Choice::Hide(entities) | Choice::Show(entities) => {
                entities.iter().filter_map(|&uuid| scene.find(uuid)).collect()
            }
            _ => Vec::new(),
        };
        let written = self.memory_file.as_deref().map_or(Ok(()), |file| memory::append(file, &choice));
        self.choices.take(choice);
        self.table.follow_choices(scene, affected, &self.choices, extractor);
        written
    }

    /// Whether anything is hidden or locked, or would be if it were in the scene.
    pub fn masks_anything(&self) -> bool {
        self.choices.masks_anything()
    }
}
