//! Comparing the open scene with another version of it, and resolving the conflicts that a merge has left in it.
//!
//! Both are about the authored scene, so both rest during Play.

mod ghosts;

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use maquette_history::Operation;
use maquette_merge::{Comparison, Edit, MergeError, git, load_version, their_edits};
use maquette_scene::file::{Conflict, normalize};
use maquette_scene::{Changes, EntityId, Epoch, Registry, Scene, SceneError, SceneRead, Uuid, Warning, WarningKind};

use crate::bounds::Extent;
use crate::review::ghosts::Ghost;
use crate::tasks::file_name;
use crate::{Command, EditorSession, Interruption, SessionError, TaskKind};

/// One side of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// The side that the scene holds, with any edits made to it since.
    Ours,
    /// The side that a conflict keeps.
    Theirs,
}

#[derive(Default)]
pub(crate) struct Review {
    /// With what people call its baseline.
    comparison: Option<(Comparison, String)>,
    /// The difference round which the viewport marks as many as it can.
    focus: usize,
    conflict: usize,
    /// The scene instance and the number of conflicts that `disputed` is for.
    seen: Option<(Epoch, usize)>,
    disputed: HashSet<Uuid>,
    /// Their side of the current conflict, with the conflict and the revision of the scene that it is for.
    their_side: Option<((usize, u64), Vec<Ghost>)>,
}

impl Review {
    /// Takes in a drained journal of the authored scene.
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        if let Some((comparison, _)) = &mut self.comparison {
            comparison.update(scene, changes);
        }
        let state = Some((scene.epoch(), scene.conflicts().len()));
        if self.seen != state {
            self.seen = state;
            self.disputed = disputed_entities(scene);
        }
    }

    fn compare(&mut self, baseline: Scene, name: String, scene: &Scene) {
        self.comparison = Some((Comparison::new(baseline, scene), name));
        self.focus = 0;
    }

    /// Resolving the last conflict of the list leaves the one before it current.
    fn current_conflict(&self, scene: &Scene) -> Option<usize> {
        let last = scene.conflicts().len().checked_sub(1)?;
        Some(self.conflict.min(last))
    }

    /// Works out their side of a conflict again, unless a drag would have that done in every frame.
    fn refresh_their_side(&mut self, scene: &Scene, index: Option<usize>, revision: u64, is_dragging: bool) {
        let Some(index) = index else {
            self.their_side = None;
            return;
        };
        let key = (index, revision);
        if self.their_side.as_ref().is_none_or(|(known, _)| *known != key && !is_dragging) {
            self.their_side = scene.conflict(index).map(|conflict| (key, ghosts::of_theirs(scene, conflict)));
        }
    }

    fn their_ghosts(&self) -> impl Iterator<Item = &Ghost> {
        self.their_side.iter().flat_map(|(_, ghosts)| ghosts)
    }
}

fn disputed_entities(scene: &Scene) -> HashSet<Uuid> {
    let mut disputed = HashSet::default();
    for conflict in scene.conflicts() {
        disputed.extend(conflict.entity());
        // Of a deleted subtree, only the top and what was changed need a look.
        for value in &conflict.values {
            if [&value.ours, &value.theirs].into_iter().any(|side| side.is_some() && *side != value.base) {
                disputed.extend(value.entity);
            }
        }
    }
    disputed
}

impl EditorSession {
    /// Starts a [task](Self::task) that reads a scene file and then [compares](Self::comparison) the open scene with it.
    pub fn compare_with_file(&mut self, path: &Path) {
        let (path, name) = (normalize(path), file_name(path).into_owned());
        let home = self.path().unwrap_or(&path).to_owned();
        self.start_comparing(name, move |registry| load_version(&path, &home, registry));
    }

    /// Like [`compare_with_file`](Self::compare_with_file), for the scene's own file in a git commit, such as `HEAD`.
    pub fn compare_with_commit(&mut self, revision: &str) -> Result<(), SessionError> {
        let path = self.path().ok_or(SessionError::NeverSaved)?.to_owned();
        let (name, revision) = (if revision == "HEAD" { "the last commit" } else { revision }, revision.to_owned());
        self.start_comparing(name.to_owned(), move |registry| git::load_committed(&path, &revision, registry));
        Ok(())
    }

