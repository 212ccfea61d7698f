//! The sky as a quadtree of patches, which `filter_sky.comp` sums over.
//!
//! Each patch knows its light and where the middle of that light is. So a large patch can stand for all that is in it
//! when seen from afar, and a sun stays just where it is, as in Barnes and Hut's method for gravity.

use std::f32::consts::{PI, TAU};

use bytemuck::Zeroable;
use glam::{UVec2, Vec3};

use super::pixels::{SkyPixels, share_above};
use crate::records::SkyPatch;

/// How many of the smallest patches there are across and down. As `SKY_LAYER` in `sky_layers.glsl`.
pub(super) const LEAVES: UVec2 = UVec2::new(256, 128);
/// The side of the largest patches, in leaves.
const ROOT: u32 = 32;

/// Every patch, each followed by all that are within it.
pub(super) fn of(pixels: &SkyPixels) -> Vec<SkyPatch> {
    let leaves = pixels.resized(LEAVES);
    let mut patches = Vec::new();
    for y in 0..LEAVES.y / ROOT {
        for x in 0..LEAVES.x / ROOT {
            add_patch(&mut patches, &leaves, UVec2::new(x, y) * ROOT, ROOT);
        }
    }
    patches
}

/// What adds up from a patch's quarters to the patch.
#[derive(Default)]
struct PatchSums {
    light: Vec3,
    area: f32,
    /// Directions, weighted by the light from them.
    moment: Vec3,
}

fn add_patch(patches: &mut Vec<SkyPatch>, leaves: &SkyPixels, corner: UVec2, side: u32) -> PatchSums {
    let index = patches.len();
    patches.push(SkyPatch::zeroed());
    let mut sums = PatchSums::default();
    if side == 1 {
        sums = leaf(leaves, corner);
    } else {
        for quarter in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
            let part = add_patch(patches, leaves, corner + quarter * side / 2, side / 2);
            sums.light += part.light;
            sums.area += part.area;
            sums.moment += part.moment;
        }
    }
    patches[index] = SkyPatch {
        direction: sums.moment.normalize().into(),
        area: sums.area,
        light: sums.light.into(),
        count: (patches.len() - index) as u32,
    };
    sums
}

fn leaf(leaves: &SkyPixels, place: UVec2) -> PatchSums {
    let [top, bottom] = [place.y, place.y + 1].map(|row| share_above(f64::from(row) / f64::from(LEAVES.y)));
    let area = (bottom - top) as f32;
    let light = Vec3::from(leaves.values[(place.y * LEAVES.x + place.x) as usize]) * area;

    let middle = (place.as_vec2() + 0.5) / LEAVES.as_vec2();
    let (around, down) = ((middle.x - 0.5) * TAU, middle.y * PI);
    let direction = Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
    // A black patch has a middle too.
    PatchSums { light, area, moment: direction * (light.element_sum() + area * 1e-9) }
}
