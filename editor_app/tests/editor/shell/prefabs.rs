//! Prefabs as a designer meets them in the window.

use std::fs;

use egui::{Event, Modifiers, PointerButton};
use glam::Vec3;
use maquette_history::{Operation, read_field};
use maquette_scene::{EntityId, SceneRead};

use super::{App, LEVEL, Project};
use crate::driver::{Driver, op, write_box_model};

const TABLE: &str = "Table.scene.ron";

impl App {
    fn entity(&mut self, name: &str) -> EntityId {
        let scene = self.session().scene();
        scene.entities().find(|&id| scene.name(id) == name).unwrap()
    }

    fn select_named(&mut self, name: &str) {
        let id = self.entity(name);
        self.session().select([id]);
        self.settle();
    }

    fn edit(&mut self, operation: impl FnOnce(Vec<maquette_scene::Uuid>) -> Operation) {
        let selected = self.session().selected();
        self.session().apply(operation(selected)).unwrap();
        self.settle();
    }

    fn right_click(&mut self, label: &str) {
        let at = self.find(label);
        self.drag(PointerButton::Secondary, at, at);
    }

    fn instance_count(&mut self) -> usize {
        self.session().scene().instances().count()
    }
}

/// The level's table has been made a prefab, under the name that the dialog suggests.
fn with_table_prefab() -> (Project, App) {
    let project = Project::new();
    let mut app = project.open();
    app.select_named("Table");
    app.run_command("make prefab");
    app.press("Enter");
    assert!(project.read(TABLE).contains("Lamp") && app.shows("Table: An instance of a prefab"));
    (project, app)
}

#[test]
fn making_a_prefab_asks_before_it_overwrites() {
    let (project, mut app) = with_table_prefab();
    app.press("Ctrl+Z");
    fs::write(project.path(TABLE), "precious").unwrap();
    app.run_command("make prefab");
    app.press("Enter");
    assert_eq!((project.read(TABLE).as_str(), app.instance_count()), ("precious", 0));
}

#[test]
fn an_overridden_field_is_marked_and_its_menu_reverts_or_applies_it() {
    let (project, mut app) = with_table_prefab();
    app.select_named("Lamp");
    for (item, is_applied) in [("Revert to Prefab", false), ("Apply to Prefab", true)] {
        app.edit(|lamp| Operation::set(lamp, "point_light.range", 77));
        assert!(app.shows("1 override") && app.shows("Lamp: Part of a prefab, with overrides"));
        app.right_click("Range is overridden");
        app.click(item);
        let lamp = app.entity("Lamp");
        assert_eq!(read_field(app.session().scene(), lamp, "point_light.range").unwrap() == 77.0, is_applied);
        assert_eq!(project.read(TABLE).contains("range: 77"), is_applied);
        assert!(app.shows("No overrides") && !app.shows("is overridden"));
    }
}

#[test]
fn a_removed_component_keeps_a_card_that_brings_it_back() {
    let (_project, mut app) = with_table_prefab();
    app.select_named("Lamp");
    app.edit(|entities| Operation::RemoveComponent { entities, component: "point_light".into() });
    app.click("Point Light options");
    app.click("Revert to Prefab");
    assert!(app.shows("Range") && app.shows("No overrides"));
}

#[test]
fn the_header_lists_deleted_and_added_children_and_unpacks() {
    let (project, mut app) = with_table_prefab();
    app.select_named("Lamp");
    app.press("Delete");
    write_box_model(&project.path("book.glb"), [0.2; 3]);
    let book = app.session().load_prefab(&project.path("book.glb")).unwrap();
    app.select_named("Table");
    app.edit(|table| {
        Operation::instantiate(book.id(), maquette_scene::Anchor { parent: Some(table[0]), before: None }, None, None)
    });

    app.click("2 overrides");
    app.click("Revert Lamp (deleted)");
    app.click("Revert book (added)");
    assert_eq!(app.names(), "Table Lamp");
    app.click("Unpack");
    assert_eq!((app.names().as_str(), app.instance_count()), ("Table Lamp", 0));
}

#[test]
fn a_tile_places_an_instance_or_with_shift_or_from_its_menu_replaces() {
    let project = Project::new();
    write_box_model(&project.path("book.glb"), [1.0; 3]);
    let mut app = project.open();
    app.run_until(|app| app.shows("book"));
    let (tile, top) = (app.find("book"), app.project(Vec3::new(0.2, 1.0, 0.1)));
    app.drag(PointerButton::Primary, tile, top);
    assert_eq!((app.names().as_str(), app.instance_count()), ("Table Lamp book Box", 1));
    app.press("Ctrl+Z");

    app.0.event(Event::ModifiersChanged(Modifiers::SHIFT));
    app.drag(PointerButton::Primary, tile, top);
    app.0.event(Event::ModifiersChanged(Modifiers::NONE));
    assert_eq!(app.names(), "book Box");
    app.press("Ctrl+Z");

    app.select_named("Lamp");
    app.drag(PointerButton::Secondary, tile, tile);
    app.click("Replace Selection");
    assert_eq!(app.names(), "Table book Box");
}

#[test]
fn linking_an_older_levels_models_is_offered_once() {
    let project = Project::new();
    write_box_model(&project.path("book.glb"), [1.0; 3]);
    let mut script = Driver::new();
    op!(script, "open", "path": project.path(LEVEL));
    op!(script, "import", "path": project.path("book.glb"));
    op!(script, "save");

    let mut app = project.open();
    app.click("Link Them");
    assert!(app.instance_count() == 1 && !app.shows("Link Them"));
    app.press("Ctrl+Z");
    app.close();
    assert!(!project.open().shows("Link Them"));
}

#[test]
fn a_click_on_a_scenes_tile_places_instances_of_it() {
    let project = Project::new();
    fs::write(project.path("desk.scene.ron"), project.read(LEVEL)).unwrap();
    let mut app = project.open();
    app.run_until(|app| app.shows("desk"));
    app.click("desk");
    app.run_until(|app| app.session().placing().is_some());
    let top = app.project(Vec3::Y);
    app.click_at(top);
    app.press("Escape");
    assert_eq!((app.names().as_str(), app.instance_count()), ("Table Lamp Table 2 Lamp", 1));
}

#[test]
fn a_models_header_offers_a_variant_under_its_own_name_in_the_folder_of_the_last_prefab() {
    let project = Project::new();
    write_box_model(&project.path("book.glb"), [0.2; 3]);
    fs::create_dir(project.path("props")).unwrap();
    let mut app = project.open();
    app.select_named("Table");
    app.run_command("make prefab");
    app.enter("props/Table");

    let book = app.session().load_prefab(&project.path("book.glb")).unwrap();
    app.edit(|_| Operation::instantiate(book.id(), Default::default(), None, None));
    app.select_named("book");
    app.click("Variant…");
    app.press("Enter");
    assert!(project.read("props/book.scene.ron").contains("../book.glb"));
}
