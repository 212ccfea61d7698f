//! The models under the project's folder. The folder is walked on a thread, since it may be a whole home directory.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::SystemTime;

use maquette_interchange::{Abilities, Formats};

/// Past this many files and folders the walk stops, and says so.
const MOST_ENTRIES: usize = 200_000;
const BUILD_FOLDERS: [&str; 2] = ["target", "node_modules"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ModelFile {
    pub(super) path: PathBuf,
    /// The file's name without its endings.
    pub(super) name: String,
    /// Its path below the project's folder, which is what a search looks at.
    pub(super) place: String,
    pub(super) modified: Option<SystemTime>,
}

#[derive(Default)]
pub(super) struct Listing {
    pub(super) models: Vec<ModelFile>,
    pub(super) is_cut_short: bool,
}

#[derive(Default)]
pub(super) struct Library {
    pub(super) folder: PathBuf,
    pub(super) listing: Listing,
    walk: Option<Receiver<Listing>>,
}

impl Library {
    /// Starts listing `folder`. If it is the present one, the old list stays until the new one comes.
    pub(super) fn scan(&mut self, folder: &Path, formats: &Formats, context: &egui::Context) {
        if folder != self.folder {
            self.folder = folder.to_owned();
            self.listing = Listing::default();
        }
        let (sender, receiver) = channel();
        let folder = folder.to_owned();
        let formats = formats.clone();
        let context = context.clone();
        self.walk = Some(receiver);
        std::thread::spawn(move || {
            if sender.send(walk(&folder, &formats)).is_ok() {
                context.request_repaint();
            }
        });
    }

    /// Returns whether a new list has come.
    pub(super) fn poll(&mut self) -> bool {
        let Some(listing) = self.walk.as_ref().and_then(|walk| walk.try_recv().ok()) else { return false };
        (self.listing, self.walk) = (listing, None);
        true
    }

    pub(super) fn is_scanning(&self) -> bool {
        self.walk.is_some()
    }
}

/// Breadth first, so that a walk that is cut short has found the nearest models. Links to folders are followed, and
/// each real folder is read once.
fn walk(root: &Path, formats: &Formats) -> Listing {
    let (mut listing, mut folders, mut seen) = (Listing::default(), VecDeque::from([root.to_owned()]), 0);
    let mut visited = std::collections::HashSet::new();
    while let Some(folder) = folders.pop_front().filter(|_| !listing.is_cut_short) {
        if !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
            continue;
        }
        for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            seen += 1;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if name.starts_with('.') || BUILD_FOLDERS.contains(&name.as_str()) {
                continue;
            } else if path.is_dir() {
                folders.push_back(path);
            } else if formats.supports(&path, Abilities::IMPORT) {
                let place = path.strip_prefix(root).unwrap_or(&path).display().to_string();
                let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
                listing.models.push(ModelFile {
                    name: without_endings(&name, formats).to_owned(),
                    path,
                    place,
                    modified,
                });
            }
        }
        listing.is_cut_short = seen > MOST_ENTRIES;
    }
    listing.models.sort_by_cached_key(|model| model.place.to_lowercase());
    listing
}

/// Converters stack their endings, as in `wall.gltf.glb`.
pub(super) fn without_endings<'a>(mut name: &'a str, formats: &Formats) -> &'a str {
    let endings = [Abilities::OPEN, Abilities::IMPORT].map(|abilities| formats.endings(abilities)).concat();
    let is_ending = |word: &str| {
        endings.iter().flat_map(|ending| ending.split('.').skip(1)).any(|known| known.eq_ignore_ascii_case(word))
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, ending)| is_ending(ending)) {
        name = stem;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn models_are_found_at_any_depth_but_not_in_hidden_or_build_folders() {
        let root = tempfile::tempdir().unwrap();
        for file in ["kit/walls/wall.v2.gltf.glb", "Chair.GLTF", "chair.png", ".git/old.glb", "target/copy.glb"] {
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(root.path(), root.path().join("kit/loop")).unwrap();
        let names: Vec<_> = walk(root.path(), &Formats::new()).models.into_iter().map(|model| model.name).collect();
        assert_eq!(names, ["Chair", "wall.v2"]);
    }
}
