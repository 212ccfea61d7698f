use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use maquette_assets::{AssetId, Primitive};
use maquette_scene::{Scene, SceneRead};
use maquette_session::{Command, Kind};
use serde_json::json;

use super::Desk;

const MIXED: &str = "—";

fn two_props() -> Desk {
    let mut desk = Desk::new("a b");
    desk.set("a", "position", json!([1, 0, 0]));
    desk.set("b", "position", json!([5, 0, 2]));
    desk.select("a b");
    desk
}

fn scrub(desk: &mut Desk, label: &str, points: f32) {
    let from = desk.node(label).rect().center();
    desk.carry(from, from + vec2(points, 0.0), 60);
    desk.release(from + vec2(points, 0.0));
}

fn material_of(desk: &Desk, name: &str) -> AssetId {
    serde_json::from_value(desk.get(name, "mesh.material")).unwrap()
}

#[test]
fn scrubbing_one_axis_of_many_is_one_step_and_leaves_the_other_axes_mixed() {
    let mut desk = two_props();
    scrub(&mut desk, "Position Y", 300.0);
    assert_eq!(
        [desk.get("a", "position"), desk.get("b", "position")],
        [json!([1.0, 3.0, 0.0]), json!([5.0, 3.0, 2.0])]
    );
    assert_eq!(["X", "Y", "Z"].map(|axis| desk.shown(&format!("Position {axis}"))), [MIXED, "3", MIXED]);
    assert_eq!(desk.undo_depth(), 3);
}

#[test]
fn a_mixed_number_is_shifted_by_scrubbing_and_set_by_typing() {
    let mut desk = two_props();
    let both = |desk: &Desk| ["a", "b"].map(|name| desk.get(name, "position.x"));
    scrub(&mut desk, "Position X", -100.0);
    assert_eq!(both(&desk), [0.0, 4.0]);
    desk.enter("Position X", "*=2");
    assert_eq!(both(&desk), [0.0, 8.0]);
    desk.enter("Position X", "(1+2)/4");
    assert_eq!((both(&desk), desk.undo_depth()), ([json!(0.75), json!(0.75)], 5));
}

#[test]
fn escape_takes_back_a_scrub_and_records_nothing() {
    let mut desk = two_props();
    let from = desk.node("Position Y").rect().center();
    desk.carry(from, from + vec2(50.0, 0.0), 5);
    assert_eq!(desk.get("a", "position.y"), 0.5);
    desk.press(Modifiers::NONE, Key::Escape);
    desk.point(from + vec2(90.0, 0.0));
    desk.release(from + vec2(90.0, 0.0));
    assert_eq!((desk.get("a", "position.y"), desk.undo_depth()), (json!(0.0), 2));
    assert!(desk.0.state().shortcuts.is_empty());
}

#[test]
fn typed_angles_come_back_as_typed_and_scrubbing_one_never_moves_the_others() {
    let mut desk = Desk::new("a b");
    desk.select("a");
    desk.click("Rotation X");
    for angle in ["90", "30", "0"] {
        desk.write(angle);
        desk.press(Modifiers::NONE, Key::Tab);
    }
    desk.select("b");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("angles.scene.ron");
    desk.act(|session| session.save(Some(&path)).and_then(|()| session.finish_tasks()).unwrap());
    desk.act(|session| session.open(&path));
    desk.act(|session| session.finish_tasks().unwrap());
    desk.select("a");
    assert_eq!(["X", "Y", "Z"].map(|axis| desk.shown(&format!("Rotation {axis}"))), ["90", "30", "0"]);

    let from = desk.node("Rotation Y").rect().center();
    desk.carry(from, from + vec2(20.0, 0.0), 1);
    for step in 2..=36 {
        desk.point(from + vec2(step as f32 * 20.0, 0.0));
        assert_eq!(desk.get("a", "rotation"), json!([90.0, 30.0 + step as f32 * 10.0, 0.0]));
    }
}

#[test]
fn undo_in_a_text_field_reverts_only_the_text() {
    let mut desk = Desk::new("cube");
    desk.set("cube", "position.x", 2);
    desk.select("cube");
    desk.click("Name");
    desk.write("crate");
    desk.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((desk.shown("Name").as_str(), desk.get("cube", "position.x")), ("cube", json!(2.0)));
    assert!(desk.0.state().shortcuts.is_empty());
}

#[test]
fn text_goes_to_the_entity_that_it_was_typed_for() {
    let mut desk = Desk::new("a b");
    desk.select("a");
    desk.click("Position X");
    desk.write("7");
    desk.click_row("b", Modifiers::NONE);
    desk.click("Position Y");
    desk.write("8");
    desk.select("a");
    assert_eq!(
        [desk.get("a", "position"), desk.get("b", "position")],
        [json!([7.0, 0.0, 0.0]), json!([0.0, 8.0, 0.0])]
    );
}

