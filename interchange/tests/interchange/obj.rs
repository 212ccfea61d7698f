//! What an OBJ file and its materials become.

use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{AlphaMode, TextureSlot, Topology};
use maquette_interchange::Opened;
use maquette_scene::{Scene, SceneRead};

use crate::fbx_files::*;
use crate::support::*;

const TRIANGLE_IN_PAINT: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Paint\nf 1 2 3\n";

fn first_pixel(scene: &Scene, slot: Option<TextureSlot>) -> &[u8] {
    &scene.assets().texture(slot.unwrap().texture).unwrap().image.pixels()[..4]
}

/// A triangle whose material has these lines, beside images in one colour each.
fn painted(lines: &str) -> Opened {
    let folder = Folder::new();
    for (name, color) in [("wood", WOOD), ("dark", [9, 9, 9, 255]), ("mid", [99, 99, 99, 255]), ("hole", [1, 2, 3, 0])]
    {
        folder.put(&format!("{name}.png"), png(color));
    }
    folder.put("a.mtl", format!("newmtl Paint\n{lines}"));
    open(&folder.put("a.obj", TRIANGLE_IN_PAINT))
}

#[test]
fn each_object_is_an_entity_with_a_part_for_each_material() {
    let Opened { scene, warnings, .. } = open(&Folder::with_wood().put("shed.obj", SHED));
    assert_eq!(warnings, [""; 0]);
    assert_eq!(Vec::from_iter(scene.entities().map(|id| scene.name(id))), ["shed", "Front", "Back", "Back", "Wire"]);
    let front = mesh(&scene, "Front");
    assert_eq!((front.triangle_count(), front.bounds().max), (3, Vec3::new(2.0, 1.5, 0.0)));
    assert_eq!((front.normals[0], mesh(&scene, "Back").normals[0]), (Vec3::Z, Vec3::NEG_Z));
    assert_eq!(mesh(&scene, "Wire").parts[0].topology, Topology::Lines);

    let [planks, pane] = [0, 1].map(|part| scene.assets().material(front.parts[part].material.unwrap()).unwrap());
    assert_eq!((planks.base_color, planks.roughness), ([1.0; 4], 0.5));
    assert_eq!(first_pixel(&scene, planks.base_color_texture), WOOD);
    assert_eq!(planks.base_color_texture.unwrap().texture_from_mesh().transform_point2(Vec2::X), Vec2::new(2.0, -3.0));
    assert_eq!((pane.base_color, pane.alpha_mode), ([0.0, 0.5, 1.0, 0.25], AlphaMode::Blend));
    assert_eq!((pane.emissive_color, pane.emissive_strength), ([0.0, 1.0, 0.0], 2.0));
}

#[test]
fn vertex_colours_show_as_they_are() {
    let scene = open_bytes("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3").unwrap().scene;
    assert_eq!(mesh(&scene, "Mesh").colors[1], Vec4::new(0.0, 1.0, 0.0, 1.0));
    assert_eq!(material(&scene, "Mesh").base_color, [1.0; 4]);
}

#[test]
fn separate_images_are_packed_into_ours() {
    let scene = painted("map_Kd wood.png\nmap_d mid.png\nmap_Pr dark.png\nmap_Pm mid.png").scene;
    let paint = material(&scene, "Mesh");
    assert_eq!(
        (first_pixel(&scene, paint.base_color_texture), paint.alpha_mode),
        (&[120, 80, 40, 99][..], AlphaMode::Blend)
    );
    assert_eq!(first_pixel(&scene, paint.metallic_roughness_texture), [255, 9, 99, 255]);
    assert_eq!((paint.roughness, paint.metallic), (1.0, 1.0));
    assert_eq!(material(&painted("map_Kd hole.png\nmap_d hole.png").scene, "Mesh").alpha_mode, AlphaMode::Mask);
}

#[test]
fn a_bump_map_is_used_if_it_holds_normals() {
    let scene = painted("map_Bump -bm 0.5 wood.png").scene;
    let paint = material(&scene, "Mesh");
    assert_eq!((first_pixel(&scene, paint.normal_texture), paint.normal_scale), (&WOOD[..], 0.5));
    let Opened { scene, warnings, .. } = painted("bump mid.png");
    assert_eq!(material(&scene, "Mesh").normal_texture, None);
    assert_mentions(warnings.concat(), &["heights"]);
}

#[test]
fn lists_of_materials_are_found_as_people_name_them() {
    for (line, place) in [
        ("mtllib My Paints.MTL", "my paints.mtl"),
        ("mtllib other.mtl b.mtl", "b.mtl"),
        ("mtllib b.mtl\nmtllib other.mtl", "b.mtl"),
        ("mtllib lists\\b.mtl", "Lists/b.mtl"),
        ("mtllib C:\\Users\\Ann\\b.mtl", "b.mtl"),
        ("mtllib renamed.mtl", "a.mtl"),
        ("", "a.mtl"),
    ] {
        let folder = Folder::new();
        folder.put("other.mtl", "newmtl Other");
        let list = folder.put(place, "newmtl Paint\nmap_Kd fine wood.png");
        let image = list.with_file_name("fine wood.png");
        std::fs::write(&image, png(WOOD)).unwrap();
        let model = folder.put("a.obj", TRIANGLE_IN_PAINT.replace("mtllib a.mtl", line));
        let Opened { scene, warnings, .. } = open(&model);
        assert_eq!(
            (warnings, first_pixel(&scene, material(&scene, "Mesh").base_color_texture)),
            (vec![], &WOOD[..]),
            "{line}"
        );
        let named = named_files(&model);
        assert!(named.contains(&list) && named.contains(&image), "{line}: {named:?}");
    }
    assert_mentions(open_bytes("a.obj", TRIANGLE_IN_PAINT).unwrap().warnings.concat(), &["a.mtl", "grey"]);
    assert_mentions(painted("").warnings.concat(), &["material Paint", "grey"]);
}

#[test]
fn text_loads_however_it_was_saved() {
    let savings: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        // A comment in a Western code page, which both kinds of text take for one.
        |text| [if text.starts_with(';') { b"; Gr\xfcn\n" } else { b"# Gr\xfcn\n" }, text.as_bytes()].concat(),
    ];
    for (name, text, piece) in [("shed.obj", SHED, "Front"), ("workshop.fbx", WORKSHOP, "Wall")] {
        let folder = Folder::with_wood();
        let clean = open(&folder.put(name, text)).scene;
        for save in savings {
            folder.put("shed.mtl", save(SHED_MATERIALS));
            let Opened { scene, warnings, .. } = open(&folder.put(name, save(text)));
            assert_eq!((warnings, mesh_ids(&scene)), (vec![], mesh_ids(&clean)));
            assert_eq!(material(&scene, piece), material(&clean, piece));
        }
    }
}

#[test]
fn a_decimal_comma_in_a_list_of_materials_is_named_with_its_line() {
    let folder = Folder::new();
    folder.put("a.mtl", "newmtl Paint\nKs 0.5 0.5 0.5\nKd 0,5 0,25 0,125\n");
    let Opened { warnings, .. } = open(&folder.put("a.obj", TRIANGLE_IN_PAINT));
    assert!(warnings.concat().contains("a.mtl: line 3: `0,5` is not a number"), "{warnings:?}");
}
