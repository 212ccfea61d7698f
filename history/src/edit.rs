//! The only way by which operations write to a scene: each write is recorded as a step.

use std::sync::Arc;

use maquette_assets::{AssetId, Source};
use maquette_scene::components::Foreign;
use maquette_scene::environment::Environment;
use maquette_scene::file::Conflict;
use maquette_scene::{EntityId, Grid, Scene, SceneError, SceneRead, Subtrees};

use crate::prefab::{Rewrite, Rewrites};
use crate::step::{Direction, OwnMaterial, Property, Step, Steps, root_uuids};
use crate::{HistoryError, Outcome, digest};

/// What an operation did: an entry of the history, or part of one.
#[derive(Debug, Default)]
pub(crate) struct Done {
    pub label: String,
    pub steps: Steps,
    pub outcome: Outcome,
    /// What to select once it is undone, if the selection should change.
    pub selection_before: Option<Vec<maquette_scene::Uuid>>,
}

impl Done {
    /// Makes it stand also for these writes to prefabs' files, which have happened.
    pub fn add_written_files(&mut self, files: Rewrites) {
        self.steps.list.extend(files.into_steps());
        self.outcome.changed = self.steps.changes_anything();
    }

    /// Joins what was done next. The first label stands.
    pub fn append(&mut self, mut later: Self) {
        if self.label.is_empty() {
            self.label = later.label;
        }
        self.steps.append(later.steps);
        self.outcome.created.append(&mut later.outcome.created);
        self.outcome.warn(later.outcome.typed_warnings);
        self.outcome.selection = later.outcome.selection.or(self.outcome.selection.take());
        self.outcome.changed = self.steps.changes_anything();
        self.selection_before = self.selection_before.take().or(later.selection_before);
    }
}

/// An operation under way.
pub(crate) struct Edit<'a> {
    pub scene: &'a mut Scene,
    pub done: Done,
}

impl<'a> Edit<'a> {
    /// Runs `work`. If it fails part way, what it wrote is taken back.
    pub fn run(
        scene: &'a mut Scene,
        work: impl FnOnce(&mut Self) -> Result<(), HistoryError>,
    ) -> Result<Done, HistoryError> {
        let mut edit = Self { scene, done: Done::default() };
        let result = work(&mut edit);
        let Self { scene, mut done } = edit;
        if result.is_err() {
            done.steps.run_leniently(scene, Direction::Backward);
        }
        done.outcome.changed = done.steps.changes_anything();
        result.map(|()| done)
    }

    /// Changes one thing about an entity. Inside an instance, that makes an override.
    pub fn set(&mut self, id: EntityId, after: Property) -> Result<(), SceneError> {
        // An instance has only the components that its prefab and its overrides give it.
        if matches!(after, Property::Link(Some(_))) && self.scene.instance_of(id).is_none() {
            for name in Vec::from_iter(self.scene.component_types(id).map(|kind| kind.name())) {
                self.set_stored(id, Property::Component(name, None))?;
            }
        }
        if self.scene.has_instances() { self.set_among_instances(id, after) } else { self.set_stored(id, after) }
    }

    /// Changes one thing in the stored form of an entity that is no member.
    pub fn set_stored(&mut self, id: EntityId, after: Property) -> Result<(), SceneError> {
        let before = after.present(self.scene, id);
        if before == after {
            return Ok(());
        }
        let old_terms = digest::property(self.scene, id, &before);
        after.write(self.scene, id)?;
        let drift = digest::property(self.scene, id, &after) - old_terms;
        self.record(Step::Set { entity: self.scene.uuid(id), before, after }, drift);
        Ok(())
    }

    /// Adds subtrees at their anchors.
    pub fn insert(&mut self, mut record: Subtrees) -> Result<Vec<EntityId>, SceneError> {
        self.scene.store_anchors(&mut record)?;
        let roots = self.scene.restore(&record)?;
        let drift = digest::entities(self.scene, &record);
        self.done.outcome.created.extend(root_uuids(&record));
        self.record(Step::Entities { record: Box::new(record), appear: Direction::Forward }, drift);
        if self.scene.has_instances() {
            let mut parents = Vec::from_iter(roots.iter().filter_map(|&root| self.scene.parent(root)));
            parents.dedup();
            for parent in parents {
                self.describe_member(parent);
            }
        }
        Ok(roots)
    }

