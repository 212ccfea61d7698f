//! Where the rendered image sits in the window, and what is under the pointer.
//!
//! The image's corner and size are rounded to whole physical pixels once, and every conversion uses those, so a click
//! lands on the pixel that is shown at any scale factor. Two counters let late answers about the image be checked: the
//! *generation* follows the placement, and the *camera revision* follows the camera.

use glam::{Mat4, UVec2, Vec2, Vec3};

use crate::{Camera, Ray, Rejection, ViewError};

/// The most physical pixels that the image may have on a side.
pub const MAX_EXTENT: u32 = 16_384;

/// A rectangle in window space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The top left corner, which is inside.
    pub min: Vec2,
    /// The bottom right corner, which is outside.
    pub max: Vec2,
}

impl Rect {
    /// Whether `point` is inside.
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }
}

/// The part of the window that the viewport is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The top left corner, in points.
    pub origin: Vec2,
    /// The width and height, in points. Either may be zero.
    pub size: Vec2,
    /// Physical pixels to a point.
    pub scale_factor: f32,
    /// The image's width over its height, if it should be letterboxed to one.
    pub aspect: Option<f32>,
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Placement {
    fn default() -> Self {
        Self::sized(1280.0, 720.0)
    }
}

impl Placement {
    /// At the window's corner, with a scale factor of one and no letterbox.
    pub fn sized(width: f32, height: f32) -> Self {
        Self {
            origin: Vec2::ZERO,
            size: Vec2::new(width, height),
            scale_factor: 1.0,
            aspect: None,
            _non_exhaustive: (),
        }
    }

    fn validate(&self) -> Result<(), ViewError> {
        if !self.origin.is_finite() || !self.size.is_finite() {
            return Err(ViewError::NotFinite("viewport's origin and size"));
        }
        if self.size.min_element() < 0.0 {
            return Err(ViewError::NegativeSize);
        }
        check_positive("scale factor", self.scale_factor)?;
        check_positive("aspect", self.aspect.unwrap_or(1.0))?;
        if (self.size.max_element() * self.scale_factor).round() > MAX_EXTENT as f32 {
            return Err(ViewError::TooLarge);
        }
        Ok(())
    }

    /// The image's corner in the window and its size, in whole physical pixels.
    fn image(&self) -> (Vec2, Vec2) {
        let whole = (self.size * self.scale_factor).round();
        let fitted =
            self.aspect.map_or(whole, |aspect| whole.min(Vec2::new(whole.y * aspect, whole.x / aspect).round()));
        ((self.origin * self.scale_factor).round() + ((whole - fitted) / 2.0).floor(), fitted)
    }
}

pub(crate) fn check_positive(what: &'static str, value: f32) -> Result<(), ViewError> {
    match value {
        _ if !value.is_finite() => Err(ViewError::NotFinite(what)),
        ..=0.0 => Err(ViewError::NotPositive(what)),
        _ => Ok(()),
    }
}

/// A camera and the place where its image is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    placement: Placement,
    camera: Camera,
    generation: u64,
    camera_revision: u64,
}

impl Viewport {
    /// The part of the window that the viewport has.
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// Moves or resizes the viewport, which starts a new generation if anything differs.
    pub fn set_placement(&mut self, placement: Placement) -> Result<(), ViewError> {
        placement.validate()?;
        self.generation += u64::from(placement != self.placement);
        self.placement = placement;
        Ok(())
    }

    /// The camera that the image is seen through.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Changes the camera, which starts a new camera revision if anything differs.
    pub fn set_camera(&mut self, camera: Camera) {
        self.camera_revision += u64::from(camera != self.camera);
        self.camera = camera;
    }

    /// Counts changes of placement.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Counts changes of the camera's pose and projection.
    pub fn camera_revision(&self) -> u64 {
        self.camera_revision
    }

    /// Physical pixels to a point.
    pub fn scale_factor(&self) -> f32 {
        self.placement.scale_factor
    }

    /// The image's size in physical pixels, without letterbox bars.
    pub fn extent(&self) -> UVec2 {
        self.placement.image().1.as_uvec2()
    }

    /// Whether there is nothing to draw into.
    pub fn is_empty(&self) -> bool {
        self.extent().min_element() == 0
    }

    /// The image's width over its height. Finite and above zero, even if the image is empty.
    pub fn aspect(&self) -> f32 {
        let size = self.divisor();
        size.x / size.y
    }

