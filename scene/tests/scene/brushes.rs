//! Brushes in the file, and the meshes and colliders that they imply.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3, dvec3};
use maquette_assets::{AssetId, Mesh};
use maquette_scene::brush::{BrushSolid, FaceId};
use maquette_scene::components::{Brush, Collider, MeshRenderer, Shape};
use maquette_scene::file::{Document, Progress};
use maquette_scene::{Change, EntityId, Place, Registry, Scene, SceneRead, Transform};

/// Every later release must open this file as it is.
const FIXTURE: &str = include_str!("../fixtures/brushes.scene.ron");
const PATH: &str = "/game/levels/room.scene.ron";

fn open(text: &str) -> (Scene, Vec<String>) {
    let (document, warnings) = Document::parse(text, Path::new(PATH), &Registry::new(), &Progress::new()).unwrap();
    (document.into_scene(&Arc::default()).unwrap(), warnings)
}

fn text_of(scene: &Scene) -> String {
    Document::of(scene).to_text(Some(Path::new(PATH)), &Progress::new()).unwrap()
}

fn add_box(scene: &mut Scene, place: Place, min: DVec3, max: DVec3) -> EntityId {
    let (transform, brush) = Brush::placed(BrushSolid::cuboid(min, max, AssetId::GRID_MATERIAL).unwrap());
    let id = scene.create_at(place, "Box", transform).unwrap();
    scene.insert(id, brush).unwrap();
    id
}

fn mesh_of(scene: &Scene, id: EntityId) -> &Mesh {
    scene.assets().mesh(scene.get::<MeshRenderer>(id).unwrap().mesh).unwrap()
}

fn derived_meshes(scene: &mut Scene) -> usize {
    scene.assets_mut().collect();
    scene.assets().ids().filter(|id| id.is_derived()).count()
}

#[test]
fn the_fixture_opens_with_its_meshes_and_colliders_and_saves_to_the_same_bytes() {
    let (scene, warnings) = open(FIXTURE);
    assert_eq!((warnings, text_of(&scene)), (vec![], FIXTURE.replace("\r\n", "\n")));
    let [wall, ramp] = Vec::from_iter(scene.roots())[..] else { panic!("it has two entities") };

    let mesh = mesh_of(&scene, wall);
    assert_eq!((mesh.triangle_count(), mesh.parts.len(), mesh.bounds().max), (12, 2, Vec3::new(4.0, 3.0, 0.25)));
    assert_eq!(scene.get::<Collider>(wall).unwrap().shape, Shape::Box { half_extents: Vec3::new(2.0, 1.5, 0.125) });
    assert!((scene.brush_in_world(ramp).unwrap().volume() - 6.0).abs() < 1e-9);
    assert!(scene.has::<MeshRenderer>(ramp) && !scene.has::<Collider>(ramp));
}

#[test]
fn a_damaged_brush_is_kept_as_its_text_and_the_rest_loads() {
    let top = r#""3": (plane: (0.0, 1.0, 0.0, 3.0)), "#;
    let damages = [
        "",
        r#""3": (plane: (0.0, 1.0, 0.0, -3.0)), "#,
        r#""3": (plane: (0.0, 0.0, 0.0, 3.0)), "#,
        r#""3": (plane: (0.0, 1.0, 0.0, NaN)), "#,
        r#""3": (plane: "up"), "#,
        r#""2": (plane: (0.0, 1.0, 0.0, 3.0)), "#,
        r#""top": (plane: (0.0, 1.0, 0.0, 3.0)), "#,
        r#""3": (plane: (0.0, 1.0, 0.0, 3.0), from_a_later_release: 1), "#,
    ];
    for damage in damages {
        let text = FIXTURE.replace("\r\n", "\n").replace(top, damage);
        let (scene, warnings) = open(&text);
        assert_eq!(warnings, ["damaged brush on \"Wall\"; it is kept as it is, and not drawn"], "{damage}");
        assert_eq!(Vec::from_iter(scene.roots().map(|id| scene.has::<MeshRenderer>(id))), [false, true]);
        assert_eq!(text_of(&scene), text);
    }
}

