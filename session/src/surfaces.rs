//! Rays against the level's meshes, for setting things down on them.
//!
//! A GPU pick won't do here: things must land on a locked floor, fall in directions that the camera doesn't see, and
//! know which way a surface faces. So the meshes' world bounds are kept in a [`BoxTree`]. It is made by the first ray,
//! or in a large scene ahead of that on another thread. From then on an edit only marks the slots that the next ray
//! must measure again.

use glam::Vec3;
use maquette_assets::{Aabb, AssetId};
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};
use maquette_viewport::Ray;
use rayon::prelude::*;

use crate::bounds::MeshBounds;
use crate::box_tree::BoxTree;
use crate::tasks::aside::Pass;
use crate::triangles::{TriangleHit, TriangleIndex};
use crate::{EditorSession, SurfacePoint};

const SLOTS_PER_JOB: usize = 1 << 14;

#[derive(Default)]
pub(crate) struct Surfaces {
    /// Of the scene that was measured, if one has been.
    epoch: Option<Epoch>,
    tree: BoxTree,
    stale_slots: Vec<u32>,
    /// Each mesh's own bounds when it was measured, to notice one that is loaded or reloaded.
    meshes: MeshBounds,
    /// Of the scene's table of assets, if that is the table in which they were found.
    assets_revision: Option<u64>,
    /// Another thread is making the boxes, and `stale_slots` are those that have changed since it began.
    is_awaited: bool,
}

impl Surfaces {
    pub fn of(scene: &Scene) -> Self {
        let mut surfaces = Self::default();
        surfaces.refresh(scene);
        surfaces
    }

    /// For a scene that has had nothing but a new epoch since it was measured.
    pub fn in_epoch(self, epoch: Epoch) -> Self {
        Self { epoch: Some(epoch), ..self }
    }

    /// Whether catching up would take no more than a millisecond or so.
    fn is_nearly_current(&self) -> bool {
        self.epoch.is_some() && !self.is_awaited && self.stale_slots.len() < SLOTS_PER_JOB
    }

    /// Takes the boxes that were awaited, unless a ray could not wait or too much has changed.
    fn take_in(&mut self, measured: Self) {
        if self.is_awaited && self.epoch == measured.epoch {
            *self = Self { stale_slots: std::mem::take(&mut self.stale_slots), ..measured };
        }
    }

