//! Child colliders, new players, wireframes of many colliders, and the picture between two steps.

use glam::Vec3;
use maquette_runtime::{CameraView, STEP};
use maquette_snapshot::{DrawSlots, Snapshot};
use serde_json::{Value, json};

use crate::animation::editor_with_rig;
use crate::driver::{Driver, assert_near, op, program};

fn with_floor() -> Driver {
    let mut editor = Driver::new();
    block(&mut editor, "Floor", [0.0, -0.5, 0.0], [40.0, 1.0, 40.0]);
    editor
}

fn block(editor: &mut Driver, name: &str, position: [f32; 3], scale: [f32; 3]) {
    let block = op!(editor, "create", "name": name, "kind": "cube", "position": position, "scale": scale);
    op!(editor, "fit_collider", "entities": [block["uuid"]], "shape": "box", "motion": "static");
}

fn components(editor: &mut Driver, entity: &str) -> Value {
    op!(editor, "get", "entity": entity)["components"].take()
}

fn snapshot(editor: &mut Driver) -> Snapshot {
    let mut snapshot = Snapshot::default();
    editor.editor().session.write_snapshot(Default::default(), &mut snapshot);
    snapshot
}

fn eye(editor: &mut Driver) -> Vec3 {
    editor.editor().session.viewport().camera().position
}

#[test]
fn colliders_that_are_fitted_with_no_motion_join_the_body_above_them_and_stay_joined() {
    let mut editor = with_floor();
    op!(editor, "create", "name": "Bench", "position": [0, 3, 0]);
    op!(editor, "create", "name": "Seat", "kind": "cube", "parent": "Bench", "scale": [2, 0.1, 1]);
    for (name, x) in [("Left", -0.9), ("Right", 0.9)] {
        op!(editor, "create", "name": name, "kind": "cube", "parent": "Bench", "position": [x, -0.5, 0], "scale": [0.1, 1, 1]);
    }
    op!(editor, "fit_collider", "entities": ["Seat", "Left", "Right"], "shape": "box");
    for entities in [json!(["Bench"]), json!(["Bench", "Seat", "Left", "Right"]), json!(["Left"])] {
        let reply = op!(editor, "fit_collider", "entities": entities, "shape": "box", "motion": "dynamic");
        assert_eq!((reply.get("warnings"), components(&mut editor, "Left").get("rigid_body")), (None, None));
    }

    let folder = tempfile::tempdir().unwrap();
    op!(editor, "save", "path": folder.path().join("bench.scene.ron"));
    let validated = program(folder.path()).args(["validate", "bench.scene.ron"]).output().unwrap();
    assert!(validated.status.success() && validated.stderr.is_empty(), "{validated:?}");

    let exported = op!(editor, "save", "path": folder.path().join("bench.luth"));
    assert!(exported["warnings"].to_string().contains("Luth ignores a collider"), "{exported}");

    assert_eq!(op!(editor, "play").get("warnings"), None);
    op!(editor, "step", "count": 120);
    assert!((editor.vector("Bench", "position").y - 1.0).abs() < 0.002);
}

#[test]
fn fitting_everything_leaves_a_player_alone() {
    for shape in ["box", "capsule", "mesh"] {
        let mut editor = with_floor();
        op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 1, 0]);
        let before = ["Player", "Player body"].map(|name| components(&mut editor, name));
        op!(editor, "command", "name": "select_all");
        op!(editor, "fit_collider", "shape": shape, "motion": "static");
        op!(editor, "fit_collider", "entities": ["Player", "Player body"], "shape": shape, "motion": "static");
        assert_eq!(["Player", "Player body"].map(|name| components(&mut editor, name)), before);
    }
}

#[test]
fn a_new_player_has_a_persons_eyes_and_walks_through_a_door_and_up_tall_stairs() {
    let mut editor = with_floor();
    block(&mut editor, "Lintel", [0.0, 2.5, -2.0], [4.0, 1.0, 0.3]);
    for x in [-1.4, 1.4] {
        block(&mut editor, "Jamb", [x, 1.0, -2.0], [2.0, 2.0, 0.3]);
    }
    for stair in [0.0, 1.0, 2.0, 3.0] {
        block(&mut editor, "Stair", [0.0, 0.25 + stair * 0.5, -14.0 - stair * 0.5], [4.0, 0.5, 20.0]);
    }
    op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 1, 0]);
    op!(editor, "play");
    op!(editor, "step", "count": 30);
    assert_near(eye(&mut editor), [0.0, 1.67, 0.0]);
    op!(editor, "controls", "walk": [0, 1]);
    op!(editor, "step", "count": 120);
    let reached = editor.vector("Player", "position");
    assert!(reached.z < -8.0 && (reached.y - 2.92).abs() < 0.01, "{reached}");
}

