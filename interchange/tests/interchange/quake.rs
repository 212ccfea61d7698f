//! Quake maps.

use glam::{DVec2, DVec3, Vec3, dvec2, dvec3, vec3};
use maquette_assets::{AlphaMode, Asset, AssetId, Image};
use maquette_interchange::{Formats, Opened, Progress};
use maquette_scene::brush::{BrushSolid, Face};
use maquette_scene::components::{Brush, DirectionalLight, PointLight, Properties, SpotLight};
use maquette_scene::{Scene, SceneRead, WarningKind};
use serde_json::json;

use crate::support::{Folder, assert_mentions, named, open, open_bytes, picture};

/// A box of eight lines, each of whose faces ends in `look`.
fn block([x, y, z]: [i32; 3], [far_x, far_y, far_z]: [i32; 3], look: &str) -> String {
    let planes = [
        format!("( {x} 0 0 ) ( {x} 1 0 ) ( {x} 0 1 )"),
        format!("( {far_x} 0 0 ) ( {far_x} 0 1 ) ( {far_x} 1 0 )"),
        format!("( 0 {y} 0 ) ( 0 {y} 1 ) ( 1 {y} 0 )"),
        format!("( 0 {far_y} 0 ) ( 1 {far_y} 0 ) ( 0 {far_y} 1 )"),
        format!("( 0 0 {z} ) ( 1 0 {z} ) ( 0 1 {z} )"),
        format!("( 0 0 {far_z} ) ( 0 1 {far_z} ) ( 1 0 {far_z} )"),
    ];
    format!("{{\n{}}}\n", planes.map(|plane| format!("{plane} {look}\n")).concat())
}

fn cube(texture: &str) -> String {
    block([0; 3], [32; 3], &format!("{texture} 0 0 0 1 1"))
}

/// `pairs` are written `key=value|key=value`.
fn entity(class: &str, pairs: &str, brushes: &str) -> String {
    let pairs = pairs.split('|').filter_map(|pair| pair.split_once('='));
    let lines: String = pairs.map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
    format!("{{\n\"classname\" \"{class}\"\n{lines}{brushes}}}\n")
}

fn world(brushes: &str) -> String {
    entity("worldspawn", "", brushes)
}

fn open_map(text: impl AsRef<[u8]>) -> Opened {
    open_bytes("level.map", text).unwrap()
}

fn solids(scene: &Scene) -> Vec<BrushSolid> {
    scene.entities().filter_map(|id| scene.brush_in_world(id)).collect()
}

/// The warnings other than those of missing textures.
fn faults(opened: &Opened) -> Vec<&str> {
    let faults = opened.typed_warnings.iter().filter(|warning| warning.kind != WarningKind::MissingAsset);
    faults.map(|warning| warning.text.split_once("level.map: ").unwrap().1).collect()
}

fn face_towards(solid: &BrushSolid, normal: DVec3) -> &Face<AssetId> {
    solid.faces().iter().find(|face| face.plane.normal == normal).unwrap()
}

fn image_of<'a>(scene: &'a Scene, solid: &BrushSolid) -> &'a Image {
    let material = scene.assets().material(solid.faces()[0].material).unwrap();
    let Some(Asset::Texture(texture)) = scene.assets().get(material.base_color_texture.unwrap().texture) else {
        panic!()
    };
    &texture.image
}

#[test]
fn z_becomes_up_and_the_scale_is_32_or_the_maps_own_or_what_is_asked_for() {
    let brush = block([32, 64, 0], [64, 128, 96], "__TB_empty 0 0 0 1 1");
    let opened = open_map(world(&brush));
    assert_eq!(opened.warnings, [""; 0]);
    let solid = &solids(&opened.scene)[0];
    assert_eq!(solid.bounds(), [dvec3(1.0, 0.0, -4.0), dvec3(2.0, 3.0, -2.0)]);
    assert_eq!(solid.faces()[0].material, AssetId::GRID_MATERIAL);

    let folder = Folder::new();
    let path = folder.put("level.map", entity("worldspawn", "_units_per_metre=64", &brush));
    let volume = |units| {
        let opened = Formats::new().with_units_per_metre(units).open(&path, &Default::default(), &Progress::new());
        opened.map(|opened| solids(&opened.scene)[0].volume())
    };
    assert_eq!([volume(None).unwrap(), volume(Some(16.0)).unwrap()], [0.75, 48.0]);
    for bad in [0.0, -32.0, f64::NAN] {
        assert_mentions(volume(Some(bad)).unwrap_err(), &["units_per_metre must be"]);
    }
}

