//! The size of the selection, which is measured once and kept until the selection or something in it changes.

use glam::Vec3;
use maquette_animation::Animator;
use maquette_assets::Aabb;
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Change, Changes, EntityId, Epoch, Scene, SceneRead};

use crate::EditorSession;

/// Going through this many vertices takes a millisecond or two. Past that, turned meshes count by their boxes.
const MOST_VERTICES: usize = 500_000;
/// A selection with more entities is not measured again in each frame while it moves.
const MOST_WHILE_MOVING: usize = 2_000;

/// How much room the selection's meshes take along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SelectionSize {
    /// In metres.
    pub size: Vec3,
    /// If not, the selection has very many turned vertices, and may be a little smaller.
    pub is_exact: bool,
}

#[derive(Default)]
pub(super) struct SizeCache {
    /// With the epoch and the revisions of the selection and of the assets that it holds for.
    measured: Option<((Epoch, u64, u64), Option<SelectionSize>)>,
    /// The selected subtrees when they were last measured.
    members: Vec<EntityId>,
    is_member_by_slot: Vec<bool>,
    /// A measure of work, for tests.
    times_measured: usize,
}

impl SizeCache {
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        if self.measured.is_none() {
            return;
        }
        let is_member = |slot: u32| self.is_member_by_slot.get(slot as usize) == Some(&true);
        let has_joined =
            |slot| scene.entity_at(slot).and_then(|id| scene.parent(id)).is_some_and(|id| is_member(id.slot()));
        let mut reshaped = changes.matching(Change::WORLD | Change::COMPONENTS | Change::DESTROYED);
        if reshaped.any(|(slot, change)| is_member(slot) || change.intersects(Change::STRUCTURE) && has_joined(slot)) {
            self.measured = None;
        }
    }

    fn set_members(&mut self, scene: &Scene, roots: &[EntityId]) {
        for id in self.members.drain(..) {
            self.is_member_by_slot[id.index()] = false;
        }
        self.members.extend(roots.iter().flat_map(|&root| scene.subtree(root)));
        for id in &self.members {
            if self.is_member_by_slot.len() <= id.index() {
                self.is_member_by_slot.resize(id.index() + 1, false);
            }
            self.is_member_by_slot[id.index()] = true;
        }
    }
}

impl EditorSession {
    /// The size of what the selection draws, if anything. It costs nothing while the selection stands still. A large
    /// selection has none while it moves.
    pub fn selection_size(&mut self) -> Option<SelectionSize> {
        let (scene, cache) = (self.document.scene(), &mut self.followers.size);
        let state = (scene.epoch(), self.selection.revision(), scene.assets().revision());
        if let Some((_, size)) = cache.measured.filter(|(measured_in, _)| *measured_in == state) {
            return size;
        }
        let roots = self.selection.roots(scene);
        let is_moving = self.document.in_transaction() || self.play.is_moving();
        if is_moving && roots.iter().flat_map(|&root| scene.subtree(root)).nth(MOST_WHILE_MOVING).is_some() {
            return None;
        }
        cache.set_members(scene, &roots);
        let size = measure(scene, &self.play.animator(), &cache.members);
        cache.measured = Some((state, size));
        cache.times_measured += 1;
        size
    }
}

fn measure(scene: &Scene, animator: &Animator, entities: &[EntityId]) -> Option<SelectionSize> {
    let (mut bounds, mut vertices, mut is_exact) = (Aabb::EMPTY, 0, true);
    for &id in entities.iter().filter(|&&id| scene.inherited_flags(id).active) {
        let Some(renderer) = scene.get::<MeshRenderer>(id) else { continue };
        let (mesh, world_from_local) = (scene.assets().mesh_or_placeholder(renderer.mesh), scene.world(id));
        let posed_bounds = animator.deformation(id).map(|deformation| deformation.bounds);
        let boxed = posed_bounds.unwrap_or(mesh.bounds()).transformed(&world_from_local);
        // A box stays tight through quarter turns. One that lies within what has been found adds nothing.
        let axes = [world_from_local.x_axis, world_from_local.y_axis, world_from_local.z_axis];
        let is_square = axes.iter().all(|axis| axis.abs().element_sum() <= axis.abs().max_element() * (1.0 + 1e-6));
        if is_square && posed_bounds.is_none() || bounds.union(boxed) == bounds {
            bounds = bounds.union(boxed);
        } else if vertices + mesh.positions.len() <= MOST_VERTICES {
            vertices += mesh.positions.len();
            bounds = bounds.union(animator.tight_bounds(scene, id));
        } else {
            bounds = bounds.union(boxed);
            is_exact = false;
        }
    }
    (!bounds.is_empty()).then(|| SelectionSize { size: bounds.max - bounds.min, is_exact })
}

#[cfg(test)]
mod tests {
    use maquette_assets::Primitive;
    use maquette_history::Operation;
    use maquette_scene::{Anchor, Transform};

    use super::*;
    use crate::Kind;

    #[test]
    fn it_is_measured_again_only_when_something_in_the_selection_changes() {
        let mut session = EditorSession::default();
        let mut add = |parent, position| {
            let operation =
                Kind::Mesh(Primitive::Cube).operation("Cube", Anchor { parent, before: None }, Transform::at(position));
            session.apply(operation).unwrap().created[0]
        };
        let [chosen, other] = [add(None, Vec3::ZERO), add(None, Vec3::X * 4.0)];
        session.select(session.scene().find(chosen));
        let mut after = |operation| {
            session.apply(operation).unwrap();
            (session.selection_size().unwrap().size, session.followers.size.times_measured)
        };
        assert_eq!(after(Operation::set([other], "position.x", 2.0)), (Vec3::ONE, 1));
        assert_eq!(after(Operation::set([other], "position.x", 3.0)), (Vec3::ONE, 1));
        let to = Anchor { parent: Some(chosen), before: None };
        assert_eq!(
            after(Operation::Reparent { entities: vec![other], to, keep_world: true }),
            (Vec3::ONE.with_x(4.0), 2)
        );
        let (turned, _) = after(Operation::set([other], "rotation.y", 45.0));
        assert!(turned.abs_diff_eq(Vec3::new(3.5 + 0.5f32.sqrt(), 1.0, 2f32.sqrt()), 1e-5), "{turned}");
    }
}
