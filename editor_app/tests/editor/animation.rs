//! Imported skins, morphs and clips: what is drawn, picked, outlined, culled and framed is one pose.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use maquette_assets::{
    AssetId, Channel, Clip, Interpolation, Joint, Mesh, MeshData, MorphTarget, Primitive, Property, Skin,
};
use maquette_scene::components::{Animation, Binding, MeshRenderer, Skeleton};
use maquette_scene::{EntityRef, Place, Scene, SceneRead, Transform};
use maquette_session::Preview;
use serde_json::{Value, json};

use crate::driver::{Driver, assert_near, op};

/// An editor that has imported a 1 m cube, Body, skinned to one joint, Bone. Its morph target moves it 2 m along X.
/// The clip Slide takes the joint to x = 3 in a second, and Swell plays the morph. Also returns the model's root.
pub fn editor_with_rig() -> (Driver, Value, tempfile::TempDir) {
    let mut scene = Scene::new();
    let rig = scene.create("Rig").unwrap();
    let [body, bone] =
        ["Body", "Bone"].map(|name| scene.create_at(Place::under(rig), name, Transform::IDENTITY).unwrap());
    let mut data = MeshData::clone(scene.assets().mesh_or_placeholder(Primitive::Cube.id()));
    let count = data.positions.len();
    data.joints = vec![[0; 4]; count];
    data.weights = vec![Vec4::X; count];
    data.morph_targets.push(MorphTarget { positions: vec![Vec3::X * 2.0; count], ..MorphTarget::default() });
    let clip = |node: &str, property, values: &[f32]| {
        let (interpolation, times) = (Interpolation::Linear, vec![0.0, 1.0]);
        Clip::new(vec![Channel::new(node, property, interpolation, times, values.into())])
    };
    let [mesh, skin, slide, swell] = [(); 4].map(|()| AssetId::random());
    let assets = scene.assets_mut();
    assets.insert(mesh, "Cube", None, Mesh::new(data).unwrap());
    assets.insert(skin, "Skin", None, Skin::new(vec![Joint::new("Bone", Affine3A::IDENTITY)]));
    assets.insert(slide, "Slide", None, clip("Bone", Property::Translation, &[0.0, 0.0, 0.0, 3.0, 0.0, 0.0]));
    assets.insert(swell, "Swell", None, clip("Body", Property::Weights, &[0.0, 1.0]));

    let bindings = Vec::from([body, bone].map(|id| Binding::new(scene.name(id), EntityRef(scene.uuid(id)))));
    let (mut skeleton, mut animation) = (Skeleton::default(), Animation::default());
    skeleton.skin = Some(skin);
    skeleton.joints = bindings.clone();
    animation.clips = vec![slide, swell];
    animation.targets = bindings;
    scene.insert(body, MeshRenderer::new(mesh)).unwrap();
    scene.insert(body, skeleton).unwrap();
    scene.insert(rig, animation).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    maquette_interchange::write(&scene, &path).unwrap();
    let mut editor = Driver::new();
    let root = op!(editor, "import", "path": path)["root"].take();
    op!(editor, "view", "icons": false, "grid": false, "gizmo": false, "pick_tolerance": 0);
    op!(editor, "camera", "eye": [1.5, 0, 10], "target": [1.5, 0, 0], "ortho_height": 6);
    (editor, root, folder)
}

fn reach(editor: &mut Driver, entity: &Value) -> Vec3 {
    serde_json::from_value(op!(editor, "bounds", "entity": entity)["max"].take()).unwrap()
}

fn click(editor: &mut Driver, x: f32) -> Vec<String> {
    let at = editor.project([x, 0.0, 0.0]);
    op!(editor, "click", "at": at);
    editor.selected()
}

#[test]
fn a_skinned_cube_is_picked_culled_and_framed_where_its_joint_has_put_it() {
    let (mut editor, root, _folder) = editor_with_rig();
    op!(editor, "set", "entities": ["Bone"], "field": "position.x", "value": 3);
    assert_eq!(click(&mut editor, 0.0), [""; 0]);
    assert_eq!(click(&mut editor, 3.0), ["Body"]);
    assert_near(reach(&mut editor, &root), [3.5, 0.5, 0.5]);

    // From here the bind pose is outside the view.
    op!(editor, "camera", "eye": [3.4, 0, 3], "target": [3.4, 0, 0], "fov": 20);
    assert_eq!(click(&mut editor, 3.0), ["Body"]);
    op!(editor, "key", "key": "f");
    assert!(editor.project([3.0, 0.0, 0.0]).abs_diff_eq(Vec2::new(160.0, 120.0), 0.5));

    op!(editor, "undo");
    assert_near(reach(&mut editor, &root), [0.5; 3]);
}

