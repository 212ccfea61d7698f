//! How far points, edges and boxes are from the pointer on screen.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use maquette_assets::Aabb;
use maquette_viewport::Viewport;

/// A view, in a form in which projecting is quick. Its offsets are in logical pixels from the pointer.
pub(super) struct Aim {
    eye: Vec3,
    /// Gives metres to the right, down and ahead.
    view_from_world: Mat3,
    is_orthographic: bool,
    /// At a depth of one metre.
    pixels_per_meter: f32,
    /// The offset of the image's middle.
    middle: Vec2,
    near: f32,
}

/// Where something is, as seen from the pointer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub offset: Vec2,
    pub depth: f32,
}

/// A rectangle that covers a box on screen, and the box's least depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub min: Vec2,
    pub max: Vec2,
    pub depth: f32,
}

impl Footprint {
    /// From the pointer.
    pub fn distance(self) -> f32 {
        self.min.max(-self.max).max(Vec2::ZERO).length()
    }
}

impl Aim {
    pub fn new(viewport: &Viewport, at: Vec2) -> Self {
        let (camera, image) = (viewport.camera(), viewport.image_rect());
        Self {
            eye: camera.position,
            view_from_world: Mat3::from_cols(camera.right(), -camera.up(), camera.forward()).transpose(),
            is_orthographic: camera.is_orthographic(),
            pixels_per_meter: 1.0 / viewport.meters_per_point(1.0),
            middle: image.min.midpoint(image.max) - at,
            near: camera.projection.near(),
        }
    }

    fn in_view(&self, point: Vec3) -> Vec3 {
        self.view_from_world * (point - self.eye)
    }

    fn offset(&self, across: Vec2, depth: f32) -> Vec2 {
        self.middle + across * self.pixels_per_meter / if self.is_orthographic { 1.0 } else { depth }
    }

    /// `None` for a point that is not drawn, being behind the near plane.
    pub fn sight(&self, point: Vec3) -> Option<Sighting> {
        let seen = self.in_view(point);
        (seen.z >= self.near).then(|| Sighting { offset: self.offset(seen.xy(), seen.z), depth: seen.z })
    }

    pub fn footprint(&self, bounds: Aabb) -> Option<Footprint> {
        let center = self.in_view(bounds.center());
        let reach = self.view_from_world.abs() * bounds.half_extents();
        let (min, max) = (center - reach, center + reach);
        if max.z < self.near {
            return None;
        }
        // Each side is furthest out at one end of the depths.
        let depths = [min.z.max(self.near), max.z];
        let [least, most] = [min, max].map(|side| depths.map(|depth| self.offset(side.xy(), depth)));
        Some(Footprint { min: least[0].min(least[1]), max: most[0].max(most[1]), depth: depths[0] })
    }

    /// The point of an edge that looks nearest to the pointer.
    pub fn nearest_on_edge(&self, ends: [Vec3; 2]) -> Option<(Vec3, Sighting)> {
        let [start, end] = ends.map(|point| self.in_view(point));
        if start.z < self.near && end.z < self.near {
            return None;
        }
        // The shares of the edge between which it is beyond the near plane.
        let crossing = (self.near - start.z) / (end.z - start.z);
        let shares = [if start.z < self.near { crossing } else { 0.0 }, if end.z < self.near { crossing } else { 1.0 }];
        let [first, last] = shares.map(|share| start.lerp(end, share));
        let [from, to] = [first, last].map(|seen| self.offset(seen.xy(), seen.z));

        let span = to - from;
        let on_screen =
            if span == Vec2::ZERO { 0.0 } else { (-from.dot(span) / span.length_squared()).clamp(0.0, 1.0) };
        // Perspective gives the near half of an edge more of the screen than the far half.
        let in_space = match self.is_orthographic {
            true => on_screen,
            false => on_screen * first.z / (on_screen * first.z + (1.0 - on_screen) * last.z),
        };
        let share = shares[0] + (shares[1] - shares[0]) * in_space;
        let sighting = Sighting { offset: from + span * on_screen, depth: first.z + (last.z - first.z) * in_space };
        Some((point_along(ends, share), sighting))
    }
}

/// It keeps exactly whichever coordinates the two ends share.
pub(super) fn point_along([start, end]: [Vec3; 2], share: f32) -> Vec3 {
    if share >= 1.0 { end } else { start + (end - start) * share }
}
