//! Importing glTF as it is specified, and as exporters write it.

use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat;
use maquette_assets::{AlphaMode, ColorSpace, Filter, Topology, Wrap};
use maquette_interchange::{InterchangeError, Model, Progress};
use maquette_scene::components::{Animation, Camera, Morph, Skeleton, SpotLight};
use maquette_scene::{Scene, SceneRead};
use serde_json::json;

use crate::support::*;

fn names(scene: &Scene) -> Vec<&str> {
    scene.entities().map(|id| scene.name(id)).collect()
}

#[test]
fn every_primitive_mode_becomes_points_lines_or_triangles() {
    for (mode, topology, expected) in [
        (0, Topology::Points, vec![0, 1, 2, 3]),
        (1, Topology::Lines, vec![0, 1, 2, 3]),
        (2, Topology::Lines, vec![0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, vec![0, 1, 1, 2, 2, 3]),
        (4, Topology::Triangles, vec![0, 1, 2]),
        (5, Topology::Triangles, vec![0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, vec![1, 2, 0, 2, 3, 0]),
    ] {
        let mut file = Gltf::new();
        let positions = file.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 2.0, 0.0, 0.0, 3.0, 1.0, 0.0]);
        file.show("A", json!({"attributes": {"POSITION": positions}, "mode": mode}));
        let scene = file.open().scene;
        let mesh = mesh(&scene, "A");
        let drawn: Vec<_> = mesh.indices.iter().map(|&index| mesh.positions[index as usize].x as u32).collect();
        assert_eq!((mesh.parts[0].topology, drawn), (topology, expected), "mode {mode}");
    }
}

#[test]
fn triangles_without_normals_are_shaded_flat() {
    let mut file = Gltf::new();
    let positions = file.floats("VEC3", &[&TRIANGLE[..], &[0.0, 0.0, 1.0]].concat());
    let indices = file.accessor("SCALAR", 5121, &[0u8, 1, 2, 0, 2, 3]);
    file.show("A", json!({"attributes": {"POSITION": positions}, "indices": indices}));
    assert_eq!(mesh(&file.open().scene, "A").normals, [[Vec3::Z; 3], [Vec3::X; 3]].concat());
}

#[test]
fn interleaved_quantised_and_sparse_accessors_give_their_values() {
    let mut file = Gltf::new();
    // Each vertex: a position as three shorts and padding, then two normalised signed shorts.
    let view = file.view::<i16>(&[1, 2, 3, 0, 32767, -32768, 4, 5, 6, 0, 0, 0, -7, 8, 9, 0, 0, 0]);
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    let positions =
        file.add("accessors", json!({"bufferView": view, "componentType": 5122, "type": "VEC3", "count": 3}));
    let uvs = json!({"bufferView": view, "byteOffset": 8, "componentType": 5122, "normalized": true, "type": "VEC2", "count": 3});
    let uvs = file.add("accessors", uvs);
    let (indices, values) = (file.view(&[2u8]), file.view(&[255u8, 0, 51]));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let colors = file.add(
        "accessors",
        json!({"componentType": 5121, "normalized": true, "type": "VEC3", "count": 3, "sparse": sparse}),
    );
    file.show("A", json!({"attributes": {"POSITION": positions, "TEXCOORD_1": uvs, "COLOR_0": colors}}));

    let scene = file.open().scene;
    let mesh = mesh(&scene, "A");
    assert_eq!(mesh.positions[2], Vec3::new(-7.0, 8.0, 9.0));
    assert_eq!((mesh.uvs[0].len(), mesh.uvs[1][0]), (0, Vec2::new(1.0, -1.0)));
    assert_eq!(mesh.colors, [Vec4::W, Vec4::W, Vec4::new(1.0, 0.0, 0.2, 1.0)]);
}

