//! The sun's shadows: four cascades in the quarters of one depth image.
//!
//! The view is cut at depths that mix an even and a logarithmic spacing, as in parallel-split shadow maps. Each slice is
//! wrapped in a sphere, whose size doesn't change as the camera turns, and the sphere's centre is moved to a whole
//! texel of a grid that is fixed in the world. So shadow edges stay still while the camera moves.

use glam::{DMat3, DVec3, Mat4, UVec2, Vec3};
use maquette_render_graph::{Access, Frame, ImageDesc, ImageHandle, Load, Result};
use maquette_viewport::Camera;

use super::shading::{FAR, depth_test};
use crate::scene::{Keep, Sight};
use crate::{Picture, SceneFrame, SurfaceShader};

/// How far towards the sun casters are looked for, in metres. Depth is reversed, so this costs no precision.
const CASTER_REACH: f64 = 10_000.0;
/// As `CASCADE_BLEND` in `shadows.glsl`.
const BLEND: f32 = 0.15;
/// Room for the snapping, the filter and the step along the normal, in texels.
const BORDER: f32 = 12.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cascade {
    pub clip_from_eye: Mat4,
    /// The view depth at which it ends.
    pub end: f32,
    /// The side of a texel, in metres.
    pub texel: f32,
}

/// The view depths at which the cascades end.
fn splits(near: f32, far: f32, lambda: f32) -> [f32; 4] {
    [0.25, 0.5, 0.75, 1.0]
        .map(|share| lambda * near * (far / near).powf(share) + (1.0 - lambda) * (near + (far - near) * share))
}

pub(super) fn fit(
    camera: &Camera,
    aspect: f32,
    sunlight: Vec3,
    distance: f32,
    lambda: f32,
    texels: u32,
) -> [Cascade; 4] {
    let near = camera.projection.near().max(0.01);
    let ends = splits(near, distance.min(camera.projection.far()).max(near * 2.0), lambda.clamp(0.0, 1.0));
    let to_sun = -sunlight.as_dvec3().normalize_or(DVec3::NEG_Y);
    let right = to_sun.any_orthonormal_vector();
    let light_from_world = DMat3::from_cols(right, to_sun.cross(right), to_sun).transpose();
    let eye = light_from_world * camera.position.as_dvec3();

    let bounds = [0.0, 0.0, ends[0], ends[1], ends[2], ends[3]];
    std::array::from_fn(|index| {
        // A cascade is also read where the one before fades into it.
        let [earlier, start, end] = [0, 1, 2].map(|step| bounds[index + step]);
        let (depth, radius) = enclosing_sphere(camera, aspect, start - (start - earlier) * BLEND, end);
        let texel = 2.0 * radius / (texels as f32 - 2.0 * BORDER);
        let (step, half_side) = (f64::from(texel), f64::from(texel) * f64::from(texels) / 2.0);
        let center = eye + light_from_world * (camera.forward() * depth).as_dvec3();
        let far_middle = (center / step).round() * step - DVec3::Z * half_side;

        let scale = DVec3::new(1.0 / half_side, -1.0 / half_side, 1.0 / (2.0 * half_side + CASTER_REACH));
        let linear = (DMat3::from_diagonal(scale) * light_from_world).as_mat3();
        let clip_from_eye = Mat4::from_mat3_translation(linear, (scale * (eye - far_middle)).as_vec3());
        Cascade { clip_from_eye, end, texel }
    })
}

/// The view depth of the centre, and the radius, of the least sphere around a slice of the view.
fn enclosing_sphere(camera: &Camera, aspect: f32, start: f32, end: f32) -> (f32, f32) {
    let [near, far] = [start, end].map(|depth| camera.projection.height_at(depth) / 2.0 * aspect.hypot(1.0));
    let depth = (start.midpoint(end) + (far * far - near * near) / (2.0 * (end - start))).min(end);
    (depth, far.hypot(end - depth))
}

