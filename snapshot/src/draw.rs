//! What there is to draw: instances, the batches that they belong to, and lights.

use glam::{Affine3A, Vec3, Vec3A};
use uuid::Uuid;

use crate::Instance;

impl Instance {
    /// The bits of `binding` that hold the batch index. With all of them set, the slot draws nothing.
    pub const BATCH_MASK: u32 = 0x00ff_ffff;
    /// Set in `binding` for an instance that is drawn, but that clicks pass through.
    pub const LOCKED: u32 = 1 << 31;
    /// An empty draw slot.
    pub const NONE: Self = Self { world_from_local: [0.0; 12], binding: Self::BATCH_MASK };

    /// Packs a matrix and a binding.
    #[inline]
    pub fn new(world_from_local: &Affine3A, binding: u32) -> Self {
        let [a, b, c, d, e, f, g, h, i, x, y, z] = world_from_local.to_cols_array();
        Self { world_from_local: [a, d, g, x, b, e, h, y, c, f, i, z], binding }
    }

    /// Unpacks the matrix.
    pub fn matrix(&self) -> Affine3A {
        let rows = &self.world_from_local;
        let [x, y, z, translation] = [0, 1, 2, 3].map(|at| Vec3A::new(rows[at], rows[at + 4], rows[at + 8]));
        Affine3A::from_cols(x, y, z, translation)
    }

    /// The index of its batch, unless the slot is empty.
    pub fn batch(&self) -> Option<u32> {
        Some(self.binding & Self::BATCH_MASK).filter(|&batch| batch != Self::BATCH_MASK)
    }

    /// Whether clicks pass through it.
    pub fn is_locked(&self) -> bool {
        self.binding & Self::LOCKED != 0
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self::NONE
    }
}

/// Instances that can be drawn together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Batch {
    /// What they look like.
    pub shape: Shape,
    /// Whether their matrices have a negative determinant, which reverses the winding.
    pub mirrored: bool,
    /// How many there are. A batch with none is free, and its other fields mean nothing.
    pub instances: u32,
}

impl Batch {
    /// A batch of this many instances.
    pub const fn new(shape: Shape, mirrored: bool, instances: u32) -> Self {
        Self { shape, mirrored, instances }
    }
}

/// What an instance looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Every part of a mesh asset.
    Mesh {
        /// The mesh's asset id.
        mesh: Uuid,
        /// The asset id of a material that replaces those of the parts.
        material: Option<Uuid>,
    },
    /// A symbol of constant screen size at the instance's origin.
    Icon(Icon),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Icon(Icon::Empty)
    }
}

/// The symbol of something that has no mesh.
///
/// Only the translation of an icon's matrix places the symbol. The whole matrix places a wire shape within the box from
/// −1 to 1, shown while the icon is highlighted; each variant names its own. Shaders know the variants by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum Icon {
    /// An entity with nothing to show. Its three axes.
    Empty,
    /// An entity that asked for a stand-in. The box.
    Proxy,
    /// A perspective camera. The pyramid from the origin to the box's face at z = −1.
    Camera,
    /// An orthographic camera. The half of the box below z = 0.
    OrthographicCamera,
    /// A directional light. Parallel rays along −Z.
    DirectionalLight,
    /// A point light. The unit sphere, which is its range.
    PointLight,
    /// A spot light. The cone from the origin to the unit circle at z = −1.
    SpotLight,
    /// The marker by which the grid is selected. Its three axes.
    GridOrigin,
}

impl Icon {
    /// The side of the symbol's square, in logical pixels.
    pub fn size(self) -> f32 {
        match self {
            Self::Empty | Self::GridOrigin => 18.0,
            _ => 28.0,
        }
    }
}

/// A light that is switched on, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// How it spreads.
    pub kind: LightKind,
    /// Where it is.
    pub position: Vec3,
    /// The unit vector along which it shines.
    pub direction: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// Whether a point or spot light casts shadows. A directional light says so in its kind.
    pub cast_shadows: bool,
    /// The draw slot of its own entity, whose mesh casts no shadow from it.
    pub own_slot: Option<u32>,
}

impl Light {
    /// A light with these fields, no shadows and no slot.
    pub const fn new(kind: LightKind, position: Vec3, direction: Vec3, color: Vec3, intensity: f32) -> Self {
        Self { kind, position, direction, color, intensity, cast_shadows: false, own_slot: None }
    }

    /// The same, with [`cast_shadows`](field@Self::cast_shadows) set.
    pub const fn with_shadows(self, cast_shadows: bool) -> Self {
        Self { cast_shadows, ..self }
    }
}

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays.
    Directional {
        /// Whether it has shadow cascades.
        cast_shadows: bool,
        /// How far a surface is moved towards the light before it is tested for shadow.
        shadow_bias: f32,
        /// How far from the camera shadows reach, in metres.
        shadow_distance: f32,
        /// How the cascades are spaced: 0 evenly, 1 logarithmically.
        split_lambda: f32,
    },
    /// In all directions.
    Point {
        /// How far it reaches, in metres.
        range: f32,
    },
    /// In a cone.
    Spot {
        /// How far it reaches, in metres.
        range: f32,
        /// From the axis to where the light starts to fade, in radians.
        inner_angle: f32,
        /// From the axis to where the light ends, in radians.
        outer_angle: f32,
    },
}

impl Default for LightKind {
    fn default() -> Self {
        Self::Point { range: 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_stores_its_matrix_by_rows() {
        let matrix = Affine3A::from_cols_array(&std::array::from_fn(|index| index as f32));
        let instance = Instance::new(&matrix, 5 | Instance::LOCKED);
        assert_eq!(instance.world_from_local[..4], [0.0, 3.0, 6.0, 9.0]);
        assert_eq!((instance.matrix(), instance.batch(), instance.is_locked()), (matrix, Some(5), true));
        assert_eq!(Instance::NONE.batch(), None);
    }
}