#[test]
fn a_bad_number_is_refused_with_the_reason_and_a_visit_records_nothing() {
    let mut desk = Desk::new("a");
    desk.add("a", "camera");
    desk.select("a");
    for (label, text, reason) in
        [("Scale X", "1/0", "finite"), ("Scale X", "NaN", "not understood"), ("Far", "0.01", "beyond near")]
    {
        desk.enter(label, text);
        assert!(desk.notices().contains(reason), "{text}");
    }
    desk.click("Near");
    desk.press(Modifiers::NONE, Key::Enter);
    assert_eq!(desk.undo_depth(), 1);
}

#[test]
fn every_registered_component_can_be_added_shown_and_removed() {
    let mut desk = Desk::new("a");
    desk.select("a");
    let registry = desk.session().scene().registry().clone();
    for kind in registry.types().iter().filter(|kind| !kind.is_internal()) {
        let has_it = |desk: &Desk| desk.session().scene().component(desk.id("a"), kind.name()).is_some();
        desk.enter("Add Component", kind.name());
        assert!(has_it(&desk), "{}", kind.name());
        let options = desk.0.get_all_by_label_contains("options").nth(1).unwrap().rect();
        desk.click_at(options.center(), PointerButton::Primary, Modifiers::NONE);
        desk.click("Remove Component");
        assert!(!has_it(&desk), "{}", kind.name());
    }
}

#[test]
fn only_shared_components_show_and_a_field_edit_leaves_their_other_fields() {
    let mut desk = Desk::new("a b");
    for name in ["a", "b"] {
        desk.add(name, "point_light");
    }
    desk.add("b", "camera");
    desk.set("b", "point_light.range", 3);
    desk.select("a b");
    assert!(!desk.has("FOV") && desk.shown("Range") == MIXED);
    desk.enter("Intensity", "-5");
    assert_eq!(["a", "b"].map(|name| desk.get(name, "point_light.intensity")), [0.0, 0.0], "it stops at its limit");
    assert_eq!(["a", "b"].map(|name| desk.get(name, "point_light.range")), [15.0, 3.0]);
}

#[test]
fn variants_options_and_lists_are_edited_from_the_schema() {
    let mut desk = Desk::new("a");
    for component in ["collider", "camera", "door"] {
        desk.add("a", component);
    }
    desk.select("a");
    desk.click("Shape");
    desk.click("Sphere");
    desk.enter("Radius", "2");
    assert_eq!(desk.get("a", "collider.shape"), json!({ "sphere": { "radius": 2.0 } }));
    desk.click("Use Aspect");
    desk.enter("Aspect", "3/2");
    assert_eq!(desk.get("a", "camera.aspect"), 1.5);
    desk.enter("Password", "swordfish");
    for _ in 0..2 {
        desk.click("Add to Codes");
    }
    desk.enter("Codes 2", "999");
    desk.click("Remove Codes 1");
    assert_eq!([desk.get("a", "door.password"), desk.get("a", "door.codes")], [json!("swordfish"), json!([255])]);
}

#[test]
fn a_colour_is_dragged_as_one_step_or_typed_as_srgb() {
    let mut desk = Desk::new("a");
    desk.add("a", "point_light");
    desk.select("a");
    desk.enter("Color Hex", "ff8000");
    assert_eq!(desk.get("a", "point_light.color"), json!([1.0, 0.21586, 0.0]));
    desk.click("Color");
    assert_eq!(desk.undo_depth(), 2, "opening the picker is no edit");
    let square = desk.node("Shade").rect().center();
    desk.drag(square, square + vec2(50.0, 30.0));
    assert!(desk.undo_depth() == 3 && desk.shown("Color Hex") != "#FF8000");
}

#[test]
fn a_duplicated_door_refers_to_its_own_hinge_and_the_same_switch() {
    let mut desk = Desk::new("gate -pin lever");
    desk.add("gate", "door");
    desk.select("gate");
    desk.drag(desk.row("pin").center(), desk.node("Hinge").rect().center());
    desk.enter("Switch", "lev");
    assert_eq!([desk.shown("Hinge"), desk.shown("Switch")], ["pin", "lever"]);

    desk.act(|session| session.run(Command::Duplicate).unwrap());
    let scene: &Scene = desk.session().scene();
    let copy = desk.session().selection().active(scene).unwrap();
    let door = scene.get::<super::Door>(copy).unwrap();
    assert_ne!(copy, desk.id("gate"));
    assert_eq!(scene.find(door.hinge.unwrap().0), scene.first_child(Some(copy)));
    assert_eq!(scene.find(door.switch.unwrap().0), Some(desk.id("lever")));

    desk.select("lever");
    desk.act(|session| session.run(Command::Delete).unwrap());
    desk.select("gate");
    assert!(desk.shown("Switch").starts_with("Missing"));
}

