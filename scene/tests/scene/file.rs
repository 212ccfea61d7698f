//! The scene file, as people and their tools really treat it.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::{AssetId, Primitive, Source};
use maquette_scene::components::{Camera, Collider, MeshRenderer, PointLight, RigidBody, Shape};
use maquette_scene::file::{self, Document, FileError, Progress};
use maquette_scene::{Component, EntityId, EntityRef, Place, Registry, Scene, SceneRead, Transform};
use serde::{Deserialize, Serialize};

/// Every later release must open this file as it is.
const VERSION_1: &str = include_str!("../fixtures/version1.scene.ron");
const PATH: &str = "/game/levels/room.scene.ron";

fn open_with(text: &str, registry: Registry) -> Result<(Scene, Vec<String>), FileError> {
    let (document, warnings) = Document::parse(text, Path::new(PATH), &registry, &Progress::new())?;
    Ok((document.into_scene(&Arc::new(registry)).expect("what parses makes a scene"), warnings))
}

fn open(text: &str) -> (Scene, Vec<String>) {
    open_with(text, Registry::new()).unwrap()
}

fn text_of(scene: &Scene) -> String {
    Document::of(scene).to_text(Some(Path::new(PATH)), &Progress::new()).unwrap()
}

/// The fixture as this release writes it.
fn sample() -> String {
    text_of(&open(VERSION_1).0)
}

fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "{from}");
    text.replacen(from, to, 1)
}

fn named(scene: &Scene, name: &str) -> EntityId {
    scene.entities().find(|&id| scene.name(id) == name).unwrap()
}

fn props(count: usize) -> Scene {
    let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(5));
    for index in 0..count {
        let transform = Transform::at(Vec3::new(random.f32(), 1e-9 * random.f32(), -1e20 * random.f32()));
        let id = scene.create_at(Place::ROOT, &format!("Prop {index}"), transform).unwrap();
        scene.insert(id, MeshRenderer::default()).unwrap();
    }
    scene
}

#[test]
fn the_version_1_fixture_opens_with_all_its_values() {
    let (scene, warnings) = open(VERSION_1);
    assert_eq!((scene.len(), warnings), (12, vec![]));
    assert_eq!(scene.grid().rotation.y, 45.0);
    let (wall, lamp, crate_) = (named(&scene, "Wall"), named(&scene, "दीपक \"lamp\""), named(&scene, "Crate"));
    assert_eq!(scene.children(named(&scene, "Room")).collect::<Vec<_>>(), [wall, crate_]);
    assert_eq!(scene.transform(wall).rotation, Vec3::new(90.0, 30.0, 0.0));
    assert!(scene.flags(wall).locked && !scene.flags(lamp).active);
    assert_eq!(scene.get::<PointLight>(lamp).unwrap().range, 8.0);
    assert_eq!(scene.get::<RigidBody>(crate_).unwrap().material.restitution, 0.2);
    assert_eq!(scene.get::<Collider>(wall).unwrap().shape, Shape::Mesh { mesh: None });
    assert_eq!(scene.get::<Camera>(named(&scene, "Eye")).unwrap().aspect, Some(1.5));

    let renderer = scene.get::<MeshRenderer>(wall).unwrap();
    let source = Source::new(file::normalize(Path::new("/game/kit/wall.glb")), "mesh/Wall");
    assert_eq!(scene.assets().source(renderer.mesh), Some(&source));
    assert_eq!(scene.assets().material(renderer.material.unwrap()).unwrap().roughness, 0.9);
}

#[test]
fn the_version_1_fixture_holds_every_component_and_saves_to_the_same_bytes() {
    let (scene, _) = open(VERSION_1);
    // Those that start with an underscore came later, and have fixtures of their own.
    for kind in scene.registry().types().iter().filter(|kind| kind.name() != "foreign" && !kind.name().starts_with('_'))
    {
        assert!(scene.entities().any(|id| scene.component(id, kind.name()).is_some()), "no {}", kind.name());
    }
    assert_eq!(scene.get::<MeshRenderer>(named(&scene, "Map")).unwrap().mesh, Primitive::Torus.id());
    assert_eq!(text_of(&scene), VERSION_1.replace("\r\n", "\n"));
}

