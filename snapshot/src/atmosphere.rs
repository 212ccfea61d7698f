//! What surrounds the scene and lies between it and the eye: an image of the sky, fog and bloom.

use std::fmt;
use std::sync::Arc;

use glam::{UVec2, Vec3};

/// The parts of the environment that [`Shading`](crate::Shading) lacks. All views share it, and the default adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Atmosphere {
    /// Takes the place of the sky's three colours. [`Sky::intensity`](crate::Sky::intensity) is its strength.
    pub sky_image: Option<SkyImage>,
    /// How far the image is turned about +Y, in radians, anticlockwise as seen from above.
    pub sky_turn: f32,
    /// Hides what is far away, or low down.
    pub fog: Option<Fog>,
    /// The share of the light above white that is spread around it, from 0 to 1.
    pub bloom: f32,
    /// The share of its light that the sun of a scene with no lights loses, from 0 to 1.
    #[doc(hidden)]
    pub default_sun_dimming: f32,
}

/// Radiance from every direction, as an equirectangular image. Two are equal only if they share their pixels.
///
/// The top row is straight up. The middle column looks along +X, and the column three quarters across along +Z.
#[derive(Clone)]
pub struct SkyImage {
    extent: UVec2,
    rgb: Arc<Vec<f32>>,
}

impl SkyImage {
    /// Takes linear red, green and blue for each pixel, row by row from the top. Values that are negative or no number
    /// are drawn as zero. Returns `None` if there are no pixels, or not as many as `extent` says.
    pub fn new(extent: UVec2, rgb: impl Into<Arc<Vec<f32>>>) -> Option<Self> {
        let rgb = rgb.into();
        let values = extent.as_u64vec2().element_product().checked_mul(3)?;
        (values > 0 && values == rgb.len() as u64).then_some(Self { extent, rgb })
    }

    /// The width and the height.
    pub fn extent(&self) -> UVec2 {
        self.extent
    }

    /// Row by row from the top.
    pub fn pixels(&self) -> &[[f32; 3]] {
        self.rgb.as_chunks().0
    }
}

impl PartialEq for SkyImage {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rgb, &other.rgb)
    }
}

impl fmt::Debug for SkyImage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SkyImage").field("extent", &self.extent).finish_non_exhaustive()
    }
}

/// Fog whose density at a height `y` is `density × exp(−falloff × (y − base_height))`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// The radiance of fog that nothing shows through, in linear RGB. Exposure acts on it, and the sky's intensity doesn't.
    pub color: Vec3,
    /// For each metre. A share of `exp(−density × distance)` of a surface's light gets through even fog.
    pub density: f32,
    /// The height at which it has that density.
    pub base_height: f32,
    /// For each metre upwards. Zero is even fog, which hides all of the sky.
    pub falloff: f32,
}

impl Fog {
    /// Fog that is as dense at every height.
    pub fn even(color: Vec3, density: f32) -> Self {
        Self { color, density, base_height: 0.0, falloff: 0.0 }
    }
}
