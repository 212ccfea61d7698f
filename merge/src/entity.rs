//! One entity of any version, in its types and as the fields of its line in the file.

use std::path::Path;

use maquette_assets::AssetId;
use maquette_scene::components::Foreign;
use maquette_scene::file::{Compound, Document, FileError, Progress, uuids_in};
use maquette_scene::prefab::{Attachment, Link};
use maquette_scene::{ComponentValue, EntityId, GAME_FIELD, Registry, Row, Scene, SceneRead, Subtrees, Uuid};
use smallvec::SmallVec;

use crate::MergeError;
use crate::fields::Fields;

/// The fields that the file leaves out, with the values at which it does.
const DEFAULTS: [(&str, &str); 8] = [
    ("parent", "None"),
    ("position", "(0.0, 0.0, 0.0)"),
    ("rotation", "(0.0, 0.0, 0.0)"),
    ("scale", "(1.0, 1.0, 1.0)"),
    ("active", "true"),
    ("locked", "false"),
    ("group", "false"),
    // So that the first and the last of a game's components come and go by themselves, like any other.
    (GAME_FIELD, "{}"),
];
/// The fields that are no components.
pub(crate) const OWN_FIELDS: [&str; 8] =
    ["name", "parent", "position", "rotation", "scale", "active", "locked", "group"];
pub(crate) const TRANSFORM: [&str; 3] = ["position", "rotation", "scale"];
/// In a conflict, an entity's place: just before the first of a list of entities that is its sibling, or else last.
/// No field of a file can have this name.
pub(crate) const NEXT_SIBLINGS: &str = "next siblings";

#[derive(Clone)]
pub(crate) struct Entity<'a> {
    /// Its `parent` is none; see the field of that name.
    pub row: Row<'a>,
    pub parent: Option<Uuid>,
    pub components: Components,
}

/// Equal whatever their order.
#[derive(Clone)]
pub(crate) struct Components(pub SmallVec<[ComponentValue; 4]>);

impl PartialEq for Components {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|value| other.0.contains(value))
    }
}

impl<'a> Entity<'a> {
    pub fn in_record(record: &'a Subtrees, index: usize) -> Self {
        let row = record.row(index);
        let parent = row.parent.map(|parent| record.row(parent).uuid);
        Self { row: row.under(None), parent, components: Components(record.components(index).cloned().collect()) }
    }

    /// An entity that is no member of an instance, as it is stored.
    pub fn in_scene(scene: &'a Scene, id: EntityId) -> Self {
        let row = Row::with_uuid(scene.uuid(id), scene.name(id)).at(scene.transform(id)).flagged(scene.flags(id));
        let (parent, key) = scene.stored_parent(id);
        let mut components: SmallVec<_> = match scene.link(id) {
            Some(link) => smallvec::smallvec![link.clone().into()],
            None => scene.components(id).collect(),
        };
        components.extend((!key.is_root()).then(|| Attachment(key).into()));
        Self { row, parent, components: Components(components) }
    }

    /// This entity without what its link, if it has one, only says to describe members.
    pub fn bare(mut self) -> Self {
        for value in &mut self.components.0 {
            if let Some(link) = value.link().filter(|link| !link.patches.is_empty()) {
                *value = crate::instance::bare(link).into();
            }
        }
        self
    }

    /// Whether the file would say something else about it.
    pub fn differs_from(&self, other: &Self) -> bool {
        if (self.row, self.parent) != (other.row, other.parent) {
            return true;
        }
        // Unknown data is equal only in one order of its fields, which means nothing.
        let is_unknown = |entity: &Self| entity.components.0.iter().any(|value| value.get::<Foreign>().is_some());
        let reads_the_same = || match (self.fields(), other.fields()) {
            (Ok(own), Ok(others)) => own.differences(&others).is_empty(),
            _ => false,
        };
        self.components != other.components && !((is_unknown(self) || is_unknown(other)) && reads_the_same())
    }

    /// The entities that its components refer to. In unknown data, any UUID may be one.
    pub fn references(&self) -> Vec<Uuid> {
        let mut found = Vec::new();
        for value in &self.components.0 {
            match value.get::<Foreign>() {
                Some(unknown) => found.extend(unknown.entries.iter().flat_map(|(_, text)| uuids_in(text))),
                None => value.for_each_entity(|uuid| found.push(uuid)),
            }
        }
        found
    }

    /// The assets that its components use, in order.
    pub fn assets(&self) -> SmallVec<[AssetId; 4]> {
        let mut found = SmallVec::new();
        for value in &self.components.0 {
            value.for_each_asset(|id| found.push(id));
        }
        found
    }

    /// Adds it to a record, under the row `parent`.
    pub fn push(self, record: &mut Subtrees, parent: Option<usize>) -> Result<usize, MergeError> {
        let row = record.push(self.row.under(parent))?;
        self.components.0.into_iter().for_each(|value| record.insert(row, value));
        Ok(row)
    }

    /// All its fields but `uuid`, those at their defaults included.
    pub fn fields(&self) -> Result<Fields, MergeError> {
        let mut document = Document::default();
        self.clone().push(&mut document.entities, None)?;
        let text = document.to_text(None, &Progress::new())?;
        let read_back = || Fields::parse(Compound::split(Fields::parse(&text)?.field("entities")?)?.parts.first()?.1);
        let mut written = read_back().ok_or_else(|| FileError::Unwritable(format!("\"{}\"", self.row.name)))?;
        written.put("uuid", None);
        written.put("parent", self.parent.map(quoted));

        let mut fields = Fields::default();
        fields.put("name", written.field("name").map(str::to_owned));
        fields.values.extend(DEFAULTS.map(|(name, value)| (name.to_owned(), value.to_owned())));
        fields.values.extend(written.values);
        // The file gives it several lines.
        if let Some(link) = self.components.0.iter().find_map(ComponentValue::link) {
            fields.put(Link::NAME, Some(link.to_string()));
        }
        Ok(fields)
    }
}

/// The text of a whole entity's fields, without those at their defaults.
pub(crate) fn brief(mut fields: Fields) -> String {
    fields.values.retain(|name, value| !DEFAULTS.contains(&(name.as_str(), value.as_str())));
    fields.to_string()
}

pub(crate) fn quoted(uuid: Uuid) -> String {
    format!("\"{uuid}\"")
}

/// The entity with these fields, as a record of one root. Its unknown data holds on to what `is_asset` accepts.
pub(crate) fn parse(
    uuid: Uuid,
    mut fields: Fields,
    registry: &Registry,
    is_asset: impl Fn(AssetId) -> bool,
) -> Result<Subtrees, MergeError> {
    fields.put("uuid", Some(quoted(uuid)));
    fields.put("parent", None);
    let text = format!("(version: 1, entities: [{fields}])");
    let mut record = Document::parse_detached(&text, Path::new(""), registry, &Progress::new())?.entities;
    let unknown = record.components(0).find_map(|value| value.get::<Foreign>()).cloned();
    if let Some(mut unknown) = unknown {
        let named = unknown.entries.iter().flat_map(|(_, text)| uuids_in(text)).map(AssetId::from_uuid);
        unknown.assets = named.filter(|&id| is_asset(id)).collect();
        record.insert(0, ComponentValue::new(unknown)?);
    }
    Ok(record)
}
