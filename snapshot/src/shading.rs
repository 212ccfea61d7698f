//! How the picture is made. Picks are of the triangles that are drawn, and nothing else here changes them.

use std::ops::RangeInclusive;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The settings of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Shading {
    /// What surfaces show.
    pub mode: ViewMode,
    /// In stops: each doubles the light.
    pub exposure: f32,
    /// How light is fitted to the display.
    pub tone_mapping: ToneMapping,
    /// The background, and the light that comes from it.
    pub sky: Sky,
    /// `None` is [`Quality::FAST`] in a window on a software driver, and otherwise [`Quality::BEST`].
    pub quality: Option<Quality>,
    /// Draws every triangle, where a coarser level of a mesh would be within a pixel of it.
    pub full_detail: bool,
}

impl Shading {
    /// The exposures that can be chosen.
    pub const EXPOSURES: RangeInclusive<f32> = -16.0..=16.0;
}

/// What surfaces show. Shaders know the variants by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ViewMode {
    /// Their materials, lit.
    #[default]
    Lit,
    /// The edges of their triangles.
    Wireframe,
    /// Their world normals, with −1 to 1 as black to white in each channel.
    Normals,
    /// A colour for each instance.
    Ids,
    /// Their light, tinted red, green, blue and yellow by shadow cascade.
    Cascades,
}

impl ViewMode {
    /// Every mode, with its name.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Lit, "Lit"),
        (Self::Wireframe, "Wireframe"),
        (Self::Normals, "Normals"),
        (Self::Ids, "IDs"),
        (Self::Cascades, "Cascades"),
    ];
}

/// How light is fitted to the display. Shaders know the variants by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToneMapping {
    /// Keeps colours as they are, and rolls off only the highlights.
    #[default]
    Neutral,
    /// Film-like contrast, close to ACES.
    Filmic,
    /// Clips at white.
    Linear,
}

impl ToneMapping {
    /// Every curve, with its name.
    pub const ALL: &[(Self, &str)] = &[(Self::Neutral, "Neutral"), (Self::Filmic, "Filmic"), (Self::Linear, "Linear")];
}

/// A gradient around the scene, as radiance in linear RGB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Just above the horizon.
    pub horizon: Vec3,
    /// Below it.
    pub ground: Vec3,
    /// Multiplies all three, or the [`SkyImage`](crate::SkyImage) that takes their place.
    pub intensity: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Vec3::new(0.19, 0.26, 0.39),
            horizon: Vec3::new(0.6, 0.61, 0.63),
            ground: Vec3::new(0.06, 0.059, 0.06),
            intensity: 1.0,
        }
    }
}

impl Sky {
    /// The intensities that can be chosen.
    pub const INTENSITIES: RangeInclusive<f32> = 0.0..=10_000.0;

    /// The same radiance from every direction.
    pub fn uniform(radiance: Vec3) -> Self {
        Self { zenith: radiance, horizon: radiance, ground: radiance, intensity: 1.0 }
    }
}

/// The features that trade speed for looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Quality {
    /// Four samples a pixel.
    pub anti_aliasing: bool,
    /// Less of the sky's light in creases and corners.
    pub ambient_occlusion: bool,
    /// The texels along a side of each shadow cascade. Zero turns shadows off.
    pub shadow_resolution: u32,
}

impl Default for Quality {
    fn default() -> Self {
        Self::BEST
    }
}

impl Quality {
    /// The finest shadows. Their image takes 256 MiB.
    pub const MAX_SHADOW_RESOLUTION: u32 = 4096;
    /// Everything on.
    pub const BEST: Self = Self { anti_aliasing: true, ambient_occlusion: true, shadow_resolution: 2048 };
    /// One pass over the geometry, and coarser shadows.
    pub const FAST: Self = Self { anti_aliasing: false, ambient_occlusion: false, shadow_resolution: 1024 };
}