#[test]
fn parts_take_only_their_own_vertices_and_defaults_for_what_they_lack() {
    let mut file = Gltf::new();
    let (positions, colors) = (file.floats("VEC3", &TRIANGLE), file.floats("VEC3", &[0.5; 9]));
    let last = file.accessor("SCALAR", 5125, &[2u32]);
    let plain = json!({"attributes": {"POSITION": positions}, "indices": last, "mode": 0});
    let coloured = json!({"attributes": {"POSITION": positions, "COLOR_0": colors}, "indices": last, "mode": 0});
    file.add("meshes", json!({"name": "Dots", "primitives": [plain, coloured, plain]}));
    let scene = file.open().scene;
    let mesh = mesh(&scene, "Dots");
    assert_eq!((&mesh.positions[..], &mesh.indices[..]), (&[Vec3::Y; 3][..], &[0, 1, 2][..]));
    assert_eq!(mesh.colors.iter().map(|color| color.x).collect::<Vec<_>>(), [1.0, 0.5, 1.0]);
}

#[test]
fn a_mirroring_matrix_keeps_its_world_transform() {
    let mut file = Gltf::triangle();
    let matrix = [0.0, 2.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 5.0, 6.0, 7.0, 1.0];
    file.json["nodes"][0]["matrix"] = json!(matrix);
    let opened = file.open();
    let world = glam::Mat4::from(opened.scene.world(named(&opened.scene, "A")));
    assert!(world.abs_diff_eq(glam::Mat4::from_cols_array(&matrix), 1e-5), "{world}");
    assert!(opened.warnings.is_empty());
}

#[test]
fn the_default_scene_is_read_or_with_none_every_root() {
    let mut file = Gltf::new();
    file.json["nodes"] = json!([{"name": "Child"}, {"name": "B\n"}, {"name": "Top", "children": [3, 0]}, {}]);
    assert_eq!(names(&file.open().scene), ["model", "B", "Top", "Node 3", "Child"]);

    file.json["scenes"] = json!([{"nodes": [1]}, {"nodes": [0, 2, 2]}]);
    file.json["scene"] = json!(1.0);
    let opened = file.open();
    assert_eq!(names(&opened.scene), ["model", "Top", "Node 3", "Child"]);
    assert_mentions(opened.warnings.concat(), &["model.glb", "2 scenes"]);
}

#[test]
fn a_chain_of_a_hundred_thousand_nodes_goes_in_and_out() {
    const DEPTH: usize = 100_000;
    let nodes: String = (1..DEPTH).map(|child| format!(r#"{{"children":[{child}]}},"#)).collect();
    let text = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{nodes}{{"name":"End"}}]}}"#);
    let scene = Folder::new().through("out.glb", &open_bytes("deep.gltf", text).unwrap().scene).scene;
    assert_eq!(scene.ancestors(named(&scene, "End")).count(), DEPTH);
}

#[test]
fn gpu_instances_become_children() {
    let mut file = Gltf::triangle();
    let (places, scales) = (file.floats("VEC3", &TRIANGLE), file.floats("VEC3", &[2.0; 9]));
    file.json["nodes"][0]["translation"] = json!([0, 0, 5]);
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] =
        json!({"attributes": {"TRANSLATION": places, "SCALE": scales}});
    let scene = file.open().scene;
    assert_eq!(names(&scene), ["model", "A", "A 1", "A 2", "A 3"]);
    assert_eq!(
        scene.world(named(&scene, "A 3")).transform_point3(mesh(&scene, "A 3").positions[1]),
        Vec3::new(2.0, 1.0, 5.0)
    );
    assert_eq!(scene.component_types(named(&scene, "A")).count(), 0);
}

