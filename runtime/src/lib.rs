//! Runs a game's systems over a scene, in fixed steps and parallel waves.
//!
//! ```
//! use maquette_runtime::{Access, Mode, Stage, System, Systems, WorldTick};
//! use maquette_scene::{Scene, SceneRead, Transform};
//!
//! struct Spin;
//!
//! impl System for Spin {
//!     fn access(&self) -> Access {
//!         Access::new(Stage::Gameplay).writes::<Transform>()
//!     }
//!
//!     fn tick(&mut self, tick: &mut WorldTick<'_>) {
//!         let scene = tick.scene();
//!         for root in scene.roots() {
//!             let mut transform = scene.transform(root);
//!             transform.rotation.y += 60.0 * tick.seconds();
//!             tick.set_transform(root, transform);
//!         }
//!     }
//! }
//!
//! let mut scene = Scene::new();
//! let coin = scene.create("Coin")?;
//! let mut systems = Systems::new();
//! systems.add(Spin);
//! let mut runtime = systems.build()?;
//!
//! // Once a frame:
//! for _ in 0..runtime.steps_due(0.04) {
//!     runtime.tick(&mut scene, Mode::Play);
//!     let changes = scene.take_changes();
//!     runtime.observe(&scene, &changes);
//! }
//! assert_eq!(scene.transform(coin).rotation.y.round(), 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A system sees the scene as it was when its wave began. What it writes is merged through the scene's own journalling
//! methods after the wave, in the order of registration, so threads never change the result.

mod access;
mod camera;
mod cast;
mod characters;
mod commands;
mod interpolation;
mod player;
mod pose;
mod runtime;
mod schedule;
mod tick;

pub use access::{Access, Stage};
pub use camera::CameraView;
pub use characters::{CharacterMotion, Characters, Ground};
pub use commands::WorldCommands;
pub use interpolation::Interpolator;
pub use player::{Controls, Player, PlayerController};
pub use pose::WorldPose;
pub use runtime::{Mode, Runtime, STEP, System, Systems};
pub use schedule::ScheduleError;
pub use tick::WorldTick;
