//! Editing a prefab in place.
//!
//! The prefab becomes the open document, like any level: it has its own scene, history, file and recovery log, so no
//! tool or command needs to know. Its scene is [shown as the instance](Scene::show_as_instance), which puts its world
//! matrices in the level's space.
//!
//! The level waits behind it as an [`OuterScene`], with all that was worked out from it. There it is drawn dimmed, has
//! surfaces to set things down on, and is handed the prefab after each edit. A nested prefab adds another to the stack.

mod outer;
mod route;
#[cfg(test)]
mod tests;

use std::path::Path;

use maquette_history::{Found, History, HistoryError};
use maquette_scene::file::{Document, found_path, leads_to};
use maquette_scene::prefab::MemberKey;
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneError, SceneRead, Uuid};

pub(crate) use self::outer::OuterScene;
use self::route::FoundRoute;
pub(super) use self::route::{Route, Stop};
use super::origin::FileTrail;
use super::reload::{FreshVersion, read_version, share_loaded_assets};
use crate::tasks::file_name;
use crate::{EditorSession, Interruption, SessionError, Severity, TaskKind};

#[derive(Default)]
pub(crate) struct InPlace {
    /// What the open prefab was entered from, the level first.
    pub outer: Vec<OuterScene>,
    /// The epoch and the revision of the assets with which the outer scenes were last handed the open prefab. An edit
    /// clears it.
    handed_over: Option<(Epoch, u64)>,
    /// The prefabs in which an earlier run left unsaved edits.
    pub(super) found: FoundRoute,
}

/// The level, or a prefab that is being edited in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenScene<'a> {
    /// Its file. Only the level can be without one.
    pub origin: Option<&'a Path>,
    /// Whether it has unsaved edits.
    pub is_dirty: bool,
}

/// A prefab that has been read, and is ready to be edited.
struct ReadPrefab {
    fresh: FreshVersion,
    history: History,
    trail: FileTrail,
    found: Found,
}

impl EditorSession {
    /// Starts a [task](Self::task) that opens the prefab of an instance, given any of that instance's entities, and shows
    /// it where the instance stands. Until it is [closed](Self::close_prefab), the session's scene, history, path and
    /// dirty mark are the prefab's. The rest of the level is drawn dimmed, and its other instances follow each edit.
    pub fn edit_prefab(&mut self, entity: Uuid) -> Result<(), SessionError> {
        self.lift_tool_preview();
        self.drain_tasks();
        if self.play.is_on() {
            return Err(SessionError::Playing);
        }
        let id = self.scene().require(entity)?;
        let stop = self.prefab_around(id)?;
        // A member that is selected is what the user has come to change, so it stays selected.
        let kept = key_within(self.scene(), id, stop.instance).filter(|_| self.selection.contains(id));
        self.postpone_recoverable();
        self.start_entering(stop, move |session| {
            session.select(kept.and_then(|key| find_by_key(session.scene(), &key)));
        });
        Ok(())
    }

    /// Goes back to the scene that the open prefab was entered from. With `save` it is saved first, and stays open if
    /// that fails. Without, its unsaved edits are gone for good, and every instance is as the file has it.
    pub fn close_prefab(&mut self, save: bool) -> Result<(), SessionError> {
        // One may be on its way.
        self.lift_tool_preview();
        self.drain_tasks();
        if !self.is_editing_prefab() {
            return Err(SessionError::NoOpenPrefab);
        }
        self.end_work_on_scene();
        if save && self.is_dirty() {
            self.save(None)?;
            self.finish_tasks()?;
        }
        let saved = self.history().saved().cloned().expect("it was started from a scene");
        self.hand_to_outer_scenes(&saved, |_, _| true);
        self.drain_tasks();
        self.document.authored_history_mut().discard_log();
        self.return_to_outer_scene();
        self.write_route();
        // What the prefab has come to use was handed over as it was then, and may have changed since.
        self.load_assets("Reloading", self.document.watcher.untracked(self.scene().assets()));
        // Only the open document's files are watched, so the level's may have changed unseen.
        self.reload_changed_files();
        Ok(())
    }

    /// Whether the open scene is a prefab that is being [edited in place](Self::edit_prefab).
    pub fn is_editing_prefab(&self) -> bool {
        !self.in_place.outer.is_empty()
    }

