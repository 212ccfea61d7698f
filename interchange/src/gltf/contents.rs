//! A glTF file that has been read, and how it becomes a scene.

use maquette_assets::AssetId;
use maquette_scene::WarningKind;

use super::extras::FileNotes;
use super::record::SceneRecord;
use crate::error::Flaw;
use crate::{InterchangeError, Model, Opened, Reading, kept_settings, metering};

pub struct GltfContents {
    /// Read as a scene, our own export has its old roots and not the one that a model has.
    pub model: Model,
    pub(super) notes: FileNotes,
    pub(super) record: Option<SceneRecord>,
    /// The materials that were the exported scene's own.
    pub(super) own_materials: Vec<AssetId>,
}

impl GltfContents {
    /// Fills an empty scene. Unlike a model's copies, the entities keep their UUIDs.
    pub fn open(self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        let (file, scene) = (self.model.file(), &mut opened.scene);
        let blame = |error| Flaw::from(error).in_file(file.path());
        file.add_to(scene.assets_mut());
        for item in self.own_materials.iter().map(|&id| file.item(id)) {
            // With no source it can be edited again, and is saved with the scene.
            if let Some(material) = &item.asset {
                scene.assets_mut().insert(item.id, &item.name, None, material.clone());
            }
        }
        scene.restore(&self.model.entities).map_err(blame)?;

        let mut warnings = file.typed_warnings().to_vec();
        let is_ours = self.record.is_some();
        if let Some(SceneRecord { settings }) = self.record.filter(|record| !record.settings.is_empty()) {
            match kept_settings::read(&settings, reading, opened) {
                Ok(settings) => {
                    opened.scene.set_grid(settings.grid).map_err(blame)?;
                    opened.scene.set_foreign(settings.foreign);
                }
                Err(error) => {
                    let text =
                        format!("the scene comes without its grid, its environment and its empty layers: {error}");
                    warnings.push(file.warning(WarningKind::LeftOut, &text));
                }
            }
        }
        self.notes.keep_in(&mut opened.scene);
        opened.watcher.track(file);
        opened.warn_each(warnings);
        // Our own export has the environment that it was given, even if that is none.
        if !is_ours {
            metering::fit_opened(opened, reading.path());
        }
        Ok(())
    }
}
