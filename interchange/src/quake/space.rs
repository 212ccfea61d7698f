//! From a map's space, in which Z is up and a unit is about an inch, to ours.

use glam::{DVec3, EulerRot, Quat, Vec3, dvec3};
use maquette_scene::Transform;

use super::keys::NumberKeys;
use super::parse::{MapEntity, MapFile};
use crate::error::{Read, refuse};

/// The key of `worldspawn` by which a map says its own scale.
const SCALE_KEY: &str = "_units_per_metre";

#[derive(Clone, Copy)]
pub struct MapSpace {
    pub units_per_metre: f64,
}

impl MapSpace {
    /// At the scale that was asked for, or else at the map's own, or else at that which most engines' importers use.
    pub fn of(map: &MapFile<'_>, asked_for: Option<f64>) -> Read<Self> {
        let world = map.world().filter(|world| world.get(SCALE_KEY).is_some());
        let own = world.map(|world| world.number(SCALE_KEY).unwrap_or(f64::NAN));
        let units_per_metre = asked_for.or(own).unwrap_or(32.0);
        if !(0.001..=1_000_000.0).contains(&units_per_metre) {
            let what = if asked_for.is_some() { "units_per_metre" } else { SCALE_KEY };
            refuse!("{what} must be a number from 0.001 to 1000000");
        }
        Ok(Self { units_per_metre })
    }

    pub fn point(self, point: DVec3) -> DVec3 {
        direction(point) / self.units_per_metre
    }

    /// Where an entity stands, if it says.
    pub fn origin_of(self, entity: &MapEntity<'_>) -> Option<Vec3> {
        Some(self.point(entity.numbers("origin")?.into()).as_vec3())
    }
}

pub fn direction(along: DVec3) -> DVec3 {
    dvec3(along.x, along.z, 0.0 - along.y)
}

/// The rotation that turns an entity's -Z to face as Quake's angles say. `yaw` is from the map's +X towards its +Y.
pub fn facing(yaw: f64, pitch_up: f64, roll: f64) -> Vec3 {
    let [yaw, pitch, roll] = [yaw - 90.0, pitch_up + 0.0, 0.0 - roll].map(|angle| angle as f32);
    if roll == 0.0 {
        // Then our order of turns is Quake's, and the numbers stay round.
        return Vec3::new(pitch, yaw, 0.0);
    }
    let rotation = Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians());
    Transform::IDENTITY.with_quat(rotation).rotation
}

/// The rotation of a point entity other than a light.
pub fn rotation_of(keys: &mut NumberKeys<'_>) -> Vec3 {
    if let Some([pitch_down, yaw, roll]) = keys.three("angles").or_else(|| keys.three("mangle")) {
        return facing(yaw, -pitch_down, roll);
    }
    // Some maps have three numbers here, of which Quake takes the first.
    let first_of_three = keys.entity.numbers("angle").map(|[yaw, _, _]| yaw);
    // Two angles are code for up and down.
    match first_of_three.or_else(|| keys.one("angle")).unwrap_or(0.0) {
        -1.0 => facing(0.0, 90.0, 0.0),
        -2.0 => facing(0.0, -90.0, 0.0),
        yaw => facing(yaw, 0.0, 0.0),
    }
}
