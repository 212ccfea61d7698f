//! All that a scene holds outside its entities, as the fields of its file: the grid, the environment, the tables of
//! assets and materials, and any sections that we don't know.

use std::path::Path;

use foldhash::HashSet;
use maquette_scene::Uuid;
use maquette_scene::environment::Environment;
use maquette_scene::file::{Document, FileError, Progress, uuids_in};

use crate::MergeError;
use crate::fields::{Fields, head};

pub(crate) const MATERIALS: &str = "materials";
/// The sections that list what is in use. Materials come first, since they use textures.
pub(crate) const TABLES: [&str; 2] = [MATERIALS, "assets"];

/// The settings as a file at `path` would have them.
pub(crate) fn fields(document: &Document, path: Option<&Path>) -> Result<Fields, MergeError> {
    let mut settings = Document::default();
    (settings.assets, settings.grid, settings.foreign) =
        (document.assets.clone(), document.grid, document.foreign.clone());
    let text = settings.to_text(path, &Progress::new())?;
    let mut fields = Fields::parse(&text).ok_or_else(|| FileError::Unwritable("the scene's settings".to_owned()))?;
    // With its defaults spelled out, an environment that comes or goes is only some of its fields changing.
    if let Some(environment) = document.foreign.environment_in_full() {
        fields.put(Environment::SECTION, Some(environment));
    }
    Ok(fields)
}

pub(crate) fn table(settings: &Fields, name: &str) -> Fields {
    settings.field(name).and_then(Fields::parse).expect("both tables are always written")
}

/// Drops the entries of the tables that neither `used` nor another setting names.
pub(crate) fn prune(settings: &mut Fields, mut used: HashSet<Uuid>) {
    let others = settings.values.iter().filter(|(name, _)| !TABLES.contains(&name.as_str()));
    used.extend(others.flat_map(|(_, text)| uuids_in(text)));
    for name in TABLES {
        let mut table = table(settings, name);
        table.values.retain(|id, _| id.parse().is_ok_and(|id| used.contains(&id)));
        used.extend(table.values.values().flat_map(|text| uuids_in(text)));
        settings.put(name, Some(table.to_string()));
    }
}

/// The table and the id of the entry that `path` leads to or into, and the rest of the path.
pub(crate) fn entry_of(path: &str) -> Option<(&str, &str, &str)> {
    let (table, inner) = path.split_once('.').filter(|(table, _)| TABLES.contains(table))?;
    let (id, rest) = inner.split_once('.').unwrap_or((inner, ""));
    Some((table, id, rest))
}

/// What people call the setting at `path`, and its field: a material or an asset by its name, or else the section.
pub(crate) fn describe(path: &str, entry: impl FnOnce(&str, &str) -> Option<Fields>) -> (String, &str) {
    let Some((table, id, field)) = entry_of(path) else {
        return (head(path).to_owned(), path.split_once('.').map_or("", |(_, field)| field));
    };
    let label = if table == MATERIALS { "name" } else { "item" };
    let name = entry(table, id).and_then(|entry| entry.field(label).map(crate::json::string));
    (name.unwrap_or_else(|| id.to_owned()), field)
}