#[test]
fn both_kinds_of_mapping_give_the_texel_that_quake_would() {
    // The map's point (32, 8, 24), on the face that points along +X, in a picture of 64 by 64.
    let texel = |look: &str| {
        let solid = solids(&open_map(world(&block([0; 3], [32; 3], look))).scene).remove(0);
        face_towards(&solid, DVec3::X).mapping.uv(dvec3(1.0, 0.75, -0.25), DVec3::X) * 64.0
    };
    let cases: [(&str, DVec2); 5] = [
        ("wall 0 0 0 1 1", dvec2(8.0, -24.0)),
        ("wall 3 5 0 2 -0.5", dvec2(7.0, 53.0)),
        ("wall 0 0 90 0 0 1 0 200", dvec2(24.0, 8.0)),
        ("wall [ 0 1 0 3 ] [ 0 0 -1 5 ] 45 2 -0.5", dvec2(7.0, 53.0)),
        ("wall [ 0.5 0 2 0 ] [ 0 -1 -2.2e-16 1 ] 0 1 1", dvec2(64.0, -7.0)),
    ];
    for (look, expected) in cases {
        assert!(texel(look).abs_diff_eq(expected, 1e-9), "{look} gives {}", texel(look));
    }
}

#[test]
fn groups_and_layers_become_a_tree_in_which_everything_stays_where_it_was() {
    let text = [
        world(&cube("wall")),
        entity(
            "func_door",
            "_tb_group=2|angle=90|targetname=gate",
            &block([320, 0, 64], [384, 64, 128], "a 0 0 0 1 1"),
        ),
        entity("func_group", "_tb_type=_tb_group|_tb_name=Gatehouse|_tb_id=2|_tb_layer=1", ""),
        entity("func_group", "_tb_type=_tb_layer|_tb_name=Castle|_tb_id=1", &cube("wall")),
        entity("info_player_start", "_tb_group=2|origin=352 32 96|angle=180", ""),
    ];
    let opened = open_map(text.concat());
    let scene = &opened.scene;
    assert_eq!(faults(&opened), [""; 0]);
    let children = |name| Vec::from_iter(scene.children(named(scene, name)).map(|id| scene.name(id)));
    assert_eq!(children("level"), ["worldspawn", "Castle"]);
    assert_eq!(children("Castle"), ["Brush 0", "Gatehouse"]);
    assert_eq!(children("Gatehouse"), ["func_door", "info_player_start"]);

    let [door, start] = ["func_door", "info_player_start"].map(|name| named(scene, name));
    assert!(scene.flags(named(scene, "Gatehouse")).group);
    assert_eq!(scene.layer_of(door), Some("Castle"));
    assert_eq!(Vec3::from(scene.world(door).translation), vec3(11.0, 2.0, -1.0));
    assert_eq!(solids(scene)[2].bounds(), [dvec3(10.0, 2.0, -2.0), dvec3(12.0, 4.0, 0.0)]);
    assert_eq!(
        json!(scene.get::<Properties>(door)),
        json!({"angle": "90", "classname": "func_door", "targetname": "gate"})
    );
    assert_eq!(Vec3::from(scene.world(start).translation), vec3(11.0, 3.0, -1.0));
    assert!(scene.world(start).transform_vector3(Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-6));
}

#[test]
fn a_lost_group_or_a_ring_of_them_is_a_warning_and_loses_nothing() {
    let group =
        |id, parent| entity("func_group", &format!("_tb_type=_tb_group|_tb_id={id}|_tb_group={parent}"), &cube("a"));
    let opened = open_map([group(1, 2), group(2, 1), group(3, 9)].concat());
    assert_eq!(solids(&opened.scene).len(), 3);
    let expected =
        ["line 1: this entity's group is inside itself", "line 29: this entity's group or layer is not in the file"];
    assert_eq!(faults(&opened), expected);
}

