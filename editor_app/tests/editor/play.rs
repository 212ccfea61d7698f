//! Play, Stop, and physics as an editing tool.

use std::sync::{Arc, Mutex};

use glam::Vec3;
use maquette_physics::GRAVITY;
use maquette_runtime::{Access, PlayerController, Stage, System, WorldTick};
use maquette_scene::components::Proxy;
use maquette_scene::{Actor, Entity, EntityMut, SceneRead};
use maquette_session::EditorSession;
use serde_json::{Value, json};

use crate::animation::editor_with_rig;
use crate::driver::{Driver, assert_near, op};

/// A floor whose top is at height 0, and a crate 3 m up.
fn yard() -> Driver {
    furnish(Driver::new())
}

fn furnish(mut editor: Driver) -> Driver {
    op!(editor, "create", "name": "Floor", "kind": "cube", "position": [0, -0.5, 0], "scale": [40, 1, 40]);
    editor.cube("Crate", [0.0, 3.0, 0.0]);
    op!(editor, "fit_collider", "entities": ["Floor"], "shape": "box", "motion": "static");
    op!(editor, "fit_collider", "entities": ["Crate"], "shape": "box", "motion": "dynamic");
    editor
}

fn place(editor: &mut Driver, entity: &str) -> Vec3 {
    let world: [f32; 16] = serde_json::from_value(op!(editor, "get", "entity": entity)["world"].take()).unwrap();
    Vec3::from_slice(&world[12..15])
}

fn mode(editor: &mut Driver) -> Value {
    op!(editor, "status")["mode"].take()
}

#[test]
fn a_crate_falls_by_the_closed_form_only_when_stepped_and_rests_on_the_floor() {
    let mut editor = yard();
    op!(editor, "set", "entities": ["Crate"], "field": "rigid_body.linear_damping", "value": 0);
    assert!(editor.error(json!({"op": "step", "count": 30})).contains("not being played"));
    op!(editor, "play");
    assert_eq!((mode(&mut editor), place(&mut editor, "Crate").y), (json!("play"), 3.0));
    op!(editor, "step", "count": 30);
    assert!((place(&mut editor, "Crate").y - (3.0 - GRAVITY / 8.0)).abs() < 0.02);
    let velocity = op!(editor, "motion", "entity": "Crate")["velocity"].take();
    assert_near(serde_json::from_value(velocity).unwrap(), [0.0, -GRAVITY / 2.0, 0.0]);
    op!(editor, "step", "count": 120);
    assert!((place(&mut editor, "Crate").y - 0.5).abs() < 0.01);
}

#[test]
fn the_clock_steps_a_level_that_plays_and_not_one_that_is_paused_or_edited() {
    let mut editor = yard();
    let mut moves_after = |key: &str, expected: &str| {
        op!(editor, "key", "key": key);
        let before = place(&mut editor, "Crate");
        editor.editor().update(0.05);
        assert_eq!((mode(&mut editor), editor.editor().session.is_animating()), (json!(expected), expected == "play"));
        place(&mut editor, "Crate") != before
    };
    let keys = [("F6", "edit"), ("F5", "play"), ("F6", "paused"), ("F6", "play"), ("F7", "paused"), ("F8", "edit")];
    assert_eq!(keys.map(|(key, mode)| moves_after(key, mode)), [false, true, false, true, false, false]);
}

#[test]
fn stop_gives_back_the_bytes_the_history_the_dirty_state_and_the_selection() {
    let (mut editor, folder) = (yard(), tempfile::tempdir().unwrap());
    op!(editor, "save", "path": folder.path().join("yard.scene.ron"));
    op!(editor, "rename", "entity": "Floor", "name": "Ground");
    op!(editor, "undo");
    op!(editor, "select", "entities": ["Crate", "Floor"]);
    let (text, mut before) = (editor.text(), op!(editor, "status"));

    op!(editor, "play");
    op!(editor, "step", "count": 20);
    editor.cube("Extra", [0.0; 3]);
    op!(editor, "grid", "origin": [1, 2, 3]);
    op!(editor, "delete", "entities": ["Crate"]);
    op!(editor, "select", "entities": ["Extra"]);
    let playing = op!(editor, "status");
    assert_eq!(playing["dirty"], false);
    op!(editor, "stop");

    let mut after = op!(editor, "status");
    let epochs = [before["epoch"].take(), playing["epoch"].clone(), after["epoch"].take()].map(|epoch| epoch.as_u64());
    assert!(epochs[0] < epochs[1] && epochs[1] < epochs[2], "{epochs:?}");
    assert_eq!((editor.text(), after), (text, before));
    assert_eq!(editor.selected(), ["Crate", "Floor"]);
    op!(editor, "redo");
    assert_near(place(&mut editor, "Ground"), [0.0, -0.5, 0.0]);
}

