use egui::vec2;
use maquette_scene::environment::{Environment, Preset};

use super::Desk;

#[test]
fn with_nothing_selected_the_inspector_edits_the_environment() {
    let mut desk = Desk::new("a");
    let from = desk.node("Exposure").rect().center();
    desk.drag(from, from + vec2(100.0, 0.0));
    assert_eq!((desk.session().environment().exposure, desk.undo_depth()), (1.0, 1));

    desk.click("Use Fog");
    desk.enter("Density", "0.25");
    assert_eq!(desk.session().environment().fog.unwrap().density, 0.25);

    desk.click("Night");
    assert_eq!(*desk.session().environment(), Environment::default().exposed_at(1.0).with_preset(Preset::Night));
    desk.select("a");
    assert!(!desk.has("Exposure"));
}
