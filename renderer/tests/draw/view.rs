//! The settings of the picture, and what is drawn besides meshes.

use glam::{Affine3A, Vec2, Vec3};
use maquette_assets::{Material, Primitive};
use maquette_snapshot::{Icon, LightKind, Quality, Shape, Sky, ToneMapping, ViewMode};

use crate::studio::*;

#[test]
fn exposure_doubles_the_light_and_tone_mapping_keeps_what_is_past_white_apart() {
    let mut studio = Studio::new();
    for (x, glow) in [(-2.0, 0.2), (0.0, 1.0), (2.0, 2.0)] {
        let glowing = Material { emissive_color: [glow; 3], ..Material::default() };
        studio.add(Primitive::Plane.id(), glowing, at(x, 0.0, 0.0) * upright(1.0));
    }
    let mut greys = |exposure, curve| {
        (studio.shading().exposure, studio.shading().tone_mapping) = (exposure, curve);
        let shot = studio.shoot();
        [-2.0, 0.0, 2.0].map(|x| shot.light_at(x, 0.0, 0.0))
    };
    for (exposure, curve, expected) in [
        (0.0, ToneMapping::Linear, [0.2, 1.0, 1.0]),
        (-2.0, ToneMapping::Linear, [0.05, 0.25, 0.5]),
        (0.0, ToneMapping::Neutral, [0.2, 0.88, 0.961]),
        (0.0, ToneMapping::Filmic, [0.162, 0.673, 0.84]),
    ] {
        greys(exposure, curve).into_iter().zip(expected).for_each(|(grey, expected)| assert_near(grey, expected));
    }
}

#[test]
fn anti_aliasing_softens_an_edge_even_against_something_very_bright() {
    let mut studio = Studio::new();
    let glowing = Material { emissive_color: [100.0; 3], ..Material::default() };
    studio.add(Primitive::Plane.id(), glowing, Affine3A::from_rotation_z(0.3) * upright(3.0));
    let [off, on] = [Quality::FAST, Quality::BEST].map(|quality| {
        studio.shading().quality = Some(quality);
        studio.shoot().pixels().filter(|&pixel| pixel != BLACK && pixel != WHITE).count()
    });
    assert!(off == 0 && on > 100, "{off} and {on} grey pixels");
}

#[test]
fn ambient_occlusion_darkens_a_crease_and_leaves_open_ground_alone() {
    let mut studio = Studio::new();
    studio.resize(256, 256);
    studio.look(Vec3::new(0.0, 6.0, 6.0), Vec3::ZERO, perspective());
    studio.shading().sky = Sky::uniform(Vec3::splat(0.5));
    studio.shading().quality = Some(Quality::BEST);
    studio.add(Primitive::Plane.id(), lit([1.0; 3], 0.0, 1.0), scaled(50.0, 1.0, 50.0));
    studio.add(Primitive::Plane.id(), lit([1.0; 3], 0.0, 1.0), upright(50.0));
    let shot = studio.shoot();
    assert!(shot.light_at(0.0, 0.0, 0.04) < 0.42);
    assert_near(shot.light_at(0.0, 0.0, 2.0), 0.5);
}

#[test]
fn the_wireframe_shows_edges_and_the_id_view_tells_instances_apart() {
    let mut studio = Studio::new();
    let square = shape(studio.asset(mesh(quad())), studio.asset(Material::default()));
    for x in [-2.0, 2.0] {
        studio.add_shape(square, at(x + 0.03, 0.03, 0.0));
    }
    studio.shading().mode = ViewMode::Wireframe;
    let wires = studio.shoot();
    assert_eq!(wires.at(2.5, -0.2, 0.0), wires.at(0.0, 2.5, 0.0));
    assert!(wires.light_at(3.03, 0.0, 0.0) > 0.5);
    studio.shading().mode = ViewMode::Ids;
    let ids = studio.shoot();
    assert_eq!(ids.at(2.5, -0.2, 0.0), ids.at(1.5, 0.7, 0.0));
    assert_ne!(ids.at(2.5, -0.2, 0.0), ids.at(-1.5, -0.2, 0.0));
}

