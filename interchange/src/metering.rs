//! A light meter, for lights in physical units. Blender's 200 W lamp is 10,870 cd, where a new one of ours is 30.
//!
//! It measures the light that falls on a sample of the scene's triangles, with no shadows. The reading is the
//! illuminance that the brightest fifth of all that light exceeds. Counting by light and not by area makes a vast dark
//! floor matter as little as a lamp's own small shade.

use glam::Vec3;
use maquette_scene::components::{DirectionalLight, MeshRenderer, PointLight, SpotLight};
use maquette_scene::{Component, EntityId, Scene, SceneRead, Warning, WarningKind};

use crate::Opened;

/// What looks right at an exposure of zero: a new sun.
const RIGHT_LUX: f32 = 3.0;
/// From here on, even a mid grey is white.
const GLARING_LUX: f32 = 32.0;
/// A weaker lamp is never too bright, however near a wall it is. Blender's 5 W is just above it.
const STRONG_CANDELA: f32 = 250.0;
/// Every lamp burns out what it touches, so anything nearer counts as this far, in metres.
const NEAREST: f32 = 1.0;
/// The distance that a lamp is judged at if it shines on nothing.
const USUAL_DISTANCE: f32 = 3.0;

// These bound the work, whatever the scene holds.
const MOST_LIGHTS: usize = 32;
const MOST_MESHES: usize = 1024;
const MOST_TRIANGLES: usize = 16_384;
const MOST_PATCHES: usize = 65_536;

/// A light that may be too bright, as the meter sees it.
pub struct StrongLight {
    /// Its entity.
    pub entity: EntityId,
    /// The name of its component.
    pub component: &'static str,
    /// In lux or candela, by its brightest channel.
    pub intensity: f32,
    /// None for a sun.
    position: Option<Vec3>,
    direction: Vec3,
    range: f32,
    /// The cosine of the angle from its axis at which it ends.
    cone: f32,
}

impl StrongLight {
    /// In lux. Either side of a surface counts.
    fn on(&self, point: Vec3, normal: Vec3) -> f32 {
        let Some(position) = self.position else { return self.intensity * normal.dot(self.direction).abs() };
        let (way, distance) = (point - position).normalize_and_length();
        if way.dot(self.direction) < self.cone {
            return 0.0;
        }
        let fade = (1.0 - (distance / self.range).powi(4)).max(0.0);
        self.intensity * fade * normal.dot(way).abs() / distance.max(NEAREST).powi(2)
    }
}

/// The active lights that may be too bright at an exposure, the strongest first. The scene must be propagated.
pub fn strong_lights(scene: &Scene, exposure: f32) -> Vec<StrongLight> {
    let mut lights = Vec::new();
    let mut consider = |entity, component, intensity: f32, reach: Option<(f32, f32)>| {
        let least = if reach.is_some() { STRONG_CANDELA } else { GLARING_LUX };
        if intensity * exposure.exp2() > least && scene.inherited_flags(entity).active {
            let world = scene.world(entity);
            let position = reach.map(|_| world.translation.into());
            let direction = world.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Y);
            let (range, cone) = reach.unwrap_or_default();
            lights.push(StrongLight { entity, component, intensity, position, direction, range, cone });
        }
    };
    scene.for_each::<DirectionalLight>(|id, sun| {
        consider(id, DirectionalLight::NAME, sun.intensity * sun.color.max_element(), None);
    });
    scene.for_each::<PointLight>(|id, lamp| {
        consider(id, PointLight::NAME, lamp.intensity * lamp.color.max_element(), Some((lamp.range, -1.0)));
    });
    scene.for_each::<SpotLight>(|id, spot| {
        let cone = spot.outer_angle.to_radians().cos();
        consider(id, SpotLight::NAME, spot.intensity * spot.color.max_element(), Some((spot.range, cone)));
    });
    lights.sort_by(|a, b| b.intensity.total_cmp(&a.intensity).then(a.entity.slot().cmp(&b.entity.slot())));
    lights
}

