//! Instances in the file, and prefabs that can't be expanded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use maquette_assets::AssetId;
use maquette_scene::components::{MeshRenderer, PointLight, Proxy};
use maquette_scene::file::{Document, Progress};
use maquette_scene::prefab::{Link, Patch, Prefab};
use maquette_scene::{
    Component, ComponentValue, Place, Registry, Row, Scene, SceneError, SceneRead, Subtrees, Transform, Uuid,
};
use serde::{Deserialize, Serialize};

const LEVEL: &str = include_str!("../fixtures/version2.scene.ron");
const TORCH: &str = include_str!("../fixtures/version2-torch.scene.ron");

fn path(name: &str) -> PathBuf {
    maquette_scene::file::normalize(&Path::new("/game").join(name))
}

fn parse(text: &str, registry: &Registry) -> Document {
    let (document, warnings) = Document::parse(text, &path("level.scene.ron"), registry, &Progress::new()).unwrap();
    assert_eq!(warnings, [""; 0]);
    document
}

fn text_of(scene: &Scene) -> String {
    Document::of(scene).to_text(Some(&path("level.scene.ron")), &Progress::new()).unwrap()
}

fn outline(scene: &Scene) -> String {
    Vec::from_iter(scene.entities().map(|id| ".".repeat(scene.ancestors(id).count()) + scene.name(id))).join(" ")
}

fn level(registry: &Arc<Registry>) -> Scene {
    let mut scene = parse(LEVEL, registry).into_scene(registry).unwrap();
    scene.set_prefab(&path("version2-torch.scene.ron"), parse(TORCH, registry)).unwrap();
    scene
}

#[test]
fn the_second_version_opens_whole_and_saves_the_same_with_its_prefab_and_without() {
    let registry = Arc::default();
    let missing = parse(LEVEL, &registry).into_scene(&registry).unwrap();
    assert_eq!(outline(&missing), "Torch Blue torch .Smoke");
    assert!(missing.roots().all(|id| missing.get::<MeshRenderer>(id).unwrap().mesh == AssetId::PLACEHOLDER_MESH));
    assert_eq!(text_of(&missing), LEVEL);

    let scene = level(&registry);
    assert_eq!(outline(&scene), "Torch .Flame .Bracket Blue torch .Flame ..Smoke");
    assert_eq!(text_of(&scene), LEVEL);
    let [plain, blue] = Vec::from_iter(scene.roots())[..] else { panic!("there are two roots") };
    assert!(scene.has::<MeshRenderer>(plain) && !scene.has::<MeshRenderer>(blue) && scene.has::<Proxy>(blue));
    let flame = scene.first_child(Some(blue)).unwrap();
    let key = Uuid::parse_str("c0000000-0000-4000-8000-000000000002").unwrap();
    assert_eq!(scene.uuid(flame), Uuid::new_v5(&scene.uuid(blue), key.as_bytes()));
    let light = scene.get::<PointLight>(flame).unwrap();
    assert_eq!((light.color, light.range, scene.transform(flame).position.y), (Vec3::Z, 5.0, 2.0));
    let orphans = Vec::from_iter(scene.overrides(blue).into_iter().filter(|found| found.is_orphaned));
    assert_eq!((orphans.len(), &*orphans[0].name), (1, "Gone"));
}

#[test]
fn a_lamps_shadows_are_only_written_when_on_and_can_be_overridden_either_way() {
    let off = ComponentValue::new(PointLight::default()).unwrap();
    let mut light = PointLight::default();
    light.cast_shadows = true;
    let on = ComponentValue::new(light).unwrap();
    assert_eq!(off.to_ron().unwrap(), "(color: (1.0, 1.0, 1.0), intensity: 30.0, range: 15.0)");
    assert_eq!(on.to_ron().unwrap(), "(color: (1.0, 1.0, 1.0), intensity: 30.0, range: 15.0, cast_shadows: true)");
    assert_eq!(off.to_json()["cast_shadows"], false);

    for (before, after, text) in [(&off, &on, "true"), (&on, &off, "false")] {
        let mut patch = Patch::default();
        patch.note_component(Some(before), after, &Registry::new()).unwrap();
        assert_eq!(Vec::from_iter(patch.fields), [("point_light.cast_shadows".to_owned(), text.to_owned())]);
    }
}

