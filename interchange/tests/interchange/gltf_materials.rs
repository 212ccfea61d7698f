//! glTF's material extensions and variants, in and out.

use image::ImageFormat;
use maquette_assets::{AssetId, ColorSpace, Material, Source};
use maquette_scene::Scene;
use serde_json::{Value, json};

use crate::support::*;

fn every_extension() -> Value {
    let data = json!({"index": 1, "texCoord": 0});
    let moved = json!({"index": 1, "texCoord": 1, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0.0], "rotation": 0.0, "scale": [2.0, 2.0]}}});
    json!({
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2.0, 1.0, 0.5], "specularTexture": data, "specularColorTexture": data},
        "KHR_materials_transmission": {"transmissionFactor": 0.9, "transmissionTexture": moved},
        "KHR_materials_volume": {"thicknessFactor": 0.2, "attenuationColor": [0.1, 0.2, 0.3], "attenuationDistance": 4.0, "thicknessTexture": data},
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.8, "clearcoatRoughnessFactor": 0.3, "clearcoatTexture": data,
            "clearcoatRoughnessTexture": data, "clearcoatNormalTexture": {"index": 1, "texCoord": 0, "scale": 0.7},
        },
        "KHR_materials_sheen": {"sheenColorFactor": [0.4, 0.5, 0.6], "sheenRoughnessFactor": 0.25, "sheenColorTexture": data, "sheenRoughnessTexture": data},
    })
}

/// A textured triangle whose material has these extensions, which the file requires. No image has a name.
fn extended(extensions: Value) -> Gltf {
    let mut file = Gltf::textured(&data_uri(&picture([9, 8, 7, 255], ImageFormat::Png)));
    file.add("images", json!({"uri": data_uri(&picture([200, 100, 50, 128], ImageFormat::Png))}));
    file.add("textures", json!({"source": 1}));
    file.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    file.json["materials"][0]["extensions"] = extensions;
    file
}

fn specular_glossiness() -> Value {
    json!({"KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [0.1, 0.2, 0.3, 1], "specularFactor": [0.5, 0.6, 0.7], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": 1},
    }})
}

