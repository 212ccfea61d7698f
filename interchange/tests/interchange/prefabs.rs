//! Scene and model files as prefabs, while those files change, move and go missing.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Material, Source};
use maquette_interchange::{FileRequest, Formats, Opened, Progress, faults, write};
use maquette_scene::components::{Animation, MeshRenderer, SensorSwitch, Skeleton};
use maquette_scene::{EntityId, EntityRef, Place, Row, Scene, SceneRead, Subtrees, Transform};
use serde_json::json;

use crate::support::*;

fn place(scene: &mut Scene, path: &Path) -> EntityId {
    let (prefab, warnings) = Formats::new().load_prefab(scene, path, &Progress::new()).unwrap();
    assert_eq!(warnings, []);
    scene.instantiate(prefab.id(), Place::ROOT, Transform::IDENTITY).unwrap()
}

fn override_with(scene: &mut Scene, member: EntityId, path: &str, value: &str) {
    let (root, key) = (scene.instance_of(member).unwrap(), scene.member_key(member).unwrap());
    let mut patch = scene.patch_to_edit(root, &key);
    Arc::make_mut(&mut patch).fields.insert(path.into(), value.into());
    scene.set_patch(root, &key, patch).unwrap();
}

/// Reads again whatever has changed, as the editor does, and gives the warnings.
fn follow(opened: &mut Opened) -> String {
    let request = FileRequest::again(&opened.scene, opened.watcher.changed(opened.scene.assets()));
    let files = Formats::new().load_files(&request, &Progress::new()).unwrap();
    let warnings = files.put_into(&mut opened.scene, &mut opened.watcher);
    opened.scene.assets_mut().collect();
    warnings.iter().map(ToString::to_string).collect()
}

fn outline(scene: &Scene) -> String {
    Vec::from_iter(scene.entities().map(|id| ".".repeat(scene.ancestors(id).count()) + scene.name(id))).join(" ")
}

/// A model whose nodes each have a name, a parent among them, and a mesh of that name and some width.
fn model(nodes: &[(&str, Option<usize>, f32)]) -> Vec<u8> {
    let mut file = Gltf::new();
    for (index, (name, _, width)) in nodes.iter().enumerate() {
        let positions = file.floats("VEC3", &TRIANGLE.map(|number| number * width));
        let mesh = file.add("meshes", json!({"name": name, "primitives": [{"attributes": {"POSITION": positions}}]}));
        let children = Vec::from_iter((0..nodes.len()).filter(|&child| nodes[child].1 == Some(index)));
        file.add("nodes", json!({"name": name, "mesh": mesh, "children": children, "translation": [index, 0, 0]}));
    }
    file.glb()
}

#[test]
fn a_models_nodes_keep_their_overrides_children_and_referrers_through_exports_whether_the_level_is_open_or_not() {
    let folder = Folder::new();
    let door = folder.put("door.glb", model(&[("Frame", None, 1.0), ("Leaf", Some(0), 2.0), ("Knob", Some(1), 3.0)]));
    let mut scene = Scene::new();
    place(&mut scene, &door);
    let [frame, leaf, knob] = ["Frame", "Leaf", "Knob"].map(|name| named(&scene, name));
    override_with(&mut scene, leaf, "locked", "true");
    scene.create_at(Place::under(knob), "Key", Transform::IDENTITY).unwrap();
    let (lever, mut switch) = (scene.create("Lever").unwrap(), SensorSwitch::default());
    switch.target = Some(EntityRef(scene.uuid(frame)));
    scene.insert(lever, switch).unwrap();
    let mut live = folder.through("level.scene.ron", &scene);
    let id = named(&live.scene, "Leaf");

    // Two nodes are renamed, one is edited and given another parent, and one is new.
    let nodes = [("Hinge", None, 9.0), ("Jamb", None, 1.0), ("Panel", Some(0), 2.0), ("Knob", Some(1), 4.0)];
    folder.put("door.glb", model(&nodes));
    assert_eq!(follow(&mut live), "");
    assert_eq!(named(&live.scene, "Panel"), id);
    let closed = open(&folder.path("level.scene.ron"));
    let saved_again = folder.through("again.scene.ron", &live.scene);
    for Opened { scene, warnings, .. } in [live, closed, saved_again] {
        assert_eq!(outline(&scene), "door .Hinge ..Panel .Jamb ..Knob ...Key Lever");
        assert_eq!((widths(&scene), warnings), (vec![9.0, 2.0, 1.0, 4.0], vec![]));
        let panel = named(&scene, "Panel");
        assert!(scene.flags(panel).locked && scene.transform(panel).position == Vec3::X * 2.0);
        let target = scene.get::<SensorSwitch>(named(&scene, "Lever")).unwrap().target.unwrap();
        assert_eq!(scene.find(target.0), Some(named(&scene, "Jamb")));
    }
}