    fn start_comparing(
        &mut self,
        name: String,
        load: impl FnOnce(&Arc<Registry>) -> Result<Scene, MergeError> + Send + 'static,
    ) {
        let (registry, loaded) = (self.document.scene().registry().clone(), self.document.scene().assets().clone());
        let formats = self.formats.clone();
        self.spawn(TaskKind::Load, ("Comparing with", Path::new(&name.clone())), move |progress| {
            let mut baseline = load(&registry)?;
            // Ghosts need meshes. One that can't be loaded shows as the placeholder.
            let assets = baseline.assets_mut();
            for id in assets.missing().collect::<Vec<_>>() {
                let Some(source) = assets.source(id).cloned() else { continue };
                // A prefab names its own assets by ids that may mean others in the baseline, so it is read again.
                if let Some(asset) =
                    loaded.get(id).filter(|_| loaded.source(id) == Some(&source) && loaded.prefab(id).is_none())
                {
                    assets.insert(id, source.name().to_owned(), Some(source), asset.clone());
                }
            }
            let files = formats.load_files(&maquette_interchange::FileRequest::missing(&baseline), progress)?;
            files.put_into(&mut baseline, &mut Default::default());
            baseline.propagate();
            Ok(move |session: &mut Self| {
                session.review.compare(baseline, name, session.document.authored_scene());
                Ok(())
            })
        });
    }

    /// Ends the comparison, if there is one.
    pub fn stop_comparing(&mut self) {
        self.review.comparison = None;
    }

    /// How the scene differs from what it is being compared with. It follows every edit.
    pub fn comparison(&self) -> Option<&Comparison> {
        self.review.comparison.as_ref().filter(|_| !self.play.is_on()).map(|(comparison, _)| comparison)
    }

    /// What people call the scene that this one is compared with: a file's name, or `the last commit`.
    pub fn compared_with(&self) -> Option<&str> {
        self.review.comparison.as_ref().map(|(_, name)| name.as_str())
    }

    /// Selects one of the entities that [differ](Comparison::get), and frames it with its ghost.
    pub fn show_difference(&mut self, index: usize) {
        let Some(comparison) = self.comparison() else { return };
        let Some((uuid, _)) = comparison.get(index) else { return };
        let baseline = comparison.baseline();
        let ghosts = baseline.find(uuid).map(|id| ghosts::of_subtree(baseline, id, baseline.world(id)));
        let room = ghosts::bounds(ghosts.iter().flatten());
        self.review.focus = index;
        self.show_with(self.document.scene().find(uuid), room);
    }

    /// Whether one of the scene's [conflicts](Scene::conflicts) is about this entity.
    pub fn is_in_conflict(&self, id: EntityId) -> bool {
        !self.play.is_on() && self.review.disputed.contains(&self.scene().uuid(id))
    }

    /// The index of the conflict that commands act on, and whose other side shows as a ghost; none if there are none.
    pub fn current_conflict(&self) -> Option<usize> {
        self.review.current_conflict(self.scene()).filter(|_| !self.play.is_on())
    }

    /// Makes a conflict the current one, selects its entity, and frames both sides.
    pub fn show_conflict(&mut self, index: usize) -> Result<(), SessionError> {
        let entity = self.conflict(index)?.entity().and_then(|uuid| self.document.scene().find(uuid));
        self.review.conflict = index;
        self.refresh_their_side();
        let room = ghosts::bounds(self.review.their_ghosts());
        self.show_with(entity, room);
        Ok(())
    }

    /// Takes one side of a conflict, and the conflict off the list, as one undo step.
    pub fn resolve_conflict(&mut self, index: usize, side: Side) -> Result<(), SessionError> {
        self.interrupt(Interruption::Edit);
        let label = format!("{} for {}", verb(side), self.conflict(index)?.name);
        self.apply_as_it_is(Operation::Batch { label, operations: self.resolution(index, side)? }).map(drop)
    }

    /// Takes one side of every conflict, as one undo step. One that can't be taken stays, with a warning.
    pub fn resolve_all_conflicts(&mut self, side: Side) -> Result<(), SessionError> {
        self.interrupt(Interruption::Edit);
        self.document.begin()?;
        let label = format!("{} for all conflicts", verb(side));
        // Each is worked out from what the last has left, since several may be about one entity. One that is refused
        // may fit once another has moved something out of its way.
        let refusals = loop {
            let count = self.scene().conflicts().len();
            let mut refusals = Vec::new();
            for _ in 0..count {
                // Those that were refused stay at the front of the list.
                let shown = self.resolution(refusals.len(), side).and_then(|operations| {
                    Ok(self.document.preview(Operation::Batch { label: label.clone(), operations })?)
                });
                self.document.keep_preview();
                if let Err::<_, SessionError>(error) = shown {
                    let entity = self.scene().conflict(refusals.len()).and_then(|conflict| conflict.entity());
                    refusals.push(Warning::new(WarningKind::Conflict, error.to_string()).about(entity));
                }
            }
            if refusals.len() == count {
                break refusals;
            }
        };
        self.warn_each(refusals);
        self.commit();
        Ok(())
    }