#[test]
fn the_fixture_of_layers_keeps_its_meaning_and_its_bytes() {
    let text = include_str!("../fixtures/layers.scene.ron").replace("\r\n", "\n");
    let (scene, warnings) = open(&text);
    assert!(warnings.is_empty());
    assert_eq!(Vec::from_iter(scene.layers()), ["Empty", "Lights", "Walls"]);
    assert_eq!(["Wall", "Lamp"].map(|name| scene.layer_of(named(&scene, name))), [Some("Walls"), Some("Lights")]);
    assert_eq!(text_of(&scene), text);
}

#[test]
fn the_fixture_of_material_extensions_lamp_shadows_and_a_games_data_keeps_its_meaning_and_its_bytes() {
    let text = include_str!("../fixtures/glaze.scene.ron");
    let (scene, _) = open(text);
    let vase = scene.get::<MeshRenderer>(named(&scene, "Vase")).unwrap();
    let glaze = scene.assets().material(vase.material.unwrap()).unwrap();
    assert_eq!([glaze.ior, glaze.transmission, glaze.clearcoat, glaze.sheen_roughness], [1.25, 0.75, 0.25, 0.375]);
    assert!(scene.get::<PointLight>(named(&scene, "Lamp")).unwrap().cast_shadows);
    assert_eq!(text_of(&scene), text);
}

