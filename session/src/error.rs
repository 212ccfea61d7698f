//! Why the session refuses something.

use std::path::PathBuf;

use maquette_history::HistoryError;
use maquette_scene::SceneError;
use maquette_scene::file::FileError;

use crate::Command;

/// Why the session refused something. The open scene is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// An edit was refused.
    #[error(transparent)]
    Edit(#[from] HistoryError),
    /// A scene file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file could not be opened, imported or exported.
    #[error(transparent)]
    Interchange(#[from] maquette_interchange::InterchangeError),
    /// The scene has no file of its own to save to.
    #[error("the scene has no .scene.ron file yet, so saving needs a path")]
    Untitled,
    /// Another version of the scene could not be read, or a side of a conflict could not be taken.
    #[error(transparent)]
    Merge(#[from] maquette_merge::MergeError),
    /// The scene has no file whose commits it could be compared with.
    #[error("the scene has no file yet, so it has no commit to compare with")]
    NeverSaved,
    /// No longer given: unsaved edits are merged with a file that has changed.
    #[error("{} has changed, so the unsaved edits no longer apply to it", .0.display())]
    Outdated(PathBuf),
    /// The command does not apply now.
    #[error("\"{}\" does not apply now", .0.label())]
    Unavailable(Command),
    /// A camera was needed.
    #[error("there is no camera")]
    NoCamera,
    /// A clip was to be shown on an entity that has none.
    #[error("the entity has no animation with a loaded clip")]
    NoClip,
    /// Something that only makes sense in Play was asked for while editing.
    #[error("the level is not being played; start Play first")]
    NotPlaying,
    /// A prefab's file would have been written in Play.
    #[error("a prefab's file can't be written during Play; stop first")]
    WritesInPlay,
    /// A game's systems can't run together.
    #[error(transparent)]
    Systems(#[from] maquette_runtime::ScheduleError),
    /// None of the entities has a material variant of this name.
    #[error("there is no material variant \"{name}\" here; the choices are {known:?}")]
    #[non_exhaustive]
    UnknownMaterialVariant {
        /// The name that was asked for.
        name: String,
        /// Those that they have.
        known: Vec<String>,
    },
    /// A background task panicked.
    #[error("{0} failed because of a fault in the editor")]
    TaskPanicked(String),
    /// The scene's file has changed into something that can't be read.
    #[error("{0}. The open scene stays as it is")]
    NotReloaded(Box<Self>),
    /// A file could not be moved or relinked.
    #[error(transparent)]
    Project(#[from] maquette_project::ProjectError),
    /// This file of the starter kit could not be put in its place.
    #[error("can't unpack the starter kit: {}: {}", .0.display(), .1)]
    StarterKit(PathBuf, std::io::Error),
    /// A game's types could not be loaded or fetched.
    #[error(transparent)]
    Types(#[from] maquette_game_types::TypesError),
    /// Something that changes files was asked for in Play.
    #[error("the level is being played; stop Play first")]
    Playing,
    /// The prefab that was to be edited is the model with this file name.
    #[error(
        "{0} is a model, which only its own program can edit. Make a prefab of the instance, and edit that variant"
    )]
    ModelPrefab(String),
    /// There is no prefab to close.
    #[error("no prefab is being edited")]
    NoOpenPrefab,
    /// What was asked for is only for a level.
    #[error("close the prefab that is being edited before {0}")]
    PrefabIsOpen(&'static str),
    /// Entities could not be laid out.
    #[error(transparent)]
    Layout(#[from] crate::LayoutError),
    /// A command that was run by name is unknown, does not apply or has failed.
    #[error(transparent)]
    Command(#[from] crate::commands::CommandError),
}

impl From<SceneError> for SessionError {
    fn from(error: SceneError) -> Self {
        Self::Edit(error.into())
    }
}
