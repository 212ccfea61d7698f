//! Equirectangular pixels on their way to the GPU: cleaned, resized without losing light, and fitted to half floats.

use std::f64::consts::PI;

use glam::{UVec2, Vec3};
use maquette_snapshot::SkyImage;
use vulkano::half::f16;

/// Far above the sun's two billion nits, and far below where sums would overflow.
const BRIGHTEST: f32 = 1e12;
/// The brightest value is stored as this, which leaves half floats eight powers of ten below it.
const STORED_PEAK: f32 = 32_768.0;

/// Radiance from every direction, row by row from the top.
pub(super) struct SkyPixels {
    pub extent: UVec2,
    pub values: Vec<[f32; 3]>,
}

impl SkyPixels {
    /// The image at no more than `most` pixels, and the radiance that a value of 1 then stands for.
    pub fn fitted(image: &SkyImage, most: UVec2) -> (Self, f32) {
        let mut pixels = resize(image.pixels(), image.extent(), image.extent().min(most));
        let values = pixels.values.as_flattened_mut();
        let unit = values.iter().copied().fold(1e-20, f32::max) / STORED_PEAK;
        for value in values {
            *value /= unit;
        }
        (pixels, unit)
    }

    pub fn resized(&self, extent: UVec2) -> Self {
        resize(&self.values, self.extent, extent)
    }

    /// The bits of four half floats for each pixel.
    pub fn halves(&self) -> Vec<[u16; 4]> {
        let texel =
            |&[red, green, blue]: &[f32; 3]| [red, green, blue, 1.0].map(|value| f16::from_f32(value).to_bits());
        self.values.iter().map(texel).collect()
    }
}

/// The share of the sphere that lies above a place in the image, from 0 at its top to 1 at its bottom.
pub(super) fn share_above(down: f64) -> f64 {
    (1.0 - (PI * down).cos()) / 2.0
}

/// Each new pixel is the mean over the solid angle that it covers. So a small sun keeps its light, and nothing rings.
fn resize(values: &[[f32; 3]], from: UVec2, to: UVec2) -> SkyPixels {
    let columns = overlaps(from.x, to.x, |across| across);
    let mut resized = Vec::with_capacity(to.element_product() as usize);
    for rows in overlaps(from.y, to.y, share_above) {
        for columns in &columns {
            let mut mean = Vec3::ZERO;
            for &(row, row_share) in &rows {
                for &(column, column_share) in columns {
                    mean += Vec3::from(values[row * from.x as usize + column].map(clean)) * (row_share * column_share);
                }
            }
            resized.push(mean.into());
        }
    }
    SkyPixels { extent: to, values: resized }
}

fn clean(value: f32) -> f32 {
    if value == f32::INFINITY {
        // A sun that was too bright for a file of half floats.
        f16::MAX.to_f32()
    } else if value > 0.0 {
        value.min(BRIGHTEST)
    } else {
        0.0
    }
}

/// For each of `to` cells along an axis, those of `from` cells that it overlaps, and their shares of it by `measure`.
fn overlaps(from: u32, to: u32, measure: fn(f64) -> f64) -> Vec<Vec<(usize, f32)>> {
    // The axis has `from × to` steps, so every cell of either kind starts at a whole one.
    let (from, to) = (u64::from(from), u64::from(to));
    let between = |start: u64, end: u64| {
        let steps = (from * to) as f64;
        measure(end as f64 / steps) - measure(start as f64 / steps)
    };
    let mut cells = Vec::new();
    for cell in 0..to {
        let (start, end) = (cell * from, (cell + 1) * from);
        let share = |old: u64| between(start.max(old * to), end.min((old + 1) * to)) / between(start, end);
        cells.push((start / to..end.div_ceil(to)).map(|old| (old as usize, share(old) as f32)).collect());
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(pixels: &SkyPixels) -> f64 {
        let [width, height] = pixels.extent.as_dvec2().to_array();
        let mut total = 0.0;
        for (index, value) in pixels.values.iter().enumerate() {
            let row = (index / pixels.extent.x as usize) as f64;
            total += f64::from(value[0]) * (share_above((row + 1.0) / height) - share_above(row / height)) / width;
        }
        total
    }

    #[test]
    fn resizing_keeps_the_light_of_a_sun_wherever_it_is() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [from, to] = [(); 2].map(|()| UVec2::new(random.u32(1..40), random.u32(1..40)));
            let mut pixels = SkyPixels { extent: from, values: vec![[1.0; 3]; from.element_product() as usize] };
            let sun = random.usize(..pixels.values.len());
            pixels.values[sun] = [1e6; 3];
            assert!((mean(&pixels.resized(to)) / mean(&pixels) - 1.0).abs() < 1e-4, "{from} to {to}");
        }
    }
}