#[test]
fn a_material_is_made_edited_shared_and_undone() {
    let mut desk = Desk::new("");
    for primitive in [Primitive::Sphere, Primitive::Cube] {
        desk.act(|session| session.create(Kind::Mesh(primitive), Some(Vec3::ZERO)).unwrap());
    }
    desk.click("Edit a Copy");
    desk.enter("Material Name", "Brass");
    desk.enter("Metallic", "1");
    let brass = material_of(&desk, "Cube");
    let metallic = |desk: &Desk| desk.session().scene().assets().material(brass).unwrap().metallic;
    assert_eq!(metallic(&desk), 1.0);

    desk.select("Sphere");
    let field = desk.0.get_by_role_and_label(Role::ComboBox, "Material").rect();
    desk.click_at(field.center(), PointerButton::Primary, Modifiers::NONE);
    desk.click("Brass");
    assert_eq!(material_of(&desk, "Sphere"), brass);
    for _ in 0..2 {
        desk.act(|session| session.undo().unwrap());
    }
    assert_eq!(metallic(&desk), 0.0);
}

#[test]
fn a_material_s_extensions_are_in_groups_that_unfold() {
    let mut desk = Desk::new("");
    desk.act(|session| session.create(Kind::Mesh(Primitive::Cube), Some(Vec3::ZERO)).unwrap());
    desk.click("Edit a Copy");
    desk.click("Transform");
    assert!(!desk.has("IOR"));
    desk.click("Reflection");
    assert_eq!(desk.shown("IOR"), "1.5");
    desk.enter("IOR", "2");
    assert_eq!(desk.session().scene().assets().material(material_of(&desk, "Cube")).unwrap().ior, 2.0);
    desk.click("Reflection");
    assert!(!desk.has("IOR"));
}

#[test]
fn a_model_s_material_variant_is_chosen_from_a_list() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chair.gltf");
    crate::materials::write_chair(&path);
    let mut desk = Desk::new("");
    desk.act(|session| {
        session.import(&path, Default::default());
        session.finish_tasks().unwrap();
    });
    desk.select("chair");
    let list = desk.0.get_by_role_and_label(Role::ComboBox, "Material Variant").rect();
    desk.click_at(list.center(), PointerButton::Primary, Modifiers::NONE);
    desk.click("Gold");
    let scene = desk.session().scene();
    assert_eq!(maquette_session::MaterialVariants::of(scene, scene.entities()).shown, ["Gold"]);
}

#[test]
fn the_grid_has_an_origin_and_a_rotation_but_no_scale() {
    let mut desk = Desk::new("");
    desk.act(|session| session.run(Command::SelectGrid).unwrap());
    desk.enter("Origin Y", "2");
    scrub(&mut desk, "Rotation Y", 90.0);
    let grid = desk.session().scene().grid();
    assert_eq!((grid.origin, grid.rotation, desk.undo_depth()), (Vec3::Y * 2.0, Vec3::Y * 45.0, 2));
    assert!(!desk.has("Scale X"));
}

#[test]
fn an_edit_reaches_entities_past_those_that_are_compared() {
    let mut desk = Desk::new(&("first ".to_owned() + &"n ".repeat(1500) + "straggler last"));
    desk.act(|session| session.run(Command::SelectAll).unwrap());
    desk.enter("Position Z", "4");
    assert_eq!(desk.get("straggler", "position.z"), 4.0);
}

#[test]
fn a_body_that_play_would_warn_about_is_pointed_out_until_it_is_mended() {
    let lacks_collider = "\"Crate\" is not simulated: its rigid body needs a collider.";
    let is_flat = "\"Crate\" is not simulated: its collider has a size of zero.";
    let mut desk = Desk::new("Crate Lamp");
    desk.select("Crate");
    desk.add("Crate", "rigid_body");
    assert!(desk.has(lacks_collider));
    desk.add("Crate", "collider");
    assert!(!desk.has(lacks_collider));
    desk.set("Crate", "scale.y", 0);
    assert!(desk.has(is_flat));
    desk.select("Lamp");
    assert!(!desk.has(is_flat));
    assert_eq!(desk.notices(), "");
}

#[test]
fn a_relative_edit_moves_a_selected_child_only_with_its_selected_parent() {
    // With one value between them, and with two.
    for start in [0.0, 3.0] {
        let mut desk = Desk::new("root -child");
        desk.set("child", "position.y", start);
        desk.select("child root");
        desk.enter("Position Y", "+=1");
        assert_eq!([desk.get("root", "position.y"), desk.get("child", "position.y")], [1.0, start]);

        let from = desk.node("Rotation X").rect().center();
        desk.drag(from, from + vec2(60.0, 0.0));
        assert_eq!([desk.get("root", "rotation.x"), desk.get("child", "rotation.x")], [30.0, 0.0]);
    }
}

#[test]
fn losing_the_focus_takes_back_a_scrub() {
    let mut desk = Desk::new("crate");
    desk.select("crate");
    let from = desk.node("Position X").rect().center();
    desk.carry(from, from + vec2(60.0, 0.0), 6);
    assert_ne!(desk.get("crate", "position.x"), 0.0);
    desk.0.event(Event::WindowFocused(false));
    desk.release(from + vec2(60.0, 0.0));
    assert_eq!((desk.get("crate", "position.x"), desk.undo_depth()), (0.0.into(), 0));
}