#[test]
fn saving_exporting_and_the_recovery_log_see_only_the_authored_scene() {
    let folder = tempfile::tempdir().unwrap();
    let logged = || {
        let mut session = EditorSession::default();
        session.keep_recovery_logs(folder.path().join("logs"));
        Driver::of(session)
    };
    let [path, luth] = ["yard.scene.ron", "yard.luth"].map(|name| folder.path().join(name));
    let mut editor = logged();
    op!(editor, "new");
    let mut editor = furnish(editor);
    op!(editor, "play");
    op!(editor, "step", "count": 30);
    editor.cube("Made in Play", [0.0; 3]);
    op!(editor, "save", "path": luth);
    op!(editor, "save", "path": path);
    editor.cube("Also made in Play", [0.0; 3]);
    op!(editor, "stop");
    assert_eq!(op!(editor, "status")["dirty"], false);
    editor.cube("Authored", [0.0; 3]);
    op!(editor, "play");
    op!(editor, "delete", "entities": ["Floor"]);
    drop(editor);

    let mut editor = logged();
    for (file, recovered) in [(luth, 0), (path, 1)] {
        assert_eq!(op!(editor, "open", "path": file, "recover": true)["recoverable"], recovered);
        assert_eq!(
            (op!(editor, "status")["entities"].take(), place(&mut editor, "Crate").y),
            (json!(2 + recovered), 3.0)
        );
    }
}

#[test]
fn opening_another_scene_ends_play() {
    let mut editor = yard();
    op!(editor, "play");
    op!(editor, "new");
    op!(editor, "stop");
    assert_eq!((mode(&mut editor), op!(editor, "status")["entities"].take()), (json!("edit"), json!(0)));
}

#[test]
fn stop_kills_a_pick_in_flight_and_the_picture_follows_play_and_stop() {
    let mut editor = yard();
    op!(editor, "camera", "eye": [0, 2, 10], "target": [0, 2, 0]);
    let [high, low] = [3.0, 0.5].map(|y| editor.project([0.0, y, 0.5]));
    let crate_id = op!(editor, "get", "entity": "Crate")["uuid"].take();
    let seen = |editor: &mut Driver| [high, low].map(|at| op!(editor, "pick", "at": at)["entity"] == crate_id);
    op!(editor, "play");
    op!(editor, "step", "count": 120);
    assert_eq!(seen(&mut editor), [false, true]);
    op!(editor, "click", "at": low, "wait": false);
    op!(editor, "stop");
    assert_eq!((seen(&mut editor), editor.selected()), ([true, false], vec![]));
}

#[test]
fn kept_transforms_are_one_undo_step_and_hold_in_the_world_whatever_a_parent_did() {
    let mut editor = yard();
    editor.cube("Cart", [5.0, 6.0, 0.0]);
    op!(editor, "create", "name": "Load", "kind": "cube", "parent": "Cart", "position": [3, -2, 0]);
    op!(editor, "fit_collider", "entities": ["Cart", "Load"], "shape": "box", "motion": "dynamic");
    let (text, depth) = (editor.text(), editor.undo_depth());
    for kept in [&["Crate", "Load"][..], &["Crate", "Load", "Cart"]] {
        op!(editor, "play");
        op!(editor, "step", "count": 150);
        editor.cube("Extra", [0.0; 3]);
        op!(editor, "select", "entities": ([kept, &["Extra"]].concat()));
        let rested: Vec<_> = kept.iter().map(|name| place(&mut editor, name)).collect();
        assert!(op!(editor, "stop", "keep": true)["warnings"][0].as_str().unwrap().contains("Extra"));

        for (name, rested) in kept.iter().zip(rested) {
            assert_near(place(&mut editor, name), rested.into());
        }
        assert_eq!(place(&mut editor, "Cart").y == 6.0, kept.len() == 2);
        assert_eq!((editor.undo_depth(), editor.selected().len()), (depth + 1, kept.len()));
        op!(editor, "undo");
        assert_eq!(editor.text(), text);
    }
}

