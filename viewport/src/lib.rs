//! An editor camera and the mapping between window, image and world.
//!
//! ```
//! use glam::{UVec2, Vec2, Vec3};
//! use maquette_viewport::{CameraController, Lens, Placement, Viewport};
//!
//! let mut controller = CameraController::default();
//! controller.look_at(Vec3::new(0.0, 0.0, 5.0), Vec3::ZERO, Vec3::Y, Lens::Perspective { fov: 45.0 })?;
//!
//! let mut viewport = Viewport::default();
//! viewport.set_placement(Placement { scale_factor: 2.0, ..Placement::sized(400.0, 300.0) })?;
//! viewport.set_camera(controller.camera());
//!
//! let centre = viewport.project(Vec3::ZERO).unwrap();
//! assert_eq!(centre, Vec2::new(200.0, 150.0));
//! assert_eq!(viewport.pixel_at(centre), Ok(UVec2::new(400, 300)));
//! # Ok::<(), maquette_viewport::ViewError>(())
//! ```
//!
//! The spaces, from the scene to the screen:
//!
//! | Space | Unit | Origin and axes |
//! |---|---|---|
//! | world | metres | right-handed, +Y up |
//! | view | metres | at the eye, which faces −Z |
//! | clip | | Vulkan's: +Y is down. Depth is reversed, 1 at the near plane and 0 at the far one |
//! | image | physical pixels | top left of the rendered image, which excludes any letterbox bars |
//! | window | logical pixels, or *points* | top left of the window |

mod camera;
mod controller;
mod error;
mod split;
mod viewport;

pub use camera::{Camera, Projection, Ray};
pub use controller::{AxisView, CameraController, Lens};
pub use error::{Rejection, ViewError};
pub use split::{Split, ViewLayout};
pub use viewport::{MAX_EXTENT, Placement, Rect, Viewport};
