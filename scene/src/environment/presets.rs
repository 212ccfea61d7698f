//! Ready-made environments.

use glam::{Vec3, vec3};

use super::{Environment, LevelFog, ToneCurve};

/// A ready-made sky, with fog and bloom to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// A blue sky, and a little haze.
    Day,
    /// A glowing horizon under a deep sky.
    Sunset,
    /// Even grey light, and mist.
    Overcast,
    /// A faint blue sky, under which lamps glow.
    Night,
    /// Next to no light but the level's own, and dark fog.
    Dungeon,
}

impl Preset {
    /// Every preset, with its name.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Day, "Day"),
        (Self::Sunset, "Sunset"),
        (Self::Overcast, "Overcast"),
        (Self::Night, "Night"),
        (Self::Dungeon, "Dungeon"),
    ];

    /// From the top down.
    fn sky(self) -> [Vec3; 3] {
        match self {
            Self::Day => [vec3(0.13, 0.3, 0.72), vec3(0.62, 0.74, 0.88), vec3(0.12, 0.11, 0.09)],
            Self::Sunset => [vec3(0.07, 0.09, 0.25), vec3(1.0, 0.42, 0.17), vec3(0.05, 0.03, 0.028)],
            Self::Overcast => [vec3(0.62, 0.64, 0.68), vec3(0.52, 0.54, 0.56), vec3(0.12, 0.12, 0.12)],
            Self::Night => [vec3(0.012, 0.02, 0.06), vec3(0.045, 0.065, 0.12), vec3(0.008, 0.009, 0.014)],
            Self::Dungeon => [vec3(0.02, 0.022, 0.032), vec3(0.02, 0.02, 0.026), vec3(0.012, 0.01, 0.009)],
        }
    }

    /// Out of doors it thins upwards, or it would hide the sky.
    fn fog(self) -> LevelFog {
        let (color, density, falloff) = match self {
            Self::Day => (vec3(0.62, 0.74, 0.88), 0.002, 0.05),
            Self::Sunset => (vec3(0.75, 0.33, 0.17), 0.005, 0.1),
            Self::Overcast => (vec3(0.52, 0.54, 0.56), 0.012, 0.04),
            Self::Night => (vec3(0.035, 0.05, 0.095), 0.01, 0.1),
            Self::Dungeon => (vec3(0.014, 0.014, 0.019), 0.02, 0.0),
        };
        LevelFog { color, density, falloff, height: 0.0 }
    }

    fn bloom(self) -> f32 {
        match self {
            Self::Overcast => 0.0,
            Self::Day => 0.05,
            Self::Sunset => 0.15,
            Self::Night | Self::Dungeon => 0.25,
        }
    }
}

impl Environment {
    /// A preset in place of all but the exposure, which has to suit the level's lights. It looks the same at any.
    #[must_use]
    pub fn with_preset(self, preset: Preset) -> Self {
        let [zenith, horizon, ground] = preset.sky();
        let tone_mapping = if preset == Preset::Sunset { ToneCurve::Filmic } else { ToneCurve::Neutral };
        let (fog, bloom) = (Some(preset.fog()), preset.bloom());
        Self { tone_mapping, bloom, zenith, horizon, ground, fog, ..Self::default() }.exposed_at(self.exposure)
    }
}
