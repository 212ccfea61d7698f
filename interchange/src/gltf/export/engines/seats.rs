//! Where each entity's node sits, once the scale is taken off bodies and off all that is above them.
//!
//! An engine resets or misreads the scale of a body. So such a node keeps only its position and rotation, and what is
//! left over goes down to its mesh and its children. Everything stays where it is in the world.

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Mat3A, Vec3};
use maquette_scene::components::{Animation, Skeleton};
use maquette_scene::{EntityId, Scene, SceneRead, Transform};

use crate::gltf::bearing::rotation_of;

#[derive(Clone, Copy)]
pub struct Seat {
    pub transform: Transform,
    /// What was taken off the node, as the matrix from the entity's space to the node's.
    pub left_over: Option<Affine3A>,
    /// It hangs from a node that has what was taken off its parent, since its own transform can't take that on.
    pub needs_carrier: bool,
}

impl Seat {
    fn at(transform: Transform) -> Self {
        Self { transform, left_over: None, needs_carrier: false }
    }
}

/// Holds only the seats that are not just the entity's transform.
pub struct Seats(HashMap<EntityId, Seat>);

impl Seats {
    pub fn of(scene: &Scene, bodies: impl Iterator<Item = EntityId>) -> Self {
        let mut rigid = HashSet::default();
        for body in bodies {
            let mut next = Some(body);
            while let Some(id) = next.filter(|&id| rigid.insert(id)) {
                next = scene.parent(id);
            }
        }
        let driven = driven_entities(scene);

        let mut seats = HashMap::<EntityId, Seat>::default();
        for id in scene.entities() {
            let own = scene.transform(id);
            let handed_down = scene.parent(id).and_then(|parent| seats.get(&parent)?.left_over);
            let is_unscaled = rigid.contains(&id) && !driven.contains(&id);
            let seat = match handed_down {
                None if is_unscaled && own.scale != Vec3::ONE => {
                    Seat { left_over: Some(Affine3A::from_scale(own.scale)), ..Seat::at(own.with_scale(Vec3::ONE)) }
                }
                None => continue,
                Some(handed_down) if is_unscaled => unscaled(own, handed_down),
                Some(handed_down) => {
                    let split = own.split(handed_down * own.matrix());
                    let needs_carrier = split.sheared || driven.contains(&id);
                    Seat { needs_carrier, ..Seat::at(if needs_carrier { own } else { split.transform }) }
                }
            };
            seats.insert(id, seat);
        }
        Self(seats)
    }

    pub fn get(&self, scene: &Scene, id: EntityId) -> Seat {
        self.0.get(&id).copied().unwrap_or_else(|| Seat::at(scene.transform(id)))
    }
}

fn unscaled(own: Transform, handed_down: Affine3A) -> Seat {
    let parent_from_entity = handed_down * own.matrix();
    let rotation = rotation_of(handed_down.matrix3 * Mat3A::from_quat(own.quat()));
    let left_over = Affine3A::from_mat3((Mat3A::from_quat(rotation.inverse()) * parent_from_entity.matrix3).into());
    Seat {
        left_over: Some(left_over).filter(|left_over| !left_over.abs_diff_eq(Affine3A::IDENTITY, 1e-6)),
        ..Seat::at(Transform::at(parent_from_entity.translation.into()).with_quat(rotation))
    }
}

/// Clips overwrite these entities' transforms, and skins read them, so those have to stay as they are.
fn driven_entities(scene: &Scene) -> HashSet<EntityId> {
    let mut bindings = Vec::new();
    scene.for_each::<Animation>(|_, animation| bindings.extend(&animation.targets));
    scene.for_each::<Skeleton>(|_, skeleton| bindings.extend(&skeleton.joints));
    bindings.into_iter().filter_map(|binding| scene.find(binding.entity.0)).collect()
}