#[test]
fn fitting_a_selection_and_settling_it_are_one_undo_step_each() {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Floor", "kind": "plane", "scale": [20, 1, 20]);
    op!(editor, "create", "name": "Marker");
    editor.cube("Low", [0.0, 2.0, 0.0]);
    editor.cube("High", [0.0, 4.0, 0.0]);
    op!(editor, "select", "entities": ["Low", "High"]);
    let (text, depth) = (editor.text(), editor.undo_depth());

    op!(editor, "key", "key": "End", "modifiers": ["shift"]);
    assert!((place(&mut editor, "Low").y - 0.5).abs() < 0.01 && (place(&mut editor, "High").y - 1.5).abs() < 0.02);
    let reply =
        op!(editor, "fit_collider", "entities": ["Low", "High", "Marker"], "shape": "sphere", "motion": "kinematic");
    assert!(reply["warnings"][0].as_str().unwrap().contains("Marker"));
    let components = op!(editor, "get", "entity": "High")["components"].take();
    assert_eq!(components["collider"]["shape"], json!({"sphere": {"radius": 0.5}}));
    assert_eq!((&components["rigid_body"]["motion"], editor.undo_depth()), (&json!("kinematic"), depth + 2));
    op!(editor, "history", "position": depth);
    assert_eq!(editor.text(), text);
}

#[test]
fn the_ready_made_player_pushes_a_fitted_crate_but_not_one_that_was_given_a_weight() {
    for (density, is_pushed) in [(None, true), (Some(500), false)] {
        let mut editor = yard();
        editor.cube("Box", [6.0, 0.5, -2.0]);
        op!(editor, "fit_collider", "entities": ["Box"], "shape": "box", "motion": "static");
        if let Some(density) = density {
            op!(editor, "set", "entities": ["Box"], "field": "rigid_body.material.density", "value": density);
        }
        op!(editor, "fit_collider", "entities": ["Box"], "shape": "box", "motion": "dynamic");
        op!(editor, "create", "name": "Player", "kind": "player", "position": [6, 1.05, 0]);
        op!(editor, "play");
        op!(editor, "controls", "walk": [0, 1]);
        op!(editor, "step", "count": 120);
        let pushed = -2.0 - place(&mut editor, "Box").z;
        assert!(if is_pushed { pushed > 3.0 } else { pushed < 0.05 }, "{pushed}");
    }
}

#[test]
fn play_names_each_bad_body_every_time_and_the_rest_play_on() {
    let mut editor = yard();
    let names = ["Flat", "Meshy", "Boxy", "Runaway"];
    for (name, index) in names.iter().zip(1..) {
        editor.cube(name, [index as f32 * 3.0, 3.0, 0.0]);
    }
    op!(editor, "fit_collider", "entities": ["Flat", "Runaway"], "shape": "box", "motion": "dynamic");
    op!(editor, "fit_collider", "entities": ["Meshy"], "shape": "mesh", "motion": "dynamic");
    op!(editor, "set", "entities": ["Flat"], "field": "scale.y", "value": 0);
    op!(editor, "set", "entities": ["Runaway"], "field": "rigid_body.gravity_factor", "value": 3e38);
    op!(editor, "add_component", "entities": ["Boxy"], "component": "character_controller");
    assert_eq!(op!(editor, "status").get("warnings"), None, "a body that is half set up is no fault while editing");
    for _ in 0..2 {
        let said = format!("{} {}", op!(editor, "play")["warnings"], op!(editor, "step", "count": 120)["warnings"]);
        assert!(names.iter().all(|name| said.matches(name).count() == 1), "{said}");
        assert!((place(&mut editor, "Crate").y - 0.5).abs() < 0.01);
        op!(editor, "stop");
    }
}

#[test]
fn selecting_by_collider_finds_unseen_shapes_and_passes_meshes_that_have_none() {
    let mut editor = yard();
    editor.cube("Curtain", [0.0, 3.0, 4.0]);
    op!(editor, "create", "name": "Zone", "position": [0, 3, 2]);
    op!(editor, "add_component", "entities": ["Zone"], "component": "collider");
    op!(editor, "add_component", "entities": ["Zone"], "component": "rigid_body", "value": {"is_sensor": true});
    op!(editor, "camera", "eye": [0, 3, 10], "target": [0, 3, 0]);
    op!(editor, "view", "gizmo": false, "select_by_collider": true);
    let click = |editor: &mut Driver, modifiers: &[&str]| {
        op!(editor, "click", "at": [160, 120], "modifiers": modifiers);
        editor.selected()
    };
    assert_eq!([click(&mut editor, &[]), click(&mut editor, &["alt"])], [["Zone"], ["Crate"]]);
    op!(editor, "set", "entities": ["Zone"], "field": "locked", "value": true);
    op!(editor, "set", "entities": ["Crate"], "field": "position.x", "value": 5);
    assert_eq!(click(&mut editor, &[]), [""; 0]);
    op!(editor, "view", "select_by_collider": false);
    assert_eq!(click(&mut editor, &[]), ["Curtain"]);
}

