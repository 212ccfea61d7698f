//! Why an operation is refused.

use maquette_assets::AssetId;
use maquette_scene::SceneError;
use maquette_scene::brush::BrushError;
use maquette_scene::file::FileError;

/// Why an operation was refused. The scene and the history are left as they were.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HistoryError {
    /// The scene's own rules forbid it.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// Text to paste or to recover from is not a scene.
    #[error(transparent)]
    File(#[from] FileError),
    /// The path leads to no field.
    #[error("unknown field \"{path}\"; {hint}")]
    #[non_exhaustive]
    UnknownField {
        /// The path as given.
        path: String,
        /// What there is instead.
        hint: String,
    },
    /// The value does not suit the field.
    #[error("invalid value for {path}: {reason}")]
    #[non_exhaustive]
    InvalidValue {
        /// The field's path.
        path: String,
        /// What is wrong with the value.
        reason: String,
    },
    /// One of the entities lacks the component to edit.
    #[error("\"{entity}\" has no {component} component")]
    #[non_exhaustive]
    MissingComponent {
        /// The entity's name.
        entity: String,
        /// The component's name.
        component: &'static str,
    },
    /// The id is not that of a material made in the editor.
    #[error("{0} is not a material made in this scene; make a copy of it to edit")]
    NotEditable(AssetId),
    /// A transaction is open.
    #[error("another edit is still in progress")]
    Busy,
    /// No transaction is open.
    #[error("no edit is in progress")]
    NoTransaction,
    /// There is no saved state to go back to.
    #[error("the scene has not been saved")]
    NeverSaved,
    /// The prefab of the instance with this name is not loaded.
    #[error("the prefab of \"{0}\" is missing; relink it first")]
    MissingPrefab(String),
    /// A prefab would have to be written to this file, which is of another format.
    #[error("only a .scene.ron file can be written as a prefab, and not {}; make a variant of a model to keep changes to it", .0.display())]
    NotASceneFile(std::path::PathBuf),
    /// The edit would take away the root of the prefab with this name, which is being edited in place.
    #[error(
        "the root of the prefab \"{0}\" stands for each of its instances, so it can't be deleted or given a parent"
    )]
    RootOfPrefab(String),
    /// The scene has no layer with this name.
    #[error("there is no layer called \"{0}\"")]
    UnknownLayer(String),
    /// The scene has a layer with this name already.
    #[error("there is a layer called \"{0}\" already")]
    LayerTaken(String),
    /// The edit would leave no sound solid.
    #[error("\"{entity}\": {cause}")]
    #[non_exhaustive]
    Brush {
        /// The name of the brush.
        entity: String,
        /// What would be wrong with it.
        cause: BrushError,
    },
    /// The entity with this name was taken for a brush.
    #[error("\"{0}\" is not a brush")]
    NotABrush(String),
    /// The transforms of the brush with this name, or those above it, leave it no solid in the world.
    #[error("\"{0}\" is scaled flat, or is too far from the origin, so it can't be shaped")]
    FlattenedBrush(String),
    /// The brush with this name was to be subtracted from nothing but itself.
    #[error("there is no other brush to subtract \"{0}\" from")]
    NothingToCut(String),
}
