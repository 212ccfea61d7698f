//! Keeps the scene's active lights in a table without gaps.

use foldhash::HashMap;
use maquette_scene::components::{DirectionalLight, PointLight, SpotLight};
use maquette_scene::{EntityId, Scene, SceneRead};
use maquette_snapshot::{Light, LightKind, Pending, Stamp, Updates};

use crate::look::forward;

/// An entity may have one light of each kind.
pub(crate) type EntityLights = [Option<Light>; 3];

/// An entity's slot and a place in its [`EntityLights`].
type Key = (u32, usize);

#[derive(Debug, Default)]
pub(crate) struct Lights {
    table: Vec<Light>,
    keys: Vec<Key>,
    by_key: HashMap<Key, usize>,
    pending: Pending,
}

impl Lights {
    pub fn set(&mut self, slot: u32, lights: EntityLights) {
        for (kind, light) in lights.into_iter().enumerate() {
            match light {
                Some(light) => self.insert((slot, kind), light),
                None => self.remove((slot, kind)),
            }
        }
    }

    fn insert(&mut self, key: Key, light: Light) {
        let index = *self.by_key.entry(key).or_insert_with(|| {
            self.table.push(light);
            self.keys.push(key);
            self.table.len() - 1
        });
        self.table[index] = light;
        self.pending.mark(index as u32);
    }

    fn remove(&mut self, key: Key) {
        let Some(index) = self.by_key.remove(&key) else { return };
        self.table.swap_remove(index);
        self.keys.swap_remove(index);
        if let Some(&moved) = self.keys.get(index) {
            self.by_key.insert(moved, index);
            self.pending.mark(index as u32);
        }
    }

    pub fn write(&mut self, stamp: Stamp, updates: &mut Updates<Light>) {
        self.pending.write(&self.table, stamp, updates);
    }
}

pub(crate) fn gather(scene: &Scene, id: EntityId) -> EntityLights {
    let placed = |kind, color, intensity| {
        let world = scene.world(id);
        Light { kind, position: world.translation.into(), direction: forward(&world), color, intensity }
    };
    [
        scene.get::<DirectionalLight>(id).map(|light| {
            let &DirectionalLight { cast_shadows, shadow_bias, shadow_distance, split_lambda, .. } = light;
            let kind = LightKind::Directional { cast_shadows, shadow_bias, shadow_distance, split_lambda };
            placed(kind, light.color, light.intensity)
        }),
        scene
            .get::<PointLight>(id)
            .map(|light| placed(LightKind::Point { range: light.range }, light.color, light.intensity)),
        scene.get::<SpotLight>(id).map(|light| {
            let outer_angle = light.outer_angle.to_radians();
            let inner_angle = light.inner_angle.to_radians().min(outer_angle);
            placed(LightKind::Spot { range: light.range, inner_angle, outer_angle }, light.color, light.intensity)
        }),
    ]
}
