//! Chooses the plane and the spacing of a view's grid. `grid.frag` draws it.
//!
//! An orthographic view with a step is for laying out, so its lines are where things snap, and it has a grid from
//! whichever side it looks. Any other view has the grid's floor, in powers of ten.

use glam::{Affine3A, Mat3, Mat4, Vec3};
use maquette_snapshot::Snapshot;
use maquette_viewport::Viewport;

use crate::records;

/// Lines that would be fewer logical pixels apart are thinned to every second one, as often as it takes.
const SMALLEST_CELL: f32 = 8.0;
/// The floor fades out from this sine of the angle that it is seen at, as in `grid.frag`, so a wall takes over.
const GRAZING: f32 = 0.2;
/// The cosine from which a plane is seen face on.
const FACE_ON: f32 = 0.9999;

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

pub(super) fn record(snapshot: &Snapshot) -> records::Grid {
    let camera = snapshot.viewport.camera();
    let grid_from_eye = Mat4::from(snapshot.world_from_grid.inverse() * Affine3A::from_translation(camera.position));
    let is_usable = |step: &f32| camera.is_orthographic() && step.is_normal() && *step > 0.0;
    let Some(step) = snapshot.options.grid_step.filter(is_usable) else {
        let plane_from_eye = grid_from_eye.to_cols_array_2d();
        return records::Grid { plane_from_eye, axes: [X as u32, Z as u32], spacing: 0.0, is_backdrop: 0 };
    };

    let facing = grid_from_eye.transform_vector3(camera.forward()).abs();
    let [across, normal, along] = plane_axes(facing);
    let plane_from_grid = Mat3::from_cols(Vec3::AXES[across], Vec3::AXES[normal], Vec3::AXES[along]).transpose();
    records::Grid {
        plane_from_eye: (Mat4::from_mat3(plane_from_grid) * grid_from_eye).to_cols_array_2d(),
        axes: [across as u32, along as u32],
        spacing: spacing(step, &snapshot.viewport),
        // Seen face on, its depth says nothing, and it would only cut through whatever stands across its plane.
        is_backdrop: (normal != Y || facing.y > FACE_ON).into(),
    }
}

/// The grid's axes that the shader takes as x, y and z, of which y is the plane's normal.
fn plane_axes(facing: Vec3) -> [usize; 3] {
    if facing.y >= GRAZING {
        [X, Y, Z]
    } else if facing.z >= facing.x {
        [X, Z, Y]
    } else {
        [Z, X, Y]
    }
}

/// The metres between the finest lines.
fn spacing(step: f32, viewport: &Viewport) -> f32 {
    let logical_height = viewport.extent().y.max(1) as f32 / viewport.scale_factor();
    let smallest = SMALLEST_CELL * viewport.camera().projection.height_at(1.0) / logical_height;
    let doublings = (smallest / step).log2().ceil().max(0.0);
    step * doublings.exp2()
}