#[test]
fn a_removed_nodes_override_does_not_pass_to_its_twin_and_is_reported() {
    let folder = Folder::new();
    let mut scene = Scene::new();
    place(&mut scene, &folder.put("plate.glb", model(&[("Left", None, 1.0), ("Right", None, 1.0)])));
    let right = named(&scene, "Right");
    override_with(&mut scene, right, "locked", "true");
    let mut opened = folder.through("level.scene.ron", &scene);
    folder.put("plate.glb", model(&[("Left", None, 1.0)]));
    follow(&mut opened);
    assert!(!opened.scene.flags(named(&opened.scene, "Left")).locked);
    assert_mentions(&faults(&opened.scene)[0], &["locked", "\"Right\"", "orphaned"]);
}

#[test]
fn an_override_stays_with_its_node_or_is_orphaned_when_namesakes_come_go_or_change_order() {
    let crates = |places: &[i32]| {
        let mut file = Gltf::new();
        let positions = file.floats("VEC3", &TRIANGLE);
        let mesh = file.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        for x in places {
            file.add("nodes", json!({"name": "Crate", "mesh": mesh, "translation": [x, 0, 0]}));
        }
        file.glb()
    };
    for after in [&[3, 5][..], &[5, 1, 3], &[0, 1, 3, 5], &[1, 5], &[1, 4, 5]] {
        let folder = Folder::new();
        let mut scene = Scene::new();
        place(&mut scene, &folder.put("crates.glb", crates(&[1, 3, 5])));
        let middle = scene.entities().find(|&id| scene.transform(id).position.x == 3.0).unwrap();
        override_with(&mut scene, middle, "locked", "true");
        let mut live = folder.through("level.scene.ron", &scene);
        folder.put("crates.glb", crates(after));
        follow(&mut live);
        for Opened { scene, .. } in [live, open(&folder.path("level.scene.ron"))] {
            let locked = scene.entities().filter(|&id| scene.flags(id).locked);
            let places = Vec::from_iter(locked.map(|id| scene.transform(id).position.x));
            assert_eq!(places, if after.contains(&3) { vec![3.0] } else { vec![] }, "{after:?}");
            assert_eq!(faults(&scene).is_empty(), after.contains(&3), "{after:?}");
        }
    }
}

#[test]
fn a_plain_entity_with_a_member_s_uuid_is_reported() {
    let folder = Folder::new();
    let mut scene = Scene::new();
    let root = place(&mut scene, &folder.put("plate.glb", model(&[("Left", None, 1.0), ("Right", None, 1.0)])));
    let right = named(&scene, "Right");
    let mut double = Subtrees::new();
    double.push(Row::with_uuid(scene.uuid(right), "Double")).unwrap();
    // A game may destroy a member.
    scene.destroy(right).unwrap();
    assert_eq!(faults(&scene), []);

    scene.restore(&double).unwrap();
    let opened = folder.through("level.scene.ron", &scene);
    let [fault] = &faults(&opened.scene)[..] else { panic!("there is not one fault") };
    assert_mentions(fault, &["\"Right\"", "plain entity"]);
    assert_eq!(fault.entity, scene.uuid(root));
}

