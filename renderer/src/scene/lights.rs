//! The scene's lights. One directional light is *the sun*: it is shaded directly and may have shadows. All the others
//! go through the clusters.

use glam::Vec3;
use maquette_assets::Aabb;
use maquette_snapshot::{Light, LightKind, Updates};

use super::lamps::Lamp;
use crate::records;

/// Lights a scene that has no light, from above and to the left of the default camera, which tells the faces of a box apart.
const DEFAULT_SUN: Light = Light::new(
    LightKind::Directional { cast_shadows: false, shadow_bias: 0.0, shadow_distance: 0.0, split_lambda: 0.0 },
    Vec3::ZERO,
    Vec3::new(0.168, -0.8, -0.576),
    Vec3::new(1.0, 0.95, 0.87),
    2.6,
);

/// Keeps the square of a range, and the clusters' depths, finite.
pub(super) const LONGEST_RANGE: f32 = 1e6;

pub(crate) struct SceneLights {
    pub all: Vec<Light>,
    /// The brightest directional light that casts shadows, or failing that the brightest.
    pub sun_index: Option<usize>,
    /// Holds all that the lights with a range reach.
    pub reach: Aabb,
    /// The point and spot lights that cast shadows, with their indices.
    pub lamps: Vec<(u32, Lamp)>,
}

impl Default for SceneLights {
    fn default() -> Self {
        Self { all: Vec::new(), sun_index: None, reach: Aabb::EMPTY, lamps: Vec::new() }
    }
}

impl SceneLights {
    pub fn apply(&mut self, updates: &Updates<Light>) {
        if !super::changes(updates, self.all.len()) {
            return;
        }
        updates.apply(&mut self.all);
        let (mut best, mut reach) = (None, Aabb::EMPTY);
        self.lamps.clear();
        for (index, light) in self.all.iter().enumerate() {
            self.lamps.extend(Lamp::of(light).map(|lamp| (index as u32, lamp)));
            match light.kind {
                LightKind::Directional { cast_shadows, .. } => {
                    let brightness = light.intensity * light.color.element_sum();
                    let rank = (cast_shadows && brightness > 0.0, brightness);
                    best = best.filter(|&(_, best)| best >= rank).or(Some((index, rank)));
                }
                LightKind::Point { range } | LightKind::Spot { range, .. } => {
                    let range = range.clamp(0.0, LONGEST_RANGE);
                    reach = reach.including(light.position - range).including(light.position + range);
                }
                _ => {}
            }
        }
        (self.sun_index, self.reach) = (best.map(|(index, _)| index), reach);
    }

    pub fn sun(&self) -> Option<&Light> {
        if self.all.is_empty() { Some(&DEFAULT_SUN) } else { self.sun_index.map(|index| &self.all[index]) }
    }

    pub fn need_clusters(&self) -> bool {
        self.all.len() > usize::from(self.sun_index.is_some())
    }
}

pub(super) fn record(light: &Light) -> records::Light {
    let bounded = |range: f32| range.clamp(1e-6, LONGEST_RANGE);
    let (range, cone_scale, cone_offset) = match light.kind {
        LightKind::Point { range } => (bounded(range), 0.0, 1.0),
        LightKind::Spot { range, inner_angle, outer_angle } => {
            let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-3);
            (bounded(range), scale, -outer_angle.cos() * scale)
        }
        _ => (0.0, 0.0, 1.0),
    };
    records::Light {
        position: light.position.into(),
        range,
        color: (light.color * light.intensity).into(),
        cone_scale,
        direction: light.direction.into(),
        cone_offset,
    }
}
