//! Lights, in glTF's units. Directional and spot light travels along the entity's −Z.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Component, Hint};

const COLOR: Hint = Hint::new("color").color();
const CANDELA: Hint = Hint::new("intensity").at_least(0.0).unit("cd");
const RANGE: Hint = Hint::new("range").at_least(0.0).unit("m").help("The light fades to nothing at this distance.");
const CAST_SHADOWS: Hint =
    Hint::new("cast_shadows").unwritten_when_off().help("Walls and props stop its light. A bulb around it does not.");

/// Light from infinitely far away, such as the sun.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DirectionalLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Lux.
    pub intensity: f32,
    /// Whether it casts shadows.
    pub cast_shadows: bool,
    /// How far a surface is moved towards the light before it is tested for shadow.
    pub shadow_bias: f32,
    /// How far from the camera shadows reach, in metres.
    pub shadow_distance: f32,
    /// How the shadow cascades are spaced: 0 evenly, 1 logarithmically.
    pub split_lambda: f32,
}

impl Default for DirectionalLight {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            intensity: 3.0,
            cast_shadows: true,
            shadow_bias: 0.005,
            shadow_distance: 200.0,
            split_lambda: 0.5,
        }
    }
}

impl Component for DirectionalLight {
    const NAME: &'static str = "directional_light";
    const HINTS: &'static [Hint] = &[
        COLOR,
        Hint::new("intensity").at_least(0.0).unit("lx"),
        Hint::new("shadow_bias").at_least(0.0).help("Raise it if lit surfaces show stripes of shadow."),
        Hint::new("shadow_distance").at_least(0.0).unit("m").help("How far from the camera shadows reach."),
        Hint::new("split_lambda").range(0.0, 1.0).help("Higher values spend more shadow detail near the camera."),
    ];
}

/// Light that spreads evenly from a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PointLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Candela.
    pub intensity: f32,
    /// The distance at which it has faded to nothing, in metres.
    pub range: f32,
    /// Whether it casts shadows.
    pub cast_shadows: bool,
}

impl Default for PointLight {
    fn default() -> Self {
        Self { color: Vec3::ONE, intensity: 30.0, range: 15.0, cast_shadows: false }
    }
}

impl Component for PointLight {
    const NAME: &'static str = "point_light";
    const HINTS: &'static [Hint] = &[COLOR, CANDELA, RANGE, CAST_SHADOWS];
}

/// A cone of light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SpotLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Candela.
    pub intensity: f32,
    /// The distance at which it has faded to nothing, in metres.
    pub range: f32,
    /// Degrees from the axis at which it starts to fade. More than `outer_angle` gives a hard edge.
    pub inner_angle: f32,
    /// Degrees from the axis at which it ends.
    pub outer_angle: f32,
    /// Whether it casts shadows.
    pub cast_shadows: bool,
}

impl Default for SpotLight {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            intensity: 60.0,
            range: 20.0,
            inner_angle: 25.0,
            outer_angle: 35.0,
            cast_shadows: false,
        }
    }
}

impl Component for SpotLight {
    const NAME: &'static str = "spot_light";
    const HINTS: &'static [Hint] = &[
        COLOR,
        CANDELA,
        RANGE,
        Hint::new("inner_angle").range(0.0, 90.0).unit("°").help("The light starts to fade this far from its axis."),
        Hint::new("outer_angle").range(0.0, 90.0).unit("°").help("The light ends this far from its axis."),
        CAST_SHADOWS,
    ];
}
