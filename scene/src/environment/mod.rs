//! How a level looks beyond its entities: exposure, the sky, fog and bloom.
//!
//! ```
//! use maquette_scene::Scene;
//! use maquette_scene::environment::{Environment, Preset};
//!
//! let mut scene = Scene::new();
//! let mut night = Environment::default().with_preset(Preset::Night);
//! night.bloom = 0.2;
//! scene.set_environment(night)?;
//! assert!(scene.environment().fog.is_some());
//! # Ok::<(), maquette_scene::SceneError>(())
//! ```

mod presets;

use glam::Vec3;
use maquette_assets::{AssetId, AssetKind};
use serde::{Deserialize, Serialize};

pub use self::presets::Preset;
use crate::reflect::check_numbers;
use crate::{Hint, SceneError};

/// The look of a level. The default is that of a level which has none, and is not saved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Environment {
    /// In stops: each doubles the light.
    pub exposure: f32,
    /// How light is fitted to the display.
    pub tone_mapping: ToneCurve,
    /// The share of the light above white that is spread around it, from 0 to 1.
    pub bloom: f32,
    /// Multiplies the sky's colours or its image, and the light that comes from them.
    pub sky_intensity: f32,
    /// A [`Panorama`](maquette_assets::Panorama). While it is loaded, it takes the place of the three colours.
    pub sky_image: Option<AssetId>,
    /// How far that image is turned about +Y, in degrees.
    pub sky_turn: f32,
    /// The sky straight up, as radiance in linear RGB.
    pub zenith: Vec3,
    /// The sky just above the horizon.
    pub horizon: Vec3,
    /// All that is below the horizon.
    pub ground: Vec3,
    /// Hides what is far away, or low down.
    pub fog: Option<LevelFog>,
}

/// How a level's light is fitted to the display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToneCurve {
    /// Keeps colours as they are, and rolls off only the highlights.
    #[default]
    Neutral,
    /// Film-like contrast, close to ACES.
    Filmic,
    /// Clips at white.
    Linear,
}

/// Fog that fills a level. Its density at a height `y` is `density × exp(−falloff × (y − height))`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LevelFog {
    /// How it looks where nothing shows through, in linear RGB. The level's exposure does not act on it.
    pub color: Vec3,
    /// For each metre: a share of `exp(−density × distance)` of a surface's light gets through.
    pub density: f32,
    /// How quickly it thins for each metre upwards. With zero it is as dense at every height.
    pub falloff: f32,
    /// The height at which it has its `density`, in metres.
    pub height: f32,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            exposure: 0.0,
            tone_mapping: ToneCurve::default(),
            bloom: 0.0,
            sky_intensity: 1.0,
            sky_image: None,
            sky_turn: 0.0,
            zenith: Vec3::new(0.19, 0.26, 0.39),
            horizon: Vec3::new(0.6, 0.61, 0.63),
            ground: Vec3::new(0.06, 0.059, 0.06),
            fog: None,
        }
    }
}

impl Default for LevelFog {
    fn default() -> Self {
        Self { color: Vec3::new(0.6, 0.61, 0.63), density: 0.02, falloff: 0.0, height: 0.0 }
    }
}

const MOST_STOPS: f32 = 16.0;
/// Enough to make up for the least exposure.
const BRIGHTEST: f32 = 100_000.0;

const fn radiance(field: &'static str) -> Hint {
    Hint::new(field).color().range(0.0, BRIGHTEST)
}

impl Environment {
    /// The name of its section in a scene file.
    pub const SECTION: &str = "environment";

    /// The limits and the presentation of its fields, for a [`Schema`](crate::Schema).
    pub const HINTS: &[Hint] = &[
        Hint::new("exposure").range(-MOST_STOPS, MOST_STOPS).unit("stops").help("Each stop doubles the light."),
        Hint::new("tone_mapping").help("How bright light is fitted to the display."),
        Hint::new("bloom").range(0.0, 1.0).help("The share of the light above white that is spread around it."),
        Hint::new("sky_intensity").range(0.0, BRIGHTEST).help("Multiplies the sky, and the light that comes from it."),
        Hint::new("sky_image").asset(AssetKind::Panorama).help("An .hdr or .exr panorama, which lights the level."),
        Hint::new("sky_turn").unit("°").help("Turns the image about the vertical."),
        radiance("zenith").help("The sky straight up."),
        radiance("horizon").help("The sky just above the horizon."),
        radiance("ground").help("All that is below the horizon."),
        radiance("color").initial(0.6).help("What is seen where the fog hides everything."),
        Hint::new("density").range(0.0, 100.0).initial(0.02).unit("/m").help("0.02 hides half of what is 35 m off."),
        Hint::new("falloff").range(0.0, 100.0).initial(0.05).unit("/m").help("How quickly it thins upwards."),
        Hint::new("height").unit("m").help("The height at which fog with a falloff has its density."),
    ];

    /// Checks that every number is finite, and within the limits of the [hints](Self::HINTS).
    pub fn check(&self) -> Result<(), SceneError> {
        let refusal = |reason| SceneError::InvalidComponent { component: Self::SECTION, reason };
        check_numbers(self, Self::HINTS).map_err(refusal)
    }

    /// The same at another exposure, with the sky scaled so that it looks as it did. So only the level's lights change in
    /// the picture. Both numbers are kept within their limits.
    #[must_use]
    pub fn exposed_at(mut self, exposure: f32) -> Self {
        let exposure = exposure.clamp(-MOST_STOPS, MOST_STOPS);
        let gain = (self.exposure - exposure).exp2();
        self.exposure = exposure;
        self.sky_intensity = (self.sky_intensity * gain).min(BRIGHTEST);
        self
    }
}
