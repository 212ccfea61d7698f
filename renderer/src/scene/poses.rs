//! Packs the poses of deformed instances as `pose.glsl` describes.

use glam::Mat4;
use maquette_snapshot::{Posed, Updates};

const NO_POSE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct ScenePoses {
    pub posed: Vec<Posed>,
    /// By draw slot, up to the last that has a pose.
    pub starts: Vec<u32>,
    pub records: Vec<[f32; 4]>,
    pub starts_changed: bool,
    pub records_changed: bool,
}

impl ScenePoses {
    pub fn apply(&mut self, updates: &Updates<Posed>) {
        if !super::changes(updates, self.posed.len()) {
            return;
        }
        // While a clip plays, only the numbers change, and `starts` may be as long as the scene.
        let layout = |posed: &Posed| (posed.slot, posed.pose.joints.len(), posed.pose.weights.len());
        let is_moved = updates.len as usize != self.posed.len()
            || updates.indices().zip(&updates.values).any(|(at, new)| layout(&self.posed[at as usize]) != layout(new));
        updates.apply(&mut self.posed);
        if is_moved {
            let slots = self.posed.iter().map(|posed| posed.slot as usize + 1).max();
            self.starts = vec![NO_POSE; slots.unwrap_or(0)];
        }
        self.starts_changed |= is_moved;
        self.records_changed = true;

        self.records.clear();
        for Posed { slot, pose } in &self.posed {
            let start = self.records.len();
            self.starts[*slot as usize] = start as u32;
            let morphs = pose.weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
            let [min, max] = pose.bounds;
            self.records.push(min.midpoint(max).extend(pose.joints.len() as f32).into());
            self.records.push(((max - min) / 2.0).extend(morphs.clone().count() as f32).into());
            for &joint in &pose.joints {
                self.records.extend(&Mat4::from(joint).transpose().to_cols_array_2d()[..3]);
            }
            self.records.extend(morphs.map(|(target, &weight)| [weight, target as f32, 0.0, 0.0]));
            self.records.resize(start + 2 + pose.joints.len() * 3 + pose.weights.len(), [0.0; 4]);
        }
    }
}
