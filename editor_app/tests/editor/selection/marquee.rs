//! Selecting by dragging a rectangle.

use super::*;

#[test]
fn a_marquee_round_a_flat_quad_works_from_any_corner_and_in_either_projection() {
    let mut editor = stage();
    op!(editor, "viewport", "size": [500, 400]);
    op!(editor, "create", "name": "Quad", "kind": "plane", "rotation": [90, 0, 0]);
    for (lens, value) in [("fov", 45), ("ortho_height", 12)] {
        op!(editor, "camera", "eye": [0, 0, 10], "target": [0, 0, 0], lens: value);
        for [x, y, to_x, to_y] in
            [[400.0, 300.0, 100.0, 100.0], [100.0, 100.0, 400.0, 300.0], [100.0, 300.0, 900.0, -50.0]]
        {
            op!(editor, "select", "entities": []);
            assert_eq!(editor.marquee(vec2(x, y), vec2(to_x, to_y), &[]), ["Quad"]);
        }
    }
}

#[test]
fn a_marquee_takes_visible_pixels_or_in_xray_everything_but_never_what_is_locked() {
    let mut editor = stage();
    editor.cube("Behind", [0.0, 0.0, -3.0]);
    editor.block("Speck", [0.0, 2.0, 0.0], [0.004; 3]);
    editor.block("Wall", [0.0; 3], [3.0, 3.0, 1.0]);
    editor.block("Glass", [0.0, 0.0, 3.0], [9.0, 9.0, 1.0]);
    editor.set("Glass", "locked", true);
    editor.cube("Grazed", [3.45, 0.0, 0.0]);
    editor.cube("Missed", [3.6, 2.0, 0.0]);
    op!(editor, "create", "name": "Lamp", "kind": "point_light", "position": [-2.5, 0, 0]);
    let (from, to) = (spot(-3.0, 3.0), spot(3.0, -3.0));
    assert_eq!(editor.marquee(from, to, &[]), ["Wall", "Grazed", "Lamp"]);
    op!(editor, "view", "xray": true);
    assert_eq!(editor.marquee(from, to, &[]), ["Behind", "Speck", "Wall", "Grazed", "Lamp"]);
}

#[test]
fn a_marquee_combines_by_its_modifiers_in_document_order() {
    let mut editor = three_cubes();
    op!(editor, "reparent", "entities": ["C"], "parent": null, "before": "A");
    let mut sweep = |left: f32, right: f32, modifiers| editor.marquee(spot(left, 2.0), spot(right, -2.0), modifiers);
    assert_eq!(sweep(-1.0, 4.0, &[]), ["C", "B"]);
    assert_eq!(sweep(-4.0, -2.0, &["shift"]), ["C", "B", "A"]);
    assert_eq!(sweep(2.0, 4.0, &["ctrl", "shift"]), ["B", "A"]);
    assert_eq!(sweep(-1.0, 4.0, &["ctrl"]), ["A", "C"]);
    assert_eq!(sweep(5.0, 7.0, &[]), NONE);
}

#[test]
fn a_marquee_consumes_its_press_and_escape_cancels_it() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["C"]);
    editor.pointer("down", spot(-3.0, 0.0), &[]);
    editor.pointer("move", spot(0.0, 0.3), &[]);
    assert_eq!((editor.selected(), editor.the("hovered")), (vec!["C".to_owned()], String::new()));
    op!(editor, "key", "key": "Escape");
    editor.pointer("up", spot(0.0, 0.3), &[]);
    assert_eq!(editor.selected(), ["C"]);
}

#[test]
fn a_marquee_takes_whole_groups() {
    let mut editor = three_cubes();
    op!(editor, "group", "entities": ["A", "B"], "name": "Pair");
    op!(editor, "select", "entities": []);
    assert_eq!(editor.marquee(spot(-1.0, 2.0), spot(4.0, -2.0), &[]), ["Pair", "C"]);
}

#[test]
fn an_xray_marquee_takes_all_that_it_encloses_and_of_the_rest_what_is_drawn_in_it() {
    let mut editor = stage();
    op!(editor, "view", "xray": true);
    op!(editor, "create", "name": "Facing away", "kind": "plane", "rotation": [-90, 0, 0]);
    op!(editor, "create", "name": "Grazed", "kind": "sphere", "position": [3.4, 0, 0]);
    op!(editor, "create", "name": "Box only", "kind": "sphere", "position": [4.6, 4.6, 0], "scale": [4, 4, 4]);
    assert_eq!(editor.marquee(spot(-3.0, 3.0), spot(3.0, -3.0), &[]), ["Facing away", "Grazed"]);
}

#[test]
fn a_marquee_takes_the_same_with_occlusion_culling_as_without() {
    let marquee_with = |occlusion, sifting| {
        let mut options = maquette_renderer::Options::default();
        options.culling.occlusion = occlusion;
        options.culling.sifting = sifting;
        options.culling.least_triangles = 0;
        let (mut editor, mut random) = (Driver::with(EditorSession::default(), options), fastrand::Rng::with_seed(4));
        op!(editor, "camera", "eye": [0, 0, 20], "target": [0, 0, 0]);
        op!(editor, "view", "grid": false, "gizmo": false);
        for (name, x, is_locked) in [("Wall", -3.0, false), ("Locked wall", 3.0, true)] {
            editor.block(name, [x, 0.0, 5.0], [4.0, 6.0, 0.2]);
            editor.set(name, "locked", is_locked);
        }
        for index in 0..300 {
            editor.block(&format!("Speck {index}"), [(); 3].map(|()| random.f32() * 12.0 - 8.0), [0.08; 3]);
        }
        editor.marquee(vec2(31.0, 17.0), vec2(290.0, 200.0), &[])
    };
    let [drawn, computed] = [false, true].map(|sifting| {
        let plain = marquee_with(false, sifting);
        assert!((50..250).contains(&plain.len()), "{}", plain.len());
        assert_eq!(marquee_with(true, sifting), plain);
        plain
    });
    // The two rasterisers round differently, which a speck of one pixel can show.
    let in_both = drawn.iter().filter(|name| computed.contains(name)).count();
    assert!(drawn.len() + computed.len() - 2 * in_both <= 3);
}

#[test]
fn a_marquee_keeps_the_keys_that_would_edit_or_select_beneath_it() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A"]);
    let before = editor.text();
    editor.pointer("down", spot(2.0, 2.0), &[]);
    editor.pointer("move", spot(4.0, -2.0), &[]);
    for (key, modifiers) in [("z", &["ctrl"][..]), ("d", &["ctrl"]), ("a", &["ctrl"]), ("Delete", &[]), ("f", &[])] {
        op!(editor, "key", "key": key, "modifiers": modifiers);
    }
    assert_eq!((editor.text(), editor.selected()), (before, vec!["A".to_owned()]));
    editor.pointer("up", spot(4.0, -2.0), &[]);
    assert_eq!(editor.selected(), ["C"]);
}