/// The triangle has a second material in the variant "Red". The variant "Blue" leaves it alone.
fn with_variants(mut file: Gltf) -> Gltf {
    let red = file.add("materials", json!({"name": "Red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}));
    file.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Blue"}, {"name": "Red"}]}});
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": red, "variants": [1]}]}});
    file
}

#[test]
fn every_extension_is_read_and_written_as_it_was() {
    let opened = extended(every_extension()).open();
    assert_eq!(opened.warnings, [""; 0]);
    let read = material(&opened.scene, "A");
    assert_eq!((read.ior, read.transmission, read.attenuation_distance), (1.33, 0.9, Some(4.0)));
    assert_eq!((read.clearcoat_normal_scale, read.sheen_roughness, read.specular_color[0]), (0.7, 0.25, 2.0));
    let spaces = [read.sheen_color_texture, read.specular_color_texture, read.sheen_roughness_texture]
        .map(|slot| opened.scene.assets().texture(slot.unwrap().texture).unwrap().color_space);
    assert_eq!(spaces, [ColorSpace::Srgb, ColorSpace::Srgb, ColorSpace::Linear]);

    let mut file = gltf_json(&opened.scene);
    let textures = file["textures"].take();
    let mut written = file["materials"][0]["extensions"].take();
    // An image that is both colour and data makes two textures, so compare the images that they show.
    for info in written.as_object_mut().unwrap().values_mut().flat_map(|it| it.as_object_mut().unwrap().values_mut()) {
        if let Some(index) = info.get_mut("index") {
            *index = textures[index.as_u64().unwrap() as usize]["source"].clone();
        }
    }
    assert_eq!(written, every_extension());
    assert!(file["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"].is_number());
    assert_eq!(file["materials"][0]["normalTexture"]["scale"], 0, "the coat's normals need tangents");
}

#[test]
fn a_plain_material_is_written_with_no_extension() {
    let scene = extended(json!({"KHR_materials_ior": {}, "KHR_materials_sheen": {}})).open().scene;
    assert_eq!(gltf_json(&scene)["materials"][0].get("extensions"), None);
}

#[test]
fn numbers_out_of_range_are_brought_into_it_and_a_missing_texture_is_named() {
    let wild = json!({
        "KHR_materials_ior": {"ior": 0.5}, "KHR_materials_clearcoat": {"clearcoatFactor": 7},
        "KHR_materials_volume": {"thicknessFactor": -1, "attenuationDistance": 0},
    });
    let scene = extended(wild).open().scene;
    let Material { ior, clearcoat, thickness, attenuation_distance, .. } = *material(&scene, "A");
    assert_eq!((ior, clearcoat, thickness, attenuation_distance), (1.0, 1.0, 0.0, None));

    let broken = extended(json!({"KHR_materials_sheen": {"sheenColorTexture": {"index": 9}}}));
    assert_mentions(broken.try_open().err().unwrap(), &["materials[0]", "textures[9]"]);
    let mut broken = with_variants(extended(json!({})));
    broken.json["extensions"] = json!({});
    assert_mentions(broken.try_open().err().unwrap(), &["meshes[0]", "variants[1]"]);
}

#[test]
fn specular_glossiness_becomes_a_dielectric_with_that_reflectance() {
    let opened = extended(specular_glossiness()).open();
    assert_eq!(opened.warnings, [""; 0]);
    for scene in [&opened.scene, &Folder::new().through("out.glb", &opened.scene).scene] {
        let read = material(scene, "A");
        assert_eq!((read.base_color, read.base_color_texture), ([0.1, 0.2, 0.3, 1.0], None));
        assert_eq!((read.metallic, read.roughness, read.ior, read.specular_color), (0.0, 1.0, 0.0, [0.5, 0.6, 0.7]));
        let texels = [read.specular_color_texture, read.metallic_roughness_texture]
            .map(|slot| *scene.assets().texture(slot.unwrap().texture).unwrap().image.pixels().first_chunk().unwrap());
        assert_eq!(texels, [[200, 100, 50, 128], [255, 255 - 64, 255, 255]]);
    }
}

#[test]
fn extensions_change_no_item_or_id_that_a_scene_may_have_stored() {
    let stored = |mut file: Gltf| {
        // Namesakes have their hashes in their items.
        let twin = file.add("materials", json!({"name": "Paint"}));
        file.show("B", json!({"attributes": {"POSITION": 0}, "material": twin}));
        file.json["meshes"][0]["name"] = "Mesh".into();
        file.json["meshes"][1]["name"] = "Mesh".into();
        let folder = Folder::new();
        let path = folder.put("model.glb", file.glb());
        let mut scene = Scene::new();
        import(&mut scene, &path);
        let item = |id| scene.assets().source(id).map(|source: &Source| (id, source.item.clone()));
        scene.assets().ids().filter_map(item).collect::<Vec<(AssetId, String)>>()
    };
    // Release 0.1.0 read a file as if it had none of these.
    let mut ignored = with_variants(extended(json!({})));
    ignored.primitive()["extensions"] = json!({});
    let before = stored(ignored);
    for extensions in [every_extension(), specular_glossiness()] {
        let after = stored(with_variants(extended(extensions)));
        assert!(after.len() > before.len() && before.iter().all(|item| after.contains(item)), "{before:?} {after:?}");
    }
}

#[test]
fn luth_warns_of_what_a_material_loses() {
    let scene = extended(json!({"KHR_materials_clearcoat": {"clearcoatFactor": 1}})).open().scene;
    let (_, warnings) = Folder::new().export_luth("level.luth", &scene);
    assert_mentions(warnings.join("\n"), &["Luth", "Paint", "clear coat"]);
}
