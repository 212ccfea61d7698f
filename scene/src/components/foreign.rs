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

/// What an entity from another program's file had beyond our components, kept for an export to the same format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Residue {
    /// The format's file extension.
    pub format: String,
    /// Text that only that format's reader and writer understand.
    pub data: String,
}

impl Component for Residue {
    const NAME: &'static str = "residue";
    const INTERNAL: bool = true;
}