#[test]
fn materials_keep_their_factors_samplers_and_extensions() {
    let mut file = Gltf::textured(&data_uri(&picture([1, 2, 3, 4], ImageFormat::Png)));
    file.add("samplers", json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33071}));
    file.json["textures"][0]["sampler"] = 0.into();
    let moved =
        json!({"KHR_texture_transform": {"offset": [0.5, 0], "rotation": std::f32::consts::FRAC_PI_2, "texCoord": 1}});
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": moved}, "metallicFactor": 0.25},
        "normalTexture": {"index": 0, "scale": 2}, "alphaMode": "MASK", "doubleSided": true, "emissiveFactor": [1, 0, 0],
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 8}},
    });
    let imported = file.open().scene;
    for scene in [&imported, &Folder::new().through("out.glb", &imported).scene] {
        let material = material(scene, "A");
        assert_eq!((material.metallic, material.roughness, material.normal_scale), (0.25, 1.0, 2.0));
        assert_eq!((material.alpha_mode, material.emissive_strength), (AlphaMode::Mask, 8.0));
        assert!(material.unlit && material.double_sided);
        let slot = material.base_color_texture.unwrap();
        assert!(
            slot.uv_set == 1
                && slot.texture_from_mesh().transform_point2(Vec2::X).abs_diff_eq(Vec2::new(0.5, -1.0), 1e-6)
        );
        let [color, normal] =
            [slot, material.normal_texture.unwrap()].map(|slot| scene.assets().texture(slot.texture).unwrap());
        assert_eq!((color.color_space, normal.color_space), (ColorSpace::Srgb, ColorSpace::Linear));
        assert_eq!(color.image.pixels()[..4], [1, 2, 3, 4]);
        let sampler = color.sampler;
        assert_eq!(
            (sampler.magnify, sampler.minify, sampler.mipmap),
            (Filter::Nearest, Filter::Linear, Some(Filter::Nearest))
        );
        assert_eq!(sampler.wrap, [Wrap::ClampToEdge, Wrap::Repeat]);
    }
}

#[test]
fn skins_morphs_clips_cameras_and_lights_are_bound_to_their_entities() {
    let imported = Gltf::everything().open().scene;
    let folder = Folder::new();
    for scene in [&imported, &folder.through("out.glb", &imported).scene] {
        let [body, hip, knee] = ["A", "Hip", "Knee"].map(|name| named(scene, name));
        let skeleton = scene.get::<Skeleton>(body).unwrap();
        let joints: Vec<_> = skeleton.joints.iter().map(|joint| scene.find(joint.entity.0).unwrap()).collect();
        assert_eq!(joints, [hip, knee]);
        assert_eq!(scene.assets().skin(skeleton.skin.unwrap()).unwrap().joints[1].joint_from_mesh.translation.y, -2.0);
        assert_eq!((mesh(scene, "A").joints[2], mesh(scene, "A").weights[2].y), ([0, 1, 0, 0], 0.25));
        assert_eq!(mesh(scene, "A").morph_targets[0].name, "Smile");
        assert_eq!(scene.get::<Morph>(body).unwrap().weights, [0.5]);

        let animation = scene.get::<Animation>(scene.roots().next().unwrap()).unwrap();
        assert!(animation.looping && !animation.playing && animation.clip == Some(animation.clips[0]));
        let clip = scene.assets().clip(animation.clips[0]).unwrap();
        assert_eq!(
            (scene.assets().name(animation.clips[0]), clip.duration(), clip.channels.len()),
            (Some("Kick"), 2.0, 2)
        );
        assert_eq!(
            animation.targets.iter().map(|target| scene.find(target.entity.0).unwrap()).collect::<Vec<_>>(),
            [body, knee]
        );

        let (camera, light) = (scene.get::<Camera>(hip).unwrap(), scene.get::<SpotLight>(knee).unwrap());
        assert!((camera.fov - 57.29578).abs() < 1e-4 && (camera.near, camera.aspect) == (0.5, Some(2.0)));
        assert!(
            (light.outer_angle - 28.64789).abs() < 1e-4
                && (light.intensity, light.range, light.inner_angle) == (40.0, 7.0, 0.0)
        );
    }
}

