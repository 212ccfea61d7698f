//! The view and projection matrices of a scene's camera.

use glam::{Affine3A, Mat4};
use maquette_scene::components::{self, Camera};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_viewport::Projection;

/// What an entity's [`Camera`] sees. The entity's scale is ignored.
///
/// ```
/// use glam::Vec3;
/// use maquette_runtime::CameraView;
/// use maquette_scene::{Place, Scene, Transform, components::Camera};
///
/// let mut scene = Scene::new();
/// let eye = scene.create_at(Place::ROOT, "Eye", Transform::at(Vec3::Z * 5.0))?;
/// scene.insert(eye, Camera::default())?;
/// scene.propagate();
///
/// let view = CameraView::of(&scene, eye).expect("it has a camera");
/// assert_eq!(view.view_from_world().transform_point3(Vec3::ZERO), Vec3::NEG_Z * 5.0);
/// let clip_from_world = view.clip_from_view(16.0 / 9.0) * view.view_from_world();
/// # Ok::<(), maquette_scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraView {
    /// Its pose and its lens, which also give rays and projected points.
    pub camera: maquette_viewport::Camera,
    /// Width over height, if the camera insists on one.
    pub aspect: Option<f32>,
}

impl CameraView {
    /// The view as of the last propagation; none if the entity is dead or has no camera.
    pub fn of(scene: &Scene, id: EntityId) -> Option<Self> {
        let lens = scene.get::<Camera>(id)?;
        Some(Self::new(lens, scene.world(id)))
    }

    /// The view of a camera at any world matrix, such as one [between two steps](crate::Interpolator::world).
    pub fn new(lens: &Camera, world_from_camera: Affine3A) -> Self {
        let &Camera { fov, ortho_height: height, near, far, aspect, .. } = lens;
        let projection = match lens.projection {
            components::Projection::Orthographic => Projection::Orthographic { height, near, far },
            _ => Projection::Perspective { fov, near, far },
        };
        Self { camera: maquette_viewport::Camera::from_world(world_from_camera, projection), aspect }
    }

    /// The view matrix. View space looks along −Z, with +Y up.
    pub fn view_from_world(&self) -> Mat4 {
        self.camera.view_from_world()
    }

    /// The projection matrix for an image of `image_aspect`, width over height, unless the camera has its own.
    /// Clip space is Vulkan's, with +Y down, and depth runs from 1 at the near plane to 0 at the far one.
    pub fn clip_from_view(&self, image_aspect: f32) -> Mat4 {
        self.camera.clip_from_view(self.aspect.unwrap_or(image_aspect))
    }
}