    /// Where the image is shown in the window.
    pub fn image_rect(&self) -> Rect {
        Rect { min: self.window_from_image(Vec2::ZERO), max: self.window_from_image(self.extent().as_vec2()) }
    }

    /// The view and projection matrices in one.
    pub fn clip_from_world(&self) -> Mat4 {
        self.camera.clip_from_world(self.aspect())
    }

    /// A window position in physical pixels from the image's corner. It need not be in the image.
    pub fn image_from_window(&self, at: Vec2) -> Vec2 {
        at * self.scale_factor() - self.placement.image().0
    }

    /// The inverse of [`image_from_window`](Self::image_from_window).
    pub fn window_from_image(&self, at: Vec2) -> Vec2 {
        (at + self.placement.image().0) / self.scale_factor()
    }

    /// The pixel under a window position.
    pub fn pixel_at(&self, at: Vec2) -> Result<UVec2, Rejection> {
        if self.is_empty() {
            return Err(Rejection::Empty);
        }
        let Placement { origin, size, aspect, .. } = self.placement;
        if !(Rect { min: origin, max: origin + size }).contains(at) {
            return Err(Rejection::Outside);
        }
        let in_image = self.image_from_window(at);
        match (Rect { min: Vec2::ZERO, max: self.extent().as_vec2() }).contains(in_image) {
            true => Ok(in_image.as_uvec2()),
            false if aspect.is_some() => Err(Rejection::Letterbox),
            false => Err(Rejection::Outside),
        }
    }

    /// [`pixel_at`](Self::pixel_at) for a position that was taken during `generation`.
    pub fn pixel_at_generation(&self, at: Vec2, generation: u64) -> Result<UVec2, Rejection> {
        if generation == self.generation { self.pixel_at(at) } else { Err(Rejection::StaleGeneration) }
    }

    /// The pixels between two opposite corners in the window, cut to the image, as the first pixel and one past the
    /// last. `None` if there are none.
    pub fn pixels_between(&self, a: Vec2, b: Vec2) -> Option<(UVec2, UVec2)> {
        let min = self.image_from_window(a.min(b)).floor().as_uvec2();
        let max = (self.image_from_window(a.max(b)).floor() + 1.0).as_uvec2().min(self.extent());
        min.cmplt(max).all().then_some((min, max))
    }

    /// The ray under a window position, which need not be in the image.
    pub fn ray(&self, at: Vec2) -> Ray {
        self.camera.ray(self.device_from_window(at), self.aspect())
    }

