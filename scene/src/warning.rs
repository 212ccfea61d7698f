//! What the user should be told, with where to look.

use std::fmt;
use std::path::PathBuf;

use uuid::Uuid;

/// Something that is wrong, or was not done quite as asked. It displays as its text.
///
/// ```
/// use maquette_scene::{Uuid, Warning, WarningKind};
///
/// let door = Uuid::new_v4();
/// let warning = Warning::new(WarningKind::BadValue, "\"Door\" has no key").about(door).in_file("level.scene.ron");
/// assert_eq!(warning.entity, Some(door));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Warning {
    /// What sort of thing happened.
    pub kind: WarningKind,
    /// The entity that it is about, or the first of several.
    pub entity: Option<Uuid>,
    /// The file that it is about.
    pub file: Option<PathBuf>,
    /// What happened, for people to read. It names whatever they need to know, so it can stand alone.
    pub text: String,
}

/// The sorts of [`Warning`], for programs to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A value is refused, or is not what its field takes.
    BadValue,
    /// An asset, or the file that holds it, can't be found or read.
    MissingAsset,
    /// An asset was found, but may not be the one that was meant, or may not be found again.
    UncertainAsset,
    /// Something refers to an entity that is not there.
    DanglingReference,
    /// Physics components make no body, or not the one that they ask for.
    BadBody,
    /// A component does nothing as it is. That is no fault, since a game's own systems may use it.
    NoEffect,
    /// A merge has left something to decide.
    Conflict,
    /// A file holds something that this release does not know. It is kept.
    UnknownData,
    /// Something was dropped or changed on its way into or out of a format.
    LeftOut,
    /// An edit could not be made exactly as asked.
    Inexact,
    /// Unsaved edits can't be logged or recovered.
    Recovery,
    /// An instance has an override that its prefab has no place for.
    OrphanedOverride,
    /// Lights are too bright for the exposure, or the exposure was changed to suit them.
    Exposure,
    /// The first light has put out the sun that a level with no lights is given.
    DefaultSun,
    /// None of these.
    Other,
}

impl Warning {
    /// A warning that is about no entity and no file.
    pub fn new(kind: WarningKind, text: impl Into<String>) -> Self {
        Self { kind, entity: None, file: None, text: text.into() }
    }

    /// Says which entity it is about.
    #[must_use]
    pub fn about(mut self, entity: impl Into<Option<Uuid>>) -> Self {
        self.entity = entity.into();
        self
    }

    /// Says which file it is about.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.file = Some(file.into());
        self
    }

    /// The text of each.
    pub fn texts(warnings: &[Self]) -> Vec<String> {
        warnings.iter().map(|warning| warning.text.clone()).collect()
    }
}

impl WarningKind {
    /// What scripts call it, such as `missing_asset`.
    pub fn name(self) -> &'static str {
        match self {
            Self::BadValue => "bad_value",
            Self::MissingAsset => "missing_asset",
            Self::UncertainAsset => "uncertain_asset",
            Self::DanglingReference => "dangling_reference",
            Self::BadBody => "bad_body",
            Self::NoEffect => "no_effect",
            Self::Conflict => "conflict",
            Self::UnknownData => "unknown_data",
            Self::LeftOut => "left_out",
            Self::Inexact => "inexact",
            Self::Recovery => "recovery",
            Self::OrphanedOverride => "orphaned_override",
            Self::Exposure => "exposure",
            Self::DefaultSun => "default_sun",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
