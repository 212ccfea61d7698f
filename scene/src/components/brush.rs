//! A convex solid that is stored as its planes.
//!
//! The planes and the mappings are in a space of the brush's own, which was its parent's when it was made. So a brush
//! that has never been moved has the level's own numbers, its textures line up with those of its neighbours, and no sum
//! wears its planes down. The entity stands at the point `origin` of that space.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use maquette_assets::{AssetId, AssetKind};
use serde::{Deserialize, Serialize};

use super::MeshRenderer;
use crate::brush::{BrushSolid, Face};
use crate::precise::{tidy_point, widen};
use crate::{Component, Hint, Transform};

/// A convex solid, from which walls, floors and stairs are built.
///
/// It *implies* a [`MeshRenderer`] and a [`Collider`](super::Collider), which are derived when the scene
/// [propagates](crate::Scene::propagate). [`Scene::get`](crate::Scene::get) and its like give them as if the entity had
/// them, so whatever works on meshes works on brushes. They are never listed, saved or copied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Brush {
    /// The point among the planes at which the entity stands.
    origin: DVec3,
    /// In order of id.
    #[serde(with = "super::brush_faces")]
    faces: Arc<[Face<AssetId>]>,
    /// Whether its textures go along when it moves. If not, they stay where they are in the world.
    pub texture_lock: bool,
    /// Whether it is in the way of bodies and characters. A collider of the entity's own takes the place of that.
    pub collides: bool,
    /// Whether it is seen. One that only collides is an invisible wall.
    pub drawn: bool,
}

impl Brush {
    /// A solid that is given in the space of a parent, as a brush with the transform that puts it there. The entity's
    /// origin is the least corner of its bounds, which is on the grid if the solid is.
    pub fn placed(solid: BrushSolid) -> (Transform, Self) {
        let (position, brush) = Self::default().placed_like(solid, DAffine3::IDENTITY);
        (Transform::at(position), brush)
    }

    /// Like [`placed`](Self::placed), with this brush's switches, for an entity that is to have the rotation and the
    /// scale of `parent_from_solid`. Gives its position.
    #[doc(hidden)]
    pub fn placed_like(&self, solid: BrushSolid, parent_from_solid: DAffine3) -> (Vec3, Self) {
        let [corner, _] = solid.bounds();
        let position = tidy_point(parent_from_solid.transform_point3(corner)).as_vec3();
        // The origin takes up what the position has lost by rounding, so the planes stay exactly where they were.
        let origin = tidy_point(parent_from_solid.inverse().transform_point3(widen(position)));
        (position, Self { origin, ..self.with_solid(solid) })
    }

    /// This brush with another shape, in the same space as its [present one](Self::solid).
    pub fn with_solid(&self, solid: BrushSolid) -> Self {
        Self { faces: solid.into_faces().into(), ..self.clone() }
    }

    /// Its faces as they are stored, in order of id. After a merge, one may lie outside the solid and bound nothing.
    pub fn faces(&self) -> &[Face<AssetId>] {
        &self.faces
    }

    /// The point in the space of its faces at which the entity stands.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Its shape, in the space of its faces. See also [`Scene::brush_in_world`](crate::Scene::brush_in_world).
    ///
    /// # Panics
    ///
    /// If it was deserialised by hand and is not [valid](Component::validate). Those in scenes always are.
    pub fn solid(&self) -> BrushSolid {
        BrushSolid::new(self.faces.iter().cloned()).expect("a brush is checked before it is used")
    }
}

impl Default for Brush {
    /// A cube of side 1 about the entity.
    fn default() -> Self {
        static CUBE: std::sync::LazyLock<Arc<[Face<AssetId>]>> = std::sync::LazyLock::new(|| {
            let cube = BrushSolid::cuboid(DVec3::splat(-0.5), DVec3::splat(0.5), AssetId::GRID_MATERIAL);
            cube.expect("a cube is a solid").into_faces().into()
        });
        Self { origin: DVec3::ZERO, faces: Arc::clone(&CUBE), texture_lock: true, collides: true, drawn: true }
    }
}

impl Component for Brush {
    const NAME: &'static str = "_brush";
    const EXCLUDES: &'static [&'static str] = &[MeshRenderer::NAME];
    const HINTS: &'static [Hint] = &[
        Hint::new("origin").range(-1e6, 1e6).unit("m"),
        Hint::new("material").asset(AssetKind::Material),
        Hint::new("offset").range(-1e9, 1e9).help("Slides the texture, in repeats."),
        Hint::new("rotation").unit("°"),
        Hint::new("scale").initial(1.0).unit("m").help("The size of one repeat of the texture."),
        Hint::new("texture_lock").help("Its textures go along when it moves, rather than stay where they are."),
        Hint::new("collides").help("It is in the way in Play, with no collider of its own."),
        Hint::new("drawn").help("One that only collides is an invisible wall."),
    ];

    fn validate(&self) -> Result<(), String> {
        BrushSolid::new(self.faces.iter().cloned()).map(drop).map_err(|error| error.to_string())
    }
}
