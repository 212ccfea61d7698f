//! An image of the whole sky.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

/// The light that comes from every direction, as an equirectangular image of high range.
#[derive(Clone, PartialEq)]
pub struct Panorama {
    extent: UVec2,
    rgb: Arc<Vec<f32>>,
}

impl Panorama {
    /// The brightest that a channel can be. It is the largest 16-bit float, which is what a GPU holds a sky in.
    const BRIGHTEST: f32 = 65_504.0;

    /// Takes linear red, green and blue for each pixel, row by row from the top. A value that is negative or no number
    /// becomes zero, and one above 65,504 becomes that. `None` if there are no pixels, or not as many as `extent` says.
    pub fn new(extent: UVec2, mut rgb: Vec<f32>) -> Option<Self> {
        if rgb.is_empty() || extent.as_u64vec2().element_product().checked_mul(3) != Some(rgb.len() as u64) {
            return None;
        }
        for value in &mut rgb {
            *value = if value.is_nan() { 0.0 } else { value.clamp(0.0, Self::BRIGHTEST) };
        }
        Some(Self { extent, rgb: Arc::new(rgb) })
    }

    /// The width and the height.
    pub fn extent(&self) -> UVec2 {
        self.extent
    }

    /// Three values for each pixel. They are shared, so that a renderer needs no copy.
    pub fn rgb(&self) -> &Arc<Vec<f32>> {
        &self.rgb
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panorama").field("extent", &self.extent).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_would_spoil_a_picture_are_made_harmless() {
        let rgb = vec![f32::NAN, -1.0, f32::INFINITY, f32::NEG_INFINITY, 0.5, 1e30];
        let panorama = Panorama::new(UVec2::new(2, 1), rgb).unwrap();
        assert_eq!(**panorama.rgb(), [0.0, 0.0, 65_504.0, 0.0, 0.5, 65_504.0]);
        assert_eq!(Panorama::new(UVec2::new(2, 1), vec![0.0; 3]), None);
        assert_eq!(Panorama::new(UVec2::ZERO, Vec::new()), None);
    }
}