#[test]
fn the_outline_of_a_morphed_mesh_hugs_its_drawn_pixels_and_shows_its_hidden_half_only_in_x_ray() {
    let (mut editor, _, _folder) = editor_with_rig();
    op!(editor, "set", "entities": ["Body"], "field": "morph.weights", "value": [1]);
    op!(editor, "create", "name": "Wall", "kind": "cube", "position": [3, 0, 2], "scale": [2, 3, 0.1]);
    let [bound_left, drawn_left, wall_edge, hidden_right] =
        [-0.5, 1.5, 2.0, 2.5].map(|x| editor.project([x, 0.0, 0.0]).x);
    let plain = editor.editor().screenshot().unwrap();
    op!(editor, "select", "entities": ["Body"]);
    assert!(bound_left < drawn_left - 50.0);
    for (xray, right) in [(false, wall_edge), (true, hidden_right)] {
        op!(editor, "view", "xray": xray);
        let outlined = editor.editor().screenshot().unwrap();
        let pixels = plain.rgba.chunks(4).zip(outlined.rgba.chunks(4)).enumerate();
        let columns: Vec<_> =
            pixels.filter(|(_, (before, after))| before != after).map(|(index, _)| index % 320).collect();
        let [first, last] = [columns.iter().min(), columns.iter().max()].map(|column| *column.unwrap() as f32);
        assert!((first - drawn_left).abs() < 5.0 && (last - right).abs() < 5.0, "x-ray {xray}: {first} to {last}");
    }
}

#[test]
fn clips_are_chosen_and_scrubbed_without_dirtying_the_scene() {
    let (mut editor, root, folder) = editor_with_rig();
    let animation = op!(editor, "get", "entity": root)["components"]["animation"].take();
    assert_eq!((&animation["playing"], &animation["looping"]), (&json!(false), &json!(true)));
    op!(editor, "save", "path": folder.path().join("level.scene.ron"));
    let (text, depth) = (editor.text(), editor.undo_depth());

    let reply = op!(editor, "preview", "entity": root, "time": 0.5, "advance": 1.25);
    assert_eq!(
        (&reply["clip"], &reply["time"], &reply["clips"][1]["name"]),
        (&animation["clip"], &json!(0.75), &json!("Swell"))
    );
    assert_near(reach(&mut editor, &root), [2.75, 0.5, 0.5]);
    op!(editor, "preview", "entity": root, "clip": "swell", "time": 1);
    assert_eq!((click(&mut editor, 2.7), click(&mut editor, 2.0)), (vec![], vec!["Body".to_owned()]));
    assert_eq!(
        (editor.text(), editor.undo_depth(), op!(editor, "status")["dirty"].take()),
        (text, depth, json!(false))
    );

    assert!(editor.error(json!({"op": "preview", "entity": root, "clip": "Dance"})).contains("Slide, Swell"));
    assert!(editor.error(json!({"op": "preview", "entity": "Body"})).contains("no animation"));
    assert_eq!(op!(editor, "preview", "entity": root, "rest": true)["time"], Value::Null);
    assert_near(reach(&mut editor, &root), [0.5; 3]);
}

#[test]
fn duplicates_run_their_previews_by_themselves() {
    let (mut editor, root, _folder) = editor_with_rig();
    let copy = op!(editor, "duplicate", "entities": [root])["roots"][0].take();
    let session = &mut editor.editor().session;
    let id = session.scene().find(copy.as_str().unwrap().parse().unwrap()).unwrap();
    session.preview_clip(id, Preview::Run(true)).unwrap();
    session.update(0.5);
    assert!(session.is_animating());
    assert_near(reach(&mut editor, &copy), [2.0, 0.5, 0.5]);
    assert_near(reach(&mut editor, &root), [0.5; 3]);
}

