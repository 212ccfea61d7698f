//! Problems and typed warnings by script, and a game's format in a session.

use std::path::Path;

use maquette_interchange::{Abilities, FileFormat, InterchangeError, Model, ModelBuilder, Reading, Writing};
use maquette_scene::{Row, Scene, SceneRead, Warning};
use serde_json::json;

use crate::driver::{Driver, op};

/// One name a line.
pub struct Names;

impl FileFormat for Names {
    fn name(&self) -> &'static str {
        "Names"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".names"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL | Abilities::WRITE
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        let mut model = ModelBuilder::new(reading);
        for name in reading.text()?.lines() {
            model.add_entity(Row::new(name))?;
        }
        Ok(model.finish())
    }

    fn write(&self, scene: &Scene, writing: &Writing) -> Result<Vec<Warning>, InterchangeError> {
        writing.save(Vec::from_iter(scene.entities().map(|id| scene.name(id))).join("\n").as_bytes())?;
        Ok(writing.components_left_out(scene, &[]))
    }
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn a_format_that_was_added_opens_imports_places_reloads_and_exports() {
    let folder = tempfile::tempdir().unwrap();
    let [cast, out] = ["cast.names", "out.names"].map(|name| folder.path().join(name));
    let mut editor = Driver::new();
    editor.editor().session.add_format(Names);
    std::fs::write(&cast, "Hero").unwrap();
    op!(editor, "open", "path": cast);
    std::fs::write(&cast, "Villain").unwrap();
    op!(editor, "reload");
    op!(editor, "import", "path": cast);
    op!(editor, "place", "path": cast, "at": [100, 150]);
    let lamp = op!(editor, "create", "name": "Lamp", "kind": "point_light")["uuid"].clone();

    let reply = op!(editor, "save", "path": out);
    assert_eq!(read(&out).matches("Villain").count(), 3);
    let text = "Names has no point_light component; 1 left out";
    assert_eq!(reply["warnings"], json!([text]));
    assert_eq!(reply["typed_warnings"], json!([{"kind": "left_out", "entity": lamp, "file": out, "text": text}]));
    assert!(editor.error(json!({"op": "save", "path": folder.path().join("out.txt")})).contains("or .names"));
}

#[test]
fn the_op_lists_a_bad_body_as_soon_as_it_is_made_and_play_names_it() {
    let mut editor = Driver::new();
    let flat = op!(editor, "create", "name": "Flat", "kind": "cube")["uuid"].clone();
    op!(editor, "fit_collider", "entities": ["Flat"], "shape": "box", "motion": "dynamic");
    assert_eq!(op!(editor, "problems")["problems"], json!([]));

    op!(editor, "set", "entities": ["Flat"], "field": "scale.y", "value": 0);
    let text = "\"Flat\": its collider has a size of zero";
    let listed = json!([{"kind": "bad_body", "entity": flat, "file": null, "text": text}]);
    assert_eq!(op!(editor, "problems", "show": 0)["problems"], listed);
    assert_eq!(json!(editor.editor().session.selected()), json!([flat]));
    assert!(editor.error(json!({"op": "problems", "show": 1})).contains("no problem 1"));

    assert_eq!(op!(editor, "play")["typed_warnings"][0]["entity"], flat);
    assert_eq!(op!(editor, "problems")["problems"], listed);
    op!(editor, "stop");
    op!(editor, "undo");
    assert_eq!(op!(editor, "problems")["problems"], json!([]));
}