/// The exposure that suits these lights, to half a stop, if they are too bright at the `present` one.
pub fn exposure_for(scene: &Scene, lights: &[StrongLight], present: f32) -> Option<f32> {
    let strongest = lights.first()?;
    let unmet = strongest.intensity / strongest.position.map_or(1.0, |_| USUAL_DISTANCE.powi(2));
    let lux = reading(sample_triangles(scene), &lights[..lights.len().min(MOST_LIGHTS)]).unwrap_or(unmet);
    (lux * present.exp2() > GLARING_LUX).then(|| ((RIGHT_LUX / lux).log2() * 2.0).round() / 2.0)
}

/// Gives a model's scene the exposure that its lights need and a sky to match, and says whether they needed one.
pub fn fit_model(scene: &mut Scene) -> bool {
    scene.propagate();
    let Some(exposure) = exposure_for(scene, &strong_lights(scene, 0.0), 0.0) else { return false };
    scene.set_environment(scene.environment().exposed_at(exposure)).expect("its numbers are kept within their limits");
    true
}

/// Does that for a model that is being opened, and tells of it.
pub(crate) fn fit_opened(opened: &mut Opened, path: &std::path::Path) {
    if fit_model(&mut opened.scene) {
        let (name, exposure) = (path.file_name().unwrap_or_default().display(), opened.scene.environment().exposure);
        let text = format!(
            "{name} has physical lights, so the environment was given an exposure of {exposure} stops, and a sky to match"
        );
        opened.warn(Warning::new(WarningKind::Exposure, text).in_file(path));
    }
}

/// A triangle in world space, and how many of the scene's it stands for.
type Sample = ([Vec3; 3], f32);

fn sample_triangles(scene: &Scene) -> Vec<Sample> {
    let mut drawn = Vec::new();
    scene.for_each::<MeshRenderer>(|id, renderer| drawn.push((id, renderer.mesh)));
    drawn.retain(|&(id, _)| scene.inherited_flags(id).active);
    let mesh_step = drawn.len().div_ceil(MOST_MESHES).max(1);
    let most_of_each = MOST_TRIANGLES / drawn.len().clamp(1, MOST_MESHES);

    let mut samples = Vec::new();
    for (id, mesh) in drawn.into_iter().step_by(mesh_step) {
        let Some(mesh) = scene.assets().mesh(mesh) else { continue };
        let (world, step) = (scene.world(id), mesh.triangle_count().div_ceil(most_of_each).max(1));
        for corners in mesh.triangles().step_by(step) {
            let corners = corners.map(|index| world.transform_point3(mesh.positions[index as usize]));
            samples.push((corners, (step * mesh_step) as f32));
        }
    }
    samples
}

/// In lux; none if no light falls on anything.
fn reading(mut pending: Vec<Sample>, lights: &[StrongLight]) -> Option<f32> {
    // Each is an illuminance, and the light that falls where it is so bright.
    let mut patches = Vec::new();
    let mut splits_left = MOST_PATCHES / 3;
    let mut next = 0;
    // Breadth first, so that running out of splits coarsens all triangles alike.
    while let Some(&([a, b, c], weight)) = pending.get(next) {
        next += 1;
        let middle = (a + b + c) / 3.0;
        let size = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let is_near = |lamp: Vec3| size > lamp.distance(middle).max(NEAREST) / 2.0;
        // The light on a triangle is only even if that is small beside its distance from every lamp.
        if splits_left > 0 && lights.iter().filter_map(|light| light.position).any(is_near) {
            splits_left -= 1;
            let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
            pending.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(|corners| (corners, weight)));
            continue;
        }
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        let lux: f32 = lights.iter().map(|light| light.on(middle, normal)).sum();
        let flux = lux * twice_area * weight;
        if flux.is_normal() {
            patches.push((lux, flux));
        }
    }

    patches.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut brightest_fifth = patches.iter().map(|&(_, flux)| flux).sum::<f32>() / 5.0;
    for (lux, flux) in patches {
        brightest_fifth -= flux;
        if brightest_fifth <= 0.0 {
            return Some(lux);
        }
    }
    None
}