#[test]
fn an_edit_never_saves_a_previewed_pose() {
    let (mut editor, root, _folder) = editor_with_rig();
    editor.cube("Sword", [0.0, 2.0, 0.0]);
    op!(editor, "preview", "entity": root, "time": 1);
    op!(editor, "reparent", "entities": ["Sword"], "parent": "Bone");
    assert_near(editor.vector("Sword", "position"), [0.0, 2.0, 0.0]);

    op!(editor, "preview", "entity": root, "time": 1);
    op!(editor, "view", "gizmo": true);
    op!(editor, "select", "entities": ["Bone"]);
    let handle: Vec2 = serde_json::from_value(op!(editor, "gizmo")["handles"]["y"]["at"].take()).unwrap();
    for (action, at) in [("down", handle), ("move", handle - Vec2::Y * 20.0), ("up", handle - Vec2::Y * 20.0)] {
        editor.pointer(action, at, &[]);
    }
    assert_near(editor.vector("Bone", "position"), [0.0; 3]);
    assert_eq!(op!(editor, "preview", "entity": root)["time"], Value::Null);
}

#[test]
fn each_edit_that_reads_world_matrices_gives_the_same_during_a_preview() {
    let (mut editor, root, folder) = editor_with_rig();
    op!(editor, "create", "name": "Sword", "kind": "cube", "parent": "Bone", "position": [0, 4, 0]);
    op!(editor, "create", "name": "Eye", "kind": "camera", "parent": "Sword");
    op!(editor, "create", "name": "Table", "kind": "cube", "position": [0, 1, 0], "scale": [2, 1, 2]);
    let exported = folder.path().join("exported.glb");
    let command = |name: &str| json!({"op": "command", "name": name});
    for lines in [
        vec![json!({"op": "copy"}), json!({"op": "paste"})],
        vec![json!({"op": "cut"}), json!({"op": "paste"})],
        vec![json!({"op": "duplicate"})],
        vec![json!({"op": "reparent", "parent": null})],
        vec![json!({"op": "group", "entities": ["Sword", "Table"]})],
        vec![json!({"op": "ungroup", "entities": ["Bone"]})],
        vec![json!({"op": "delete", "entities": ["Bone"], "policy": "reparent_children"})],
        vec![json!({"op": "settle"})],
        vec![command("drop_to_floor")],
        vec![command("align_camera_to_view")],
        vec![json!({"op": "save", "path": exported}), json!({"op": "import", "path": exported})],
    ] {
        let [at_rest, previewed] = [false, true].map(|is_previewed| {
            let depth = editor.undo_depth();
            op!(editor, "select", "entities": ["Sword"]);
            if is_previewed {
                op!(editor, "preview", "entity": root, "time": 1);
            }
            for line in lines.iter() {
                editor.ok(line.clone());
            }
            let scene = editor.editor().session.scene();
            let transforms = Vec::from_iter(scene.entities().map(|id| scene.transform(id)));
            assert!(editor.undo_depth() > depth, "{lines:?} changed nothing");
            op!(editor, "history", "position": depth);
            op!(editor, "preview", "entity": root, "rest": true);
            transforms
        });
        assert_eq!(at_rest, previewed, "{lines:?}");
    }
}

#[test]
fn a_bent_model_under_a_stretched_parent_drops_and_settles_onto_the_floor() {
    let (mut editor, root, _folder) = editor_with_rig();
    op!(editor, "create", "name": "Floor", "kind": "cube", "position": [0, -0.5, 0], "scale": [40, 1, 40]);
    op!(editor, "create", "name": "Shelf", "position": [0, 4, 0], "scale": [1, 2, 0.5]);
    op!(editor, "reparent", "entities": [root], "parent": "Shelf", "keep_world": false);
    op!(editor, "set", "entities": [root], "field": "rotation", "value": [25, 10, 20]);
    op!(editor, "set", "entities": ["Bone"], "field": "position.y", "value": 0.7);
    op!(editor, "select", "entities": [root]);
    for command in ["drop_to_floor", "settle"] {
        op!(editor, "command", "name": command);
        let lowest = op!(editor, "bounds", "entity": root)["min"][1].as_f64().unwrap();
        assert!(lowest.abs() < 0.01, "{command} left it at {lowest}");
        op!(editor, "undo");
    }
}