    fn conflict(&self, index: usize) -> Result<&Arc<Conflict>, SceneError> {
        self.scene().conflict(index).ok_or(SceneError::UnknownConflict(index))
    }

    fn resolution(&self, index: usize, side: Side) -> Result<Vec<Operation>, SessionError> {
        let conflict = self.conflict(index)?;
        let edits = if side == Side::Theirs { their_edits(self.scene(), conflict, self.path())? } else { Vec::new() };
        edits.into_iter().map(operation).chain([Ok(Operation::RemoveConflict(index))]).collect()
    }

    /// Selects an entity and frames it with some room round it, as for a click on a warning. False if it is gone.
    #[doc(hidden)]
    pub fn show_entity(&mut self, entity: Uuid) -> bool {
        let Some(id) = self.scene().find(entity) else { return false };
        self.show_with(Some(id), maquette_assets::Aabb::EMPTY);
        true
    }

    fn show_with(&mut self, entity: Option<EntityId>, ghosts: maquette_assets::Aabb) {
        self.select(entity);
        let subtree = Vec::from_iter(entity.into_iter().flat_map(|id| self.document.scene().subtree(id)));
        let room = Extent::of(self.document.scene(), &self.play.animator(), &subtree, |_| false).whole().union(ghosts);
        // With a margin, since a change is judged by what is round it.
        if !room.is_empty() {
            let margin = room.half_extents().max_element().max(1.0) / 2.0;
            self.move_camera(|camera, viewport| camera.frame(room.min - margin, room.max + margin, viewport.aspect()));
        }
    }

    fn refresh_their_side(&mut self) {
        let (index, revision) = (self.current_conflict(), self.scene_revision());
        self.review.refresh_their_side(self.document.scene(), index, revision, self.document.in_transaction());
    }
}

fn verb(side: Side) -> &'static str {
    if side == Side::Ours { "Keep ours" } else { "Take theirs" }
}

fn operation(edit: Edit) -> Result<Operation, SessionError> {
    Ok(match edit {
        Edit::Add(record) => Operation::Add(record),
        Edit::Overwrite(record) => Operation::Overwrite(record),
        Edit::Move(entity, to) => Operation::Reparent { entities: vec![entity], to, keep_world: false },
        Edit::Remove(entities) => Operation::Delete { entities, policy: Default::default() },
        Edit::Grid(grid) => Operation::SetGrid(grid),
        Edit::Material(id, name, material) => Operation::SetMaterial(id, name, material),
        Edit::Source(id, source) => Operation::SetSource(id, source),
        Edit::Foreign(foreign) => Operation::SetForeign(foreign),
        _ => return Err(SessionError::Unavailable(Command::TakeTheirs)),
    })
}

#[cfg(test)]
mod tests {
    use maquette_merge::merge;
    use maquette_scene::file::Document;

    use super::*;

    fn copy_of(scene: &Scene) -> Scene {
        Document::of(scene).into_scene(scene.registry()).unwrap()
    }

    fn follow(review: &mut Review, scene: &mut Scene) {
        let changes = scene.take_changes();
        review.update(scene, &changes);
    }

    #[test]
    fn a_comparison_follows_the_journal() {
        let (mut review, mut scene) = (Review::default(), Scene::new());
        scene.create("Crate").unwrap();
        follow(&mut review, &mut scene);
        review.compare(copy_of(&scene), "before".to_owned(), &scene);
        assert_eq!(review.comparison.as_ref().unwrap().0.len(), 0);

        scene.create("Barrel").unwrap();
        follow(&mut review, &mut scene);
        assert_eq!(review.comparison.as_ref().unwrap().0.len(), 1);
    }

    #[test]
    fn only_what_both_sides_changed_is_disputed_and_the_current_conflict_stays_on_the_list() {
        let mut base = Scene::new();
        let [moved, _] = ["Moved", "Still"].map(|name| base.create(name).unwrap());
        let uuid = base.uuid(moved);
        let [ours, theirs] = [glam::Vec3::X, glam::Vec3::NEG_X].map(|position| {
            let mut side = copy_of(&base);
            side.set_transform(side.find(uuid).unwrap(), maquette_scene::Transform::at(position)).unwrap();
            Document::of(&side)
        });
        let merged = merge(&Document::of(&base), &ours, &theirs, base.registry()).unwrap();
        let mut scene = merged.document.into_scene(base.registry()).unwrap();

        let mut review = Review { conflict: 5, ..Review::default() };
        follow(&mut review, &mut scene);
        assert_eq!(Vec::from_iter(review.disputed.iter().copied()), [uuid]);
        assert_eq!((review.current_conflict(&scene), review.current_conflict(&base)), (Some(0), None));
    }
}