#[test]
fn a_games_own_prefab_component_is_left_alone_and_its_file_stays_at_version_one() {
    #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
    struct Own {
        source: String,
    }
    impl Component for Own {
        const NAME: &'static str = "prefab";
    }
    let mut registry = Registry::new();
    registry.register::<Own>().unwrap();
    let registry = Arc::new(registry);
    let mut scene = Scene::with_registry(Arc::clone(&registry));
    let id = scene.create("Spawner").unwrap();
    scene.insert(id, Own { source: "orc".into() }).unwrap();
    let text = text_of(&scene);
    assert!(text.contains("version: 1,") && text.contains(r#", prefab: (source: "orc")"#), "{text}");
    assert!(!parse(&text, &registry).into_scene(&registry).unwrap().has_instances());
}

#[test]
fn a_member_that_a_game_carries_off_is_saved_where_it_went() {
    let registry = Arc::default();
    let mut scene = level(&registry);
    let flame = scene.first_child(scene.first_child(None)).unwrap();
    scene.set_parent(flame, None).unwrap();
    let mut reopened = parse(&text_of(&scene), &registry).into_scene(&registry).unwrap();
    reopened.set_prefab(&path("version2-torch.scene.ron"), parse(TORCH, &registry)).unwrap();
    assert_eq!(outline(&reopened), "Torch .Bracket Blue torch .Flame ..Smoke Flame");
}

/// Prefabs of which each has `count` instances of the next, and a scene with an instance of the first.
fn chain(length: usize, count: usize, is_ring: bool) -> (Scene, Vec<SceneError>) {
    let mut scene = Scene::new();
    let paths = Vec::from_iter((0..length).map(|index| path(&format!("{index}.scene.ron"))));
    let ids = Vec::from_iter(paths.iter().map(|path| scene.declare_prefab(path)));
    scene.instantiate(ids[0], Place::ROOT, Transform::IDENTITY).unwrap();
    let mut prefabs = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let mut entities = Subtrees::new();
        entities.push(Row::new("Part")).unwrap();
        for _ in (0..count).filter(|_| is_ring || index + 1 < length) {
            let row = entities.push(Row::new("Inner").under(Some(0))).unwrap();
            entities.insert(row, Link::new(ids[(index + 1) % length]).into());
        }
        prefabs.push((ids[index], Some(Prefab::new(path, entities))));
    }
    let refusals = scene.set_prefabs(prefabs);
    (scene, refusals)
}

#[test]
fn nesting_may_be_deep_but_neither_circular_nor_past_the_limit() {
    let (deep, refusals) = chain(150, 1, false);
    assert_eq!((deep.len(), refusals), (150, Vec::new()));

    let (ring, refusals) = chain(3, 1, true);
    assert_eq!(ring.len(), 1);
    assert!((0..3).all(|index| refusals[0].to_string().contains(&format!("{index}.scene.ron > "))), "{refusals:?}");

    let (huge, refusals) = chain(30, 10, false);
    assert_eq!(huge.len(), 1);
    assert!(refusals[0].to_string().contains(".scene.ron would expand past the limit"), "{refusals:?}");
}

#[test]
fn thousands_of_instances_expand_in_order_on_several_threads() {
    let registry = Arc::default();
    let mut scene = level(&registry);
    let prefab = scene.prefab_of(scene.first_child(None).unwrap()).unwrap();
    let mut record = Subtrees::new();
    for _ in 0..12_000 {
        let row = record.push(Row::new("Torch")).unwrap();
        record.insert(row, Link::new(prefab).into());
    }
    for root in scene.restore(&record).unwrap() {
        assert!(scene.children(root).map(|id| scene.name(id)).eq(["Flame", "Bracket"]));
        assert!(scene.children(root).all(|id| scene.instance_of(id) == Some(root)));
    }
}

#[test]
fn members_that_follow_together_let_go_of_just_the_assets_that_they_had() {
    let path = Path::new("crate.scene.ron");
    let [first, second, own] = [(); 3].map(|()| AssetId::random());
    let mut prefab = Scene::new();
    let body = prefab.create("Body").unwrap();
    prefab.insert(body, MeshRenderer::new(first)).unwrap();
    let mut level = Scene::new();
    let id = level.set_prefab(path, Document::of(&prefab)).unwrap();
    let roots = [(); 5].map(|()| level.instantiate(id, Place::ROOT, Transform::IDENTITY).unwrap());
    // As a running game might.
    level.insert(roots[1], MeshRenderer::new(own)).unwrap();
    level.remove_named(roots[2], "mesh").unwrap();
    level.destroy(roots[0]).unwrap();

    prefab.insert(body, MeshRenderer::new(second)).unwrap();
    level.set_prefab(path, Document::of(&prefab)).unwrap();
    for &root in &roots[1..] {
        assert_eq!(level.get::<MeshRenderer>(root).unwrap().mesh, second);
        assert_eq!(Vec::from_iter(level.used_assets()), [second]);
        level.destroy(root).unwrap();
    }
    assert_eq!(level.used_assets().count(), 0);
}
