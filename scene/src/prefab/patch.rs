//! How one member differs from its prefab.
//!
//! Values are kept as the RON of the file. So a patch needs neither its prefab nor its components' types to be read,
//! merged and written again, and one that no longer fits loses nothing.

use std::collections::BTreeMap;

use compact_str::CompactString;
use glam::Vec3;
use smallvec::SmallVec;
use uuid::Uuid;

use super::{Likeness, brush_faces, game_fields};
use crate::components::Brush;
use crate::file::syntax::{parse, quote, string, vector};
use crate::file::{Compound, write_vector};
use crate::{
    ComponentValue, EntityId, Flags, Registry, Scene, SceneError, SceneRead, Schema, Transform, validate_name,
};

/// The value of a component that was removed.
pub(super) const REMOVED: &str = "None";

/// All that an entity has, but for its identity and its place.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Values {
    pub(crate) name: CompactString,
    pub(crate) transform: Transform,
    pub(crate) flags: Flags,
    pub(crate) components: SmallVec<[ComponentValue; 2]>,
}

impl Values {
    /// What an entity has now.
    pub fn of(scene: &Scene, id: EntityId) -> Self {
        let components = scene.components(id).collect();
        Self { name: scene.name(id).into(), transform: scene.transform(id), flags: scene.flags(id), components }
    }

    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.into(), transform: Transform::IDENTITY, flags: Flags::DEFAULT, components: SmallVec::new() }
    }

    pub(crate) fn component(&self, name: &str) -> Option<&ComponentValue> {
        self.components.iter().find(|value| value.name() == name)
    }

    pub(crate) fn has_the_components_of(&self, other: &Self) -> bool {
        self.components.iter().map(ComponentValue::name).eq(other.components.iter().map(ComponentValue::name))
    }

    /// Adds a component in place of its namesake, and of any that it excludes.
    fn put(&mut self, value: ComponentValue, registry: &Registry) -> Option<()> {
        let kind = registry.type_of(&value).ok()?;
        let is_rival = |name| name == kind.name() || registry.get(name).is_ok_and(|other| other.conflicts_with(kind));
        self.components.retain(|present| !is_rival(present.name()));
        self.components.push(value);
        Some(())
    }

    /// Sets one of the entity's own fields or a whole component, if the text suits it.
    fn set(&mut self, field: &str, text: &str, registry: &Registry) -> Option<()> {
        match field {
            "name" => self.name = string(text).ok().filter(|name| validate_name(name).is_ok())?.into(),
            "position" => self.transform.position = vector(text).ok()?,
            "rotation" => self.transform.rotation = vector(text).ok()?,
            "scale" => self.transform.scale = vector(text).ok()?,
            "active" => self.flags.active = parse(text).ok()?,
            "locked" => self.flags.locked = parse(text).ok()?,
            "group" => self.flags.group = parse(text).ok()?,
            _ if text == REMOVED => self.components.retain(|value| value.name() != field),
            _ => {
                let present = self.component(field).and_then(|value| registry.type_of(value).ok());
                let kind = present.or_else(|| registry.get_for_data(field).ok())?;
                self.put(kind.parse_ron(text).ok()?, registry)?;
            }
        }
        Some(())
    }

    /// Sets some fields of one component: all of them, or none if the result would be invalid.
    fn set_parts(&mut self, component: &str, changes: &[(&str, &str)], registry: &Registry) -> Option<()> {
        let present = self.components.iter_mut().find(|value| value.name() == component)?;
        if present.is_game() {
            *present = game_fields::apply(present, changes)?;
            return Some(());
        }
        let kind = registry.get(component).ok()?;
        let text = present.to_ron().ok()?;
        let mut parts = parts_of(&text)?;
        let (of_faces, of_fields): (Vec<(&str, &str)>, Vec<_>) =
            changes.iter().copied().partition(|(path, _)| path.starts_with(brush_faces::PREFIX));
        for (path, value) in of_fields {
            let field = &path[component.len() + 1..];
            kind.schema().field(field.trim_start_matches("r#"))?;
            parts.insert(field, value);
        }
        let faces;
        if !of_faces.is_empty() {
            faces = brush_faces::apply(parts.get(brush_faces::FIELD)?, &of_faces)?;
            parts.insert(brush_faces::FIELD, &faces);
        }
        let parts = Vec::from_iter(parts.iter().map(|(field, value)| format!("{field}: {value}")));
        *present = kind.parse_ron(&format!("({})", parts.join(", "))).ok()?;
        Some(())
    }
}

