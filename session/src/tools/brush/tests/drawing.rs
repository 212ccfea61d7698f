use maquette_history::Operation;

use super::*;

/// A floor whose top is at 0.2 m, and a wall that is sunk into it, with its front at Z = 0.
fn before_a_wall() -> Hand {
    let mut hand = Hand::with("draw_brush");
    hand.add_box([-5.0, 0.0, -5.0], [5.0, 0.2, 5.0]);
    hand.add_box([-4.0, 0.0, -0.25], [4.0, 3.0, 0.0]);
    hand
}
const FLOOR_AND_WALL: f64 = 20.0 + 6.0;

#[test]
fn a_drag_and_a_pull_make_one_selected_brush_that_shows_as_it_grows() {
    let mut hand = Hand::with("draw_brush");
    hand.drag([-1.0, 0.0, -2.0], [2.0, 0.0, 1.5]);
    hand.move_to([2.0, 2.25, 1.5]);
    assert_bounds(&hand.solids()[0], [-1.0, 0.0, -2.0], [2.0, 2.25, 1.5]);
    assert_eq!(hand.labels(), ["Height 2.25 m   Width 3 m   Depth 3.5 m"]);
    assert_eq!(hand.undo_depth(), 0);

    hand.click([2.0, 1.0, 1.5]);
    assert_bounds(&hand.solids()[0], [-1.0, 0.0, -2.0], [2.0, 1.0, 1.5]);
    assert_eq!((hand.undo_depth(), hand.session.selection().len(), hand.session.is_tool_busy()), (1, 1, false));
}

#[test]
fn escape_leaves_nothing_at_either_stage_and_keeps_the_tool() {
    let mut hand = Hand::with("draw_brush");
    hand.press([0.0; 3]);
    hand.move_to([2.0, 0.0, 2.0]);
    hand.keys("Escape");
    hand.release();
    hand.drag([0.0; 3], [2.0, 0.0, 2.0]);
    hand.move_to([2.0; 3]);
    hand.keys("Escape");
    assert_eq!((hand.session.scene().len(), hand.undo_depth(), hand.session.tool().name()), (0, 0, "draw_brush"));
}

#[test]
fn corners_go_to_the_grid_and_ctrl_turns_that_round() {
    let mut hand = Hand::with("draw_brush");
    hand.snap(0.1);
    hand.drag([0.13, 0.0, 0.08], [2.27, 0.0, 1.71]);
    hand.modifiers = Modifiers::CTRL;
    hand.click([2.27, 1.23, 1.71]);
    assert_bounds(&hand.solids()[0], [0.1, 0.0, 0.1], [2.3, 1.23, 1.7]);
}

#[test]
fn sizes_can_be_typed_at_either_stage() {
    let mut hand = Hand::with("draw_brush");
    hand.press([0.0; 3]);
    hand.move_to([-1.0, 0.0, 1.0]);
    hand.keys("4 Tab 2 . 5");
    assert_eq!(hand.labels(), ["Width", "Depth", "Width 4 m   Depth 2.5| m   Height 0 m"]);
    hand.keys("Tab 3 Enter");
    hand.release();
    assert_bounds(&hand.solids()[0], [-4.0, 0.0, 0.0], [0.0, 3.0, 2.5]);

    hand.drag([2.0, 0.0, 0.0], [3.0, 0.0, 1.0]);
    hand.keys("- . 2 Tab 6 Enter");
    assert_bounds(&hand.solids()[1], [2.0, -0.2, 0.0], [8.0, 0.0, 1.0]);
    assert_eq!(hand.undo_depth(), 2);
}

#[test]
fn a_height_that_is_not_pulled_is_that_of_the_last_brush() {
    let mut hand = Hand::with("draw_brush");
    hand.drag([-3.0, 0.0, 0.0], [-2.0, 0.0, 1.0]);
    hand.keys("3 Enter");
    hand.drag([2.0, 0.0, 0.0], [3.0, 0.0, 1.0]);
    hand.click([3.0, 0.0, 1.0]);
    assert_bounds(&hand.solids()[1], [2.0, 0.0, 0.0], [3.0, 3.0, 1.0]);
}

#[test]
fn a_doorway_takes_two_drags_and_leaves_no_sliver_however_the_foot_is_met() {
    let starts_and_ends = [
        ([-0.5, 0.2, 0.0], [0.5, 2.2, 0.0]),
        ([-0.5, 0.26, 0.0], [0.5, 2.2, 0.0]),
        // On the floor, just before the wall.
        ([-0.5, 0.17, 0.0], [0.5, 2.2, 0.0]),
        ([-0.5, 2.2, 0.0], [0.5, -0.6, 0.0]),
    ];
    for (start, end) in starts_and_ends {
        let mut hand = before_a_wall();
        hand.drag(start, end);
        hand.drag([0.0, 1.0, 0.0], [0.0, 1.0, -1.0]);
        hand.assert_volume(FLOOR_AND_WALL - 1.0 * 2.0 * 0.25);
        assert!(!hand.is_solid_at([0.0, 0.201, -0.1]) && hand.is_solid_at([0.0, 0.199, -0.5]));
        assert_eq!(hand.undo_depth(), 3);
    }
}

