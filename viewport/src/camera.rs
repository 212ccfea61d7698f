//! A pose and a projection.
//!
//! Rays and projected points are worked out relative to the eye, never through an inverted matrix, so they stay exact
//! far from the origin.

use glam::{Affine3A, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::{AxisView, ViewError};

/// A half-line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Of length one.
    pub direction: Vec3,
}

impl Ray {
    /// The point `distance` metres along.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// How far along the ray meets a plane, if it does.
    pub fn hit_plane(&self, point: Vec3, normal: Vec3) -> Option<f32> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then_some(distance)
    }
}

/// How view space is flattened. The width follows from the image's aspect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f32,
        /// The distance of the near plane, above zero.
        near: f32,
        /// The distance of the far plane, which may be infinite.
        far: f32,
    },
    /// Things keep their size.
    Orthographic {
        /// The metres between the image's top and bottom.
        height: f32,
        /// The distance of the near plane. A negative one shows what is behind the eye.
        near: f32,
        /// The distance of the far plane.
        far: f32,
    },
}

impl Projection {
    /// The distance of the near plane.
    pub fn near(&self) -> f32 {
        let (Self::Perspective { near, .. } | Self::Orthographic { near, .. }) = *self;
        near
    }

    /// The distance of the far plane, which may be infinite.
    pub fn far(&self) -> f32 {
        let (Self::Perspective { far, .. } | Self::Orthographic { far, .. }) = *self;
        far
    }

    /// The metres between the image's top and bottom, `depth` metres before the eye.
    pub fn height_at(&self, depth: f32) -> f32 {
        match *self {
            Self::Perspective { fov, .. } => 2.0 * depth * (fov.to_radians() / 2.0).tan(),
            Self::Orthographic { height, .. } => height,
        }
    }

    /// The projection matrix for an image of `aspect`, width over height.
    pub fn clip_from_view(&self, aspect: f32) -> Mat4 {
        let zoom = 2.0 / self.height_at(1.0);
        let (z_axis, w_axis) = match *self {
            Self::Perspective { near, far, .. } => {
                let slope = near / (far - near);
                (Vec4::new(0.0, 0.0, slope, -1.0), Vec4::new(0.0, 0.0, near * (1.0 + slope), 0.0))
            }
            Self::Orthographic { near, far, .. } => {
                (Vec4::Z / (far - near), Vec4::new(0.0, 0.0, far / (far - near), 1.0))
            }
        };
        Mat4::from_cols(Vec4::X * zoom / aspect, Vec4::Y * -zoom, z_axis, w_axis)
    }

    /// The metres before the eye of what left `value` in the depth buffer.
    fn depth_of(&self, value: f32) -> f32 {
        match *self {
            Self::Perspective { near, far, .. } => {
                let slope = near / (far - near);
                near * (1.0 + slope) / (value + slope)
            }
            Self::Orthographic { near, far, .. } => far - value * (far - near),
        }
    }
}

/// Where the scene is seen from, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye, in world space.
    pub position: Vec3,
    /// Turns view space into world space.
    pub rotation: Quat,
    /// The lens.
    pub projection: Projection,
}

impl Default for Camera {
    fn default() -> Self {
        crate::CameraController::default().camera()
    }
}

impl Camera {
    /// A camera at `eye` that faces `target`. Looking along `up` is fine: the image's top is then towards −Z or +Z.
    pub fn looking_at(eye: Vec3, target: Vec3, up: Vec3, projection: Projection) -> Result<Self, ViewError> {
        Ok(Self { position: eye, rotation: rotation_facing(target - eye, up)?, projection })
    }

    /// The camera of an entity with this world transform, whose scale is ignored.
    pub fn from_world(world_from_view: Affine3A, projection: Projection) -> Self {
        let axes = world_from_view.matrix3;
        let rotation = rotation_facing((-axes.z_axis).into(), axes.y_axis.into()).unwrap_or(Quat::IDENTITY);
        Self { position: world_from_view.translation.into(), rotation, projection }
    }

    /// The direction that the camera faces.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The direction of the image's right edge.
    pub fn right(&self) -> Vec3 {
        self.rotation * Vec3::X
    }

    /// The direction of the image's top edge.
    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// Whether things keep their size with distance.
    pub fn is_orthographic(&self) -> bool {
        matches!(self.projection, Projection::Orthographic { .. })
    }

    /// The side that the camera looks from, if it looks along a world axis.
    pub fn side(&self) -> Option<AxisView> {
        AxisView::ALL.into_iter().find(|side| side.direction().dot(-self.forward()) > 0.99999)
    }

