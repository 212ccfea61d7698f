//! Planes, and the faces that lie in them.

use std::fmt;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{BrushError, Mapping};

/// A face's name within its solid. It lasts through every operation that the face survives.
///
/// A new shape numbers its faces from 0. A face that an operation adds is named by a hash of its plane. So two people who
/// cut one solid differently get different ids without asking each other, and the same cut always gets the same id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FaceId(pub u32);

impl FaceId {
    /// An id for a new face in `plane`, other than those that are taken.
    pub(crate) fn fresh(plane: Plane, is_taken: impl Fn(FaceId) -> bool) -> FaceId {
        let mut hash = 0;
        for number in plane.normal.extend(plane.distance).to_array() {
            hash = mix(hash ^ number.to_bits());
        }
        loop {
            // 31 bits fit any engine's integers.
            let id = FaceId((hash >> 33) as u32);
            if !is_taken(id) {
                return id;
            }
            hash = mix(hash);
        }
    }
}

/// One step of SplitMix64. The standard library's hashers may change between releases, and ids must not.
fn mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl fmt::Display for FaceId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The points `p` for which `normal · p = distance`. The normal points to the front, which is out of a solid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    /// Of length 1, in a solid's faces.
    pub normal: DVec3,
    /// How far the plane is from the origin, along the normal.
    pub distance: f64,
}

impl Plane {
    /// The plane through `point`. The normal may have any length; if it has none, operations refuse the plane.
    pub fn through(point: DVec3, normal: DVec3) -> Plane {
        let normal = normal.try_normalize().unwrap_or(normal);
        // A quarter turn leaves 1e-16 where 0 belongs, which would be saved at full length.
        let is_noise = normal.abs().cmplt(DVec3::splat(1e-13));
        let mut normal = DVec3::select(is_noise, DVec3::ZERO, normal);
        if is_noise.bitmask().count_ones() == 2 {
            normal = normal.round();
        }
        Plane { normal, distance: normal.dot(point) + 0.0 }
    }

    /// How far `point` is in front of the plane. It is negative behind.
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }

    /// The same plane, facing the other way.
    pub fn flipped(&self) -> Plane {
        // Unlike negation, this never makes -0.
        Plane { normal: DVec3::ZERO - self.normal, distance: 0.0 - self.distance }
    }

    /// The plane moved forwards.
    pub(crate) fn advanced(&self, by: f64) -> Plane {
        Plane { normal: self.normal, distance: self.distance + by }
    }

    /// The least and the greatest height of `points`.
    pub(crate) fn span_of(&self, points: &[DVec3]) -> (f64, f64) {
        let heights = points.iter().map(|&point| self.height_of(point));
        heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), height| (low.min(height), high.max(height)))
    }

    /// The plane with a normal of length 1. One that has that already keeps its bits, so saving and loading don't drift.
    pub(crate) fn checked(&self) -> Result<Plane, BrushError> {
        let length = self.normal.length();
        if !length.is_finite() || !self.distance.is_finite() {
            return Err(BrushError::NotFinite);
        }
        if length < 1e-100 {
            return Err(BrushError::NoDirection);
        }
        if (length - 1.0).abs() < 1e-12 {
            return Ok(*self);
        }
        Plane { normal: self.normal / length, distance: self.distance / length }.checked()
    }
}

/// One side of a solid. `M` is whatever you use for a material.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Face<M> {
    /// Its lasting name.
    pub id: FaceId,
    /// The solid lies behind this.
    pub plane: Plane,
    /// What it is made of.
    pub material: M,
    /// How the material's picture lies on it.
    pub mapping: Mapping,
}

impl<M> Face<M> {
    /// A face with the default mapping.
    pub fn new(id: FaceId, plane: Plane, material: M) -> Face<M> {
        Face { id, plane, material, mapping: Mapping::default() }
    }

    /// The face with another mapping.
    pub fn with_mapping(self, mapping: Mapping) -> Face<M> {
        Face { mapping, ..self }
    }
}

impl<M: Clone> Face<M> {
    /// A face in another plane that looks like this one.
    pub(crate) fn lookalike(&self, id: FaceId, plane: Plane) -> Face<M> {
        let mapping = if plane == self.plane { self.mapping } else { self.mapping.fit_for(plane.normal) };
        Face { id, plane, material: self.material.clone(), mapping }
    }
}
