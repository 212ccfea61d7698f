//! Offering, recovering and giving up the edits that an earlier run never saved.

use std::path::Path;
use std::sync::Arc;

use maquette_history::{FileVersion, Found, Rebase, Recovered, Unsaved};
use maquette_interchange::Abilities;
use maquette_scene::Scene;
use maquette_scene::file::{Conflict, Document};

use super::OpenDocument;
use crate::document::in_place::Route;
use crate::document::origin::Origin;
use crate::document::reload::{read_version, share_loaded_assets};
use crate::tasks::file_name;
use crate::{EditorSession, SessionError, TaskKind};

impl OpenDocument {
    /// Takes the latest off the list.
    fn take_unsaved(&mut self) -> Option<Unsaved> {
        (!self.unsaved.is_empty()).then(|| self.unsaved.remove(0))
    }
}

impl EditorSession {
    /// Looks for edits that an earlier run made to the scene's file and never saved, even if the file has changed or
    /// moved since; or, if the scene is untitled, to any untitled scene. Opening a file does this by itself.
    pub fn find_unsaved(&mut self) {
        self.settle_interrupted_moves();
        // Whoever holds them hides them from a search.
        self.postpone_recoverable();
        let Some(recovery) = &self.document.recovery else { return };
        let saved = self.document.authored_history().saved().cloned().unwrap_or_default();
        let mut found = recovery.search(self.document.origin.version(), &saved);
        if self.origin().is_none() {
            found.warnings.extend(recovery.describe_stranded(None));
        }
        self.offer(found);
    }

    pub(crate) fn offer(&mut self, found: Found) {
        self.document.unsaved = found.unsaved;
        self.warn_of_recovery(found.warnings);
        self.find_unsaved_prefabs();
    }

    /// The latest unsaved edits that were [found](Self::find_unsaved): the first of [`recoverables`](Self::recoverables).
    pub fn recoverable(&self) -> Option<&Unsaved> {
        self.recoverables().next().map(|(_, unsaved)| unsaved)
    }

    /// All that [`recover`](Self::recover) would bring back, each with its file: the scene's own edits, and then those to
    /// the prefabs that were being [edited in it](Self::edit_prefab).
    pub fn recoverables(&self) -> impl Iterator<Item = (Option<&Path>, &Unsaved)> {
        let of_prefabs = self.in_place.found.unsaved.iter().map(|(path, unsaved)| (Some(path.as_path()), unsaved));
        self.document.unsaved.first().map(|unsaved| (self.origin(), unsaved)).into_iter().chain(of_prefabs)
    }

    /// Starts a [task](Self::task) that replaces the scene with the one that the [recoverable](Self::recoverable)
    /// edits led to, merged with any changes that its file has had since. They can then be undone. Prefabs that have
    /// such edits are opened again, and get them back too.
    pub fn recover(&mut self) {
        // Letting go of the prefabs' edits lets each find its own when it is entered.
        let route = std::mem::take(&mut self.in_place.found).route;
        self.recover_along(route);
    }

    /// Enters the next prefab of a route, and recovers that.
    fn follow_route(&mut self, mut route: Route) {
        if let Some(stop) = route.pop_front() {
            self.start_entering(stop, |session| session.recover_along(route));
        }
    }

    fn recover_along(&mut self, route: Route) {
        let Some(unsaved) = self.document.take_unsaved() else { return self.follow_route(route) };
        let origin = self.document.origin.clone();
        let registry = self.scene().registry().clone();
        let name = self.origin().unwrap_or(Path::new("an untitled scene")).to_owned();
        let formats = self.formats.with_units_per_metre(self.document.units_per_metre);
        self.spawn(TaskKind::Open, ("Recovering", &name), move |progress| {
            let mut remarks = Vec::new();
            if let Some(old) = unsaved.moved_from()
                && origin.version().is_some_and(|known| known.path.file_name() != old.file_name())
            {
                remarks.push(format!("the edits were made to {}, which this level seems to have been", old.display()));
            }
            let Some(known) = origin.version() else {
                let recovered = unsaved.recover(Scene::with_registry(registry))?;
                return Ok(Self::taking_in(recovered, origin, remarks, Vec::new(), route));
            };
            // Read again, since it may have changed while the user was being asked.
            let fresh = progress.stage(0.0..0.4, || read_version(&formats, &known.path, &registry, progress))?;
            let mut origin = fresh.origin;
            let present = origin.version().expect("it was read from a file").clone();
            if let Some(fingerprint) = unsaved.last_fingerprint()
                && fingerprint != present.fingerprint
                && !formats.supports(&present.path, Abilities::MERGE)
            {
                let name = file_name(&present.path);
                remarks
                    .push(format!("{name} has changed, and a model can't be merged: this is the scene as you left it"));
                // So saving over the file is refused, as it would have been with no crash.
                origin = Origin::Imported(FileVersion { fingerprint, ..present });
            }
            let version = origin.version().expect("it was read from a file");
            let old_conflicts = fresh.scene.conflicts().cloned().collect();
            let merge = |edits: &Rebase, theirs: &Document| -> Result<Document, SessionError> {
                Ok(maquette_merge::merge(edits.base(), edits.ours(), theirs, &registry)?.document)
            };
            let recovered =
                progress.stage(0.4..1.0, || unsaved.recover_merging(fresh.scene, version, progress, merge))?;
            Ok(Self::taking_in(recovered, origin, remarks, old_conflicts, route))
        });
    }

    /// The main thread's part of a recovery.
    fn taking_in(
        recovered: Recovered,
        origin: Origin,
        remarks: Vec<String>,
        old_conflicts: Vec<Arc<Conflict>>,
        route: Route,
    ) -> impl FnOnce(&mut Self) -> Result<(), SessionError> + Send + 'static {
        move |session| {
            let mut scene = recovered.scene;
            share_loaded_assets(session.authored_scene().assets(), scene.assets_mut());
            scene.follow_prefabs();
            let watcher = std::mem::take(&mut session.document.watcher);
            session.publish_in_place(scene, recovered.history, origin, watcher);
            session.document.is_recovered = true;
            session.warn_of_recovery(recovered.warnings.into_iter().chain(remarks));
            if let Some(clashes) = session.describe_clashes(&old_conflicts) {
                session.warn_of_clashes(format!("the file has changed since those edits. {clashes}"), &old_conflicts);
            }
            session.load_missing_assets();
            session.follow_route(route);
            Ok(())
        }
    }

    /// Deletes the [recoverable](Self::recoverable) edits for good. Older ones may take their place.
    pub fn discard_recoverable(&mut self) {
        if let Some(unsaved) = self.document.take_unsaved() {
            unsaved.discard();
        }
        for (_, unsaved) in std::mem::take(&mut self.in_place.found).unsaved {
            unsaved.discard();
        }
    }

    /// Leaves the [recoverable](Self::recoverable) edits on disk, to be offered another time.
    pub fn postpone_recoverable(&mut self) {
        self.document.unsaved.clear();
        self.in_place.found = Default::default();
    }

    /// Deletes the open scene's recovery log, for when the user leaves it and chooses not to save.
    pub fn abandon_edits(&mut self) {
        self.drain_tasks();
        self.document.authored_history_mut().discard_log();
    }
}
