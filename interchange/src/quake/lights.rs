//! Quake's lights as ours. They are baked, and fade in a straight line, so these are only a likeness of them.

use glam::Vec3;
use maquette_scene::components::{DirectionalLight, PointLight, SpotLight};
use maquette_scene::{ComponentValue, SceneError};

use super::keys::NumberKeys;
use super::parse::MapEntity;
use super::space::{MapSpace, facing};

/// The lux that Quake's full brightness of 255 stands for. It is that of our default sun.
const FULL_LUX: f64 = 3.0;

pub struct Light {
    pub component: ComponentValue,
    pub rotation: Vec3,
}

pub fn is_light(entity: &MapEntity<'_>) -> bool {
    entity.class() == "light" || entity.class().starts_with("light_")
}

/// The light that an entity gives, unless it takes light away. `to_target` leads to the entity that it is aimed at.
pub fn light_of(
    keys: &mut NumberKeys<'_>,
    to_target: Option<Vec3>,
    space: MapSpace,
) -> Result<Option<Light>, SceneError> {
    let (half_life_color, half_life_brightness) = half_life_light(keys).unzip();
    let brightness = keys.one("light").or(half_life_brightness).unwrap_or(300.0);
    if brightness <= 0.0 {
        return Ok(None);
    }
    let color = linear_color(color_in(keys, "_color").or(half_life_color));

    let by_angles = keys.three("mangle").map(|[yaw, pitch, _]| facing(yaw, pitch, 0.0));
    let aim = to_target.and_then(Vec3::try_normalize).map(looking_along).or(by_angles);
    if keys.one("_sun") == Some(1.0) {
        return sun(brightness, color, aim).map(Some);
    }

    // It loses `wait` for each unit that it goes. Ours is as bright as it half way out.
    let fade = keys.one("wait").filter(|&wait| wait > 1e-3).unwrap_or(1.0);
    let range = brightness / fade / space.units_per_metre;
    let intensity = (FULL_LUX * brightness / 2.0 / 255.0 * (range / 2.0).powi(2)) as f32;
    let range = range as f32;

    let Some(rotation) = aim else {
        let mut light = PointLight::default();
        (light.color, light.intensity, light.range) = (color, intensity, range);
        return Ok(Some(Light { component: ComponentValue::new(light)?, rotation: Vec3::ZERO }));
    };
    let half_of = |cone: f64| (cone / 2.0).clamp(0.0, 90.0) as f32;
    let cone = keys.one("angle").filter(|&cone| cone > 0.0).unwrap_or(40.0);
    let mut light = SpotLight::default();
    (light.color, light.intensity, light.range) = (color, intensity, range);
    light.outer_angle = half_of(cone);
    light.inner_angle = half_of(keys.one("_softangle").unwrap_or(cone));
    Ok(Some(Light { component: ComponentValue::new(light)?, rotation }))
}

/// Half-Life's `_light` is a colour and a brightness, or either alone.
fn half_life_light(keys: &mut NumberKeys<'_>) -> Option<([f64; 3], f64)> {
    const KEY: &str = "_light";
    let both = keys.entity.numbers(KEY).map(|[r, g, b, brightness]| ([r, g, b], brightness));
    let color_alone = keys.entity.numbers(KEY).map(|color| (color, 255.0));
    let brightness_alone = keys.entity.number(KEY).map(|brightness| ([1.0; 3], brightness));
    keys.expect(KEY, both.or(color_alone).or(brightness_alone), "one, three or four numbers")
}

fn color_in(keys: &mut NumberKeys<'_>, key: &str) -> Option<[f64; 3]> {
    let is_color = |channels: &[f64; 3]| channels.iter().all(|channel| (0.0..=255.0).contains(channel));
    keys.expect(key, keys.entity.numbers(key).filter(is_color), "three numbers from 0 to 255")
}

/// The sun that the keys of `worldspawn` ask for, if any.
pub fn sun_of(world: &mut NumberKeys<'_>) -> Result<Option<Light>, SceneError> {
    let Some(brightness) = world.one("_sunlight").filter(|&brightness| brightness > 0.0) else { return Ok(None) };
    let angles = world.three("_sunlight_mangle").or_else(|| world.three("_sun_mangle"));
    let aim = angles.map(|[yaw, pitch, _]| facing(yaw, pitch, 0.0));
    sun(brightness, linear_color(color_in(world, "_sunlight_color")), aim).map(Some)
}

fn sun(brightness: f64, color: Vec3, aim: Option<Vec3>) -> Result<Light, SceneError> {
    let mut light = DirectionalLight::default();
    light.color = color;
    light.intensity = (FULL_LUX * brightness / 255.0) as f32;
    Ok(Light { component: ComponentValue::new(light)?, rotation: aim.unwrap_or(facing(0.0, -90.0, 0.0)) })
}

fn looking_along(direction: Vec3) -> Vec3 {
    let yaw = (-direction.z).atan2(direction.x).to_degrees();
    facing(yaw.into(), direction.y.clamp(-1.0, 1.0).asin().to_degrees().into(), 0.0)
}

/// A colour is sRGB, from 0 to 1 or to 255.
fn linear_color(given: Option<[f64; 3]>) -> Vec3 {
    let Some(channels) = given else { return Vec3::ONE };
    let full = if channels.iter().any(|&channel| channel > 1.0) { 255.0 } else { 1.0 };
    Vec3::from_array(channels.map(|channel| (channel / full).clamp(0.0, 1.0).powf(2.2) as f32))
}