    /// The level, and then each prefab that has been [entered](Self::edit_prefab). The last is the one that is edited.
    pub fn open_scenes(&self) -> Vec<OpenScene<'_>> {
        let documents = self.in_place.outer.iter().map(|outer| &outer.document).chain([&self.document]);
        documents.map(|document| OpenScene { origin: document.origin_path(), is_dirty: document.is_dirty() }).collect()
    }

    /// The files that saving the [open scenes](Self::open_scenes) would write.
    pub(crate) fn open_scene_files(&self) -> impl Iterator<Item = &Path> {
        self.in_place.outer.iter().filter_map(|outer| outer.document.path()).chain(self.path())
    }

    /// The innermost instance round an entity whose prefab can be edited. A model within a prefab is passed over.
    fn prefab_around(&self, entity: EntityId) -> Result<Stop, SessionError> {
        let scene = self.scene();
        let mut refusal = None;
        for id in std::iter::successors(Some(entity), |&id| scene.parent(id).filter(|_| scene.is_member(id))) {
            let Some(source) = scene.prefab_of(id).and_then(|prefab| scene.assets().source(prefab)) else { continue };
            if scene.is_placeholder(id) {
                break;
            }
            if self.formats.is_scene_file(&source.path) {
                let prefab = found_path(scene.assets(), &source.path).to_owned();
                return Ok(Stop { instance: scene.uuid(id), prefab });
            }
            refusal = Some(SessionError::ModelPrefab(file_name(&source.path).into_owned()));
        }
        let name = scene.name(entity).to_owned();
        Err(match refusal {
            Some(refusal) => refusal,
            None if scene.is_placeholder(entity) => HistoryError::MissingPrefab(name).into(),
            None => SceneError::NotAnInstance(name).into(),
        })
    }

    /// Starts the task that reads a prefab and enters it, and `then` goes on.
    pub(super) fn start_entering(&mut self, stop: Stop, then: impl FnOnce(&mut Self) + Send + 'static) {
        let registry = self.scene().registry().clone();
        let recovery = self.document.recovery.clone();
        let formats = self.formats.clone();
        let path = stop.prefab.clone();
        self.spawn(TaskKind::Open, ("Opening", &path), move |progress| {
            let mut trail = FileTrail::default();
            // Before reading, so that a change made meanwhile shows at the next look.
            trail.look(&stop.prefab);
            let fresh = read_version(&formats, &stop.prefab, &registry, progress)?;
            let history = fresh.origin.start_history(recovery.as_ref(), &fresh.scene);
            let saved = history.saved().expect("it was started from a scene");
            let found = recovery.map(|recovery| recovery.search(fresh.origin.version(), saved)).unwrap_or_default();
            Ok(move |session: &mut Self| {
                session.enter(stop, ReadPrefab { fresh, history, trail, found })?;
                then(session);
                Ok(())
            })
        });
    }

    fn enter(
        &mut self,
        stop: Stop,
        ReadPrefab { fresh, history, trail, found }: ReadPrefab,
    ) -> Result<(), SessionError> {
        if self.play.is_on() {
            return Err(SessionError::Playing);
        }
        self.end_work_on_scene();
        // A prefab that is left for one within it can't be handed over until it is open again.
        self.update_outer_scenes();

        let FreshVersion { mut scene, origin, warnings, mended, .. } = fresh;
        share_loaded_assets(self.scene().assets(), scene.assets_mut());
        scene.follow_prefabs();
        let mut outer = OuterScene::new(
            self.document.open_within(scene, history, origin, trail),
            self.followers.step_behind(),
            std::mem::take(&mut self.problems),
            std::mem::take(&mut self.review),
            stop,
        );
        outer.hide_instance();
        self.in_place.outer.push(outer);
        self.start_on_other_scene();
        self.write_route();

        if let Some(root) = self.scene().fixed_root() {
            self.with_rows(|rows, _, scene| rows.set_expanded(scene, root, true));
        }
        self.problems.mended = mended;
        self.warn_each(warnings);
        self.offer(found);
        self.load_missing_assets();
        Ok(())
    }

    fn return_to_outer_scene(&mut self) {
        let mut outer = self.in_place.outer.pop().expect("a prefab is open");
        let instance = outer.show_instance();
        let closed = self.document.swap_for(outer.document);
        self.followers.return_to(outer.followers);
        self.problems = outer.problems;
        self.review = outer.review;
        self.drop_aside(closed);
        self.start_on_other_scene();
        self.select(instance);
    }

    /// Leaves every open prefab, for a level that is about to be replaced. Their unsaved edits stay on disk.
    pub(super) fn abandon_prefabs(&mut self) {
        if !self.is_editing_prefab() {
            return;
        }
        let mut has_edits = false;
        while let Some(outer) = self.in_place.outer.pop() {
            has_edits |= self.is_dirty();
            if !self.is_dirty() {
                self.document.authored_history_mut().discard_log();
            }
            self.document.swap_for(outer.document);
        }
        if !has_edits {
            self.write_route();
        }
    }

    /// Ends all that is under way, since it was meant for this scene.
    fn end_work_on_scene(&mut self) {
        self.interrupt(Interruption::SceneReplaced);
        self.cancel();
        self.drain_tasks();
        self.cancel_tasks();
        self.cancel_picks();
        self.end_previews();
    }

    fn start_on_other_scene(&mut self) {
        self.selection.reset();
        self.in_place.handed_over = None;
        for outer in &mut self.in_place.outer {
            outer.forget_prefab();
        }
        self.propagate();
    }

    /// Keeps the open prefab where its instance stands. Its root may stray during a drag, and comes back after it.
    pub(crate) fn stand_at_instance(&mut self) {
        let Some(outer) = self.in_place.outer.last().filter(|_| !self.document.in_transaction()) else { return };
        let scene = self.document.scene_mut();
        // A scene that has just been read stands nowhere yet.
        let stood_at = scene.prefab_name().map(|_| scene.world_from_scene());
        scene.show_as_instance(&outer.stop.prefab, outer.world_from_instance);
        if stood_at.is_some_and(|stood_at| stood_at != scene.world_from_scene()) {
            let text =
                "Each instance has its own place for the prefab's root, so none has moved. Move what is below it";
            self.notify(Severity::Info, text);
        }
    }

    /// Takes in the open scene's drained journal.
    pub(crate) fn note_changes_to_prefab(&mut self, changes: &Changes) {
        // A clip that is previewed moves only the world matrices.
        if !changes.kinds().difference(Change::WORLD).is_empty() {
            self.in_place.handed_over = None;
        }
    }

    /// Has the instances that are in sight follow the open prefab, and brings the outer scenes' followers up to date.
    pub(crate) fn update_outer_scenes(&mut self) {
        let Some(prefab) = self.in_place.outer.last().map(|outer| outer.stop.prefab.clone()) else { return };
        let state = (self.scene().epoch(), self.scene().assets().revision());
        // A part of a level usually has no other instance, and then an edit to it costs nothing here.
        let is_in_sight = |outer: &mut OuterScene, prefab: &Path| outer.shows_prefab(prefab);
        if self.in_place.handed_over.replace(state) != Some(state)
            && self.in_place.outer.iter_mut().any(|outer| is_in_sight(outer, &prefab))
        {
            self.hand_to_outer_scenes(&Document::of(self.scene()), is_in_sight);
        }
        for outer in &mut self.in_place.outer {
            outer.propagate();
        }
    }

    /// Gives `document` to the `wanted` outer scenes as what the open prefab holds.
    fn hand_to_outer_scenes(&mut self, document: &Document, wanted: impl Fn(&mut OuterScene, &Path) -> bool) {
        let prefab = self.in_place.outer.last().expect("a prefab is open").stop.prefab.clone();
        for depth in 0..self.in_place.outer.len() {
            let outer = &mut self.in_place.outer[depth];
            if !wanted(outer, &prefab) {
                continue;
            }
            let refusal = outer.follow_prefab(&prefab, document, self.document.scene().assets());
            if let Some(refusal) = refusal {
                self.notify(Severity::Warning, format_args!("The other instances can't follow: {refusal}"));
            }
            self.load_for_outer_scene(depth);
        }
    }

    /// Starts reading the files that an outer scene has come to need, and that the open prefab could not give it.
    fn load_for_outer_scene(&mut self, depth: usize) {
        let Some(request) = self.in_place.outer[depth].request_new_files() else { return };
        let formats = self.formats.clone();
        let epoch = self.in_place.outer[depth].scene().epoch();
        self.spawn_labeled(TaskKind::Load, "Loading files for the level".to_owned(), move |progress| {
            let files = formats.load_files(&request, progress)?;
            Ok(move |session: &mut Self| {
                if let Some(outer) = session.in_place.outer.iter_mut().find(|outer| outer.scene().epoch() == epoch) {
                    // The prefab uses the same files, and has given their warnings.
                    outer.document.take_in(files);
                }
                Ok(())
            })
        });
    }
}

/// What the instance whose root is `instance`, which may be a nested one, calls one of its members.
fn key_within(scene: &Scene, member: EntityId, instance: Uuid) -> Option<MemberKey> {
    let owner = scene.member_key(scene.find(instance)?)?;
    scene.member_key(member)?.within(&owner).filter(|key| !key.is_root())
}

/// The entity of a prefab's own scene that its instances know by `key`.
fn find_by_key(prefab: &Scene, key: &MemberKey) -> Option<EntityId> {
    let (&stored, within) = key.steps().split_first()?;
    let own = prefab.find(MemberKey::from_iter(within.iter().copied()).uuid_in(stored));
    // A variant's members keep the keys of its base.
    own.or_else(|| prefab.member(prefab.fixed_root()?, key))
}

/// Whether an entity is the root of an instance of the file at `path`.
fn is_instance_of(scene: &Scene, id: EntityId, path: &Path) -> bool {
    let source = scene.prefab_of(id).and_then(|prefab| scene.assets().source(prefab));
    source.is_some_and(|source| leads_to(scene.assets(), &source.path, path))
}