/// Culls and draws the casters of each cascade, and returns the depth image.
pub(super) fn draw<'a>(
    frame: &mut Frame<'a>,
    scene: &SceneFrame<'a>,
    cascades: &[Cascade; 4],
    texels: u32,
) -> Result<ImageHandle> {
    let sights = cascades.map(|cascade| Sight::new(cascade.clip_from_eye, UVec2::splat(texels)));
    let corner = move |index: u32| [index % 2 * texels, index / 2 * texels];
    let is_computed = scene.should_rasterise(frame, &sights[0], Keep::Depth);
    let mut atlas = frame.create_image("shadow cascades", ImageDesc::new(Picture::DEPTH, [texels * 2; 2]));
    let mut casters = Vec::new();
    for (index, sight) in (0..).zip(sights) {
        let name = format!("cascade {}", index + 1);
        if is_computed {
            let depths = scene.rasterise(frame, &name, sight, Keep::Depth)?.seen;
            let mut pass = frame.pass(&format!("{name}: copy"));
            pass.read(depths, Access::TransferRead);
            atlas = pass.write(atlas, Access::TransferWrite);
            pass.execute(move |commands| commands.copy_buffer_to_image(depths, atlas, corner(index), [texels; 2]));
            casters.push(scene.cull_not_computed(frame, &format!("cull {name}"), sight)?);
        } else {
            casters.push(scene.cull_hidden(frame, &format!("cull {name}"), sight)?);
        }
    }
    let mut pass = frame.pass("shadows");
    let atlas = pass.depth(atlas, if is_computed { Load::Keep } else { Load::Clear(FAR) });
    casters.iter().for_each(|list| list.declare(&mut pass));
    pass.execute(move |commands| {
        let shader = SurfaceShader::new(crate::shaders::depth(), &[], depth_test(true)).shapes_only();
        for (index, list) in (0..).zip(casters) {
            commands.set_viewport(corner(index).map(|side| side as f32), [texels as f32; 2])?;
            commands.set_scissor(corner(index), [texels; 2])?;
            list.draw_casters(commands, &shader)?;
        }
        Ok(())
    });
    Ok(atlas)
}

#[cfg(test)]
mod tests {
    use glam::{EulerRot, Quat};
    use maquette_viewport::Projection;

    use super::*;

    const SUNLIGHT: Vec3 = Vec3::new(0.36, -0.8, 0.48);

    fn random_camera(random: &mut fastrand::Rng, projection: Projection) -> Camera {
        let mut number = |most: f32| (random.f32() * 2.0 - 1.0) * most;
        Camera {
            position: Vec3::new(number(20.0), number(20.0), number(20.0)),
            rotation: Quat::from_euler(EulerRot::YXZ, number(3.0), number(1.5), 0.0),
            projection,
        }
    }

    #[test]
    fn the_default_splits_lie_between_even_and_logarithmic() {
        assert_eq!(splits(0.1, 200.0, 0.5).map(|depth| format!("{depth:.2}")), ["25.37", "52.26", "89.97", "200.00"]);
    }

    #[test]
    fn a_point_keeps_its_place_within_a_texel_however_the_camera_moves() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut phases = std::iter::repeat_with(|| {
            let camera = random_camera(&mut random, Projection::Perspective { fov: 45.0, near: 0.1, far: 1e4 });
            fit(&camera, 1.5, SUNLIGHT, 200.0, 0.5, 1024).map(|cascade| {
                let clip = cascade.clip_from_eye.transform_point3(Vec3::new(1.3, 0.2, -4.1) - camera.position);
                clip.truncate() * 512.0
            })
        });
        let first = phases.next().unwrap();
        for later in phases.take(50) {
            for shift in first.iter().zip(later).map(|(first, later)| later - first) {
                assert!(shift.abs_diff_eq(shift.round(), 0.01), "moved by {shift} texels");
            }
        }
    }

    #[test]
    fn each_cascade_holds_its_slice_of_the_view() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..60 {
            let projection = match round % 3 {
                0 => Projection::Orthographic { height: 1.0 + random.f32() * 100.0, near: -500.0, far: 500.0 },
                _ => Projection::Perspective { fov: 10.0 + random.f32() * 120.0, near: 0.1, far: f32::INFINITY },
            };
            let (camera, mut start) = (random_camera(&mut random, projection), 0.1);
            for cascade in fit(&camera, 2.0, SUNLIGHT, 200.0, random.f32(), 1024) {
                for (depth, x, y) in [start, cascade.end].into_iter().flat_map(|d| [(d, 2.0, 1.0), (d, -2.0, -1.0)]) {
                    let half = projection.height_at(depth) / 2.0;
                    let corner = camera.rotation * Vec3::new(x * half, y * half, -depth);
                    let clip = cascade.clip_from_eye.transform_point3(corner);
                    assert!(clip.truncate().abs().max_element() < 0.99 && (0.0..1.0).contains(&clip.z), "{clip}");
                }
                start = cascade.end;
            }
        }
    }
}
