//! What a pick comes to, once its tokens are checked.

use glam::Vec3;
use maquette_scene::EntityId;

/// The end of one request. A discarded pick is not a click on the background: it should change nothing.
pub type Outcome = Result<Picked, Discarded>;

/// What was there. Every entity in it is alive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Picked {
    /// What is at the point, or `None` for the background.
    Point(Option<Hit>),
    /// What lies under the point, front to back.
    Stack(Vec<Hit>),
    /// The entities in the rectangle, in document order.
    Marquee(Vec<EntityId>),
}

/// Something under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it is.
    pub target: Pickable,
    /// The point of its surface at the centre of the picked pixel, in world space.
    pub point: Vec3,
}

impl Hit {
    /// A hit that was found some other way, such as by a ray cast.
    pub const fn new(target: Pickable, point: Vec3) -> Self {
        Self { target, point }
    }
}

/// What a token can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pickable {
    /// An entity's mesh or icon.
    Entity(EntityId),
    /// The grid's marker.
    Grid,
}

impl Pickable {
    /// The entity, if it is one.
    #[inline]
    pub fn entity(self) -> Option<EntityId> {
        match self {
            Self::Entity(id) => Some(id),
            Self::Grid => None,
        }
    }
}

/// Why a pick can't be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Discarded {
    /// Its frame table was dropped by [`Picker::cancel`](crate::Picker::cancel).
    #[error("the pick was cancelled")]
    Cancelled,
    /// The scene's epoch changed.
    #[error("the scene was replaced during the pick")]
    SceneReplaced,
    /// The viewport's generation changed.
    #[error("the viewport was moved or resized during the pick")]
    ViewportChanged,
    /// The camera's revision changed.
    #[error("the camera moved during the pick")]
    CameraMoved,
    /// The renderer drew no frame for it.
    #[error("no frame was drawn for the pick")]
    NotDrawn,
    /// The token names no draw slot of its frame.
    #[error("the picked token is out of range")]
    OutOfRange,
    /// Another entity has taken the token's draw slot.
    #[error("the picked entity was replaced by another")]
    Recycled,
    /// The token's entity is gone.
    #[error("the picked entity was deleted")]
    Dead,
}
