//! The editor's other tools, on instances.

use glam::Vec2;
use serde_json::json;

use super::{EVERY_KIND, Studio, TORCH, on};
use crate::animation::editor_with_rig;
use crate::driver::{assert_near, op};

#[test]
fn a_click_takes_the_whole_instance_and_a_double_click_goes_in() {
    let mut studio = Studio::new();
    let at = studio.editor.project([3.0, 0.5, 0.5]);
    op!(studio.editor, "view", "gizmo": false);
    op!(studio.editor, "click", "at": at);
    assert_eq!(studio.editor.selected(), ["B"]);
    op!(studio.editor, "double_click", "at": at);
    assert_eq!(studio.editor.selected(), ["Stick"]);
}

#[test]
fn copies_keep_their_link_and_overrides_here_and_in_another_level() {
    let mut studio = Studio::new();
    studio.override_everything();
    let text = op!(studio.editor, "copy", "entities": ["A"])["text"].take();
    for request in [on("duplicate", "A"), json!({"op": "paste"})] {
        let copy = studio.one_step(request)["roots"][0].take();
        assert_eq!(studio.overrides(copy.as_str().unwrap()), EVERY_KIND);
    }
    op!(studio.editor, "new");
    op!(studio.editor, "paste", "text": text);
    assert_eq!((studio.overrides("A"), studio.range("A")), (EVERY_KIND.map(String::from).into(), 9.0));
}

#[test]
fn a_copy_of_a_member_is_an_added_child() {
    let mut studio = Studio::new();
    op!(studio.editor, "select", "entities": [studio.uuid("A/Stick")]);
    studio.one_step(json!({"op": "command", "name": "duplicate"}));
    assert_eq!(studio.overrides("A"), ["Stick 2 added_child"]);
}

fn drag_along_x(studio: &mut Studio, path: &str, modifiers: &[&str]) {
    op!(studio.editor, "select", "entities": [studio.uuid(path)]);
    let handle: Vec2 = serde_json::from_value(op!(studio.editor, "gizmo")["handles"]["x"]["at"].take()).unwrap();
    for (action, reach) in [("move", 0.0), ("down", 0.0), ("move", 20.0), ("move", 40.0), ("up", 40.0)] {
        studio.editor.pointer(action, handle + Vec2::X * reach, modifiers);
    }
}

#[test]
fn dragging_a_member_is_an_override_and_alt_dragging_a_root_makes_an_instance() {
    let mut studio = Studio::new();
    let (text, depth) = (studio.editor.text(), studio.editor.undo_depth());
    drag_along_x(&mut studio, "A/Stick", &[]);
    drag_along_x(&mut studio, "A", &["alt"]);
    assert_eq!(studio.overrides("A 2"), ["Stick position"]);
    assert!(studio.editor.vector("A 2", "position").x > 0.5);
    op!(studio.editor, "history", "position": depth);
    assert_eq!(studio.editor.text(), text);
}

#[test]
fn instances_are_grouped_whole_and_their_members_stay_inside() {
    let mut studio = Studio::new();
    studio.one_step(json!({"op": "group", "entities": ["A", "B"], "name": "Pair"}));
    studio.one_step(on("ungroup", "Pair"));
    let (stick, text) = (studio.uuid("A/Stick"), studio.editor.text());
    let lifting = json!({"op": "reparent", "entities": [stick], "parent": null});
    for request in [on("group", stick), on("ungroup", "A"), lifting] {
        assert!(studio.editor.error(request).contains("unpack"));
    }
    assert_eq!(studio.editor.text(), text);
}

#[test]
fn hiding_locking_dropping_and_fitting_are_overrides_only_inside() {
    let mut studio = Studio::new();
    studio.set("A", "position.y", 4);
    for (path, overrides) in
        [("A", vec!["A collider"]), ("B/Stick", vec!["Stick active", "Stick collider", "Stick locked"])]
    {
        op!(studio.editor, "select", "entities": [studio.uuid(path)]);
        if path == "A" {
            studio.one_step(json!({"op": "command", "name": "drop_to_floor"}));
            assert_near(studio.editor.vector("A", "position"), [0.0; 3]);
        }
        studio.one_step(json!({"op": "fit_collider", "shape": "box"}));
        studio.one_step(json!({"op": "command", "name": "toggle_hidden"}));
        studio.one_step(json!({"op": "command", "name": "toggle_locked"}));
        studio.reopen();
        assert_eq!(studio.overrides(&path[..1]), overrides);
    }
}

#[test]
fn play_leaves_no_trace_unless_a_members_place_is_kept() {
    let mut studio = Studio::new();
    let stick = studio.uuid("A/Stick");
    op!(studio.editor, "fit_collider", "entities": [stick], "shape": "box", "motion": "dynamic");
    op!(studio.editor, "apply", "entities": ["A"]);
    let text = studio.editor.text();
    for keep in [false, true] {
        op!(studio.editor, "play");
        op!(studio.editor, "instantiate", "path": studio.path(TORCH), "name": "Spawned", "position": [9, 0, 0]);
        op!(studio.editor, "step", "count": 30);
        assert!(studio.get("Spawned/Stick")["position"][1].as_f64().unwrap() < 0.0);
        if keep {
            op!(studio.editor, "stop", "keep": true, "entities": [stick]);
        } else {
            op!(studio.editor, "stop");
            assert_eq!(studio.editor.text(), text);
        }
    }
    assert_eq!((studio.overrides("A"), studio.overrides("B")), (vec!["Stick position".into()], vec![]));
}

#[test]
fn each_instance_of_a_skinned_model_previews_on_its_own_bones() {
    let (mut editor, _, folder) = editor_with_rig();
    let model = folder.path().join("model.glb");
    let [posed, resting] = [(); 2].map(|()| op!(editor, "instantiate", "path": model)["root"].take());
    let text = editor.text();
    op!(editor, "preview", "entity": posed, "clip": "Slide", "time": 0.5);
    for (root, reach) in [(&posed, 2.0), (&resting, 0.5)] {
        assert_near(
            serde_json::from_value(op!(editor, "bounds", "entity": root)["max"].take()).unwrap(),
            [reach, 0.5, 0.5],
        );
    }
    assert_eq!(editor.text(), text);
}
