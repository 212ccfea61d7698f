//! What an FBX file becomes.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec2, Vec3, Vec4};
use maquette_assets::{AlphaMode, Property};
use maquette_interchange::{Opened, faults};
use maquette_scene::components::{Animation, Camera, MeshRenderer, Morph, PointLight, Properties, Skeleton, SpotLight};
use maquette_scene::{Scene, SceneRead};
use serde_json::json;

use crate::fbx_files::*;
use crate::support::*;

/// The workshop, from its text and from its binary form.
fn workshops() -> [Scene; 2] {
    [WORKSHOP.as_bytes().to_vec(), binary_fbx(WORKSHOP)].map(|bytes| {
        let Opened { scene, warnings, .. } = open(&Folder::with_wood().put("workshop.FBX", bytes));
        assert_eq!((warnings, faults(&scene)), (vec![], vec![]));
        scene
    })
}

fn corners(scene: &Scene, name: &str) -> Vec<Vec3> {
    let world = scene.world(named(scene, name));
    mesh(scene, name).positions.iter().map(|&position| world.transform_point3(position)).collect()
}

#[track_caller]
fn assert_near(found: &[Vec3], wanted: &[[f32; 3]]) {
    let is_near = found.iter().zip(wanted).all(|(found, &wanted)| found.abs_diff_eq(wanted.into(), 1e-5));
    assert!(is_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

#[test]
fn meshes_come_in_metres_with_their_attributes_and_are_shared() {
    for scene in workshops() {
        let panel = mesh(&scene, "Wall");
        assert_eq!(
            (panel.triangle_count(), panel.positions.len(), panel.bounds().max),
            (2, 4, Vec3::new(1.0, 2.0, 0.0))
        );
        let origin = panel.positions.iter().position(|&position| position == Vec3::ZERO).unwrap();
        assert_eq!((panel.normals[origin], panel.uvs[0][origin]), (Vec3::Z, Vec2::Y));
        assert!(panel.colors[origin].abs_diff_eq(Vec4::new(1.0, 0.214, 0.0, 1.0), 1e-3));

        let twin = scene.transform(named(&scene, "Twin"));
        assert_eq!((twin.position, twin.scale), (Vec3::X * 3.0, Vec3::ONE));
        let [wall, twin, spare] = ["Wall", "Twin", "Spare"].map(|name| named(&scene, name));
        let mesh_name = |id| scene.assets().name(scene.get::<MeshRenderer>(id).unwrap().mesh).unwrap();
        assert_eq!([wall, twin, spare].map(mesh_name), ["Panel", "Panel", "Panel (Glass)"]);
        assert_eq!([wall, spare].map(|id| scene.flags(id).active), [true, false]);
    }
}

#[test]
fn an_entity_stands_at_its_pivot_and_its_mesh_where_the_file_has_it() {
    for scene in workshops() {
        assert_near(&[scene.transform(named(&scene, "Door")).position], &[[1.0, 0.0, 0.0]]);
        assert_near(&corners(&scene, "Door"), &[[1.0, 0.5, 0.0], [1.0, 0.5, -1.0], [1.0, 2.5, 0.0]]);
    }
}

#[test]
fn other_axes_and_units_are_converted() {
    let z_up = WORKSHOP
        .replace(r#""UpAxis", "int", "Integer", "", 1"#, r#""UpAxis", "int", "Integer", "", 2"#)
        .replace(r#""FrontAxis", "int", "Integer", "", 2"#, r#""FrontAxis", "int", "Integer", "", 1"#)
        .replace(r#""FrontAxisSign", "int", "Integer", "", 1"#, r#""FrontAxisSign", "int", "Integer", "", -1"#)
        .replace(r#""UnitScaleFactor", "double", "Number", "", 1.0"#, r#""UnitScaleFactor", "double", "", "", 2.54"#);
    // Blender's files are converted in another way, to the same place.
    for creator in ["Maquette's tests", "Blender (stable FBX IO) - 5.0.1"] {
        let scene = open_bytes("a.fbx", z_up.replace("Maquette's tests", creator)).unwrap().scene;
        assert_near(&corners(&scene, "Arm"), &[[0.0; 3], [2.54, 0.0, -2.54], [0.0, 0.0, -5.08]]);
        assert!((scene.get::<Camera>(named(&scene, "Eye")).unwrap().near - 1.27).abs() < 1e-5);
    }
}

#[test]
fn materials_have_their_colours_and_textures() {
    for scene in workshops() {
        let (wood, glass) = (material(&scene, "Wall"), material(&scene, "Spare"));
        let slot = wood.base_color_texture.unwrap();
        assert_eq!((wood.base_color, wood.roughness, wood.alpha_mode), ([1.0; 4], 0.5, AlphaMode::Opaque));
        assert_eq!(scene.assets().texture(slot.texture).unwrap().image.pixels()[..4], WOOD);
        // The bottom left corner of the image stays where it is.
        assert_eq!((slot.scale, slot.texture_from_mesh().transform_point2(Vec2::Y)), ([2.0, 4.0], Vec2::Y));
        assert_eq!((glass.base_color, glass.alpha_mode), ([0.0, 0.25, 0.5, 0.25], AlphaMode::Blend));
    }
}

#[test]
fn an_image_is_found_wherever_people_put_it_and_its_absence_is_a_warning() {
    for place in
        ["kit/WOOD.png", "kit/art/maps/wood.png", "kit/a.fbm/Wood.PNG", "kit/Textures/wood.png", "textures/wood.png"]
    {
        let folder = Folder::new();
        let (image, model) = (folder.put(place, png(WOOD)), folder.put("kit/a.fbx", WORKSHOP));
        assert_eq!(open(&model).warnings, [""; 0], "{place}");
        assert_eq!(named_files(&model), [image]);
    }
    let Opened { scene, warnings, .. } = open_bytes("a.fbx", WORKSHOP).unwrap();
    assert_mentions(warnings.concat(), &["a.fbx", "Wood.PNG is left out"]);
    assert_eq!(material(&scene, "Wall").base_color, [0.5, 0.25, 0.125, 1.0]);
}

#[test]
fn an_embedded_image_is_used_before_any_file() {
    let content = BASE64_STANDARD.encode(png([1, 2, 3, 255]));
    let video = format!("Objects:  {{\nVideo: 17, \"Video::\", \"Clip\" {{\nContent: , \"{content}\"\n}}");
    let text =
        WORKSHOP.replace("Objects:  {", &video).replace("C: \"OO\", 11, 0", "C: \"OO\", 11, 0\nC: \"OO\", 17, 16");
    let scene = open(&Folder::with_wood().put("a.fbx", text)).scene;
    let texture = material(&scene, "Wall").base_color_texture.unwrap().texture;
    assert_eq!(scene.assets().texture(texture).unwrap().image.pixels()[..4], [1, 2, 3, 255]);
}

#[test]
fn lights_and_cameras_face_the_way_that_they_did() {
    for scene in workshops() {
        let (lamp, eye) = (named(&scene, "Lamp"), named(&scene, "Eye"));
        let facing = [lamp, eye].map(|id| scene.world(id).transform_vector3(Vec3::NEG_Z));
        assert_near(&facing, &[[0.0, -1.0, 0.0], [1.0, 0.0, 0.0]]);
        let (light, camera) = (scene.get::<SpotLight>(lamp).unwrap(), scene.get::<Camera>(eye).unwrap());
        assert_eq!((light.color, light.inner_angle, light.outer_angle), (Vec3::new(1.0, 0.5, 0.0), 20.0, 30.0));
        assert_eq!(light.intensity, 2.0 * PointLight::default().intensity);
        assert_eq!((camera.fov, camera.near, camera.far), (40.0, 0.5, 100.0));
    }
}

#[test]
fn a_skin_and_a_morph_shape_the_mesh() {
    for scene in workshops() {
        let (id, arm) = (named(&scene, "Arm"), mesh(&scene, "Arm"));
        let skeleton = scene.get::<Skeleton>(id).unwrap();
        let joints =
            Vec::from_iter(skeleton.joints.iter().map(|joint| scene.name(scene.find(joint.entity.0).unwrap())));
        // The first vertex follows no joint, and so stays with its own node.
        assert_eq!(joints, ["Elbow", "Arm"]);
        assert_eq!(
            (arm.joints.as_slice(), arm.weights.as_slice()),
            (&[[1, 0, 0, 0], [0; 4], [0; 4]][..], &[Vec4::X; 3][..])
        );
        let bind = scene.assets().skin(skeleton.skin.unwrap()).unwrap().joints[0].joint_from_mesh;
        assert_near(&[bind.transform_point3(Vec3::ONE)], &[[1.0, 0.0, 1.0]]);

        assert_eq!(
            (arm.morph_targets[0].name.as_str(), &scene.get::<Morph>(id).unwrap().weights),
            ("Bulge", &vec![0.25])
        );
        assert_near(&arm.morph_targets[0].positions, &[[0.0; 3], [0.0, 0.0, 0.5], [0.0; 3]]);
    }
}

#[test]
fn a_clip_is_cut_to_its_take_and_starts_at_zero() {
    for scene in workshops() {
        let animation = scene.get::<Animation>(scene.roots().next().unwrap()).unwrap();
        let id = animation.clip.unwrap();
        assert_eq!((scene.assets().name(id), animation.targets.len()), (Some("Wave"), 2));
        let keys = |node: &str, property| {
            let channels = &scene.assets().clip(id).unwrap().channels;
            let found = channels.iter().find(|channel| channel.node == node && channel.property == property).unwrap();
            (found.times.clone(), found.values.clone())
        };
        assert_eq!(keys("Elbow", Property::Translation), (vec![0.0, 2.0], vec![0.0, 1.0, 0.0, 0.0, 3.0, 0.0]));
        assert_eq!(keys("Arm", Property::Weights), (vec![0.0, 2.0], vec![0.0, 1.0]));
    }
}

#[test]
fn a_morphs_curve_that_its_mesh_repeats_is_no_loss() {
    let text = WORKSHOP
        .replace("Objects:  {", "Objects:  {\nAnimationCurveNode: 56, \"AnimCurveNode::Bulge\", \"\" {\n}")
        .replace(
            "Connections:  {",
            "Connections:  {\nC: \"OO\", 56, 51\nC: \"OP\", 56, 40, \"Bulge\"\nC: \"OP\", 55, 56, \"d|Bulge\"",
        );
    assert_eq!(open(&Folder::with_wood().put("a.fbx", text)).warnings, [""; 0]);
}

#[test]
fn custom_properties_are_kept() {
    for scene in workshops() {
        let wanted = json!({
            "health": 50, "team": "red {", "solid": true, "drift": [1.0, 2.5, 3.0],
            "mass": 2.5, "sound": "dull thud", "breakable": true,
        });
        assert_eq!(json!(scene.get::<Properties>(named(&scene, "Wall"))), wanted);
        assert!(!scene.has::<Properties>(named(&scene, "Twin")));
    }
}

#[test]
fn what_is_left_out_is_named() {
    let folder = Folder::with_wood();
    for (old, new, words) in [
        ("Objects:  {", "Objects:  {\nConstraint: 90, \"Constraint::Aim\", \"Aim\" {\n}", "constraints (1)"),
        ("14, \"DiffuseColor\"", "14, \"SpecularColor\"", "textures for SpecularColor"),
        ("52, 42, \"Lcl Translation\"", "52, 30, \"Color\"", "animation of Color"),
        ("\"LightType\", \"enum\", \"\", \"\", 2", "\"LightType\", \"enum\", \"\", \"\", 3", "area"),
        ("\"ShininessExponent\", \"Number\", \"\", \"A\"", "\"wear\", \"Number\", \"\", \"U\"", "wear"),
    ] {
        assert_mentions(open(&folder.put_workshop(old, new)).warnings.concat(), &["workshop.fbx", words]);
    }
}

#[test]
fn a_hierarchy_may_have_any_depth() {
    let models = String::from_iter((100..20_100).map(|id| format!("\nModel: {id}, \"Model::Link\", \"Null\" {{\n}}")));
    let links = String::from_iter((101..20_100).map(|id| format!("\nC: \"OO\", {id}, {}", id - 1)));
    let text = WORKSHOP
        .replace("Objects:  {", &format!("Objects:  {{{models}"))
        .replace("Connections:  {", &format!("Connections:  {{\nC: \"OO\", 100, 0{links}"));
    assert_eq!(open_bytes("a.fbx", text).unwrap().scene.len(), 20_009);
}
