//! Local transforms, and the way back to one from a quaternion or a matrix.
//!
//! Angles are stored as the user typed them. Going back from maths to angles is ambiguous (two Euler triples, whole
//! turns, which axis carries a mirror), so each way back starts from the present transform and changes as little of it
//! as it can. The sums are done in `f64`, so that a quarter turn comes back as 90 and not 89.99999.

use glam::{Affine3A, DMat3, DQuat, DVec3, Quat, Vec3};

/// Differences below this, in radians or as a fraction, are rounding in the caller's `f32` maths.
const NOISE: f64 = 2e-6;
/// The cosine between two axes above which a matrix counts as sheared.
const SHEAR: f64 = 1e-4;

/// Where an entity is relative to its parent: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Metres.
    pub position: Vec3,
    /// Degrees about the parent's X, then Y, then Z: R = Rz·Ry·Rx.
    pub rotation: Vec3,
    /// A factor for each local axis; it may be zero or negative.
    pub scale: Vec3,
}

/// A matrix taken apart by [`Transform::split`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The nearest transform. Its position is always exact.
    pub transform: Transform,
    /// The matrix has shear, which no transform can hold.
    pub sheared: bool,
}

impl Transform {
    /// No movement, rotation or scaling.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// A plain translation.
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: Vec3::ZERO, scale: Vec3::ONE }
    }

    /// This transform with other angles, in degrees.
    pub const fn with_rotation(self, rotation: Vec3) -> Self {
        Self { rotation, ..self }
    }

    /// This transform with another scale.
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// This transform turned to `rotation`, through the angles nearest to its present ones.
    pub fn with_quat(self, rotation: Quat) -> Self {
        self.with_precise_quat(rotation.as_dquat().normalize())
    }

    /// Whether no number in it is NaN or infinite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// The rotation as a quaternion.
    #[inline]
    pub fn quat(&self) -> Quat {
        if self.rotation == Vec3::ZERO { Quat::IDENTITY } else { self.precise_quat().as_quat() }
    }

    /// The matrix from the entity's space to its parent's.
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.quat(), self.position)
    }

    /// Takes `parent_from_local` apart into the transform nearest to this one.
    ///
    /// Scale keeps its signs unless the matrix mirrors; then the axes flip that leave the rotation nearest to the
    /// present one. Angles and scales that the matrix leaves alone stay as they are, to the bit.
    pub fn split(&self, parent_from_local: Affine3A) -> Split {
        let linear = parent_from_local.matrix3;
        let columns = [linear.x_axis, linear.y_axis, linear.z_axis].map(|column| column.as_dvec3());
        let lengths = DVec3::from_array(columns.map(DVec3::length));
        let present = self.precise_quat();

        let mut signs = DVec3::select(self.scale.cmplt(Vec3::ZERO), DVec3::NEG_ONE, DVec3::ONE);
        let mut axes = [0, 1, 2].map(|axis| columns[axis].normalize_or_zero() * signs[axis]);
        let sheared = (0..3).any(|axis| axes[axis].dot(axes[(axis + 1) % 3]).abs() > SHEAR);
        if basis(axes).determinant() < -NOISE {
            let flips = nearest_mirror(axes, present);
            signs *= flips;
            axes = [0, 1, 2].map(|axis| axes[axis] * flips[axis]);
        }

        let scale = [0, 1, 2].map(|axis| tidy_scale(lengths[axis] * signs[axis], self.scale[axis]));
        let moved = Self { position: parent_from_local.translation.into(), scale: scale.into(), ..*self };
        Split { transform: moved.with_precise_quat(nearest_rotation(axes, present)), sheared }
    }

    fn precise_quat(&self) -> DQuat {
        let [x, y, z] = self.rotation.as_dvec3().to_array().map(f64::to_radians);
        DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)
    }

    fn with_precise_quat(self, rotation: DQuat) -> Self {
        if (self.precise_quat().inverse() * rotation).xyz().length() < NOISE / 2.0 {
            return self;
        }
        let present = self.rotation.as_dvec3();
        let wound =
            euler_triples(rotation, present.x).map(|angles| angles + ((present - angles) / 360.0).round() * 360.0);
        let distance = |angles: DVec3| (angles - present).abs().element_sum();
        let nearest = if distance(wound[1]) < distance(wound[0]) - 1e-3 { wound[1] } else { wound[0] };
        self.with_rotation([0, 1, 2].map(|axis| tidy_angle(nearest[axis], self.rotation[axis])).into())
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

fn basis([x, y, z]: [DVec3; 3]) -> DMat3 {
    DMat3::from_cols(x, y, z)
}

/// Of the four ways to make left-handed `axes` right-handed, the one that agrees best with `present`.
fn nearest_mirror(axes: [DVec3; 3], present: DQuat) -> DVec3 {
    let agreement = DVec3::from_array([0, 1, 2].map(|axis| axes[axis].dot(present * DVec3::AXES[axis])));
    let flips = DVec3::AXES.map(|axis| DVec3::ONE - 2.0 * axis).into_iter().chain([DVec3::NEG_ONE]);
    flips
        .reduce(|best, flip| if flip.dot(agreement) > best.dot(agreement) + NOISE { flip } else { best })
        .expect("four")
}

/// The rotation nearest to unit or zero `axes`. What zero axes leave open is taken from `present`.
fn nearest_rotation(mut axes: [DVec3; 3], present: DQuat) -> DQuat {
    for axis in 0..3 {
        if axes[axis] == DVec3::ZERO {
            axes[axis] = axes[(axis + 1) % 3].cross(axes[(axis + 2) % 3]).normalize_or_zero();
        }
    }
    let mut matrix = basis(axes);
    if matrix.determinant() < NOISE {
        let Some(axis) = (0..3).find(|&axis| axes[axis] != DVec3::ZERO) else { return present };
        return DQuat::from_rotation_arc(present * DVec3::AXES[axis], axes[axis]) * present;
    }
    // Newton's iteration for the polar decomposition; one round is enough without shear.
    for _ in 0..32 {
        let previous = matrix;
        matrix = (matrix + matrix.inverse().transpose()) * 0.5;
        if matrix.abs_diff_eq(previous, 1e-6) {
            break;
        }
    }
    DQuat::from_mat3(&matrix).normalize()
}

/// Both triples of degrees for `rotation`. In gimbal lock X and Z turn about one axis, and X keeps `present_x`.
fn euler_triples(rotation: DQuat, present_x: f64) -> [DVec3; 2] {
    let matrix = DMat3::from_quat(rotation);
    let cos_y = matrix.x_axis.x.hypot(matrix.x_axis.y);
    let y = (-matrix.x_axis.z).atan2(cos_y);
    let x = if cos_y < NOISE { present_x.to_radians() } else { matrix.y_axis.z.atan2(matrix.z_axis.z) };
    // Taking Z from what X leaves keeps the triple right however ill-conditioned X was.
    let turned_y = (matrix * DMat3::from_rotation_x(-x)).y_axis;
    let z = (-turned_y.x).atan2(turned_y.y);
    let [x, y, z] = [x, y, z].map(f64::to_degrees);
    [DVec3::new(x, y, z), DVec3::new(x + 180.0, 180.0 - y, z + 180.0)]
}

fn tidy_angle(degrees: f64, present: f32) -> f32 {
    tidy(degrees, present, NOISE.to_degrees() / 2.0)
}

fn tidy_scale(factor: f64, present: f32) -> f32 {
    tidy(factor, present, factor.abs() * NOISE / 2.0)
}

/// `present` or a round number where `value` is within `tolerance` of it, else `value`.
fn tidy(value: f64, present: f32, tolerance: f64) -> f32 {
    // Adding zero turns a negative zero into a plain one.
    let round = (value * 1e3).round() / 1e3 + 0.0;
    [f64::from(present), round].into_iter().find(|near| (near - value).abs() <= tolerance).unwrap_or(value) as f32
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    fn turned(x: f32, y: f32, z: f32) -> Transform {
        Transform::IDENTITY.with_rotation(vec3(x, y, z))
    }

    #[test]
    fn angles_apply_about_x_then_y_then_z() {
        let expected = Quat::from_xyzw(0.038135, 0.189308, 0.239298, 0.951549);
        assert!(turned(10.0, 20.0, 30.0).quat().abs_diff_eq(expected, 1e-6));
    }

    #[test]
    fn yaw_keeps_counting_past_the_poles_and_whole_turns() {
        let mut transform = Transform::IDENTITY;
        for step in 1..=30 {
            transform = transform.with_quat(turned(0.0, step as f32 * 15.0, 0.0).quat());
            assert_eq!(transform.rotation, vec3(0.0, step as f32 * 15.0, 0.0));
        }
    }

    #[test]
    fn a_half_turn_of_yaw_is_one_angle_and_no_mirror() {
        let split = Transform::IDENTITY.split(turned(0.0, 180.0, 0.0).matrix()).transform;
        assert_eq!((split.rotation.abs(), split.scale), (vec3(0.0, 180.0, 0.0), Vec3::ONE));
    }

    #[test]
    fn scaling_along_a_world_axis_leaves_the_rotation_alone() {
        let cube = turned(0.0, 90.0, 0.0);
        for factor in [2.0, -1.0, 0.0] {
            let split = cube.split(Affine3A::from_scale(vec3(factor, 1.0, 1.0)) * cube.matrix());
            assert_eq!(split.transform.rotation, cube.rotation);
            assert!(split.transform.scale.abs_diff_eq(vec3(1.0, 1.0, factor), 1e-6), "{split:?}");
        }
    }

    #[test]
    fn shear_is_reported_and_the_position_kept() {
        let cube = Transform { position: vec3(4.0, 2.0, 0.0), ..turned(0.0, 0.0, 45.0) };
        let split = cube.split(Affine3A::from_scale(vec3(0.5, 1.0, 1.0)) * cube.matrix());
        assert!(split.sheared);
        assert_eq!((split.transform.position, split.transform.rotation), (vec3(2.0, 2.0, 0.0), cube.rotation));
    }

    #[test]
    fn any_transform_survives_a_split_from_any_start() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = || {
            let mut angle = || if rng.bool() { rng.i32(-4..=4) as f32 * 90.0 } else { rng.f32() * 720.0 - 360.0 };
            let rotation = vec3(angle(), angle(), angle());
            let scale = [(); 3].map(|()| [1.0, -1.0, 0.0, 0.37, -2.5, 3.0][rng.usize(..6)]).into();
            Transform { position: vec3(rng.f32(), 2.0, -3.0), rotation, scale }
        };
        for _ in 0..3000 {
            let (start, goal) = (random(), random());
            let split = start.split(goal.matrix());
            assert!(!split.sheared && split.transform.matrix().abs_diff_eq(goal.matrix(), 1e-4), "{start:?} {goal:?}");
            assert_eq!(goal.split(goal.matrix()).transform, goal);
        }
    }
}
