//! Shapes and operations, by example.

use glam::{DAffine3, DVec3, dvec3};
use maquette_brush::{BrushError, BrushShape, Face, FaceId, Plane, Solid};

use crate::{Brush, assert_near, assert_sound, cuboid, volume};

const TOP: FaceId = FaceId(3);

/// A cube of 2 m whose faces are made of `a` to `f`.
fn cube() -> Brush {
    let mut letters = 'a'..;
    cuboid([0.0; 3], [2.0; 3]).map_materials(|_| letters.next().unwrap())
}

fn ids(solid: &Brush) -> Vec<u32> {
    solid.faces().iter().map(|face| face.id.0).collect()
}

fn vertex(solid: &Brush, at: [f64; 3]) -> usize {
    solid.vertices().iter().position(|&vertex| vertex == at.into()).unwrap()
}

#[test]
fn a_box_has_exact_measures() {
    let solid = cuboid([0.1, 0.0, -3.0], [1.1, 2.0, 0.0]);
    assert_sound(&solid);
    assert_eq!(solid.bounds(), [dvec3(0.1, 0.0, -3.0), dvec3(1.1, 2.0, 0.0)]);
    assert_near(solid.volume(), 6.0, 1e-12);
    assert!(solid.center().abs_diff_eq(dvec3(0.6, 1.0, -1.5), 1e-12));
    let top = solid.polygon(TOP).unwrap();
    assert_near(top.area(), 3.0, 1e-12);
    assert!(top.center().abs_diff_eq(dvec3(0.6, 2.0, -1.5), 1e-12));
    assert_eq!((solid.vertices().len(), solid.edges().count(), top.triangles().len()), (8, 12, 2));
}

#[test]
fn a_ray_hits_the_face_that_it_enters() {
    assert_eq!(cube().ray_hit(dvec3(1.0, 6.0, 1.0), dvec3(0.0, -2.0, 0.0)), Some((2.0, TOP)));
    assert_eq!(cube().ray_hit(dvec3(3.0, 6.0, 1.0), DVec3::NEG_Y), None);
    assert_eq!(cube().ray_hit(dvec3(1.0, 6.0, 1.0), dvec3(1.0, -1.0, 0.0)), None);
    assert_eq!(cube().ray_hit(dvec3(1.0, 6.0, 1.0), DVec3::Y), None);
    assert_eq!(cube().ray_hit(DVec3::ONE, DVec3::Y), None);
}

#[test]
fn bad_faces_are_refused_with_the_reason() {
    let with = |change: fn(&mut Vec<Face<char>>)| {
        let mut faces = cube().into_faces();
        change(&mut faces);
        Solid::new(faces).unwrap_err()
    };
    assert_eq!(with(|faces| faces.truncate(5)), BrushError::Open);
    assert_eq!(with(Vec::clear), BrushError::Open);
    assert_eq!(with(|faces| faces[3].plane.distance = 100_001.0), BrushError::Open);
    assert_eq!(with(|faces| faces[3].plane.distance = -1.0), BrushError::Empty);
    assert_eq!(with(|faces| faces[3].plane.distance = 0.0005), BrushError::Sliver);
    assert_eq!(with(|faces| faces[3].plane.distance = 0.000_000_5), BrushError::Sliver);
    assert_eq!(with(|faces| faces[3].plane.distance = f64::NAN), BrushError::NotFinite);
    assert_eq!(with(|faces| faces[3].plane.normal = DVec3::ZERO), BrushError::NoDirection);
    assert_eq!(with(|faces| faces[3].mapping.scale.x = 0.0), BrushError::ZeroScale);
    assert_eq!(with(|faces| faces[4].id = TOP), BrushError::RepeatedFace(TOP));
    assert_eq!(Solid::new(std::iter::repeat(cube().faces()[0].clone())), Err(BrushError::TooManyFaces));
}

