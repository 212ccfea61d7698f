//! The inspector's brush card.

use egui::vec2;
use glam::{DAffine3, DVec3};
use maquette_assets::AssetId;
use maquette_history::{BrushEdit, brush_size};
use maquette_scene::brush::BrushShape;
use maquette_scene::components::Brush;
use maquette_scene::{Anchor, SceneRead};

use super::Desk;

fn with_shape(shape: BrushShape) -> Desk {
    let mut desk = Desk::new("");
    let create = BrushEdit::Create {
        name: "It".into(),
        at: Anchor::default(),
        shape,
        min: DVec3::ZERO,
        max: DVec3::new(4.0, 3.0, 2.0),
        world_from_shape: DAffine3::IDENTITY,
        material: AssetId::GRID_MATERIAL,
    };
    desk.act(|session| session.apply(create.into()).unwrap());
    desk.select("It");
    desk
}

fn turns(desk: &Desk) -> Vec<f64> {
    let brush = desk.session().scene().get::<Brush>(desk.id("It")).unwrap();
    brush.faces().iter().map(|face| face.mapping.rotation).collect()
}

#[test]
fn the_size_is_typed_and_a_chosen_face_is_turned_by_itself() {
    let mut desk = with_shape(BrushShape::Box);
    desk.enter("Size Y", "5");
    assert_eq!(brush_size(desk.session().scene(), desk.id("It")), Some(DVec3::new(4.0, 5.0, 2.0)));

    desk.click("face 3 (top)");
    desk.enter("Turn", "45");
    assert_eq!(turns(&desk), [0.0, 0.0, 0.0, 45.0, 0.0, 0.0]);

    // A number that differs among the faces is shifted by a drag, as one step.
    desk.click("All");
    assert_eq!(desk.shown("Turn"), "—");
    let from = desk.node("Turn").rect().center();
    desk.carry(from, from + vec2(20.0, 0.0), 10);
    desk.release(from + vec2(20.0, 0.0));
    assert_eq!((turns(&desk), desk.undo_depth()), (vec![10.0, 10.0, 10.0, 55.0, 10.0, 10.0], 4));
}

#[test]
fn a_group_of_brushes_gets_a_new_material_on_every_face() {
    let mut desk = with_shape(BrushShape::Stairs { steps: 3 });
    desk.click("Edit a Copy");
    let scene = desk.session().scene();
    let faces = scene.entities().filter_map(|id| scene.get::<Brush>(id)).flat_map(Brush::faces);
    let names = Vec::from_iter(faces.map(|face| scene.assets().name(face.material).unwrap()));
    assert_eq!((names, desk.undo_depth()), (vec!["Material 1"; 18], 2));
    assert_eq!(desk.shown("Material Name"), "Material 1");
}
