//! Our own exports, opened and imported.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use maquette_assets::{AssetId, AssetKind, Material, Primitive};
use maquette_interchange::{Formats, Opened, Progress, faults, write};
use maquette_scene::brush::{BrushShape, BrushSolid};
use maquette_scene::components::*;
use maquette_scene::file::Document;
use maquette_scene::{Component, ComponentValue, EntityRef, Flags, Grid, Place, Registry, Scene, SceneRead, Transform};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Lever {
    opens: Option<EntityRef>,
    icon: Option<AssetId>,
    force: f32,
}

impl Component for Lever {
    const NAME: &'static str = "lever";
}

fn game() -> Arc<Registry> {
    let mut registry = Registry::new();
    registry.register::<Lever>().unwrap();
    registry.into()
}

/// A level with some of everything.
pub fn level(folder: &Folder) -> Scene {
    let text = format!(
        r#"(version: 1, layers: {{"Empty": ()}}, weather: Rain(3), entities: [
            (uuid: "{}", name: "Fog", fog: (density: 0.5), point_light: (color: (4.0, 2.0, 1.0), flicker: 2))])"#,
        id(1)
    );
    let path = folder.put("start.scene.ron", text);
    let mut scene = maquette_interchange::open(&path, &game(), &Progress::new()).unwrap().scene;
    scene.set_grid(Grid::new(Vec3::X, Vec3::Y * 30.0)).unwrap();
    import(&mut scene, &folder.put("hero.glb", Gltf::everything().glb()));
    import(
        &mut scene,
        &folder.put("poster.glb", Gltf::textured(&data_uri(&picture([1; 4], image::ImageFormat::Png))).glb()),
    );
    import(&mut scene, &folder.put("kit.glb", kit(&[("Hull", 2.0), ("Rock", 3.0)])));
    scene.update::<Animation>(named(&scene, "hero"), |animation| animation.speed = -2.0).unwrap();
    let [gold, unseen] = [AssetId::random(), AssetId::random()];
    scene.assets_mut().insert(gold, "Gold", None, Material { metallic: 1.0, ..Material::default() });
    scene.assets_mut().insert(unseen, "Unseen", None, Material { roughness: 0.25, ..Material::default() });

    let turned = Transform::at(Vec3::splat(0.1))
        .with_rotation(Vec3::new(370.0, 135.0, -20.5))
        .with_scale(Vec3::new(-1.0, 2.0, 0.3));
    let room = scene.create_at(Place::ROOT, "Room", turned).unwrap();
    scene.set_flags(room, Flags::DEFAULT.with_group(true).with_locked(true)).unwrap();
    scene.insert(room, Layer::new("Walls")).unwrap();
    let mut add = |name: &str| scene.create_at(Place::under(room), name, Transform::at(Vec3::Y)).unwrap();
    let [wall, ramp, fence, door, lever, sun] = ["Wall", "Ramp", "Fence", "Door", "Lever", "Sun"].map(&mut add);

    let solid =
        |shape: BrushShape, material| shape.solids(DVec3::ZERO, DVec3::new(4.1, 3.0, 0.7), material).unwrap().remove(0);
    let brush = |solid: BrushSolid| Brush::placed(solid).1;
    scene.insert(wall, brush(solid(BrushShape::Box, AssetId::GRID_MATERIAL))).unwrap();
    scene.insert(ramp, brush(solid(BrushShape::Wedge, gold))).unwrap();
    scene.update::<Brush>(ramp, |brush| brush.texture_lock = false).unwrap();
    scene.insert(fence, brush(solid(BrushShape::CYLINDER, unseen))).unwrap();
    scene.update::<Brush>(fence, |brush| brush.drawn = false).unwrap();

    // One mesh is left as a collider's alone, and the poster's image as a component's.
    let mut collider = Collider::default();
    collider.shape = Shape::Hull { mesh: Some(scene.remove::<MeshRenderer>(named(&scene, "Hull")).unwrap().mesh) };
    let is_icon = |id: &AssetId| {
        let is_texture = scene.assets().get(*id).is_some_and(|asset| asset.kind() == AssetKind::Texture);
        is_texture && scene.assets().source(*id).is_some_and(|source| source.path.ends_with("poster.glb"))
    };
    let icon = scene.assets().ids().find(is_icon);
    scene.destroy(named(&scene, "poster")).unwrap();
    scene.update::<MeshRenderer>(named(&scene, "Rock"), |renderer| renderer.material = Some(gold)).unwrap();

    scene.insert(door, MeshRenderer::new(Primitive::Sphere.id()).with_material(gold)).unwrap();
    scene.insert(door, collider).unwrap();
    scene.insert(door, RigidBody::default()).unwrap();
    scene.insert(door, Properties::from_iter([("key", "red")])).unwrap();
    scene.insert(lever, MeshRenderer::default()).unwrap();
    scene.insert(lever, Lever { opens: Some(EntityRef(scene.uuid(door))), icon, force: 0.1 }).unwrap();
    scene.insert(lever, Properties::default()).unwrap();
    let health = ComponentValue::game("game::Health", serde_json::json!({"hp": 10, "guard": scene.uuid(sun)}));
    scene.insert_value(door, &health.unwrap()).unwrap();
    scene.set_flags(lever, Flags::DEFAULT.with_active(false)).unwrap();
    let mut light = DirectionalLight::default();
    light.shadow_distance = 33.0;
    scene.insert(sun, light).unwrap();
    let mut spot = SpotLight::default();
    spot.cast_shadows = true;
    scene.insert(sun, spot).unwrap();
    scene.insert(sun, Camera::default()).unwrap();
    scene.propagate();
    scene
}

