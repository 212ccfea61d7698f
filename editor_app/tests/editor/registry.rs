//! The registry of commands as scripts see it, and the builder that adds to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use editor_app::{BuildError, Builder};
use maquette_renderer::graph::{self, Frame};
use maquette_renderer::{Extension, Options, Picture, SceneFrame};
use maquette_session::commands::{CommandEntry, CommandError, Reply, Vector3};
use maquette_session::{EditorSession, Kind};
use serde_json::{Value, json};

use crate::driver::{Driver, assert_near, op, write_box_model};

/// Hangs a lamp.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct HangOp {
    /// Below the lamp.
    spot: Option<Vector3>,
}

fn hang(session: &mut EditorSession, op: HangOp) -> Reply {
    session.create(Kind::PointLight, Some(op.spot.unwrap_or_default().0))?;
    Ok(json!({ "lamps": session.scene().len() }))
}

pub fn hang_lamp() -> CommandEntry {
    CommandEntry::new("game.hang", "Hang Lamp").keys(&["J"]).menu("Game/Lights", 0).with_op(hang)
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap()
}

#[test]
fn a_games_entry_is_listed_and_runs_as_a_command_a_key_and_an_op() {
    let mut editor = Driver::built(Builder::new().command(hang_lamp()));
    let commands = op!(editor, "commands")["commands"].take();
    let listed = named(&commands, "game.hang");
    assert_eq!(
        [&listed["label"], &listed["keys"], &listed["enabled"]],
        [&json!("Hang Lamp"), &json!(["J"]), &json!(true)]
    );
    assert_eq!(named(&commands, "undo")["enabled"], false);
    let ops = op!(editor, "ops")["ops"].take();
    assert_eq!(named(&ops, "game.hang")["summary"], "Hangs a lamp.");
    assert_eq!(named(&ops, "game.hang")["arguments"]["properties"]["spot"]["maxItems"], 3);

    op!(editor, "command", "name": "game.hang");
    op!(editor, "key", "key": "j");
    assert!(editor.error(json!({"op": "game.hang", "spot": "here"})).starts_with("\"spot\""));
    assert_eq!(op!(editor, "game.hang", "spot": [4, 0, 0])["lamps"], 3);
    let lamp = op!(editor, "selection")["active"].take();
    assert_near(editor.vector(lamp.as_str().unwrap(), "position").with_y(0.0), [4.0, 0.0, 0.0]);
    assert_eq!(editor.undo_depth(), 3);
}

#[test]
fn what_only_menus_could_do_has_a_name() {
    let mut editor = Driver::new();
    op!(editor, "command", "name": "add_cube");
    op!(editor, "command", "name": "fit_dynamic_box");
    assert!(op!(editor, "get", "entity": "Cube")["components"]["rigid_body"].is_object());
    let reply = op!(editor, "command", "name": "panel_history");
    assert_eq!(reply["warnings"], json!(["\"Show or Hide History\" needs the window"]));
}

#[test]
fn a_tool_is_taken_up_by_its_op_or_its_key_and_bad_settings_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("crate.glb");
    write_box_model(&model, [1.0; 3]);
    let mut editor = Driver::new();
    let first = op!(editor, "tool");
    assert_eq!(first["name"], "transform");
    // Only the first three, so that a new tool needs no line here.
    assert_eq!(first["tools"].as_array().unwrap()[..3], ["select", "transform", "place"]);

    let faults = [
        (json!({"op": "tool", "name": "lasso"}), "lasso"),
        (json!({"op": "tool", "name": "place", "settings": {"pth": model}}), "pth"),
        (json!({"op": "tool", "name": "place", "settings": {"path": "gone.glb"}}), "gone.glb"),
        (json!({"op": "tool", "settings": {"mode": "bend"}}), "bend"),
    ];
    for (request, cause) in faults {
        let refusal = editor.error(request);
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!(op!(editor, "tool"), first, "{refusal}");
    }

    op!(editor, "tool", "name": "place", "settings": {"path": model});
    op!(editor, "click", "at": [160, 120]);
    for (key, tool) in [("q", "select"), ("r", "transform")] {
        op!(editor, "key", "key": key);
        assert_eq!(op!(editor, "tool")["name"], tool);
    }
    assert_eq!(editor.undo_depth(), 1);
    assert_eq!(op!(editor, "tool")["settings"]["mode"], "rotate");
}