#[test]
fn every_shape_fills_its_box_with_pieces_that_do_not_overlap() {
    let arch = |sides| BrushShape::Arch { sides, thickness: 0.25 };
    let cylinder = |sides| BrushShape::Cylinder { sides };
    let shapes = [BrushShape::Box, BrushShape::Wedge, BrushShape::stairs_for(3.0), arch(2), arch(7), arch(8)];
    for shape in shapes.into_iter().chain([3, 5, 16, 254].map(cylinder)) {
        for (min, size) in [(DVec3::ZERO, dvec3(2.0, 3.0, 0.5)), (DVec3::splat(1e4), dvec3(1.0, 1.0, 6.0))] {
            let solids = shape.solids(min + size, min, 'a').unwrap();
            for (index, solid) in solids.iter().enumerate() {
                assert_sound(solid);
                assert!(solids[..index].iter().all(|other| solid.subtract(other) == Ok(None)), "{shape:?}");
            }
            let bounds = Solid::join(&solids).unwrap().bounds();
            assert!(bounds[0].abs_diff_eq(min, 1e-7) && bounds[1].abs_diff_eq(min + size, 1e-7), "{shape:?}");
        }
    }
}

#[test]
fn wedges_and_stairs_rise_towards_negative_z() {
    let max = dvec3(1.0, 1.0, 2.0);
    let wedge = BrushShape::Wedge.solids(DVec3::ZERO, max, 'a').unwrap();
    let stairs = BrushShape::stairs_for(1.0).solids(DVec3::ZERO, max, 'a').unwrap();
    assert_eq!((wedge[0].faces().len(), stairs.len()), (5, 5));
    assert_near(volume(&wedge), 1.0, 1e-12);
    assert_near(volume(&stairs), 1.2, 1e-12);
    for solids in [wedge, stairs] {
        assert!(solids.iter().any(|solid| solid.contains(dvec3(0.5, 0.9, 0.1))));
        assert!(!solids.iter().any(|solid| solid.contains(dvec3(0.5, 0.3, 1.9))));
    }
}

#[test]
fn shapes_refuse_what_they_cannot_be() {
    let refusal = |shape: BrushShape| shape.solids(DVec3::ZERO, DVec3::ONE, 'a').unwrap_err().to_string();
    assert_eq!(refusal(BrushShape::Cylinder { sides: 2 }), "the number of sides must be from 3 to 254");
    assert_eq!(refusal(BrushShape::Stairs { steps: u32::MAX }), "the number of steps must be from 1 to 256");
    assert_eq!(refusal(BrushShape::Arch { sides: 8, thickness: 0.5 }), BrushError::TooThick.to_string());
    let dented = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.5, 0.0, 0.5], [0.0, 0.0, 2.0]].map(DVec3::from);
    assert_eq!(Solid::prism(&dented, DVec3::Y, 'a'), Err(BrushError::NotConvex));
    assert_eq!(Solid::prism(&dented[..2], DVec3::Y, 'a'), Err(BrushError::Empty));
}

#[test]
fn moving_a_face_changes_only_its_plane() {
    let moved = cube().move_face(TOP, 1.5).unwrap();
    assert_eq!(moved.volume(), 14.0);
    let changed = moved.faces().iter().zip(cube().into_faces()).filter(|(new, old)| *new != old);
    assert_eq!(changed.count(), 1);
    assert_eq!(cube().move_face(TOP, -2.0), Err(BrushError::Empty));
    assert_eq!(cube().move_face(FaceId(9), 1.0), Err(BrushError::NoSuchFace(FaceId(9))));

    let bevelled = cube().clip(Plane::through(dvec3(1.5, 2.0, 0.0), dvec3(1.0, 1.0, 0.0))).unwrap().unwrap();
    assert_eq!(bevelled.move_face(bevelled.faces()[6].id, 1.0), Err(BrushError::FaceVanishes));
}