/// The fields of a struct's text.
pub(super) fn parts_of(text: &str) -> Option<BTreeMap<&str, &str>> {
    let compound = Compound::split(text).filter(|value| value.bracket == '(' && value.name.is_empty())?;
    compound.parts.into_iter().map(|(name, value)| Some((name?, value))).collect()
}

/// The property or the component that a field's path starts with.
fn head(path: &str) -> &str {
    path.split_once('.').map_or(path, |(head, _)| head)
}

/// How one member of an instance differs from the prefab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// What the prefab called the member when this was last saved, for people who don't have the prefab at hand.
    pub name: String,
    /// Whether the member is left out, with all below it.
    pub deleted: bool,
    /// The RON of each overridden value, by its path: `position`, `point_light.range`, or `point_light` for a whole
    /// component that was added, or removed with `None`.
    pub fields: BTreeMap<String, String>,
    /// By which a model's node is found again if its key has changed.
    pub(crate) likeness: Likeness,
    /// The fields that a later release gave it, as they are written.
    pub(crate) unknown: String,
}

impl Patch {
    /// The fields that every entity has.
    pub const OWN_FIELDS: [&str; 7] = ["name", "position", "rotation", "scale", "active", "locked", "group"];

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        !self.deleted && self.fields.is_empty() && self.unknown.is_empty()
    }

    /// What it changes, without what only describes the member.
    #[doc(hidden)]
    pub fn meaning(&self) -> (bool, &BTreeMap<String, String>) {
        (self.deleted, &self.fields)
    }

    /// The overridden paths that lead to `field` or lie within it. `point_light.color` is one for `point_light`, and
    /// for `point_light.color.r`.
    #[doc(hidden)]
    pub fn paths_at<'a>(&'a self, field: &'a str) -> impl Iterator<Item = &'a str> {
        let leads_to = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.fields.keys().map(String::as_str).filter(move |path| leads_to(path, field) || leads_to(field, path))
    }

    /// Records a new name.
    #[doc(hidden)]
    pub fn note_name(&mut self, name: &str) {
        self.fields.insert("name".to_owned(), quote(name));
    }

    /// Records the parts of a transform that have changed.
    #[doc(hidden)]
    pub fn note_transform(&mut self, before: Transform, after: Transform) {
        let mut note = |field: &str, before: Vec3, after: Vec3| {
            if before != after {
                let mut text = String::new();
                write_vector(&mut text, after);
                self.fields.insert(field.to_owned(), text);
            }
        };
        note("position", before.position, after.position);
        note("rotation", before.rotation, after.rotation);
        note("scale", before.scale, after.scale);
    }

    /// Records the flags that have changed.
    #[doc(hidden)]
    pub fn note_flags(&mut self, before: Flags, after: Flags) {
        let flags = [
            ("active", before.active, after.active),
            ("locked", before.locked, after.locked),
            ("group", before.group, after.group),
        ];
        for (field, before, after) in flags {
            if before != after {
                self.fields.insert(field.to_owned(), after.to_string());
            }
        }
    }

    /// Records that a component is gone. One that the prefab lacks leaves no trace.
    #[doc(hidden)]
    pub fn note_removal(&mut self, component: &str, is_in_prefab: bool) {
        self.fields.retain(|path, _| head(path) != component);
        if is_in_prefab {
            self.fields.insert(component.to_owned(), REMOVED.to_owned());
        }
    }

    /// Records the fields of a component that have changed, or all of it if it is new or has no fields.
    #[doc(hidden)]
    pub fn note_component(
        &mut self,
        before: Option<&ComponentValue>,
        after: &ComponentValue,
        registry: &Registry,
    ) -> Result<(), SceneError> {
        let name = after.name();
        let before = before.filter(|_| !self.fields.contains_key(name));
        let has_fields = matches!(registry.type_of(after)?.schema(), Schema::Struct(_));
        if let Some(changed) = before.filter(|_| has_fields).and_then(|old| game_fields::differences(old, after)) {
            self.fields.extend(changed);
            return Ok(());
        }
        let is_brush = after.get::<Brush>().is_some();
        let before = before.filter(|_| has_fields && !after.is_game());
        let before = before.map(ComponentValue::to_ron_in_full).transpose()?;
        let in_full = after.to_ron_in_full()?;
        // A field that serde now skips has no text to record.
        if let (Some(old), Some(new)) = (before.as_deref().and_then(parts_of), parts_of(&in_full))
            && old.keys().all(|field| new.contains_key(field))
        {
            for (field, text) in new.into_iter().filter(|(field, text)| old.get(field) != Some(text)) {
                if is_brush && field == brush_faces::FIELD {
                    brush_faces::note(&mut self.fields, old[field], text).expect("both are as serde wrote them");
                } else {
                    self.fields.insert(format!("{name}.{field}"), text.to_owned());
                }
            }
            return Ok(());
        }
        self.note_removal(name, false);
        self.fields.insert(name.to_owned(), after.to_ron()?);
        Ok(())
    }

    /// Adds the overrides of `outer`, which win over its own.
    #[doc(hidden)]
    pub fn overlay(&mut self, outer: &Self) {
        self.deleted |= outer.deleted;
        let is_replaced = |path: &str| path.match_indices('.').any(|(end, _)| outer.fields.contains_key(&path[..end]));
        self.fields.retain(|path, _| !is_replaced(path));
        self.fields.extend(outer.fields.clone());
    }

    /// Replaces each UUID in its values by what `replace` gives for it, if anything.
    #[doc(hidden)]
    pub fn replace_uuids(&mut self, replace: &dyn Fn(Uuid) -> Option<Uuid>) {
        for text in self.fields.values_mut().filter(|text| text.contains('"')) {
            let pieces = text.split('"').map(|piece| match piece.parse().ok().and_then(replace) {
                Some(uuid) => uuid.to_string(),
                None => piece.to_owned(),
            });
            *text = Vec::from_iter(pieces).join("\"");
        }
    }

    /// Overrides `values`, and returns the paths that have no place in them.
    #[doc(hidden)]
    pub fn apply_to(&self, values: &mut Values, registry: &Registry) -> Vec<&str> {
        let mut misfits = Vec::new();
        let mut parts = Vec::new();
        for (path, text) in &self.fields {
            if path.contains('.') {
                parts.push((path.as_str(), text.as_str()));
            } else if values.set(path, text, registry).is_none() {
                misfits.push(path.as_str());
            }
        }
        for changes in parts.chunk_by(|(a, _), (b, _)| head(a) == head(b)) {
            // Together first, since two fields may only be valid as a pair, like a camera's `near` and `far`.
            let component = head(changes[0].0);
            if values.set_parts(component, changes, registry).is_some() {
                continue;
            }
            for &change in changes {
                if values.set_parts(component, &[change], registry).is_none() {
                    misfits.push(change.0);
                }
            }
        }
        misfits
    }

    /// Whether the value at `path` says that a component is removed.
    pub(crate) fn removes(&self, path: &str) -> bool {
        !path.contains('.') && self.fields.get(path).is_some_and(|text| text == REMOVED)
    }
}
