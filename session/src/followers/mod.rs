//! What is worked out from the scene, and kept up to date from its journal.
//!
//! Every follower takes the same drained journal, so each costs what changed. None of them changes the scene.

mod filter;
mod names;
mod size;

use std::sync::{Mutex, PoisonError};

use maquette_extract::Extractor;
use maquette_gizmo::{Gizmo, Locator, Settings};
use maquette_hierarchy::Hierarchy;
use maquette_outline::Highlights;
use maquette_scene::{Changes, EntityId, Scene};
use maquette_selection::SelectionModel;
use maquette_snapshot::Snapshot;
use maquette_viewport::Ray;

use self::names::NameIndex;
pub use self::size::SelectionSize;
use self::size::SizeCache;
use crate::SurfacePoint;
use crate::sight::Sight;
use crate::snapping::Solids;
use crate::surfaces::Surfaces;
use crate::triangles::TriangleIndex;

const CHANGES_WORTH_A_THREAD: usize = 4096;

#[derive(Default)]
pub(crate) struct Followers {
    hierarchy: Hierarchy<Scene>,
    /// The filter that a task is listing the rows for.
    awaited_filter: Option<String>,
    names: NameIndex,
    surfaces: Surfaces,
    triangles: TriangleIndex,
    /// It remembers the selection's centre, and is asked while drawing, when nothing else can be changed.
    locator: Mutex<Locator>,
    size: SizeCache,
    sight: Sight,
    extractor: Extractor,
    highlights: Highlights,
    /// Rises with each change to the scene or its assets.
    revision: u64,
    assets_revision: u64,
}

impl Followers {
    /// Takes in a drained journal. The selection must have been repaired from it already.
    pub fn update(&mut self, scene: &Scene, changes: &Changes, selection: &mut SelectionModel) {
        let assets_revision = scene.assets().revision();
        if !changes.is_empty() || self.assets_revision != assets_revision {
            self.assets_revision = assets_revision;
            self.revision += 1;
        }
        self.size.update(scene, changes);
        self.sight.update(scene, changes, &mut self.extractor);
        let Self { hierarchy, names, surfaces, locator, extractor, highlights, .. } = self;
        let mut update_the_rest = || {
            hierarchy.update(scene, changes);
            names.update(scene, changes);
            surfaces.update(scene, changes);
            locator.get_mut().unwrap_or_else(PoisonError::into_inner).update(selection, changes);
            highlights.update(scene, changes, selection);
        };
        // The extractor has about as much to do as all the others together.
        if changes.len() < CHANGES_WORTH_A_THREAD {
            update_the_rest();
            extractor.update(scene, changes);
        } else {
            rayon::join(|| extractor.update(scene, changes), update_the_rest);
        }
    }

    /// Like [`update`](Self::update), for a scene that waits behind another, and so has nothing selected.
    pub fn update_behind(&mut self, scene: &Scene, changes: &Changes) {
        self.hierarchy.update(scene, changes);
        self.names.update(scene, changes);
        self.surfaces.update(scene, changes);
        self.sight.update(scene, changes, &mut self.extractor);
        self.extractor.update(scene, changes);
    }

    /// Starts afresh for another scene, and returns the followers of this one, which is to wait behind it.
    pub fn step_behind(&mut self) -> Self {
        let mut behind = std::mem::take(self);
        self.take_over_from(&mut behind);
        behind
    }

    /// Goes back to followers that have [stepped behind](Self::step_behind).
    pub fn return_to(&mut self, behind: Self) {
        let mut left = std::mem::replace(self, behind);
        self.take_over_from(&mut left);
        // These follow the selection, which has been the other scene's.
        self.highlights = Highlights::default();
        self.locator = Mutex::default();
        self.size = SizeCache::default();
        self.awaited_filter = None;
    }

