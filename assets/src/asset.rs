//! An asset of any kind, and what it refers to.

use std::fmt;
use std::sync::Arc;

use crate::{AssetId, Clip, Material, MaterialVariant, Mesh, Panorama, PrefabData, Skin, Texture};

/// Any asset. Cloning shares the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Asset {
    /// Geometry.
    Mesh(Arc<Mesh>),
    /// A surface.
    Material(Arc<Material>),
    /// An image and how to sample it.
    Texture(Arc<Texture>),
    /// A skeleton's bind pose.
    Skin(Arc<Skin>),
    /// An animation.
    Clip(Arc<Clip>),
    /// The entities of a scene or model file.
    Prefab(Arc<PrefabData>),
    /// An image of the sky.
    Panorama(Arc<Panorama>),
}

/// Which variant of [`Asset`] something is, or should be. It displays as `mesh`, `material` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AssetKind {
    /// [`Asset::Mesh`].
    Mesh,
    /// [`Asset::Material`].
    Material,
    /// [`Asset::Texture`].
    Texture,
    /// [`Asset::Skin`].
    Skin,
    /// [`Asset::Clip`].
    Clip,
    /// [`Asset::Prefab`].
    Prefab,
    /// [`Asset::Panorama`], which displays as `sky`.
    Panorama,
}

impl fmt::Display for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mesh => "mesh",
            Self::Material => "material",
            Self::Texture => "texture",
            Self::Skin => "skin",
            Self::Clip => "clip",
            Self::Prefab => "prefab",
            Self::Panorama => "sky",
        })
    }
}

impl Asset {
    /// Which variant it is.
    pub fn kind(&self) -> AssetKind {
        match self {
            Self::Mesh(_) => AssetKind::Mesh,
            Self::Material(_) => AssetKind::Material,
            Self::Texture(_) => AssetKind::Texture,
            Self::Skin(_) => AssetKind::Skin,
            Self::Clip(_) => AssetKind::Clip,
            Self::Prefab(_) => AssetKind::Prefab,
            Self::Panorama(_) => AssetKind::Panorama,
        }
    }

    /// Whether both are the same data in memory, which is quicker to tell than whether they are equal.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    fn address(&self) -> *const () {
        match self {
            Self::Mesh(value) => Arc::as_ptr(value).cast(),
            Self::Material(value) => Arc::as_ptr(value).cast(),
            Self::Texture(value) => Arc::as_ptr(value).cast(),
            Self::Skin(value) => Arc::as_ptr(value).cast(),
            Self::Clip(value) => Arc::as_ptr(value).cast(),
            Self::Prefab(value) => Arc::as_ptr(value).cast(),
            Self::Panorama(value) => Arc::as_ptr(value).cast(),
        }
    }

    /// The assets that this one refers to directly: a mesh's materials, a material's textures.
    pub fn dependencies(&self) -> Vec<AssetId> {
        match self {
            Self::Mesh(mesh) => {
                let of_variants = mesh.variants.iter().flat_map(MaterialVariant::used);
                mesh.parts.iter().filter_map(|part| part.material).chain(of_variants).collect()
            }
            Self::Material(material) => material.slots().into_iter().flatten().map(|slot| slot.texture).collect(),
            Self::Prefab(prefab) => prefab.uses.clone(),
            Self::Texture(_) | Self::Skin(_) | Self::Clip(_) | Self::Panorama(_) => Vec::new(),
        }
    }

    /// Replaces each of [`Self::dependencies`]. Data that is shared is copied first. A prefab's stay as they are.
    pub fn map_dependencies(&mut self, mut map: impl FnMut(AssetId) -> AssetId) {
        match self {
            Self::Mesh(mesh) => Arc::make_mut(mesh).materials_mut().for_each(|id| *id = map(*id)),
            Self::Material(material) => {
                for slot in Arc::make_mut(material).slots_mut().into_iter().flatten() {
                    slot.texture = map(slot.texture);
                }
            }
            Self::Texture(_) | Self::Skin(_) | Self::Clip(_) | Self::Prefab(_) | Self::Panorama(_) => {}
        }
    }
}
