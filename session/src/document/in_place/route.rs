//! The way from a level into the prefabs that are open in it, kept on disk so that a crash loses none of their edits.
//!
//! Each prefab has a recovery log of its own, which is found by its own file. The route is what leads there from the
//! level's. It lies among the logs, under a name made from the level's path, for as long as a prefab is open.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;

use maquette_history::{FileVersion, Unsaved};
use maquette_scene::Uuid;
use maquette_scene::file::{Document, Fingerprint, real_path, write_atomically};
use serde::{Deserialize, Serialize};

use crate::EditorSession;

/// An instance that was entered.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stop {
    pub instance: Uuid,
    pub prefab: PathBuf,
}

/// From the outermost in.
pub(crate) type Route = VecDeque<Stop>;

/// A route that an earlier run has left, as far as its last prefab with unsaved edits.
#[derive(Default)]
pub(crate) struct FoundRoute {
    pub route: Route,
    /// The latest edits to each prefab that has some.
    pub unsaved: Vec<(PathBuf, Unsaved)>,
}

impl EditorSession {
    fn route_file(&self) -> Option<PathBuf> {
        let level = self.open_scenes()[0].origin.map(real_path).unwrap_or_default();
        let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, level.as_os_str().as_encoded_bytes());
        Some(self.document.recovery_folder.as_ref()?.join(format!("{name}.route")))
    }

    /// Notes which prefabs are open, or removes the note if none is.
    pub(super) fn write_route(&mut self) {
        let Some(file) = self.route_file() else { return };
        let route = Route::from_iter(self.in_place.outer.iter().map(|outer| outer.stop.clone()));
        if route.is_empty() {
            // One that stays behind leads to no edits, and is ignored.
            fs::remove_file(file).ok();
            return;
        }
        let written = fs::create_dir_all(file.parent().expect("it was joined to a folder"))
            .and_then(|()| write_atomically(&file, |out| Ok(serde_json::to_writer(out, &route)?)));
        if let Err(error) = written {
            let file = file.display();
            self.warn_of_recovery([format!(
                "{file} can't be written ({error}), so after a crash, open the prefab again to recover its edits"
            )]);
        }
    }

    /// Looks for unsaved edits in the prefabs that were open in this level when an earlier run ended.
    pub(in crate::document) fn find_unsaved_prefabs(&mut self) {
        // Whoever holds them hides them from a search.
        self.in_place.found = FoundRoute::default();
        let Some(recovery) = self.document.recovery.clone().filter(|_| !self.is_editing_prefab()) else { return };
        let Some(bytes) = self.route_file().and_then(|file| fs::read(file).ok()) else { return };
        let mut route: Route = serde_json::from_slice(&bytes).unwrap_or_default();
        let mut unsaved = Vec::new();
        let mut needed = 0;
        for (index, stop) in route.iter().enumerate() {
            let Ok(Some(fingerprint)) = Fingerprint::of_file(&stop.prefab) else {
                self.warn_of_recovery(recovery.describe_stranded(Some(&stop.prefab)));
                break;
            };
            let version = FileVersion { path: stop.prefab.clone(), fingerprint };
            let found = recovery.search(Some(&version), &Document::default());
            self.warn_of_recovery(found.warnings);
            if let Some(latest) = found.unsaved.into_iter().next() {
                unsaved.push((version.path, latest));
                needed = index + 1;
            }
        }
        route.truncate(needed);
        self.in_place.found = FoundRoute { route, unsaved };
    }
}