#[test]
fn a_node_that_is_renamed_and_edited_at_once_is_known_by_its_place_or_as_the_only_mesh() {
    let frame = ("Frame", None, 1.0);
    // The leaf stands at x = 1, as does whatever comes second.
    let cases = [
        (vec![("Leaf", None, 2.0)], vec![("Panel", None, 3.0)], true),
        (vec![frame, ("Leaf", None, 2.0)], vec![frame, ("Panel", None, 3.0)], true),
        (vec![frame, ("Leaf", None, 2.0)], vec![frame, ("Panel", Some(0), 3.0)], false),
        (vec![("Leaf", None, 2.0), frame], vec![("Panel", None, 3.0), frame], false),
    ];
    for (before, after, is_the_same) in cases {
        let folder = Folder::new();
        let mut scene = Scene::new();
        place(&mut scene, &folder.put("door.glb", model(&before)));
        let leaf = named(&scene, "Leaf");
        override_with(&mut scene, leaf, "locked", "true");
        let mut live = folder.through("level.scene.ron", &scene);
        folder.put("door.glb", model(&after));
        follow(&mut live);
        for Opened { scene, .. } in [live, open(&folder.path("level.scene.ron"))] {
            assert_eq!(scene.flags(named(&scene, "Panel")).locked, is_the_same, "{before:?} to {after:?}");
            assert_eq!(faults(&scene).is_empty(), is_the_same);
        }
    }
}

#[test]
fn each_instance_of_a_rigged_model_binds_its_own_bones_and_gains_those_of_a_new_export() {
    let folder = Folder::new();
    let path = folder.put("hero.glb", Gltf::triangle().glb());
    let mut scene = Scene::new();
    place(&mut scene, &path);
    place(&mut scene, &path);
    let mut opened = folder.through("level.scene.ron", &scene);
    folder.put("hero.glb", Gltf::everything().glb());
    follow(&mut opened);
    let scene = &opened.scene;
    for root in scene.roots() {
        let animation = scene.get::<Animation>(root).unwrap();
        assert!(scene.assets().clip(animation.clip.unwrap()).is_some());
        let skeleton = scene.subtree(root).find_map(|id| scene.get::<Skeleton>(id)).unwrap();
        assert!(!skeleton.joints.is_empty());
        for binding in skeleton.joints.iter().chain(&animation.targets) {
            assert_eq!(scene.instance_of(scene.find(binding.entity.0).unwrap()), Some(root));
        }
    }
}

/// `level` has an instance of `props/lamp`, which has one of a model and a material of its own.
fn nested(folder: &Folder) -> Opened {
    let mut lamp = Scene::new();
    place(&mut lamp, &folder.put("props/post.glb", model(&[("Post", None, 2.0)])));
    let (shade, paint) = (lamp.create("Shade").unwrap(), AssetId::random());
    lamp.assets_mut().insert(paint, "Paint", None, Material { metallic: 0.25, ..Material::default() });
    lamp.insert(shade, MeshRenderer::default().with_material(paint)).unwrap();
    write(&lamp, &folder.path("props/lamp.scene.ron")).unwrap();
    let mut level = Scene::new();
    place(&mut level, &folder.path("props/lamp.scene.ron"));
    let post = named(&level, "Post");
    override_with(&mut level, post, "position", "(0.0, 3.0, 0.0)");
    level.create_at(Place::under(post), "Sign", Transform::IDENTITY).unwrap();
    folder.through("level.scene.ron", &level)
}

fn paint(scene: &Scene) -> f32 {
    let renderer = scene.get::<MeshRenderer>(named(scene, "Shade")).unwrap();
    scene.assets().material(renderer.material.unwrap()).unwrap().metallic
}

