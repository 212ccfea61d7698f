//! An ordered forest of entities with transforms, components and a change journal.

mod changes;
mod flags;
mod grid;
mod id;
mod order;
mod read;
mod transform;

pub use changes::{Change, Changes};
pub use flags::Flags;
pub use grid::Grid;
pub use id::{EntityId, Epoch};
pub use read::SceneRead;
pub use transform::{Split, Transform};
pub use uuid::Uuid;
