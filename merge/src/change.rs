//! One line of a diff.

use std::fmt;

use maquette_assets::AssetId;
use maquette_scene::file::uuids_in;
use maquette_scene::{Scene, SceneRead, Uuid};
use serde_json::{Value, json};

use crate::entity::quoted;
use crate::ron_to_json;
use crate::sources::tail;

/// What kind of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The entity is new.
    Added,
    /// The entity is gone.
    Removed,
    /// The entity has another name.
    Renamed,
    /// The entity has another parent, or another place among its siblings.
    Moved,
    /// A field has another value, or was added or removed.
    Changed,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Moved => "moved",
            Self::Changed => "changed",
        })
    }
}

/// One difference between two scenes. It displays as a line for people.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// The entity; none for the grid, a material or another setting.
    pub entity: Option<Uuid>,
    /// The name of the entity or the setting.
    pub name: String,
    /// A path such as `position` or `point_light.range`; `after` for the sibling that it follows; empty for a whole
    /// entity.
    pub field: String,
    /// The old value as RON, if there was one.
    pub before: Option<String>,
    /// The new value as RON, if there is one.
    pub after: Option<String>,
    /// The change in words, with names in place of UUIDs.
    pub summary: String,
}

impl Change {
    /// `{kind, uuid, name, field, before, after}`. A value that is not there is left out.
    pub fn to_json(&self) -> Value {
        let mut json = json!({ "kind": self.kind.to_string(), "uuid": self.entity, "name": self.name });
        if !self.field.is_empty() {
            json["field"] = self.field.clone().into();
        }
        for (key, text) in [("before", &self.before), ("after", &self.after)] {
            if let Some(text) = text {
                json[key] = ron_to_json(text);
            }
        }
        json
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:8}\"{}\"", self.kind, self.name)?;
        if let Some(uuid) = self.entity {
            write!(f, " ({uuid})")?;
        }
        write!(f, ": {}", self.summary)
    }
}

/// A value's RON with the names of the scene's entities and assets in place of their UUIDs.
#[doc(hidden)]
pub fn with_names(text: &str, scene: &Scene) -> String {
    with_labels(text, |uuid| name_of(uuid, scene))
}

/// Like [`with_names`], and with the file of each asset that has one, to tell namesakes apart.
#[doc(hidden)]
pub fn with_sources(text: &str, scene: &Scene) -> String {
    with_labels(text, |uuid| match scene.assets().source(AssetId::from_uuid(uuid)) {
        Some(source) => format!("{}: {}", tail(&source.path), source.name()),
        None => name_of(uuid, scene),
    })
}

fn name_of(uuid: Uuid, scene: &Scene) -> String {
    let name = scene.find(uuid).map(|id| scene.name(id)).or_else(|| scene.assets().name(AssetId::from_uuid(uuid)));
    name.map_or_else(|| uuid.to_string(), str::to_owned)
}

fn with_labels(text: &str, label: impl Fn(Uuid) -> String) -> String {
    let (mut labelled, mut rest) = (String::new(), text);
    for uuid in uuids_in(text) {
        if let Some((before, after)) = rest.split_once(&quoted(uuid)) {
            labelled.extend([before, "\"", &label(uuid), "\""]);
            rest = after;
        }
    }
    labelled + rest
}

/// `field: old -> new`, in which each value is named as its own scene has it.
pub(crate) fn summary(field: &str, texts: [Option<&str>; 2], scenes: [&Scene; 2]) -> String {
    let [mut before, mut after] = [0, 1].map(|side| texts[side].map(|text| with_names(text, scenes[side])));
    // Namesakes are told apart by their files, or else by their UUIDs.
    if before == after {
        [before, after] = [0, 1].map(|side| texts[side].map(|text| with_sources(text, scenes[side])));
    }
    if before == after {
        [before, after] = texts.map(|text| text.map(str::to_owned));
    }
    let words = match (before, after) {
        (Some(before), Some(after)) => format!("{field} {before} -> {after}"),
        (None, after) => format!("{field} added: {}", after.unwrap_or_default()),
        (Some(before), None) => format!("{field} removed, was {before}"),
    };
    words.trim_start().to_owned()
}
