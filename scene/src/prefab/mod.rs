//! Prefabs: the entities of one file, placed any number of times in another.
//!
//! ```
//! use maquette_scene::file::Document;
//! use maquette_scene::{Place, Scene, SceneRead, Transform};
//!
//! let mut torch = Scene::new();
//! let stick = torch.create("Torch")?;
//! let flame = torch.create_at(Place::under(stick), "Flame", Transform::IDENTITY)?;
//!
//! let mut level = Scene::new();
//! let path = std::path::Path::new("torch.scene.ron");
//! let prefab = level.set_prefab(path, Document::of(&torch))?;
//! let instance = level.instantiate(prefab, Place::ROOT, Transform::IDENTITY)?;
//! let member = level.first_child(Some(instance)).unwrap();
//!
//! torch.set_name(flame, "Fire")?;
//! level.set_prefab(path, Document::of(&torch))?;
//! assert_eq!(level.name(member), "Fire");
//! # Ok::<(), maquette_scene::SceneError>(())
//! ```
//!
//! An *instance* is an entity with a [`Link`] to a prefab. The prefab's root gives it its components, and each other
//! entity of the prefab becomes a *member* below it. Members are ordinary entities to whatever reads the scene.
//!
//! They are never stored. A file, the clipboard and an undo step hold the *stored form*: the instance's root with its
//! link, a [`Patch`] for each member that differs, and the children that were added, each with the key of the member
//! that it hangs from. [`Scene::capture`] folds instances into that form and [`Scene::restore`] expands them, so what
//! was stored stays valid whatever becomes of the prefab.
//!
//! Writing to a member through [`Scene`] changes it for now, as a game would. To be saved, the change has to be in
//! a patch, which the operations of the history crate see to.
//!
//! [`Scene`]: crate::Scene
//! [`Scene::capture`]: crate::Scene::capture
//! [`Scene::restore`]: crate::Scene::restore

mod brush_faces;
mod game_fields;
mod key;
mod link;
mod patch;
mod source;
mod template;

pub use self::key::MemberKey;
pub use self::link::{Attachment, Link};
pub use self::patch::{Patch, Values};
pub(crate) use self::source::name_of;
pub use self::source::{Likeness, Prefab};
pub(crate) use self::template::{ROOT, Template, TemplateRow};
pub use crate::store::{Override, OverrideKind, Unpack};
