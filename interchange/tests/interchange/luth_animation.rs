//! Luth's `animation` component, in and out.

use std::fs;

use glam::Vec3;
use maquette_interchange::{Opened, faults};
use maquette_scene::components::{Animation, Binding, PointLight, Skeleton};
use maquette_scene::{Place, Scene, SceneRead, Transform};
use serde_json::{Value, json};

use crate::support::*;

/// The mesh "A" is skinned to "Hip" and "Knee", and has the clips "Kick" and "Rig|Wave".
fn leg() -> Gltf {
    let mut file = Gltf::everything();
    let mut wave = file.json["animations"][0].clone();
    wave["name"] = "Rig|Wave".into();
    file.add("animations", wave);
    file
}

/// A Luth project with the leg as model 1 and its second clip extracted as 2, and a scene of these entities.
fn project(entities: &Value) -> (Folder, Opened) {
    let folder = Folder::new();
    folder.put_asset(1, "game/assets/leg.glb", leg().glb());
    folder.put_asset(2, "game/assets/leg_Animations/Rig_Wave.anim", "cooked");
    let opened = open(&folder.put("game/assets/a.luth", luth_text(entities)));
    (folder, opened)
}

/// An entity with this animation, and a child that draws the leg.
fn dancer(animation: Value) -> Value {
    json!([
        {"uuid": id(10), "tag": "Dancer", "animation": animation},
        {"uuid": id(11), "tag": "A", "parent": id(10), "meshRenderer": {"modelUUID": id(1), "isSkinned": true}},
    ])
}

fn animation<'a>(scene: &'a Scene, name: &str) -> &'a Animation {
    scene.get(named(scene, name)).unwrap()
}

fn clip_name<'a>(scene: &'a Scene, name: &str) -> Option<&'a str> {
    scene.assets().name(animation(scene, name).clip?)
}

/// Checks that the clips and the skin of the model on `root` each reach the entities with their nodes' names.
#[track_caller]
fn assert_is_rigged(scene: &Scene, root: &str) {
    let bound = |bindings: &[Binding]| -> Vec<String> {
        bindings.iter().map(|binding| scene.name(scene.find(binding.entity.0).unwrap()).to_owned()).collect()
    };
    assert_eq!(bound(&animation(scene, root).targets), ["A", "Knee"]);
    assert_eq!(bound(&scene.get::<Skeleton>(named(scene, "A")).unwrap().joints), ["Hip", "Knee"]);
    assert_eq!(scene.parent(named(scene, "Knee")), Some(named(scene, "Hip")));
    assert_eq!((mesh(scene, "A").joint_count(), faults(scene)), (2, vec![]));
}

#[test]
fn a_clip_is_found_by_its_extracted_file_or_by_its_index() {
    for (given, clip, looping) in [
        (json!({"clipUUID": id(2), "animationIndex": 0, "loopMode": 0, "loop": true}), Some("Rig|Wave"), false),
        (json!({"animationIndex": 0, "loop": false}), Some("Kick"), false),
        (json!({"animationIndex": 1, "loopMode": 2}), Some("Rig|Wave"), true),
        (json!({"animationIndex": -1}), None, true),
        (json!({"clipUUID": id(0)}), None, true),
    ] {
        let mut given = given;
        (given["modelUUID"], given["speed"], given["playing"]) = (id(1).into(), 2.0.into(), true.into());
        let (folder, opened) = project(&dancer(given.clone()));
        assert_eq!(opened.warnings, [""; 0]);
        let scene = folder.through("level.scene.ron", &opened.scene).scene;
        assert_is_rigged(&scene, "Dancer");
        assert_eq!(scene.transform(named(&scene, "Hip")).position, Vec3::Y);
        let read = animation(&scene, "Dancer");
        assert_eq!((clip_name(&scene, "Dancer"), read.looping, read.speed, read.playing), (clip, looping, 2.0, true));

        let (written, warnings) = folder.export_luth("game/assets/b.luth", &scene);
        assert_eq!((written.as_array().unwrap().len(), warnings), (2, vec![]), "the joints that we made stay here");
        for (key, value) in given.as_object().unwrap() {
            assert_eq!(&written[0]["animation"][key], value, "{key} of {given}");
        }
        assert_eq!(written[1]["meshRenderer"]["modelUUID"], id(1));
        assert_eq!(clip_name(&open(&folder.path("game/assets/b.luth")).scene, "Dancer"), clip);
    }
}

#[test]
fn another_clip_is_written_as_luth_knows_it() {
    let (folder, Opened { mut scene, .. }) = project(&dancer(json!({"modelUUID": id(1), "clipUUID": id(2)})));
    let root = named(&scene, "Dancer");
    let mut choose = |index: Option<usize>| {
        scene.update(root, |it: &mut Animation| it.clip = index.map(|index| it.clips[index])).unwrap();
        let written = &folder.export_luth("game/assets/b.luth", &scene).0[0]["animation"];
        assert_eq!(written["modelUUID"], id(1));
        [written["clipUUID"].clone(), written["animationIndex"].clone()]
    };
    assert_eq!(choose(Some(0)), [Value::Null, json!(0)]);
    assert_eq!(choose(None), [Value::Null, Value::Null]);
    assert_eq!(choose(Some(1)), [json!(id(2)), json!(1)]);
}

