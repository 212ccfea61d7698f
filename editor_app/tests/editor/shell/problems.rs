//! The Problems tab, and notices that lead to their entities.

use maquette_history::Operation;
use maquette_scene::{SceneRead, Uuid, Warning, WarningKind};
use serde_json::json;

use super::{App, Project};

fn uuid_of(app: &mut App, name: &str) -> Uuid {
    let scene = app.session().scene();
    scene.uuid(scene.entities().find(|&id| scene.name(id) == name).unwrap())
}

fn add(app: &mut App, entities: Vec<Uuid>, component: &str, value: serde_json::Value) {
    let operation = Operation::AddComponent { entities, component: component.to_owned(), value: Some(value) };
    app.session().apply(operation).unwrap();
}

#[test]
fn deleting_what_another_refers_to_is_listed_until_it_is_undone_and_a_click_goes_there() {
    let project = Project::new();
    let mut app = project.open();
    let [table, lamp] = ["Table", "Lamp"].map(|name| uuid_of(&mut app, name));
    add(&mut app, vec![table], "collider", json!({}));
    add(&mut app, vec![table], "rigid_body", json!({"motion": "static", "is_sensor": true}));
    add(&mut app, vec![table], "sensor_switch", json!({"target": lamp}));
    app.session().apply(Operation::Delete { entities: vec![lamp], policy: Default::default() }).unwrap();
    app.settle();

    app.click("1 problem");
    let camera = *app.session().camera();
    app.click_at(app.find_containing("\"Table\": sensor_switch refers to"));
    assert_eq!(app.session().selected(), [table]);
    assert_ne!(*app.session().camera(), camera);

    app.press("Ctrl+Z");
    assert!(app.shows("The scene has no problems") && !app.shows("1 problem"));
}

#[test]
fn only_the_rows_in_view_are_laid_out() {
    use egui_kittest::kittest::Queryable;

    let project = Project::new();
    let mut app = project.open();
    let created = (0..300).flat_map(|_| app.session().apply(Operation::create("Idle")).unwrap().created).collect();
    add(&mut app, created, "collider", json!({}));
    app.settle();
    app.click("300 problems");
    let laid_out = app.0.query_all_by_label_contains("is not simulated").count();
    assert!((1..30).contains(&laid_out), "{laid_out}");
}

#[test]
fn a_click_on_a_notice_goes_to_its_entity() {
    let project = Project::new();
    let mut app = project.open();
    let lamp = uuid_of(&mut app, "Lamp");
    app.session().warn(Warning::new(WarningKind::Other, "It flickers").about(lamp));
    app.settle();
    app.click("It flickers");
    assert_eq!(app.session().selected(), [lamp]);
}