#[test]
fn of_eight_joints_the_four_strongest_are_kept() {
    let mut file = Gltf::triangle();
    for (set, weights) in [[0.1, 0.2, 0.05, 0.05], [0.3, 0.2, 0.1, 0.0]].into_iter().enumerate() {
        let joints = [0, 1, 2, 3].map(|joint| joint + set as u8 * 4);
        file.primitive()["attributes"][format!("JOINTS_{set}")] = file.accessor("VEC4", 5121, &joints.repeat(3)).into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = file.floats("VEC4", &weights.repeat(3)).into();
    }
    let opened = file.open();
    let mesh = mesh(&opened.scene, "A");
    assert_eq!(mesh.joints[0], [4, 1, 5, 0]);
    assert!(mesh.weights[0].abs_diff_eq(Vec4::new(0.375, 0.25, 0.25, 0.125), 1e-6));
    assert_mentions(opened.warnings.concat(), &["more than four joints"]);
}

#[test]
fn an_unknown_extension_is_refused_by_name_if_required_and_a_warning_if_not() {
    let mut file = Gltf::triangle();
    file.json["extensionsUsed"] = json!(["KHR_materials_unlit", "ACME_fur"]);
    let warnings = file.open().warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("ACME_fur")), "{warnings:?}");
    file.json["extensionsRequired"] = json!(["ACME_fur"]);
    assert_mentions(file.try_open().unwrap_err(), &["model.glb", "ACME_fur"]);
}

#[test]
fn uris_are_found_escaped_raw_in_another_case_or_beside_the_model() {
    for (uri, name) in [
        ("old%20brick.png", "old brick.png"),
        ("old brick.png", "old brick.png"),
        ("100%25.png", "100%25.png"),
        ("%E5%A3%81.png", "壁.png"),
        ("Maps\\Brick.PNG", "maps/brick.png"),
        ("cafe\u{301}/Ο\u{394}Ο\u{3a3}.png", "Caf\u{e9}/ο\u{3b4}ο\u{3c2}.png"),
        ("C:/Users/ann/brick.png", "brick.png"),
    ] {
        let (folder, file) = (Folder::new(), Gltf::textured(uri));
        folder.put(name, picture([200, 0, 0, 255], ImageFormat::Png));
        folder.put("50%.bin", &file.buffer);
        let opened = open(&folder.put("Model.GLTF", file.text_with("50%.bin")));
        assert_eq!((opened.scene.assets().textures().count(), opened.warnings), (1, vec![]), "{uri}");
    }
}

#[test]
fn an_absent_or_damaged_image_is_one_warning_and_a_missing_texture() {
    let cut = data_uri(&picture([0; 4], ImageFormat::Png)[..40]);
    for uri in ["gone.png", &cut] {
        let mut file = Gltf::textured(uri);
        file.json["materials"][0]["normalTexture"] = json!({"index": 0});
        let opened = file.open();
        assert!(matches!(&opened.warnings[..], [only] if only.contains("images[0]")), "{:?}", opened.warnings);
        let slot = material(&opened.scene, "A").base_color_texture.unwrap();
        assert!(opened.scene.assets().missing().any(|id| id == slot.texture));
    }
}

#[test]
fn text_loads_with_a_byte_order_mark_in_utf_16_or_under_the_wrong_extension() {
    let file = Gltf::triangle();
    let text = format!("\u{feff}{}\r\n", file.text().replace(",\"", ",\r\n\t\""));
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in
        [("a.gltf", text.as_bytes()), ("a.gltf", &wide), ("a.glb", text.as_bytes()), ("a.gltf", &file.glb())]
    {
        assert_eq!(mesh(&open_bytes(name, bytes).unwrap().scene, "A").triangle_count(), 1);
    }
}

#[test]
fn loading_reports_progress_and_can_be_cancelled() {
    let (folder, progress) = (Folder::new(), Progress::new());
    let path = folder.put("a.glb", Gltf::everything().glb());
    Model::load(&path, &progress).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    assert!(matches!(Model::load(&path, &progress), Err(InterchangeError::Cancelled)));
}

#[test]
fn a_channel_with_an_unknown_target_is_left_out_with_a_warning() {
    let mut file = Gltf::everything();
    file.json["animations"][0]["channels"][0]["target"]["path"] = "Rotation".into();
    assert_mentions(file.open().warnings.concat(), &["channel", "left out"]);
}
