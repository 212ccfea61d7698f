//! One selection for the hierarchy and the viewport, and what becomes of it as the scene changes.

use maquette_scene::Actor;

use super::*;

#[test]
fn rows_and_the_viewport_make_the_same_ordered_selection() {
    let mut editor = three_cubes();
    let steps: [(_, _, &[&str], &[&str]); 5] = [
        ("C", 3.0, &[], &["C"]),
        ("A", -3.0, &["ctrl"], &["C", "A"]),
        ("B", 0.0, &["ctrl"], &["C", "A", "B"]),
        ("C", 3.0, &["ctrl"], &["A", "B"]),
        ("A", -3.0, &[], &["A"]),
    ];
    for by_row in [false, true] {
        for (name, x, modifiers, expected) in steps {
            match by_row {
                true => op!(editor, "row_click", "entity": name, "modifiers": modifiers),
                false => op!(editor, "click", "at": spot(x, 0.0), "modifiers": modifiers),
            };
            assert_eq!(editor.selected(), expected);
            assert_eq!(editor.the("active"), *expected.last().unwrap());
        }
    }
}

#[test]
fn shift_adds_in_the_viewport_and_only_a_plain_click_on_nothing_clears() {
    let mut editor = three_cubes();
    editor.click(spot(3.0, 0.0), &[]);
    assert_eq!(editor.click(spot(-3.0, 0.0), &["shift"]), ["C", "A"]);
    assert_eq!(editor.click(spot(-3.0, 0.0), &["shift"]), ["C", "A"]);
    assert_eq!(editor.click(spot(0.0, 4.0), &["shift"]), ["C", "A"]);
    assert_eq!(editor.click(spot(0.0, 4.0), &["ctrl"]), ["C", "A"]);
    assert_eq!(editor.click(spot(0.0, 4.0), &[]), NONE);
}

#[test]
fn a_range_of_rows_is_in_document_order_and_roots_leave_out_descendants() {
    let mut editor = three_cubes();
    op!(editor, "row_click", "entity": "C");
    op!(editor, "row_click", "entity": "A", "modifiers": ["shift"]);
    assert_eq!(editor.selected(), ["A", "B", "C"]);

    op!(editor, "reparent", "entities": ["B"], "parent": "A");
    op!(editor, "select", "entities": ["B", "C", "A"]);
    let roots = op!(editor, "selection")["roots"].take();
    assert_eq!(editor.names(&roots), ["C", "A"]);
}

#[test]
fn selecting_neither_dirties_nor_enters_history_and_only_membership_raises_the_revision() {
    let mut scene = Scene::new();
    let cube = scene.create("Cube").unwrap();
    scene.insert(cube, MeshRenderer::default()).unwrap();
    let mut editor = stage_of(scene);
    let (status, text) = (op!(editor, "status"), editor.text());
    let revision = |editor: &mut Driver| op!(editor, "selection")["revision"].as_u64().unwrap();

    let empty = revision(&mut editor);
    editor.pointer("move", spot(0.0, 0.0), &[]);
    assert_eq!((editor.the("hovered"), revision(&mut editor)), ("Cube".into(), empty));
    editor.click(spot(0.0, 0.0), &[]);
    let selected = revision(&mut editor);
    editor.click(spot(0.0, 0.0), &[]);
    assert!(selected > empty && revision(&mut editor) == selected);
    op!(editor, "select", "grid": true);
    assert!(revision(&mut editor) > selected);
    assert_eq!((op!(editor, "status"), editor.text()), (status, text));
}

