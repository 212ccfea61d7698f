use super::*;

fn with_block() -> (Hand, Uuid) {
    let mut hand = Hand::with("clip_brush");
    hand.snap(0.5);
    let block = hand.add_box([-2.0, 0.0, -1.0], [2.0, 2.0, 1.0]);
    (hand, block)
}

#[test]
fn a_line_across_a_face_clips_straight_in_and_tab_changes_what_is_kept() {
    for (keys, volumes) in [("Enter", &[4.0][..]), ("Tab Enter", &[12.0]), ("Tab Tab Enter", &[4.0, 12.0])] {
        let (mut hand, _) = with_block();
        hand.drag([1.0, 2.0, -0.5], [1.0, 2.0, 2.0]);
        hand.assert_volume(16.0);
        hand.keys(keys);
        let mut left: Vec<f64> = hand.solids().iter().map(|solid| solid.volume().round()).collect();
        left.sort_by(f64::total_cmp);
        assert_eq!((left.as_slice(), hand.undo_depth()), (volumes, 2));
    }
}

#[test]
fn three_points_cut_a_corner_off_and_can_be_moved_first() {
    let (mut hand, _) = with_block();
    hand.set(json!({ "keep": "both" }));
    for point in [[0.5, 2.0, 1.0], [2.0, 2.0, 0.0], [2.0, 1.0, 1.0]] {
        hand.click(point);
    }
    hand.drag([0.5, 2.0, 1.0], [1.0, 2.0, 1.0]);
    hand.keys("Enter");
    let least = hand.solids().iter().map(BrushSolid::volume).fold(f64::MAX, f64::min);
    assert!((least - 1.0 / 6.0).abs() < 1e-6, "{least}");
    hand.assert_volume(16.0);
}

#[test]
fn a_line_in_a_plan_clips_all_that_is_selected_at_a_typed_offset() {
    let (mut hand, block) = with_block();
    let other = hand.add_box([-2.0, 3.0, -1.0], [2.0, 4.0, 1.0]);
    hand.keys("Ctrl+A");
    hand.go_to_plan(Vec3::NEG_Y);
    hand.drag([1.0, 0.0, -2.0], [1.0, 0.0, 2.0]);
    hand.keys(". 2 5 Enter");
    assert_bounds(&hand.solid(block), [0.75, 0.0, -1.0], [2.0, 2.0, 1.0]);
    assert_bounds(&hand.solid(other), [0.75, 3.0, -1.0], [2.0, 4.0, 1.0]);
}

#[test]
fn a_plane_that_misses_says_so_and_escape_forgets_the_points() {
    let (mut hand, _) = with_block();
    hand.drag([3.0, 0.0, 2.0], [3.0, 0.0, 4.0]);
    hand.keys("Enter Backspace Enter");
    assert_eq!(hand.session.take_notices().len(), 2);
    hand.keys("Escape");
    assert_eq!((hand.session.is_tool_busy(), hand.session.tool().name(), hand.undo_depth()), (false, "clip_brush", 1));
}

#[test]
fn a_selected_brush_that_is_elsewhere_is_spared_for_the_one_under_the_line() {
    let (mut hand, block) = with_block();
    let elsewhere = hand.add_box([-2.0, 0.0, -9.0], [2.0, 1.0, -8.0]);
    hand.session.select([hand.session.scene().find(elsewhere).unwrap()]);
    // From just over the top edge, and down the front.
    hand.drag([1.0, 2.0, 0.97], [1.0, 0.5, 1.0]);
    hand.keys("Enter");
    assert_bounds(&hand.solid(block), [1.0, 0.0, -1.0], [2.0, 2.0, 1.0]);
    assert_bounds(&hand.solid(elsewhere), [-2.0, 0.0, -9.0], [2.0, 1.0, -8.0]);
}
