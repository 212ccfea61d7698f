//! Bringing models into the open scene, and keeping its assets in step with their files.

use std::path::{Path, PathBuf};

use maquette_assets::{Asset, AssetId, ColorSpace};
use maquette_history::Operation;
use maquette_interchange::{FileRequest, Model};
use maquette_scene::{Anchor, Scene, SceneRead, Transform, Uuid};

use crate::{EditorSession, Interruption, SessionError, Severity, TaskKind};

/// Where and how a model enters the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// What its root goes under.
    pub parent: Option<Uuid>,
    /// Its root's local transform.
    pub transform: Transform,
    /// Make its root a group, so that a click selects all of it.
    pub group: bool,
    /// Select its root.
    pub select: bool,
    /// Number its root if a sibling has that name.
    pub numbered: bool,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { parent: None, transform: Transform::IDENTITY, group: false, select: false, numbered: false }
    }
}

impl EditorSession {
    /// Starts a [task](Self::task) that reads a model and [adds](Self::add_model) it.
    pub fn import(&mut self, path: &Path, options: ImportOptions) {
        let source = path.to_owned();
        let formats = self.formats.clone();
        let registry = self.document.scene().registry().clone();
        self.spawn(TaskKind::Load, ("Importing", path), move |progress| {
            let model = formats.load_model_for(&source, &registry, progress)?;
            Ok(move |session: &mut Self| session.add_model(&model, options).map(drop))
        });
    }

    /// Adds a copy of a model after its parent's other children, as one undo step, and returns its root.
    pub fn add_model(&mut self, model: &Model, options: ImportOptions) -> Result<Uuid, SessionError> {
        // Ending a drag collects the assets that nothing holds, and nothing holds the model's until it is added.
        self.interrupt(Interruption::Edit);
        let mut entities = model.instantiate(self.document.scene_mut().assets_mut());
        let root = entities.row(0);
        let (uuid, flags) = (root.uuid, root.flags.with_group(options.group));
        entities.set_flags(0, flags);
        entities.set_transform(0, options.transform)?;
        entities.set_anchors(|_| Anchor { parent: options.parent, before: None });
        if options.numbered {
            let name = self
                .numbered(options.parent.and_then(|parent| self.document.scene().find(parent)), entities.row(0).name);
            let label = format!("Add {name}");
            let operations = vec![Operation::Add(entities), Operation::Rename { entity: uuid, name }];
            self.apply(Operation::Batch { label, operations })?;
        } else {
            self.apply(Operation::Add(entities))?;
        }
        self.document.track(model.file());
        self.warn_each(model.file().typed_warnings().to_vec());
        if options.select {
            self.select(self.document.scene().find(uuid));
        }
        Ok(uuid)
    }

    /// Starts a [task](Self::task) that reads an image and, as one undo step, makes it a texture of one of the scene's
    /// own materials. `field` is, or is within, a slot such as `normal_texture`, which may be empty. The slot decides
    /// whether the pixels are colours or data.
    pub fn import_texture(&mut self, path: &Path, material: AssetId, field: &str) {
        let is_color =
            ["base_color", "emissive", "specular_color", "sheen_color"].iter().any(|it| field.starts_with(it));
        let wanted = if is_color { ColorSpace::Srgb } else { ColorSpace::Linear };
        let slot = field.split_once('.').map_or(field, |(slot, _)| slot).to_owned();
        self.import_image(path, wanted, move |_, texture| {
            let value = [("texture", texture.to_string())].into_iter().collect();
            Operation::SetMaterialField { id: material, path: slot, value }
        });
    }

    /// Starts a task that reads an image as a texture, and then applies the operation that puts it to use.
    pub(crate) fn import_image(
        &mut self,
        path: &Path,
        wanted: ColorSpace,
        using: impl FnOnce(&Scene, AssetId) -> Operation + Send + 'static,
    ) {
        let (source, formats) = (path.to_owned(), self.formats.clone());
        self.spawn(TaskKind::Load, ("Importing", path), move |progress| {
            let file = formats.load_assets(&source, progress)?;
            Ok(move |session: &mut Self| {
                // Ending a drag collects the assets that nothing holds.
                session.interrupt(Interruption::Edit);
                let assets = session.document.scene_mut().assets_mut();
                let ids = file.add_to(assets);
                let suits = |&id: &_| matches!(assets.get(id), Some(Asset::Texture(it)) if it.color_space == wanted);
                let Some(texture) = ids.into_iter().find(suits) else {
                    session.notify(Severity::Error, format_args!("{} holds no image", source.display()));
                    return Ok(());
                };
                session.apply(using(session.scene(), texture))?;
                session.document.track(&file);
                Ok(())
            })
        });
    }

    /// Starts reloading the assets whose files have changed. It is the part of
    /// [`reload_changed_files`](Self::reload_changed_files) that leaves the scene's own file alone.
    pub fn reload_changed_assets(&mut self) {
        // They would reach only the copy that is played, so they wait for Stop.
        if self.play.is_on() {
            return;
        }
        let changed = self.document.changed_asset_files();
        self.load_assets("Reloading", changed);
    }

    /// Starts one task that reads the files of all the assets that are missing.
    pub(crate) fn load_missing_assets(&mut self) {
        self.load_assets("Loading", self.document.scene().assets().missing_files());
    }

    /// Starts one task that reads these files side by side, and then takes them in at once.
    ///
    /// A file that can't be read leaves its assets as they are: an exporter may be half way through writing it.
    pub(crate) fn load_assets(&mut self, verb: &str, paths: Vec<PathBuf>) {
        let subject = match &paths[..] {
            [] => return,
            [only] => only.clone(),
            many => format!("{} files", many.len()).into(),
        };
        let formats = self.formats.clone();
        let request = FileRequest::again(self.document.scene(), paths);
        self.spawn(TaskKind::Load, (verb, &subject), move |progress| {
            let files = formats.load_files(&request, progress)?;
            Ok(move |session: &mut Self| {
                let warnings = session.document.take_in(files);
                session.warn_each(warnings);
                session.propagate();
                Ok(())
            })
        });
    }
}
