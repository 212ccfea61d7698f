//! Fog against sums along the ray, on the rasteriser and in compute shaders.

use glam::{Affine3A, Quat, Vec3};
use maquette_assets::{AlphaMode, Material, Primitive};
use maquette_snapshot::{Fog, Icon, Shape, Sky, ViewMode};

use crate::studio::*;

fn mist(density: f32, base_height: f32, falloff: f32) -> Fog {
    let mut fog = Fog::even(Vec3::splat(0.8), density);
    (fog.base_height, fog.falloff) = (base_height, falloff);
    fog
}

/// What is seen of `light` at the far end of a ray, by small steps.
fn through(fog: Fog, eye: Vec3, end: Vec3, light: f32) -> f32 {
    let height = |step: u16| eye.y + (end.y - eye.y) * (f32::from(step) + 0.5) / 10_000.0;
    let densities = (0..10_000).map(|step| fog.density * (-fog.falloff * (height(step) - fog.base_height)).exp());
    let transmittance = (-densities.sum::<f32>() * eye.distance(end) / 10_000.0).exp();
    light * transmittance + fog.color.y * (1.0 - transmittance)
}

#[test]
fn lit_and_unlit_surfaces_fade_by_all_the_fog_along_the_ray() {
    for mut studio in Studio::on_both_paths() {
        // The middle of the view is then the middle of a pixel.
        studio.resize(65, 49);
        studio.shading().sky = Sky::uniform(Vec3::splat(0.1));
        let slot = studio.add(Primitive::Plane.id(), unlit(0.0, 0.0, 0.0), at(0.0, 0.0, 0.0));
        let planes = [unlit(0.1, 0.1, 0.1), lit([1.0; 3], 0.0, 1.0)]
            .map(|look| shape(Primitive::Plane.id(), studio.asset(look)));
        let cases = [
            (mist(0.03, 0.0, 0.0), 2.0, 9.0),
            (mist(0.05, 1.0, 0.3), 3.0, 3.0),
            (mist(0.05, 1.0, 0.3), -2.0, 14.0),
            (mist(0.05, 1.0, 0.3), 14.0, -2.0),
            // From so far above that the density at the eye is too small for a float.
            (mist(0.5, 0.0, 1.0), 300.0, 0.0),
        ];
        for (fog, eye_height, height) in cases {
            let (eye, target) = (Vec3::new(0.0, eye_height, 20.0), Vec3::Y * height);
            let facing = Quat::from_rotation_arc(Vec3::Y, (eye - target).normalize());
            studio.snapshot.atmosphere.fog = Some(fog);
            studio.look(eye, target, perspective());
            for plane in planes {
                studio.set(
                    slot,
                    Some((plane, Affine3A::from_scale_rotation_translation(Vec3::splat(50.0), facing, target))),
                );
                assert_near(studio.shoot().light_at(0.0, height, 0.0), through(fog, eye, target, 0.1));
            }
        }
    }
}

#[test]
fn a_blended_pane_and_what_is_behind_it_each_have_their_own_fog() {
    let mut studio = Studio::new();
    let (fog, eye) = (mist(0.05, 0.0, 0.0), Vec3::Z * 20.0);
    studio.snapshot.atmosphere.fog = Some(fog);
    studio.look(eye, Vec3::ZERO, perspective());
    let pane = Material { alpha_mode: AlphaMode::Blend, base_color: [0.0, 0.0, 0.0, 0.5], ..unlit(0.0, 0.0, 0.0) };
    studio.add(Primitive::Plane.id(), pane, at(0.0, 0.0, 15.0) * upright(4.0));
    studio.add(Primitive::Plane.id(), unlit(0.2, 0.2, 0.2), upright(4.0));
    let expected = (through(fog, eye, Vec3::Z * 15.0, 0.0) + through(fog, eye, Vec3::ZERO, 0.2)) / 2.0;
    assert_near(studio.shoot().light_at(0.0, 0.0, 0.0), expected);
}

#[test]
fn the_sky_shows_above_height_fog_and_meets_it_at_the_horizon() {
    let mut studio = Studio::new();
    let (fog, eye) = (mist(0.05, 0.0, 0.1), Vec3::Y * 2.0);
    studio.shading().sky = Sky::uniform(Vec3::splat(0.1));
    studio.snapshot.atmosphere.fog = Some(fog);
    for climb in [2.0, 0.7] {
        let far = eye + Vec3::new(0.0, climb, -1.0) * 500.0;
        studio.look(eye, far, perspective());
        assert_near(studio.shoot().light_at(far.x, far.y, far.z), through(fog, eye, far, 0.1));
    }
    studio.look(eye, eye + Vec3::NEG_Z, perspective());
    studio.shading().exposure = -1.0;
    let shot = studio.shoot();
    for height in [2.01, 2.0, 1.8] {
        assert_near(shot.light_at(0.0, height, -1.0), 0.4);
    }
}

#[test]
fn plans_debug_views_and_icons_have_no_fog() {
    let mut studio = Studio::new();
    studio.add(Primitive::Cube.id(), unlit(0.0, 1.0, 0.0), at(2.0, 0.0, 0.0));
    studio.add_shape(Shape::Icon(Icon::Camera), at(-2.0, 0.0, 0.0));
    let mut clear_and_foggy = |projection, mode| {
        studio.look(Vec3::Z * 10.0, Vec3::ZERO, projection);
        studio.shading().mode = mode;
        [None, Some(Fog::even(Vec3::ZERO, 5.0))].map(|fog| {
            studio.snapshot.atmosphere.fog = fog;
            studio.shoot()
        })
    };
    for (projection, mode) in
        [(orthographic(6.0), ViewMode::Lit), (perspective(), ViewMode::Normals), (perspective(), ViewMode::Cascades)]
    {
        let [clear, foggy] = clear_and_foggy(projection, mode);
        assert!(clear.pixels().eq(foggy.pixels()), "{mode:?}");
    }
    let [clear, foggy] = clear_and_foggy(perspective(), ViewMode::Lit);
    assert_eq!([clear.at(2.0, 0.0, 0.0), foggy.at(2.0, 0.0, 0.0)], [GREEN, BLACK]);
    assert!(foggy.pixels().any(|pixel| pixel != BLACK));
    assert!(clear.pixels().zip(foggy.pixels()).all(|(clear, foggy)| clear == GREEN || clear == foggy));
}

#[test]
fn the_grid_shows_against_fog_of_any_brightness() {
    let mut studio = Studio::new();
    studio.snapshot.options.grid = true;
    // Away from the coloured axes.
    studio.look(Vec3::new(50.0, 6.0, 52.0), Vec3::new(50.0, 0.0, 50.0), perspective());
    for grey in [0.0, 0.15, 0.25, 0.42, 0.9] {
        studio.snapshot.atmosphere.fog = Some(Fog::even(Vec3::splat(grey), 1.0));
        let greens = Vec::from_iter(studio.shoot().pixels().map(|pixel| pixel[1]));
        let contrast = greens.iter().max().unwrap() - greens.iter().min().unwrap();
        assert!(contrast >= 8, "{contrast} against {grey}");
    }
}