#[test]
fn an_extrusion_continues_the_faces_around_it() {
    let out = cube().extrude(TOP, 1.0).unwrap();
    assert_eq!(out.bounds(), [dvec3(0.0, 2.0, 0.0), dvec3(2.0, 3.0, 2.0)]);
    let made_of = |normal| out.faces().iter().find(|face| face.plane.normal == normal).unwrap().material;
    assert_eq!([DVec3::X, DVec3::Y, DVec3::NEG_Z].map(made_of), ['b', 'd', 'e']);
    assert_eq!(cube().extrude(TOP, -0.5).unwrap().bounds(), [dvec3(0.0, 1.5, 0.0), DVec3::splat(2.0)]);
    assert_eq!(cube().extrude(TOP, f64::NAN), Err(BrushError::Empty));
}

#[test]
fn two_peoples_cuts_get_different_ids_and_can_be_put_together() {
    let cut = |normal| cube().clip(Plane::through(DVec3::splat(1.5), normal)).unwrap().unwrap();
    let (ours, theirs) = (cut(dvec3(1.0, 1.0, 0.0)), cut(dvec3(0.0, 1.0, 1.0)));
    assert_eq!(ours, cut(dvec3(1.0, 1.0, 0.0)));
    let merged = Solid::new(ours.faces().iter().chain(&theirs.faces()[6..]).cloned()).unwrap();
    assert_eq!(merged.faces().len(), 8);
}

#[test]
fn a_clip_along_a_face_cuts_nothing_and_one_just_inside_is_a_sliver() {
    let at = |height| Plane::through(DVec3::Y * height, DVec3::Y);
    assert_eq!(cube().clip(at(1.99995)), Ok(Some(cube())));
    assert_eq!(cube().clip(at(1.99995).flipped()), Ok(None));
    assert_eq!(cube().clip(at(1.9995).flipped()), Err(BrushError::Sliver));
    assert_eq!(cube().clip(Plane::through(DVec3::ONE, DVec3::ZERO)), Err(BrushError::NoDirection));
}

#[test]
fn a_door_leaves_two_sides_and_a_lintel() {
    let wall = cuboid([0.0; 3], [6.0, 3.0, 0.25]);
    // It is a hair off the floor, and off the wall's back.
    let door = cuboid([2.0, 0.000_02, 0.000_03], [3.0, 2.0, 1.0]).map_materials(|_| 'z');
    let pieces = wall.subtract(&door).unwrap().unwrap();
    let bounds: Vec<_> = pieces.iter().map(|piece| piece.bounds().map(|corner| [corner.x, corner.y])).collect();
    assert_eq!(bounds, [[[0.0, 0.0], [2.0, 3.0]], [[3.0, 0.0], [6.0, 3.0]], [[2.0, 2.0], [3.0, 3.0]]]);
    assert_eq!(pieces[0].faces().iter().map(|face| face.material).collect::<String>(), "aaaaaz");

    assert_eq!(wall.subtract(&cuboid([2.0, 1.0, -1.0], [3.0, 2.0, 1.0])).unwrap().unwrap().len(), 4);
    assert_eq!(wall.subtract(&cuboid([6.0, 0.0, 0.0], [7.0; 3])), Ok(None));
    assert_eq!(wall.subtract(&wall), Ok(Some(Vec::new())));
    assert_eq!(wall.subtract(&cuboid([2.0, 0.0005, -1.0], [3.0, 2.0, 1.0])), Err(BrushError::Sliver));
}

#[test]
fn a_cutter_that_barely_bites_takes_no_more_than_that() {
    for depth in [0.000_05, 0.000_095, 0.000_1, 0.000_105, 0.000_5] {
        let cutter = cuboid([1.0, 2.0 - depth, 1.0], [3.0; 3]);
        let tilted = DAffine3::from_rotation_x(-2e-5) * DAffine3::from_rotation_z(2e-5);
        for cutter in [cutter.transformed(tilted, false).unwrap(), cutter] {
            match cube().subtract(&cutter) {
                Ok(Some(pieces)) => assert_near(volume(&pieces), 8.0, 0.001),
                other => assert!(matches!(other, Ok(None) | Err(BrushError::Sliver))),
            }
        }
    }
}

