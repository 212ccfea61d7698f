//! Why a scene refuses an edit. A refused edit changes nothing.

use uuid::Uuid;

/// Why a scene refused an edit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The id's entity has been destroyed.
    #[error("the entity no longer exists")]
    Dead,
    /// No entity has this UUID.
    #[error("there is no entity {0}")]
    UnknownEntity(Uuid),
    /// Two entities would share this UUID.
    #[error("two entities have the UUID {0}")]
    DuplicateUuid(Uuid),
    /// An entity would become its own ancestor.
    #[error("\"{0}\" can't go under itself or one of its descendants: that would be a cycle")]
    Cycle(String),
    /// The entity to insert before is not a child of the new parent.
    #[error("\"{0}\" is not a child of the new parent, so nothing can go before it")]
    NotASibling(String),
    /// The name breaks a rule of [`validate_name`](crate::validate_name).
    #[error("invalid name: {0}")]
    InvalidName(&'static str),
    /// A transform or the grid holds NaN or infinity.
    #[error("{0} must be finite")]
    NotFinite(&'static str),
    /// No component type of this name is registered.
    #[error("unknown component \"{0}\"")]
    UnknownComponent(String),
    /// The entity lacks the component.
    #[error("the entity has no {0} component")]
    MissingComponent(&'static str),
    /// A component's value is of the wrong shape or out of range.
    #[error("{component}: {reason}")]
    #[non_exhaustive]
    InvalidComponent {
        /// The component's name.
        component: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// These two components can't be on one entity.
    #[error("an entity can't have both {0} and {1}")]
    Excluded(&'static str, &'static str),
    /// The scene's list of merge conflicts has no such index.
    #[error("there is no conflict {0}")]
    UnknownConflict(usize),
    /// A prefab would contain itself, by way of these files.
    #[error("a prefab can't contain itself: that would be a cycle ({0})")]
    PrefabCycle(String),
    /// The instances of this prefab would pass [`MAX_ENTITIES`](crate::file::MAX_ENTITIES).
    #[error("{0} would expand past the limit of {limit} entities", limit = crate::file::MAX_ENTITIES)]
    TooManyEntities(String),
    /// No prefab is declared under this id.
    #[error("there is no prefab {0}")]
    UnknownPrefab(Uuid),
    /// The entity is not the root of an instance.
    #[error("\"{0}\" is not an instance of a prefab")]
    NotAnInstance(String),
    /// The entity is a member of an instance, and the change can't be stored as an override.
    #[error("\"{0}\" is part of a prefab, which decides where it is; edit the prefab, or unpack the instance first")]
    InsideInstance(String),
    /// A prefab's file could not be read or replaced, for this reason.
    #[error("{0}")]
    PrefabFile(String),
}
