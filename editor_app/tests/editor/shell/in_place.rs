//! Editing a prefab in place: the breadcrumb, and the questions on the way out.

use maquette_history::Operation;
use maquette_scene::SceneRead;

use super::{App, LEVEL, Project};

const TABLE: &str = "table.scene.ron";

/// Inside the table's prefab with a cone added, in a level with an unsaved torus.
fn inside(project: &Project) -> App {
    let mut app = project.open();
    let table = app.session().scene().roots().next().unwrap();
    let table = app.session().scene().uuid(table);
    app.session().apply(Operation::make_prefab(None, [table], project.path(TABLE))).unwrap();
    app.press("Ctrl+S");
    app.run_command("add torus");
    let table = app.session().scene().find(table);
    app.session().select(table);
    app.press("O");
    assert_eq!((app.title(), app.names()), (TABLE.into(), "Table Lamp".into()));
    app.run_command("add cone");
    app
}

#[test]
fn the_breadcrumb_leads_out_and_asks_about_unsaved_edits() {
    let project = Project::new();
    let mut app = inside(&project);
    app.click("level •");
    app.click("Cancel");
    assert_eq!(app.title(), "table.scene.ron*");
    app.click("Leave the prefab");
    app.click("Don't Save");
    assert_eq!((app.title(), app.names()), ("level.scene.ron*".into(), "Table Lamp Torus".into()));

    app.press("O");
    app.run_command("add cone");
    app.press("Shift+O");
    assert!(app.names() == "Table Lamp Cone Torus" && project.read(TABLE).contains("Cone"));
}

#[test]
fn quitting_asks_about_the_prefab_and_then_about_the_level() {
    let project = Project::new();
    let mut app = inside(&project);
    app.press("Ctrl+Q");
    assert!(app.shows("changes to table"));
    app.press("Enter");
    assert!(app.shows("changes to level") && !app.shell().has_quit());
    app.press("Enter");
    assert!(app.shell().has_quit() && project.read(TABLE).contains("Cone") && project.read(LEVEL).contains("Torus"));
}

#[test]
fn one_question_recovers_the_level_and_the_prefab() {
    let project = Project::new();
    drop(inside(&project));
    let mut app = project.open();
    assert!(app.shows("1 unsaved edit to level.scene.ron and 1 unsaved edit to table.scene.ron"));
    app.click("Recover");
    assert_eq!((app.title(), app.names()), ("table.scene.ron*".into(), "Table Lamp Cone".into()));
    app.press("Shift+O");
    assert_eq!(app.names(), "Table Lamp Cone Torus");
}