    /// How far before the eye `point` is, along [`forward`](Self::forward).
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.position).dot(self.forward())
    }

    /// The direction in which `point` is seen.
    pub fn direction_to(&self, point: Vec3) -> Vec3 {
        if self.is_orthographic() { self.forward() } else { (point - self.position).normalize_or(self.forward()) }
    }

    /// The camera's pose.
    pub fn world_from_view(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.rotation, self.position)
    }

    /// The view matrix.
    pub fn view_from_world(&self) -> Mat4 {
        let inverse = self.rotation.conjugate();
        Mat4::from_rotation_translation(inverse, inverse * -self.position)
    }

    /// The projection matrix for an image of `aspect`, width over height.
    pub fn clip_from_view(&self, aspect: f32) -> Mat4 {
        self.projection.clip_from_view(aspect)
    }

    /// The view and projection matrices in one.
    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        self.clip_from_view(aspect) * self.view_from_world()
    }

    /// The normalised device coordinates of `point`: the image spans −1 to 1 in x and y, and z is the depth buffer's
    /// value. `None` for a point that is not before the eye of a perspective camera.
    pub fn project(&self, point: Vec3, aspect: f32) -> Option<Vec3> {
        let in_view = self.rotation.conjugate() * (point - self.position);
        let clip = self.clip_from_view(aspect) * in_view.extend(1.0);
        let device = clip.truncate() / clip.w;
        (clip.w > 0.0 && device.is_finite()).then_some(device)
    }

    /// The inverse of [`project`](Self::project).
    pub fn unproject(&self, device: Vec3, aspect: f32) -> Vec3 {
        self.position + self.offset(device.truncate(), self.projection.depth_of(device.z), aspect)
    }

    /// The ray through a point of the image, in normalised device coordinates. It starts at the eye, or on the near
    /// plane if the camera is orthographic.
    pub fn ray(&self, device: Vec2, aspect: f32) -> Ray {
        match self.projection {
            Projection::Perspective { .. } => {
                Ray { origin: self.position, direction: self.offset(device, 1.0, aspect).normalize_or(self.forward()) }
            }
            Projection::Orthographic { near, .. } => {
                Ray { origin: self.position + self.offset(device, near, aspect), direction: self.forward() }
            }
        }
    }

    /// From the eye to what the image shows at `device`, `depth` metres ahead.
    pub(crate) fn offset(&self, device: Vec2, depth: f32, aspect: f32) -> Vec3 {
        let half_height = self.projection.height_at(depth) / 2.0;
        self.rotation * Vec3::new(device.x * half_height * aspect, -device.y * half_height, -depth)
    }
}

pub(crate) fn rotation_facing(direction: Vec3, up: Vec3) -> Result<Quat, ViewError> {
    if !direction.length().is_finite() || !up.is_finite() {
        return Err(ViewError::NotFinite("camera's eye, target and up"));
    }
    let back = (-direction).try_normalize().ok_or(ViewError::EyeAtTarget)?;
    let right = [up.normalize_or_zero(), Vec3::Y, Vec3::NEG_Z * back.y.signum()]
        .map(|up| up.cross(back))
        .into_iter()
        .find(|right| right.length() > 1e-6)
        .expect("no direction is parallel to both Y and Z")
        .normalize();
    Ok(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROJECTIONS: [Projection; 3] = [
        Projection::Perspective { fov: 45.0, near: 0.1, far: f32::INFINITY },
        Projection::Perspective { fov: 90.0, near: 0.5, far: 100.0 },
        Projection::Orthographic { height: 8.0, near: -20.0, far: 100.0 },
    ];

    #[test]
    fn depth_is_reversed_and_y_points_down() {
        for projection in PROJECTIONS {
            let camera = Camera { position: Vec3::ZERO, rotation: Quat::IDENTITY, projection };
            let depth_value = |depth: f32| camera.project(Vec3::NEG_Z * depth, 1.0).unwrap().z;
            assert!((depth_value(projection.near()) - 1.0).abs() < 1e-6);
            assert!(depth_value(projection.far().min(1e9)).abs() < 1e-6);
            let up_right = camera.project(Vec3::new(1.0, 1.0, -5.0), 1.0).unwrap();
            assert!(up_right.x > 0.0 && up_right.y < 0.0);
        }
    }

    #[test]
    fn matrices_rays_and_projected_points_agree() {
        for projection in PROJECTIONS {
            let camera = Camera::looking_at(Vec3::new(4.0, 3.0, 9.0), Vec3::Y, Vec3::Y, projection).unwrap();
            let point = Vec3::new(-1.0, 2.0, 0.5);
            let device = camera.project(point, 1.5).unwrap();
            assert!(camera.clip_from_world(1.5).project_point3(point).abs_diff_eq(device, 1e-5));
            assert!(camera.unproject(device, 1.5).abs_diff_eq(point, 1e-3));
            let ray = camera.ray(device.truncate(), 1.5);
            assert!(ray.at(ray.origin.distance(point)).abs_diff_eq(point, 1e-4));
        }
    }

    #[test]
    fn a_point_behind_the_eye_has_no_projection() {
        let camera = Camera::looking_at(Vec3::Z, Vec3::ZERO, Vec3::Y, PROJECTIONS[0]).unwrap();
        assert_eq!(camera.project(Vec3::Z * 2.0, 1.0), None);
    }

    #[test]
    fn looking_straight_down_keeps_x_to_the_right() {
        let camera = Camera::looking_at(Vec3::Y, Vec3::ZERO, Vec3::Y, PROJECTIONS[0]).unwrap();
        assert!(camera.right().abs_diff_eq(Vec3::X, 1e-6));
        assert!(camera.up().abs_diff_eq(Vec3::NEG_Z, 1e-6));
    }

    #[test]
    fn an_entitys_scale_does_not_reach_its_camera() {
        let rotation = Quat::from_rotation_y(1.0);
        let world = Affine3A::from_scale_rotation_translation(Vec3::new(2.0, 3.0, 0.5), rotation, Vec3::ONE);
        let camera = Camera::from_world(world, PROJECTIONS[0]);
        assert!(camera.rotation.abs_diff_eq(rotation, 1e-6));
        assert_eq!(camera.position, Vec3::ONE);
    }
}