#[test]
fn the_version_1_words_that_the_fixture_lacks_keep_their_meaning() {
    let names = ["cube", "sphere", "plane", "cylinder", "capsule", "cone", "torus", "icosphere"];
    for (number, name) in (1..).zip(names) {
        let (scene, _) = open(&edited(VERSION_1, "8000-8000-000000000007", &format!("8000-8000-{number:012}")));
        let mesh = scene.get::<MeshRenderer>(named(&scene, "Map")).unwrap().mesh;
        assert_eq!(Primitive::from_id(mesh).unwrap().name().to_lowercase(), name);
    }
    for mode in ["alpha_mode: opaque", "alpha_mode: blend"] {
        assert!(text_of(&open(&edited(VERSION_1, "alpha_mode: mask", mode)).0).contains(mode));
    }

    let homeless = r#"name: "Hip", foreign: [("point_light.hum", "50")]"#;
    let (mut scene, _) = open(&edited(VERSION_1, r#"name: "Hip""#, homeless));
    scene.insert(named(&scene, "Hip"), PointLight::default()).unwrap();
    assert!(text_of(&scene).contains(", hum: 50)"));
}

#[test]
fn conflicts_are_kept_with_their_unknown_fields_and_the_assets_that_only_they_name() {
    let (scene, _) = open(VERSION_1);
    let mass = &scene.conflict(2).unwrap().values[0];
    assert_eq!((mass.entity, mass.theirs.as_deref()), (Some(scene.uuid(named(&scene, "Crate"))), Some("30.0")));

    let text =
        edited(&edited(&sample(), "theirs: 30.0", "theirs: 30.0, by: [1]"), ", values:", ", urgent: true, values:");
    let text =
        edited(&text, "(9.0, 0.0, 0.0)", "(9.0, 0.0, 0.0), mesh: (mesh: \"b0000000-0000-4000-8000-000000000001\")");
    let (mut scene, _) = open(&text);
    assert_eq!(text_of(&scene), text);
    scene.destroy(named(&scene, "Wall")).unwrap();
    scene.assets_mut().collect();
    assert!(text_of(&scene).contains("wall.glb"));
    scene.remove_conflict(0);
    assert!(!text_of(&scene).contains("wall.glb"));
}

#[test]
fn a_plain_serde_reader_takes_the_file() {
    #[derive(Deserialize)]
    struct Level {
        version: u32,
        entities: Vec<Thing>,
    }
    #[derive(Deserialize)]
    struct Thing {
        name: String,
        mesh: Option<MeshRenderer>,
    }
    let level: Level = ron::from_str(&sample()).unwrap();
    assert_eq!((level.version, level.entities[2].name.as_str()), (1, "दीपक \"lamp\""));
    assert!(level.entities[1].mesh.unwrap().material.is_some());
}

#[test]
fn open_and_save_gives_the_same_bytes_and_moving_a_prop_changes_one_line() {
    let text = text_of(&props(200));
    let (mut scene, _) = open(&text);
    assert_eq!(text_of(&scene), text);

    scene.set_transform(named(&scene, "Prop 37"), Transform::at(Vec3::Y)).unwrap();
    let moved = text_of(&scene);
    assert_eq!(moved.lines().count(), text.lines().count());
    assert_eq!(moved.lines().zip(text.lines()).filter(|(new, old)| new != old).count(), 1);
}

#[test]
fn negative_zero_is_written_as_zero_but_not_inside_names() {
    let text = edited(&sample(), "\"Sun\", rotation: (-45.0, 30.0, 0.0)", "\"-0.0\", rotation: (-45.0, 30.0, -0.0)");
    let text = edited(&text, "offset: (0.0, 0.5, 0.0)", "offset: (-0.0, 0.5, -0.0)");
    assert_eq!(text_of(&open(&text).0), edited(&sample(), "\"Sun\"", "\"-0.0\""));
}

/// As `ron` writes it when it is told to name structs and is given no extensions.
fn with_every_name(text: &str) -> String {
    // A conflict's values are kept as they are spelled.
    let (text, conflicts) = text.split_at(text.find("conflicts: [").unwrap());
    let mut text = text.to_owned();
    for field in ["origin", "position", "half_extents"] {
        text = text.replace(&format!("{field}: ("), &format!("{field}: Vec3("));
    }
    for (field, name) in
        [("grid", "Grid"), ("surface", "Material"), ("point_light", "PointLight"), ("camera", "Camera")]
    {
        text = edited(&text, &format!("{field}: ("), &format!("{field}: {name}("));
    }
    let [room, wall, brick] = [
        "a0000000-0000-4000-8000-000000000001",
        "b0000000-0000-4000-8000-000000000001",
        "b0000000-0000-4000-8000-000000000003",
    ];
    text = edited(&text, &format!("parent: \"{room}\""), &format!("parent: Some(\"{room}\")"));
    text = edited(&text, "(90.0, 30.0, 0.0), scale: (", "Vec3 (90, 30, 0,), scale: Vec3(");
    text = edited(&text, "(path:", "Source(path:");
    text = edited(&text, "(color: (1.0, 0.8", "(color: Vec3(1.0, 0.8");
    let mesh = format!("(mesh: \"{wall}\", material: \"{brick}\")");
    edited(&text, &mesh, &format!("MeshRenderer(mesh: AssetId(\"{wall}\"), material: Some(AssetId(\"{brick}\")))"))
        + conflicts
}

#[test]
fn a_reformatted_or_commented_file_loads_like_a_clean_one() {
    let clean = sample();
    let mut lines: Vec<&str> = clean.lines().collect();
    let room = lines.iter().position(|line| line.contains("\"Room\"")).unwrap();
    lines.swap(room, room + 2);
    let variations = [
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        format!("// The first room\n/* (version: 9 /* nested */ */{clean}// no line break at the end"),
        clean.replace(", ", " ,\n\t/* ), */ ").replace(": ", " : // \"\n").replace("))", "),)"),
        clean.replace(", ", ",").replace(": ", ":").replace('\n', ""),
        clean.replace("(uuid", "Entity (uuid").replace("\n(", "\nScene(").replace(" \"a0000", " \"A0000"),
        clean
            .split_once('\n')
            .unwrap()
            .1
            .replace("aspect: 1.5", "aspect: Some(1.5)")
            .replace("(1.0, 0.0, -2.5)", "(1, 0, -25e-1)"),
        edited(&edited(&clean, "version: 1,", ""), "    ],\n", "], version: 1,"),
        edited(&edited(&clean, "../kit/", r"..\\kit\\"), "\"Room\"", "r#\"Room\"#, parent: None"),
        lines.join("\n"),
        with_every_name(&clean),
    ];
    for text in variations {
        let (scene, warnings) = open(&text);
        assert_eq!((text_of(&scene), warnings), (clean.clone(), vec![]), "{text}");
    }
}

#[test]
fn unknown_components_and_fields_and_a_missing_mesh_are_kept_with_a_warning_each() {
    let cube = MeshRenderer::default().mesh.to_string();
    let text = edited(&text_of(&props(50)), "mesh: (", "fog: Dense(at: [1, 2], note: \"a, b\"), mesh: (");
    let text =
        edited(&text, &format!("{cube}\", material: None"), "c0000000-0000-4000-8000-000000000001\", material: None");
    let text = edited(&text, &format!("{cube}\", material: None"), &format!("{cube}\", material: None, lod: 2"));

    let (mut scene, warnings) = open(&text);
    assert_eq!((scene.len(), warnings.len()), (50, 3), "{warnings:?}");
    for (warning, words) in warnings.iter().zip(["`fog` on \"Prop 0\"", "`mesh.lod` on \"Prop 1\"", "missing asset c0"])
    {
        assert!(warning.contains(words), "{warning}");
    }
    scene.set_name(named(&scene, "Prop 9"), "Renamed").unwrap();
    assert_eq!(text_of(&scene), edited(&text, "Prop 9\"", "Renamed\""));
}

#[test]
fn unknown_fields_outside_entities_and_deep_inside_components_are_kept() {
    let mut text = sample();
    for (from, to) in [
        ("45.0, 0.0)),\n", "45.0, 0.0), spacing: 2),\n\n    weather: Rain,\n"),
        ("\"mesh/Wall\"", "\"mesh/Wall\", hash: 7"),
        ("scale: (2.0, 2.0)", "scale: (2.0, 2.0), blur: true"),
        ("half_height: 0.6", "half_height: 0.6, taper: 0.1"),
    ] {
        text = edited(&text, from, to);
    }
    let (scene, warnings) = open(&text);
    assert_eq!((text_of(&scene), warnings.len()), (text, 5));
}

#[test]
fn an_unknown_field_outlives_its_component() {
    let (mut scene, _) = open(&edited(&sample(), "half_height: 0.6", "half_height: 0.6, taper: 0.1"));
    let collider = scene.remove::<Collider>(named(&scene, "Player")).unwrap();
    let (mut scene, _) = open(&text_of(&scene));
    scene.insert(named(&scene, "Player"), collider).unwrap();
    assert!(text_of(&scene).contains("half_height: 0.6, taper: 0.1"));
}

#[test]
fn a_games_component_and_its_asset_survive_an_editor_that_lacks_it() {
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Door {
        switch: Option<EntityRef>,
        creak: AssetId,
    }
    impl Component for Door {
        const NAME: &'static str = "door";
    }
    let mut registry = Registry::new();
    registry.register::<Door>().unwrap();
    let (mut scene, _) = open_with(VERSION_1, registry.clone()).unwrap();
    let door = Door { switch: Some(EntityRef(scene.uuid(named(&scene, "Sun")))), creak: AssetId::random() };
    scene.assets_mut().declare(door.creak, Source::new(file::normalize(Path::new("/game/creak.glb")), "clip/Creak"));
    scene.insert(named(&scene, "Wall"), door.clone()).unwrap();
    let text = text_of(&scene);

    let (mut plain, warnings) = open(&text);
    plain.assets_mut().collect();
    assert_eq!((text_of(&plain), warnings.len()), (text.clone(), 1));
    let (scene, _) = open_with(&text, registry).unwrap();
    assert_eq!(scene.get::<Door>(named(&scene, "Wall")), Some(&door));
}

#[test]
fn what_a_line_merge_leaves_behind_still_opens() {
    let text = sample();
    let line = |words: &str| text.lines().find(|line| line.contains(words)).unwrap();
    let merged = edited(&edited(&text, line("\"Room\""), ""), line("wall.glb"), &line("wall.glb").repeat(2));
    let (scene, warnings) = open(&merged);
    assert_eq!((scene.len(), scene.parent(named(&scene, "Crate"))), (11, None));
    assert!(warnings[0].contains("\"Wall\" and 1 more"), "{warnings:?}");
}

#[test]
fn bad_input_is_refused_with_file_place_and_cause() {
    let deep = format!("fog: {}{}, group:", "[".repeat(100_000), "]".repeat(100_000));
    let cases = [
        ("version: 1,", "version: 3, %%%", 3, "version 3 is newer"),
        ("version: 1,", "", 2, "no `version`"),
        ("(1.0, 0.0, -2.5)", "(1.0, NaN, -2.5)", 28, "finite"),
        ("(1.0, 0.0, -2.5)", "(1.0, 1e39, -2.5)", 28, "finite"),
        ("range: 8.0", "range: inf", 32, "range must be finite"),
        ("range: 8.0", "range: \"far\"", 32, "point_light"),
        ("range: 8.0", "range: 8,5", 32, "found `5`; a number's decimals follow a point"),
        ("range: 8.0", "far-off: 8.0", 32, "expected a name, found `far-off`"),
        ("(1.0, 0.0, -2.5)", "(1.0, 0.0, -2,5)", 28, "too many numbers"),
        ("roughness: 0.9", "roughness: 0,9", 23, "decimals follow a point"),
        ("roughness: 0.9", "roughness: NaN", 23, "roughness"),
        (
            "000000000007",
            "000000000001",
            40,
            "duplicate UUID a0000000-0000-4000-8000-000000000001: the entity on line 28",
        ),
        ("000000000007", "7", 40, "not a UUID"),
        ("\"Room\"", "\"Room\", parent: \"a0000000-0000-4000-8000-000000000003\"", 28, "cycle"),
        ("\"Sun\"", "\"Sun\", parent: \"a0000000-0000-4000-8000-000000000007\"", 40, "cycle"),
        ("\"Sun\"", "\"\"", 40, "invalid name"),
        ("\"Sun\"", "\"Sun\", name: \"Moon\"", 40, "`name` is given twice"),
        ("\"Player\"", "\"Player\", rigid_body: ()", 36, "can't have both"),
        ("../kit/wall.glb", "https://example.invalid/wall.glb", 10, "never fetched"),
        ("entities: [\n", "entities: [\n<<<<<<< HEAD\n", 28, "conflict marker"),
        ("field: \"rigid_body.mass\"", "field: \"a\", field: \"b\"", 65, "given twice"),
        ("group:", &deep, 28, "nest more than"),
        ("    ],\n)", "    ],\n))", 69, "expected the end of the file"),
    ];
    for (from, to, line, words) in cases {
        let message = open_with(&edited(VERSION_1, from, to), Registry::new()).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{PATH}:{line}:")) && message.contains(words), "{words}: {message}");
    }
}

#[test]
fn lines_may_end_in_a_bare_carriage_return_but_a_comment_does_not() {
    let text = VERSION_1.replace('\n', "\r");
    assert_eq!(text_of(&open(&text).0), VERSION_1);
    let message = open_with(&format!("// A note.\r{text}"), Registry::new()).unwrap_err().to_string();
    assert!(message.contains("bare CR"), "{message}");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for (length, _) in VERSION_1.trim_end().char_indices().step_by(3) {
        assert!(open_with(&VERSION_1[..length], Registry::new()).is_err(), "cut at {length}");
    }
}

#[test]
fn whatever_a_mangled_file_loads_as_is_saved_as_valid_ron_and_loads_again_the_same() {
    let seed = edited(VERSION_1, "range: 8.0)", "range: 8.0, hum: [Low, 'x']), fog: {\"a\": (1, r\"b\")}");
    let pieces =
        ["(", ")", "[", "]", "{", "\"", "'", "\\", ",", ":", "/*", "//", "\n", "r#", "é", "-", "e9", ".", "x: 1, "];
    let (mut random, mut loaded) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..2500 {
        let mut text = seed.clone();
        for _ in 0..random.usize(1..3) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..3));
            text.replace_range(start..end, if random.bool() { random.choice(pieces).unwrap() } else { "" });
        }
        let Ok((scene, _)) = open_with(&text, Registry::new()) else { continue };
        let saved = text_of(&scene);
        ron::from_str::<serde::de::IgnoredAny>(&saved).unwrap_or_else(|error| panic!("{error}\n{saved}"));
        assert_eq!(text_of(&open(&saved).0), saved, "{text}");
        loaded += 1;
    }
    assert!(loaded > 200, "only {loaded} loaded");
}

