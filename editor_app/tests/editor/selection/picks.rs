//! A pick finds what is drawn at its pixel.

use maquette_assets::{Mesh, MeshData, Part, Topology};

use super::*;
use crate::driver::assert_near;

#[test]
fn a_pick_gives_the_surface_point_and_leaves_the_selection_alone() {
    let mut editor = three_cubes();
    let point = op!(editor, "pick", "at": spot(3.0, 0.25))["point"].take();
    assert_near(serde_json::from_value(point).unwrap(), [3.025, 0.225, 0.5]);
    assert!(op!(editor, "pick", "at": spot(0.0, 3.0))["point"].is_null());
    assert_eq!(editor.selected(), NONE);
}

#[test]
fn clicks_pass_through_what_a_mask_cuts_away_or_blending_all_but_hides() {
    for (mode, alphas) in [(AlphaMode::Mask, [100, 160]), (AlphaMode::Blend, [20, 31])] {
        let mut editor = half_seen_quad(mode, alphas);
        editor.block("Crate", [0.0; 3], [3.0, 1.0, 1.0]);
        assert_eq!([-1.0, 1.0].map(|x| editor.click(spot(x, 0.0), &[])), [["Crate"], ["Quad"]], "{mode:?}");
        op!(editor, "view", "xray": true);
        assert_eq!(editor.marquee(spot(-1.8, 1.0), spot(-0.5, -1.0), &[]), ["Crate"]);
    }
}

#[test]
fn clear_glass_is_picked_and_alt_clicks_reach_what_is_behind_it() {
    let mut editor = stage();
    editor.cube("Vase", [0.0; 3]);
    editor.block("Window", [0.0, 0.0, 2.0], [4.0, 4.0, 0.1]);
    let clear = json!({"transmission": 1, "metallic": 0, "roughness": 0});
    op!(editor, "create_material", "entities": ["Window"], "name": "Glass", "value": clear);
    assert_eq!(editor.marquee(spot(-1.0, 1.0), spot(1.0, -1.0), &[]), ["Window"]);
    op!(editor, "select", "entities": []);
    assert_eq!(editor.click(spot(0.0, 0.0), &[]), ["Window"]);
    assert_eq!(editor.click(spot(0.0, 0.0), &["alt"]), ["Vase"]);
}

#[test]
fn clicks_pass_through_a_ceiling_that_faces_away_or_is_locked() {
    let mut editor = stage();
    op!(editor, "camera", "eye": [0, 10, 0.1], "target": [0, 0, 0]);
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "create", "name": "Storey");
    op!(editor, "create", "name": "Ceiling", "kind": "plane", "parent": "Storey", "position": [0, 3, 0], "rotation": [180, 0, 0]);
    let middle = spot(0.0, 0.0);
    assert_eq!(editor.click(middle, &[]), ["Crate"]);
    op!(editor, "create_material", "entities": ["Ceiling"], "name": "Plaster", "value": {"double_sided": true});
    assert_eq!(editor.click(middle, &[]), ["Ceiling"]);
    for locked in ["Ceiling", "Storey"] {
        editor.set(locked, "locked", true);
        assert_eq!(editor.click(middle, &[]), ["Crate"]);
        op!(editor, "undo");
    }
}

#[test]
fn winding_follows_each_world_determinant_also_after_an_edit() {
    let mut editor = stage();
    op!(editor, "view", "icons": false);
    op!(editor, "create", "name": "Parent", "position": [4, 0, 0], "scale": [-1, 1, 1]);
    let walls = [("Plain", None, -4, 1), ("Mirrored", None, 0, -1), ("Twice", Some("Parent"), 0, -1)];
    for (name, parent, x, sign) in walls {
        op!(editor, "create", "name": name, "kind": "plane", "parent": parent,
            "position": [x, 0, 0], "rotation": [90, 0, 0], "scale": [sign, 1, 1]);
    }
    for edited in ["Plain", "Mirrored", "Parent", "Twice"] {
        for (z, expected) in [(20, ["Plain", "Mirrored", "Twice"]), (-20, [""; 3])] {
            op!(editor, "camera", "eye": [0, 0, z], "target": [0, 0, 0], "ortho_height": 12);
            assert_eq!([-4.0, 0.0, 4.0].map(|x| editor.picked(spot(x, 0.0))), expected, "before editing {edited}");
        }
        let flipped = -editor.vector(edited, "scale").x;
        editor.set(edited, "scale.x", flipped);
    }
}

