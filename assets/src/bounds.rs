//! Axis-aligned boxes.

use glam::{Affine3A, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// Contains nothing, and leaves any [`union`](Self::union) as it is.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The least box around the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// Whether it contains no point at all.
    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The least box around this one and the point.
    #[must_use]
    pub fn including(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The least box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the size along each axis.
    pub fn half_extents(self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// The least box around this one's transformed corners.
    #[must_use]
    pub fn transformed(self, new_from_old: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = new_from_old.transform_point3(self.center());
        let reach = new_from_old.matrix3.abs() * self.half_extents();
        Self { min: center - reach, max: center + reach }
    }
}
