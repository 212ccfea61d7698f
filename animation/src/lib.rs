//! Node, skin and morph clips, played on a scene without changing anything that is saved.
//!
//! ```
//! use glam::Vec3;
//! use maquette_animation::Animator;
//! use maquette_assets::{AssetId, Channel, Clip, Interpolation, Property};
//! use maquette_scene::components::{Animation, Binding};
//! use maquette_scene::{EntityRef, Scene, SceneRead};
//!
//! let mut scene = Scene::new();
//! let (lift, clip) = (scene.create("Lift")?, AssetId::random());
//! let (times, values) = (vec![0.0, 2.0], vec![0.0, 0.0, 0.0, 0.0, 8.0, 0.0]);
//! let (property, interpolation) = (Property::Translation, Interpolation::Linear);
//! let channels = vec![Channel::new("Lift", property, interpolation, times, values)];
//! scene.assets_mut().insert(clip, "Rise", None, Clip::new(channels));
//! let mut animation = Animation::default();
//! animation.clip = Some(clip);
//! animation.targets.push(Binding::new("Lift", EntityRef(scene.uuid(lift))));
//! scene.insert(lift, animation)?;
//!
//! let mut animator = Animator::default();
//! animator.seek(&scene, lift, 0.5);
//! animator.pose(&mut scene);
//! let changes = scene.take_changes();
//! animator.update(&scene, &changes);
//!
//! assert_eq!(scene.world(lift).translation.y, 2.0);
//! assert_eq!(scene.transform(lift).position, Vec3::ZERO);
//! # Ok::<(), maquette_scene::SceneError>(())
//! ```
//!
//! Clips move entities through [`Scene::set_pose`](maquette_scene::Scene::set_pose). Skinned and morphed meshes get a
//! [`Deformation`], which a renderer applies on the GPU; those follow their joints whether or not a clip plays.
//! A game adds the [`Animator`] to its `maquette_runtime` systems instead of calling it.

mod animator;
mod deformation;
mod deformed;
mod playhead;
mod sample;
mod system;

pub use animator::Animator;
pub use deformation::Deformation;
pub use playhead::Playhead;
