//! What gives an entity a shape in the viewport.

use glam::Vec3;
use maquette_assets::{AssetId, AssetKind, Primitive};
use serde::{Deserialize, Serialize};

use crate::{Component, Hint};

/// Draws a mesh at the entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MeshRenderer {
    /// The mesh.
    pub mesh: AssetId,
    /// Replaces the materials that the mesh came with.
    pub material: Option<AssetId>,
}

impl MeshRenderer {
    /// Draws `mesh` with its own materials.
    pub const fn new(mesh: AssetId) -> Self {
        Self { mesh, material: None }
    }

    /// Draws every part with `material`.
    pub const fn with_material(self, material: AssetId) -> Self {
        Self { material: Some(material), ..self }
    }
}

impl Default for MeshRenderer {
    fn default() -> Self {
        Self::new(Primitive::Cube.id())
    }
}

impl Component for MeshRenderer {
    const NAME: &'static str = "mesh";
    const HINTS: &'static [Hint] = &[
        Hint::new("mesh").asset(AssetKind::Mesh),
        Hint::new("material").asset(AssetKind::Material).help("Replaces the materials that the mesh came with."),
    ];
}

/// A box that stands for an entity with no mesh, such as a spawn area. Only the editor draws, picks and frames it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Proxy {
    /// The box's edge lengths, centred on the entity.
    pub size: Vec3,
}

impl Default for Proxy {
    fn default() -> Self {
        Self { size: Vec3::ONE }
    }
}

impl Component for Proxy {
    const NAME: &'static str = "proxy";
    const HINTS: &'static [Hint] = &[Hint::new("size").at_least(0.0).unit("m")];
}