/// The scene's file, but for where its assets are.
fn saved(scene: &Scene) -> String {
    let mut document = Document::of(scene);
    document.assets.sources_mut().clear();
    document.to_text(None, &Progress::new()).unwrap()
}

fn export(scene: &Scene, folder: &Folder, name: &str) -> std::path::PathBuf {
    assert_eq!(write(scene, &folder.path(name)).unwrap(), [""; 0]);
    folder.path(name)
}

#[test]
fn an_export_opens_as_the_scene_that_it_was_however_often() {
    let folder = Folder::new();
    let mut scene = level(&folder);
    let original = saved(&scene);
    for name in ["a.glb", "b.gltf", "b.gltf", "a.glb"] {
        let path = export(&scene, &folder, name);
        let opened = maquette_interchange::open(&path, &game(), &Progress::new()).unwrap();
        assert_eq!(opened.warnings.len(), 2, "{:?}", opened.warnings);
        assert_mentions(opened.warnings.concat(), &["`fog`", "`point_light.flicker`"]);
        scene = opened.scene;
        assert_eq!(saved(&scene), original);
        assert_eq!(scene.assets().missing().count(), 0);
    }
    // What only the export holds is found again from a scene file.
    let again = folder.through("level.scene.ron", &scene).scene;
    assert_eq!((saved(&again), again.assets().missing().count()), (original, 0));
    assert_eq!(material(&again, "Rock").metallic, 1.0);
    assert!(again.assets().material(mesh(&again, "Rock").parts[0].material.unwrap()).unwrap().roughness == 1.0);
}

#[test]
fn a_games_component_lasts_through_a_program_that_does_not_know_it() {
    let folder = Folder::new();
    let scene = level(&folder);
    let plain = open(&export(&scene, &folder, "a.glb")).scene;
    let back = maquette_interchange::open(&export(&plain, &folder, "b.glb"), &game(), &Progress::new()).unwrap().scene;
    assert_eq!(saved(&back), saved(&scene));
    assert!(back.assets().texture(back.get::<Lever>(named(&back, "Lever")).unwrap().icon.unwrap()).is_some());
}

#[test]
fn copies_of_an_export_have_uuids_of_their_own_and_refer_within_themselves() {
    let folder = Folder::new();
    let mut scene = level(&folder);
    let (path, count) = (export(&scene, &folder, "level.glb"), scene.len());
    let before = faults(&scene).len();
    let (formats, progress) = (Formats::new(), Progress::new());
    let model = formats.load_model_for(&path, scene.registry(), &progress).unwrap();
    let (prefab, _) = formats.load_prefab(&mut scene, &path, &progress).unwrap();
    for _ in 0..2 {
        let entities = model.instantiate(scene.assets_mut());
        scene.restore(&entities).unwrap();
        scene.instantiate(prefab.id(), Place::ROOT, Transform::IDENTITY).unwrap();
    }
    scene.propagate();
    assert_eq!(BTreeSet::from_iter(scene.entities().map(|id| scene.uuid(id))).len(), 5 * count + 4);
    assert_eq!(faults(&scene).len(), 5 * before);

    let mut levers = 0;
    scene.for_each::<Lever>(|id, lever| {
        assert_eq!(scene.parent(scene.find(lever.opens.unwrap().0).unwrap()), scene.parent(id));
        assert!(scene.assets().texture(lever.icon.unwrap()).is_some());
        // A model's meshes follow its file, though this one was a primitive.
        let is_from_file = scene.assets().source(scene.get::<MeshRenderer>(id).unwrap().mesh).is_some();
        levers += usize::from(is_from_file);
    });
    assert_eq!(levers, 4);
}

#[test]
fn each_copy_of_an_animated_model_comes_back_with_its_own_clips_and_joints() {
    let (folder, mut scene) = (Folder::new(), Scene::new());
    let path = folder.put("hero.glb", Gltf::everything().glb());
    import(&mut scene, &path);
    import(&mut scene, &path);
    let Opened { scene, warnings, .. } = folder.through("level.glb", &scene);
    assert_eq!((warnings, scene.roots().count()), (vec![], 2));
    for root in scene.roots() {
        let animation = scene.get::<Animation>(root).unwrap();
        let skeleton = scene.subtree(root).find_map(|id| scene.get::<Skeleton>(id)).unwrap();
        assert_eq!((animation.clips.len(), animation.clip), (1, Some(animation.clips[0])));
        let bound = Vec::from_iter(animation.targets.iter().chain(&skeleton.joints));
        let is_within =
            |binding: &&Binding| scene.ancestors(scene.find(binding.entity.0).unwrap()).any(|id| id == root);
        assert!(bound.len() == 4 && bound.iter().all(is_within));
    }
}

#[test]
fn an_empty_scene_comes_back_empty() {
    assert!(Folder::new().through("out.glb", &Scene::new()).scene.is_empty());
}

#[test]
fn hundreds_of_brushes_come_back_in_order_and_without_the_nodes_of_their_colliders() {
    let mut scene = Scene::new();
    // Each brush is two nodes, so this one puts a brush and its collider on either side of any even number.
    scene.create_at(Place::ROOT, "Start", Transform::default()).unwrap();
    for index in 0..400 {
        let wall = scene.create_at(Place::ROOT, &format!("Wall {index}"), Transform::default()).unwrap();
        let corner = DVec3::new(1.0 + f64::from(index), 3.0, 0.5);
        let solid = BrushShape::Box.solids(DVec3::ZERO, corner, AssetId::GRID_MATERIAL).unwrap().remove(0);
        scene.insert(wall, Brush::placed(solid).1).unwrap();
    }
    scene.propagate();
    assert_eq!(saved(&Folder::new().through("out.glb", &scene).scene), saved(&scene));
}
