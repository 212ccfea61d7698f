//! Skins and morphs, against positions worked out by hand.

use glam::{Affine3A, Vec3, Vec4};
use maquette_assets::{Material, MeshData, MorphTarget};
use maquette_snapshot::{Pose, Posed, ViewMode};

use crate::shadows::{flat_at, is_shaded, yard};
use crate::studio::*;

/// A quad that follows joint 1 by three quarters and joint 0 by the rest, and whose morphs slide it along X and Y.
pub fn rigged() -> MeshData {
    let slide = |offset| MorphTarget { positions: vec![offset; 4], ..MorphTarget::default() };
    MeshData {
        joints: vec![[0, 0, 0, 1]; 4],
        weights: vec![Vec4::new(0.25, 0.0, 0.0, 0.75); 4],
        morph_targets: vec![slide(Vec3::X), slide(Vec3::Y)],
        ..quad()
    }
}

pub fn posed(slot: u32, joints: &[Affine3A], weights: &[f32], center: Vec3) -> Posed {
    let pose = Pose::new(joints.into(), weights.into(), [center - 1.0, center + 1.0]);
    Posed { slot, pose: pose.into() }
}

#[track_caller]
fn assert_quad_at(shot: &Shot, x: f32, y: f32) {
    for (dx, dy) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
        assert_eq!([0.9, 1.1].map(|reach| shot.at(x + dx * reach, y + dy * reach, 0.0)), [WHITE, BLACK]);
    }
}

#[test]
fn instances_of_one_mesh_each_take_their_own_pose() {
    let mut studio = Studio::new();
    let square = shape(studio.asset(mesh(rigged())), studio.asset(unlit(1.0, 1.0, 1.0)));
    let [skinned, morphed, _] = [(); 3].map(|()| studio.add_shape(square, Affine3A::IDENTITY));
    studio.poses = vec![
        posed(morphed, &[], &[-2.5, 1.5], Vec3::new(-2.5, 1.5, 0.0)),
        posed(skinned, &[at(1.0, 0.0, 0.0), at(3.0, 0.0, 0.0)], &[0.0, 0.0], Vec3::X * 2.5),
    ];
    let shot = studio.shoot();
    [(2.5, 0.0), (-2.5, 1.5), (0.0, 0.0)].into_iter().for_each(|(x, y)| assert_quad_at(&shot, x, y));

    // The morph comes first, so the joints turn its slide along X into one along Y.
    let turn = at(2.5, 0.0, 0.0) * Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_2);
    studio.poses[1] = posed(skinned, &[turn; 2], &[-1.5, 0.0], Vec3::new(2.5, -1.5, 0.0));
    assert_quad_at(&studio.shoot(), 2.5, -1.5);

    studio.poses.remove(0);
    let shot = studio.shoot();
    assert_quad_at(&shot, 2.5, -1.5);
    assert_eq!(shot.at(-2.5, 1.5, 0.0), BLACK);
}

#[test]
fn culling_uses_the_posed_bounds() {
    let mut studio = Studio::new();
    let square = studio.asset(mesh(rigged()));
    let arriving = studio.add(square, unlit(1.0, 1.0, 1.0), at(50.0, 0.0, 0.0));
    let leaving = studio.add(square, unlit(1.0, 0.0, 0.0), Affine3A::IDENTITY);
    studio.poses =
        Vec::from([(arriving, -50.0), (leaving, 50.0)].map(|(slot, x)| posed(slot, &[], &[x, 0.0], Vec3::X * x)));
    assert_quad_at(&studio.shoot(), 0.0, 0.0);
    assert_eq!(studio.inspect(None).visible_instances, 1);
}

#[test]
fn normals_follow_morphs_and_joints() {
    let mut studio = Studio::new();
    studio.shading().mode = ViewMode::Normals;
    let tilt = MorphTarget { normals: vec![Vec3::new(0.0, 0.6, -0.2); 4], ..MorphTarget::default() };
    let square = studio.asset(mesh(MeshData { morph_targets: vec![tilt], ..rigged() }));
    let slot = studio.add(square, Material::default(), Affine3A::IDENTITY);
    studio.poses = vec![posed(slot, &[Affine3A::from_rotation_y(0.6_f32.asin()); 2], &[1.0], Vec3::ZERO)];
    // (0.48, 0.6, 0.64)
    assert_color(studio.shoot().at(0.0, 0.0, 0.0), [189, 204, 209]);
}

#[test]
fn the_shadow_follows_the_pose() {
    let mut studio = yard(10.0);
    let square = studio.asset(mesh(rigged()));
    let slot = studio.add(square, Material::default(), flat_at(-20.0, 20.0, 0.0));
    studio.poses = vec![posed(slot, &[at(3.0, 0.0, 0.0); 2], &[0.0, 0.0], Vec3::X * 3.0)];
    let shot = studio.shoot();
    assert!(is_shaded(&shot, 3.0, 0.0) && !is_shaded(&shot, 0.0, 0.0));
}
