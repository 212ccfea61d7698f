//! A point of view saved in the scene.

use serde::{Deserialize, Serialize};

use crate::{Component, Hint};

/// A camera that looks along the entity's −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Camera {
    /// Whether things shrink with distance.
    pub projection: Projection,
    /// A perspective camera's full vertical angle, in degrees.
    pub fov: f32,
    /// The full height that an orthographic camera sees, in metres.
    pub ortho_height: f32,
    /// The nearest distance drawn, in metres.
    pub near: f32,
    /// The farthest distance drawn, in metres.
    pub far: f32,
    /// Width over height. With none, the camera takes the shape of what it draws into.
    pub aspect: Option<f32>,
}

/// How a [`Camera`] flattens the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Projection {
    /// Distant things look smaller.
    Perspective,
    /// Size does not depend on distance.
    Orthographic,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            projection: Projection::Perspective,
            fov: 45.0,
            ortho_height: 10.0,
            near: 0.1,
            far: 1000.0,
            aspect: None,
        }
    }
}

impl Component for Camera {
    const NAME: &'static str = "camera";
    const HINTS: &'static [Hint] = &[
        Hint::new("fov").range(0.01, 179.0).unit("°").help("The vertical angle of a perspective camera."),
        Hint::new("ortho_height").at_least(1e-4).unit("m").help("The height that an orthographic camera sees."),
        Hint::new("near").unit("m"),
        Hint::new("far").unit("m"),
        Hint::new("aspect").range(0.01, 100.0).initial(16.0 / 9.0).help("Width over height."),
    ];

    fn validate(&self) -> Result<(), String> {
        if self.projection == Projection::Perspective && self.near <= 0.0 {
            return Err(format!("near must be above 0 for a perspective camera, not {}", self.near));
        }
        if self.far <= self.near {
            return Err(format!("far ({}) must be beyond near ({})", self.far, self.near));
        }
        Ok(())
    }
}
