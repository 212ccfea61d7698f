//! What each part of a material does to a pixel.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use maquette_assets::{
    AlphaMode, AssetId, ColorSpace, Material, MeshData, Part, Primitive, Sampler, TextureSlot, Topology, Wrap,
};
use maquette_snapshot::{Sky, ViewMode};

use crate::studio::*;

const PLANE: AssetId = Primitive::Plane.id();

fn textured(slot: TextureSlot) -> Material {
    Material { base_color_texture: Some(slot), ..unlit(1.0, 1.0, 1.0) }
}

fn glass(red: f32, green: f32) -> Material {
    Material { base_color: [red, green, 0.0, 0.5], alpha_mode: AlphaMode::Blend, ..unlit(0.0, 0.0, 0.0) }
}

#[test]
fn an_unlit_srgb_texture_comes_out_as_it_went_in_and_the_right_way_up() {
    let mut studio = Studio::new();
    let texels = [[200, 100, 50, 255], [3, 20, 128, 255], [255, 0, 0, 255], [0, 255, 0, 255]];
    let (slot, quad) = (studio.texture(2, &texels, ColorSpace::Srgb, nearest()), studio.asset(mesh(quad())));
    studio.add(quad, textured(slot), Affine3A::IDENTITY);
    let shot = studio.shoot();
    assert_color(shot.at(-0.5, 0.5, 0.0), [200, 100, 50]);
    assert_color(shot.at(0.5, 0.5, 0.0), [3, 20, 128]);
    assert_color(shot.at(-0.5, -0.5, 0.0), RED);
}

