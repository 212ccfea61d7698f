//! Gets unsaved edits back after a crash.
//!
//! Each open scene has a log in a folder of the user's, apart from the project. A log is named after its scene's path
//! and opens with the fingerprint of the file's contents, so it is only ever applied to the version it was made for.

mod framing;
mod log;
mod record;
mod scene_text;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use maquette_scene::file::{self, Document, Fingerprint};
use maquette_scene::{Scene, Uuid};
use xxhash_rust::xxh3::xxh3_64;

use self::log::Writer;
pub(crate) use self::log::{Log, Mark};
pub(crate) use self::record::Action;
use self::record::{FORMAT, Record};
use self::scene_text::SceneText;
use crate::edit::Edit;
use crate::{History, HistoryError};

/// How long a log that nobody recovers or discards is kept.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// A file with particular contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileVersion {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub fingerprint: Fingerprint,
}

/// Where a scene came from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Base<'a> {
    /// From no file. The log keeps a copy of the scene.
    Untitled,
    /// From a file in another format. The log keeps a copy of the scene, since importing again makes other UUIDs.
    Imported(&'a FileVersion),
    /// From a scene file.
    File(&'a FileVersion),
}

/// The folder that recovery logs are kept in.
#[derive(Clone, Debug)]
pub struct Recovery {
    folder: PathBuf,
}

impl Recovery {
    /// Logs in `folder`, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// An empty history for `scene` that logs every edit, undo and redo before reporting it done.
    ///
    /// Dropping the history leaves its unsaved edits to be found later; see [`History::discard_log`].
    pub fn start(&self, base: Base<'_>, scene: &Scene) -> History {
        let (version, needs_copy) = match base {
            Base::Untitled => (None, true),
            Base::Imported(version) => (Some(version), true),
            Base::File(version) => (Some(version), false),
        };
        let copy = needs_copy.then(|| SceneText::of(Document::of(scene)));
        let mut writer = Writer::new(self, version, copy);
        if needs_copy && !scene.is_empty() {
            // Now, so that the first edit does not pay for it. If this fails, that edit tries again and warns.
            writer.file().ok();
        }
        let mut history = History::new();
        history.log = Some(Log::new(writer));
        history
    }

    /// The unsaved edits to this version of a file, or to untitled scenes for `None`, the latest first. The logs of
    /// editors that are still running are left out.
    pub fn find(&self, version: Option<&FileVersion>) -> Vec<Unsaved> {
        let prefix = prefix(version);
        let mut found = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let Some(name) = name.to_str().filter(|name| name.ends_with(".log")) else { continue };
            let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified()) else { continue };
            let expired = modified.elapsed().is_ok_and(|age| age > KEPT_FOR);
            let Some(file) = (expired || name.starts_with(&prefix)).then(|| claim(&entry.path())).flatten() else {
                continue;
            };
            if name.starts_with(&prefix) {
                let fingerprint = version.map(|version| version.fingerprint);
                found.extend(Unsaved::read(self, entry.path(), file, modified, fingerprint));
            }
            if expired && found.last().is_none_or(|unsaved: &Unsaved| unsaved.path != entry.path()) {
                fs::remove_file(entry.path()).ok();
            }
        }
        found.sort_by_key(|unsaved| std::cmp::Reverse(unsaved.modified));
        found
    }

    fn new_log_path(&self, version: Option<&FileVersion>) -> PathBuf {
        self.folder.join(format!("{}{}.log", prefix(version), Uuid::new_v4().simple()))
    }
}

fn prefix(version: Option<&FileVersion>) -> String {
    let Some(FileVersion { path, .. }) = version else { return "untitled-".to_owned() };
    let path = fs::canonicalize(path).unwrap_or_else(|_| file::normalize(path));
    format!("{:016x}-", xxh3_64(path.as_os_str().as_encoded_bytes()))
}

/// Opens and locks a log, unless it is in use.
fn claim(path: &Path) -> Option<File> {
    let file = File::options().read(true).write(true).open(path).ok()?;
    (!matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))).then_some(file)
}

