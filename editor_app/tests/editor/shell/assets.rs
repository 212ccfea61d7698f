//! The asset panel.

use std::fs;

use egui::PointerButton;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use maquette_scene::SceneRead;

use super::{App, Project};
use crate::driver::{assert_near, write_box_model};

fn with_kit() -> (Project, App) {
    let project = Project::new();
    fs::create_dir(project.path("kit")).unwrap();
    write_box_model(&project.path("kit/book.glb"), [0.2; 3]);
    fs::write(project.path("kit/broken.glb"), "glTF").unwrap();
    let mut app = project.open();
    app.run_until(|app| app.shows("book"));
    (project, app)
}

#[test]
fn models_under_the_scenes_folder_are_listed_searched_and_pictured() {
    let (project, mut app) = with_kit();
    assert!(app.shows("broken"));
    app.click("Search assets");
    app.write("kit bo");
    assert!(app.shows("book") && !app.shows("broken"));

    app.run_until(|_| project.path(".thumbnails").read_dir().is_ok_and(|mut entries| entries.next().is_some()));
}

#[test]
fn a_dragged_model_lands_once_on_the_surface_and_not_at_all_outside_the_viewport() {
    let (_project, mut app) = with_kit();
    app.drag(PointerButton::Primary, app.find("book"), app.find("Filter"));
    assert_eq!(app.names(), "Table Lamp");

    let top = app.project(Vec3::new(0.2, 1.0, 0.1));
    app.drag(PointerButton::Primary, app.find("book"), top);
    assert_eq!((app.names(), app.session().placing()), ("Table Lamp book Box".into(), None));
    let session = app.session();
    let root = session.selection().active(session.scene()).unwrap();
    assert_near(session.scene().transform(root).position, [0.2, 1.1, 0.1]);
    assert!(session.scene().flags(root).group && session.history().undo_depth() == 1);
}

#[test]
fn a_clicked_model_is_placed_by_every_click_until_escape_and_saving_leaves_its_ghost_out() {
    let (project, mut app) = with_kit();
    app.click("book");
    for x in [-0.3, 0.3] {
        let at = app.project(Vec3::new(x, 1.0, 0.0));
        app.click_at(at);
    }
    app.press("Ctrl+S");
    assert_eq!(project.read(super::LEVEL).matches("_prefab").count(), 2);
    app.press("Escape");
    assert_eq!((app.names(), app.title()), ("Table Lamp book Box book 2 Box".into(), super::LEVEL.into()));
}

#[test]
fn a_sky_image_that_is_dragged_into_the_viewport_becomes_the_sky() {
    let (project, mut app) = with_kit();
    crate::environment::write_sky(&project.path("kit/dusk.exr"), [1.0; 3]);
    app.run_until(|app| app.has_tile("dusk"));
    let middle = app.project(Vec3::ZERO);
    app.drag(PointerButton::Primary, app.find("dusk"), middle);
    app.settle();
    assert!(app.session().sky_image_file().is_some_and(|file| file.ends_with("kit/dusk.exr")));
}

#[test]
fn placing_a_broken_model_says_why_and_stops() {
    let (_project, mut app) = with_kit();
    app.click("broken");
    assert!(app.shows("broken.glb") && app.session().placing().is_none());
}

impl App {
    fn choose_from_menu_of(&mut self, label: &str, entry: &str) {
        let at = self.find(label);
        self.drag(PointerButton::Secondary, at, at);
        self.click(entry);
    }

    fn has_tile(&self, name: &str) -> bool {
        self.0.query_all_by_label(name).next().is_some()
    }
}

/// The level has the book in it, and is saved.
fn with_book_placed() -> (Project, App) {
    let (project, mut app) = with_kit();
    app.session().import(&project.path("kit/book.glb"), Default::default());
    app.settle();
    app.press("Ctrl+S");
    (project, app)
}

#[test]
fn a_folder_narrows_the_tiles_and_a_search_looks_in_all_and_both_follow_the_disk() {
    let (project, mut app) = with_kit();
    fs::create_dir(project.path("props")).unwrap();
    fs::copy(project.path("kit/book.glb"), project.path("props/candle.glb")).unwrap();
    app.run_until(|app| app.has_tile("candle"));
    app.click("props");
    assert!(app.has_tile("candle") && !app.has_tile("book"));
    app.click("Search assets");
    app.write("book");
    assert!(app.has_tile("book") && !app.has_tile("candle"));
}

