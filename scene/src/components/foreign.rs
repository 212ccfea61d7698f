//! Data from a file that this program does not understand.

use maquette_assets::AssetId;
use serde::{Deserialize, Serialize};

use crate::Component;

/// An entity's unknown components and fields, kept so that saving writes them back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Foreign {
    /// Each one's path, such as `fog` or `point_light.flicker`, and its value as RON text.
    pub entries: Vec<(String, String)>,
    /// The assets that those values name, so that the scene keeps them listed.
    #[serde(default)]
    pub assets: Vec<AssetId>,
}

impl Component for Foreign {
    const NAME: &'static str = "foreign";
    const INTERNAL: bool = true;
}