    /// Notes what has changed. Once that adds up to the whole scene it is let go, so an unused tree costs nothing.
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        let Some(epoch) = self.epoch else { return };
        if !scene.continues(epoch) || self.stale_slots.len() + changes.len() > scene.slot_count() as usize {
            *self = Self::default();
            return;
        }
        if epoch != scene.epoch() {
            self.epoch = Some(scene.epoch());
            self.assets_revision = None;
        }
        let reshaped = changes.matching(Change::WORLD | Change::COMPONENTS | Change::DESTROYED);
        self.stale_slots.extend(reshaped.map(|(slot, _)| slot));
    }

    /// Catches up with the scene, before rays are [cast](Self::cast). Returns how many slots it measured.
    pub fn refresh(&mut self, scene: &Scene) -> usize {
        let assets = scene.assets();
        let is_reshaped = |id: AssetId| match (self.meshes.0.get(&id), assets.mesh(id)) {
            (Some(&measured), Some(mesh)) => mesh.bounds() != measured,
            _ => false,
        };
        let any_is_reshaped = || match self.assets_revision.and_then(|revision| assets.written_since(revision)) {
            Some(mut written) => written.any(is_reshaped),
            None => self.meshes.0.keys().copied().any(is_reshaped),
        };
        if self.epoch != Some(scene.epoch()) || self.is_awaited || any_is_reshaped() {
            *self = Self { stale_slots: (0..scene.slot_count()).collect(), ..Self::default() };
        }
        self.epoch = Some(scene.epoch());
        self.assets_revision = Some(assets.revision());

        let mut stale = std::mem::take(&mut self.stale_slots);
        stale.retain(|&slot| slot < scene.slot_count());
        stale.sort_unstable();
        stale.dedup();
        let boxes = self.measure(scene, &stale);
        self.tree.update(scene.slot_count(), &stale, &boxes);
        stale.len()
    }

    /// The world bounds of each slot's mesh, which are empty where there is none. Those of an instance's root take in
    /// its origin, so that one which draws nothing can be [found](Self::slots_within) too.
    fn measure(&mut self, scene: &Scene, slots: &[u32]) -> Vec<Aabb> {
        let measure_run = |(slots, boxes): (&[u32], &mut [Aabb])| {
            let mut meshes = MeshBounds::default();
            for (&slot, bounds) in slots.iter().zip(boxes) {
                let in_world = |id| Some(meshes.of(scene, id)?.transformed(&scene.world(id)));
                *bounds = scene.entity_at(slot).and_then(in_world).unwrap_or(Aabb::EMPTY);
                if let Some(root) = scene.entity_at(slot).filter(|&id| scene.link(id).is_some()) {
                    *bounds = bounds.including(scene.world(root).translation.into());
                }
            }
            meshes.0
        };
        let mut boxes = vec![Aabb::EMPTY; slots.len()];
        let met: Vec<_> = if slots.len() > SLOTS_PER_JOB {
            slots.par_chunks(SLOTS_PER_JOB).zip(boxes.par_chunks_mut(SLOTS_PER_JOB)).map(measure_run).collect()
        } else {
            vec![measure_run((slots, &mut boxes))]
        };
        // A derived mesh never changes, and a drag would pile their ids up here.
        self.meshes.0.extend(met.into_iter().flatten().filter(|(mesh, _)| !mesh.is_derived()));
        boxes
    }

    /// The slots whose bounds touch a box, shown or not.
    pub fn slots_within(&mut self, scene: &Scene, bounds: Aabb) -> Vec<u32> {
        self.refresh(scene);
        self.slots_measured_within(bounds)
    }

    /// Like [`slots_within`](Self::slots_within), as of the last [refresh](Self::refresh).
    pub fn slots_measured_within(&self, bounds: Aabb) -> Vec<u32> {
        self.tree.touching(bounds)
    }

    /// See [`BoxTree::passing`].
    pub fn passing(&self, test: impl Fn(Aabb) -> bool) -> Vec<(u32, Aabb)> {
        self.tree.passing(test)
    }

    /// The first surface of a solid entity along a ray. Faces that are not drawn from that side don't stop it.
    pub fn cast(
        &self,
        scene: &Scene,
        triangles: &TriangleIndex,
        ray: Ray,
        is_solid: impl Fn(EntityId) -> bool,
    ) -> Option<SurfacePoint> {
        let mut crossed = self.tree.crossed_by(ray);
        crossed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = TriangleHit { distance: f32::INFINITY, normal: Vec3::ZERO };
        let mut entity = None;
        for (entry, slot) in crossed {
            if entry > nearest.distance {
                break;
            }
            let hit = scene.entity_at(slot).filter(|&id| is_solid(id)).and_then(|id| triangles.cast(scene, id, ray));
            if let Some(hit) = hit.filter(|hit| hit.distance < nearest.distance) {
                nearest = hit;
                entity = scene.entity_at(slot);
            }
        }
        nearest.distance.is_finite().then(|| SurfacePoint {
            point: ray.at(nearest.distance),
            normal: nearest.normal,
            entity,
        })
    }
}

impl EditorSession {
    /// Has another thread measure a large scene that is about to get its first ray.
    pub(crate) fn measure_surfaces_ahead(&mut self) {
        self.followers.triangles_mut().collect();
        if !self.works_aside() || self.followers.surfaces_mut().is_nearly_current() || self.is_in_pass(Pass::Measuring)
        {
            return;
        }
        *self.followers.surfaces_mut() =
            Surfaces { epoch: Some(self.document.scene().epoch()), is_awaited: true, ..Surfaces::default() };
        self.begin_pass(Pass::Measuring, |scene| {
            let measured = Surfaces::of(scene);
            move |session: &mut Self| session.followers.surfaces_mut().take_in(measured)
        });
    }
}