#[test]
fn a_cut_goes_through_walls_that_stand_back_to_back_but_not_a_locked_one() {
    let mut hand = before_a_wall();
    hand.add_box([-4.0, 0.0, -0.5], [4.0, 3.0, -0.25]);
    let locked = hand.add_box([-4.0, 0.0, -0.75], [4.0, 3.0, -0.5]);
    hand.session.apply(Operation::set(vec![locked], "locked", true)).unwrap();
    hand.drag([-0.5, 1.0, 0.0], [0.5, 2.0, 0.0]);
    hand.keys("- 2 Enter");
    hand.assert_volume(FLOOR_AND_WALL + 12.0 - 0.5);
}

#[test]
fn a_cut_that_ends_near_the_far_side_goes_through_and_an_arch_cuts_its_opening() {
    let mut hand = before_a_wall();
    hand.set(json!({ "shape": "arch" }));
    hand.drag([-1.0, 0.2, 0.0], [1.0, 2.7, 0.0]);
    hand.click([1.0, 2.7, -0.23]);
    assert!(!hand.is_solid_at([0.0, 2.65, -0.249]) && !hand.is_solid_at([0.95, 0.25, -0.1]));
    assert!(hand.is_solid_at([0.9, 2.6, -0.1]));
}

#[test]
fn a_doorway_from_outside_a_hollowed_room_leaves_its_floor_whole() {
    for shape in ["arch", "box"] {
        let mut hand = Hand::with("draw_brush");
        let room = hand.add_box([-4.0, 0.0, -8.0], [4.0, 3.0, 0.0]);
        hand.session.select(hand.session.scene().find(room));
        hand.session.run_named("hollow_brushes").unwrap();
        hand.set(json!({ "shape": shape }));
        hand.drag([-1.0, 0.02, 0.0], [1.0, 2.5, 0.0]);
        hand.keys("- 1 Enter");
        assert!(!hand.is_solid_at([0.0, 0.26, -0.1]) && !hand.is_solid_at([0.0, 2.4, -0.1]));
        assert!(hand.is_solid_at([0.0, 0.24, -0.1]) && hand.is_solid_at([0.0, 0.24, -0.9]));

        // A cut that is drawn on the floor's edge alone is meant for the floor.
        hand.set(json!({ "shape": "box" }));
        hand.look([3.0, 1.0, 3.0], [2.5, 0.0, 0.0]);
        hand.drag([2.0, 0.02, 0.0], [3.0, 0.23, 0.0]);
        hand.keys("- 1 Enter");
        assert!(!hand.is_solid_at([2.5, 0.1, -0.9]));
    }
}

#[test]
fn a_doorway_goes_through_the_plinth_that_its_wall_stands_on() {
    let mut hand = Hand::with("draw_brush");
    hand.add_box([-4.0, 0.0, -0.4], [4.0, 0.5, 0.0]);
    hand.add_box([-4.0, 0.5, -0.25], [4.0, 3.0, 0.0]);
    hand.drag([-1.0, 0.02, 0.0], [1.0, 2.5, 0.0]);
    hand.keys("- 1 Enter");
    assert!(!hand.is_solid_at([0.0, 0.1, -0.3]) && !hand.is_solid_at([0.0, 2.0, -0.1]));
}

#[test]
fn a_wall_that_is_seen_head_on_is_pushed_into_by_moving_up() {
    let mut hand = before_a_wall();
    hand.look([0.0, 1.7, 8.0], [0.0, 1.7, 0.0]);
    hand.drag([-0.5, 0.2, 0.0], [0.5, 2.2, 0.0]);
    hand.click([0.5, 2.9, 0.0]);
    hand.assert_volume(FLOOR_AND_WALL - 0.5);
}

#[test]
fn a_brush_lies_flush_on_a_slope_and_on_a_mesh_which_is_never_cut() {
    let mut hand = Hand::with("draw_brush");
    hand.add(BrushShape::Wedge, [-3.0, 0.0, -2.0], [3.0, 3.0, 2.0]);
    hand.drag([-1.0, 0.75, 1.0], [1.0, 2.25, -1.0]);
    hand.keys(". 5 Enter");
    let [ramp, block] = &hand.solids()[..] else { panic!() };
    let slope = ramp.faces().iter().find(|face| face.plane.normal.y > 0.1).unwrap().plane;
    let heights: Vec<f64> = block.vertices().iter().map(|&vertex| slope.height_of(vertex)).collect();
    assert!(heights.iter().all(|height| height.abs().min((height - 0.5).abs()) < 1e-5), "{heights:?}");
    assert!((block.volume() - 2.0 * 2.5 * 0.5).abs() < 0.02);

    let mut hand = Hand::with("draw_brush");
    let cube = crate::Kind::Mesh(maquette_assets::Primitive::Cube);
    let pose = maquette_scene::Transform::IDENTITY.with_scale(Vec3::splat(4.0));
    hand.session.apply(cube.operation("Cube", Anchor::default(), pose)).unwrap();
    hand.drag([2.0, 0.0, 1.0], [2.0, 1.0, -1.0]);
    hand.keys("- 1 Enter");
    assert_bounds(&hand.solids()[0], [1.0, 0.0, -1.0], [2.0, 1.0, 1.0]);
}

