//! The export dialog and its options.

use maquette_scene::SceneRead;
use serde_json::{Value, json};

use super::{App, Project};

impl Project {
    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn exported_names(&self, name: &str) -> Vec<Value> {
        self.json(name)["nodes"].as_array().unwrap().iter().map(|node| node["name"].clone()).collect()
    }
}

/// Opens the dialog, types a name over the one that it proposes, and clicks these options.
fn export(app: &mut App, name: &str, options: &[&str]) {
    app.run_command("Export");
    app.press("Ctrl+A");
    app.write(name);
    for option in options {
        app.click(option);
    }
    app.click("Export");
}

#[test]
fn each_option_reaches_the_file_and_the_project_remembers_those_for_every_save() {
    let project = Project::new();
    let mut app = project.open();
    export(&mut app, "game.gltf", &["Godot", "Merge static brushes", "Files beside it", "Again on every save"]);
    assert_eq!(project.json("game.gltf")["buffers"][0]["uri"], "game.bin");
    let expected = json!({"path": "game.gltf", "for": "godot", "merge_brushes": true, "separate_files": true});
    assert_eq!(project.json("maquette.project.json")["export_on_save"]["level.scene.ron"], expected);

    std::fs::remove_file(project.path("game.gltf")).unwrap();
    app.press("Ctrl+S");
    assert_eq!(project.exported_names("game.gltf"), ["Table", "Lamp"]);

    // Another editor starts from what the project remembers, so one click ends it.
    app.close();
    std::fs::remove_file(project.path("game.gltf")).unwrap();
    let mut app = project.open();
    app.run_command("Export");
    app.click("Again on every save");
    app.click("Export");
    assert_eq!(project.json("game.gltf")["buffers"][0]["uri"], "game.bin");
    assert_eq!(project.json("maquette.project.json").get("export_on_save"), None);
}

#[test]
fn the_selection_can_be_exported_alone() {
    let project = Project::new();
    let mut app = project.open();
    export(&mut app, "all.gltf", &["Selection only"]);
    assert_eq!(project.exported_names("all.gltf"), ["Table", "Lamp"], "with nothing selected the box is off");

    let lamp = app.session().scene().entities().last().unwrap();
    app.session().select([lamp]);
    export(&mut app, "lamp.gltf", &["Selection only"]);
    assert_eq!(project.exported_names("lamp.gltf"), ["Lamp"]);
}

#[test]
fn an_export_over_a_model_that_the_scene_uses_is_asked_about() {
    let project = Project::new();
    let mut app = project.open();
    let path = project.path("box.gltf");
    crate::driver::write_box_model(&path, [1.0; 3]);
    app.session().import(&path, Default::default());
    app.settle();
    let model = project.read("box.gltf");
    for answer in ["Cancel", "Replace the Model"] {
        assert_eq!(project.read("box.gltf"), model);
        export(&mut app, "box.gltf", &[]);
        app.click("Replace");
        app.click(answer);
    }
    assert!(project.exported_names("box.gltf").contains(&json!("Table")));
}