#[test]
fn a_chain_of_any_depth_saves_and_loads() {
    let mut scene = Scene::new();
    (0..30_000)
        .fold(Place::ROOT, |place, _| Place::under(scene.create_at(place, "Link", Transform::IDENTITY).unwrap()));
    let (scene, _) = open(&text_of(&scene));
    assert_eq!(scene.ancestors(scene.entities().last().unwrap()).count(), 29_999);
}

#[test]
fn a_project_folder_can_move() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("clone/levels")).unwrap();
    let path = folder.path().join("clone/levels/room.scene.ron");
    fs::write(&path, VERSION_1).unwrap();
    let scene = file::load(&path, &Arc::default(), &Progress::new()).unwrap().scene;
    let mesh = scene.get::<MeshRenderer>(named(&scene, "Wall")).unwrap().mesh;
    assert_eq!(scene.assets().source(mesh).unwrap().path, folder.path().join("clone/kit/wall.glb"));

    file::save(&scene, &folder.path().join("copy.scene.ron")).unwrap();
    assert!(fs::read_to_string(folder.path().join("copy.scene.ron")).unwrap().contains("\"clone/kit/wall.glb\""));
}

#[test]
fn loading_runs_on_another_thread_reports_progress_and_can_be_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("props.scene.ron");
    let fingerprint = file::save(&props(20), &path).unwrap();
    let (registry, progress) = (Arc::default(), Progress::new());
    let load = || std::thread::scope(|scope| scope.spawn(|| file::load(&path, &registry, &progress)).join().unwrap());
    assert_eq!((load().unwrap().fingerprint, progress.fraction()), (fingerprint, 1.0));
    progress.cancel();
    assert!(matches!(load(), Err(FileError::Cancelled)));
}