#[test]
fn stairs_rise_the_way_that_they_are_dragged_and_r_turns_them() {
    for (end, keys, high) in [
        ([3.0, 1.0], "2 Enter", [2.9, 0.5]),
        ([1.0, -3.0], "2 Enter", [0.5, -2.9]),
        ([3.0, 1.0], "R R 2 Enter", [0.1, 0.5]),
    ] {
        let mut hand = Hand::with("draw_brush");
        hand.set(json!({ "shape": "stairs", "step_height": 0.25 }));
        hand.drag([0.0; 3], [end[0], 0.0, end[1]]);
        hand.keys(keys);
        assert_eq!(hand.solids().len(), 8);
        assert!(hand.is_solid_at([high[0], 1.99, high[1]]));
        hand.assert_volume(3.0 * 2.0 * 9.0 / 16.0);
    }
}

#[test]
fn a_shape_that_is_refused_says_why_and_can_be_changed_for_another() {
    let mut hand = Hand::with("draw_brush");
    hand.set(json!({ "shape": "arch", "thickness": 5 }));
    hand.drag([0.0; 3], [2.0, 0.0, 1.0]);
    hand.keys("2 Enter");
    assert_eq!((hand.labels().pop(), hand.undo_depth()), (Some(hand.session.take_notices().remove(0).text), 0));

    hand.set(json!({ "shape": "cylinder", "sides": 6 }));
    hand.keys("Enter");
    assert_eq!(hand.solids()[0].faces().len(), 8);
}

#[test]
fn a_base_is_drawn_in_a_plan_and_its_height_pulled_in_an_elevation() {
    let mut hand = Hand::with("draw_brush");
    hand.snap(0.5);
    hand.go_to_plan(Vec3::NEG_Y);
    hand.drag([-1.0, 0.0, -1.0], [2.0, 0.0, 1.0]);
    hand.go_to_plan(Vec3::NEG_Z);
    hand.click([0.0, 2.0, 0.0]);
    assert_bounds(&hand.solids()[0], [-1.0, 0.0, -1.0], [2.0, 2.0, 1.0]);

    hand.drag([-3.0, 0.0, 0.0], [-2.0, 1.5, 0.0]);
    hand.keys("2 Enter");
    assert_bounds(&hand.solids()[1], [-3.0, 0.0, 0.0], [-2.0, 1.5, 2.0]);
}

#[test]
fn a_line_along_the_edge_of_a_floor_is_a_wall_that_stands_on_it() {
    let mut hand = before_a_wall();
    hand.look([11.0, 9.0, 14.0], [0.0; 3]);
    // The hand slips onto the floor's side at both ends.
    hand.drag([5.0, 0.17, 4.0], [5.0, 0.17, 1.0]);
    hand.keys("3 Enter");
    let [min, max] = hand.solids()[2].bounds();
    assert_eq!([min.x, min.y, max.x, max.y], [4.75, 0.2, 5.0, 3.2]);
}

#[test]
fn a_box_on_a_square_wall_is_not_turned() {
    let mut hand = Hand::with("draw_brush");
    hand.add_box([-1.0, 0.0, -3.0], [0.0, 3.0, 3.0]);
    hand.drag([0.0, 1.0, -1.0], [0.0, 2.0, 1.0]);
    hand.keys(". 5 Enter");
    assert_bounds(&hand.solids()[1], [0.0, 1.0, -1.0], [0.5, 2.0, 1.0]);
    let scene = hand.session.scene();
    assert!(scene.entities().all(|id| scene.transform(id).rotation == Vec3::ZERO));
}

#[test]
fn the_base_and_the_height_snap_to_the_vertices_of_others() {
    let mut hand = Hand::with("draw_brush");
    hand.add_box([-3.0, 0.0, -1.0], [-1.234, 2.345, 0.567]);
    hand.snap_to_vertices();
    hand.drag([2.0, 0.0, 3.0], [-1.2, 0.0, 0.6]);
    hand.click([-1.2, 2.3, 0.6]);
    assert_bounds(&hand.solids()[1], [-1.234, 0.0, 0.567], [2.0, 2.345, 3.0]);
}

#[test]
fn a_line_just_off_a_floor_that_is_level_with_the_grid_is_a_wall_on_that_floor() {
    let mut hand = Hand::with("draw_brush");
    hand.add_box([-3.0, -0.25, -3.0], [3.0, 0.0, 3.0]);
    hand.drag([-2.0, 0.0, -3.05], [2.0, 0.0, -3.05]);
    hand.keys("3 Enter");
    assert_bounds(&hand.solids()[1], [-2.0, 0.0, -3.0], [2.0, 3.0, -2.75]);
}