#[test]
fn a_camera_that_is_made_under_a_player_takes_over_and_starts_at_its_eyes() {
    let mut editor = with_floor();
    op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 0.92, 0]);
    for (position, expected) in [([0, 0, 0], [0.0, 1.67, 0.0]), ([0, 2, 4], [0.0, 2.92, 4.0])] {
        op!(editor, "create", "name": "Shot", "kind": "camera", "parent": "Player", "position": position);
        op!(editor, "play");
        assert_near(eye(&mut editor), expected);
        let session = &editor.editor().session;
        let view = CameraView::of(session.scene(), session.looking_through().unwrap()).unwrap();
        let clip_from_world = view.clip_from_view(320.0 / 240.0) * view.view_from_world();
        assert_eq!(clip_from_world, session.viewport().clip_from_world());
        op!(editor, "stop");
    }
}

#[test]
fn every_one_of_many_mesh_colliders_has_a_wireframe_or_there_is_a_notice() {
    let mut editor = Driver::new();
    op!(editor, "camera", "eye": [80, 0, 10], "target": [80, 0, 0], "ortho_height": 120);
    op!(editor, "view", "gizmo": false, "colliders": true);
    let add = |editor: &mut Driver, count: u16| {
        for index in 0..count {
            op!(editor, "create", "name": "Ball", "kind": "sphere", "position": [index % 65 * 2 + 1, index / 65, 0]);
        }
        op!(editor, "command", "name": "select_all");
        op!(editor, "fit_collider", "shape": "mesh", "motion": "static");
        editor.editor().update(0.0);
    };
    add(&mut editor, 65);
    // Each is in a column 4 pixels wide.
    let vertices = snapshot(&mut editor).overlay.vertices;
    let middles = vertices.chunks(18).map(|line| line.iter().map(|it| it.position[0]).sum::<f32>() / 18.0);
    let columns = std::collections::BTreeSet::from_iter(middles.map(|x| (x / 4.0) as u32));
    assert_eq!((columns.len(), editor.editor().session.take_notices().len()), (65, 0));

    add(&mut editor, 400);
    let notices = [(); 2].map(|()| (snapshot(&mut editor), editor.editor().session.take_notices().len()).1);
    assert_eq!(notices, [1, 0]);
}

#[test]
fn the_picture_moves_evenly_between_steps_and_the_scene_only_by_them() {
    let mut editor = with_floor();
    op!(editor, "create", "name": "Player", "kind": "player", "position": [0, 0.92, 0]);
    op!(editor, "play");
    op!(editor, "controls", "walk": [1, 0]);
    let drawn_x = |editor: &mut Driver| {
        let slot = DrawSlots::of_entity(editor.editor().session.find_by_name("Player body")[0].slot());
        let instances = snapshot(editor).instances;
        let index = instances.ranges.iter().cloned().flatten().position(|drawn| drawn == slot).unwrap();
        instances.values[index].matrix().translation.x
    };
    editor.editor().update(STEP);
    let stride = 5.0 * STEP;
    for frame in 1..=10_u8 {
        editor.editor().update(STEP * 0.4);
        let steps = f32::from(frame) * 0.4;
        assert!((eye(&mut editor).x - steps * stride).abs() < 1e-3, "{} in frame {frame}", eye(&mut editor));
        assert!((drawn_x(&mut editor) - steps * stride).abs() < 1e-3);
        assert!((editor.vector("Player", "position").x - (steps + 1.01).floor() * stride).abs() < 1e-3);
    }

    // A step that is asked for is shown whole, and so is a pause.
    op!(editor, "step");
    assert_eq!(drawn_x(&mut editor), editor.vector("Player", "position").x);
    editor.editor().update(STEP * 1.5);
    op!(editor, "pause");
    assert_eq!([drawn_x(&mut editor), eye(&mut editor).x], [editor.vector("Player", "position").x; 2]);

    op!(editor, "play");
    editor.editor().update(STEP);
    let stepped = editor.vector("Player", "position");
    assert!(drawn_x(&mut editor) < stepped.x - 0.01);
    op!(editor, "stop", "keep": true, "entities": ["Player"]);
    assert_eq!((editor.vector("Player", "position"), drawn_x(&mut editor)), (stepped, stepped.x));
}

#[test]
fn a_skin_is_drawn_between_the_poses_of_two_steps() {
    let (mut editor, root, _folder) = editor_with_rig();
    op!(editor, "set", "entities": [root], "field": "animation.playing", "value": true);
    op!(editor, "play");
    let joint_x = |editor: &mut Driver| snapshot(editor).poses.values[0].pose.joints[0].translation.x;
    editor.editor().update(STEP * 2.5);
    assert!((joint_x(&mut editor) - 1.5 * 3.0 * STEP).abs() < 1e-4);
    op!(editor, "pause");
    assert!((joint_x(&mut editor) - 2.0 * 3.0 * STEP).abs() < 1e-4);
}