#[test]
fn files_that_are_not_scenes_get_a_message_that_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("odd.scene.ron");
    let message = |path: &Path| file::load(path, &Arc::default(), &Progress::new()).unwrap_err().to_string();
    assert!(message(&path).contains("can't read") && message(folder.path()).contains("not an ordinary file"));
    let cases: [(&[u8], &str); 8] = [
        (b"version https://git-lfs.github.com/spec/v1\r\noid sha256:4d7a\r\nsize 12\r\n", "Git LFS pointer and not"),
        (b"version https://git-lfs.github.com/spec/v1\n<<<<<<< HEAD\noid sha256:4d7a\n", "LFS pointer with conflict"),
        (
            b"(version: 1, grid: (origin: (\n<<<<<<< HEAD\n1,\n=======\n2,\n>>>>>>> b\n0, 0)))",
            ":2:1: this is a conflict",
        ),
        (b"(version: 1, conflicts: [(values: [(entity: Some(\"x\"))])])", "UUID"),
        (b"", "cut short"),
        (b"{\"version\": 1}", "not a Maquette scene"),
        (b"\xFF\xFE(\0", "UTF-16"),
        (b"(\n  caf\xE9", ":2:6: the text is not UTF-8"),
    ];
    for (bytes, words) in cases {
        fs::write(&path, bytes).unwrap();
        assert!(message(&path).contains(words), "{}", message(&path));
    }
}

#[test]
fn a_file_changed_by_someone_else_is_not_overwritten_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("props.scene.ron");
    let ours = file::save(&props(2), &path).unwrap();
    fs::write(&path, "theirs").unwrap();
    assert!(matches!(file::save_text("new", &path, Some(ours)), Err(FileError::ChangedOnDisk { .. })));
    assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");

    fs::remove_file(&path).unwrap();
    file::save_text("new", &path, Some(ours)).expect("a deleted file holds nobody's work");
}

#[test]
fn a_change_that_comes_while_a_save_is_waiting_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("props.scene.ron");
    let ours = file::save(&props(2), &path).unwrap();
    let intrude = |_| fs::write(&path, "theirs").unwrap();
    let saved = Document::of(&props(3)).save(&path, Some(ours), &Progress::new(), intrude);
    assert!(matches!(saved, Err(FileError::ChangedOnDisk { .. })));
    assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
