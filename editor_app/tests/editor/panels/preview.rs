use egui::{Key, vec2};
use maquette_interchange::{Model, Progress};
use maquette_scene::SceneRead;
use maquette_session::ImportOptions;

use super::Desk;

#[test]
fn any_part_of_a_model_offers_to_scrub_choose_and_run_its_clips_without_an_edit() {
    let (_, _, folder) = crate::animation::editor_with_rig();
    let model = Model::load(&folder.path().join("model.glb"), &Progress::new()).unwrap();
    let mut desk = Desk::new("");
    desk.act(|session| session.add_model(&model, ImportOptions::default()).unwrap());
    desk.select("Body");
    let bone_x = |desk: &Desk| desk.session().scene().world(desk.id("Bone")).translation.x;

    let middle = desk.node("Preview time").rect().center();
    desk.carry(middle - vec2(40.0, 0.0), middle, 5);
    desk.release(middle);
    assert_eq!(desk.shown("Preview time"), "0.50 / 1.00 s");
    desk.0.key_press(Key::ArrowRight);
    desk.settle();
    assert!((bone_x(&desk) - 1.6).abs() < 0.02, "{}", bone_x(&desk));

    for label in ["Previewed clip", "Swell", "Run the preview"] {
        desk.node(label).click();
        desk.settle();
    }
    desk.act(|session| session.update(0.25));
    assert_eq!((desk.shown("Previewed clip"), desk.shown("Preview time")), ("Swell".into(), "0.25 / 1.00 s".into()));
    assert_eq!(bone_x(&desk), 0.0);

    desk.node("Back to the saved pose").click();
    desk.settle();
    assert_eq!((desk.shown("Preview time"), desk.undo_depth()), ("1.00 s".into(), 1));
}
