//! Following the files that the editor itself has moved. Nothing is read again, so the history stays whole.

use std::path::{Path, PathBuf};

use maquette_project::MendedScene;
use maquette_scene::file::real_path;

use super::origin::{FileTrail, Origin};
use super::{EditedScene, OpenDocument};

impl OpenDocument {
    /// Gives every file that has `moved` its new path, the scene's own included. That may be among the `mended`.
    pub fn follow_moved_files(&mut self, moved: &dyn Fn(&Path) -> Option<PathBuf>, mended: &[MendedScene]) {
        if let Origin::File(version) | Origin::Imported(version) = &mut self.origin {
            if let Some(path) = moved(&version.path) {
                version.path = path;
            }
            // If someone else had changed it too, it stays unknown, and the next reload takes their change in.
            let real = real_path(&version.path);
            if let Some(own) = mended.iter().find(|scene| scene.path == real && scene.old == version.fingerprint) {
                version.fingerprint = own.new;
            }
        }
        self.trail = FileTrail::of(&self.origin);
        // Their paths are those of the old places.
        self.carried = None;
        for EditedScene { scene, history } in std::iter::once(&mut self.edited).chain(&mut self.set_aside) {
            history.follow_moved_files(scene, self.origin.version(), moved);
        }
    }
}
