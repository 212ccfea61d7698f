//! Which pointer events the viewport takes, and which pixel they mean.

use maquette_session::Command;

use super::*;

#[test]
fn clicks_find_the_exact_pixel_at_any_scale_factor_and_placement() {
    let mut editor = stage();
    editor.block("Left", [-1.0, 0.0, 0.0], [2.0, 2.0, 1.0]);
    editor.block("Right", [1.0, 0.0, 0.0], [2.0, 2.0, 1.0]);
    op!(editor, "view", "pick_tolerance": 0);
    let placements = [
        (1.0, [0.0, 0.0], None),
        (1.25, [37.0, 11.0], None),
        (1.75, [10.3, 50.6], Some(0.8)),
        (3.0, [-20.0, 5.5], Some(2.5)),
    ];
    for (scale, origin, aspect) in placements {
        op!(editor, "viewport", "size": [301, 203], "origin": origin, "scale_factor": scale, "aspect": aspect);
        let (corner, pixel) = (editor.project([0.0, 1.0, 0.0]), 1.05 / scale);
        let beside = [vec2(-pixel, pixel), vec2(pixel, pixel), vec2(pixel, -pixel)];
        assert_eq!(
            beside.map(|offset| editor.click(corner + offset, &[]).concat()),
            ["Left", "Right", ""],
            "at {scale}"
        );
    }
}

#[test]
fn clicks_outside_the_image_or_on_the_letterbox_change_nothing() {
    let mut editor = three_cubes();
    op!(editor, "viewport", "size": [320, 240], "origin": [100, 50], "scale_factor": 1.5, "aspect": 1);
    op!(editor, "select", "entities": ["A"]);
    let before = op!(editor, "selection");
    for at in [[99.0, 100.0], [120.0, 100.0], [400.0, 100.0], [260.0, 49.0], [260.0, 290.0], [-1e9, 1e9]] {
        op!(editor, "click", "at": at);
        assert_eq!(op!(editor, "selection"), before, "at {at:?}");
    }
    assert_eq!(editor.click(vec2(141.0, 51.0), &[]), NONE, "just inside the image");
}

#[test]
fn a_press_from_an_earlier_viewport_generation_selects_nothing() {
    let mut editor = three_cubes();
    for (release, width) in [(spot(0.0, 0.0), 322), (spot(5.0, 3.0), 320)] {
        editor.pointer("down", spot(0.0, 0.0), &[]);
        op!(editor, "viewport", "size": [width, 240]);
        editor.pointer("up", release, &[]);
        assert_eq!(editor.selected(), NONE);
    }
}

#[test]
fn a_viewport_that_is_disabled_hidden_or_without_the_pointer_takes_no_click() {
    let (mut editor, b) = (three_cubes(), spot(0.0, 0.0));
    editor.editor().session.enable_viewport(false);
    assert_eq!((editor.click(b, &[]).len(), editor.the("hovered")), (0, String::new()));
    editor.editor().session.enable_viewport(true);

    op!(editor, "viewport", "size": [0, 0]);
    assert_eq!(editor.click(b, &[]), NONE);
    op!(editor, "viewport", "size": [320, 240]);

    editor.pointer("down", vec2(-5.0, 0.0), &[]);
    editor.pointer("up", b, &[]);
    assert_eq!(editor.selected(), NONE, "the press was elsewhere");

    editor.pointer("down", b, &[]);
    op!(editor, "focus", "focused": false);
    op!(editor, "focus", "focused": true);
    editor.pointer("up", b, &[]);
    assert_eq!(editor.selected(), NONE);
    assert_eq!(editor.click(b, &[]), ["B"]);
}

#[test]
fn the_hover_follows_the_pointer_the_scene_and_the_camera() {
    let mut editor = three_cubes();
    editor.pointer("move", spot(3.0, 0.0), &[]);
    assert_eq!(editor.the("hovered"), "C");
    editor.set("C", "position.y", 3);
    assert_eq!(editor.the("hovered"), "");
    op!(editor, "camera", "eye": [-3, 0, 20], "target": [-3, 0, 0], "ortho_height": 12);
    assert_eq!(editor.the("hovered"), "B");
    editor.pointer("move", vec2(400.0, 0.0), &[]);
    assert_eq!(editor.the("hovered"), "");
}

#[test]
fn a_press_stops_the_camera_easing_so_that_its_click_counts() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A"]);
    let session = &mut editor.editor().session;
    session.run(Command::FrameAll).unwrap();
    session.update(0.01);
    assert!(session.camera().is_easing());

    let at = editor.project([3.0, 0.0, 0.0]);
    op!(editor, "click", "at": at, "wait": false);
    editor.editor().session.update(0.05);
    assert_eq!(editor.selected(), ["C"]);
}

#[test]
fn a_gizmo_handle_wins_over_what_lies_behind_it() {
    let mut editor = stage();
    editor.cube("Crate", [0.0; 3]);
    editor.block("Wall", [0.0, 0.0, -2.0], [16.0, 12.0, 1.0]);
    op!(editor, "view", "gizmo": true);
    op!(editor, "select", "entities": ["Crate"]);
    let handle: Vec2 = serde_json::from_value(op!(editor, "gizmo")["handles"]["x"]["at"].take()).unwrap();
    assert_eq!(editor.picked(handle), "Wall");
    assert_eq!(editor.click(handle, &[]), ["Crate"]);

    editor.pointer("down", handle, &[]);
    editor.pointer("move", handle + 40.0, &[]);
    assert_eq!(editor.the("hovered"), "");
    editor.pointer("up", handle + 40.0, &[]);
    assert_eq!(editor.selected(), ["Crate"]);
}
