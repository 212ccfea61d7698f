//! Specular, clear coat and sheen, against the formulas of their glTF extensions.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};
use maquette_assets::{ColorSpace, Material, Primitive, TextureSlot};
use maquette_snapshot::{LightKind, Sky, ViewMode};

use crate::studio::*;

/// Adds a row of squares that face the eye, and gives the x of each.
fn add_swatches<const N: usize>(studio: &mut Studio, materials: [Material; N]) -> [f32; N] {
    let quad = studio.asset(mesh(quad()));
    let places = std::array::from_fn(|index| index as f32 - 3.5);
    for (material, x) in materials.into_iter().zip(places) {
        studio.add(quad, material, at(x, 0.0, 0.0) * scaled(0.4, 0.4, 0.4));
    }
    places
}

fn black(roughness: f32) -> Material {
    lit([0.0; 3], 0.0, roughness)
}

#[test]
fn no_layer_makes_or_loses_light_in_a_white_furnace() {
    let mut studio = Studio::new();
    studio.shading().sky = Sky::uniform(Vec3::splat(0.5));
    for (y, metallic, roughness) in [(-2.0, 0.0, 0.1), (0.0, 0.0, 0.9), (2.0, 1.0, 0.5)] {
        let white = lit([1.0; 3], metallic, roughness);
        let specular = Material { ior: 2.4, specular: 0.6, ..white.clone() };
        let coated = Material { clearcoat: 1.0, clearcoat_roughness: roughness, ..white.clone() };
        let cloth = Material { sheen_color: [1.0; 3], sheen_roughness: roughness, ..white };
        let all = Material { ior: 0.0, specular_color: [0.5; 3], clearcoat: 0.5, ..cloth.clone() };
        for (x, material) in [(-3.0, specular), (-1.0, coated), (1.0, cloth), (3.0, all)] {
            studio.add(Primitive::Sphere.id(), material, at(x, y, 0.0) * scaled(1.8, 1.8, 1.8));
        }
    }
    studio.shoot().pixels().for_each(|pixel| assert_color(pixel, [188; 3]));
}

#[test]
fn a_highlight_is_as_bright_as_the_reflectance_under_the_sun_and_under_a_lamp() {
    let mut studio = Studio::new();
    let (materials, reflectances): (Vec<_>, Vec<f32>) = [
        (black(0.5), 0.04),
        (Material { ior: 2.0, ..black(0.5) }, 1.0 / 9.0),
        (Material { ior: 2.0, specular: 0.5, ..black(0.5) }, 0.5 / 9.0),
        (Material { specular_color: [0.0, 3.0, 0.0], ..black(0.5) }, 0.12),
        (Material { ior: 0.0, specular_color: [0.2; 3], ..black(0.5) }, 0.2),
        (Material { specular: 0.0, clearcoat: 0.5, clearcoat_roughness: 0.5, ..black(1.0) }, 0.02),
    ]
    .into_iter()
    .unzip();
    let places = add_swatches::<6>(&mut studio, materials.try_into().unwrap());

    // Straight on, the lobe is 1 / (4 pi alpha^2). Both lights give 3 lux.
    let lobe = 3.0 / (4.0 * PI * 0.5_f32.powi(4));
    let lamp = light(LightKind::Point { range: 1e5 }, Vec3::Z * 1000.0, Vec3::NEG_Z, 3e6);
    for source in [sun(Vec3::NEG_Z, 3.0, false), lamp] {
        studio.lights = vec![sun(Vec3::NEG_Z, 0.0, false), source];
        let shot = studio.shoot();
        for (&x, reflectance) in places.iter().zip(&reflectances) {
            assert_near(shot.light_at(x, 0.0, 0.0), reflectance * lobe);
        }
    }
}

#[test]
fn sheen_gives_the_same_light_under_an_even_sky_as_under_many_lights_that_add_up_to_one() {
    let mut studio = Studio::new();
    let quad = studio.asset(mesh(quad()));
    let cases = [(-2.5, 0.3, 1.3), (0.0, 0.6, 1.0), (2.5, 1.0, 0.3)];
    for (x, sheen_roughness, turn) in cases {
        let cloth = Material { specular: 0.0, sheen_color: [1.0; 3], sheen_roughness, ..black(1.0) };
        studio.add(quad, cloth, at(x, 0.0, 0.0) * Affine3A::from_rotation_y(turn));
    }
    studio.shading().sky = Sky::uniform(Vec3::ONE);
    let under_sky = studio.shoot();

    // A golden spiral spreads them evenly over the sphere.
    const COUNT: u16 = 800;
    studio.shading().sky = Sky::uniform(Vec3::ZERO);
    studio.lights = Vec::from_iter((0..COUNT).map(f32::from).map(|index| {
        let height = 1.0 - (2.0 * index + 1.0) / f32::from(COUNT);
        let (sine, cosine) = (index * PI * (3.0 - 5_f32.sqrt())).sin_cos();
        let radius = (1.0 - height * height).sqrt();
        sun(Vec3::new(cosine * radius, height, sine * radius), 4.0 * PI / f32::from(COUNT), false)
    }));
    let under_lights = studio.shoot();
    for (x, ..) in cases {
        assert!(under_sky.light_at(x, 0.0, 0.0) > 0.1);
        assert_near(under_lights.light_at(x, 0.0, 0.0), under_sky.light_at(x, 0.0, 0.0));
    }
}

