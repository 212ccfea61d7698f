//! The dialogs and prompts that stand between the user and losing work.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_history::Operation;
use maquette_scene::SceneRead;

use super::{App, LEVEL, Project};
use crate::driver::write_box_model;

fn edited(project: &Project) -> App {
    let mut app = project.open();
    app.run_command("add cone");
    assert_eq!(app.title(), "level.scene.ron*");
    app
}

#[test]
fn leaving_unsaved_work_asks_whether_to_cancel_save_or_drop_it() {
    let project = Project::new();
    let mut app = edited(&project);
    app.press("Ctrl+N");
    app.click("Cancel");
    assert_eq!(app.names(), "Table Lamp Cone");

    app.press("Ctrl+N");
    app.click("Don't Save");
    assert!(app.title() == "Untitled" && !project.read(LEVEL).contains("Cone"));

    let mut app = edited(&project);
    app.press("Ctrl+Q");
    assert!(!app.shell().has_quit());
    app.press("Enter");
    assert!(app.shell().has_quit() && project.read(LEVEL).contains("Cone"));
}

#[test]
fn quitting_an_untitled_scene_goes_through_the_save_dialog_and_stops_if_that_is_cancelled() {
    let project = Project::new();
    let mut app = project.open();
    app.press("Ctrl+N");
    app.run_command("add cone");
    for chord in ["Ctrl+Q", "Enter", "Escape"] {
        app.press(chord);
    }
    app.press("Ctrl+S");
    app.enter(project.path("first").to_str().unwrap());
    assert!(!app.shell().has_quit() && app.title() == "first.scene.ron");

    app.press("Ctrl+N");
    app.run_command("add torus");
    for chord in ["Ctrl+Q", "Enter"] {
        app.press(chord);
    }
    app.enter("second");
    assert!(app.shell().has_quit() && project.read("second.scene.ron").contains("Torus"));
}

#[test]
fn a_save_that_fails_says_why_and_does_not_quit() {
    let project = Project::new();
    let mut app = edited(&project);
    fs::remove_file(project.path(LEVEL)).unwrap();
    fs::create_dir(project.path(LEVEL)).unwrap();
    for chord in ["Ctrl+Q", "Enter"] {
        app.press(chord);
    }
    assert!(!app.shell().has_quit() && app.shows("Dismiss") && app.title().ends_with('*'));
}

#[test]
fn a_file_that_someone_else_changed_is_overwritten_only_when_asked() {
    let project = Project::new();
    let mut app = edited(&project);
    fs::write(project.path(LEVEL), project.read(LEVEL).replace("Table", "Desk")).unwrap();
    app.press("Ctrl+S");
    assert!(app.shows("changed on disk") && project.read(LEVEL).contains("Desk"));
    app.click("Overwrite");
    assert!(app.title() == LEVEL && project.read(LEVEL).contains("Cone"));
}

#[test]
fn a_save_that_meets_someone_elses_change_offers_to_merge_and_then_shows_the_clash() {
    let project = Project::new();
    let mut app = edited(&project);
    let scene = app.session().scene();
    let table = scene.uuid(scene.roots().next().unwrap());
    app.session().apply(Operation::Rename { entity: table, name: "Bench".into() }).unwrap();
    fs::write(project.path(LEVEL), project.read(LEVEL).replace("Table", "Desk").replace("Lamp", "Bulb")).unwrap();
    app.press("Ctrl+S");
    app.click("Merge");
    assert_eq!((app.title(), app.names()), ("level.scene.ron*".into(), "Bench Bulb Cone".into()));
    assert!(app.shows("both sides changed name"));

    app.run_command("revert");
    assert_eq!((app.title(), app.names()), (LEVEL.into(), "Desk Bulb".into()));
    app.press("Ctrl+Z");
    assert_eq!(app.names(), "Bench Bulb Cone");
}

#[test]
fn a_file_that_can_not_be_opened_is_a_notice_and_the_scene_stays() {
    let project = Project::new();
    fs::write(project.path("cut.scene.ron"), &project.read(LEVEL)[..90]).unwrap();
    let mut app = edited(&project);
    app.press("Ctrl+O");
    app.click("cut.scene.ron");
    app.press("Enter");
    app.click("Don't Save");
    assert!(app.shows("cut.scene.ron") && app.names() == "Table Lamp Cone");
    app.click("Dismiss");
    assert!(!app.shows("cut.scene.ron"));
    app.click("Log");
    assert!(app.shows("cut.scene.ron"));
}

