//! From a motion in world space to an entity's new local transform.
//!
//! No matrix is built and split again. Position, rotation and scale are each changed on their own, and only if the
//! motion touches them, so the rest stay as they were to the bit, and a zero or negative scale is nothing special.

use glam::{Affine3A, DMat3, DQuat, DVec3, Vec3};
use maquette_scene::Transform;

use crate::locate::square_axes;

/// Shares below this are rounding in the `f32` matrices that the motion came from.
const NOISE: f64 = 1e-6;

/// What a drag does to the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Manipulation {
    Move(DVec3),
    /// Degrees about a unit axis.
    Turn(DVec3, f64),
    /// By a factor, along a unit axis or along all.
    Resize(Option<DVec3>, f64),
}

/// What an entity's parent does to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParentSpace {
    /// Takes a world offset to the nearest that the parent allows: a flattened parent has no true inverse.
    parent_from_world: DMat3,
    axes: DMat3,
}

impl ParentSpace {
    pub fn new(world_from_parent: Affine3A) -> Self {
        let linear = glam::Mat3::from(world_from_parent.matrix3).as_dmat3();
        let lengths = DVec3::from_array([0, 1, 2].map(|axis| linear.col(axis).length()));
        let parent_from_world = if linear.determinant().abs() > NOISE * lengths.element_product() {
            linear.inverse()
        } else if lengths == DVec3::ZERO {
            DMat3::ZERO
        } else {
            let damping = DMat3::IDENTITY * lengths.length_squared() * 1e-9;
            (linear.transpose() * linear + damping).inverse() * linear.transpose()
        };
        Self { parent_from_world, axes: square_axes(world_from_parent).as_dmat3() }
    }

    /// The world directions of a child's own axes.
    pub fn axes_of(&self, local: &Transform) -> DMat3 {
        self.axes * DMat3::from_quat(local.quat().as_dquat())
    }
}

impl Manipulation {
    /// The same turn or resize along another axis.
    pub fn along(self, axis: DVec3) -> Self {
        match self {
            Self::Turn(_, degrees) => Self::Turn(axis, degrees),
            Self::Resize(Some(_), factor) => Self::Resize(Some(axis), factor),
            other => other,
        }
    }

    /// How far it takes a point that is `offset` from the pivot.
    pub fn displacement(self, offset: DVec3) -> DVec3 {
        match self {
            Self::Move(distance) => distance,
            Self::Turn(axis, degrees) => DQuat::from_axis_angle(axis, degrees.to_radians()) * offset - offset,
            Self::Resize(axis, factor) => axis.map_or(offset, |axis| axis * axis.dot(offset)) * (factor - 1.0),
        }
    }

    /// What becomes of `base`, whose origin is `offset` from the pivot.
    pub fn apply(self, base: Transform, parent: &ParentSpace, offset: DVec3) -> Transform {
        let mut result = match self {
            Self::Move(_) => base,
            Self::Turn(_, 0.0) | Self::Resize(_, 1.0) => return base,
            // Seen in a mirror, a turn goes the other way.
            Self::Turn(axis, degrees) => {
                turned(base, (parent.axes.transpose() * axis).normalize(), degrees * parent.axes.determinant().signum())
            }
            Self::Resize(None, factor) => base.with_scale((base.scale.as_dvec3() * factor).as_vec3()),
            Self::Resize(Some(axis), factor) => stretched(base, parent.axes_of(&base).transpose() * axis, factor),
        };
        result.position = moved(base.position, parent.parent_from_world * self.displacement(offset));
        if result.is_finite() { result } else { base }
    }
}

fn moved(position: Vec3, by: DVec3) -> Vec3 {
    let noise = by.length() * NOISE / 4.0;
    let exact = position.as_dvec3() + by;
    // To the nearest millimetre. The cast is quicker than `round`, and gives no negative zero.
    let round = (exact * 1e3 + DVec3::splat(0.5).copysign(exact)).as_i64vec3().as_dvec3() / 1e3;
    let is_noise = |amount: DVec3| amount.abs().cmple(DVec3::splat(noise));
    Vec3::select(is_noise(by), position, DVec3::select(is_noise(round - exact), round, exact).as_vec3())
}

/// Turns about `axis`, in the parent's space. A turn about one of the three angles' own axes is added to that angle
/// alone, so that it can pass 180° and never disturbs the other two.
fn turned(base: Transform, axis: DVec3, degrees: f64) -> Transform {
    let [_, yaw, roll] = base.rotation.as_dvec3().to_array().map(f64::to_radians);
    let rolled = DQuat::from_rotation_z(roll);
    let gimbals = [rolled * DQuat::from_rotation_y(yaw) * DVec3::X, rolled * DVec3::Y, DVec3::Z];
    match (0..3).find(|&angle| gimbals[angle].cross(axis).length() < NOISE) {
        Some(angle) => {
            let mut rotation = base.rotation;
            rotation[angle] = (f64::from(rotation[angle]) + degrees * gimbals[angle].dot(axis).signum()) as f32;
            base.with_rotation(rotation)
        }
        None => base.with_quat((DQuat::from_axis_angle(axis, degrees.to_radians()) * base.quat().as_dquat()).as_quat()),
    }
}

/// Stretches along `direction`, in the entity's own axes. Each axis grows as much as a true stretch would make it, but
/// keeps its direction, since a transform can't shear. The one nearest to `direction` carries any mirroring.
fn stretched(base: Transform, direction: DVec3, factor: f64) -> Transform {
    let shares = direction.normalize().map(|cosine| cosine * cosine);
    let mut scale = base.scale.as_dvec3();
    for axis in 0..3 {
        let (share, sign) = (shares[axis], if axis == shares.max_position() { factor.signum() } else { 1.0 });
        scale[axis] = match scale[axis] {
            // No factor could ever bring a flattened axis back, so its own handle grows it from nothing.
            0.0 if share > 1.0 - NOISE => (factor - 1.0).max(0.0),
            length if share > 1.0 - NOISE => length * factor,
            length if share < NOISE * NOISE => length,
            length => length * sign * (1.0 + (factor * factor - 1.0) * share).sqrt(),
        };
    }
    base.with_scale(scale.as_vec3())
}
