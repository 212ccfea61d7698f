//! The few things that a move does to the disk, and their opposites.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use maquette_scene::file::{self, Fingerprint};
use maquette_scene::system;
use serde::{Deserialize, Serialize};

use crate::error::ProjectError;
use crate::path_change::{folded, in_real_folder};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum DiskStep {
    MakeFolder(PathBuf),
    /// Replaces a scene where it is, before anything moves. The old file lives on under the name `backup`.
    Rewrite {
        scene: PathBuf,
        backup: PathBuf,
        /// Where the backup is once every step has run.
        moved_backup: PathBuf,
        old: Fingerprint,
        new: Fingerprint,
        #[serde(skip)]
        text: String,
    },
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
}

impl DiskStep {
    pub fn run(&self) -> Result<(), ProjectError> {
        match self {
            Self::MakeFolder(folder) => fs::create_dir(folder).map_err(ProjectError::io("make", folder)),
            Self::Rewrite { scene, backup, old, text, .. } => {
                // Not every file system has links.
                let kept = fs::hard_link(scene, backup).or_else(|_| fs::copy(scene, backup).map(drop));
                kept.map_err(ProjectError::io("keep a copy of", scene))?;
                Ok(file::save_text(text, scene, Some(*old))?)
            }
            Self::Copy { from, to } => {
                require_free(from, to)?;
                let copied = file::write_atomically(to, |out| io::copy(&mut File::open(from)?, out).map(drop));
                copied.map_err(ProjectError::io("copy", from))
            }
            Self::Rename { from, to } => {
                // Renaming would replace what has come since the plan was made.
                require_free(from, to)?;
                system::rename(from, to).map_err(ProjectError::io("move", from))
            }
        }
    }

    /// Whether the disk shows that it has run.
    pub fn has_run(&self) -> bool {
        match self {
            Self::MakeFolder(folder) => folder.is_dir(),
            Self::Rewrite { scene, new, .. } => contents(scene) == Some(*new),
            Self::Copy { from, to } => contents(to).is_some_and(|copy| contents(from) == Some(copy)),
            Self::Rename { from, to } if is_respelling(from, to) => file::real_path(to).file_name() == to.file_name(),
            Self::Rename { from, to } => is_there(to) && !is_there(from),
        }
    }

    /// Takes back as much of it as has run, which may be nothing. What someone has changed since is left alone.
    pub fn take_back(&self) -> Result<(), ProjectError> {
        match self {
            Self::MakeFolder(folder) => {
                fs::remove_dir(folder).ok();
                Ok(())
            }
            Self::Rewrite { scene, backup, .. } if self.has_run() => {
                system::rename(backup, scene).map_err(ProjectError::io("restore", scene))
            }
            Self::Rewrite { backup, .. } => {
                fs::remove_file(backup).ok();
                Ok(())
            }
            Self::Copy { to, .. } if self.has_run() => fs::remove_file(to).map_err(ProjectError::io("remove", to)),
            Self::Rename { from, to } if self.has_run() => {
                system::rename(to, from).map_err(ProjectError::io("move", to))
            }
            Self::Copy { .. } | Self::Rename { .. } => Ok(()),
        }
    }

    /// Deletes what was only kept for taking it back.
    pub fn clear_up(&self) {
        if let Self::Rewrite { moved_backup, .. } = self {
            fs::remove_file(moved_backup).ok();
        }
    }
}

/// Takes steps back, the last first. It stops at a failure, since the earlier ones count on the later being undone.
pub(crate) fn take_back(steps: &[DiskStep]) -> Result<(), ProjectError> {
    for step in steps.iter().rev() {
        step.take_back()?;
    }
    Ok(())
}

pub(crate) fn contents(path: &Path) -> Option<Fingerprint> {
    Fingerprint::of_file(path).ok().flatten()
}

/// A link that leads nowhere is there too.
pub(crate) fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether these are two names of one file, on a system that ignores letter case.
fn is_respelling(from: &Path, to: &Path) -> bool {
    let [old, new] = [from, to].map(in_real_folder);
    old != new && folded(old.as_os_str()) == folded(new.as_os_str()) && file::real_path(from) == file::real_path(to)
}

/// Refuses if something other than `from` itself is at `to`.
pub(crate) fn require_free(from: &Path, to: &Path) -> Result<(), ProjectError> {
    if is_there(to) && !is_respelling(from, to) {
        return Err(ProjectError::Taken(to.to_owned()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_letter_case_shows_on_the_disk_and_is_taken_back() {
        let folder = tempfile::tempdir().unwrap();
        let [from, to] = ["wall.glb", "Wall.glb"].map(|name| folder.path().join(name));
        fs::write(&from, "").unwrap();
        let step = DiskStep::Rename { from, to };
        assert!(!step.has_run());
        step.run().unwrap();
        assert!(step.has_run());
        step.take_back().unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().file_name(), "wall.glb");
    }
}
