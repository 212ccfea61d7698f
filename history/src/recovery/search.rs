//! Finds the logs that belong to a scene, and clears away what is of no more use to any.

use std::cmp::Reverse;
use std::fs::{self, DirEntry, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use maquette_scene::file::{Document, real_path};
use maquette_scene::system;

use super::opening::{BASE, DRAFT, LOG, THIS_PROCESS, UNAPPLIED, UNTITLED, delete_log, prefix};
use super::survey::{Heading, Survey, Unreadable};
use super::{FileVersion, Recovery, Unsaved};

/// How long a log that nobody recovers or discards is kept.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// How long a search waits for a locked log, whose editor may have been killed just now and not yet be gone.
const DYING_TIME: Duration = Duration::from_secs(1);
/// The same for untitled scenes. It is short, since every start waits for it while another editor shows one.
const DYING_TIME_UNTITLED: Duration = Duration::from_millis(250);

/// What earlier runs have left of a scene.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The edits that can be recovered, the latest first.
    pub unsaved: Vec<Unsaved>,
    /// One for each log that can't be, saying why and where it is.
    pub warnings: Vec<String>,
}

/// A log that no running editor has, locked so that none takes it.
#[derive(Debug)]
pub(super) struct Claim {
    pub path: PathBuf,
    pub file: File,
    pub modified: SystemTime,
}

impl Claim {
    fn new(path: &Path) -> Option<Self> {
        Self::by(path, Instant::now())
    }

    /// Waits until `deadline` for its editor to be gone.
    fn by(path: &Path, deadline: Instant) -> Option<Self> {
        let file = File::options().read(true).write(true).open(path).ok()?;
        if !system::lock_by(&file, deadline) {
            return None;
        }
        let modified = file.metadata().and_then(|metadata| metadata.modified()).ok()?;
        // Its editor may have put another file in its place, and let go of this one, since it was opened.
        let is_in_place = fs::metadata(path).and_then(|metadata| metadata.modified()).ok()? == modified;
        is_in_place.then(|| Self { path: path.to_owned(), file, modified })
    }

    /// Takes the log out of later searches, and returns where it is then. A program with the right components, or a
    /// person, may get more out of it.
    pub fn put_aside(&self) -> PathBuf {
        let aside = self.path.with_extension(UNAPPLIED);
        if system::rename(&self.path, &aside).is_ok() { aside } else { self.path.clone() }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Closing would not do it while a process that is being started has the file too.
        self.file.unlock().ok();
    }
}

impl Recovery {
    /// The unsaved edits to just this version of a file, or to untitled scenes for `None`, the latest first. The logs
    /// of editors that are still running are left out.
    pub fn find(&self, version: Option<&FileVersion>) -> Vec<Unsaved> {
        let mut unsaved = self.search(version, &Document::default()).unsaved;
        unsaved.retain(|unsaved| !unsaved.is_outdated() && unsaved.moved_from().is_none());
        unsaved
    }

    /// Like [`find`](Self::find), and also the edits made before the file changed or moved. `scene` is what it holds
    /// now. This reads the logs that it finds, and can run on any thread.
    pub fn search(&self, version: Option<&FileVersion>, scene: &Document) -> Found {
        let (prefix, mut found) = (prefix(version), Found::default());
        let deadline = Instant::now() + if version.is_some() { DYING_TIME } else { DYING_TIME_UNTITLED };
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some(LOG) => self.consider(&entry, &prefix, version, scene, deadline, &mut found),
                // A live editor locks its draft before the first byte.
                Some(DRAFT) if entry.metadata().is_ok_and(|metadata| metadata.len() > 0) => {
                    if let Some(_abandoned) = Claim::new(&path) {
                        fs::remove_file(&path).ok();
                    }
                }
                Some(BASE) if [LOG, UNAPPLIED].iter().all(|kind| !path.with_extension(kind).exists()) => {
                    fs::remove_file(&path).ok();
                }
                _ => {}
            }
        }
        found.unsaved.sort_by_key(|unsaved| Reverse(unsaved.modified()));
        found
    }

    /// A sentence on each log whose file is gone, or only on those of the file that was at `path`. A search can't offer
    /// them, since it starts from a file.
    #[doc(hidden)]
    pub fn describe_stranded(&self, path: Option<&Path>) -> Vec<String> {
        let mut sentences = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let log = entry.path();
            let is_log = log.extension().is_some_and(|extension| extension == LOG);
            let Some(home) = is_log.then(|| read_heading(&log)?.home).flatten() else { continue };
            let is_wanted = path.is_none_or(|path| real_path(path) == home.path());
            // One that can't be claimed is a running editor's.
            if !is_wanted || home.path().exists() || Claim::new(&log).is_none() {
                continue;
            }
            let (file, base) = (home.path().display(), log.with_extension(BASE));
            let mut sentence = format!("{file} is gone, and has unsaved edits. Put it back or open it where it is now");
            if base.exists() {
                sentence += &format!(". {} is a copy of it as it was saved", base.display());
            }
            sentences.push(sentence);
        }
        sentences
    }

    fn consider(
        &self,
        log: &DirEntry,
        prefix: &str,
        version: Option<&FileVersion>,
        scene: &Document,
        deadline: Instant,
        found: &mut Found,
    ) {
        let name = log.file_name().to_string_lossy().into_owned();
        let is_of_another_path = !name.starts_with(prefix) && !name.starts_with(UNTITLED);
        let has_moved = is_of_another_path && version.is_some_and(|version| has_moved(&log.path(), version, scene));
        if !name.starts_with(prefix) && !has_moved {
            // It is only locked if it is to go, since a lock would hide it from the editor that is looking for it.
            let age = log.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR)
                && let Some(expired) = Claim::new(&log.path())
            {
                delete_log(&expired.path);
            }
            return;
        }
        let is_ours = name.contains(&*THIS_PROCESS);
        let Some(claim) = Claim::by(&log.path(), if is_ours { Instant::now() } else { deadline }) else { return };
        let heading = Heading::read(&claim.file);
        let survey = match heading.and_then(|heading| Ok(Survey::read(&claim.file, heading)?)) {
            Ok(survey) if survey.is_empty() && survey.is_damaged => Err(Unreadable::Damaged),
            survey => survey,
        };
        match survey {
            Ok(survey) if survey.is_empty() => delete_log(&claim.path),
            Ok(survey) => {
                let unsaved = Unsaved::new(self.clone(), claim, survey, version, has_moved);
                if unsaved.edits() > 0 {
                    found.unsaved.push(unsaved);
                }
            }
            Err(cause) => {
                let place = if matches!(cause, Unreadable::Damaged) { claim.put_aside() } else { claim.path.clone() };
                let place = place.display();
                found.warnings.push(format!("unsaved edits can't be recovered, because {cause}. They are in {place}"));
            }
        }
    }
}

/// Whether the file of a log that is named for another path has moved from there to this version's.
fn has_moved(log: &Path, version: &FileVersion, scene: &Document) -> bool {
    let Some(heading) = read_heading(log) else { return false };
    match &heading.home {
        Some(home) => home.has_moved_to(&real_path(&version.path), scene),
        // The first release's logs have only the contents to go by, and all empty scenes have the same.
        None => heading.fingerprint == Some(version.fingerprint) && !scene.entities.is_empty(),
    }
}

fn read_heading(log: &Path) -> Option<Heading> {
    Heading::read(&File::open(log).ok()?).ok()
}
