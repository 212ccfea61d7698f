//! The list of a move's steps, on disk for as long as they run.
//!
//! It lies in a folder of the user's and not in the project, where it could be committed and then acted on in another
//! clone. It is locked while its move runs, and the lock ends with the process.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use maquette_scene::{Uuid, system};
use serde::{Deserialize, Serialize};

use super::step::{DiskStep, take_back};
use crate::error::ProjectError;

const EXTENSION: &str = "move";
/// How long to wait for a locked journal, whose editor may have been killed just now and not yet be gone.
const DYING_TIME: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct JournalRecord<Steps> {
    /// Such as `moving a to b`.
    purpose: String,
    steps: Steps,
}

pub(crate) struct MoveJournal {
    path: PathBuf,
    locked: File,
}

impl MoveJournal {
    pub fn begin(folder: &Path, purpose: &str, steps: &[DiskStep]) -> Result<Self, ProjectError> {
        let path = folder.join(format!("{}.{EXTENSION}", Uuid::new_v4().simple()));
        let write = || -> io::Result<File> {
            let record = serde_json::to_vec(&JournalRecord { purpose: purpose.to_owned(), steps })?;
            fs::create_dir_all(folder)?;
            let mut file = File::create_new(&path)?;
            // Without locks, as on some network drives, the journal is still worth having.
            file.lock().ok();
            file.write_all(&record)?;
            system::sync(&file)?;
            Ok(file)
        };
        match write() {
            Ok(locked) => Ok(Self { path, locked }),
            Err(source) => {
                fs::remove_file(&path).ok();
                Err(ProjectError::Io { action: "record the move in", path: folder.to_owned(), source })
            }
        }
    }

    /// Says that nothing is left to settle.
    pub fn end(self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Drop for MoveJournal {
    fn drop(&mut self) {
        // Closing would not do it while a process that is being started has the file too.
        self.locked.unlock().ok();
    }
}

/// Takes back each move that a kill cut short, given the folder of their [journals](crate::MovePlan::carry_out). One
/// that had taken its last step stands. Returns a sentence on each that the user should hear of.
pub fn settle_interrupted_moves(journals: &Path) -> Vec<String> {
    let mut sentences = Vec::new();
    for entry in fs::read_dir(journals).into_iter().flatten().flatten() {
        let Some((journal, JournalRecord { purpose, steps })) = claim(entry.path()) else { continue };
        if steps.last().is_none_or(DiskStep::has_run) {
            for step in &steps {
                step.clear_up();
            }
            journal.end();
            continue;
        }
        match take_back(&steps) {
            Ok(()) => {
                journal.end();
                sentences.push(format!("the editor was stopped while {purpose}, so everything was put back"));
            }
            Err(error) => {
                sentences.push(format!("the editor was stopped while {purpose}, and putting it back failed: {error}"));
            }
        }
    }
    sentences
}

/// The journal at `path`, unless its move is still running. One that is cut short was killed before its first step.
fn claim(path: PathBuf) -> Option<(MoveJournal, JournalRecord<Vec<DiskStep>>)> {
    if path.extension()? != EXTENSION {
        return None;
    }
    let mut file = File::open(&path).ok()?;
    // Its move may also have ended since it was opened.
    if !system::lock_by(&file, Instant::now() + DYING_TIME) || !path.exists() {
        return None;
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some((MoveJournal { path, locked: file }, serde_json::from_slice(&bytes).ok()?))
}