#[test]
fn what_a_brush_implies_is_found_by_type_and_by_nothing_else() {
    let mut scene = Scene::new();
    assert_eq!(scene.assets().textures().count(), 0);
    let id = add_box(&mut scene, Place::ROOT, DVec3::ZERO, DVec3::ONE);
    scene.propagate();
    assert_eq!(Vec::from_iter(scene.assets().textures().map(|(id, _)| id)), [AssetId::GRID_TEXTURE]);
    let mut found = Vec::new();
    scene.for_each::<MeshRenderer>(|id, _| found.push(id));
    assert_eq!(found, [id]);
    assert_eq!(Vec::from_iter(scene.components(id).map(|value| value.name())), ["_brush"]);
    assert!(scene.component(id, "mesh").is_none() && scene.remove::<MeshRenderer>(id).is_none());
    assert!(scene.insert(id, MeshRenderer::default()).is_err() && scene.update::<Collider>(id, |_| {}).is_err());

    // A collider of its own takes the place of the implied one.
    scene.insert(id, Collider::default()).unwrap();
    let mut colliders = Vec::new();
    scene.for_each::<Collider>(|_, &collider| colliders.push(collider));
    assert_eq!(colliders, [Collider::default()]);

    scene.remove::<Brush>(id);
    assert!(!scene.has::<MeshRenderer>(id));
    assert_eq!(derived_meshes(&mut scene), 0);
}

#[test]
fn equal_brushes_share_a_mesh_and_a_drag_costs_one_brush_and_leaves_nothing_behind() {
    let mut scene = Scene::new();
    let corners = (0..300).map(|index| dvec3(f64::from(index) * 2.0, 0.0, 0.0));
    let ids = Vec::from_iter(corners.map(|min| add_box(&mut scene, Place::ROOT, min, min + 1.0)));
    scene.take_changes();
    assert_eq!(derived_meshes(&mut scene), 1);

    for _ in 0..50 {
        let pulled = |brush: &mut Brush| *brush = brush.with_solid(brush.solid().move_face(FaceId(3), 0.1).unwrap());
        scene.update(ids[7], pulled).unwrap();
        assert_eq!(scene.take_changes().entries(), [(ids[7].slot(), Change::COMPONENTS)]);
        assert_eq!(derived_meshes(&mut scene), 2);
    }
    assert!((mesh_of(&scene, ids[7]).bounds().max.y - 6.0).abs() < 1e-5);
}

#[test]
fn a_locked_texture_goes_along_and_an_unlocked_one_stays_in_the_world() {
    let mut scene = Scene::new();
    let group = scene.create_at(Place::ROOT, "Group", Transform::IDENTITY).unwrap();
    let [locked, unlocked] = [(); 2].map(|()| add_box(&mut scene, Place::under(group), DVec3::ZERO, DVec3::ONE));
    scene.update::<Brush>(unlocked, |brush| brush.texture_lock = false).unwrap();
    scene.propagate();
    let before = mesh_of(&scene, locked).uvs[0].clone();
    assert_eq!(mesh_of(&scene, unlocked).uvs[0], before);

    scene.set_transform(group, Transform::at(Vec3::X * 0.25)).unwrap();
    scene.propagate();
    assert_eq!(mesh_of(&scene, locked).uvs[0], before);
    let mesh = mesh_of(&scene, unlocked);
    for vertex in (0..mesh.positions.len()).filter(|&vertex| mesh.normals[vertex] == Vec3::Y) {
        assert_eq!(mesh.uvs[0][vertex].x, mesh.positions[vertex].x + 0.25);
    }
}

#[test]
fn a_fork_has_the_meshes_and_changes_them_apart_from_its_original() {
    let mut scene = Scene::new();
    let id = add_box(&mut scene, Place::ROOT, DVec3::ZERO, DVec3::ONE);
    let mut fork = scene.fork();
    fork.insert(id, Brush::default()).unwrap();
    fork.propagate();
    fork.assets_mut().collect();
    scene.assets_mut().collect();
    assert_eq!([&scene, &fork].map(|scene| mesh_of(scene, id).bounds().max.x), [1.0, 0.5]);
}
