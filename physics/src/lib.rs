//! Rigid bodies, characters and queries for a scene, on rapier.
//!
//! ```
//! use maquette_physics::Physics;
//! use maquette_runtime::{Mode, Systems};
//! use maquette_scene::components::{Collider, RigidBody};
//! use maquette_scene::{Scene, SceneRead};
//!
//! let mut scene = Scene::new();
//! let brick = scene.create("Brick")?;
//! scene.insert(brick, Collider::default())?;
//! scene.insert(brick, RigidBody::default())?;
//!
//! let mut systems = Systems::new();
//! systems.add(Physics::new());
//! let mut runtime = systems.build()?;
//! for _ in 0..60 {
//!     runtime.tick(&mut scene, Mode::Play);
//!     let changes = scene.take_changes();
//!     runtime.observe(&scene, &changes);
//! }
//! assert!(scene.transform(brick).position.y < -4.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An entity with a `RigidBody` has a body, made of its own `Collider` and those [below it](child_colliders). One with a
//! `CharacterController` and a capsule walks. Bodies follow the scene's journal, and only those that are awake write
//! back, so a level at rest costs nothing.

mod bodies;
mod character;
mod colliders;
mod events;
mod fit;
mod geometry;
mod hull;
mod impacts;
mod membership;
mod mesh_contacts;
mod news;
mod overlaps;
mod query;
mod seams;
mod settle;
mod shapes;
mod stage;
mod sweep;
mod switches;
mod sync;
mod system;
mod tracking;
mod wireframe;

pub use events::Contact;
pub use fit::{FitShape, fit_collider};
pub use membership::{body_of, child_colliders};
pub use query::{Filter, RayHit};
pub use settle::{Settled, Settling, settle};
pub use shapes::DeferredShapes;
pub use switches::SensorSwitches;
pub use sync::{BadBody, bad_bodies};
pub use system::{GRAVITY, Physics, Statistics};