#[test]
fn each_texture_multiplies_its_factor_by_its_own_channel() {
    let mut studio = Studio::new();
    studio.shading().sky = Sky::uniform(Vec3::splat(0.3));
    studio.lights = vec![sun(Vec3::new(0.1, 0.0, -1.0), 1.0, false), sun(Vec3::new(1.0, 0.0, -0.3), 0.9, false)];
    // Only the transform reaches the second texel, which is 0.2, 0.4, 0.6 and 0.8.
    let texture = studio.texture(2, &[[0; 4], [51, 102, 153, 204]], ColorSpace::Linear, nearest());
    let slot = Some(TextureSlot { scale: [0.0; 2], offset: [0.75, 0.5], ..texture });
    let shiny = Material { ior: 4.0, ..black(0.6) };
    let coated = Material { specular: 0.0, clearcoat: 1.0, clearcoat_roughness: 0.7, ..black(1.0) };
    let cloth = Material { sheen_color: [1.0; 3], sheen_roughness: 1.0, ..black(1.0) };
    let pairs = [
        (&shiny, Material { specular_texture: slot, ..shiny.clone() }, Material { specular: 0.8, ..shiny.clone() }),
        (
            &shiny,
            Material { specular_color_texture: slot, ..shiny.clone() },
            Material { specular_color: [0.2, 0.4, 0.6], ..shiny.clone() },
        ),
        (
            &coated,
            Material { clearcoat_texture: slot, ..coated.clone() },
            Material { clearcoat: 0.2, ..coated.clone() },
        ),
        (
            &coated,
            Material { clearcoat_roughness_texture: slot, ..coated.clone() },
            Material { clearcoat_roughness: 0.28, ..coated.clone() },
        ),
        (
            &cloth,
            Material { sheen_color_texture: slot, ..cloth.clone() },
            Material { sheen_color: [0.2, 0.4, 0.6], ..cloth.clone() },
        ),
        (
            &cloth,
            Material { sheen_roughness_texture: slot, ..cloth.clone() },
            Material { sheen_roughness: 0.8, ..cloth.clone() },
        ),
    ];
    let quad = studio.asset(mesh(quad()));
    let places = [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0];
    for ((whole, textured, scaled_down), x) in pairs.into_iter().zip(places) {
        for (material, y) in [(whole.clone(), 1.0), (textured, 0.0), (scaled_down, -1.0)] {
            studio.add(quad, material, at(x, y, 0.0) * scaled(0.4, 0.4, 0.4));
        }
    }
    let shot = studio.shoot();
    for x in places {
        assert_color(shot.at(x, 0.0, 0.0), shot.at(x, -1.0, 0.0));
        assert!(shot.at(x, 0.0, 0.0)[1].abs_diff(shot.at(x, 1.0, 0.0)[1]) > 4, "the texture at {x} does nothing");
    }
}

#[test]
fn a_coat_has_normals_of_its_own_and_dims_the_glow_below_it() {
    let mut studio = Studio::new();
    // The texel leans the normal to (0.6, 0, 0.8), which mirrors this sun into the eye.
    let leaning = Some(studio.texture(1, &[[204, 128, 229, 255]], ColorSpace::Linear, nearest()));
    studio.lights = vec![sun(-Vec3::new(0.96, 0.0, 0.28), 1.0, false)];
    let coated = Material { specular: 0.0, clearcoat: 1.0, clearcoat_roughness: 0.3, ..black(1.0) };
    let [bent, under_bent_base, flattened, glowing] = add_swatches(
        &mut studio,
        [
            Material { clearcoat_normal_texture: leaning, ..coated.clone() },
            Material { normal_texture: leaning, ..coated.clone() },
            Material { clearcoat_normal_texture: leaning, clearcoat_normal_scale: 0.0, ..coated.clone() },
            Material { emissive_color: [0.9; 3], ..coated },
        ],
    );
    let shot = studio.shoot();
    assert!(shot.light_at(bent, 0.0, 0.0) > 0.3);
    assert!(shot.light_at(under_bent_base, 0.0, 0.0) < 0.01 && shot.light_at(flattened, 0.0, 0.0) < 0.01);
    assert_near(shot.light_at(glowing, 0.0, 0.0), 0.9 * 0.96);
}

#[test]
fn specular_factors_stay_with_the_compute_shaders_and_look_the_same_there() {
    let [drawn, computed] = [false, true].map(|sifting| {
        let mut studio = crate::culling::with_levers(false, sifting);
        studio.shading().mode = ViewMode::Lit;
        studio.lights = vec![sun(Vec3::NEG_Z, 3.0, false)];
        let tinted = Material { ior: 2.0, specular: 0.7, specular_color: [1.5, 1.0, 0.2], ..black(0.5) };
        let places = add_swatches(&mut studio, [tinted, black(0.5)]);
        let shot = studio.shoot();
        assert_eq!(studio.passes().contains("shade samples"), sifting);
        places.map(|x| shot.at(x, 0.0, 0.0))
    });
    assert_ne!(drawn[0], drawn[1]);
    drawn.into_iter().zip(computed).for_each(|(drawn, computed)| assert_color(computed, drawn));
}
