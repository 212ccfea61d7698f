//! Which colliders make up which body, by the same rules as in Play.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_scene::components::{Brush, CharacterController, Collider, Motion, RigidBody};
use maquette_scene::{EntityId, Scene, SceneRead};

pub struct ExportedBody {
    /// A lone brush's and a character's are made up to suit.
    pub settings: RigidBody,
    pub is_character: bool,
    /// Each entity whose collider is part of it, with that entity's matrix in the space of the body's.
    pub colliders: Vec<(EntityId, Affine3A)>,
}

#[derive(Default)]
pub struct ExportedBodies {
    pub by_head: HashMap<EntityId, ExportedBody>,
    /// Entities whose colliders are part of no body.
    pub strays: Vec<EntityId>,
}

impl ExportedBodies {
    pub fn of(scene: &Scene) -> Self {
        let mut bodies = Self::default();
        // For each entity at or below a rigid body or a character: that head, and the entity's matrix in its space.
        let mut within = HashMap::<EntityId, (EntityId, Affine3A)>::default();
        for id in scene.entities() {
            let own = own_body(scene, id);
            let mut place = scene.parent(id).and_then(|parent| within.get(&parent).copied());
            if let Some((_, head_from_entity)) = &mut place {
                *head_from_entity *= scene.transform(id).matrix();
            }
            if let Some(body) = own {
                bodies.by_head.insert(id, body);
                place = Some((id, Affine3A::IDENTITY));
            }
            within.extend(place.map(|place| (id, place)));
            if scene.has::<Collider>(id) {
                bodies.add_collider(scene, id, place);
            }
        }
        bodies
    }

    fn add_collider(&mut self, scene: &Scene, id: EntityId, place: Option<(EntityId, Affine3A)>) {
        match place {
            Some((head, head_from_entity)) => {
                let body = self.by_head.get_mut(&head).expect("a head comes before all that is below it");
                // A character is its capsule and no more.
                if body.is_character && head != id {
                    self.strays.push(id);
                } else {
                    body.colliders.push((id, head_from_entity));
                }
            }
            None if scene.has::<Brush>(id) => {
                let mut settings = RigidBody::default();
                settings.motion = Motion::Static;
                let colliders = vec![(id, Affine3A::IDENTITY)];
                self.by_head.insert(id, ExportedBody { settings, is_character: false, colliders });
            }
            None => self.strays.push(id),
        }
    }
}

fn own_body(scene: &Scene, id: EntityId) -> Option<ExportedBody> {
    if let Some(&settings) = scene.get::<RigidBody>(id) {
        return Some(ExportedBody { settings, is_character: false, colliders: Vec::new() });
    }
    let character = scene.get::<CharacterController>(id)?;
    let mut settings = RigidBody::default();
    settings.motion = Motion::Kinematic;
    settings.layer = character.layer;
    Some(ExportedBody { settings, is_character: true, colliders: Vec::new() })
}