#[test]
fn a_hollow_box_has_a_whole_floor_and_ceiling_and_four_walls() {
    let walls = cube().hollow(0.25).unwrap();
    assert_eq!(walls.len(), 6);
    assert_eq!(walls[0].bounds(), [DVec3::ZERO, dvec3(2.0, 0.25, 2.0)]);
    assert_near(volume(&walls), 8.0 - 1.5f64.powi(3), 1e-12);
    assert_eq!(cube().hollow(1.0), Err(BrushError::TooThick));
    assert_eq!(cube().hollow(-1.0), Err(BrushError::Sliver));
    assert_eq!(cube().hollow(f64::NAN), Err(BrushError::NotFinite));
}

#[test]
fn a_moved_edge_tilts_its_face_which_keeps_its_id() {
    let cube = cube();
    let edge = [vertex(&cube, [0.0, 2.0, 2.0]), vertex(&cube, [2.0, 2.0, 2.0])];
    let tilted = cube.move_vertices(&edge, dvec3(0.0, -1.0, 0.0)).unwrap();
    assert_eq!(tilted.faces().iter().map(|face| face.material).collect::<String>(), "abcdef");
    assert_eq!((ids(&tilted), tilted.volume()), (ids(&cube), 6.0));
    assert_eq!(tilted.faces()[..3], cube.faces()[..3]);

    let wedge = cube.move_vertices(&edge, dvec3(0.0, -2.0, 0.0)).unwrap();
    assert_eq!((ids(&wedge), wedge.volume()), (vec![0, 1, 2, 3, 4], 4.0));
}

#[test]
fn a_moved_vertex_splits_its_face_and_moving_it_back_mends_that() {
    let cube = cube();
    let raised = cube.move_vertices(&[vertex(&cube, [2.0; 3])], DVec3::Y).unwrap();
    assert_sound(&raised);
    assert_eq!(raised.faces().iter().map(|face| face.material).collect::<String>(), "abcdefd");
    assert_eq!(raised.move_vertices(&[vertex(&raised, [2.0, 3.0, 2.0])], DVec3::NEG_Y).unwrap().faces().len(), 6);
    assert_eq!(cube.move_vertices(&[8], DVec3::Y), Err(BrushError::NoSuchVertex(8)));
    let top = cube.polygon(TOP).unwrap().indices();
    assert_eq!(cube.move_vertices(top, DVec3::Y * -2.0), Err(BrushError::Empty));
    assert_eq!(cube.move_vertices(top, DVec3::Y * -1.999_999), Err(BrushError::Sliver));
}

#[test]
fn joining_the_halves_gives_the_whole() {
    let plane = Plane::through(DVec3::ONE, dvec3(1.0, 2.0, 3.0));
    let halves = [plane, plane.flipped()].map(|plane| cube().clip(plane).unwrap().unwrap());
    let whole = Solid::join(&halves).unwrap();
    assert_eq!((whole.faces().len(), whole.volume()), (6, 8.0));
    assert_eq!(Brush::join(&[]), Err(BrushError::Empty));
}

#[test]
fn a_mirrored_solid_still_faces_out() {
    let mirrored = cube().transformed(DAffine3::from_scale(dvec3(-2.0, 1.0, 1.0)), false).unwrap();
    assert_sound(&mirrored);
    assert_eq!(mirrored.bounds(), [dvec3(-4.0, 0.0, 0.0), dvec3(0.0, 2.0, 2.0)]);
    assert_eq!(cube().transformed(DAffine3::from_scale(dvec3(0.0, 1.0, 1.0)), true), Err(BrushError::Empty));
}