#[test]
fn lights_are_lights_and_point_where_they_did() {
    let text = [
        entity("worldspawn", "_sunlight=255|_sunlight_mangle=90 0 0", ""),
        entity("light_torch", "origin=0 0 32|light=320|wait=2|_color=255 0 0", ""),
        entity("light", "origin=0 0 64|target=spot|angle=60", ""),
        entity("info_null", "origin=64 0 0|targetname=spot", ""),
        entity("light_dark", "light=-100", ""),
    ];
    let scene = &open_map(text.concat()).scene;
    let forward = |name| scene.world(named(scene, name)).transform_vector3(Vec3::NEG_Z);
    let torch = scene.get::<PointLight>(named(scene, "light_torch")).unwrap();
    assert_eq!((torch.color, torch.range), (Vec3::X, 5.0));
    assert_eq!(scene.get::<SpotLight>(named(scene, "light")).unwrap().outer_angle, 30.0);
    assert!(forward("light").abs_diff_eq(vec3(1.0, -1.0, 0.0).normalize(), 1e-6));
    assert_eq!(scene.get::<DirectionalLight>(named(scene, "Sun")).unwrap().intensity, 3.0);
    assert!(forward("Sun").abs_diff_eq(Vec3::NEG_Z, 1e-6));
    assert!(!scene.has::<PointLight>(named(scene, "light_dark")));
}

#[test]
fn a_key_whose_numbers_can_not_be_used_is_named() {
    let cases = [
        ("light", "", "light=bright|light=1,5|_light=1 2|wait=nan|_sun=yes|mangle=0 0|origin=1 2"),
        ("light", "", "_color=1 0|_color=red|_color=-1 0 0|_color=999 0 0"),
        ("light", "mangle=0 0 0", "angle=wide|_softangle=1 2"),
        ("light", "light=-100", "mangle=up"),
        ("info_player_start", "", "angle=east|angles=0 90|mangle=x"),
        ("worldspawn", "", "_sunlight=lots"),
        ("worldspawn", "_sunlight=200", "_sunlight_color=1|_sunlight_mangle=9|_sun_mangle=9"),
    ];
    for (class, sound, bad) in cases {
        for (key, value) in bad.split('|').filter_map(|pair| pair.split_once('=')) {
            let opened = open_map(entity(class, &format!("{sound}|{key}={value}"), ""));
            let [fault] = faults(&opened)[..] else { panic!("{key}: {:?}", opened.warnings) };
            assert_mentions(fault, &["line 1", &format!("'s {key} is not"), &format!("`{value}` is not used")]);
            assert_eq!(open_map(entity(class, &format!("{sound}|{key}="), "")).warnings, [""; 0]);
        }
    }
}