#[test]
fn a_levels_notices_go_to_the_log_when_another_has_opened_and_the_new_ones_show() {
    let project = Project::new();
    fs::write(project.path("cut.scene.ron"), &project.read(LEVEL)[..90]).unwrap();
    let mut app = project.open();
    fs::write(project.path("other.scene.ron"), project.read(LEVEL)).unwrap();
    app.session().notify(maquette_session::Severity::Error, "The export lacks a sky");
    app.press("Ctrl+O");
    app.enter("cut.scene.ron");
    assert!(app.shows("lacks a sky"), "the level is still open");

    fs::write(project.path("maquette.project.json"), "damaged").unwrap();
    app.press("Ctrl+O");
    app.enter("other.scene.ron");
    assert!(!app.shows("lacks a sky"));
    assert!(app.shows("maquette.project.json"));
    app.click("Log");
    assert!(app.shows("lacks a sky"));
}

#[test]
fn a_scene_saved_under_another_name_leaves_the_first_among_the_recent_files() {
    let project = Project::new();
    let mut app = edited(&project);
    app.press("Ctrl+Shift+S");
    app.enter("подвал");
    assert_eq!(app.title(), "подвал.scene.ron");
    app.run_command("recent level");
    assert_eq!((app.title(), app.names()), (LEVEL.into(), "Table Lamp".into()));
}

#[test]
fn edits_that_a_crash_left_unsaved_are_offered_back() {
    let project = Project::new();
    drop(edited(&project));
    let mut app = project.open();
    assert!(app.shows("1 unsaved edit"));
    app.click("Recover");
    assert_eq!((app.title(), app.names()), ("level.scene.ron*".into(), "Table Lamp Cone".into()));
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_model_is_linked_a_dropped_scene_placed_or_opened_and_anything_else_refused() {
    let project = Project::new();
    let mut app = project.open();
    app.click("History");
    write_box_model(&project.path("Chest.GLB"), [1.0; 3]);
    let drop_file = |app: &mut App, name| {
        app.0.input_mut().dropped_files.push(Arc::new(Dropped(project.path(name))));
        app.settle();
    };
    drop_file(&mut app, "Chest.GLB");
    assert_eq!(app.names(), "Table Lamp Chest Box");
    fs::write(project.path("room.scene.ron"), project.read(LEVEL)).unwrap();
    drop_file(&mut app, "room.scene.ron");
    app.click("Place");
    assert_eq!(
        (app.names().as_str(), app.session().scene().instances().count()),
        ("Table Lamp Chest Box Table 2 Lamp", 2)
    );
    drop_file(&mut app, "notes.txt");
    assert!(app.shows("notes.txt is not a scene or a model"));
    drop_file(&mut app, LEVEL);
    app.click("Don't Save");
    assert_eq!(app.names(), "Table Lamp");
}

#[test]
fn arrow_keys_choose_among_a_dialogs_files() {
    let project = Project::new();
    for name in ["attic", "cellar", "chapel"] {
        fs::write(project.path(&format!("{name}.scene.ron")), project.read(LEVEL)).unwrap();
    }
    let mut app = project.open();
    app.press("Ctrl+O");
    app.write("C");
    for chord in ["Down", "Down", "Down", "Up", "Enter"] {
        app.press(chord);
    }
    assert_eq!(app.title(), "chapel.scene.ron");
}

#[test]
fn a_games_format_is_in_the_assets_tab_and_the_dialogs_and_can_be_dropped() {
    let project = Project::new();
    fs::write(project.path("cast.names"), "Hero").unwrap();
    let mut app = project.open_built(editor_app::Builder::new().format(crate::problems::Names));
    app.run_until(|app| app.shows("cast"));
    app.click("History");

    app.0.input_mut().dropped_files.push(Arc::new(Dropped(project.path("cast.names"))));
    app.settle();
    app.press("Ctrl+I");
    app.write("ca");
    app.press("Down");
    app.press("Enter");
    assert_eq!(app.names().matches("Hero").count(), 2);

    app.press("Ctrl+E");
    app.press("Ctrl+A");
    app.write("all.names");
    app.press("Enter");
    assert!(project.read("all.names").starts_with("Table\nLamp\ncast\nHero"));
}

#[test]
fn a_scene_is_saved_into_a_folder_that_is_made_in_the_dialog() {
    let project = Project::new();
    let mut app = project.open();
    app.press("Ctrl+Shift+S");
    app.click("New folder");
    app.press("Escape");
    app.click("New folder");
    app.enter("a/b");
    assert!(app.shows("A name can't have /"));
    app.enter("crypts");
    app.press("Enter");
    assert!(project.read("crypts/level.scene.ron").contains("Table"));
}
