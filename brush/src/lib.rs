//! Convex solids made of planes, for building levels.
//!
//! ```
//! use glam::dvec3;
//! use maquette_brush::Solid;
//!
//! let wall = Solid::cuboid(dvec3(0.0, 0.0, 0.0), dvec3(6.0, 3.0, 0.25), "brick")?;
//! let door = Solid::cuboid(dvec3(2.0, 0.0, -1.0), dvec3(3.0, 2.0, 1.0), "wood")?;
//! let pieces = wall.subtract(&door)?.expect("they overlap");
//! assert_eq!(pieces.len(), 3);
//! assert_eq!(pieces.iter().map(Solid::volume).sum::<f64>(), 4.0);
//! # Ok::<(), maquette_brush::BrushError>(())
//! ```
//!
//! A [`Solid`] is what lies behind all of its [`Face`]s' planes. Its vertices are worked out from those alone, so to
//! store one, store [`Solid::faces`]: [`Solid::new`] gives the same solid back, to the bit. Every operation ends in that
//! function, which is the one place that refuses slivers, open solids and numbers that are not finite.
//!
//! Lengths are in metres, and +Y is up. Corners within 0.01 mm of each other are one, and a cut that goes less than
//! 0.1 mm deep is no cut. The limits are [`MAX_FACES`], [`MAX_REACH`] and [`MIN_THICKNESS`].

mod cut;
mod error;
mod face;
mod hull;
mod mapping;
mod polygon;
mod polytope;
mod reshape;
mod shapes;
mod solid;

pub use error::BrushError;
pub use face::{Face, FaceId, Plane};
pub use mapping::Mapping;
pub use polygon::Polygon;
pub use shapes::BrushShape;
pub use solid::Solid;

/// The most faces that a solid has.
pub const MAX_FACES: usize = 256;

/// The farthest that a solid reaches from the origin along any axis, in metres.
pub const MAX_REACH: f64 = 100_000.0;

/// The least depth of a solid behind any of its faces, in metres. Anything thinner is a sliver.
pub const MIN_THICKNESS: f64 = 0.001;

/// Points this near each other are one, and a point this near a plane is on it.
const TOLERANCE: f64 = 1e-5;
