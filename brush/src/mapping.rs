//! How a picture lies on a face.
//!
//! A point is measured along two axes, the pair is turned, divided by the scale, and offset. Nothing in that depends on
//! the face's outline, so the picture runs on unbroken from one solid to the next.

use glam::{DAffine3, DVec2, DVec3, dvec2};
use serde::{Deserialize, Serialize};

use crate::BrushError;

/// Projects a picture through space. U runs to the picture's right and V down it; 1 is one repeat.
///
/// Quake's standard mapping is its base axes with a rotation, and Valve's is its own axes with none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Mapping {
    /// Added to U and V, in repeats.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: DVec2,
    /// How far the picture is turned anticlockwise, in degrees.
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: f64,
    /// The size of one repeat, in metres. A negative one mirrors the picture.
    #[serde(skip_serializing_if = "is_one")]
    pub scale: DVec2,
    /// The directions of U and V before the turn. With none, they are the two axes that lie most nearly in the face.
    #[serde(skip_serializing_if = "is_default")]
    pub axes: Option<[DVec3; 2]>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn is_one(scale: &DVec2) -> bool {
    *scale == DVec2::ONE
}

impl Default for Mapping {
    /// One repeat a metre, upright.
    fn default() -> Mapping {
        Mapping { offset: DVec2::ZERO, rotation: 0.0, scale: DVec2::ONE, axes: None }
    }
}

impl Mapping {
    /// Where `point`, on a face with this `normal`, is in the picture.
    pub fn uv(&self, point: DVec3, normal: DVec3) -> DVec2 {
        let [u, v] = self.axes_on(normal);
        let turned = DVec2::from_angle(self.rotation.to_radians()).rotate(dvec2(u.dot(point), v.dot(point)));
        turned / self.scale + self.offset
    }

    /// Refuses numbers that would give no picture.
    pub fn check(&self) -> Result<(), BrushError> {
        let are_axes_finite = self.axes.is_none_or(|[u, v]| u.is_finite() && v.is_finite());
        if !(self.offset.is_finite() && self.rotation.is_finite() && self.scale.is_finite() && are_axes_finite) {
            return Err(BrushError::NotFinite);
        }
        if self.scale.abs().min_element() < 1e-9 {
            return Err(BrushError::ZeroScale);
        }
        Ok(())
    }

    /// The texture lock: the mapping that shows the same picture on a face once it has been transformed.
    /// `normal` is the face's before that. The rotation and the scale stay as they were typed.
    pub fn locked(&self, normal: DVec3, new_from_old: DAffine3) -> Mapping {
        // Axes measure points, as normals do, so they transform as normals do.
        let for_normals = new_from_old.matrix3.inverse().transpose();
        let axes = self.axes_on(normal).map(|axis| for_normals * axis);
        let normal = (for_normals * normal).normalize();

        let [u, v] = default_axes(normal);
        let are_default = axes[0].abs_diff_eq(u, 1e-12) && axes[1].abs_diff_eq(v, 1e-12);
        let mut locked = Mapping { offset: DVec2::ZERO, axes: (!are_default).then_some(axes), ..*self };
        locked.offset = self.offset - locked.uv(new_from_old.translation, normal);
        locked
    }

    /// The mapping for a face that points another way. Axes that would smear the picture over it are let go.
    pub(crate) fn fit_for(&self, normal: DVec3) -> Mapping {
        let is_head_on = |[u, v]: &[DVec3; 2]| u.cross(*v).normalize_or_zero().dot(normal).abs() > 0.5;
        Mapping { axes: self.axes.filter(is_head_on), ..*self }
    }

    fn axes_on(&self, normal: DVec3) -> [DVec3; 2] {
        self.axes.unwrap_or_else(|| default_axes(normal))
    }
}

/// Axes with which a picture is upright on a wall, has its top towards -Z on a floor, and is never mirrored.
fn default_axes(normal: DVec3) -> [DVec3; 2] {
    // Rounding must not decide a slope of exactly 45 degrees.
    const TIE: f64 = 1e-6;
    let size = normal.abs();
    if size.y + TIE >= size.x.max(size.z) {
        [DVec3::X, if normal.y > 0.0 { DVec3::Z } else { DVec3::NEG_Z }]
    } else if size.x + TIE >= size.z {
        [if normal.x > 0.0 { DVec3::NEG_Z } else { DVec3::Z }, DVec3::NEG_Y]
    } else {
        [if normal.z > 0.0 { DVec3::X } else { DVec3::NEG_X }, DVec3::NEG_Y]
    }
}
