//! Picks after seeded random edits, against the picture and against the same scene fresh from its file.
//!
//! Things are put on whole metres and right angles, as in a level, so many of them share a plane. Which of those is
//! seen may differ after reopening, but the pick must go with the picture.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use glam::Vec3;
use maquette_scene::{SceneRead, Uuid};
use maquette_snapshot::DrawSlots;
use serde_json::Value;

use super::*;
use crate::animation::editor_with_rig;

const SIZE: [usize; 2] = [64, 48];
const KINDS: [&str; 9] = ["cube", "cube", "cube", "plane", "plane", "cone", "empty", "point_light", "camera"];

fn random_edit(editor: &mut Driver, random: &mut Rng, model: &Path) -> Value {
    let scene = editor.editor().session.scene();
    let all = Vec::from_iter(scene.entities());
    let [one, other] = [(); 2].map(|()| random.choice(&all).copied());
    let material = random.choice(Vec::from_iter(all.iter().filter_map(|&id| scene.get::<MeshRenderer>(id)?.material)));
    let [one, other] = [one, other].map(|id| id.map(|id| scene.uuid(id)));
    let mut vector = |values: &[f32]| [(); 3].map(|()| values[random.usize(..values.len())]);
    let (position, rotation) = (vector(&[-2.0, -1.0, 0.0, 0.0, 1.0, 2.0]), vector(&[0.0, 0.0, 0.0, 90.0, 30.0]));
    let scale = vector(&[1.0, 1.0, 2.0, 3.0, -1.0]);
    let (kind, parent) = (random.choice(KINDS), other.filter(|_| random.u8(..3) == 0));
    let (alpha_mode, flag) = (random.choice(["opaque", "mask", "blend"]), random.bool());
    let set = |field, value: Value| json!({"op": "set", "entities": [one], "field": field, "value": value});
    match random.u8(..36) {
        0..8 => json!({"op": "create", "name": "Prop", "kind": kind, "parent": parent,
            "position": position, "rotation": rotation, "scale": scale}),
        8..10 => set("position", json!(position)),
        10 => set("rotation", json!(rotation)),
        11 => set("scale", json!(scale)),
        12 => set("active", json!(flag)),
        13 => set("locked", json!(flag)),
        14 => set("group", json!(flag)),
        15 => set("morph.weights", json!([1])),
        16 => json!({"op": "reparent", "entities": [one], "parent": other, "keep_world": flag}),
        17..19 => json!({"op": "duplicate", "entities": [one]}),
        19 => json!({"op": "delete", "entities": [one], "policy": if flag { "subtree" } else { "reparent_children" }}),
        20 => json!({"op": "group", "entities": [one, other]}),
        21 => json!({"op": "ungroup", "entities": [one]}),
        22 => json!({"op": if flag { "cut" } else { "copy" }, "entities": [one]}),
        23 => json!({"op": "paste"}),
        24 => {
            json!({"op": if flag { "add_component" } else { "remove_component" }, "entities": [one], "component": "mesh"})
        }
        25..27 => json!({"op": "create_material", "entities": [one], "name": "Paint",
            "value": {"alpha_mode": alpha_mode, "double_sided": flag}}),
        27 => json!({"op": "set_material", "material": material, "field": "alpha_mode", "value": alpha_mode}),
        28 => {
            json!({"op": "set_material", "material": material, "field": "base_color", "value": [1, 1, 1, u8::from(flag)]})
        }
        29 => json!({"op": "import", "path": model, "parent": parent}),
        30..33 => json!({"op": "undo"}),
        33..35 => json!({"op": "redo"}),
        _ => json!({"op": "history", "position": editor.undo_depth().saturating_sub(random.u64(..6))}),
    }
}

fn look(editor: &mut Driver, seed: u64) {
    op!(editor, "viewport", "size": SIZE);
    op!(editor, "view", "icons": true, "grid": false, "gizmo": false, "pick_tolerance": 0);
    op!(editor, "shading", "mode": "ids", "anti_aliasing": false);
    let (eye, lens, value) =
        if seed.is_multiple_of(2) { ([4, 5, 9], "fov", 35) } else { ([0, 0, 12], "ortho_height", 7) };
    op!(editor, "camera", "eye": eye, "target": [0, 0, 0], lens: value);
}

/// What lies under a pixel, front to back.
fn stack(editor: &mut Driver, [x, y]: [usize; 2]) -> Vec<(Uuid, Vec3)> {
    let hits = op!(editor, "pick", "at": [x as f32 + 0.5, y as f32 + 0.5], "all": true)["all"].take();
    let hit = |hit: &Value| serde_json::from_value(json!([hit["entity"], hit["point"]])).unwrap();
    hits.as_array().unwrap().iter().map(hit).collect()
}

/// The entity that has this colour in the IDs view, unless it is locked. The hash is that of `color.glsl`.
fn shown(editor: &mut Driver, color: [u8; 4]) -> Option<Uuid> {
    let has_color = |slot| {
        let mix = |id: u32, shift: u32, factor| (id ^ id >> shift).wrapping_mul(factor);
        let hash = mix(mix(mix(DrawSlots::of_entity(slot) + 1, 16, 0x7feb_352d), 15, 0x846c_a68b), 16, 1);
        let is_near = |(byte, &seen): (u8, &u8)| (51.0 + 0.8 * f32::from(byte) - f32::from(seen)).abs() < 1.5;
        hash.to_le_bytes().into_iter().zip(&color[..3]).all(is_near)
    };
    let scene = editor.editor().session.scene();
    let id = scene.entities().filter(|&id| scene.name(id) != "Far").find(|id| has_color(id.slot()))?;
    (!scene.inherited_flags(id).locked).then(|| scene.uuid(id))
}

