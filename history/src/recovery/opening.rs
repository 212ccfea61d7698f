//! What a log starts from, and the files that it is kept in.

use std::fmt;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use maquette_scene::Uuid;
use maquette_scene::file::{Document, FileError, Fingerprint, Progress, normalize};
use xxhash_rust::xxh3::xxh3_64;

use super::home::Home;
use super::log_file::create_private;
use super::record::{FORMAT, Record};
use super::scene_text::SceneText;
use super::{Base, FileVersion};

/// The extension of a log.
pub(super) const LOG: &str = "log";
/// Of the copy of a log's scene file, which has the log's name.
pub(super) const BASE: &str = "base";
/// Of a log that is not ready to be offered.
pub(super) const DRAFT: &str = "draft";
/// Of a log that has been put aside, because not all of it could be applied.
pub(super) const UNAPPLIED: &str = "unapplied";
/// How the names of untitled scenes' logs start.
pub(super) const UNTITLED: &str = "untitled-";

/// In the name of every log that this process makes, and of no other's.
pub(super) static THIS_PROCESS: LazyLock<String> = LazyLock::new(|| format!("{:08x}", Uuid::new_v4().as_fields().0));

/// How the names of a file's logs start.
pub(super) fn prefix(version: Option<&FileVersion>) -> String {
    let Some(FileVersion { path, .. }) = version else { return UNTITLED.to_owned() };
    // Logs on users' disks are named by this very spelling, which on Windows is not that of `real_path`.
    let path = fs::canonicalize(path).unwrap_or_else(|_| normalize(path));
    format!("{:016x}-", xxh3_64(path.as_os_str().as_encoded_bytes()))
}

/// Deletes a log, with the copy of its scene file.
pub(super) fn delete_log(path: &Path) {
    fs::remove_file(path).ok();
    fs::remove_file(path.with_extension(BASE)).ok();
}

#[derive(Clone, Debug)]
pub(super) struct Opening {
    /// Where the log is, or will be.
    pub path: PathBuf,
    pub fingerprint: Option<Fingerprint>,
    /// The scene before the first edit.
    pub scene: Arc<Document>,
    /// Whether the log holds that scene itself, because loading the file would not give it.
    pub is_inline: bool,
    home: Option<Home>,
}

impl Opening {
    pub fn new(folder: &Path, base: Base<'_>, scene: Arc<Document>) -> Self {
        let version = base.version();
        Self {
            path: folder.join(format!("{}{}{}.{LOG}", prefix(version), *THIS_PROCESS, Uuid::new_v4().simple())),
            fingerprint: version.map(|version| version.fingerprint),
            home: version.map(|version| Home::of(&version.path, &scene)),
            is_inline: !matches!(base, Base::File(_)),
            scene,
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().expect("a log's path is made from its folder")
    }

    pub fn record(&self) -> Record {
        let scene = self.is_inline.then(|| SceneText::Unwritten(Arc::clone(&self.scene)));
        Record::Start { format: FORMAT, fingerprint: self.fingerprint, home: self.home.clone(), scene }
    }

    /// Writes the scene beside the log, as a scene file with absolute paths. One that is cut short does not load, so
    /// it need not be atomic.
    pub fn write_base(&self) -> io::Result<fs::File> {
        let mut file = create_private(&self.path.with_extension(BASE))?;
        let text = fmt::from_fn(|out| {
            // A scene that can't be written out leaves a copy that is cut short.
            match self.scene.write_text(out, None, &Progress::new()) {
                Err(FileError::Cancelled) => Err(fmt::Error),
                _ => Ok(()),
            }
        });
        write!(file, "{text}")?;
        Ok(file)
    }
}
