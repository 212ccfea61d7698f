//! Meshes, materials, textures, skins and clips, stored by UUID and freed when nothing holds them.
//!
//! ```
//! use maquette_assets::{AssetId, Assets, Material, Primitive};
//!
//! let mut assets = Assets::new();
//! assert_eq!(assets.mesh(Primitive::Cube.id()).unwrap().triangle_count(), 12);
//!
//! let brass = AssetId::random();
//! assets.insert(brass, "Brass", None, Material { metallic: 1.0, ..Material::default() });
//! let hold = assets.hold(brass);
//! assets.collect();
//! assert!(assets.material(brass).is_some());
//!
//! drop(hold);
//! assets.collect();
//! assert!(assets.material(brass).is_none());
//! ```
//!
//! This crate reads no files and knows no GPU: importers fill an [`Assets`], and a renderer follows
//! [`Assets::take_changes`].

mod asset;
mod bounds;
mod clip;
mod files;
mod grid_material;
mod hold;
mod id;
mod material;
mod mesh;
mod mirror;
mod notes;
mod panorama;
mod prefab;
mod primitive;
mod skin;
mod store;
mod texture;
mod trail;
mod variant;

pub use asset::{Asset, AssetKind};
pub use bounds::Aabb;
pub use clip::{Channel, Clip, Interpolation, Property};
pub use hold::Hold;
pub use id::{AssetId, Source};
pub use material::{AlphaMode, Material, TextureSlot};
pub use mesh::{Mesh, MeshData, MeshError, MorphTarget, Part, Topology};
pub use mirror::Mirror;
#[doc(hidden)]
pub use notes::AssetNotes;
pub use panorama::Panorama;
pub use prefab::PrefabData;
pub use primitive::Primitive;
pub use skin::{Joint, Skin};
pub use store::Assets;
pub use texture::{ColorSpace, Encoded, Filter, Image, Sampler, Texture, Wrap};
pub use variant::MaterialVariant;