#[test]
fn a_level_opens_expanded_follows_every_file_below_it_and_exports_what_it_shows() {
    let folder = Folder::new();
    let mut opened = nested(&folder);
    assert_eq!(outline(&opened.scene), "lamp .post ..Post ...Sign .Shade");
    assert_eq!((paint(&opened.scene), opened.warnings.len(), faults(&opened.scene)), (0.25, 0, vec![]));
    let text = fs::read_to_string(folder.path("level.scene.ron")).unwrap();
    assert!(!text.contains("Paint") && !text.contains(".glb"), "{text}");

    let lamp = fs::read_to_string(folder.path("props/lamp.scene.ron")).unwrap();
    folder.put("props/lamp.scene.ron", lamp.replace("metallic: 0.25", "metallic: 1.0"));
    folder.put("props/post.glb", model(&[("Pole", None, 2.0), ("Foot", None, 3.0)]));
    assert_eq!(follow(&mut opened), "");
    assert_eq!(
        (outline(&opened.scene).as_str(), paint(&opened.scene)),
        ("lamp .post ..Pole ...Sign ..Foot .Shade", 1.0)
    );
    for name in ["out.glb", "out.luth"] {
        let exported = folder.through(name, &opened.scene).scene;
        assert_eq!(exported.transform(named(&exported, "Pole")).position.y, 3.0, "{name}");
    }
}

#[test]
fn a_missing_unreadable_or_newer_prefab_is_a_placeholder_that_loses_nothing_and_one_relink_mends_it() {
    let folder = Folder::new();
    nested(&folder);
    let (level, lamp) = (folder.path("level.scene.ron"), folder.path("props/lamp.scene.ron"));
    let saved = fs::read_to_string(&level).unwrap();
    fs::rename(folder.path("props"), folder.path("moved")).unwrap();
    for (contents, cause) in
        [(None, "can't read"), (Some("(version: 1, entities: ["), "cut short"), (Some("(version: 99)"), "newer")]
    {
        if let Some(contents) = contents {
            folder.put("props/lamp.scene.ron", contents);
        }
        let Opened { scene, warnings, .. } = open(&level);
        assert_eq!((outline(&scene).as_str(), widths(&scene)), ("lamp .Sign", vec![0.5]));
        assert_mentions(warnings.concat(), &["lamp.scene.ron", cause]);
        assert_mentions(&faults(&scene)[0], &["the prefab", "lamp.scene.ron is missing"]);
        assert_mentions(write(&scene, &folder.path("out.glb")).unwrap().concat(), &["lamp.scene.ron is missing"]);
        write(&scene, &level).unwrap();
        assert_eq!(fs::read_to_string(&level).unwrap(), saved);
    }

    let Opened { mut scene, mut watcher, .. } = open(&level);
    let prefab = scene.declare_prefab(&lamp);
    scene.assets_mut().declare(prefab, Source::new(folder.path("moved/lamp.scene.ron"), "prefab"));
    let files = Formats::new().load_files(&FileRequest::missing(&scene), &Progress::new()).unwrap();
    assert_eq!(files.put_into(&mut scene, &mut watcher), []);
    assert_eq!(outline(&scene), "lamp .post ..Post ...Sign .Shade");
}

#[test]
fn a_cycle_made_by_hand_is_reported_on_load() {
    let folder = Folder::new();
    for (name, other) in [("a", "b"), ("b", "a")] {
        let (asset, entity) = (AssetId::random(), AssetId::random());
        let text = format!(
            r#"(version: 2, assets: {{"{asset}": (path: "{other}.scene.ron", item: "prefab")}},
                entities: [(uuid: "{entity}", _prefab: (source: "{asset}"))])"#
        );
        folder.put(&format!("{name}.scene.ron"), text);
    }
    let opened = open(&folder.path("a.scene.ron"));
    assert_mentions(opened.warnings.concat(), &["cycle", "a.scene.ron > b.scene.ron"]);
    assert_eq!(opened.scene.len(), 1);
    let refusal = Formats::new().load_prefab(&mut Scene::new(), &folder.path("a.scene.ron"), &Progress::new());
    assert_mentions(refusal.unwrap_err(), &["cycle"]);
}
