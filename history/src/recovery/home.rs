//! Knowing a log's scene file again after it has moved, and finding what moved with it.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use maquette_scene::Uuid;
use maquette_scene::file::{AssetTable, Document, real_path};
use serde::{Deserialize, Serialize};

use super::record::LoggedEdit;

/// Enough that a colleague's deletions leave some, and few enough to cost nothing.
const LANDMARKS: usize = 32;

/// Where a log's scene file was, and what it can be known by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Home {
    path: String,
    /// Some of its entities, spread evenly. A copy of the level has them too, and no other level does.
    landmarks: Vec<Uuid>,
    /// The names of the other levels in its folder. They may be its copies, and so are not what it was renamed to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    neighbours: Vec<String>,
}

impl Home {
    pub fn of(path: &Path, scene: &Document) -> Self {
        let entities = &scene.entities;
        let rows = (0..entities.len()).step_by(entities.len().div_ceil(LANDMARKS).max(1));
        let landmarks = rows.map(|row| entities.row(row).uuid).collect();
        let path = real_path(path);
        let mut neighbours = Vec::new();
        for entry in path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten() {
            let other = entry.path();
            if other != path && other.extension() == path.extension() {
                neighbours.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        Self { path: path.to_string_lossy().into_owned(), landmarks, neighbours }
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    /// Whether the file at `path`, which holds `scene`, is the one that was here. A copy is not, while the original
    /// is still in its place.
    pub fn has_moved_to(&self, path: &Path, scene: &Document) -> bool {
        let was_a_neighbour = self.neighbours.iter().any(|name| path.file_name() == Some(name.as_ref()));
        if self.path().exists() || was_a_neighbour || self.has_closer_heir_than(path) {
            return false;
        }
        let landmarks: HashSet<Uuid> = self.landmarks.iter().copied().collect();
        let entities = &scene.entities;
        let found = (0..entities.len()).filter(|&row| landmarks.contains(&entities.row(row).uuid)).count();
        if self.path().file_name() == path.file_name() {
            // A level that was saved empty has only its name to go by.
            found > 0 || landmarks.is_empty()
        } else {
            found > landmarks.len() / 2
        }
    }

    /// Levels that began as copies of one share their landmarks. Of those, the heir is the one whose path ends most
    /// like the old one.
    fn has_closer_heir_than(&self, path: &Path) -> bool {
        let old: Vec<_> = self.path().iter().collect();
        let alike = old.iter().rev().zip(path.iter().rev()).take_while(|(old, new)| *old == new).count();
        // The first part is the root, which no other folder can be put before.
        let mut longer_endings = (1..old.len().saturating_sub(alike)).map(|start| PathBuf::from_iter(&old[start..]));
        longer_endings.any(|ending| path.ancestors().skip(1).any(|folder| folder.join(&ending).is_file()))
    }
}

/// A scene file's move, which the files that it uses may have shared.
pub(crate) struct Relocation<'a> {
    from: &'a Path,
    to: &'a Path,
}

impl<'a> Relocation<'a> {
    pub fn new(from: &'a Path, to: &'a Path) -> Self {
        Self { from, to }
    }

    pub fn apply_to_table(&self, table: &mut AssetTable) {
        table.map_paths(|path| self.follow(path));
    }

    pub fn apply_to_edit(&self, edit: &mut LoggedEdit) {
        edit.map_paths(|path| self.follow(path));
    }

    /// The same way from the scene's new place as from its old, unless the file has plainly stayed behind.
    fn follow(&self, path: &Path) -> PathBuf {
        let mut folders = self.from.ancestors().zip(self.to.ancestors()).skip(1);
        let moved = folders.find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)));
        moved.filter(|moved| moved.exists() || !path.exists()).unwrap_or_else(|| path.to_owned())
    }
}
