//! Comparing the open scene with another version of it, and resolving the conflicts that a merge has left in it.
//!
//! Both are about the authored scene, so both rest during Play.

pub(crate) mod ghosts;

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use maquette_history::Operation;
use maquette_interchange::AssetFile;
use maquette_merge::{Comparison, Edit, MergeError, git, load_version, their_edits};
use maquette_scene::file::{Conflict, normalize};
use maquette_scene::{Changes, EntityId, Epoch, Registry, Scene, SceneError, SceneRead, Uuid};

use crate::bounds::Extent;
use crate::review::ghosts::Ghost;
use crate::tasks::file_name;
use crate::{Command, EditorSession, SessionError, TaskKind};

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
    pub focus: usize,
    conflict: usize,
    /// The scene instance and the number of conflicts that `disputed` is for.
    seen: Option<(Epoch, usize)>,
    disputed: HashSet<Uuid>,
    /// Their side of the current conflict, with the conflict and the revision of the scene that it is for.
    pub preview: Option<((usize, u64), Vec<Ghost>)>,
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
        let (registry, loaded) = (self.scene.registry().clone(), self.scene.assets().clone());
        self.spawn(TaskKind::Load, ("Comparing with", Path::new(&name.clone())), move |progress| {
            let mut baseline = load(&registry)?;
            // Ghosts need meshes. One that can't be loaded shows as the placeholder.
            let assets = baseline.assets_mut();
            for id in assets.missing().collect::<Vec<_>>() {
                let Some(source) = assets.source(id).cloned() else { continue };
                if let Some(asset) = loaded.get(id).filter(|_| loaded.source(id) == Some(&source)) {
                    assets.insert(id, source.name().to_owned(), Some(source), asset.clone());
                }
            }
            for file in AssetFile::load_all(&assets.missing_files(), progress).into_iter().flatten() {
                file.refresh(assets);
            }
            Ok(move |session: &mut Self| {
                session.review.comparison = Some((Comparison::new(baseline, session.authored_scene()), name));
                session.review.focus = 0;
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
        self.review.comparison.as_ref().filter(|_| self.play.is_none()).map(|(comparison, _)| comparison)
    }

    /// What people call the scene that this one is compared with: a file's name, or `the last commit`.
    pub fn compared_with(&self) -> Option<&str> {
        self.review.comparison.as_ref().map(|(_, name)| name.as_str())
    }

    /// Selects one of the entities that [differ](Comparison::get), and frames it with its ghost.
    pub fn show_difference(&mut self, index: usize) {
        let Some((comparison, (uuid, _))) = self.comparison().and_then(|it| Some((it, it.get(index)?))) else { return };
        let baseline = comparison.baseline();
        let ghosts = baseline.find(uuid).map(|id| ghosts::of_subtree(baseline, id, baseline.world(id)));
        let room = ghosts::bounds(ghosts.iter().flatten());
        self.review.focus = index;
        self.show_with(self.scene.find(uuid), room);
    }

    /// Whether one of the scene's [conflicts](Scene::conflicts) is about this entity.
    pub fn is_in_conflict(&self, id: EntityId) -> bool {
        self.play.is_none() && self.review.disputed.contains(&self.scene.uuid(id))
    }

    /// The index of the conflict that commands act on, and whose other side shows as a ghost; none if there are none.
    pub fn current_conflict(&self) -> Option<usize> {
        Some(self.review.conflict.min(self.scene.conflicts().len().checked_sub(1)?)).filter(|_| self.play.is_none())
    }

    /// Makes a conflict the current one, selects its entity, and frames both sides.
    pub fn show_conflict(&mut self, index: usize) -> Result<(), SessionError> {
        let entity = self.conflict(index)?.entity().and_then(|uuid| self.scene.find(uuid));
        self.review.conflict = index;
        self.refresh_preview();
        let room = ghosts::bounds(self.review.preview.iter().flat_map(|(_, ghosts)| ghosts));
        self.show_with(entity, room);
        Ok(())
    }

    /// Takes one side of a conflict, and the conflict off the list, as one undo step.
    pub fn resolve_conflict(&mut self, index: usize, side: Side) -> Result<(), SessionError> {
        self.cancel_drag();
        let label = format!("{} for {}", verb(side), self.conflict(index)?.name);
        self.apply(Operation::Batch { label, operations: self.resolution(index, side)? }).map(drop)
    }

    /// Takes one side of every conflict, as one undo step. One that can't be taken stays, with a warning.
    pub fn resolve_all_conflicts(&mut self, side: Side) -> Result<(), SessionError> {
        self.cancel_drag();
        self.history.begin()?;
        let label = format!("{} for all conflicts", verb(side));
        // Each is worked out from what the last has left, since several may be about one entity. One that is refused
        // may fit once another has moved something out of its way.
        let refusals = loop {
            let (count, mut refusals) = (self.scene.conflicts().len(), Vec::<SessionError>::new());
            for _ in 0..count {
                let shown = self.resolution(refusals.len(), side).and_then(|operations| {
                    Ok(self.history.preview(&mut self.scene, Operation::Batch { label: label.clone(), operations })?)
                });
                self.history.keep_preview();
                refusals.extend(shown.err());
            }
            if refusals.len() == count {
                break refusals;
            }
        };
        self.warn_all(refusals);
        self.commit();
        Ok(())
    }

    fn conflict(&self, index: usize) -> Result<&Arc<Conflict>, SceneError> {
        self.scene.conflict(index).ok_or(SceneError::UnknownConflict(index))
    }

    fn resolution(&self, index: usize, side: Side) -> Result<Vec<Operation>, SessionError> {
        let conflict = self.conflict(index)?;
        let edits = if side == Side::Theirs { their_edits(&self.scene, conflict, self.path())? } else { Vec::new() };
        edits.into_iter().map(operation).chain([Ok(Operation::RemoveConflict(index))]).collect()
    }

    fn show_with(&mut self, entity: Option<EntityId>, ghosts: maquette_assets::Aabb) {
        self.select(entity);
        let subtree = Vec::from_iter(entity.into_iter().flat_map(|id| self.scene.subtree(id)));
        let room = Extent::of(&self.scene, &self.systems.animator(), &subtree, |_| false).whole().union(ghosts);
        // With a margin, since a change is judged by what is round it.
        if !room.is_empty() {
            let margin = room.half_extents().max_element().max(1.0) / 2.0;
            self.move_camera(|camera, viewport| camera.frame(room.min - margin, room.max + margin, viewport.aspect()));
        }
    }

    /// Takes in a frame's changes.
    pub(crate) fn update_review(&mut self, changes: &Changes) {
        let (review, scene) = (&mut self.review, &self.scene);
        if self.play.is_some() {
            return;
        }
        if let Some((comparison, _)) = &mut review.comparison {
            comparison.update(scene, changes);
        }
        let state = Some((scene.epoch(), scene.conflicts().len()));
        if std::mem::replace(&mut review.seen, state) != state {
            let values = || scene.conflicts().flat_map(|conflict| &conflict.values);
            // Of a deleted subtree, only the top and what was changed need a look.
            let changed = values()
                .filter(|value| [&value.ours, &value.theirs].iter().any(|side| side.is_some() && **side != value.base));
            let chief = scene.conflicts().filter_map(|conflict| conflict.entity());
            review.disputed = chief.chain(changed.filter_map(|value| value.entity)).collect();
        }
    }

    /// Works out their side of the current conflict again, unless a drag would have that done in every frame.
    pub(crate) fn refresh_preview(&mut self) {
        let Some(index) = self.current_conflict() else { return self.review.preview = None };
        let key = (index, self.scene_revision);
        if self.review.preview.as_ref().is_none_or(|(known, _)| *known != key && !self.history.in_transaction()) {
            let ghosts = self.scene.conflict(index).map(|conflict| ghosts::of_theirs(&self.scene, conflict));
            self.review.preview = ghosts.map(|ghosts| (key, ghosts));
        }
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
