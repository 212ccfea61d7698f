use maquette_history::Operation;

use super::*;

/// A cube of 2 m that stands on the origin.
fn with_block() -> (Hand, Uuid) {
    let mut hand = Hand::with("edit_brush");
    let block = hand.add_box([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]);
    (hand, block)
}

fn has_vertex(solid: &BrushSolid, place: [f64; 3]) -> bool {
    solid.vertices().iter().any(|vertex| vertex.abs_diff_eq(place.into(), 1e-5))
}

#[test]
fn a_face_follows_the_pointer_in_one_undo_step_and_escape_puts_it_back() {
    let (mut hand, block) = with_block();
    hand.press([1.0, 1.3, 0.4]);
    hand.move_to([2.5, 1.3, 0.4]);
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [2.5, 2.0, 1.0]);
    assert_eq!(hand.labels(), ["Move 1.5 m   Size 3.5 m"]);
    hand.keys("Escape");
    hand.release();
    hand.assert_volume(8.0);

    hand.snap(0.5);
    hand.drag([0.3, 2.0, 0.4], [0.3, 1.4, 0.4]);
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [1.0, 1.5, 1.0]);
    assert_eq!(hand.undo_depth(), 2);
}

#[test]
fn shift_extrudes_a_new_brush_by_a_typed_distance() {
    let (mut hand, block) = with_block();
    hand.modifiers = Modifiers::SHIFT;
    hand.press([0.3, 1.3, 1.0]);
    hand.keys("- 3 Enter");
    assert_eq!(hand.solids().len(), 1, "inwards is refused");
    hand.keys("- Enter");
    hand.release();
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]);
    assert_bounds(&hand.solids()[1], [-1.0, 0.0, 1.0], [1.0, 2.0, 4.0]);
    assert_eq!(hand.undo_depth(), 2);
}

#[test]
fn a_refused_shape_keeps_the_last_good_one_and_says_why() {
    let (mut hand, block) = with_block();
    hand.press([1.0, 1.3, 0.4]);
    hand.move_to([0.0, 1.3, 0.4]);
    hand.move_to([-3.0, 1.3, 0.4]);
    assert!(hand.labels()[1].contains("no volume"), "{:?}", hand.labels());
    hand.release();
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [0.0, 2.0, 1.0]);
    assert_eq!(hand.session.take_notices().len(), 1);

    // The 1 on the way to 10 is not what was wanted.
    hand.press([-0.5, 2.0, 0.4]);
    hand.keys("- 1 0 Enter");
    assert!(hand.session.is_tool_busy());
    hand.release();
    hand.assert_volume(4.0);
}

#[test]
fn a_vertex_slides_on_the_level_and_with_shift_goes_on_upwards() {
    let (mut hand, block) = with_block();
    hand.press([1.0, 2.0, 1.0]);
    hand.move_to([2.0, 2.0, 1.5]);
    hand.modifiers = Modifiers::SHIFT;
    hand.move_to([2.0, 3.0, 1.5]);
    hand.release();
    assert!(has_vertex(&hand.solid(block), [2.0, 3.0, 1.5]) && has_vertex(&hand.solid(block), [-1.0, 2.0, 1.0]));
    assert_eq!(hand.undo_depth(), 2);
}

#[test]
fn an_edge_is_held_by_its_middle_or_anywhere_once_its_brush_is_selected() {
    let (mut hand, block) = with_block();
    hand.press([0.0, 2.0, 1.0]);
    hand.keys("Tab - 1 Enter");
    hand.release();
    hand.assert_volume(6.0);

    hand.click([0.3, 0.5, 1.0]);
    hand.drag([0.5, 1.0, 1.0], [0.5, 1.0, 2.0]);
    assert!(has_vertex(&hand.solid(block), [-1.0, 1.0, 2.0]) && has_vertex(&hand.solid(block), [1.0, 1.0, 2.0]));
}

#[test]
fn clicks_choose_faces_which_then_move_together() {
    let (mut hand, block) = with_block();
    hand.click([1.0, 1.3, 0.4]);
    hand.modifiers = Modifiers::SHIFT;
    for point in [[0.3, 2.0, 0.4], [0.3, 1.3, 1.0], [0.3, 2.0, 0.4]] {
        hand.click(point);
    }
    let normal = |&(_, face): &(Uuid, _)| hand.solid(block).polygon(face).unwrap().face().plane.normal;
    assert_eq!(hand.session.chosen_faces().iter().map(normal).sum::<DVec3>(), DVec3::new(1.0, 0.0, 1.0));
    assert_eq!(hand.undo_depth(), 1);

    hand.modifiers = Modifiers::NONE;
    hand.drag([1.0, 1.3, 0.4], [2.0, 1.3, 0.4]);
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [2.0, 2.0, 2.0]);
}

#[test]
fn selected_stairs_are_widened_by_one_drag() {
    let mut hand = Hand::with("edit_brush");
    hand.add(BrushShape::Stairs { steps: 2 }, [-1.0, 0.0, -2.0], [1.0, 2.0, 2.0]);
    hand.keys("Ctrl+A");
    hand.drag([1.0, 0.7, -0.6], [2.0, 0.7, -0.6]);
    hand.assert_volume(3.0 * 6.0);
}

#[test]
fn in_a_plan_the_outline_is_a_face_and_a_corner_is_an_edge() {
    let (mut hand, block) = with_block();
    hand.snap(0.5);
    hand.go_to_plan(Vec3::NEG_Y);
    hand.drag([1.0, 2.0, 0.5], [2.0, 2.0, 0.7]);
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [2.0, 2.0, 1.0]);
    hand.drag([2.0, 2.0, 1.0], [3.0, 2.0, 2.0]);
    assert!(has_vertex(&hand.solid(block), [3.0, 0.0, 2.0]) && has_vertex(&hand.solid(block), [3.0, 2.0, 2.0]));
}

#[test]
fn a_locked_brush_is_left_alone() {
    let (mut hand, block) = with_block();
    hand.session.apply(Operation::set(vec![block], "locked", true)).unwrap();
    hand.drag([1.0, 1.3, 0.4], [2.5, 1.3, 0.4]);
    hand.assert_volume(8.0);
}

#[test]
fn a_face_is_pulled_level_with_the_vertex_that_is_pointed_at() {
    let (mut hand, block) = with_block();
    hand.add_box([3.0, 0.0, -1.0], [4.0, 2.734, 0.0]);
    hand.snap_to_vertices();
    hand.drag([0.3, 2.0, 0.4], [4.03, 2.76, 0.0]);
    assert_bounds(&hand.solid(block), [-1.0, 0.0, -1.0], [1.0, 2.734, 1.0]);
}