#[test]
fn every_kind_of_entity_is_selected_by_a_click_with_no_collider() {
    struct Door;
    impl Actor for Door {}

    let mut scene = Scene::new();
    let door = scene.create_at(Place::ROOT, "actor", Transform::at([-7.0, 0.0, 0.0].into())).unwrap();
    scene.attach_actor(door, Box::new(Door)).unwrap();
    let mut editor = stage_of(scene);
    let kinds = ["empty", "cube", "camera", "directional_light", "point_light", "spot_light"];
    for (x, kind) in (-5..).step_by(2).zip(kinds) {
        op!(editor, "create", "name": kind, "kind": kind, "position": [x, 0, 0]);
    }
    op!(editor, "create", "name": "proxy", "position": [7, 0, 0]);
    op!(editor, "add_component", "entities": ["proxy"], "component": "proxy");

    let spots = (-7..).step_by(2).map(|x| spot(x as f32, 0.0)).zip(["actor"].into_iter().chain(kinds).chain(["proxy"]));
    for (at, name) in spots.clone() {
        assert_eq!(editor.click(at, &[]), [name]);
    }
    op!(editor, "view", "icons": false);
    assert!(spots.into_iter().all(|(at, name)| editor.picked(at) == if name == "cube" { name } else { "" }));
}

#[test]
fn the_grid_is_selected_by_its_marker_alone_and_never_with_entities() {
    let mut editor = stage();
    editor.cube("Crate", [3.0, 0.0, 0.0]);
    op!(editor, "grid", "origin": [-2, 1, 0], "rotation": [90, 0, 0]);
    let mut click = |at, modifiers, grid| {
        op!(editor, "view", "grid": grid);
        (editor.click(at, modifiers).len(), op!(editor, "selection")["grid"] == true)
    };
    assert_eq!(click(spot(3.0, 0.0), &[], true), (1, false));
    assert_eq!(click(spot(-2.0, 1.0), &["ctrl"], true), (0, true));
    assert_eq!(click(spot(3.0, 0.0), &["shift"], true), (1, false));
    assert_eq!(click(spot(-2.0, 4.0), &[], true), (0, false), "that is the plane, on one of its axes");
    assert_eq!(click(spot(-2.0, 1.0), &[], false), (0, false));
}

#[test]
fn deleting_undoing_and_loading_repair_the_selection_and_the_hover() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A", "B"]);
    editor.pointer("move", spot(0.0, 0.0), &[]);
    op!(editor, "delete", "entities": ["B"]);
    assert!(!editor.selected().contains(&"B".to_owned()));
    assert_eq!(editor.the("hovered"), "");
    op!(editor, "undo");
    assert_eq!(editor.the("hovered"), "B");

    op!(editor, "select", "entities": ["A", "C"]);
    op!(editor, "undo");
    assert_eq!((editor.selected(), editor.the("active")), (vec!["A".to_owned()], "A".to_owned()));

    op!(editor, "new");
    editor.cube("In the same slot", [5.0, 5.0, 0.0]);
    assert_eq!(
        (editor.selected().len(), editor.the("hovered"), editor.the("active")),
        (0, String::new(), String::new())
    );
}

#[test]
fn a_click_takes_the_whole_group_and_a_double_click_its_part() {
    let mut editor = three_cubes();
    op!(editor, "group", "entities": ["A", "C"], "name": "Chair");
    op!(editor, "select", "entities": []);
    assert_eq!(editor.click(spot(3.0, 0.0), &[]), ["Chair"]);
    assert_eq!((editor.the("hovered"), editor.picked(spot(3.0, 0.0))), ("Chair".into(), "C".into()));
    op!(editor, "double_click", "at": spot(-3.0, 0.0));
    assert_eq!(editor.selected(), ["A"]);

    op!(editor, "select", "entities": []);
    editor.set("Chair", "group", false);
    assert_eq!(editor.click(spot(3.0, 0.0), &[]), ["C"]);
}

#[test]
fn the_select_menu_and_its_back_and_forward_leave_undo_alone() {
    let mut editor = three_cubes();
    op!(editor, "create", "name": "Ball", "kind": "sphere", "parent": "A");
    editor.cube("Locked", [0.0; 3]);
    editor.set("Locked", "locked", true);
    let depth = editor.undo_depth();

    op!(editor, "select", "entities": ["Ball"]);
    assert_eq!(editor.after("select_inverse"), ["A", "B", "C"]);
    assert_eq!(editor.after("select_none"), NONE);
    assert_eq!(editor.after("select_all"), ["A", "Ball", "B", "C"]);
    op!(editor, "select", "entities": ["A"]);
    assert_eq!(editor.after("select_children"), ["Ball"]);
    assert_eq!(editor.after("select_parent"), ["A"]);
    assert_eq!(editor.after("select_same_mesh"), ["A", "B", "C"]);
    assert_eq!([(); 2].map(|()| editor.after("selection_back")), [["A"], ["Ball"]]);
    assert_eq!(editor.after("selection_forward"), ["A"]);
    op!(editor, "key", "key": "Escape");
    assert_eq!((editor.selected().len(), editor.undo_depth()), (0, depth));
}

