//! Pictures on faces.

use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};
use maquette_brush::{FaceId, Mapping, Solid};

use crate::cuboid;
use crate::random::Dice;

#[test]
fn the_default_is_a_repeat_a_metre_upright_and_not_mirrored() {
    for polygon in cuboid([1e4; 3], [1e4 + 2.0; 3]).polygons() {
        let uvs = polygon.uvs(DAffine3::IDENTITY);
        assert!(uvs.iter().all(|uv| [0.0, 2.0].contains(&uv.x) && [0.0, 2.0].contains(&uv.y)));
        // V runs down, so corners that go anticlockwise have a negative area.
        assert_eq!((uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]), -4.0);
    }
    assert_eq!(Mapping::default().uv(dvec3(1.0, 2.0, 3.0), DVec3::Z), dvec2(1.0, -2.0));
    assert_eq!(serde_json::to_string(&Mapping::default()).unwrap(), "{}");
}

#[test]
fn a_picture_is_turned_then_scaled_then_offset() {
    let mut mapping = Mapping::default();
    mapping.rotation = 90.0;
    mapping.scale = dvec2(2.0, 4.0);
    mapping.offset = dvec2(0.25, 0.0);
    // Turned anticlockwise, the picture's right is up the wall.
    assert!(mapping.uv(DVec3::Y, DVec3::Z).abs_diff_eq(dvec2(0.75, 0.0), 1e-12));
}

#[test]
fn the_lock_keeps_the_picture_on_the_face_under_any_transform() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let mut faces = dice.shape().into_faces();
        for face in &mut faces {
            face.mapping.rotation = dice.within(180.0);
            face.mapping.offset = dice.point(1.0).truncate();
            face.mapping.scale = dice.point(0.5).truncate() + DVec2::ONE;
        }
        let solid = Solid::new(faces).unwrap();
        let stretch = (dice.point(0.5) + 1.0) * dice.point(1.0).signum();
        let new_from_old = dice.placement() * DAffine3::from_scale(stretch);
        let moved = solid.transformed(new_from_old, true).unwrap();
        for polygon in solid.polygons() {
            let (old, new) = (polygon.face(), moved.polygon(polygon.face().id).unwrap().face());
            for corner in polygon.corners() {
                let after = new.mapping.uv(new_from_old.transform_point3(corner), new.plane.normal);
                assert!(after.abs_diff_eq(old.mapping.uv(corner, old.plane.normal), 1e-6), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_locked_slide_changes_only_the_offset() {
    let moved = cuboid([0.0; 3], [1.0; 3]).transformed(DAffine3::from_translation(DVec3::X * 0.25), true).unwrap();
    let mapping = moved.polygon(FaceId(5)).unwrap().face().mapping;
    assert_eq!(serde_json::to_string(&mapping).unwrap(), r#"{"offset":[-0.25,0.0]}"#);
}