    fn take_over_from(&mut self, other: &mut Self) {
        self.extractor.take_over_from(&mut other.extractor);
        self.revision = other.revision + 1;
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Raises the revision for a change that no journal shows, as to the grid or to a pose.
    pub fn note_change(&mut self) {
        self.revision += 1;
    }

    /// Drops what a new epoch alone would keep, for a scene that has nothing to do with the last.
    pub fn forget_scene(&mut self) {
        self.hierarchy = Hierarchy::default();
        self.awaited_filter = None;
        self.triangles = TriangleIndex::default();
        self.sight.forget_scene();
        self.note_change();
    }

    /// Forgets what the renderer has been sent.
    pub fn forget_renderer(&mut self) {
        self.extractor = Extractor::default();
    }

    /// Writes what the renderer has yet to acknowledge.
    pub fn write(&mut self, scene: &Scene, snapshot: &mut Snapshot) {
        self.extractor.write(scene, snapshot);
        self.highlights.write(snapshot);
    }

    /// Whether an entity is neither hidden nor left out by isolation.
    pub fn is_shown(&self, scene: &Scene, id: EntityId) -> bool {
        self.extractor.is_shown(scene, id)
    }

    /// The first surface that is shown along a ray, apart from the subtrees that are skipped.
    pub fn surface_along(
        &mut self,
        scene: &Scene,
        ray: Ray,
        is_skipped: impl Fn(EntityId) -> bool,
    ) -> Option<SurfacePoint> {
        self.solids(scene, &is_skipped).cast(ray)
    }

    /// The meshes that are shown, apart from the subtrees that are skipped.
    pub fn solids<'a>(&'a mut self, scene: &'a Scene, is_skipped: &'a dyn Fn(EntityId) -> bool) -> Solids<'a> {
        self.surfaces.refresh(scene);
        Solids { scene, surfaces: &self.surfaces, triangles: &self.triangles, extractor: &self.extractor, is_skipped }
    }

    pub fn sight(&self) -> &Sight {
        &self.sight
    }

    /// With the extractor, which it tells what to hide.
    pub fn sight_mut(&mut self) -> (&mut Sight, &mut Extractor) {
        (&mut self.sight, &mut self.extractor)
    }

    pub fn triangles(&self) -> &TriangleIndex {
        &self.triangles
    }

    pub fn locate_gizmo(&self, scene: &Scene, selection: &SelectionModel, settings: Settings) -> Option<Gizmo> {
        let mut locator = self.locator.lock().unwrap_or_else(PoisonError::into_inner);
        locator.locate(scene, selection, scene.grid(), settings)
    }

    pub fn hierarchy(&self) -> &Hierarchy<Scene> {
        &self.hierarchy
    }

    pub fn hierarchy_mut(&mut self) -> &mut Hierarchy<Scene> {
        &mut self.hierarchy
    }

    pub fn extractor(&self) -> &Extractor {
        &self.extractor
    }

    pub fn extractor_mut(&mut self) -> &mut Extractor {
        &mut self.extractor
    }

    pub fn surfaces_mut(&mut self) -> &mut Surfaces {
        &mut self.surfaces
    }

    pub fn triangles_mut(&mut self) -> &mut TriangleIndex {
        &mut self.triangles
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use maquette_assets::Primitive;
    use maquette_scene::Transform;
    use maquette_scene::components::MeshRenderer;

    use super::*;

    fn follow(followers: &mut Followers, scene: &mut Scene) {
        let changes = scene.take_changes();
        followers.update(scene, &changes, &mut SelectionModel::new());
    }

    #[test]
    fn the_revision_rises_with_a_change_and_not_with_a_frame() {
        let (mut followers, mut scene) = (Followers::default(), Scene::new());
        scene.create("Crate").unwrap();
        follow(&mut followers, &mut scene);
        let revision = followers.revision();
        follow(&mut followers, &mut scene);
        assert_eq!(followers.revision(), revision);

        scene.create("Barrel").unwrap();
        follow(&mut followers, &mut scene);
        assert!(followers.revision() > revision);
        assert_eq!(followers.hierarchy().len(), 2);
    }

    #[test]
    fn a_ray_names_what_it_meets_and_passes_through_all_below_what_is_skipped() {
        let (mut followers, mut scene) = (Followers::default(), Scene::new());
        let [floor, group] = ["Floor", "Group"].map(|name| scene.create(name).unwrap());
        let place = maquette_scene::Place { parent: Some(group), before: None };
        let part = scene.create_at(place, "Part", Transform::at(Vec3::Y * 3.0)).unwrap();
        for id in [floor, part] {
            scene.insert(id, MeshRenderer::new(Primitive::Cube.id())).unwrap();
        }
        follow(&mut followers, &mut scene);

        let down = Ray { origin: Vec3::Y * 10.0, direction: Vec3::NEG_Y };
        assert_eq!(followers.surface_along(&scene, down, |_| false).unwrap().entity, Some(part));
        assert_eq!(followers.surface_along(&scene, down, |id| id == group).unwrap().entity, Some(floor));
    }
}