#[cfg(test)]
mod tests {
    use maquette_assets::Primitive;
    use maquette_scene::components::MeshRenderer;
    use maquette_scene::{Place, Transform};

    use super::*;
    use crate::triangles;

    fn add_cube(scene: &mut Scene, parent: Option<EntityId>, position: Vec3) {
        let id = scene.create_at(Place { parent, before: None }, "Cube", Transform::at(position)).unwrap();
        scene.insert(id, MeshRenderer::new(Primitive::Cube.id())).unwrap();
    }

    fn follow(surfaces: &mut Surfaces, scene: &mut Scene) {
        let changes = scene.take_changes();
        surfaces.update(scene, &changes);
    }

    #[test]
    fn through_random_edits_a_ray_meets_what_a_search_of_every_mesh_does() {
        let (mut scene, mut surfaces, mut rng) = (Scene::new(), Surfaces::default(), fastrand::Rng::with_seed(7));
        let (mut hits, mut original, mut measured) = (0, None, None);
        for _ in 0..1200 {
            // Now and then it goes over to a fork or back, or waits for boxes that are made elsewhere.
            match rng.u8(..20) {
                0 => match original.take() {
                    None => {
                        let fork = scene.fork();
                        original = Some(std::mem::replace(&mut scene, fork));
                    }
                    Some(original) => {
                        let mut fork = std::mem::replace(&mut scene, original);
                        scene.take_over_from(&mut fork);
                    }
                },
                1 => {
                    surfaces = Surfaces { epoch: Some(scene.epoch()), is_awaited: true, ..Surfaces::default() };
                    measured = Some(Surfaces::of(&scene));
                }
                2..12 => {
                    if let Some(measured) = measured.take() {
                        surfaces.take_in(measured);
                    }
                }
                _ => {}
            }
            let spot = Vec3::from([(); 3].map(|()| rng.f32() * 6.0 - 3.0));
            match (rng.u8(..10), scene.entity_at(rng.u32(..=scene.slot_count()))) {
                (0, Some(id)) => scene.destroy(id).unwrap(),
                (1, Some(id)) => {
                    scene.remove::<MeshRenderer>(id);
                }
                (2..5, Some(id)) => scene.set_transform(id, Transform::at(spot)).unwrap(),
                (kind, parent) => add_cube(&mut scene, parent.filter(|_| kind == 9), spot),
            }
            follow(&mut surfaces, &mut scene);
            if rng.bool() {
                let ray = Ray { origin: spot.with_y(50.0), direction: Vec3::NEG_Y };
                let nearest = scene
                    .entities()
                    .filter_map(|id| Some(triangles::cast(&scene, id, ray, None)?.distance))
                    .reduce(f32::min);
                surfaces.refresh(&scene);
                let contact = surfaces.cast(&scene, &TriangleIndex::default(), ray, |_| true);
                assert_eq!(contact.map(|contact| contact.point), nearest.map(|distance| ray.at(distance)));
                hits += usize::from(contact.is_some());
            }
        }
        assert!(hits > 100);
    }

    #[test]
    fn after_one_edit_one_slot_is_measured() {
        let (mut scene, mut surfaces) = (Scene::new(), Surfaces::default());
        for index in 0..2000 {
            add_cube(&mut scene, None, Vec3::X * index as f32);
        }
        follow(&mut surfaces, &mut scene);
        assert_eq!(surfaces.refresh(&scene), 2000);
        scene.set_transform(scene.entity_at(1500).unwrap(), Transform::at(Vec3::Y)).unwrap();
        follow(&mut surfaces, &mut scene);
        assert_eq!(surfaces.refresh(&scene), 1);

        let mut fork = scene.fork();
        fork.set_transform(fork.entity_at(7).unwrap(), Transform::at(Vec3::Y)).unwrap();
        follow(&mut surfaces, &mut fork);
        assert_eq!(surfaces.refresh(&fork), 1);
        scene.take_over_from(&mut fork);
        follow(&mut surfaces, &mut scene);
        assert_eq!(surfaces.refresh(&scene), 1);
    }
}