#[test]
fn the_files_own_bones_are_used_and_a_joint_that_is_built_upon_is_written() {
    let mut entities = dancer(json!({"modelUUID": id(1), "animationIndex": 0}));
    entities.as_array_mut().unwrap().push(json!({"uuid": id(12), "tag": "Hip", "parent": id(10), "bone": true}));
    let (folder, Opened { mut scene, .. }) = project(&entities);
    assert_is_rigged(&scene, "Dancer");
    assert_eq!((scene.len(), scene.uuid(named(&scene, "Hip")).to_string()), (4, id(12)));

    let lamp = scene.create_at(Place::under(named(&scene, "Knee")), "Lamp", Transform::IDENTITY).unwrap();
    scene.insert(lamp, PointLight::default()).unwrap();
    let back = folder.through("game/assets/b.luth", &scene).scene;
    assert_is_rigged(&back, "Dancer");
    assert_eq!((back.len(), back.parent(named(&back, "Lamp"))), (5, Some(named(&back, "Knee"))));
}

#[test]
fn an_animated_model_goes_whole_to_a_project_that_lacks_it() {
    let (folder, from_luth) = project(&dancer(json!({"modelUUID": id(1), "clipUUID": id(2)})));
    let mut imported = open(&folder.put("Dancer.glb", leg().glb())).scene;
    let root = named(&imported, "Dancer");
    imported.update(root, |it: &mut Animation| it.clip = Some(it.clips[1])).unwrap();
    // Deeper than Luth looks for an animation.
    let armature = imported.create_at(Place::under(root), "Armature", Transform::IDENTITY).unwrap();
    imported.set_parent(named(&imported, "A"), Some(armature)).unwrap();

    for (name, scene) in [("b/out.luth", &from_luth.scene), ("c/out.luth", &imported)] {
        let (written, _) = folder.export_luth(name, scene);
        let skinned = written.as_array().unwrap().iter().find(|entity| entity["tag"] == "A").unwrap();
        assert_eq!(skinned["meshRenderer"]["isSkinned"], true);
        assert_eq!(skinned["meshRenderer"]["modelUUID"], written[0]["animation"]["modelUUID"]);
        assert_eq!(skinned["animation"] == written[0]["animation"], name == "c/out.luth");

        let Opened { scene: back, warnings, .. } = open(&folder.path(name));
        assert_is_rigged(&back, "Dancer");
        assert_eq!((clip_name(&back, "Dancer"), back.len(), warnings), (Some("Rig|Wave"), scene.len(), vec![]));
        assert!(!back.has::<Animation>(named(&back, "A")));
    }
}

#[test]
fn a_model_or_clip_that_we_cannot_read_is_a_warning_and_keeps_its_reference() {
    for model in [1, 7] {
        let (folder, opened) = project(&dancer(json!({"modelUUID": id(model), "clipUUID": id(8)})));
        let Opened { mut scene, warnings, .. } = opened;
        assert_mentions(warnings.concat(), &[&id(if model == 1 { 8 } else { 7 })]);
        scene.update(named(&scene, "Dancer"), |it: &mut Animation| it.speed = 3.0).unwrap();
        let written = &folder.export_luth("game/assets/b.luth", &scene).0[0]["animation"];
        let expected = [json!(id(model)), json!(id(8)), json!(3.0)];
        assert_eq!(["modelUUID", "clipUUID", "speed"].map(|key| written[key].clone()), expected);
    }
}

#[test]
fn a_model_that_has_gone_is_a_warning_and_leaves_no_id_of_ours() {
    let folder = Folder::new();
    let scene = open(&folder.put("Dancer.glb", leg().glb())).scene;
    fs::remove_file(folder.path("Dancer.glb")).unwrap();
    let (written, warnings) = folder.export_luth("a.luth", &scene);
    assert_mentions(warnings.concat(), &["\"Dancer\" is written without the model", "\"A\" is written unskinned"]);
    assert_eq!(
        (&written[0]["animation"]["modelUUID"], &written[0]["animation"]["clipUUID"]),
        (&json!(id(0)), &Value::Null)
    );
}

/// Release 0.1.0 did not read the component, and kept it whole as residue.
#[test]
fn an_animation_that_a_saved_scene_holds_as_residue_is_still_written() {
    let kept = json!({"modelUUID": id(1), "clipUUID": id(2), "speed": 0.5, "loopMode": 2, "playing": true});
    let residue = json!({"file": {"animation": kept}}).to_string();
    let text =
        format!(r#"(version: 1, entities: [(uuid: "{}", residue: (format: "luth", data: {residue:?}))])"#, id(10));
    let folder = Folder::new();
    let scene = open(&folder.put("level.scene.ron", text)).scene;
    assert_eq!(folder.export_luth("a.luth", &scene).0[0]["animation"], kept);
}
