//! The scene's lights and the picture's settings, from a script through to pixels.

use serde_json::json;

use crate::driver::{Driver, op};

/// A slab three metres above a floor, seen from above, with the sun at 45° so that the shadow is at the origin.
fn yard() -> Driver {
    let mut editor = Driver::new();
    op!(editor, "viewport", "size": [96, 96]);
    op!(editor, "view", "icons": false, "grid": false);
    op!(editor, "camera", "eye": [0, 12, 0], "target": [0, 0, 0]);
    op!(editor, "create", "name": "Floor", "kind": "plane", "scale": [40, 1, 40]);
    op!(editor, "create", "name": "Slab", "kind": "cube", "position": [0, 3, 3], "scale": [2, 0.1, 2]);
    op!(editor, "create", "name": "Sun", "kind": "directional_light", "rotation": [-45, 0, 0]);
    editor
}

fn colors<const N: usize>(editor: &mut Driver, points: [[f32; 3]; N]) -> [[u8; 3]; N] {
    let screenshot = editor.editor().screenshot().unwrap();
    points.map(|point| {
        let pixel = editor.project(point).as_uvec2();
        *screenshot.rgba[(pixel.y * screenshot.extent[0] + pixel.x) as usize * 4..].first_chunk().unwrap()
    })
}

fn has_shadow(editor: &mut Driver) -> bool {
    let [under, beside] = colors(editor, [[0.0; 3], [3.0, 0.0, 0.0]]);
    under[0] + 30 < beside[0]
}

#[test]
fn a_shadow_follows_edits_to_the_light_the_caster_and_the_settings() {
    let mut editor = yard();
    assert!(has_shadow(&mut editor));
    for (entity, field, value) in [
        ("Sun", "directional_light.cast_shadows", json!(false)),
        ("Sun", "rotation.x", json!(-90)),
        ("Slab", "active", json!(false)),
    ] {
        op!(editor, "set", "entities": [entity], "field": field, "value": value);
        assert!(!has_shadow(&mut editor), "{field}");
        op!(editor, "undo");
        assert!(has_shadow(&mut editor), "{field}");
    }
    op!(editor, "shading", "shadow_resolution": 0);
    assert!(!has_shadow(&mut editor));
}

#[test]
fn a_lamp_casts_shadows_if_it_is_from_the_menu_or_is_told_to() {
    for kind in ["point_light", "spot_light"] {
        let mut editor = yard();
        let field = format!("{kind}.cast_shadows");
        op!(editor, "set", "entities": ["Sun"], "field": "active", "value": false);
        op!(editor, "shading", "sky_intensity": 0);
        op!(editor, "create", "name": "Lamp", "kind": kind, "position": [0, 6, 6], "rotation": [-45, 0, 0]);
        assert!(!has_shadow(&mut editor), "{kind}");
        op!(editor, "set", "entities": ["Lamp"], "field": field, "value": true);
        assert!(has_shadow(&mut editor), "{kind}");
        op!(editor, "undo");
        assert!(!has_shadow(&mut editor), "{kind}");

        op!(editor, "delete", "entities": ["Lamp", "Sun"]);
        op!(editor, "command", "name": format!("add_{kind}"));
        assert!(editor.text().contains("cast_shadows: true"), "{kind}");
    }
}

#[test]
fn shading_changes_the_picture_and_neither_the_scene_nor_picks() {
    let mut editor = yard();
    let (text, at) = (editor.text(), editor.project([0.0, 3.0, 3.0]));
    op!(editor, "shading", "sky_intensity": 0);
    let [shadow, floor] = colors(&mut editor, [[0.0; 3], [3.0, 0.0, 0.0]]);
    assert_eq!(shadow, [0; 3]);
    op!(editor, "shading", "exposure": -1.5, "tone_mapping": "filmic");
    assert!(colors(&mut editor, [[3.0, 0.0, 0.0]])[0][1] + 40 < floor[1]);
    op!(editor, "shading", "mode": "normals");
    let [[red, green, blue]] = colors(&mut editor, [[0.0; 3]]);
    assert!(green == 255 && red.abs_diff(128) < 2 && blue.abs_diff(128) < 2);

    op!(editor, "shading", "mode": "wireframe");
    assert_eq!(op!(editor, "pick", "at": at)["entity"], op!(editor, "get", "entity": "Slab")["uuid"]);
    assert_eq!(editor.text(), text);
}

#[test]
fn a_bad_setting_is_refused_and_changes_none_of_the_others() {
    let mut editor = Driver::new();
    let before = editor.editor().session.preferences().shading;
    let error = editor.error(json!({"op": "shading", "mode": "ids", "exposure": 99}));
    assert_eq!(error, "\"exposure\" must be from -16 to 16");
    assert!(editor.error(json!({"op": "shading", "mode": "toon"})).contains("Wireframe"));
    assert_eq!(editor.editor().session.preferences().shading, before);
}