#[test]
fn an_angle_of_three_numbers_turns_by_the_first_as_in_quake() {
    let Opened { scene, warnings, .. } = open_map(entity("item_health", "angle=180 0 0", ""));
    let forward = scene.world(named(&scene, "item_health")).transform_vector3(Vec3::NEG_Z);
    assert!(forward.abs_diff_eq(Vec3::NEG_X, 1e-6), "{forward}");
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn half_lifes_key_gives_a_colour_a_brightness_or_both() {
    for (value, color, range) in [("255 0 0 64", Vec3::X, 2.0), ("0 255 0", Vec3::Y, 7.96875), ("96", Vec3::ONE, 3.0)] {
        let Opened { scene, warnings, .. } = open_map(entity("light", &format!("_light={value}"), ""));
        let light = scene.get::<PointLight>(named(&scene, "light")).unwrap();
        assert_eq!((light.color, light.range, warnings), (color, range, vec![]));
    }
}

#[test]
fn triggers_and_water_are_not_in_the_way_and_clip_brushes_are() {
    let brushes = ["wall", "clip", "*water", "hint"].map(cube).concat();
    let scene = &open_map(world(&brushes) + &entity("trigger_once", "", &cube("wall"))).scene;
    let collides = Vec::from_iter(scene.entities().filter_map(|id| Some(scene.get::<Brush>(id)?.collides)));
    assert_eq!(collides, [true, true, false, false, false]);
    let clip = scene.assets().material(solids(scene)[1].faces()[0].material).unwrap();
    assert_eq!(clip.alpha_mode, AlphaMode::Blend);
}

#[test]
fn a_bad_brush_is_a_warning_with_its_line_and_the_rest_loads() {
    let good = cube("{fence");
    let first_face = good.lines().nth(1).unwrap();
    let cases = [
        (good.replacen(first_face, "", 1), "open"),
        (block([0; 3], [32, 32, 0], "a 0 0 0 1 1"), "no volume"),
        (good.replacen("( 0 1 0 )", "( 0 0 0 )", 1), "no direction"),
        (good.replacen("( 0 1 0 )", "( 0 nan 0 )", 1), "on line 12, expected a finite number, found `nan`"),
        (good.replacen(" 1 1\n", "\n", 1), "on line 12, expected a finite number, found `(`"),
        ("{\npatchDef2\n{\ncurve\n( 3 3 0 0 0 )\n}\n}\n".to_owned(), "patches"),
        (format!("{{\n{}}}\n", format!("{first_face}\n").repeat(600)), "at most 256 faces"),
        ("{\n}\n".to_owned(), "open"),
    ];
    for (bad, cause) in cases {
        let opened = open_map(world(&format!("{good}{bad}{good}")) + &entity("light", "", ""));
        assert_eq!((solids(&opened.scene).len(), faults(&opened).len()), (2, 1), "{cause}");
        assert_mentions(faults(&opened)[0], &["line 11: a brush was left out", cause]);
        assert_eq!(opened.scene.children(named(&opened.scene, "level")).count(), 2);
    }
    let unclosed = good.trim_end_matches("}\n");
    for brushes in [format!("{unclosed}{good}"), format!("{good}{unclosed}")] {
        let opened = open_map(world(&brushes) + &entity("light", "", ""));
        assert_eq!(solids(&opened.scene).len(), 2);
        assert_mentions(faults(&opened).concat(), &["lacks its closing `}`"]);
    }
}

#[test]
fn a_file_that_is_no_whole_map_is_refused_with_the_place_and_the_cause() {
    let whole = world(&cube("a"));
    let conflicted = world(&cube("a").replacen("( 32", "<<<<<<< ours\n( 32", 1));
    let cases: [(&str, &[&str]); 5] = [
        ("// nothing\n", &["empty"]),
        (&whole[..whole.len() - 30], &["line 9", "cut short"]),
        ("Archive member included\n", &["line 1", "Quake map"]),
        ("{\n\"message\" \"oops\n}\n", &["line 2", "quote"]),
        (&conflicted, &["line 5", "conflict marker"]),
    ];
    for (text, words) in cases {
        assert_mentions(open_bytes("level.map", text).unwrap_err(), words);
    }
}

#[test]
fn a_map_loads_alike_however_it_was_saved() {
    let clean =
        format!("// Game: Quake\n{}", entity("worldspawn", "message=Café \\\"Noir\\\"|wad=c:\\wads\\", &cube("a")));
    let variants: [Vec<u8>; 7] = [
        clean.clone().into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean.replace("( ", "(").replace(" )", ")").replace(" a ", "\t\"A\"\t").into(),
        format!("{clean}\u{1a}\0").into(),
        clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.chars().map(|letter| letter as u8).collect(),
    ];
    for bytes in variants {
        let opened = open_bytes("LEVEL.MAP", bytes).unwrap();
        let properties = json!(opened.scene.get::<Properties>(named(&opened.scene, "worldspawn")));
        assert_eq!([&properties["message"], &properties["wad"]], ["Café \"Noir\"", "c:\\wads\\"]);
        assert_eq!((solids(&opened.scene)[0].volume(), opened.warnings.len()), (1.0, 1));
    }
}

#[test]
fn random_damage_never_panics_and_damage_to_one_face_costs_only_its_brush() {
    let brush = block([0; 3], [32; 3], "{a [ 0 1 0 0 ] [ 0 0 -1 0 ] 0 1 1");
    let whole = world(&brush.repeat(3)) + &entity("light", "origin=1 2 3|light=200", "");
    let middle = whole.find(&brush).unwrap() + brush.len();
    let scraps =
        ["", " ", "\n", "(", ")", "[", "]", "-", "9e99", "999999999", ".", "é", "0", "\\", "{", "}", "\"", "//"];
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..600 {
        let is_inside = round % 2 == 0;
        let start =
            if is_inside { random.usize(middle + 3..middle + brush.len() - 10) } else { random.usize(..whole.len()) };
        let scrap = scraps[random.usize(..scraps.len() - if is_inside { 4 } else { 0 })];
        let mut text = whole.clone();
        text.replace_range(start..whole.len().min(start + random.usize(..6)), scrap);
        match open_bytes("level.map", &text) {
            Ok(opened) if is_inside => assert_eq!(solids(&opened.scene).len() + faults(&opened).len(), 3, "{text}"),
            Ok(opened) => assert!(solids(&opened.scene).iter().all(|solid| solid.volume() > 0.0)),
            Err(error) => assert!(!is_inside && error.to_string().contains("line "), "{error}\n{text}"),
        }
    }
}

#[test]
fn images_are_found_as_trenchbroom_keeps_them_and_come_back_with_a_saved_scene() {
    let folder = Folder::new();
    folder.put("Textures/Base/Brick.PNG", picture([200, 0, 0, 255], image::ImageFormat::Png));
    folder.put("maps/#lava.png", picture([0, 200, 0, 255], image::ImageFormat::Png));
    let opened =
        open(&folder.put("maps/level.map", world(&["base/BRICK", "*lava", "lost", "skip"].map(cube).concat())));
    assert_eq!(opened.warnings.len(), 1);
    assert_mentions(&opened.warnings[0], &["no picture was found for lost;"]);

    let saved = folder.through("level.scene.ron", &opened.scene);
    for scene in [&opened.scene, &saved.scene] {
        let solids = solids(scene);
        assert_eq!([0, 1].map(|index| &image_of(scene, &solids[index]).pixels()[..2]), [[200, 0], [0, 200]]);
        assert_eq!(solids[0].faces()[0].mapping.scale.x, f64::from(image_of(scene, &solids[0]).width()) / 32.0);
    }
    assert_eq!(solids(&saved.scene), solids(&opened.scene));
}

/// An archive of one picture of 16 by 8, all of the colour 1, and a palette in which that is (3, 4, 5).
fn archive(magic: &[u8; 4], name: &str) -> (Vec<u8>, Vec<u8>) {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let name = format!("{name:\0<16}").into_bytes();
    let palette = Vec::from_iter((0..768).map(|index| index as u8));
    let lump = [name.clone(), words(&[16, 8, 40, 168, 200, 208]), vec![1; 170], vec![0, 1], palette.clone()].concat();
    let length = lump.len() as u32;
    let kind = if magic == b"WAD3" { b'C' } else { b'D' };
    (
        [magic.to_vec(), words(&[1, 12 + length]), lump, words(&[12, length, length, kind.into()]), name].concat(),
        palette,
    )
}

#[test]
fn archives_are_found_by_name_and_quakes_need_the_games_palette() {
    let folder = Folder::new();
    let (quake, palette) = archive(b"WAD2", "OLD");
    folder.put("gfx/q.wad", &quake);
    folder.put("wads/HL.wad", archive(b"WAD3", "new").0);
    let map = entity("worldspawn", "wad=gfx/q.wad;C:\\mods\\hl.wad;gone.wad", &["old", "NEW"].map(cube).concat());
    let path = folder.put("maps/level.map", map);

    let opened = open(&path);
    assert_mentions(&opened.warnings[0], &["palette.lmp"]);
    assert!(solids(&opened.scene).iter().all(|solid| solid.faces()[0].mapping.scale == dvec2(0.5, 0.25)));

    folder.put("gfx/palette.lmp", palette);
    let opened = open(&path);
    assert_eq!(opened.warnings, [""; 0]);
    for solid in solids(&opened.scene) {
        assert_eq!(image_of(&opened.scene, &solid).pixels(), [3, 4, 5, 255].repeat(128));
    }

    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let mut damaged = quake.clone();
        damaged[[random.usize(..52), quake.len() - 1 - random.usize(..32)][random.usize(..2)]] = random.u8(..);
        folder.put("gfx/q.wad", damaged);
        assert_eq!(solids(&open(&path).scene).len(), 2);
    }
}
