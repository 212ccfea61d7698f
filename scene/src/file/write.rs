//! Writes a document. Nothing but its contents decides the bytes: entities are in document order, components and
//! assets are sorted, and what is at its default is left out.
//!
//! Each entity and asset is one line with an empty line after it, because git only merges two changes when an
//! unchanged line lies between them.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::ops::Range;

use foldhash::HashMap;
use glam::Vec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::game::write_game_components;
use super::paths::PathWriter;
use super::syntax::{EXTENSIONS_LINE, is_identifier, print, push_quoted, quote, quote_path, tidy};
use super::unknown::{Entries, graft};
use super::{Document, FileError, Progress};
use crate::components::Foreign;
use crate::environment::Environment;
use crate::prefab::{Attachment, Link};
use crate::{Component, ComponentValue, Grid, Row, Subtrees, Uuid};

/// About how long an entity's line is.
const LINE_BYTES: usize = 256;
const LINES_PER_JOB: usize = 256;
/// Bounds the text that is held at once, and how long a cancelled save goes on.
const JOBS_PER_ROUND: usize = 8;
const ENTITY_FIELDS: [&str; 12] = [
    "uuid",
    "name",
    "parent",
    "position",
    "rotation",
    "scale",
    "active",
    "locked",
    "group",
    Foreign::NAME,
    Link::NAME,
    Attachment::NAME,
];
const SECTIONS: [&str; 6] = ["version", "grid", "assets", "materials", "entities", "conflicts"];

/// Takes the text, a part at a time.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&str) -> Result<(), FileError>;

pub(super) fn document(
    document: &Document,
    mut paths: Option<PathWriter>,
    progress: &Progress,
    sink: Sink<'_>,
) -> Result<(), FileError> {
    let Document { entities, assets, grid, foreign, conflicts } = document;
    let foreign = &*super::environment::settled(foreign);
    let unknown = UnknownFields::of(foreign);
    // Release 0.1.0 would show an instance as an empty entity, and let it be edited as one.
    let version = if entities.has_structure() { 2 } else { 1 };
    let mut out = String::new();
    _ = write!(out, "{EXTENSIONS_LINE}\n(\n    version: {version},\n\n");
    out += &format!("    grid: {},\n\n", unknown.added_to(grid_text(grid), "grid"));
    for (name, value) in foreign.entries.iter().filter(|(name, _)| is_identifier(name) && !SECTIONS.contains(&&**name))
    {
        let value = if name == Environment::SECTION { &super::environment::laid_out(foreign, value) } else { value };
        _ = write!(out, "    {name}: {value},\n\n");
    }

    out += "    assets: {\n";
    for (id, (path, item)) in &assets.sources {
        let path = match &mut paths {
            Some(paths) => paths.relative(path),
            None => path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        };
        let text = format!("(path: {}, item: {})", quote_path(&path), quote(item));
        _ = write!(out, "        \"{id}\": {},\n\n", unknown.added_to(text, &format!("assets.{id}")));
    }
    out += "    },\n\n    materials: {\n";
    for (id, (name, material)) in &assets.materials {
        let mut text = format!("(name: {}, surface: ", quote(name));
        print(&mut text, material).map_err(|error| FileError::Unwritable(format!("the material {name}: {error}")))?;
        _ = write!(out, "        \"{id}\": {},\n\n", unknown.added_to(text + ")", &format!("materials.{id}")));
    }
    sink(&(out + "    },\n\n    entities: [\n"))?;
    entity_list(entities, progress, sink)?;
    let mut end = "    ],\n".to_owned();
    super::conflict::write(&mut end, conflicts);
    sink(&(end + ")\n"))
}

fn grid_text(grid: &Grid) -> String {
    let mut text = "(origin: ".to_owned();
    vector(&mut text, grid.origin);
    text += ", rotation: ";
    vector(&mut text, grid.rotation);
    text + ")"
}

/// The unknown fields outside the entities, by what they are in: `grid`, `assets.UUID` or `materials.UUID`.
struct UnknownFields<'a>(HashMap<&'a str, Vec<(&'a str, &'a str)>>);