#[test]
fn selecting_all_or_the_inverse_in_isolation_is_one_step_that_never_holds_what_is_left_out() {
    let mut editor = three_cubes();
    op!(editor, "select", "entities": ["A", "B"]);
    editor.after("toggle_isolation");
    op!(editor, "select", "entities": ["A"]);
    assert_eq!(editor.after("select_inverse"), ["B"]);
    assert_eq!(editor.after("select_all"), ["A", "B"]);
    assert_eq!([(); 2].map(|()| editor.after("selection_back")), [["B"], ["A"]]);
}

#[test]
fn f_frames_a_mesh_an_icon_a_proxy_or_the_grid() {
    let mut editor = stage();
    for (kind, x) in [("cube", -40.0), ("point_light", 30.0), ("empty", 60.0)] {
        op!(editor, "create", "name": kind, "kind": kind, "position": [x, 5, 0]);
    }
    op!(editor, "add_component", "entities": ["empty"], "component": "proxy", "value": {"size": [30, 30, 30]});
    for (name, centre) in [("cube", [-40.0, 5.0, 0.0]), ("point_light", [30.0, 5.0, 0.0]), ("empty", [60.0, 5.0, 0.0])]
    {
        op!(editor, "select", "entities": [name]);
        op!(editor, "key", "key": "f");
        assert!(editor.project(centre).abs_diff_eq(vec2(160.0, 120.0), 0.5), "{name}");
    }
    assert!((0.0..100.0).contains(&editor.project([60.0, 20.0, 0.0]).y), "the proxy's whole box is in view");
    op!(editor, "select", "grid": true);
    op!(editor, "key", "key": "f");
    assert!(editor.project([0.0; 3]).abs_diff_eq(vec2(160.0, 120.0), 0.5));
}

#[test]
fn delete_backspace_and_duplicate_are_one_step_each_on_the_selected_roots() {
    let mut editor = three_cubes();
    op!(editor, "reparent", "entities": ["B"], "parent": "A");
    let depth = editor.undo_depth();
    for (key, modifiers, entities) in [("Delete", &[][..], 1), ("Backspace", &[], 1), ("d", &["ctrl"], 5)] {
        op!(editor, "select", "entities": ["B", "A"]);
        op!(editor, "key", "key": key, "modifiers": modifiers);
        assert_eq!((op!(editor, "status")["entities"].take(), editor.undo_depth()), (json!(entities), depth + 1));
        op!(editor, "key", "key": "z", "modifiers": ["ctrl"]);
    }
}

#[test]
fn a_group_is_clicked_by_its_parts_or_by_its_icon_while_it_has_none() {
    let mut editor = stage();
    op!(editor, "create", "name": "Group");
    editor.set("Group", "group", true);
    let clicks = |editor: &mut Driver| [0.0, 3.0].map(|x| editor.click(spot(x, 0.0), &[]).concat());
    assert_eq!(clicks(&mut editor), ["Group", ""]);
    op!(editor, "create", "name": "Part", "kind": "cube", "parent": "Group", "position": [3, 0, 0]);
    assert_eq!(clicks(&mut editor), ["", "Group"]);
    op!(editor, "reparent", "entities": ["Part"], "parent": null);
    assert_eq!(clicks(&mut editor), ["Group", "Part"]);
    op!(editor, "undo");
    op!(editor, "delete", "entities": ["Part"]);
    assert_eq!(clicks(&mut editor), ["Group", ""]);
}
