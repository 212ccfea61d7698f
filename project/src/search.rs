//! Where to look for scenes and models, and reading what each of them refers to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use maquette_interchange::{Abilities, Formats, Progress};
use maquette_scene::file::{FileError, explain_lfs_pointer, project_root, read_sources, real_path};
use rayon::prelude::*;

use crate::error::ProjectError;
use crate::listing::Listing;
use crate::path_change::{folded, folded_name, in_real_folder};

/// The folders in which uses of a file are looked for. Its methods read the disk, and can run on any thread.
#[derive(Clone, Debug)]
pub struct ProjectSearch {
    roots: Vec<PathBuf>,
    pub(crate) formats: Formats,
}

/// A scene file, by its real path, with the files that it uses.
pub(crate) struct SceneUses {
    pub scene: PathBuf,
    pub files: Result<BTreeSet<PathBuf>, FileError>,
}

impl ProjectSearch {
    /// A search of the [projects](project_root) that hold these files and folders. For one that is in no project, that
    /// folder is searched, or the one that holds that file.
    pub fn around<'a>(paths: impl IntoIterator<Item = &'a Path>, formats: Formats) -> Self {
        let mut roots = Vec::new();
        for path in paths {
            let real = real_path(path);
            let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
            roots.push(project_root(&real).unwrap_or(folder).to_owned());
        }
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        Self { roots, formats }
    }

    /// The folders that are searched.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The files below `folder` that some format can read.
    pub(crate) fn list(&self, folder: &Path) -> Listing {
        Listing::of(folder, &|path| self.formats.supports(path, Abilities::empty()))
    }

    /// Every file that some format can read, or else an error.
    pub(crate) fn files(&self) -> Result<Vec<PathBuf>, ProjectError> {
        let mut files = Vec::new();
        for root in &self.roots {
            let listing = self.list(root);
            if listing.is_cut_short {
                return Err(ProjectError::TooLarge(root.clone()));
            }
            files.extend(listing.files);
        }
        Ok(files)
    }

    pub(crate) fn is_model(&self, path: &Path) -> bool {
        self.formats.supports(path, Abilities::IMPORT) && !self.formats.is_scene_file(path)
    }

    /// Reads the table of each scene among `files`.
    pub(crate) fn scenes(&self, files: &[PathBuf], progress: &Progress) -> Result<Vec<SceneUses>, ProjectError> {
        let scenes = files.iter().filter(|file| self.formats.is_scene_file(file)).map(|file| real_path(file));
        let read = |scene: PathBuf| {
            if progress.is_cancelled() {
                return None;
            }
            let files = read_sources(&scene).map(|sources| sources.into_iter().map(|source| source.path).collect());
            // A scene may be called just `.ron`, but so are a game's own settings.
            (files.is_ok() || folded_name(&scene).ends_with(".scene.ron")).then_some(SceneUses { scene, files })
        };
        let scenes = BTreeSet::from_iter(scenes).into_par_iter().filter_map(read).collect();
        if progress.is_cancelled() { Err(ProjectError::Cancelled) } else { Ok(scenes) }
    }

    /// Each model among `files` with each file that it names and that is there. Neither path goes through a link to a
    /// folder. A model that can't be read is broken already, and is left out.
    pub(crate) fn named_by_models(&self, files: &[PathBuf], progress: &Progress) -> Vec<(PathBuf, PathBuf)> {
        let named_by = |model: &PathBuf| {
            let named = self.formats.named_files(model, &progress.part()).unwrap_or_default();
            let present = named.iter().filter(|file| file.exists());
            Vec::from_iter(present.map(|file| (in_real_folder(model), in_real_folder(file))))
        };
        files.par_iter().filter(|file| !progress.is_cancelled() && self.is_model(file)).flat_map(named_by).collect()
    }
}

/// Whether a scene that can't be read may have `path` in its table. If its text lacks the name, it does not.
pub(crate) fn may_mention(scene: &Path, path: &Path) -> bool {
    let Ok(bytes) = fs::read(scene) else { return true };
    let Ok(text) = str::from_utf8(&bytes) else { return true };
    explain_lfs_pointer(&bytes).is_some() || folded(text.as_ref()).contains(&folded_name(path))
}