impl<'a> UnknownFields<'a> {
    fn of(foreign: &'a Foreign) -> Self {
        let mut by_owner = HashMap::<_, Vec<_>>::default();
        for (path, value) in &foreign.entries {
            let dots_in_owner = usize::from(!path.starts_with("grid."));
            if let Some((dot, _)) = path.match_indices('.').nth(dots_in_owner) {
                by_owner.entry(&path[..dot]).or_default().push((&path[dot + 1..], value.as_str()));
            }
        }
        Self(by_owner)
    }

    fn added_to(&self, mut text: String, owner: &str) -> String {
        for (path, value) in self.0.get(owner).into_iter().flatten() {
            graft(&mut text, path, value);
        }
        text
    }
}

pub(crate) fn vector(out: &mut String, vector: Vec3) {
    // Adding zero turns a negative zero into a plain one.
    for (lead, value) in ["(", ", ", ", "].into_iter().zip((vector + Vec3::ZERO).to_array()) {
        *out += lead;
        number(out, value);
    }
    out.push(')');
}

/// The shortest text that reads back as `value`. `zmij` is several times quicker than `std`, which is left to choose
/// where exponents begin so that no update of a library rewrites people's files.
fn number(out: &mut String, value: f32) {
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        *out += zmij::Buffer::new().format_finite(value);
    } else {
        _ = write!(out, "{value:?}");
    }
}

fn uuid(out: &mut String, uuid: Uuid) {
    out.extend(["\"", uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()), "\""]);
}

/// Threads write each round's lines while this one hands over the last round's.
fn entity_list(entities: &Subtrees, progress: &Progress, sink: Sink<'_>) -> Result<(), FileError> {
    let job = |start: usize| lines(entities, start..entities.len().min(start + LINES_PER_JOB));
    let mut hand_over = |parts: Vec<Result<String, FileError>>| parts.into_iter().try_for_each(|part| sink(&part?));
    let (starts, mut parts) = (Vec::from_iter((0..entities.len()).step_by(LINES_PER_JOB)), Vec::new());
    for round in starts.chunks(JOBS_PER_ROUND) {
        if progress.is_cancelled() {
            return Err(FileError::Cancelled);
        }
        progress.set_fraction(round[0] as f32 / entities.len() as f32);
        // A small edit's record for the recovery log should wake no thread.
        if let [only] = *round {
            parts.push(job(only));
        } else {
            let ready = std::mem::take(&mut parts);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| parts.par_extend(round.par_iter().copied().map(job)));
                hand_over(ready)
            })?;
        }
    }
    hand_over(parts)
}

fn lines(entities: &Subtrees, rows: Range<usize>) -> Result<String, FileError> {
    let (mut out, mut latest) = (String::with_capacity(LINE_BYTES * rows.len()), Latest::default());
    for index in rows {
        let row = entities.row(index);
        own_fields(&mut out, row, row.parent.map(|parent| entities.row(parent).uuid));
        components(&mut out, entities.components(index).filter(|value| value.link().is_none()), &mut latest)
            .map_err(|error| FileError::Unwritable(format!("\"{}\": {error}", row.name)))?;
        // Last, since it may take several lines.
        if let Some(link) = entities.link(index) {
            out.extend([", ", Link::NAME, ": "]);
            super::instance::write_link(&mut out, link, true).expect("a string takes any text");
        }
        out += "),\n\n";
    }
    Ok(out)
}

pub(super) fn own_fields(
    out: &mut String,
    Row { uuid: id, name, transform, flags, .. }: Row<'_>,
    parent: Option<Uuid>,
) {
    *out += "        (uuid: ";
    uuid(out, id);
    *out += ", name: ";
    push_quoted(out, name);
    if let Some(parent) = parent {
        *out += ", parent: ";
        uuid(out, parent);
    }
    let vectors = [
        (", position: ", transform.position, Vec3::ZERO),
        (", rotation: ", transform.rotation, Vec3::ZERO),
        (", scale: ", transform.scale, Vec3::ONE),
    ];
    for (label, value, _) in vectors.into_iter().filter(|(_, value, default)| value != default) {
        *out += label;
        vector(out, value);
    }
    let switches =
        [(!flags.active, ", active: false"), (flags.locked, ", locked: true"), (flags.group, ", group: true")];
    out.extend(switches.into_iter().filter_map(|(set, text)| set.then_some(text)));
}