#[test]
fn a_model_that_is_refused_leaves_a_drag_or_the_last_model_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let [model, missing, damaged] = ["crate.glb", "gone.glb", "damaged.glb"].map(|name| folder.path().join(name));
    write_box_model(&model, [1.0; 3]);
    std::fs::write(&damaged, "no model").unwrap();
    let place = |path| json!({"op": "tool", "name": "place", "settings": {"path": path}});
    let mut editor = Driver::new();

    op!(editor, "pointer", "action": "down", "at": [10, 10]);
    op!(editor, "pointer", "action": "move", "at": [60, 60]);
    editor.error(place(&missing));
    assert!(editor.editor().session.is_tool_busy());
    op!(editor, "key", "key": "Escape");

    let placing = op!(editor, "tool", "name": "place", "settings": {"path": model, "yaw": 30});
    for path in [&missing, &damaged] {
        editor.error(place(path));
        assert_eq!(op!(editor, "tool"), placing);
    }
    op!(editor, "click", "at": [160, 120]);
    assert_eq!(editor.undo_depth(), 1);
}

#[test]
fn an_op_takes_what_its_schema_allows() {
    let mut editor = Driver::new();
    assert_eq!(op!(editor, "views", "layout": "quad", "active": 2.0)["active"], 2);
    assert!(editor.error(json!({"op": "views", "active": 1.5})).starts_with("\"active\""));

    let ops = op!(editor, "ops");
    let key = ops["ops"].as_array().unwrap().iter().find(|op| op["name"] == "key").unwrap();
    let modifiers = &key["arguments"]["properties"]["modifiers"]["items"]["enum"];
    assert_eq!(*modifiers, json!(["ctrl", "shift", "alt"]));
    op!(editor, "key", "key": "Escape", "modifiers": modifiers);
}

#[test]
fn every_argument_of_every_op_refuses_a_value_of_the_wrong_type_by_its_name() {
    let mut editor = Driver::new();
    editor.cube("Crate", [0.0; 3]);
    let before = (editor.text(), op!(editor, "status"));
    let mut refused = 0;
    for op in op!(editor, "ops")["ops"].as_array().unwrap() {
        let schema = &op["arguments"];
        for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
            // One with no type takes any value.
            if argument.get("type").is_none() {
                continue;
            }
            // Arguments are read in the order given, so this one fails before the needed ones are looked at.
            let mut request = json!({"op": op["name"], name: [[[]]]});
            for needed in schema["required"].as_array().into_iter().flatten() {
                request.as_object_mut().unwrap().entry(needed.as_str().unwrap()).or_insert(Value::Null);
            }
            let refusal = editor.error(request.clone());
            assert!(refusal.starts_with(&format!("\"{name}\"")), "{request} gave {refusal}");
            refused += 1;
        }
    }
    assert!(refused > 100);
    assert_eq!((editor.text(), op!(editor, "status")), before);
}

#[test]
fn every_icon_exists_and_no_built_in_name_could_be_a_games() {
    let mut editor = Driver::new();
    let commands = editor.editor().session.commands();
    for entry in commands.commands().chain(commands.ops()) {
        assert!(!entry.name.contains('.'), "{}", entry.name);
        if let Some(icon) = &entry.icon {
            assert!(lucide_icons::Icon::try_from(icon.as_str()).is_ok(), "{} has the icon {icon}", entry.name);
        }
    }
}

#[test]
fn a_clash_of_names_is_a_typed_error() {
    let twice = Builder::new().command(hang_lamp()).command(hang_lamp()).into_editor(Options::default());
    assert!(matches!(twice, Err(BuildError::Command(CommandError::NameTaken(name))) if name == "game.hang"));
    let bare = Builder::new().command(CommandEntry::op("hang", hang)).into_editor(Options::default());
    assert!(matches!(bare, Err(BuildError::Command(CommandError::BadName(_)))));
}

/// Counts the pictures that it is offered.
struct Witness(Arc<AtomicUsize>);

impl Extension for Witness {
    fn add_passes<'a>(
        &'a mut self,
        _: &mut Frame<'a>,
        _: &SceneFrame<'a>,
        picture: Option<&mut Picture>,
    ) -> graph::Result {
        self.0.fetch_add(usize::from(picture.is_some()), Ordering::Relaxed);
        Ok(())
    }
}

#[test]
fn a_games_render_pass_is_made_again_for_a_new_renderer() {
    let pictures = Arc::new(AtomicUsize::new(0));
    let shared = pictures.clone();
    let mut editor = Driver::built(Builder::new().render_pass(move || Witness(shared.clone())));
    editor.editor().screenshot().unwrap();
    assert!(pictures.swap(0, Ordering::Relaxed) > 0);

    editor.editor().restart_renderer(Options::default()).unwrap();
    editor.editor().screenshot().unwrap();
    assert!(pictures.load(Ordering::Relaxed) > 0);
}
