//! Scenes and models in and out: `.scene.ron`, glTF 2.0 and Luth. FBX, OBJ, `.blend` and Quake `.map` files come in.
//!
//! A game loads a level, with every model that it uses, in one call:
//!
//! ```
//! use maquette_interchange::{Progress, open, write};
//! use maquette_scene::components::MeshRenderer;
//! use maquette_scene::{Registry, Scene};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("level.glb");
//! let mut scene = Scene::new();
//! let block = scene.create("Block")?;
//! scene.insert(block, MeshRenderer::default())?;
//! write(&scene, &path)?;
//!
//! let level = open(&path, &Registry::new().into(), &Progress::new())?;
//! assert!(level.warnings.is_empty());
//! level.scene.for_each::<MeshRenderer>(|_, renderer| {
//!     assert_eq!(level.scene.assets().mesh_or_placeholder(renderer.mesh).triangle_count(), 12);
//! });
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Model`] adds a model to a scene that is already open, and [`Watcher`] tells when one has changed on disk.
//! Prefabs come expanded; [`Formats::load_prefab`] loads another, for a game to spawn.
//! To read or write another kind of file, add a [`FileFormat`] to the [`Formats`].

mod asset_file;
mod blend;
mod built_in;
#[doc(hidden)]
pub mod checks;
mod collision_mesh;
mod error;
mod export_options;
mod faults;
#[cfg(feature = "fbx")]
mod fbx;
mod file_name;
mod format;
mod gltf;
mod image_file;
mod input;
mod kept_settings;
mod limits;
mod linked;
mod losses;
mod luth;
#[doc(hidden)]
pub mod metering;
mod model;
mod model_nodes;
mod opened;
mod other_formats;
mod parallel;
mod picture;
mod quake;
mod scene_file;
mod sky_file;
mod staging;
mod stamp;
mod survey;
mod watch;

pub use asset_file::AssetFile;
pub use built_in::{Format, open, write};
pub use error::InterchangeError;
pub use export_options::{Engine, ExportOptions};
pub use faults::{Fault, faults};
pub use format::{Abilities, FileFormat, Formats, ModelBuilder, Reading, Writing};
#[doc(hidden)]
pub use input::utf16_of;
pub use linked::{FileRequest, LoadedFiles};
pub use maquette_scene::file::Progress;
pub use model::Model;
pub use opened::Opened;
pub use watch::Watcher;
