//! The fields `_prefab` and `_under` of an entity.
//!
//! Each member that differs has a line of its own inside its instance's, so that git can merge changes to two of them.

use std::fmt::{self, Write as _};
use std::sync::Arc;

use maquette_assets::AssetId;

use super::read::{distinct_fields, uuid};
use super::syntax::{Parsed, Scanner, fault, parse, quote, string, tidy};
use crate::SceneError;
use crate::prefab::{Attachment, Likeness, Link, MemberKey, Patch};

fn key(text: &str) -> Parsed<'_, MemberKey> {
    string(text)?.parse().or_else(|_| fault(text, "this is not the key of a member: `root`, or UUIDs between slashes"))
}

pub(super) fn read_attachment(text: &str) -> Parsed<'_, Attachment> {
    key(text).map(Attachment)
}

/// Calls `entry` with the texts of each key and value of a map.
fn entries<'a>(text: &'a str, mut entry: impl FnMut(&'a str, &'a str) -> Parsed<'a, ()>) -> Parsed<'a, ()> {
    let end = Scanner::around_values(text).items(b'{', |scanner| {
        let key = scanner.value()?;
        scanner.expect(b':')?;
        entry(key, scanner.value()?)
    });
    end.map(drop)
}

pub(super) fn read_link(text: &str) -> Parsed<'_, Link> {
    let mut link = Link::default();
    distinct_fields(&mut Scanner::around_values(text), |name, scanner| {
        let value = scanner.value()?;
        match name {
            "source" => link.prefab = AssetId::from_uuid(uuid(value)?),
            "members" => entries(value, |member, text| {
                // A merge of the text can leave two lines for one member, each with one side's overrides.
                let patch = read_patch(text)?;
                let known = link.patches.entry(key(member)?).or_insert_with(|| Arc::new(patch.clone()));
                Arc::make_mut(known).fields.extend(patch.fields);
                Arc::make_mut(known).deleted |= patch.deleted;
                Ok(())
            })?,
            _ => link.unknown.extend([", ", name, ": ", &tidy(value)?]),
        }
        Ok(())
    })?;
    if link.prefab.is_nil() { fault(text, "this instance has no `source`") } else { Ok(link) }
}

fn read_patch(text: &str) -> Parsed<'_, Patch> {
    let mut patch = Patch::default();
    distinct_fields(&mut Scanner::around_values(text), |name, scanner| {
        let value = scanner.value()?;
        match name {
            "name" => patch.name = string(value)?.into_owned(),
            "like" => patch.likeness = read_likeness(value)?,
            "deleted" => patch.deleted = parse(value)?,
            "set" => entries(value, |path, text| {
                patch.fields.insert(string(path)?.into_owned(), tidy(text)?);
                Ok(())
            })?,
            _ => patch.unknown.extend([", ", name, ": ", &tidy(value)?]),
        }
        Ok(())
    })?;
    Ok(patch)
}

fn read_likeness(text: &str) -> Parsed<'_, Likeness> {
    let digits = string(text)?;
    let hash = |index: usize| u32::from_str_radix(digits.get(index * 8..index * 8 + 8)?, 16).ok();
    match (digits.len(), hash(0), hash(1), hash(2)) {
        (16, Some(name), Some(contents), _) => Ok(Likeness { name, contents, place: 0 }),
        (24, Some(name), Some(contents), Some(place)) => Ok(Likeness { name, contents, place }),
        _ => fault(text, "expected 16 or 24 hexadecimal digits"),
    }
}

/// Writes a link as it stands in a file, or else on one line.
pub(super) fn write_link(out: &mut dyn fmt::Write, link: &Link, is_in_file: bool) -> fmt::Result {
    write!(out, "(source: \"{}\"{}", link.prefab, link.unknown)?;
    if !link.patches.is_empty() {
        out.write_str(", members: {")?;
        for (index, (key, patch)) in link.patches.iter().enumerate() {
            if is_in_file {
                writeln!(out, "\n            \"{key}\": {patch},")?;
            } else {
                write!(out, "{}\"{key}\": {patch}", if index > 0 { ", " } else { "" })?;
            }
        }
        out.write_str(if is_in_file { "\n        }" } else { "}" })?;
    }
    out.write_char(')')
}

/// Its RON, on one line.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_link(f, self, false)
    }
}

impl std::str::FromStr for Link {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        read_link(text).map_err(|fault| SceneError::InvalidComponent { component: Self::NAME, reason: fault.cause })
    }
}

/// Its RON, on one line.
impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(name: {}", quote(&self.name))?;
        if self.likeness != Likeness::default() {
            let Likeness { name, contents, place } = self.likeness;
            write!(f, ", like: \"{name:08x}{contents:08x}")?;
            if place != 0 {
                write!(f, "{place:08x}")?;
            }
            f.write_char('"')?;
        }
        if self.deleted {
            f.write_str(", deleted: true")?;
        }
        if !self.fields.is_empty() {
            let fields = Vec::from_iter(self.fields.iter().map(|(path, text)| format!("{}: {text}", quote(path))));
            write!(f, ", set: {{{}}}", fields.join(", "))?;
        }
        f.write_str(&self.unknown)?;
        f.write_char(')')
    }
}

impl std::str::FromStr for Patch {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        read_patch(text).map_err(|fault| SceneError::InvalidComponent { component: Link::NAME, reason: fault.cause })
    }
}
