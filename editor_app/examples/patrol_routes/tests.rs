//! Works each of the example's five additions, by script and through the interface.

use editor_app::Script;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde_json::Value;

use super::*;

fn script(builder: Builder) -> Script {
    let mut options = maquette_renderer::Options::default();
    options.validation = true;
    let mut script = Script::new(builder.into_editor(options).unwrap());
    send(&mut script, json!({"op": "viewport", "size": [160, 120]}));
    send(&mut script, json!({"op": "camera", "eye": [0, 8, 8], "target": [0, 0, 0]}));
    script
}

#[track_caller]
fn send(script: &mut Script, request: Value) -> Value {
    let reply = script.execute(request.clone());
    assert_eq!(reply["ok"], true, "{request} gave {reply}");
    reply
}

/// Each route's waypoints, by their X to the nearest metre.
fn routes(session: &EditorSession) -> Vec<Vec<i32>> {
    let scene = session.scene();
    let along = |route| waypoints(scene, route).iter().map(|point| point.x.round() as i32).collect();
    scene.entities().filter(|&id| scene.has::<Route>(id)).map(along).collect()
}

fn click(script: &mut Script, x: i32) {
    let at = send(script, json!({"op": "project", "point": [x, 0, 0]}))["at"].take();
    send(script, json!({"op": "click", "at": at}));
}

#[test]
fn the_tool_draws_routes_and_the_command_reverses_them_an_undo_step_at_a_time() {
    let mut script = script(editor());
    send(&mut script, json!({"op": "key", "key": "y"}));
    assert_eq!(send(&mut script, json!({"op": "tool"}))["name"], "patrol.draw");
    for x in [-3, 0, 2] {
        click(&mut script, x);
    }
    send(&mut script, json!({"op": "key", "key": "y", "modifiers": ["shift"]}));
    send(&mut script, json!({"op": "key", "key": "Enter"}));
    click(&mut script, 1);
    assert_eq!(routes(&script.editor().session), [vec![2, 0, -3], vec![1]]);

    send(&mut script, json!({"op": "undo"}));
    assert_eq!(send(&mut script, json!({"op": "patrol.reverse", "entities": ["Route"]}))["reversed"], 1);
    assert_eq!(routes(&script.editor().session), [[-3, 0, 2]]);
    assert_eq!(send(&mut script, json!({"op": "status"}))["undo_depth"], 5);
}

#[test]
fn the_format_gives_back_what_it_wrote_and_names_a_broken_line() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first.patrol", "second.patrol"].map(|name| folder.path().join(name));
    let text = "[\"Gate\",[[1.0,0.0,0.0],[4.0,0.0,1.5]]]\n";
    std::fs::write(&first, text).unwrap();
    let mut script = script(editor());
    send(&mut script, json!({"op": "import", "path": first}));
    send(&mut script, json!({"op": "save", "path": second}));
    assert_eq!(std::fs::read_to_string(&second).unwrap(), text);

    std::fs::write(&second, format!("{text}[\"Yard\"")).unwrap();
    let refusal = script.execute(json!({"op": "open", "path": second}));
    assert!(refusal["error"].as_str().unwrap().contains("line 2"), "{refusal}");
}

#[test]
fn the_toolbar_has_the_tool_and_the_panel_measures_and_reverses_its_route() {
    let mut harness = Harness::builder()
        .with_size(egui::vec2(1600.0, 900.0))
        .with_context_setup(editor_app::theme::install)
        .build_ui_state(|ui, (shell, session)| shell.ui(ui, session), editor().into_shell(Default::default()).unwrap());
    for label in ["Route", "Patrol Route Tool (Y)"] {
        harness.get_by_label(label).click();
        harness.run_steps(3);
    }
    for x in [-1.0, 2.0] {
        let session = &mut harness.state_mut().1;
        let pointer = session.viewport().project(Vec3::X * x).unwrap().into();
        session.input(maquette_session::Input::PointerDown(pointer));
        session.input(maquette_session::Input::PointerUp(pointer));
        harness.run_steps(3);
    }
    harness.get_by_label("2 waypoints over 3.0 m");
    harness.get_by_label("Reverse").click();
    harness.run_steps(3);
    assert_eq!(routes(&harness.state().1), [[2, -1]]);
}

#[test]
fn the_pass_tints_the_top_of_a_box_and_not_its_side() {
    let colors = |builder| {
        let mut script = script(builder);
        send(&mut script, json!({"op": "create", "name": "Box", "kind": "cube", "scale": [4, 4, 4]}));
        let picture = script.editor().screenshot().unwrap();
        let viewport = *script.editor().session.viewport();
        assert_eq!(script.finish(), Vec::<String>::new());
        [Vec3::Y * 2.0, Vec3::new(0.0, 1.0, 2.0)].map(|point| {
            let pixel = viewport.project(point).unwrap().as_uvec2();
            picture.rgba.as_chunks::<4>().0[(pixel.y * picture.extent[0] + pixel.x) as usize]
        })
    };
    let [plain_top, plain_side] = colors(Builder::new());
    let [top, side] = colors(editor());
    assert!(top[1] > plain_top[1] && top[0] < plain_top[0], "{top:?} from {plain_top:?}");
    assert_eq!(side, plain_side);
}