#[test]
fn a_wireframe_is_drawn_for_a_selected_collider_or_on_request_and_follows_edits() {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Zone", "scale": [4, 4, 4]);
    op!(editor, "add_component", "entities": ["Zone"], "component": "collider");
    op!(editor, "camera", "eye": [0, 0, 10], "target": [0, 0, 0], "ortho_height": 12);
    op!(editor, "view", "gizmo": false, "grid": false);
    let right_edge = |editor: &mut Driver| {
        let mut snapshot = maquette_snapshot::Snapshot::default();
        editor.editor().session.write_snapshot(Default::default(), &mut snapshot);
        snapshot.overlay.vertices.iter().map(|vertex| vertex.position[0].round()).reduce(f32::max)
    };
    assert_eq!(right_edge(&mut editor), None);
    op!(editor, "select", "entities": ["Zone"]);
    assert_eq!(right_edge(&mut editor), Some(201.0));
    op!(editor, "set", "field": "collider.offset.x", "value": 0.25);
    op!(editor, "select", "entities": []);
    op!(editor, "key", "key": "c");
    assert_eq!(right_edge(&mut editor), Some(221.0));
}

#[test]
fn a_paused_player_does_not_see_its_own_capsule_but_another_camera_does() {
    let mut editor = Driver::new();
    op!(editor, "view", "gizmo": false);
    op!(editor, "command", "name": "add_player");
    op!(editor, "play");
    op!(editor, "pause");
    let draws_lines = |editor: &mut Driver| {
        let mut snapshot = maquette_snapshot::Snapshot::default();
        editor.editor().session.write_snapshot(Default::default(), &mut snapshot);
        !snapshot.overlay.vertices.is_empty()
    };
    assert!(!draws_lines(&mut editor));
    editor.editor().session.look_through(None);
    op!(editor, "camera", "eye": [0, 1, 10], "target": [0, 1, 0]);
    assert!(draws_lines(&mut editor));
}

#[test]
fn a_clip_that_is_set_to_play_runs_with_the_steps_and_rests_on_stop() {
    let (mut editor, root, _folder) = editor_with_rig();
    op!(editor, "set", "entities": [root], "field": "animation.playing", "value": true);
    op!(editor, "preview", "entity": root, "time": 0.9);
    let reach =
        |editor: &mut Driver| serde_json::from_value(op!(editor, "bounds", "entity": root)["max"].take()).unwrap();
    op!(editor, "play");
    op!(editor, "step", "count": 30);
    assert_near(reach(&mut editor), [2.0, 0.5, 0.5]);
    let at = editor.project([1.5, 0.0, 0.0]);
    assert!(op!(editor, "pick", "at": at)["entity"].is_string());
    op!(editor, "stop");
    assert_near(reach(&mut editor), [0.5; 3]);
    assert!(op!(editor, "pick", "at": at)["entity"].is_null());
}

#[test]
fn keeping_a_whole_rig_does_not_bake_its_clip_into_it() {
    let (mut editor, root, _folder) = editor_with_rig();
    op!(editor, "create", "name": "Hand", "parent": "Bone");
    op!(editor, "create", "name": "Sword", "parent": "Hand");
    op!(editor, "set", "entities": [root], "field": "animation.playing", "value": true);
    let text = editor.text();
    op!(editor, "play");
    op!(editor, "step", "count": 30);
    assert_near(place(&mut editor, "Sword"), [1.5, 0.0, 0.0]);
    op!(editor, "stop", "keep": true, "entities": ["Sword", "Hand", "Bone"]);
    assert_eq!(editor.text(), text);
}

