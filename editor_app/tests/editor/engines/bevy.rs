use maquette_scene::{ComponentValue, Scene};
use serde_json::{Value, json};

use super::{Exported, add, set, table_in_a_room};
use crate::driver::{Driver, op};

fn export(editor: &mut Driver) -> Exported {
    Exported::of(editor, json!({"for": "bevy"}))
}

/// The value of the component with this name, in a node's or a mesh's list for Skein.
fn component<'a>(holder: &'a Value, name: &str) -> Option<&'a Value> {
    let mut entries = holder["extras"]["skein"].as_array()?.iter().flat_map(|entry| entry.as_object().unwrap());
    entries.find(|(path, _)| path.ends_with(&format!("::{name}"))).map(|(_, value)| value)
}

#[test]
fn bodies_and_shapes_are_components_of_avian() {
    let mut editor = table_in_a_room();
    set(&mut editor, "Table", "rigid_body.mass", json!(5));
    set(&mut editor, "Table", "rigid_body.layer", json!(3));
    let exported = export(&mut editor);
    let (body, top) = (exported.node("Table"), exported.node("Table collider"));
    assert_eq!(component(body, "RigidBody").unwrap(), "Dynamic");
    assert_eq!(component(body, "Mass").unwrap(), 5.0);
    assert!(
        (component(top, "ColliderConstructor").unwrap()["Cuboid"]["x_length"].as_f64().unwrap() - 4.0).abs() < 1e-5
    );
    assert_eq!(component(top, "CollisionLayers").unwrap(), &json!({"memberships": 8, "filters": 9}));
    assert_eq!(exported.warnings, "null");
}

#[test]
fn copies_share_a_mesh_collider_and_what_is_hidden_is_switched_off() {
    let mut editor = Driver::new();
    for (name, x) in [("Rock", 0.0), ("Stone", 3.0)] {
        editor.cube(name, [x, 0.0, 0.0]);
        add(&mut editor, name, "collider");
        add(&mut editor, name, "rigid_body");
        set(&mut editor, name, "rigid_body.motion", json!("static"));
        set(&mut editor, name, "collider.shape", json!({"mesh": {"mesh": null}}));
    }
    let exported = export(&mut editor);
    let index = &exported.node("Rock collider")["mesh"];
    assert_eq!(index, &exported.node("Stone collider")["mesh"]);
    let mesh = &exported.file["meshes"][index.as_u64().unwrap() as usize];
    assert_eq!(component(mesh, "ColliderConstructor").unwrap(), "TrimeshFromMesh");
    assert_eq!(component(exported.node("Rock collider"), "Visibility").unwrap(), "Hidden");

    op!(editor, "demo");
    let exported = export(&mut editor);
    assert_eq!(component(exported.node("Surprise"), "Visibility").unwrap(), "Hidden");
    assert!(component(exported.node("Spark 1"), "RigidBodyDisabled").is_some());
    assert!(component(exported.node("Spark 1 collider"), "ColliderDisabled").is_some());
}

#[test]
fn a_component_goes_to_skein_if_it_has_a_type_path_and_is_reported_if_not() {
    let mut scene = Scene::new();
    let id = scene.create("Orc").unwrap();
    for name in ["game::Health", "loot"] {
        scene.insert_value(id, &ComponentValue::game(name, json!({"hp": 10})).unwrap()).unwrap();
    }
    let mut editor = Driver::new();
    editor.editor().session.open_untitled(scene);
    set(&mut editor, "Orc", "properties.mood", json!("cross"));
    let exported = export(&mut editor);
    let expected =
        json!({"mood": "cross", "skein": [{"game::Health": {"hp": 10}}], "components": {"loot": {"hp": 10}}});
    assert_eq!(exported.node("Orc")["extras"], expected);
    exported.assert_warns("Bevy has no type for loot");
}

#[test]
fn an_entity_is_a_stand_in_that_skein_can_read_and_a_reference_that_is_text_stays_so() {
    let folder = tempfile::tempdir().unwrap();
    let entity = json!({"type": {"$ref": "#/$defs/bevy_ecs::entity::Entity"}});
    let fields = json!({"moves": entity, "unset": entity});
    let described =
        |path| json!({"typePath": path, "kind": "Struct", "reflectTypes": ["Component"], "properties": fields});
    let registry = Value::from_iter(["game::Lever", "avian3d::Joint"].map(|path| (path, described(path))));
    let schema = json!({"title": "game::Sign", "properties": {"about": {"type": "string", "format": "entity"}}});
    let mut editor = Driver::new();
    for (name, types) in [("bevy.json", registry), ("sign.json", schema)] {
        std::fs::write(folder.path().join(name), types.to_string()).unwrap();
        op!(editor, "load_types", "path": folder.path().join(name));
    }
    editor.cube("Wall", [0.0; 3]);
    let door = op!(editor, "create", "name": "Door")["uuid"].take();
    op!(editor, "add_component", "entities": ["Wall"], "component": "game::Lever", "value": {"moves": door});
    op!(editor, "add_component", "entities": ["Wall"], "component": "game::Sign", "value": {"about": door});
    op!(editor, "add_component", "entities": ["Wall"], "component": "avian3d::Joint", "value": {"moves": door});

    let exported = Exported::of(&mut editor, json!({"for": "bevy", "merge_brushes": true}));
    let stand_in = 2_u64 << 32 | 1;
    assert_eq!(exported.node("Door")["extras"], json!({"uuid": door, "stand_in": stand_in}));
    assert_eq!(component(exported.node("Wall"), "Lever").unwrap(), &json!({"moves": stand_in, "unset": 1}));
    assert_eq!(component(exported.node("Wall"), "Sign").unwrap(), &json!({"about": door}));
    exported.assert_warns("can't tie game::Lever");
    assert_eq!(component(exported.node("Wall"), "Joint"), None, "Avian would panic");
    assert_eq!(exported.node("Wall")["extras"]["components"]["avian3d::Joint"]["moves"], door);

    op!(editor, "unload_types", "path": folder.path().join("bevy.json"));
    export(&mut editor).assert_warns("game::Lever is not loaded");
}

#[test]
fn a_static_brush_with_a_face_of_many_corners_is_triangles_so_that_things_rest_on_it() {
    let mut editor = Driver::new();
    for shape in ["box", "cylinder"] {
        op!(editor, "brush", "name": shape, "shape": shape, "min": [0, 0, 0], "max": [2, 1, 2]);
    }
    for merge_brushes in [false, true] {
        let exported = Exported::of(&mut editor, json!({"for": "bevy", "merge_brushes": merge_brushes}));
        assert_eq!(exported.file.to_string().matches("TrimeshFromMesh").count(), 1);
        assert_eq!(exported.node("box collider").get("mesh"), None);
    }
}
