//! Scenes of the Luth engine: `.luth` files, and the `.meta` and `.mat` files beside their assets.
//!
//! Reading turns each entity into our components, writes those back in memory, and keeps whatever then differs from
//! the file as a [`Residue`](maquette_scene::components::Residue). Writing lays that residue over the entity again, so
//! all that we don't model survives, and so does the exact value of whatever the user left alone.

mod animation;
mod components;
mod fields;
mod fog;
mod format;
mod material;
mod outbox;
mod physics_material;
mod primitives;
mod project;
mod read;
mod residue;
mod rigs;
mod sidecars;
mod write;

pub use format::{LuthMaterial, LuthScene};

/// The key under which an entity carries what only we understand. Luth ignores it.
const OURS: &str = "maquette";
/// Within [`OURS`], marks an entity's `animation` as a copy of an ancestor's.
const FOLLOWS: &str = "follows";
/// Within [`OURS`] at the top of a file, the environment as the text of a scene.
const ENVIRONMENT: &str = "environment";
/// Marks a residue as one that this module made.
const FORMAT: &str = "luth";
