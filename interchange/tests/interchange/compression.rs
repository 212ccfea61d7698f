//! The compression extensions, on the output of their reference encoders.

use glam::{Vec3, Vec4};
use maquette_assets::Property;
use maquette_cache::Cache;
use maquette_interchange::{Formats, Progress};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{Scene, SceneRead};
use serde_json::json;

use crate::support::*;

pub const MESHOPT: &[u8] = include_bytes!("fixtures/meshopt.glb");
pub const DRACO: &[u8] = include_bytes!("fixtures/draco.glb");
pub const ETC1S: &[u8] = include_bytes!("fixtures/etc1s.ktx2");
pub const UASTC: &[u8] = include_bytes!("fixtures/uastc.ktx2");

#[test]
fn meshopt_and_draco_give_the_ramp_that_was_compressed() {
    for bytes in [MESHOPT, DRACO] {
        let opened = open_bytes("ramp.glb", bytes).unwrap();
        assert_eq!(opened.warnings, [""; 0]);
        let scene = &opened.scene;
        let (id, renderer) = scene.entities().find_map(|id| Some((id, scene.get::<MeshRenderer>(id)?))).unwrap();
        let mesh = scene.assets().mesh(renderer.mesh).unwrap();
        assert_eq!((mesh.positions.len(), mesh.triangle_count()), (25, 32));
        let facing = Vec3::new(-1.0, 0.0, 1.0).normalize();
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|index| scene.world(id).transform_point3(mesh.positions[index as usize]));
            assert!((b - a).cross(c - a).abs_diff_eq(facing * 2f32.sqrt(), 0.01));
            assert!(mesh.normals[triangle[0] as usize].abs_diff_eq(facing, 0.02));
            assert!(mesh.colors[triangle[0] as usize].abs_diff_eq(Vec4::new(a.x / 5.0, a.y / 5.0, 0.0, 1.0), 0.01));
        }
        let (_, clip) = scene.assets().clips().next().unwrap();
        let turn = clip.channels.iter().find(|channel| channel.property == Property::Rotation).unwrap();
        assert!(Vec4::from(*turn.values.last_chunk().unwrap()).abs_diff_eq(Vec4::new(0.0, 0.6, 0.0, 0.8), 0.01));
    }
}

#[test]
fn webp_and_basis_textures_are_decoded_and_exported_as_png() {
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let webp = picture(blue, image::ImageFormat::WebP);
    for (extension, bytes, top) in
        [("EXT_texture_webp", &webp[..], blue), ("KHR_texture_basisu", ETC1S, red), ("KHR_texture_basisu", UASTC, red)]
    {
        let mut file = Gltf::textured(&data_uri(bytes));
        file.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        file.json["extensionsRequired"] = json!([extension]);
        let scene = Folder::new().through("out.glb", &file.open().scene).scene;
        let image = &scene.assets().textures().next().unwrap().1.image;
        assert_eq!(image.encoded().unwrap().mime_type, "image/png");
        let ends = [image.pixels().first_chunk::<4>(), image.pixels().last_chunk()].map(|pixel| *pixel.unwrap());
        assert!(
            ends.as_flattened().iter().zip([top, blue].as_flattened()).all(|(a, b)| a.abs_diff(*b) < 16),
            "{ends:?}"
        );
    }
}

#[test]
fn an_image_that_the_cache_knows_gives_the_same_asset_and_a_changed_one_is_decoded() {
    let folder = Folder::new();
    let open_with = |color: [u8; 4]| {
        let path = folder.put("paint.png", picture(color, image::ImageFormat::Png));
        let cache = Cache::open(folder.path("cache"));
        let mut formats = Formats::new();
        formats.set_cache(cache.clone());
        let mut scene = Scene::new();
        let ids = formats.load_assets(&path, &Progress::new()).unwrap().add_to(scene.assets_mut());
        let image = &scene.assets().textures().next().unwrap().1.image;
        assert_eq!(image.pixels().first_chunk(), Some(&color));
        (ids, image.fingerprint(), cache.lookups().hits)
    };
    let [first, second, changed] = [[255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]].map(open_with);
    assert_eq!((&first.0, first.1), (&second.0, second.1));
    assert_eq!([first.2, second.2, changed.2], [0, 1, 0]);
}