/// Edits that were made but never saved. While this exists, no other editor is offered them.
#[derive(Debug)]
pub struct Unsaved {
    recovery: Recovery,
    path: PathBuf,
    file: File,
    modified: SystemTime,
    /// The scene that they apply to, if the log holds it.
    scene: Option<SceneText>,
    /// Each one with the offset at which it starts.
    edits: Vec<(u64, Record<'static>)>,
    /// Where the sound records end.
    end: u64,
}

/// A scene with its unsaved edits back.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recovered {
    /// The scene. Assets that the edits brought in are declared, but not loaded.
    pub scene: Scene,
    /// The edits, which can be undone. It goes on with the same log.
    pub history: History,
    /// Why some edits could not be applied, if so.
    pub warnings: Vec<String>,
}

impl Unsaved {
    fn read(
        recovery: &Recovery,
        path: PathBuf,
        mut file: File,
        modified: SystemTime,
        wanted: Option<Fingerprint>,
    ) -> Option<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (mut scene, mut edits, mut first, mut end) = (None, Vec::new(), None, 0);
        // The edits before this byte are in the file already, as far as its format can hold them.
        let mut exported = 0;
        for (payload, record_end) in framing::records(&bytes) {
            match serde_json::from_slice(payload) {
                Ok(Record::Start { format: FORMAT, fingerprint, scene: copy }) if end == 0 => {
                    (first, scene) = ((fingerprint == wanted).then_some(0), copy);
                }
                Ok(Record::Saving { fingerprint, offset }) if end > 0 => {
                    if Some(fingerprint) == wanted {
                        (first, scene) = (Some(offset), None);
                    }
                }
                Ok(Record::Exported { fingerprint, offset }) if end > 0 => {
                    if Some(fingerprint) == wanted && scene.is_some() {
                        (first, exported) = (Some(0), offset);
                    }
                }
                Ok(edit @ Record::Edit { .. }) if end > 0 => edits.push((end, edit)),
                _ => break,
            }
            end = record_end as u64;
        }
        if edits.is_empty() && end > 0 {
            fs::remove_file(&path).ok();
        }
        let first = first?;
        edits.retain(|&(start, _)| start >= first);
        let has_news = edits.last().is_some_and(|&(start, _)| start >= exported);
        has_news.then(|| Self { recovery: recovery.clone(), path, file, modified, scene, edits, end })
    }

    /// How many edits, undos and redos there are.
    pub fn edits(&self) -> usize {
        self.edits.len()
    }

    /// When the last of them was made.
    pub fn modified(&self) -> SystemTime {
        self.modified
    }

    /// Applies the edits to `scene`, which is fresh from their file. For an untitled scene, give an empty one.
    pub fn recover(self, mut scene: Scene) -> Result<Recovered, HistoryError> {
        let Self { recovery, path, mut file, scene: copy, edits, mut end, .. } = self;
        if let Some(text) = copy {
            scene = text.into_document(&scene)?.into_scene(scene.registry())?;
        }
        let (mut history, mut warnings, total) = (History::new(), Vec::new(), edits.len());
        let mut applied = 0;
        for (start, record) in edits {
            let Record::Edit { action, label, assets, writes } = record else { continue };
            assets.declare(scene.assets_mut());
            match Edit::run(&mut scene, |edit| writes.into_iter().try_for_each(|write| write.replay(edit))) {
                Ok(done) => history
                    .note(action, crate::edit::Done { label: label.into(), steps: done.steps, ..Default::default() }),
                Err(error) => {
                    // A program with the right components may do better, so the whole log is put aside first.
                    let aside = path.with_extension("unapplied");
                    fs::copy(&path, &aside).ok();
                    let aside = aside.display();
                    warnings.push(format!("recovered {applied} of {total} edits: {error}. All of them are in {aside}"));
                    end = start;
                    break;
                }
            }
            applied += 1;
        }
        scene.propagate();
        let cut: io::Result<_> = file.set_len(end).and_then(|()| file.seek(SeekFrom::Start(end)));
        if let Err(error) = &cut {
            warnings
                .push(format!("can't write the recovery log: {error}. Until you save, a crash would lose new edits"));
        }
        let writer = Writer { recovery, path, start: None, file: Some(file), edits: applied, broken: cut.is_err() };
        history.log = Some(Log::new(writer));
        Ok(Recovered { scene, history, warnings })
    }

    /// Deletes the edits for good.
    pub fn discard(self) {
        fs::remove_file(&self.path).ok();
    }
}

impl History {
    /// Deletes the recovery log and stops logging, for when the user chooses not to save.
    pub fn discard_log(&mut self) {
        if let Some(log) = self.log.take() {
            log.delete();
        }
    }
}