#[test]
fn a_model_is_renamed_by_its_menu_and_moved_by_dragging_it_to_a_new_folder() {
    let (project, mut app) = with_book_placed();
    app.choose_from_menu_of("book", "Rename…");
    app.enter("broken");
    assert!(app.shows("exists already"));
    app.enter("tome");
    assert!(project.read(super::LEVEL).contains("\"kit/tome.glb\""));

    app.choose_from_menu_of("kit", "New Folder…");
    app.enter("library");
    app.run_until(|app| app.has_tile("library") && app.has_tile("tome"));
    app.drag(PointerButton::Primary, app.find("tome"), app.find("library"));
    assert!(project.read(super::LEVEL).contains("\"kit/library/tome.glb\""));
    assert_eq!((app.names(), app.title()), ("Table Lamp book Box".into(), super::LEVEL.into()));
}

#[test]
fn the_uses_of_a_model_lead_to_the_other_scenes_that_have_it() {
    let (project, mut app) = with_book_placed();
    fs::copy(project.path(super::LEVEL), project.path("study.scene.ron")).unwrap();
    app.choose_from_menu_of("book", "Find Uses…");
    app.run_until(|app| app.shows("study.scene.ron"));
    app.settle();
    assert!(app.shows("1 entity"));
    app.click("study.scene.ron");
    assert_eq!(app.title(), "study.scene.ron");
}

#[test]
fn the_notice_of_a_missing_model_leads_to_relinking_it() {
    let (project, app) = with_book_placed();
    app.close();
    fs::rename(project.path("kit"), project.path("props")).unwrap();
    let mut app = project.open();
    app.click("Relink…");
    app.run_until(|app| app.shows("1 of 1 have a match"));
    app.settle();
    app.click("Relink");
    let session = app.session();
    assert_eq!((session.problem_count(), session.history().undo_depth()), (0, 1));
}

#[test]
fn relinking_the_other_scenes_too_goes_on_as_a_task() {
    let (project, app) = with_book_placed();
    app.close();
    fs::copy(project.path(super::LEVEL), project.path("other.scene.ron")).unwrap();
    fs::rename(project.path("kit"), project.path("props")).unwrap();
    let mut app = project.open();
    app.click("Relink…");
    app.run_until(|app| app.shows("1 of 1 have a match"));
    app.settle();
    app.click("Also mend the project's other scenes (undo leaves those mended)");
    app.click("Relink");
    app.run_until(|app| app.shows("Relinked 1 file, and mended 1 other scene"));
    assert!(project.read("other.scene.ron").contains("props/book.glb"));
    assert_eq!(app.session().history().undo_depth(), 1);
}

#[test]
fn a_new_level_keeps_the_projects_tiles_and_has_the_starter_kit_until_the_project_has_a_copy() {
    let (project, mut app) = with_kit();
    app.press("Ctrl+N");
    assert!(app.has_tile("book"));
    app.click("Starter kit");
    app.run_until(|app| app.has_tile("barrel"));
    app.drag(PointerButton::Primary, app.find("barrel"), app.find("kit"));
    assert!(!project.path("kit/barrel.scene.ron").exists(), "the editor's own pieces stay where they are");
    app.click("kit");
    assert!(app.has_tile("book") && !app.has_tile("barrel"));

    app.click("Starter kit");
    app.run_until(|app| app.has_tile("barrel"));
    app.drag(PointerButton::Primary, app.find("barrel"), app.find("Viewport"));
    app.press("Ctrl+S");
    app.enter("cellar");
    assert!(project.read("cellar.scene.ron").contains("\"starter_kit/barrel.scene.ron\""));
    app.run_until(|app| app.has_tile("starter_kit") && app.has_tile("book") && !app.has_tile("Starter kit"));
}

#[test]
fn a_project_lists_its_whole_root_and_only_the_tiles_in_view_are_laid_out() {
    let project = Project::new();
    for number in 0..10_000 {
        let folder = project.path(&format!("kit/{}", number / 100));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("prop {number}.glb")), "").unwrap();
    }
    fs::copy(project.path(super::LEVEL), project.path("kit/7/room.scene.ron")).unwrap();
    let mut app = project.open();
    app.run_command("create project");
    app.press("Enter");
    app.run_command("open…");
    app.enter("kit/7/room.scene.ron");
    assert_eq!(app.title(), "room.scene.ron");
    app.run_until(|app| app.has_tile("prop 0"));
    assert!(app.0.query_all_by_label_contains("prop ").count() < 100);
}
