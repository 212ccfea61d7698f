//! Physics against closed forms.

mod bodies;
mod brushes;
mod character;
mod compounds;
mod meshes;
mod seams;
mod tools;

use glam::Vec3;
use maquette_assets::Primitive;
use maquette_physics::{Contact, Physics};
use maquette_runtime::{Mode, Runtime, Systems};
use maquette_scene::components::{Collider, MeshRenderer, Motion, RigidBody, Shape};
use maquette_scene::{EntityId, Place, Scene, SceneRead, Transform};

const CUBE: Shape = Shape::Box { half_extents: Vec3::splat(0.5) };
const BALL: Shape = Shape::Sphere { radius: 0.5 };

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::at(Vec3::new(x, y, z))
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

struct Level {
    scene: Scene,
    runtime: Runtime,
    warnings: Vec<String>,
    contacts: Vec<Contact>,
}

impl Level {
    fn empty() -> Self {
        let mut systems = Systems::new();
        systems.add(Physics::new());
        Self { scene: Scene::new(), runtime: systems.build().unwrap(), warnings: Vec::new(), contacts: Vec::new() }
    }

    /// With a wide floor whose top is at height 0.
    fn with_floor() -> Self {
        let mut level = Self::empty();
        level.block(at(0.0, -0.5, 0.0).with_scale(Vec3::new(200.0, 1.0, 200.0)));
        level
    }

    fn shape(&mut self, name: &str, transform: Transform, shape: Shape) -> EntityId {
        let id = self.scene.create_at(Place::ROOT, name, transform).unwrap();
        let mut collider = Collider::default();
        collider.shape = shape;
        self.scene.insert(id, collider).unwrap();
        id
    }

    /// A dynamic body with no damping, unless `set_up` says otherwise.
    fn body(&mut self, transform: Transform, shape: Shape, set_up: impl FnOnce(&mut RigidBody)) -> EntityId {
        let (id, mut body) = (self.shape("Body", transform, shape), RigidBody::default());
        (body.linear_damping, body.angular_damping) = (0.0, 0.0);
        set_up(&mut body);
        self.scene.insert(id, body).unwrap();
        id
    }

    fn block(&mut self, transform: Transform) -> EntityId {
        self.body(transform, CUBE, |body| body.motion = Motion::Static)
    }

    fn mesh(&mut self, place: Place, primitive: Primitive, transform: Transform) -> EntityId {
        let id = self.scene.create_at(place, primitive.name(), transform).unwrap();
        self.scene.insert(id, MeshRenderer::new(primitive.id())).unwrap();
        id
    }

    fn tick(&mut self, mode: Mode) {
        self.warnings.extend(self.runtime.tick(&mut self.scene, mode));
        self.observe();
    }

    fn observe(&mut self) {
        let changes = self.scene.take_changes();
        self.runtime.observe(&self.scene, &changes);
    }

    fn step(&mut self, count: usize) {
        for _ in 0..count {
            self.tick(Mode::Play);
            self.contacts.extend(self.runtime.get::<Physics>().unwrap().contacts());
        }
    }

    fn physics(&mut self) -> &mut Physics {
        self.runtime.get_mut().unwrap()
    }

    fn position(&self, id: EntityId) -> Vec3 {
        self.scene.world(id).translation.into()
    }

    fn tune(&mut self, id: EntityId, change: impl FnOnce(&mut RigidBody)) {
        self.scene.update(id, change).unwrap();
    }
}