#[test]
fn the_grid_follows_its_placement_and_yields_to_a_floor_in_its_plane() {
    let mut studio = Studio::new();
    studio.snapshot.options.grid = true;
    studio.snapshot.world_from_grid = at(1.03, 0.0, 0.53);
    studio.add(Primitive::Plane.id(), unlit(0.0, 1.0, 0.0), at(-2.0, 0.0, 0.0) * scaled(2.0, 1.0, 4.0));
    for projection in [orthographic(6.0), perspective()] {
        studio.look(Vec3::new(0.0, 8.0, 3.0), Vec3::ZERO, projection);
        let shot = studio.shoot();
        let ([red, _, blue], [z_red, _, z_blue]) = (shot.at(2.5, 0.0, 0.53), shot.at(1.03, 0.0, -1.0));
        assert!(red > blue + 50 && z_blue > z_red + 50);
        assert_eq!(shot.at(-2.0, 0.0, 0.53), GREEN);
    }
    studio.snapshot.options.grid = false;
    assert_eq!(studio.shoot().at(2.5, 0.0, 0.53), BLACK);
}

#[test]
fn an_icon_keeps_its_size_at_any_distance_and_can_be_hidden() {
    let mut studio = Studio::new();
    studio.add_shape(Shape::Icon(Icon::Camera), Affine3A::IDENTITY);
    let covered = |studio: &mut Studio| studio.shoot().pixels().filter(|&pixel| pixel != BLACK).count();
    let [near, far] = [2.0, 500.0].map(|distance| {
        studio.look(Vec3::splat(distance), Vec3::ZERO, perspective());
        covered(&mut studio)
    });
    assert!(near.abs_diff(far) < 10 && (400..28 * 28).contains(&near), "{near} and {far} pixels");
    studio.snapshot.options.icons = false;
    assert_eq!(covered(&mut studio), 0);
}

#[test]
fn overlay_shapes_go_over_the_scene_and_leave_no_trace() {
    let mut studio = Studio::new();
    studio.add(Primitive::Plane.id(), unlit(1.0, 0.0, 0.0), upright(20.0));
    let corners = [Vec2::new(10.0, 10.0), Vec2::new(40.0, 10.0), Vec2::new(10.0, 40.0)];
    studio.snapshot.overlay.polygon(&corners, [20, 100, 200, 255]);
    let shot = studio.shoot();
    assert_color(shot[[15, 15]], [20, 100, 200]);
    assert_eq!(shot[[35, 35]], RED);
    studio.snapshot.overlay.clear();
    assert_eq!(studio.shoot()[[15, 15]], RED);
}

#[test]
fn a_feature_that_the_scene_does_not_use_costs_no_pass() {
    let mut studio = Studio::new();
    studio.add(Primitive::Cube.id(), Material::default(), Affine3A::IDENTITY);
    studio.shoot();
    let plain = studio.passes();
    assert_eq!(
        Vec::from_iter(&plain),
        [
            "blit",
            "clear indirect commands",
            "clear instance counts",
            "cull",
            "cull: commands",
            "cull: slots",
            "opaque",
            "read back indirect commands",
            "read back instance counts",
            "sky and icons",
            "tone map"
        ]
    );

    studio.lights = vec![sun(Vec3::NEG_Y, 1.0, true), light(LightKind::Point { range: 1.0 }, Vec3::ZERO, Vec3::Y, 1.0)];
    let lit = studio.passes();
    assert!(lit.contains("shadows") && lit.contains("cluster lights"), "{lit:?}");
}

#[test]
fn a_capture_has_times_and_the_image_that_was_asked_for() {
    let mut studio = Studio::new();
    studio.add(Primitive::Cube.id(), Material::default(), Affine3A::IDENTITY);
    for quality in [Quality::FAST, Quality::BEST] {
        studio.shading().quality = Some(quality);
        let capture = studio.inspect(Some("tokens"));
        assert!(capture.report.passes.iter().all(|pass| pass.gpu_time.is_some()));
        let preview = capture.preview.unwrap();
        let covered = preview.rgba.chunks(4).filter(|pixel| pixel[..3] != BLACK).count();
        assert_eq!((preview.extent, covered), ([128, 96], 16 * 16));
    }
}
