//! Split views in the window.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2, vec2};
use maquette_snapshot::ViewMode;
use maquette_viewport::{AxisView, Camera, ViewLayout};

use super::{App, Project};

fn quad(project: &Project) -> App {
    let mut app = project.open();
    app.click("Layout of the views");
    app.click("Four Views");
    app
}

/// A place in a view that none of its labels covers.
fn within(app: &mut App, view: usize) -> Pos2 {
    let placement = *app.session().views()[view].viewport.placement();
    let at = placement.origin + placement.size * glam::vec2(0.3, 0.7);
    pos2(at.x, at.y)
}

fn cameras(app: &mut App) -> Vec<Camera> {
    app.session().views().iter().map(|view| *view.viewport.camera()).collect()
}

#[test]
fn a_drag_pans_the_plan_that_it_began_in_wherever_it_goes() {
    let project = Project::new();
    let mut app = quad(&project);
    for button in [PointerButton::Middle, PointerButton::Secondary] {
        let before = cameras(&mut app);
        let (from, to) = (within(&mut app, 1), within(&mut app, 2));
        app.drag(button, from, to);
        let after = cameras(&mut app);
        assert_eq!([0, 1, 2, 3].map(|view| before[view] == after[view]), [true, false, true, true]);
        assert_eq!((after[1].side(), app.session().active_view()), (Some(AxisView::Top), 1));
    }
}

#[test]
fn each_view_has_its_own_menus_and_the_layout_is_remembered() {
    let project = Project::new();
    let mut app = quad(&project);
    app.click("Shading 3");
    app.click("Wireframe");
    app.click("View options 4");
    app.click("View from Left");
    let before = cameras(&mut app);
    let crossing = app.find("Both dividers");
    app.drag(PointerButton::Primary, crossing, crossing + vec2(60.0, -40.0));
    assert!(app.find("Both dividers").distance(crossing + vec2(60.0, -40.0)) <= 1.0);
    assert!(cameras(&mut app) == before && !app.session().is_selecting());
    app.close();

    let mut app = project.open();
    assert_eq!(app.session().split().layout, ViewLayout::Quad);
    assert!(app.find("Both dividers").distance(crossing + vec2(60.0, -40.0)) <= 1.0);
    let views = app.session().views();
    assert_eq!([0, 1, 2, 3].map(|view| views[view].look.mode == ViewMode::Wireframe), [false, false, true, false]);
    assert_eq!(views[3].viewport.camera().side(), Some(AxisView::Left));
    assert_eq!(*views[0].viewport.camera(), before[0]);
    assert!(views[1].camera.target().abs_diff_eq(views[0].camera.target(), 1e-3));
}

#[test]
fn the_status_bar_names_the_flying_keys_as_the_keyboard_does() {
    let project = Project::new();
    let mut app = project.open();
    assert!(app.shows("WASD"));
    let modifiers = Modifiers::NONE;
    app.0.event(Event::Key { key: Key::Z, physical_key: Some(Key::W), pressed: false, repeat: false, modifiers });
    app.settle();
    app.close();
    assert!(project.open().shows("ZQSD"));
}