/// Every fourth pixel of the middle of a new picture, with its colour.
fn sample(editor: &mut Driver) -> Vec<([usize; 2], [u8; 4])> {
    let picture = editor.editor().screenshot().unwrap().rgba;
    let pixels = (6..SIZE[1] - 4).step_by(4).flat_map(|y| (12..SIZE[0] - 8).step_by(4).map(move |x| [x, y]));
    pixels.map(|[x, y]| ([x, y], picture.as_chunks().0[y * SIZE[0] + x])).collect()
}

#[test]
fn after_random_edits_picks_agree_with_the_picture_and_with_the_reopened_scene() {
    let ((mut editor, _, folder), mut reopened) = (editor_with_rig(), Driver::new());
    let mut compared = 0;
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        op!(editor, "new");
        look(&mut editor, seed);
        for _ in 0..150 {
            // Some are refused, which must leave no trace either.
            let edit = random_edit(&mut editor, &mut random, &folder.path().join("model.glb"));
            editor.execute(edit);
            match random.u8(..16) {
                0 => _ = editor.editor().screenshot().unwrap(),
                1..4 => _ = stack(&mut editor, [32, 24]),
                _ => {}
            }
        }
        let path = folder.path().join(format!("{seed}.scene.ron"));
        op!(editor, "save", "path": path);
        op!(editor, "select", "entities": []);
        op!(reopened, "open", "path": path);
        look(&mut reopened, seed);

        for (pixel, color) in sample(&mut editor) {
            let (live, fresh) = (stack(&mut editor, pixel), stack(&mut reopened, pixel));
            let context = format!("seed {seed} at {pixel:?}: {live:?} and {fresh:?}");
            let is_in = |all: &[(Uuid, Vec3)], hit: &(Uuid, Vec3)| {
                all.iter().any(|other| other.0 == hit.0 && other.1.distance(hit.1) < 1e-3)
            };
            assert!(live.len() == fresh.len() && live.iter().all(|hit| is_in(&fresh, hit)), "{context}");
            assert!(live.iter().zip(&fresh).all(|(ours, theirs)| ours.1.distance(theirs.1) < 1e-3), "{context}");
            if let Some(seen) = shown(&mut editor, color) {
                assert!(live[0].0 == seen, "{seen} is shown, {context}");
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "only {compared} picks were compared with the picture");
}

#[test]
fn of_surfaces_in_one_plane_the_one_in_the_picture_is_picked() {
    let mut editor = Driver::new();
    look(&mut editor, 0);
    editor.block("Wall", [0.0; 3], [9.0, 9.0, 1.0]);
    editor.block("Panel", [1.0, 0.0, 0.0], [3.0, 7.0, 1.0]);
    // Enough between the twins that they are culled by different workgroups, which list them in any order.
    for _ in 0..300 {
        editor.cube("Far", [500.0; 3]);
    }
    editor.block("Twin", [0.0; 3], [9.0, 9.0, 1.0]);
    for (pixel, color) in sample(&mut editor) {
        let seen = shown(&mut editor, color).unwrap();
        assert_eq!(stack(&mut editor, pixel)[0].0, seen, "at {pixel:?}");
    }
    let picture = editor.editor().screenshot().unwrap().rgba;
    for left in [4, 20, 36] {
        let pixels = (16..32).flat_map(|y| (left..left + 8).map(move |x| y * SIZE[0] + x));
        let seen = BTreeSet::from_iter(pixels.filter_map(|index| shown(&mut editor, picture.as_chunks().0[index])));
        editor.marquee(vec2(left as f32 + 0.5, 16.5), vec2(left as f32 + 7.5, 31.5), &[]);
        assert_eq!(BTreeSet::from_iter(editor.editor().session.selected()), seen, "from column {left}");
    }
}

#[test]
fn a_picture_that_is_out_of_date_or_shows_something_locked_does_not_decide_a_pick() {
    let mut editor = three_cubes();
    editor.block("Pane", [0.0, 0.0, 2.0], [1.0; 3]);
    editor.set("Pane", "locked", true);
    editor.editor().screenshot().unwrap();
    assert_eq!([0.0, 3.0].map(|x| editor.picked(spot(x, 0.0))), ["B", "C"]);
    assert_eq!(editor.marquee(spot(-1.0, 1.0), spot(4.0, -1.0), &[]), ["B", "C"]);
    editor.set("C", "position.y", 3);
    assert_eq!([0.0, 3.0].map(|y| editor.picked(spot(3.0, y))), ["", "C"]);

    editor.editor().screenshot().unwrap();
    op!(editor, "camera", "eye": [-3, 0, 20], "target": [-3, 0, 0], "ortho_height": 12);
    assert_eq!(editor.picked(spot(0.0, 0.0)), "A");
}
