//! What a `.luth` needs beside it: physics materials, collision meshes, and files that other exports have left.

use std::fs;

use glam::Vec3;
use maquette_assets::{AssetId, Material, Source};
use maquette_interchange::{Opened, faults};
use maquette_scene::components::{Collider, MeshRenderer, PhysicsMaterial, RigidBody, Shape};
use maquette_scene::{EntityId, Flags, Place, Scene, Transform, Uuid};
use serde_json::json;

use crate::support::*;

fn surface(scene: &Scene, name: &str) -> [f32; 3] {
    let PhysicsMaterial { friction, restitution, density, .. } =
        scene.get::<RigidBody>(named(scene, name)).unwrap().material;
    [friction, restitution, density]
}

#[test]
fn physics_materials_are_read_referred_to_while_unchanged_and_written_otherwise() {
    let folder = Folder::new();
    folder.put_asset(1, "game/assets/rubber.physmat", r#"{"friction": 0.9, "restitution": 0.75}"#);
    let body = |name, material| json!({"tag": name, "collider": {}, "rigidBody": {"materialUUID": id(material)}});
    let entities = json!([body("Ball", 1), body("Puck", 1), body("Sled", 2), body("Rock", 2)]);
    let opened = open(&folder.put("game/assets/a.luth", luth_text(&entities)));
    assert_eq!(opened.warnings, [""; 0]);
    let mut scene = folder.through("level.scene.ron", &opened.scene).scene;
    assert_eq!(["Ball", "Rock"].map(|name| surface(&scene, name)), [[0.9, 0.75, 1000.0], [0.5, 0.0, 1000.0]]);

    for name in ["Puck", "Sled"] {
        let ice = |body: &mut RigidBody| (body.material.friction, body.material.restitution) = (0.01, 0.0);
        scene.update(named(&scene, name), ice).unwrap();
    }
    for (name, files) in [("game/assets/b", 2), ("elsewhere/c", 4)] {
        let (written, warnings) = folder.export_luth(&format!("{name}.luth"), &scene);
        assert_eq!(warnings, [""; 0]);
        assert_eq!([0, 3].map(|index| &written[index]["rigidBody"]["materialUUID"]), [&json!(id(1)), &json!(id(2))]);
        assert_eq!(fs::read_dir(folder.path(&format!("{name}_assets"))).unwrap().count(), files);
        let back = open(&folder.path(&format!("{name}.luth"))).scene;
        for name in ["Ball", "Puck", "Sled", "Rock"] {
            assert_eq!(surface(&back, name), surface(&scene, name), "{name}");
        }
    }
}

fn add_mesh_collider(scene: &mut Scene, id: EntityId) {
    let mut collider = Collider::default();
    collider.shape = Shape::Mesh { mesh: None };
    scene.insert(id, collider).unwrap();
}

/// The triangle count, the far corner and the enclosed volume of an entity's collider.
fn collision_shape(scene: &Scene, name: &str) -> (usize, Vec3, f32) {
    let Shape::Mesh { mesh: Some(mesh) } = scene.get::<Collider>(named(scene, name)).unwrap().shape else { panic!() };
    let mesh = scene.assets().mesh(mesh).unwrap();
    let corners = mesh.triangles().map(|corners| corners.map(|corner| mesh.positions[corner as usize]));
    let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    (mesh.triangle_count(), mesh.bounds().max, volume.round())
}

#[test]
fn a_mesh_collider_on_a_group_is_written_as_one_mesh_of_all_that_it_draws() {
    let (folder, mut scene) = (Folder::new(), Scene::new());
    for name in ["Hut", "Copy"] {
        let hut = scene.create_at(Place::ROOT, name, Transform::at(Vec3::Z * scene.len() as f32)).unwrap();
        add_mesh_collider(&mut scene, hut);
        let [_, _, hidden, door] = [(0.0, 1.0), (3.0, -1.0), (6.0, 1.0), (9.0, 1.0)].map(|(x, scale)| {
            let transform = Transform::at(Vec3::X * x).with_scale(Vec3::new(scale, 1.0, 1.0));
            let wall = scene.create_at(Place::under(hut), "Wall", transform).unwrap();
            scene.insert(wall, MeshRenderer::default()).unwrap();
            wall
        });
        scene.set_flags(hidden, Flags::DEFAULT.with_active(false)).unwrap();
        scene.insert(door, Collider::default()).unwrap();
    }
    let Opened { scene: back, warnings, .. } = folder.through("a.luth", &scene);
    assert_eq!((warnings, faults(&back)), (vec![], vec![]));
    assert_eq!(["Hut", "Copy"].map(|name| collision_shape(&back, name)), [(24, Vec3::new(3.5, 0.5, 0.5), 2.0); 2]);
    assert_eq!(fs::read_dir(folder.path("a_assets")).unwrap().count(), 2, "the copies share a file and its .meta");
}

#[test]
fn a_collider_has_every_part_of_its_mesh_and_one_with_no_mesh_is_a_warning() {
    let mut model = Gltf::triangle();
    model.json["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}}]);
    let (folder, mut scene) = (Folder::new(), model.open().scene);
    let (prop, empty) = (named(&scene, "A"), scene.create("Empty").unwrap());
    [prop, empty].into_iter().for_each(|id| add_mesh_collider(&mut scene, id));
    let (written, warnings) = folder.export_luth("a.luth", &scene);
    assert!(matches!(&warnings[..], [only] if only.contains("\"Empty\" has a collider")), "{warnings:?}");
    assert_eq!(written[3]["collider"]["meshRef"]["modelUUID"], json!(Uuid::nil()));
    assert_eq!(collision_shape(&open(&folder.path("a.luth")).scene, "A").0, 2);
}

#[test]
fn an_export_shares_anothers_sidecar_only_if_it_is_the_same() {
    let (folder, mut scene, paint) = (Folder::new(), Scene::new(), AssetId::random());
    let block = scene.create("Block").unwrap();
    scene.insert(block, MeshRenderer::default().with_material(paint)).unwrap();
    let exports = [("a", 0.25), ("b", 0.25), ("c", 0.75), ("c", 1.0)];
    for (name, roughness) in exports {
        scene.assets_mut().insert(paint, "Paint", None, Material { roughness, ..Material::default() });
        folder.export_luth(&format!("assets/{name}.luth"), &scene);
    }
    let roughness = |name| material(&open(&folder.path(&format!("assets/{name}.luth"))).scene, "Block").roughness;
    assert_eq!(["a", "b", "c"].map(roughness), [0.25, 0.25, 1.0]);
    assert!(!folder.path("assets/b_assets").exists());
    assert_eq!(fs::read_dir(folder.path("assets/c_assets")).unwrap().count(), 2);
}

#[test]
fn a_missing_mesh_is_a_warning() {
    let (folder, mut scene, gone) = (Folder::new(), Scene::new(), AssetId::random());
    scene.assets_mut().declare(gone, Source::new("/kit/table.glb", "mesh/Top"));
    let table = scene.create("Table").unwrap();
    scene.insert(table, MeshRenderer::new(gone)).unwrap();
    assert_eq!(
        folder.export_luth("a.luth", &scene).1,
        ["the mesh \"Top\" in /kit/table.glb is missing, and was left out"]
    );
}