    /// The window position of a world point, which need not be in the image. `None` behind a perspective camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let device = self.camera.project(point, self.aspect())?.truncate();
        Some(self.window_from_image((device + 1.0) / 2.0 * self.divisor()))
    }

    /// The world point that left `depth_value` in the depth buffer at the centre of `pixel`.
    pub fn unproject_pixel(&self, pixel: UVec2, depth_value: f32) -> Vec3 {
        let device = self.device_from_image(pixel.as_vec2() + 0.5);
        self.camera.unproject(device.extend(depth_value), self.aspect())
    }

    /// From the eye to what is shown at a window position, `depth` metres ahead. Unlike a world position, this is as
    /// exact far from the origin as near it.
    pub fn offset_from_eye(&self, at: Vec2, depth: f32) -> Vec3 {
        self.camera.offset(self.device_from_window(at), depth, self.aspect())
    }

    /// The length that spans one point on screen, `depth` metres before the eye.
    pub fn meters_per_point(&self, depth: f32) -> f32 {
        self.camera.projection.height_at(depth) * self.scale_factor() / self.divisor().y
    }

    fn device_from_window(&self, at: Vec2) -> Vec2 {
        self.device_from_image(self.image_from_window(at))
    }

    fn device_from_image(&self, at: Vec2) -> Vec2 {
        at / self.divisor() * 2.0 - 1.0
    }

    /// The extent, kept from zero.
    fn divisor(&self) -> Vec2 {
        self.placement.image().1.max(Vec2::ONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(placement: Placement) -> Viewport {
        let mut viewport = Viewport::default();
        viewport.set_placement(placement).unwrap();
        viewport
    }

    #[test]
    fn every_pixel_is_found_at_fractional_scale_factors() {
        for scale_factor in [1.0, 1.25, 1.5, 1.75, 2.0] {
            let origin = Vec2::new(13.0, 7.0);
            let viewport = placed(Placement { origin, scale_factor, ..Placement::sized(40.0, 24.0) });
            assert_eq!(viewport.extent(), (Vec2::new(40.0, 24.0) * scale_factor).as_uvec2());
            for x in 1..viewport.extent().x - 1 {
                let at = viewport.window_from_image(Vec2::new(x as f32 + 0.5, 3.5));
                assert_eq!(viewport.pixel_at(at), Ok(UVec2::new(x, 3)));
            }
        }
    }

    #[test]
    fn positions_off_the_image_are_rejected_with_the_reason() {
        let origin = Vec2::new(100.0, 50.0);
        let viewport = placed(Placement { origin, aspect: Some(1.0), ..Placement::sized(400.0, 200.0) });
        assert_eq!(viewport.extent(), UVec2::splat(200));
        assert_eq!(viewport.pixel_at(Vec2::new(200.0, 50.0)), Ok(UVec2::ZERO));
        assert_eq!(viewport.pixel_at(Vec2::new(199.5, 50.0)), Err(Rejection::Letterbox));
        assert_eq!(viewport.pixel_at(Vec2::new(400.0, 60.0)), Err(Rejection::Letterbox));
        assert_eq!(viewport.pixel_at(Vec2::new(300.0, 250.0)), Err(Rejection::Outside));
        assert_eq!(viewport.pixel_at(Vec2::NAN), Err(Rejection::Outside));
        assert_eq!(viewport.pixel_at_generation(Vec2::new(300.0, 60.0), 0), Err(Rejection::StaleGeneration));
    }

    #[test]
    fn an_empty_viewport_has_no_pixels_and_finite_matrices() {
        for width in [0.0, 1280.0] {
            let viewport = placed(Placement::sized(width, 0.0));
            assert_eq!(viewport.pixel_at(Vec2::ZERO), Err(Rejection::Empty));
            assert!(viewport.clip_from_world().is_finite());
        }
    }

    #[test]
    fn a_bad_placement_changes_nothing() {
        let mut viewport = Viewport::default();
        for (placement, error) in [
            (Placement::sized(-1.0, 1.0), ViewError::NegativeSize),
            (Placement::sized(1e6, 1.0), ViewError::TooLarge),
            (Placement { scale_factor: 0.0, ..Placement::default() }, ViewError::NotPositive("scale factor")),
            (Placement { aspect: Some(f32::NAN), ..Placement::default() }, ViewError::NotFinite("aspect")),
        ] {
            assert_eq!(viewport.set_placement(placement), Err(error));
        }
        assert_eq!(viewport, Viewport::default());
    }

    #[test]
    fn counters_move_only_on_a_real_change() {
        let mut viewport = placed(Placement::default());
        viewport.set_camera(Camera::default());
        assert_eq!((viewport.generation(), viewport.camera_revision()), (0, 0));
        viewport.set_placement(Placement::sized(10.0, 10.0)).unwrap();
        viewport.set_camera(Camera { position: Vec3::ONE, ..Camera::default() });
        assert_eq!((viewport.generation(), viewport.camera_revision()), (1, 1));
    }

    #[test]
    fn a_rectangle_covers_the_same_pixels_from_any_corner() {
        let viewport = placed(Placement::sized(300.0, 200.0));
        let (a, b) = (Vec2::new(400.0, 100.0), Vec2::new(100.0, -20.0));
        assert_eq!(viewport.pixels_between(a, b), Some((UVec2::new(100, 0), UVec2::new(300, 101))));
        assert_eq!(viewport.pixels_between(b, a), viewport.pixels_between(a, b));
        assert_eq!(viewport.pixels_between(Vec2::splat(-9.0), Vec2::splat(-2.0)), None);
    }

    #[test]
    fn the_ray_under_a_projected_point_passes_through_it() {
        let origin = Vec2::new(31.0, 17.0);
        let viewport = placed(Placement { origin, scale_factor: 1.5, aspect: Some(1.2), ..Placement::default() });
        let point = Vec3::new(1.0, 0.5, -2.0);
        let ray = viewport.ray(viewport.project(point).unwrap());
        assert!(ray.at(ray.origin.distance(point)).abs_diff_eq(point, 1e-4));
    }
}
