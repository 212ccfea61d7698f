//! Brushes, which collide with no component of physics.

use glam::{DVec3, Vec3};
use maquette_assets::AssetId;
use maquette_physics::{Filter, Physics};
use maquette_runtime::Mode;
use maquette_scene::brush::BrushSolid;
use maquette_scene::components::{Brush, RigidBody};
use maquette_scene::{EntityId, Place, Transform};

use crate::{Level, assert_near, at};

impl Level {
    /// A cube of side 2 whose least corner is at the entity.
    fn brush(&mut self, place: Place, transform: Transform) -> EntityId {
        let (_, brush) =
            Brush::placed(BrushSolid::cuboid(DVec3::ZERO, DVec3::splat(2.0), AssetId::GRID_MATERIAL).unwrap());
        let id = self.scene.create_at(place, "Brush", transform).unwrap();
        self.scene.insert(id, brush).unwrap();
        id
    }
}

#[test]
fn a_brush_is_met_where_it_is_drawn_though_it_is_mirrored_or_sheared() {
    let parents = [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0), Vec3::new(3.0, 1.0, 1.0)];
    for scale in parents {
        let mut level = Level::empty();
        let parent = level.scene.create_at(Place::ROOT, "Parent", Transform::IDENTITY.with_scale(scale)).unwrap();
        let id = level.brush(Place::under(parent), at(1.0, 0.0, 0.0).with_rotation(Vec3::Z * 30.0));
        level.observe();
        level.step(1);

        let (from, down) = (Vec3::new(1.3 * scale.x, 9.0, 1.0), Vec3::NEG_Y);
        let (drawn, _) = level.scene.brush_in_world(id).unwrap().ray_hit(from.as_dvec3(), down.as_dvec3()).unwrap();
        let hit = level.physics().cast_ray(from, down, 20.0, Filter::default()).unwrap();
        assert_near(hit.point.y, 9.0 - drawn as f32, 1e-3);
        assert_eq!(level.warnings, [""; 0]);
    }
}

#[test]
fn a_brush_that_is_left_out_costs_nothing_until_it_joins_a_body() {
    let mut level = Level::empty();
    let ids = Vec::from_iter((0..100).map(|index| level.brush(Place::ROOT, at(index as f32 * 3.0, 0.0, 0.0))));
    level.runtime.get_mut::<Physics>().unwrap().leave_out_plain_brushes(&level.scene, true);
    level.observe();
    level.tick(Mode::Edit);
    level.scene.insert(ids[3], Brush::default()).unwrap();
    level.observe();
    level.tick(Mode::Edit);
    assert_eq!(level.physics().statistics().entities_synced, 0);

    let body = level.scene.create_at(Place::ROOT, "Body", Transform::IDENTITY).unwrap();
    level.scene.insert(body, RigidBody::default()).unwrap();
    for (parent, colliders) in [(None, 0), (Some(body), 1), (None, 0)] {
        level.scene.set_parent(ids[5], parent).unwrap();
        level.observe();
        level.tick(Mode::Edit);
        assert_eq!(level.physics().collider_count(), colliders);
    }
}