#[test]
fn a_games_systems_and_actors_run_in_their_place_and_start_afresh_at_each_play() {
    type Log = Arc<Mutex<Vec<String>>>;
    struct Counter(u32, Log);
    impl System for Counter {
        fn access(&self) -> Access {
            Access::new(Stage::Gameplay)
        }

        fn tick(&mut self, _: &mut WorldTick<'_>) {
            self.0 += 1;
            self.1.lock().unwrap().push(self.0.to_string());
        }
    }
    struct Greeter(Log);
    impl Actor for Greeter {
        fn create(&mut self, mut entity: EntityMut<'_>) {
            entity.set_name("Awake").unwrap();
        }

        fn destroy(&mut self, entity: Entity<'_>) {
            self.0.lock().unwrap().push(entity.name().to_owned());
        }
    }

    let (mut session, log) = (EditorSession::default(), Log::default());
    let shared = log.clone();
    let set_up = move |systems: &mut maquette_runtime::Systems| {
        let log = shared.clone();
        systems.add(Counter(0, log.clone())).add_actor(move |_: &Proxy| Greeter(log.clone()));
    };
    session.set_systems(set_up).unwrap();
    let order: Vec<_> = session.runtime().waves().concat().iter().filter_map(|name| name.rsplit("::").next()).collect();
    assert_eq!(order, ["PlayerController", "Counter", "Physics", "SensorSwitches", "Animator"]);
    assert!(session.set_systems(|systems| _ = systems.add(PlayerController::default())).is_err());

    let mut editor = Driver::of(session);
    op!(editor, "create", "name": "Asleep");
    op!(editor, "add_component", "entities": ["Asleep"], "component": "proxy");
    for _ in 0..2 {
        op!(editor, "play");
        op!(editor, "step", "count": 2);
        op!(editor, "stop");
    }
    op!(editor, "get", "entity": "Asleep");
    assert_eq!(*log.lock().unwrap(), ["1", "2", "Awake", "1", "2", "Awake"]);
}

#[test]
fn a_switch_flips_its_target_while_anything_is_in_its_sensor() {
    let mut editor = yard();
    editor.cube("Gate", [0.0, 1.8, 0.0]);
    let door = op!(editor, "create", "name": "Door")["uuid"].take();
    op!(editor, "fit_collider", "entities": ["Gate"], "shape": "box", "motion": "static");
    op!(editor, "set", "entities": ["Gate"], "field": "rigid_body.is_sensor", "value": true);
    op!(editor, "add_component", "entities": ["Gate"], "component": "sensor_switch", "value": {"target": door});
    op!(editor, "play");
    let story = [25, 60].map(|count| {
        let entered = op!(editor, "step", "count": count)["triggers"][0]["entered"].take();
        (entered, op!(editor, "get", "entity": "Door")["active"].take())
    });
    assert_eq!(story, [(json!(true), json!(false)), (json!(false), json!(true))]);
}

#[test]
fn in_the_demo_the_player_climbs_the_stairs_and_trips_the_trigger_the_same_way_twice() {
    let mut editor = Driver::new();
    op!(editor, "demo");
    let runs = [(); 2].map(|()| {
        assert_eq!(op!(editor, "play").get("warnings"), None);
        let session = &editor.editor().session;
        assert_eq!(session.looking_through().map(|id| session.scene().name(id)), Some("Player camera"));
        op!(editor, "controls", "walk": [0, 1]);
        let walk = op!(editor, "step", "count": 180);
        assert_eq!((walk.get("warnings"), &walk["triggers"][0]["entered"]), (None, &json!(true)));
        assert!(place(&mut editor, "Player").y > 2.1 && op!(editor, "get", "entity": "Surprise")["active"] == true);
        assert_eq!(op!(editor, "motion", "entity": "Player")["ground"], "on_ground");
        let text = editor.text();
        op!(editor, "stop");
        text
    });
    assert!(runs[0] == runs[1] && editor.editor().session.looking_through().is_none());
}

#[test]
fn in_the_demo_the_player_pushes_a_crate_climbs_the_ramp_and_stays_on_the_plinth() {
    let mut editor = Driver::new();
    op!(editor, "demo");
    op!(editor, "play");
    let walk_from = |editor: &mut Driver, start: [f32; 3], walk: [f32; 2], count: u32| {
        op!(editor, "set", "entities": ["Player"], "field": "position", "value": start);
        op!(editor, "controls", "walk": walk);
        op!(editor, "step", "count": count);
        place(editor, "Player")
    };
    walk_from(&mut editor, [2.0, 0.9, 3.6], [1.0, 0.0], 50);
    assert!(place(&mut editor, "Crate 5").distance(Vec3::new(4.6, 0.52, 3.6)) > 0.7);
    assert!(walk_from(&mut editor, [9.6, 0.9, 8.0], [0.0, 1.0], 65).y > 1.8);
    let cornered = walk_from(&mut editor, [9.0, 0.9, 9.0], [1.0, -1.0], 120);
    assert!(cornered.abs_diff_eq(Vec3::new(11.555, 0.89, 10.555), 0.02), "{cornered}");
}
