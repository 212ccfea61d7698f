//! Finding assets by UUID. A scene holds no paths: each asset has a `.meta` file beside it with its UUID, and those
//! are found by searching the project's `assets` folder.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use maquette_scene::Uuid;
use serde_json::Value;

use super::fields::Fields;
use crate::format::extension;
use crate::input::read_json;

/// How many files and folders are looked at, nearest first. A stray scene may lie at the top of a whole disk.
const SEARCH_LIMIT: usize = 200_000;

/// The assets around one file. Nothing is searched until one is asked for.
pub struct Project {
    folder: PathBuf,
    files: OnceCell<HashMap<Uuid, PathBuf>>,
}

impl Project {
    pub fn around(file: &Path) -> Self {
        Self { folder: file.parent().unwrap_or(file).to_owned(), files: OnceCell::new() }
    }

    /// The asset whose `.meta` has this UUID. The asset itself may be absent.
    pub fn find(&self, uuid: Uuid) -> Option<&Path> {
        self.files.get_or_init(|| search(&self.root())).get(&uuid).map(PathBuf::as_path)
    }

    /// The nearest folder above that is named `assets` or has a project file, or else the file's own.
    fn root(&self) -> PathBuf {
        let is_root = |folder: &&Path| {
            folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("assets"))
                || entries(folder).iter().any(|(path, _)| extension(path) == "luthproj")
        };
        self.folder.ancestors().find(is_root).unwrap_or(&self.folder).to_owned()
    }
}

/// A folder's entries in order, and whether each is a folder. Links are not followed, so there are no loops.
fn entries(folder: &Path) -> Vec<(PathBuf, bool)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(SEARCH_LIMIT);
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut entries: Vec<_> =
        visible.map(|entry| (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()))).collect();
    entries.sort();
    entries
}

fn search(root: &Path) -> HashMap<Uuid, PathBuf> {
    let (mut files, mut pending, mut seen) = (HashMap::default(), VecDeque::from([root.to_owned()]), 0);
    while let Some(folder) = pending.pop_front().filter(|_| seen < SEARCH_LIMIT) {
        for (path, is_folder) in entries(&folder) {
            seen += 1;
            if is_folder {
                pending.push_back(path);
            } else if let Some(uuid) = (extension(&path) == "meta").then(|| uuid_in(&path)).flatten() {
                files.entry(uuid).or_insert_with(|| path.with_extension(""));
            }
        }
    }
    files
}

pub fn uuid_in(meta: &Path) -> Option<Uuid> {
    Fields(&read_json::<Value>(meta).ok()?).uuid("uuid").ok().filter(|uuid| !uuid.is_nil())
}

pub fn meta_of(asset: &Path) -> PathBuf {
    asset.with_added_extension("meta")
}
