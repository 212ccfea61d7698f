//! The asset panel.

use std::fs;

use egui::PointerButton;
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
    app.click("Search models");
    app.write("kit bo");
    assert!(app.shows("book") && !app.shows("broken"));

    let cached = || image::open(project.path(".thumbnails").read_dir().ok()?.next()?.ok()?.path()).ok();
    app.run_until(|_| cached().is_some());
    let picture = cached().unwrap().into_rgb8();
    assert_ne!(picture[(picture.width() / 2, picture.height() / 2)], picture[(1, 1)]);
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
    assert_eq!(project.read(super::LEVEL).matches("\"Box\"").count(), 2);
    app.press("Escape");
    assert_eq!((app.names(), app.title()), ("Table Lamp book Box book 2 Box".into(), super::LEVEL.into()));
}

#[test]
fn placing_a_broken_model_says_why_and_stops() {
    let (_project, mut app) = with_kit();
    app.click("broken");
    assert!(app.shows("broken.glb") && app.session().placing().is_none());
}