    /// Destroys these entities and all below them.
    pub fn remove(&mut self, ids: &[EntityId]) -> Result<(), SceneError> {
        let record = if ids.iter().any(|&id| self.scene.is_member(id)) {
            let others = self.remove_members(ids)?;
            self.scene.capture(&others)?
        } else {
            self.scene.capture(ids)?
        };
        let drift = -digest::entities(self.scene, &record);
        self.perform(Step::Entities { record: Box::new(record), appear: Direction::Backward }, drift)
    }

    pub fn rewrite(&mut self, rewrite: Rewrite) -> Result<(), SceneError> {
        self.perform(Step::PrefabFile(Box::new(rewrite)), digest::Digest::default())
    }

    pub fn set_grid(&mut self, after: Grid) -> Result<(), SceneError> {
        let before = self.scene.grid();
        self.perform(Step::Grid { before, after }, digest::grid(after) - digest::grid(before))
    }

    /// The material that was made in the editor under this id, if there is one.
    pub fn own_material(&self, id: AssetId) -> OwnMaterial {
        let assets = self.scene.assets();
        let material = assets.material(id).filter(|_| !id.is_built_in() && assets.source(id).is_none())?;
        Some((assets.name(id)?.to_owned(), material.clone()))
    }

    pub fn set_material(&mut self, id: AssetId, after: OwnMaterial) -> Result<(), SceneError> {
        if let Some((name, material)) = &after {
            maquette_scene::validate_name(name)?;
            maquette_scene::file::check_material(material)?;
        }
        let before = self.own_material(id);
        let drift = digest::material(id, &after) - digest::material(id, &before);
        self.perform(Step::Material { id, before, after }, drift)
    }

    pub fn set_source(&mut self, id: AssetId, after: Option<Source>) -> Result<(), SceneError> {
        let before = self.scene.assets().source(id).cloned();
        let drift = digest::source(id, after.as_ref()) - digest::source(id, before.as_ref());
        self.perform(Step::Source { id, before: before.map(Box::new), after: after.map(Box::new) }, drift)
    }

    pub fn set_foreign(&mut self, after: Foreign) -> Result<(), SceneError> {
        let before = self.scene.foreign().clone();
        let drift = digest::foreign(&after) - digest::foreign(&before);
        self.perform(Step::Foreign { before: Box::new(before), after: Box::new(after) }, drift)
    }

    pub fn set_environment(&mut self, after: Environment) -> Result<(), SceneError> {
        self.set_foreign(self.scene.foreign().with_environment(after)?)
    }

    pub fn insert_conflict(&mut self, index: usize, conflict: Arc<Conflict>) -> Result<(), SceneError> {
        let (index, drift) = (index.min(self.scene.conflicts().len()), digest::conflict(&conflict));
        self.perform(Step::Conflict { index, conflict, appear: Direction::Forward }, drift)
    }

    pub fn remove_conflict(&mut self, index: usize) -> Result<(), SceneError> {
        let conflict = Arc::clone(self.scene.conflict(index).ok_or(SceneError::UnknownConflict(index))?);
        let drift = -digest::conflict(&conflict);
        self.perform(Step::Conflict { index, conflict, appear: Direction::Backward }, drift)
    }

    fn perform(&mut self, step: Step, drift: digest::Digest) -> Result<(), SceneError> {
        step.run(self.scene, Direction::Forward)?;
        self.record(step, drift);
        Ok(())
    }

    pub fn record(&mut self, step: Step, drift: digest::Digest) {
        let steps = &mut self.done.steps;
        step.for_each_asset(|asset| _ = steps.holds.entry(asset).or_insert_with(|| self.scene.assets().hold(asset)));
        steps.drift += drift;
        steps.list.push(step);
    }
}
