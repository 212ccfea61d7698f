//! The folders and files below a folder, which may be a whole home directory.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::path_change::folded;

/// Past this many files and folders a walk stops, and says so.
const MOST_ENTRIES: usize = 200_000;
const BUILD_FOLDERS: [&str; 2] = ["target", "node_modules"];

/// What lies below a folder, but for hidden files and the folders `target` and `node_modules`.
///
/// Both lists are sorted by name, in any letter case, with all that is in a folder kept together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The folders, without the top one.
    pub folders: Vec<PathBuf>,
    /// The files that were wanted.
    pub files: Vec<PathBuf>,
    /// Whether there was too much, so that only what is nearest to the top is here.
    pub is_cut_short: bool,
}

impl Listing {
    /// Walks `root` for the files that are `wanted`. Links to folders are followed, and each real folder is read once.
    pub fn of(root: &Path, wanted: &dyn Fn(&Path) -> bool) -> Self {
        Self::walk(root, wanted, &mut |_| {})
    }

    /// Breadth first. `entering` hears of each folder just before it is read.
    pub(crate) fn walk(root: &Path, wanted: &dyn Fn(&Path) -> bool, entering: &mut dyn FnMut(&Path)) -> Self {
        let mut listing = Self::default();
        let mut pending = VecDeque::from([root.to_owned()]);
        // Links wait until last, so that a folder that is also here by its own name is listed under that.
        let mut links = VecDeque::new();
        let mut visited = HashSet::new();
        let mut seen = 0;
        while let Some(folder) = pending.pop_front().or_else(|| links.pop_front()) {
            if seen > MOST_ENTRIES {
                listing.is_cut_short = true;
                break;
            }
            if !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
                continue;
            }
            entering(&folder);
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                seen += 1;
                let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
                if is_passed_over(&entry.file_name()) {
                    continue;
                } else if kind.is_dir() {
                    pending.push_back(path);
                } else if kind.is_symlink() && path.is_dir() {
                    links.push_back(path);
                } else if wanted(&path) && (kind.is_file() || path.is_file()) {
                    listing.files.push(path);
                }
            }
            if folder != root {
                listing.folders.push(folder);
            }
        }
        for paths in [&mut listing.folders, &mut listing.files] {
            paths.sort_by_cached_key(|path| sort_key(path.strip_prefix(root).unwrap_or(path)));
        }
        listing
    }
}

pub(crate) fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || BUILD_FOLDERS.iter().any(|folder| name == *folder)
}

/// The exact name breaks ties, so that `Kit` and `kit` are not shuffled together.
fn sort_key(path: &Path) -> Vec<(String, Box<OsStr>)> {
    path.iter().map(|name| (folded(name), name.into())).collect()
}