#[test]
fn a_distant_checkerboard_averages_in_linear_light() {
    let mut studio = Studio::new();
    let checks =
        Vec::from_iter((0..256 * 256).map(|at| if (at + at / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let slot = studio.texture(256, &checks, ColorSpace::Srgb, Sampler::default());
    studio.add(PLANE, textured(slot), upright(1.3));
    let shot = studio.shoot();
    [-0.4, -0.1, 0.33].into_iter().for_each(|x| assert_color(shot.at(x, x, 0.0), [188; 3]));
}

#[test]
fn a_texture_follows_its_uv_set_its_transform_and_its_wrapping() {
    let mut studio = Studio::new();
    let quad = studio.asset(mesh(MeshData { uvs: [vec![Vec2::ZERO; 4], vec![Vec2::new(0.25, 0.0); 4]], ..quad() }));
    let cases = [(-3.0, Wrap::Repeat, RED), (0.0, Wrap::MirroredRepeat, GREEN), (3.0, Wrap::ClampToEdge, GREEN)];
    for (x, wrap, _) in cases {
        let sampler = Sampler { wrap: [wrap; 2], ..nearest() };
        let slot = studio.texture(2, &[[255, 0, 0, 255], [0, 255, 0, 255]], ColorSpace::Srgb, sampler);
        // Each of the three is needed to reach 1.25.
        let slot = TextureSlot { uv_set: 1, scale: [2.6, 1.0], offset: [0.6, 0.0], ..slot };
        studio.add(quad, textured(slot), at(x, 0.0, 0.0));
    }
    let shot = studio.shoot();
    cases.into_iter().for_each(|(x, _, color)| assert_color(shot.at(x, 0.0, 0.0), color));
}

#[test]
fn vertex_colours_multiply_the_base_colour() {
    let mut studio = Studio::new();
    let quad = studio.asset(mesh(MeshData { colors: vec![Vec4::new(1.0, 0.5, 0.0, 1.0); 4], ..quad() }));
    studio.add(quad, unlit(0.5, 1.0, 1.0), Affine3A::IDENTITY);
    assert_color(studio.shoot().at(0.0, 0.0, 0.0), [188, 188, 0]);
}

#[test]
fn a_mask_cuts_the_surface_away_and_an_opaque_material_ignores_alpha() {
    let mut studio = Studio::new();
    let (slot, quad) = (studio.half_masked(), studio.asset(mesh(quad())));
    studio.add(PLANE, unlit(1.0, 0.0, 0.0), at(0.0, 0.0, -1.0) * upright(8.0));
    studio.add(quad, Material { alpha_mode: AlphaMode::Mask, ..textured(slot) }, at(0.0, 1.5, 0.0));
    studio.add(quad, textured(slot), at(0.0, -1.5, 0.0));
    let shot = studio.shoot();
    assert_eq!([shot.at(-0.5, 1.5, 0.0), shot.at(0.5, 1.5, 0.0), shot.at(-0.5, -1.5, 0.0)], [RED, WHITE, WHITE]);
}

#[test]
fn blended_surfaces_are_drawn_from_back_to_front_across_materials() {
    let mut studio = Studio::new();
    let [red, green] = [glass(1.0, 0.0), glass(0.0, 1.0)].map(|glass| studio.asset(glass));
    let sheet = |z| at(0.0, 0.0, z) * scaled(2.0, 2.0, 0.1);
    for (material, z) in [(red, 2.0), (red, 0.0), (green, 1.0), (green, -1.0)] {
        studio.add_shape(shape(Primitive::Cube.id(), material), sheet(z));
    }
    // From the front, red is 1/2 + 1/8 and green 1/4 + 1/16.
    assert_color(studio.shoot().at(0.0, 0.0, 0.0), [207, 152, 0]);
    studio.look(Vec3::Z * -10.0, Vec3::ZERO, orthographic(6.0));
    assert_color(studio.shoot().at(0.0, 0.0, 0.0), [152, 207, 0]);
    studio.set(3, None);
    assert_color(studio.shoot().at(0.0, 0.0, 0.0), [207, 137, 0]);
}

#[test]
fn editing_a_material_can_make_its_instances_blended_and_opaque_again() {
    let mut studio = Studio::new();
    let material = studio.asset(unlit(1.0, 0.0, 0.0));
    studio.add_shape(shape(PLANE, material), upright(2.0));
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), RED);
    for (edited, color) in [(glass(1.0, 0.0), [188, 0, 0]), (unlit(0.0, 1.0, 0.0), GREEN)] {
        studio.renderer.send_assets(vec![(material, Some(edited.into()))]);
        assert_color(studio.shoot().at(0.0, 0.0, 0.0), color);
    }
}

#[test]
fn only_a_double_sided_material_shows_its_back_which_is_lit_like_a_front() {
    let mut studio = Studio::new();
    studio.lights = vec![sun(Vec3::NEG_Z, 2.0, false)];
    let (matt, turned) = (lit([1.0; 3], 0.0, 1.0), Affine3A::from_rotation_y(std::f32::consts::PI) * upright(2.0));
    studio.add(PLANE, matt.clone(), at(-2.5, 0.0, 0.0) * upright(2.0));
    studio.add(PLANE, matt.clone(), turned);
    studio.add(PLANE, Material { double_sided: true, ..matt }, at(2.5, 0.0, 0.0) * turned);
    let shot = studio.shoot();
    assert_eq!(shot.at(0.0, 0.0, 0.0), BLACK);
    assert!(shot.light_at(-2.5, 0.0, 0.0) > 0.5);
    assert_color(shot.at(2.5, 0.0, 0.0), shot.at(-2.5, 0.0, 0.0));
}

#[test]
fn a_normal_texture_bends_alike_with_given_derived_and_mirrored_tangents() {
    let mut studio = Studio::new();
    studio.shading().mode = ViewMode::Normals;
    // (0.48, 0.6, 0.64), which in this mode is also the colour that it should give.
    let slot = studio.texture(1, &[[189, 204, 209, 255]], ColorSpace::Linear, nearest());
    let given = MeshData { tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4], ..quad() };
    for (data, y) in [(given, 1.5), (quad(), -1.5)] {
        let (quad, bumpy) = (studio.asset(mesh(data)), Material { normal_texture: Some(slot), ..Material::default() });
        studio.add(quad, bumpy.clone(), at(-2.0, y, 0.0));
        studio.add(quad, bumpy, at(2.0, y, 0.0) * scaled(-1.0, 1.0, 1.0));
    }
    let shot = studio.shoot();
    for y in [1.5, -1.5] {
        assert_color(shot.at(-2.0, y, 0.0), [189, 204, 209]);
        assert_color(shot.at(2.0, y, 0.0), [255 - 189, 204, 209]);
    }
}

#[test]
fn a_turned_or_flipped_normal_texture_bends_alike_with_and_without_tangents() {
    let mut studio = Studio::new();
    studio.shading().mode = ViewMode::Normals;
    let slot = studio.texture(1, &[[189, 204, 209, 255]], ColorSpace::Linear, nearest());
    // Turning the coordinates counter-clockwise turns the picture, and so its bumps, clockwise.
    let cases = [
        (-2.5, TextureSlot { rotation: std::f32::consts::FRAC_PI_2, ..slot }, [204, 255 - 189, 209]),
        (0.0, TextureSlot { scale: [-1.0, 1.0], ..slot }, [255 - 189, 204, 209]),
        (2.5, TextureSlot { scale: [3.0, -2.0], ..slot }, [189, 255 - 204, 209]),
    ];
    let given = MeshData { tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4], ..quad() };
    for (data, y) in [(given, 1.5), (quad(), -1.5)] {
        let quad = studio.asset(mesh(data));
        for (x, slot, _) in cases {
            studio.add(quad, Material { normal_texture: Some(slot), ..Material::default() }, at(x, y, 0.0));
        }
    }
    let shot = studio.shoot();
    for (x, _, color) in cases {
        assert_color(shot.at(x, 1.5, 0.0), color);
        assert_color(shot.at(x, -1.5, 0.0), color);
    }
}

