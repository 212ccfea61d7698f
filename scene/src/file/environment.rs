//! The section `environment`.
//!
//! It travels with the sections that we don't know, which is also how an earlier release keeps it. So undo, the recovery
//! log and merging need no kind of step for it. The text there is the truth, and the scene keeps what it means beside it.
//!
//! That text has only the fields that are not at their defaults, and then any that a later release has added. A section
//! that can't be read is *damaged*: it is kept as it is, and means the default.

use std::borrow::Cow;

use maquette_assets::Hold;

use super::syntax::{parse, print};
use super::unknown::{self, Entries};
use super::{Compound, Document};
use crate::components::Foreign;
use crate::environment::Environment;
use crate::{Scene, SceneError, Schema, Warning, WarningKind};

const SECTION: &str = Environment::SECTION;

/// What a scene's section means.
#[derive(Clone, Default)]
pub(crate) struct HeldEnvironment {
    value: Environment,
    _sky_image: Option<Hold>,
}

/// A section that has been read.
#[derive(Default)]
struct Section {
    value: Environment,
    /// By their paths from the top of the file.
    unknown: Entries,
}

impl Section {
    /// That of a scene with none is the default. It fails with the cause if it is damaged.
    fn among(foreign: &Foreign) -> Result<Self, String> {
        let Some((_, text)) = foreign.entries.iter().find(|(name, _)| name == SECTION) else {
            return Ok(Self::default());
        };
        let value: Environment = parse(text).map_err(|fault| format!("{SECTION}: {}", fault.cause))?;
        value.check().map_err(|error| error.to_string())?;
        let mut unknown = Entries::new();
        unknown::collect(&Schema::of::<Environment>(&[]), text, SECTION, &mut unknown).map_err(|fault| fault.cause)?;
        Ok(Self { value, unknown })
    }

    /// With the fields that are at their defaults too.
    fn full_text(&self) -> String {
        let mut text = String::new();
        print(&mut text, &self.value).expect("it is plain data");
        for (path, value) in &self.unknown {
            unknown::graft(&mut text, &path[SECTION.len() + 1..], value);
        }
        text
    }

    /// Replaces the section, or removes it if there is nothing to say.
    fn put_among(&self, foreign: &mut Foreign) {
        let (own, default) = (self.full_text(), Self::default().full_text());
        let default = fields(&default);
        let mut said = fields(&own);
        said.retain(|field| !default.contains(field));
        foreign.entries.retain(|(name, _)| name != SECTION);
        // Always first, so that the order of edits leaves no trace in the file.
        if !said.is_empty() {
            foreign.entries.insert(0, (SECTION.to_owned(), format!("({})", said.join(", "))));
        }
    }
}

/// Each `name: value` of a struct's text.
fn fields(text: &str) -> Vec<String> {
    let parts = Compound::split(text).map(|compound| compound.parts).unwrap_or_default();
    parts.into_iter().filter_map(|(name, value)| Some(format!("{}: {value}", name?))).collect()
}

/// Gives a section that has just been read its plain form, and says what is wrong with it.
pub(super) fn settle(foreign: &mut Foreign, warnings: &mut Vec<Warning>, mended: &mut Vec<Warning>) {
    match Section::among(foreign) {
        Ok(section) => {
            section.put_among(foreign);
            warnings.extend(section.unknown.iter().map(|(path, _)| super::read::unknown_field(path)));
        }
        Err(cause) => {
            mended.push(Warning::new(WarningKind::BadValue, format!("{cause}; it is kept as it is, and not used")));
        }
    }
}

/// The same sections, with this one as [`settle`] would leave it. Its text need not have come from a file.
pub(super) fn settled(foreign: &Foreign) -> Cow<'_, Foreign> {
    let mut settled = Cow::Borrowed(foreign);
    if foreign.entries.iter().any(|(name, _)| name == SECTION)
        && let Ok(section) = Section::among(foreign)
    {
        section.put_among(settled.to_mut());
    }
    settled
}

/// The section's text as a file has it: one field a line, so that git can merge changes to different ones.
pub(super) fn laid_out(foreign: &Foreign, text: &str) -> String {
    if Section::among(foreign).is_err() {
        return text.to_owned();
    }
    let lines = String::from_iter(fields(text).iter().map(|field| format!("        {field},\n\n")));
    format!("(\n{lines}    )")
}

impl Foreign {
    /// The environment of a scene that has these [sections](Scene::foreign).
    #[doc(hidden)]
    pub fn environment(&self) -> Environment {
        Section::among(self).unwrap_or_default().value
    }

    /// Its text with every field, unless it is damaged. Compared so, a field that is left out has its default.
    #[doc(hidden)]
    pub fn environment_in_full(&self) -> Option<String> {
        Some(Section::among(self).ok()?.full_text())
    }

    /// The same sections with another environment.
    #[doc(hidden)]
    pub fn with_environment(&self, value: Environment) -> Result<Self, SceneError> {
        value.check()?;
        let mut foreign = self.clone();
        Section { value, ..Section::among(self).unwrap_or_default() }.put_among(&mut foreign);
        Ok(foreign)
    }
}

impl Scene {
    /// How the level looks: its exposure, sky, fog and bloom.
    pub fn environment(&self) -> &Environment {
        &self.environment.value
    }

    /// Replaces the [`environment`](Self::environment), and holds its sky image. It is saved, but not journalled.
    pub fn set_environment(&mut self, environment: Environment) -> Result<(), SceneError> {
        self.set_foreign(self.foreign.with_environment(environment)?);
        Ok(())
    }

    /// Works out what the section means, after it has been replaced.
    pub(crate) fn follow_environment(&mut self) {
        let value = self.foreign.environment();
        self.environment = HeldEnvironment { value, _sky_image: value.sky_image.map(|id| self.assets().hold(id)) };
    }
}

impl Document {
    /// Drops the entry of its sky image, for a file that is read as a prefab. The level's own sky is the one that shows.
    #[doc(hidden)]
    pub fn forget_sky_image(&mut self) {
        if let Some(id) = self.foreign.environment().sky_image {
            self.assets.sources.remove(&id);
        }
    }
}
