//! What the place tool would replace, and the box by which it shows that.

use glam::{BVec3, Vec3};
use maquette_assets::Aabb;
use maquette_scene::{SceneRead, Uuid};
use maquette_viewport::Ray;

use crate::{Sketch, ToolContext};

const COLOR: [u8; 4] = [255, 200, 80, 255];

pub(super) struct Replacement {
    pub entities: Vec<Uuid>,
    /// Of the one under the pointer.
    bounds: Aabb,
    label: String,
}

impl Replacement {
    /// The prop along a ray or, if that is among the `selected`, all of those.
    pub fn along(ray: Ray, selected: &[Uuid], context: &mut ToolContext<'_>) -> Option<Self> {
        let hit = context.surface_along(ray, |_| false)?.entity?;
        let scene = context.scene();
        if !context.session.followers.extractor().is_pickable(scene, hit) {
            return None;
        }
        let upwards = || std::iter::once(hit).chain(scene.ancestors(hit));
        let chosen = upwards().find(|&id| selected.contains(&scene.uuid(id)));
        // The innermost group, since the outermost may be a whole room.
        let prop = scene.instance_of(hit).or_else(|| upwards().find(|&id| scene.flags(id).group)).unwrap_or(hit);
        let target = chosen.unwrap_or(prop);

        let mut entities = if chosen.is_some() { selected.to_vec() } else { vec![scene.uuid(target)] };
        entities.retain(|&uuid| scene.find(uuid).is_some());
        let label = match entities.len() {
            1 => format!("Replace {}", scene.name(target)),
            count => format!("Replace {} and {} more", scene.name(target), count - 1),
        };
        Some(Self { entities, bounds: context.drawn_bounds(target)?, label })
    }

    pub fn draw(&self, sketch: &mut Sketch<'_>) {
        let Aabb { min, max } = self.bounds;
        let corner = |bits: u8| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min);
        // An edge joins two corners that differ along one axis.
        for from in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| from & axis == 0) {
                sketch.line(&[corner(from), corner(from | axis)], COLOR);
            }
        }
        sketch.label(self.bounds.center().with_y(max.y), self.label.clone());
    }
}