#[test]
fn alt_clicks_step_through_a_stack_and_start_afresh_on_another() {
    let mut editor = stage();
    for (name, x, z) in [("C", -3.0, -2.0), ("A", -3.0, 2.0), ("E", 3.0, 0.0), ("B", -3.0, 0.0), ("D", 3.0, 2.0)] {
        editor.cube(name, [x, 0.0, z]);
    }
    // After the first click the gizmo's middle is under the pointer.
    op!(editor, "view", "gizmo": true);
    let steps = [-3.0, -3.0, -3.0, -3.0, 3.0].map(|x| editor.click(spot(x, 0.0), &["alt"]).concat());
    assert_eq!(steps, ["A", "B", "C", "A", "D"]);

    let stack = op!(editor, "pick", "at": spot(-3.0, 0.0), "all": true)["all"].take();
    let entities = stack.as_array().unwrap().iter().map(|hit| hit["entity"].clone()).collect();
    assert_eq!(editor.names(&entities), ["A", "B", "C"]);
    assert_near(serde_json::from_value(stack[2]["point"].clone()).unwrap(), [-2.975, -0.025, -1.5]);
}

#[test]
fn thin_things_are_hit_from_a_few_pixels_away_and_broad_ones_are_not() {
    let (mut scene, mesh) = (Scene::new(), AssetId::random());
    let line = MeshData {
        positions: vec![[0.025, -5.0, 0.0].into(), [0.025, 5.0, 0.0].into()],
        normals: vec![[0.0, 0.0, 1.0].into(); 2],
        indices: vec![0, 1],
        parts: vec![Part::new(Topology::Lines, 0..2, None)],
        ..MeshData::default()
    };
    scene.assets_mut().insert(mesh, "Line", None, Mesh::new(line).unwrap());
    let rope = scene.create("Rope").unwrap();
    scene.insert(rope, MeshRenderer::new(mesh)).unwrap();
    let mut editor = stage_of(scene);
    editor.block("Wall", [0.0, -3.0, -2.0], [16.0, 6.0, 1.0]);
    editor.cube("Crate", [3.0, -3.0, 0.0]);

    let beside = |x, y, pixels| spot(x, y) + vec2(pixels, 0.0);
    let spots = [beside(0.0, 3.0, 2.0), beside(0.0, 3.0, 5.0), beside(0.0, -3.0, 2.0), beside(3.5, -3.0, 1.0)];
    assert_eq!(spots.map(|at| editor.picked(at)), ["Rope", "", "Rope", "Wall"]);
    op!(editor, "view", "pick_tolerance": 0);
    assert_eq!(spots.map(|at| editor.picked(at)), ["", "", "Wall", "Wall"]);
    assert_eq!(editor.picked(spot(0.0, 3.0)), "Rope");

    op!(editor, "view", "pick_tolerance": 3);
    op!(editor, "viewport", "size": [320, 240], "scale_factor": 3);
    assert_eq!(editor.picked(spots[0]), "Rope", "the tolerance is in logical pixels");
}

#[test]
fn what_is_hidden_or_left_out_by_isolation_is_not_picked() {
    let mut editor = three_cubes();
    op!(editor, "reparent", "entities": ["B"], "parent": "A");
    let found = |editor: &mut Driver| [-3.0, 0.0, 3.0].map(|x| editor.picked(spot(x, 0.0))).concat();
    editor.set("A", "active", false);
    assert_eq!(found(&mut editor), "C");
    op!(editor, "undo");

    op!(editor, "select", "entities": ["A"]);
    let status = op!(editor, "status");
    editor.after("toggle_isolation");
    assert_eq!((found(&mut editor), op!(editor, "status")), ("AB".into(), status));
    assert_eq!(editor.after("select_all"), ["A", "B"]);
    editor.after("toggle_isolation");
    assert_eq!(found(&mut editor), "ABC");
}

#[test]
fn picks_stay_exact_far_from_the_origin() {
    let mut editor = stage();
    let far = 100_000.0;
    editor.cube("Near", [far, 0.0, far + 0.25]);
    editor.cube("Behind", [far + 0.5, 0.0, far]);
    op!(editor, "camera", "eye": [far, 0, far + 6.0], "target": [far, 0, far]);
    let spots = [0.45, 0.6].map(|x| editor.project([far + x, 0.0, far + 0.75]));
    assert_eq!(spots.map(|at| editor.picked(at)), ["Near", "Behind"]);
}