/// The text of the latest component of each type, since neighbours often have equal ones.
#[derive(Default)]
pub(super) struct Latest<'a>(Vec<(&'a ComponentValue, String)>);

impl<'a> Latest<'a> {
    fn index_of(&mut self, value: &'a ComponentValue) -> Result<usize, crate::SceneError> {
        let index = self.0.iter().position(|(latest, _)| latest.name() == value.name());
        match index {
            Some(index) if self.0[index].0 == value => {}
            Some(index) => self.0[index] = (value, value.to_ron()?),
            None => self.0.push((value, value.to_ron()?)),
        }
        Ok(index.unwrap_or(self.0.len() - 1))
    }
}

type Fields<'a> = SmallVec<[(&'a str, Cow<'a, str>); 4]>;

pub(super) fn components<'a>(
    out: &mut String,
    values: impl Iterator<Item = &'a ComponentValue>,
    latest: &mut Latest<'a>,
) -> Result<(), crate::SceneError> {
    let (mut known, mut foreign) = (SmallVec::<[usize; 4]>::new(), None);
    for value in values {
        match value.get::<Foreign>() {
            Some(unknown) => foreign = Some(unknown),
            None => known.push(latest.index_of(value)?),
        }
    }
    let (mut fields, mut of_game) = (Fields::new(), Vec::new());
    for (value, text) in known.iter().map(|&index| &latest.0[index]) {
        if value.is_game() {
            of_game.push((value.name(), text.as_str()));
        } else {
            fields.push((value.name(), text.into()));
        }
    }
    if !of_game.is_empty() {
        fields.push((crate::GAME_FIELD, write_game_components(of_game).into()));
    }
    if let Some(foreign) = foreign {
        add_unknown(&mut fields, &foreign.entries);
    }
    // By name, so that a program that knows a component and one that does not write the same line.
    fields.sort_unstable_by_key(|&(name, _)| name);
    fields.iter().for_each(|(name, text)| out.extend([", ", name, ": ", text]));
    Ok(())
}

/// Puts each unknown entry back where it came from. One whose place is gone or taken is listed under `foreign`.
fn add_unknown<'a>(fields: &mut Fields<'a>, entries: &'a Entries) {
    let known = fields.len();
    let mut homeless = Vec::new();
    for (path, text) in entries {
        let placed = tidy(text).is_ok_and(|value| match path.split_once('.') {
            Some((component, inner)) => fields[..known]
                .iter_mut()
                .find(|(name, _)| *name == component)
                .is_some_and(|(_, text)| graft(text.to_mut(), inner, &value)),
            None => {
                let is_free = !ENTITY_FIELDS.contains(&&**path) && fields.iter().all(|(name, _)| name != path);
                (is_free && is_identifier(path)).then(|| fields.push((path, value.into()))).is_some()
            }
        });
        if !placed {
            homeless.push(format!("({}, {})", quote(path), quote(text)));
        }
    }
    if !homeless.is_empty() {
        fields.push((Foreign::NAME, format!("[{}]", homeless.join(", ")).into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_reads_back_exactly_from_as_few_digits_as_std_gives() {
        let mut random = fastrand::Rng::with_seed(2);
        let any = (0..50_000).map(|_| f32::from_bits(random.u32(..))).filter(|value| value.is_finite());
        for value in any.chain([0.0, 1.0, 0.1, 1e-3, 9_999_999.0, 1e7]) {
            let mut text = String::new();
            number(&mut text, value);
            assert_eq!((text.parse(), text.len()), (Ok(value), format!("{value:?}").len()), "{text}");
        }
    }
}
