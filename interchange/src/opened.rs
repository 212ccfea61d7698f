//! A scene that has been read, with what there is to say about it.

use std::path::Path;

use maquette_scene::file::Fingerprint;
use maquette_scene::{Scene, Warning, WarningKind};

use crate::error::Flaw;
use crate::{AssetFile, InterchangeError, Model, Watcher};

/// A scene fresh from a file, with its assets loaded and its world transforms up to date.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The scene.
    pub scene: Scene,
    /// What was missing, ignored or mended.
    pub warnings: Vec<String>,
    /// The faults of the file that the scene no longer shows, so that [`faults`](crate::faults()) can't find them: a
    /// parent that is not there, or a value that was refused. They are told in the warnings too.
    pub mended: Vec<String>,
    /// The [`warnings`](Self::warnings), each with its kind, its entity and its file.
    pub typed_warnings: Vec<Warning>,
    /// The same for [`mended`](Self::mended).
    pub typed_mended: Vec<Warning>,
    /// What a `.scene.ron` file held, for noticing later that someone has changed it.
    pub fingerprint: Option<Fingerprint>,
    /// Knows the state in which each asset's file was read.
    pub watcher: Watcher,
    /// For tests: how many entries of folders were listed in search of assets.
    #[doc(hidden)]
    pub listed: usize,
}

impl Opened {
    pub(crate) fn new(scene: Scene) -> Self {
        Self {
            scene,
            warnings: Vec::new(),
            mended: Vec::new(),
            typed_warnings: Vec::new(),
            typed_mended: Vec::new(),
            fingerprint: None,
            watcher: Watcher::default(),
            listed: 0,
        }
    }

    /// Adds a warning, in both its forms.
    pub fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning.text.clone());
        self.typed_warnings.push(warning);
    }

    /// Adds to the [`mended`](Self::mended) faults, in both their forms. [Warn](Self::warn) of it too.
    #[doc(hidden)]
    pub fn note_mended(&mut self, fault: Warning) {
        self.mended.push(fault.text.clone());
        self.typed_mended.push(fault);
    }

    pub(crate) fn warn_each(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    /// Adds one copy of a model to the scene.
    pub(crate) fn add_model(&mut self, model: &Model) -> Result<(), InterchangeError> {
        let file = model.file();
        let entities = model.instantiate(self.scene.assets_mut());
        self.scene.restore(&entities).map_err(|error| Flaw::from(error).in_file(file.path()))?;
        self.watcher.track(file);
        self.warn_each(file.typed_warnings().to_vec());
        Ok(())
    }

    /// Gives the assets that were declared from a file their values, or says why they have none.
    pub(crate) fn take_in(&mut self, path: &Path, file: Result<AssetFile, InterchangeError>) -> Option<AssetFile> {
        match &file {
            Ok(file) => {
                self.warn_each(file.typed_warnings().to_vec());
                let changes = file.refresh_typed(self.scene.assets_mut());
                self.warn_each(changes);
                self.watcher.track(file);
            }
            Err(error) => {
                let text = format!("an asset is missing: {error}");
                self.warn(Warning::new(WarningKind::MissingAsset, text).in_file(path));
                self.watcher.track_unread(path);
            }
        }
        file.ok()
    }
}
