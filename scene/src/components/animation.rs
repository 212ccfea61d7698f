//! What ties an imported model's clips, skins and morph targets to its entities.

use maquette_assets::{AssetId, AssetKind};
use serde::{Deserialize, Serialize};

use crate::{Component, EntityRef, Hint};

/// The entity that stands for one node of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Binding {
    /// The name by which clips and skins know the node. Renaming the entity does not change it.
    pub node: String,
    /// The entity.
    pub entity: EntityRef,
}

impl Binding {
    /// Binds `node` to `entity`.
    pub fn new(node: impl Into<String>, entity: EntityRef) -> Self {
        Self { node: node.into(), entity }
    }
}

/// Plays a clip on a model's entities. The time is not saved, and playing changes no saved value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Animation {
    /// The clip to play.
    pub clip: Option<AssetId>,
    /// Whether it runs while the level is played.
    pub playing: bool,
    /// Whether it starts again at its end.
    pub looping: bool,
    /// Seconds of the clip for each second; below zero it runs backwards.
    pub speed: f32,
    /// The clips to choose from.
    pub clips: Vec<AssetId>,
    /// The nodes that those clips move.
    pub targets: Vec<Binding>,
}

impl Default for Animation {
    fn default() -> Self {
        Self { clip: None, playing: false, looping: true, speed: 1.0, clips: Vec::new(), targets: Vec::new() }
    }
}

impl Component for Animation {
    const NAME: &'static str = "animation";
    const HINTS: &'static [Hint] = &[
        Hint::new("clip").asset(AssetKind::Clip),
        Hint::new("playing").help("Runs the clip while the level is played."),
        Hint::new("speed").help("Below zero the clip runs backwards."),
        Hint::new("clips").asset(AssetKind::Clip),
    ];
}

/// Bends the entity's mesh with other entities as its joints. The mesh follows them alone, not its own transform.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Skeleton {
    /// The bind pose.
    pub skin: Option<AssetId>,
    /// The entity for each of the skin's joints, in any order.
    pub joints: Vec<Binding>,
}

impl Component for Skeleton {
    const NAME: &'static str = "skeleton";
    const HINTS: &'static [Hint] = &[Hint::new("skin").asset(AssetKind::Skin)];
}

/// The weights of the morph targets of the entity's mesh. A target without one has the mesh's default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Morph {
    /// In the order of the mesh's targets.
    pub weights: Vec<f32>,
}

impl Component for Morph {
    const NAME: &'static str = "morph";
}
