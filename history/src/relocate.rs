//! Following files that have been moved on disk. That is no edit: the scene and all its earlier states mean what they
//! did, so nothing becomes dirty or clean, and every step can still be undone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_scene::Scene;

use crate::step::Step;
use crate::{FileVersion, History};

/// Where a file is now, if it has moved.
pub(crate) type Moved<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

impl History {
    /// Gives each file for which `moved` has a new path that path: in `scene`, in the saved state, in every step and in
    /// the recovery log. `version` is the scene's own file as it is now, with its paths mended likewise.
    #[doc(hidden)]
    pub fn follow_moved_files(
        &mut self,
        scene: &mut Scene,
        version: Option<&FileVersion>,
        moved: &dyn Fn(&Path) -> Option<PathBuf>,
    ) {
        scene.assets_mut().relocate(moved);
        // The steps keep what they add to the digest, so that undoing them still leads back to a clean scene.
        for step in self.steps_mut() {
            match step {
                Step::Source { before, after, .. } => {
                    for source in [before, after].into_iter().flatten() {
                        source.path = followed(&source.path, moved);
                    }
                }
                Step::PrefabFile(rewrite) => rewrite.follow_moved_files(moved),
                _ => {}
            }
        }
        if let Some(saved) = &mut self.saved
            && saved.assets.paths().any(|path| moved(path).is_some())
        {
            Arc::make_mut(saved).assets.map_paths(|path| followed(path, moved));
        }
        if let Some(log) = &self.log {
            log.follow_moved_files(version, moved);
        }
    }
}

pub(crate) fn followed(path: &Path, moved: Moved<'_>) -> PathBuf {
    moved(path).unwrap_or_else(|| path.to_owned())
}
