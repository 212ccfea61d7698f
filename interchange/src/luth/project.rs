//! Finding assets by UUID. A scene holds no paths: each asset has a `.meta` file beside it with its UUID, and those
//! are found by searching the project's `assets` folder.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use maquette_assets::Image;
use maquette_scene::Uuid;
use maquette_scene::file::real_path;
use serde_json::Value;

use super::fields::JsonFields;
use crate::file_name::extension;
use crate::input::read_json;
use crate::stamp::FileStamp;
use crate::survey::{FolderSurvey, Memo};
use crate::{InterchangeError, limits, picture};

/// The part of a [`FolderSurvey`] that is about Luth's projects.
#[derive(Default)]
struct LuthProjects {
    is_root: Memo<bool>,
    catalogs: Memo<Arc<Catalog>>,
    images: Memo<(FileStamp, Result<Arc<Image>, String>)>,
}

/// What the `.meta` files below one folder say.
#[derive(Default)]
struct Catalog {
    files: HashMap<Uuid, PathBuf>,
    /// A second file with the same UUID, as copying a folder with its `.meta` files leaves.
    rivals: HashMap<Uuid, PathBuf>,
    /// Why each `.meta` that could not be read could not be.
    unreadable: Vec<String>,
}

/// The assets around one file. Nothing is searched until one is asked for.
pub struct LuthProject<'a> {
    file: &'a Path,
    survey: &'a FolderSurvey,
    known: Arc<LuthProjects>,
    /// For the real file, and then for the link to it, if that lies in another project.
    catalogs: OnceCell<Vec<Arc<Catalog>>>,
}

impl<'a> LuthProject<'a> {
    pub fn around(file: &'a Path, survey: &'a FolderSurvey) -> Self {
        Self { file, survey, known: survey.notes(), catalogs: OnceCell::new() }
    }

    /// The asset whose `.meta` has this UUID. The asset itself may be absent.
    pub fn find(&self, uuid: Uuid) -> Option<&Path> {
        self.catalogs().find_map(|catalog| catalog.files.get(&uuid)).map(PathBuf::as_path)
    }

    /// Like [`find`](Self::find), or else why there is none.
    pub fn require(&self, uuid: Uuid) -> Result<&Path, String> {
        self.find(uuid).ok_or_else(|| match self.catalogs().find_map(|catalog| catalog.unreadable.first()) {
            Some(cause) => format!("no .meta file nearby has that UUID, unless it is one that can't be read: {cause}"),
            None => "no .meta file nearby has that UUID".to_owned(),
        })
    }

    /// A warning, if another file than the one that is [found](Self::find) has this UUID too.
    pub fn ambiguity(&self, uuid: Uuid) -> Option<String> {
        let catalog = self.catalogs().find(|catalog| catalog.files.contains_key(&uuid))?;
        let (taken, rival) = (catalog.files[&uuid].display(), catalog.rivals.get(&uuid)?.display());
        Some(format!("{taken} and {rival} both have the UUID {uuid}; the first is used"))
    }

    /// The image in a file, which many materials may share, and how the file looked before it was read.
    pub fn image(&self, path: &Path) -> (FileStamp, Result<Arc<Image>, String>) {
        let read = || {
            (FileStamp::of(path), picture::read(path, self.survey.cache.as_ref()).map_err(|error| error.to_string()))
        };
        self.known.images.get(path, read)
    }

    fn catalogs(&self) -> impl Iterator<Item = &Arc<Catalog>> {
        let search_all = || {
            let mut roots = vec![self.root_above(&real_path(self.file)), real_path(&self.root_above(self.file))];
            roots.dedup();
            let catalog = |root: &PathBuf| self.known.catalogs.get(root, || search(root, self.survey).into());
            roots.iter().map(catalog).collect()
        };
        self.catalogs.get_or_init(search_all).iter()
    }

    /// The nearest folder above a file that is named `assets` or has a project file, or else the file's own.
    fn root_above(&self, file: &Path) -> PathBuf {
        let is_root = |folder: &Path| {
            folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("assets"))
                || self.survey.list(folder).iter().any(|entry| extension(&entry.path()) == "luthproj")
        };
        let own = file.parent().unwrap_or(file);
        let root = own.ancestors().find(|folder| self.known.is_root.get(folder, || is_root(folder)));
        root.unwrap_or(own).to_owned()
    }
}

/// Nearest first, and what lies behind links last, so that an asset is found where it really is if that is below `root`.
fn search(root: &Path, survey: &FolderSurvey) -> Catalog {
    let (mut catalog, mut seen) = (Catalog::default(), 0);
    let (mut folders, mut links) = (VecDeque::from([root.to_owned()]), VecDeque::new());
    let mut entered = HashSet::default();
    while let Some(folder) = folders.pop_front().or_else(|| links.pop_front()).filter(|_| seen < limits::SEARCHED) {
        // Links can lead in circles.
        if !entered.insert(real_path(&folder)) {
            continue;
        }
        let mut entries = survey.list(&folder);
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(|entry| entry.file_name());
        seen += entries.len();
        for entry in entries {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            if kind.is_dir() {
                folders.push_back(path);
            } else if kind.is_symlink() && path.is_dir() {
                links.push_back(path);
            } else if extension(&path) == "meta" {
                catalog.add(&path);
            }
        }
    }
    catalog
}

impl Catalog {
    fn add(&mut self, meta: &Path) {
        match uuid_in(meta) {
            Ok(uuid) if uuid.is_nil() => {}
            Ok(uuid) if self.files.contains_key(&uuid) => {
                self.rivals.insert(uuid, meta.with_extension(""));
            }
            Ok(uuid) => {
                self.files.insert(uuid, meta.with_extension(""));
            }
            Err(error) => self.unreadable.push(error.to_string()),
        }
    }
}

/// The UUID that a `.meta` gives, or nil.
pub fn uuid_in(meta: &Path) -> Result<Uuid, InterchangeError> {
    JsonFields(&read_json::<Value>(meta)?).uuid("uuid").map_err(|flaw| flaw.in_file(meta))
}

pub fn meta_of(asset: &Path) -> PathBuf {
    asset.with_added_extension("meta")
}
