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
//! An entity with a `Collider` and either a `RigidBody` or a `CharacterController` has a body. Bodies follow the scene's
//! journal, and only those that are awake write back, so a level at rest costs nothing.

mod bodies;
mod character;
mod events;
mod fit;
mod geometry;
mod hull;
mod mesh_contacts;
mod query;
mod settle;
mod sweep;
mod switches;
mod system;
mod wireframe;

pub use bodies::{BadBody, bad_bodies};
pub use events::Contact;
pub use fit::{FitShape, fit_collider};
pub use query::{Filter, RayHit};
pub use settle::{Settled, settle};
pub use switches::SensorSwitches;
pub use system::{GRAVITY, Physics, Statistics};
