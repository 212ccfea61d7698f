//! How an export is shaped.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// An engine that a glTF export can be shaped for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Engine {
    /// Components as `bevy_skein` reads them, with bodies and colliders as Avian's.
    Bevy,
    /// Bodies and colliders in the OMI extensions, and components as metadata.
    Godot,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] = &[Self::Bevy, Self::Godot];
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bevy => "Bevy",
            Self::Godot => "Godot",
        })
    }
}

impl FromStr for Engine {
    type Err = String;

    /// From its name, in any letter case.
    fn from_str(name: &str) -> Result<Self, String> {
        let named = Self::ALL.iter().find(|engine| engine.to_string().eq_ignore_ascii_case(name));
        named.copied().ok_or_else(|| format!("there is no export for \"{name}\"; choose bevy or godot"))
    }
}

/// What [`Formats::export`](crate::Formats::export) writes, and how. The default is the whole scene, in one file, for
/// no engine in particular.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The engine that will load the file, which must be glTF.
    pub engine: Option<Engine>,
    /// Only these entities and all below them, each where it is in the world.
    pub only: Option<Vec<Uuid>>,
    /// Brushes that never move are drawn as one mesh, and collide as one body.
    pub merge_brushes: bool,
    /// The buffer and the images of a `.gltf` are files beside it.
    pub separate_files: bool,
}
