use serde_json::{Value, json};

use super::{Exported, add, set, table_in_a_room};
use crate::driver::{Driver, op};

fn export(editor: &mut Driver) -> Exported {
    Exported::of(editor, json!({"for": "godot"}))
}

fn physics<'a>(exported: &'a Exported, name: &str) -> &'a Value {
    &exported.node(name)["extensions"]["OMI_physics_body"]
}

fn shape<'a>(exported: &'a Exported, name: &str, role: &str) -> &'a Value {
    let index = physics(exported, name)[role]["shape"].as_u64().unwrap();
    &exported.file["extensions"]["OMI_physics_shape"]["shapes"][index as usize]
}

#[test]
fn no_node_of_the_demo_is_two_things_at_once() {
    let mut editor = Driver::new();
    op!(editor, "demo");
    let exported = export(&mut editor);
    let light = |node: &Value| node["extensions"]["KHR_lights_punctual"].is_object();
    assert_eq!(exported.nodes().iter().filter(|node| light(node)).count(), 9);
    for node in exported.nodes() {
        let is_physical = node["extensions"]["OMI_physics_body"].is_object();
        let kinds = [node["mesh"].is_number(), node["camera"].is_number(), light(node), is_physical];
        assert!(kinds.into_iter().filter(|is| *is).count() <= 1, "{node}");
    }

    assert_eq!(physics(&exported, "Player")["motion"]["type"], "character");
    assert_eq!(shape(&exported, "Player collider", "collider")["capsule"], json!({"radius": 0.425, "height": 1.7}));
    assert_eq!(shape(&exported, "Pavilion trigger collider", "trigger")["box"]["size"], json!([2.0, 2.0, 2.0]));
    let switch = &exported.node("Pavilion trigger")["extras"]["components"]["sensor_switch"];
    assert!(switch["target"].is_string() && switch["target"] == exported.node("Surprise")["extras"]["uuid"]);
    exported.assert_warns("Godot has no sensor_switch");
    exported.assert_warns("hidden collider");
    assert!(physics(&exported, "Spark 1").is_null());
}

#[test]
fn a_dynamic_body_gets_the_mass_and_the_centre_of_all_its_shapes() {
    let mut editor = table_in_a_room();
    set(&mut editor, "Table", "rigid_body.material.friction", json!(0.25));
    set(&mut editor, "Leg", "collider.shape", json!({"mesh": {"mesh": null}}));
    let exported = export(&mut editor);
    let motion = &physics(&exported, "Table")["motion"];
    assert!((motion["mass"].as_f64().unwrap() - 16_000.0).abs() < 0.1);
    assert!((motion["centerOfMass"][1].as_f64().unwrap() + 0.5).abs() < 1e-5);
    assert_eq!(shape(&exported, "Leg collider", "collider")["type"], "convex");
    exported.assert_warns("written as its hull");
    exported.assert_warns("rigid_body.material.friction");
    assert_eq!(exported.node("Table")["extras"]["components"]["rigid_body"]["material"]["friction"], 0.25);
}

#[test]
fn a_name_that_is_an_order_is_changed_and_a_stray_collider_is_reported() {
    let mut editor = Driver::new();
    editor.cube("cart_wheel", [0.0; 3]);
    set(&mut editor, "cart_wheel", "properties.spokes", json!(8));
    add(&mut editor, "cart_wheel", "collider");
    let exported = export(&mut editor);
    assert_eq!(exported.node("cart wheel")["extras"], json!({"spokes": 8}));
    exported.assert_warns("for an order");
    exported.assert_warns("part of no body");
}
