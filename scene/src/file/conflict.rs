//! The section `conflicts`: what a merge could not decide, kept with the scene until someone does.
//!
//! The values are RON text that nothing here interprets. All that the scene does for them is to hold on to the assets
//! that they name, so that those stay listed.

use std::fmt::{self, Write as _};
use std::sync::Arc;

use maquette_assets::{AssetId, Hold};
use serde::{Deserialize, Serialize};

use super::read::{distinct_fields, optional_uuid};
use super::syntax::{Parsed, Scanner, quote, string, tidy};
use super::uuids_in;
use crate::{Scene, Uuid};

/// One decision that a merge left open. The scene holds our side of it. It displays as its name and its cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Conflict {
    /// The name of the entity or setting that it is about.
    pub name: String,
    /// What the two sides did, in words.
    pub cause: String,
    /// The values that go together, to be taken from one side or the other.
    pub values: Vec<Dispute>,
    /// The fields that a later release gave it, as they are written.
    unknown: String,
}

/// One value of a [`Conflict`], as the RON of each version. It is none where a version does not have it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dispute {
    /// The entity that it belongs to; none for the file's other sections.
    pub entity: Option<Uuid>,
    /// Its path, such as `point_light.range` or `grid.origin`; empty for the whole entity.
    pub field: String,
    /// What both sides started from.
    pub base: Option<String>,
    /// What our side had.
    pub ours: Option<String>,
    /// What their side had.
    pub theirs: Option<String>,
    /// The fields that a later release gave it, as they are written.
    unknown: String,
}

impl Conflict {
    /// A conflict over `values`.
    pub fn new(name: impl Into<String>, cause: impl Into<String>, values: Vec<Dispute>) -> Self {
        Self { name: name.into(), cause: cause.into(), values, unknown: String::new() }
    }

    /// The entity that it is chiefly about.
    pub fn entity(&self) -> Option<Uuid> {
        self.values.first()?.entity
    }

    /// Every UUID in its paths and its values, whether of an entity or an asset.
    pub fn mentions(&self) -> impl Iterator<Item = Uuid> {
        self.values.iter().flat_map(|Dispute { field, base, ours, theirs, .. }| {
            let in_path = field.split('.').filter_map(|step| step.parse().ok());
            in_path.chain([base, ours, theirs].into_iter().flatten().flat_map(|text| uuids_in(text)))
        })
    }
}

impl Dispute {
    /// The base's, our and their value of one field.
    pub fn new(entity: Option<Uuid>, field: impl Into<String>, [base, ours, theirs]: [Option<String>; 3]) -> Self {
        Self { entity, field: field.into(), base, ours, theirs, unknown: String::new() }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.name)?;
        if let Some(entity) = self.entity() {
            write!(f, " ({entity})")?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// A scene's conflicts, each with the assets that it names. They are mostly resolved from the front.
pub(crate) type Conflicts = std::collections::VecDeque<(Arc<Conflict>, Vec<Hold>)>;

impl Scene {
    /// What merges have left to decide, in the order of the file.
    pub fn conflicts(&self) -> impl ExactSizeIterator<Item = &Arc<Conflict>> {
        self.conflicts.iter().map(|(conflict, _)| conflict)
    }

    /// One of the [`conflicts`](Self::conflicts).
    pub fn conflict(&self, index: usize) -> Option<&Arc<Conflict>> {
        self.conflicts.get(index).map(|(conflict, _)| conflict)
    }

    /// Adds a conflict at `index`, or last if there are not that many. It holds those of the scene's assets that it names.
    pub fn insert_conflict(&mut self, index: usize, conflict: Arc<Conflict>) {
        let named = conflict.mentions().map(AssetId::from_uuid).filter(|&id| self.assets().contains(id));
        let holds = named.map(|id| self.assets().hold(id)).collect();
        self.conflicts.insert(index.min(self.conflicts.len()), (conflict, holds));
    }

    /// Forgets a conflict, and leaves the scene's values as they are.
    pub fn remove_conflict(&mut self, index: usize) -> Option<Arc<Conflict>> {
        self.conflicts.remove(index).map(|(conflict, _)| conflict)
    }

    pub(super) fn assets_of_conflicts(&self) -> impl Iterator<Item = AssetId> {
        self.conflicts.iter().flat_map(|(_, holds)| holds).map(Hold::id)
    }
}

pub(super) fn read<'a>(scanner: &mut Scanner<'a>, conflicts: &mut Vec<Arc<Conflict>>) -> Parsed<'a, ()> {
    let end = scanner.items(b'[', |scanner| {
        let mut conflict = Conflict::default();
        distinct_fields(scanner, |name, scanner| {
            match name {
                "name" => conflict.name = string(scanner.value()?)?.into_owned(),
                "cause" => conflict.cause = string(scanner.value()?)?.into_owned(),
                "values" => _ = scanner.items(b'[', |scanner| read_dispute(scanner, &mut conflict.values))?,
                _ => conflict.unknown.extend([", ", name, ": ", &tidy(scanner.value()?)?]),
            }
            Ok(())
        })?;
        conflicts.push(Arc::new(conflict));
        Ok(())
    });
    end.map(drop)
}

fn read_dispute<'a>(scanner: &mut Scanner<'a>, values: &mut Vec<Dispute>) -> Parsed<'a, ()> {
    let mut dispute = Dispute::default();
    distinct_fields(scanner, |name, scanner| {
        let value = scanner.wrapped_value()?;
        match name {
            "entity" => dispute.entity = optional_uuid(value)?,
            "field" => dispute.field = string(value)?.into_owned(),
            "base" => dispute.base = Some(tidy(value)?),
            "ours" => dispute.ours = Some(tidy(value)?),
            "theirs" => dispute.theirs = Some(tidy(value)?),
            _ => dispute.unknown.extend([", ", name, ": ", &tidy(value)?]),
        }
        Ok(())
    })?;
    values.push(dispute);
    Ok(())
}

/// Writes the section, unless it is empty.
pub(super) fn write(out: &mut String, conflicts: &[Arc<Conflict>]) {
    if conflicts.is_empty() {
        return;
    }
    *out += "\n    conflicts: [\n";
    for Conflict { name, cause, values, unknown } in conflicts.iter().map(Arc::as_ref) {
        _ = writeln!(out, "        (name: {}, cause: {}{unknown}, values: [", quote(name), quote(cause));
        for Dispute { entity, field, base, ours, theirs, unknown } in values {
            *out += "            (";
            out.extend(entity.map(|uuid| format!("entity: \"{uuid}\", ")));
            out.extend(["field: ", &quote(field)]);
            for (side, text) in [("base", base), ("ours", ours), ("theirs", theirs)] {
                out.extend(text.iter().flat_map(|text| [", ", side, ": ", text]));
            }
            out.extend([unknown, "),\n"]);
        }
        *out += "        ]),\n\n";
    }
    *out += "    ],\n";
}