#[test]
fn occlusion_emission_and_metal_textures_each_multiply_their_factor() {
    let mut studio = Studio::new();
    studio.shading().sky = Sky::uniform(Vec3::splat(0.4));
    let slot = Some(studio.texture(1, &[[64, 128, 0, 255]], ColorSpace::Linear, nearest()));
    let white = lit([1.0; 3], 0.0, 1.0);
    let occluded = Material { occlusion_texture: slot, occlusion_strength: 0.8, ..white.clone() };
    let glowing = Material { emissive_texture: slot, emissive_color: [0.2; 3], emissive_strength: 3.0, ..white };
    studio.add(PLANE, occluded, at(-2.0, 0.0, 0.0) * upright(1.0));
    studio.add(PLANE, glowing, upright(1.0));
    let shot = studio.shoot();
    assert_near(shot.light_at(-2.0, 0.0, 0.0), 0.4 * (0.2 + 0.8 * 0.25));
    assert_near(shot.light_at(0.0, 0.0, 0.0), 0.4 + 0.6 * 0.5);

    studio.lights = vec![sun(Vec3::new(0.5, 0.0, -1.0), 1.0, false)];
    let mapped = Material { metallic_roughness_texture: slot, ..lit([0.5; 3], 1.0, 1.0) };
    studio.add(PLANE, mapped, at(2.0, 1.0, 0.0) * upright(1.0));
    studio.add(PLANE, lit([0.5; 3], 0.0, 0.502), at(2.0, -1.0, 0.0) * upright(1.0));
    let shot = studio.shoot();
    assert_color(shot.at(2.0, 1.0, 0.0), shot.at(2.0, -1.0, 0.0));
}

#[test]
fn lines_and_points_without_normals_show_their_colour() {
    let mut studio = Studio::new();
    let part = |topology, indices| Part::new(topology, indices, None);
    let data = MeshData {
        positions: vec![Vec3::new(-3.0, 1.03, 0.0), Vec3::new(3.0, 1.03, 0.0), Vec3::new(0.03, -1.03, 0.0)],
        normals: vec![Vec3::ZERO; 3],
        indices: vec![0, 1, 2],
        parts: vec![part(Topology::Lines, 0..2), part(Topology::Points, 2..3)],
        ..MeshData::default()
    };
    let wire = studio.asset(mesh(data));
    studio.add(wire, lit([0.0, 1.0, 0.0], 0.0, 1.0), Affine3A::IDENTITY);
    let shot = studio.shoot();
    assert_eq!([shot.at(1.0, 1.03, 0.0), shot.at(0.03, -1.03, 0.0), shot.at(0.0, 0.0, 0.0)], [GREEN, GREEN, BLACK]);
}

#[test]
fn three_hundred_textures_are_drawn_in_one_frame() {
    let mut studio = Studio::new();
    let tiles =
        (0..300_u16).map(|n| (f32::from(n % 20) * 0.375 - 3.6, f32::from(n / 20) * 0.375 - 2.6, n.to_le_bytes()));
    for (x, y, [low, high]) in tiles.clone() {
        let slot = studio.texture(1, &[[low, high * 200, 90, 255]], ColorSpace::Srgb, nearest());
        studio.add(PLANE, textured(slot), at(x, y, 0.0) * upright(0.3));
    }
    let shot = studio.shoot();
    tiles.for_each(|(x, y, [low, high])| assert_color(shot.at(x, y, 0.0), [low, high * 200, 90]));
}

#[test]
fn a_texture_past_the_devices_limit_is_reduced_with_one_warning() {
    let mut studio = Studio::new();
    let texels = [vec![[255, 0, 0, 255]; 1 << 16], vec![[0, 255, 0, 255]; 1 << 16]].concat();
    let (slot, quad) = (studio.texture(1 << 17, &texels, ColorSpace::Srgb, nearest()), studio.asset(mesh(quad())));
    for y in [-1.5, 1.5] {
        studio.add(quad, textured(slot), at(0.0, y, 0.0));
        let shot = studio.shoot();
        assert_eq!([shot.at(-0.5, y, 0.0), shot.at(0.5, y, 0.0)], [RED, GREEN]);
    }
    assert!(matches!(&studio.warnings[..], [warning] if warning.contains("131072×1")), "{:?}", studio.warnings);
}

#[test]
fn a_missing_texture_leaves_the_factor_until_it_arrives() {
    let mut studio = Studio::new();
    let id = AssetId::random();
    studio.add(PLANE, Material { base_color: [1.0, 1.0, 0.0, 1.0], ..textured(TextureSlot::new(id)) }, upright(2.0));
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), [255, 255, 0]);
    studio
        .renderer
        .send_assets(vec![(id, Some(texture(1, &[[0, 255, 255, 255]], ColorSpace::Srgb, nearest()).into()))]);
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), GREEN);
}
