//! How the picture is made. None of it changes what is picked.

use glam::Vec3;

/// The settings of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// `None` is [`Quality::BEST`] on a GPU and [`Quality::FAST`] on a software driver.
    pub quality: Option<Quality>,
}

/// What surfaces show. Shaders know the variants by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    pub const ALL: [(Self, &str); 5] = [
        (Self::Lit, "Lit"),
        (Self::Wireframe, "Wireframe"),
        (Self::Normals, "Normals"),
        (Self::Ids, "IDs"),
        (Self::Cascades, "Cascades"),
    ];
}

/// How light is fitted to the display. Shaders know the variants by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    pub const ALL: [(Self, &str); 3] = [(Self::Neutral, "Neutral"), (Self::Filmic, "Filmic"), (Self::Linear, "Linear")];
}

/// A gradient around the scene, as radiance in linear RGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Just above the horizon.
    pub horizon: Vec3,
    /// Below it.
    pub ground: Vec3,
    /// Multiplies all three.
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
    /// The same radiance from every direction.
    pub fn uniform(radiance: Vec3) -> Self {
        Self { zenith: radiance, horizon: radiance, ground: radiance, intensity: 1.0 }
    }
}

/// The features that trade speed for looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quality {
    /// Four samples a pixel.
    pub anti_aliasing: bool,
    /// Less of the sky's light in creases and corners.
    pub ambient_occlusion: bool,
    /// The texels along a side of each shadow cascade. Zero turns shadows off.
    pub shadow_resolution: u32,
}

impl Quality {
    /// Everything on.
    pub const BEST: Self = Self { anti_aliasing: true, ambient_occlusion: true, shadow_resolution: 2048 };
    /// One pass over the geometry, and coarser shadows.
    pub const FAST: Self = Self { anti_aliasing: false, ambient_occlusion: false, shadow_resolution: 1024 };
}
