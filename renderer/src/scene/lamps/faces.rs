//! The faces of a lamp's shadow map: six for a cube, or one for a narrow cone.
//!
//! Each face sees a little more than its share, so that the filter never has to read across an edge. Everything is
//! relative to the lamp and nothing to the camera, which is what lets a map be kept. `lamp_shadows.glsl` reads them.

use glam::{Mat3, Mat4, Vec3, Vec4};
use maquette_assets::Aabb;
use maquette_snapshot::{Light, LightKind};

use crate::scene::lights::LONGEST_RANGE;

/// As `LAMP_NEAR` and `LAMP_BORDER` in `lamp_shadows.glsl`: in metres, and in texels.
const NEAR: f32 = 0.005;
const BORDER: f32 = 2.5;
/// Past this many radians from its axis, one face would stretch a cone's rim too far.
const WIDEST_CONE: f32 = 0.9;
const NARROWEST_CONE: f32 = 0.01;
/// From the middle of a cube's face to its corner, in radians.
const FACE_RADIUS: f32 = 0.96;
/// Shading steps off a surface before it reads the map, and so out of a cone. This over a face's texels is more than
/// that step, in radians or as a share of the cone.
const STEP_ROOM: f32 = 12.0;
/// A thing that holds a lamp within its box, and is no longer than this many metres, is taken for its bulb or torch.
const LARGEST_FIXTURE: f32 = 1.5;

/// A bit for each face.
pub(super) type FaceSet = u8;

/// All of a light that decides its shadow map. Its colour and strength do not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lamp {
    pub position: Vec3,
    pub range: f32,
    /// A spot light's axis, and the angle from there at which it ends.
    cone: Option<(Vec3, f32)>,
    own_slot: Option<u32>,
}

impl Lamp {
    /// None unless the light is a point or a spot that shines and casts shadows.
    pub fn of(light: &Light) -> Option<Self> {
        let (range, cone) = match light.kind {
            LightKind::Point { range } => (range, None),
            LightKind::Spot { range, outer_angle, .. } => (range, Some((light.direction, outer_angle))),
            _ => return None,
        };
        let shines = range > 0.0 && light.intensity * light.color.max_element() > 0.0 && light.position.is_finite();
        let lamp = Self { position: light.position, range: range.min(LONGEST_RANGE), cone, own_slot: light.own_slot };
        (light.cast_shadows && shines).then_some(lamp)
    }

    pub fn reach(&self) -> Aabb {
        Aabb { min: self.position - self.range, max: self.position + self.range }
    }

    pub fn distance_to(&self, bounds: Aabb) -> f32 {
        self.position.distance(self.position.max(bounds.min).min(bounds.max))
    }

    /// Whether an instance is the thing that the light comes out of, and so lets it through.
    pub fn is_fixture(&self, slot: u32, bounds: Aabb) -> bool {
        let is_small = (bounds.max - bounds.min).max_element() <= LARGEST_FIXTURE;
        self.own_slot == Some(slot) || (is_small && self.distance_to(bounds) == 0.0)
    }
}

/// How a lamp's faces look at the world.
#[derive(Clone, Debug)]
pub(super) struct Faces {
    pub lamp: Lamp,
    /// Along a face's side.
    pub texels: u32,
    /// A little over the tangent of the cone's angle if there is one face, and zero for a cube.
    pub cone_tangent: f32,
    /// Those that the light shines through.
    pub used: FaceSet,
    /// Half a face's side one metre out, with its border.
    spread: f32,
    /// To across, down and ahead.
    face_from_world: [Mat3; 6],
}

impl Faces {
    pub fn new(lamp: Lamp, texels: u32) -> Self {
        let spread = texels as f32 / (texels as f32 - 2.0 * BORDER);
        let room = STEP_ROOM / texels as f32;
        if let Some((axis, angle)) = lamp.cone.filter(|&(_, angle)| angle <= WIDEST_CONE) {
            let cone_tangent = angle.max(NARROWEST_CONE).tan() * (1.0 + room);
            let face_from_world = [face_along(axis); 6];
            return Self { lamp, texels, cone_tangent, used: 1, spread: spread * cone_tangent, face_from_world };
        }
        let axes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        let mut used = 0;
        for (face, ahead) in axes.into_iter().enumerate() {
            let is_lit = lamp.cone.is_none_or(|(axis, angle)| axis.angle_between(ahead) < angle + FACE_RADIUS + room);
            used |= FaceSet::from(is_lit) << face;
        }
        Self { lamp, texels, cone_tangent: 0.0, used, spread, face_from_world: axes.map(face_along) }
    }

    /// Those of `among` in which something within `bounds` may show.
    pub fn that_see(&self, bounds: Aabb, among: FaceSet) -> FaceSet {
        if self.lamp.distance_to(bounds) >= self.lamp.range {
            return 0;
        }
        let (center, half_size) = (bounds.center() - self.lamp.position, bounds.half_extents());
        let mut seeing = 0;
        for face in each_face(among) {
            let face_from_world = self.face_from_world[face];
            let (center, half_size) = (face_from_world * center, face_from_world.abs() * half_size);
            let aside = (center.abs() - half_size).truncate().max_element().max(0.0);
            seeing |= FaceSet::from(aside <= (center.z + half_size.z) * self.spread) << face;
        }
        seeing
    }

    /// The least that a texel can span at a distance from the lamp, in metres. That is in a face's corner.
    pub fn texel_at(&self, distance: f32) -> f32 {
        let ahead = distance / (1.0 + 2.0 * self.spread * self.spread).sqrt();
        2.0 * self.spread * ahead / self.texels as f32
    }

    /// For points that are given relative to the lamp. Depth is reversed and has no far plane, so it is as exact for
    /// a range of a kilometre as for one of a metre.
    pub fn clip_from_lamp(&self, face: usize) -> Mat4 {
        let clip_from_face = Mat4::from_cols(Vec4::X / self.spread, Vec4::Y / self.spread, Vec4::W, Vec4::Z * NEAR);
        clip_from_face * Mat4::from_mat3(self.face_from_world[face])
    }
}

pub(super) fn each_face(set: FaceSet) -> impl Iterator<Item = usize> {
    (0..6).filter(move |face| set >> face & 1 != 0)
}

/// As in `lamp_shadows.glsl`.
fn face_along(ahead: Vec3) -> Mat3 {
    let up = if ahead.y.abs() < 0.9 { Vec3::Y } else { Vec3::Z };
    let across = ahead.cross(up).normalize_or(Vec3::X);
    Mat3::from_cols(across, ahead.cross(across), ahead).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_sees_every_box_that_has_a_point_in_its_image() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = move || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        let mut unseen = 0;
        for round in 0..3000 {
            let cone = (round % 2 == 0).then(|| (point().normalize(), point().x.abs() * 1.5));
            let faces = Faces::new(Lamp { position: point(), range: 20.0, cone, own_slot: None }, 64);
            let inside = point() * 5.0;
            let seeing = faces.that_see(Aabb::around([inside, inside + point()]), faces.used);
            for face in each_face(faces.used) {
                let clip = faces.clip_from_lamp(face) * (inside - faces.lamp.position).extend(1.0);
                let is_seen = seeing >> face & 1 != 0;
                assert!(is_seen || clip.x.abs().max(clip.y.abs()) > clip.w, "round {round}, face {face}");
                unseen += usize::from(!is_seen);
            }
        }
        assert!(unseen > 6000, "only {unseen} faces were spared");
    }
}
