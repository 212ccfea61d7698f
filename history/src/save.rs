//! Saving while editing goes on: the moment is marked on the main thread, and the scene is copied and written on any.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_scene::file::{self, Document, FileError, Fingerprint, Progress};
use maquette_scene::{Scene, SceneError};

use crate::digest::Digest;
use crate::recovery::Mark;
use crate::{FileVersion, History, HistoryError};

/// A scene as it was when its save was asked for.
#[derive(Debug)]
pub struct SaveJob {
    document: Document,
    path: PathBuf,
    expected: Option<Fingerprint>,
    digest: Digest,
    /// Why the scene can't go into that file.
    refusal: Option<SceneError>,
    mark: Option<Mark>,
}

/// A save that reached the disk. Hand it to [`History::finish_save`].
#[derive(Debug)]
#[must_use]
pub struct Saved {
    version: FileVersion,
    /// Nothing writes to it, and programs may rely on this type being safe to unwind across.
    document: AssertUnwindSafe<Arc<Document>>,
    digest: Digest,
    mark: Option<Mark>,
}

impl SaveJob {
    /// What will be written.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Writes the file, atomically.
    pub fn run(self, progress: &Progress) -> Result<Saved, FileError> {
        let Self { document, path, expected, digest, refusal, mark } = self;
        if let Some(refusal) = refusal {
            return Err(FileError::refused(&path, refusal));
        }
        let announce = |fingerprint| mark.iter().for_each(|mark| mark.announce(fingerprint));
        let fingerprint = document.save(&path, expected, progress, announce)?;
        let document = AssertUnwindSafe(Arc::new(document));
        Ok(Saved { version: FileVersion { path, fingerprint }, document, digest, mark })
    }
}

/// An export that will replace the file which the scene was [imported](crate::Base::Imported) from.
#[derive(Debug)]
pub struct Export(Option<Mark>);

impl Export {
    /// Says what the file holds now, so that later edits are offered for that version of it.
    pub fn finish(self, fingerprint: Fingerprint) {
        if let Some(mark) = self.0 {
            mark.announce_export(fingerprint);
        }
    }
}

impl History {
    /// Notes which edits an export of the scene, as it is now, would hold. The scene stays dirty.
    pub fn begin_export(&self) -> Export {
        Export(self.log.as_ref().map(|log| log.mark()))
    }

    /// Copies the scene for saving to `path`. Given what the file is `expected` to hold, the save refuses to
    /// overwrite anything else. Finish one save before beginning the next.
    pub fn begin_save(
        &self,
        scene: &Scene,
        path: &Path,
        expected: Option<Fingerprint>,
    ) -> Result<SaveJob, HistoryError> {
        Ok(self.mark_save(path, expected)?(scene))
    }

    /// The half of [`begin_save`](Self::begin_save) that is quick. Any thread can then copy the scene, by calling the
    /// result with a [share](Scene::share) of it that is taken now.
    #[doc(hidden)]
    pub fn mark_save(
        &self,
        path: &Path,
        expected: Option<Fingerprint>,
    ) -> Result<impl FnOnce(&Scene) -> SaveJob + Send + use<>, HistoryError> {
        self.require_idle()?;
        let (path, digest, mark) = (file::normalize(path), self.digest, self.log.as_ref().map(|log| log.mark()));
        Ok(move |scene: &Scene| {
            let refusal = scene.check_saving_to(&path).err();
            SaveJob { document: Document::of(scene), path, expected, digest, refusal, mark }
        })
    }

    /// Takes the state that was saved as the clean one, and starts the recovery log afresh from the new file. Edits
    /// made while the file was being written stay unsaved, and stay in the log.
    pub fn finish_save(&mut self, Saved { version, document, digest, mark }: Saved) -> FileVersion {
        self.saved_digest = Some(digest);
        if let (Some(log), Some(mark)) = (&self.log, mark) {
            log.restart(&version, Arc::clone(&document), &mark);
        }
        self.saved = Some(document.0);
        version
    }
}
