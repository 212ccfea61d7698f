//! Cameras and lights as glTF's objects.

use glam::Vec3;
use maquette_scene::components::{Camera, DirectionalLight, PointLight, Projection, SpotLight};
use maquette_scene::{ComponentValue, EntityId, Scene};
use serde_json::{Value, json};

use super::glb::{number, numbers};
use super::within_unit;
use crate::model_nodes::{FAR, light_range};

pub fn lens(camera: &Camera) -> Value {
    let (near, far) = (camera.near.max(0.0), camera.far.max(f32::MIN_POSITIVE));
    let mut lens = json!({"znear": number(near)});
    // Reading gives this distance to a camera that has no far plane.
    if camera.projection == Projection::Orthographic || far != near + FAR {
        lens["zfar"] = number(far);
    }
    if camera.projection == Projection::Orthographic {
        lens["ymag"] = number(camera.ortho_height / 2.0);
        lens["xmag"] = number(camera.ortho_height / 2.0 * camera.aspect.unwrap_or(16.0 / 9.0));
        return json!({"type": "orthographic", "orthographic": lens});
    }
    lens["yfov"] = number(camera.fov.to_radians());
    if let Some(aspect) = camera.aspect {
        lens["aspectRatio"] = number(aspect);
    }
    json!({"type": "perspective", "perspective": lens})
}

pub fn lights(scene: &Scene, id: EntityId) -> impl Iterator<Item = Value> {
    [scene.get(id).map(sun), scene.get(id).map(point), scene.get(id).map(spot)].into_iter().flatten()
}

/// The light that a component is, if it is one.
pub fn light(value: &ComponentValue) -> Option<Value> {
    value.get().map(sun).or_else(|| value.get().map(point)).or_else(|| value.get().map(spot))
}

fn sun(sun: &DirectionalLight) -> Value {
    any_light("directional", sun.color, sun.intensity, None)
}

fn point(point: &PointLight) -> Value {
    any_light("point", point.color, point.intensity, Some(point.range))
}

fn spot(spot: &SpotLight) -> Value {
    let mut light = any_light("spot", spot.color, spot.intensity, Some(spot.range));
    // The inner cone must be strictly inside the outer, and that within a right angle.
    let outer = spot.outer_angle.to_radians().clamp(1e-4, std::f32::consts::FRAC_PI_2.next_down());
    let inner = spot.inner_angle.to_radians().min(outer.next_down());
    light["spot"] = json!({"innerConeAngle": number(inner), "outerConeAngle": number(outer)});
    light
}

fn any_light(kind: &str, color: Vec3, intensity: f32, range: Option<f32>) -> Value {
    let (color, peak) = within_unit(color);
    let mut light = json!({"type": kind, "color": numbers(color.to_array()), "intensity": number(intensity * peak)});
    // Reading gives this range to a light that has none.
    if let Some(range) = range.filter(|range| *range != light_range(intensity)) {
        light["range"] = number(range.max(1e-6));
    }
    light
}
