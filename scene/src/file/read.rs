//! Reads a file section by section, and says what it did not know.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use maquette_assets::{AssetId, Material};
use smallvec::SmallVec;

use super::asset_table::textures;
use super::entity_list::EntityList;
use super::paths::PathReader;
use super::syntax::{Fault, Parsed, Scanner, fault, offset, parse, string, tidy, vector};
use super::{BYTE_ORDER_MARK, Document, Progress, Remarks, VERSION, check_material, unknown};
use crate::components::{Brush, Foreign, Residue};
use crate::environment::Environment;
use crate::{Component, ComponentValue, SceneError, Schema, Subtrees, Uuid, Warning, WarningKind};

/// How many warnings of one kind are spelled out.
const MAX_WARNINGS: usize = 100;
/// How many fields an entity or a section may have.
const MAX_FIELDS: usize = 1024;

/// `entities` may hold some that came before those of `text`.
pub(super) fn document<'a>(
    text: &'a str,
    paths: Option<&PathReader>,
    entities: EntityList<'_>,
    progress: &Progress,
) -> Parsed<'a, (Document, Remarks)> {
    let mut scanner = Scanner::new(text);
    scanner.attributes()?;
    check_version(scanner.clone())?;

    let mut reader = Reader { document: Document::default(), entities };
    distinct_fields(&mut scanner, |name, scanner| match name {
        "version" => scanner.value().map(drop),
        "grid" => reader.grid(scanner),
        "assets" => reader.table(scanner, |reader, id, scanner| reader.source(id, scanner, paths)),
        "materials" => reader.table(scanner, Reader::material),
        "entities" => reader.entities.read(text, scanner, progress),
        "conflicts" => super::conflict::read(scanner, &mut reader.document.conflicts),
        _ => reader.keep(name.to_owned(), scanner.value()?),
    })?;
    if scanner.peek()?.is_some() {
        return scanner.unexpected("the end of the file");
    }
    let (document, mut remarks) = reader.finish(text)?;
    if let Some(text) = paths.and_then(PathReader::warning) {
        remarks.warnings.push(Warning::new(WarningKind::UncertainAsset, text));
    }
    Ok((document, remarks))
}

/// Comes first, since a newer file may differ in any other way.
pub(super) fn check_version(mut scanner: Scanner<'_>) -> Parsed<'_, ()> {
    let start = scanner.rest;
    scanner.type_name()?;
    if scanner.peek()?.is_some_and(|first| first != b'(') && !scanner.rest.starts_with('<') {
        return fault(start, "this is not a Maquette scene, which starts with `(version: 1,`");
    }
    scanner.expect(b'(')?;
    while !scanner.eat(b')')? {
        let (name, value) = (scanner.field_name()?, scanner.value()?);
        if name == "version" {
            return match parse::<u64>(value)? {
                0 => fault(value, "there is no version 0 of the format"),
                version if version > VERSION.into() => fault(
                    value,
                    format!("format version {version} is newer than this Maquette reads ({VERSION}); update Maquette"),
                ),
                _ => Ok(()),
            };
        }
        scanner.eat(b',')?;
    }
    fault(start, "this is not a Maquette scene: it has no `version`")
}

/// The offset just inside the list of entities, if the opening of a file reaches that far and has no fault.
pub(super) fn start_of_entities(opening: &str) -> Option<usize> {
    let (mut scanner, mut start) = (Scanner::new(opening.trim_start_matches(BYTE_ORDER_MARK)), None);
    scanner.attributes().and_then(|()| check_version(scanner.clone())).ok()?;
    _ = scanner.fields(|name, scanner| match name {
        "entities" => {
            scanner.expect(b'[')?;
            start = Some(offset(opening, scanner.rest));
            fault(name, "the rest is not needed")
        }
        _ => scanner.value().map(drop),
    });
    start
}

/// Like [`Scanner::fields`], but refuses a name that comes twice.
pub(super) fn distinct_fields<'a>(
    scanner: &mut Scanner<'a>,
    mut field: impl FnMut(&'a str, &mut Scanner<'a>) -> Parsed<'a, ()>,
) -> Parsed<'a, ()> {
    let mut seen = SmallVec::<[&str; 16]>::new();
    scanner.fields(|name, scanner| {
        if seen.contains(&name) {
            return fault(name, format!("`{name}` is given twice"));
        }
        if seen.len() == MAX_FIELDS {
            return fault(name, format!("there are more than {MAX_FIELDS} fields here"));
        }
        seen.push(name);
        field(name, scanner)
    })
}

pub(super) fn uuid(text: &str) -> Parsed<'_, Uuid> {
    Uuid::try_parse(&string(text)?).or_else(|error| fault(text, format!("this is not a UUID: {error}")))
}

/// A UUID in quotes, `Some` of one, or `None`.
pub(super) fn optional_uuid(text: &str) -> Parsed<'_, Option<Uuid>> {
    if text.starts_with('"') { uuid(text).map(Some) } else { parse(text) }
}

pub(super) fn refused(at: &str, error: SceneError) -> Fault<'_> {
    Fault { at, cause: error.to_string() }
}

pub(super) fn unknown_field(path: &str) -> Warning {
    Warning::new(WarningKind::UnknownData, format!("unknown field `{path}`; it is kept as it is"))
}

/// `"Crate"`, or `"Crate" and 2 more`.
pub(super) fn and_others(name: &str, count: usize) -> String {
    if count > 1 { format!("\"{name}\" and {} more", count - 1) } else { format!("\"{name}\"") }
}

struct Reader<'r> {
    document: Document,
    entities: EntityList<'r>,
}

impl Reader<'_> {
    /// Keeps something unknown from outside the entities.
    fn keep<'a>(&mut self, path: String, value: &'a str) -> Parsed<'a, ()> {
        self.document.foreign.entries.push((path, tidy(value)?));
        Ok(())
    }

    fn grid<'a>(&mut self, scanner: &mut Scanner<'a>) -> Parsed<'a, ()> {
        distinct_fields(scanner, |name, scanner| {
            let value = scanner.value()?;
            match name {
                "origin" => self.document.grid.origin = vector(value)?,
                "rotation" => self.document.grid.rotation = vector(value)?,
                _ => self.keep(format!("grid.{name}"), value)?,
            }
            Ok(())
        })
    }

    /// Reads a map from asset ids. An entry may repeat exactly, as when two merged branches both added it.
    fn table<'a>(
        &mut self,
        scanner: &mut Scanner<'a>,
        mut entry: impl FnMut(&mut Self, AssetId, &mut Scanner<'a>) -> Parsed<'a, ()>,
    ) -> Parsed<'a, ()> {
        let mut seen = HashMap::default();
        let end = scanner.items(b'{', |scanner| {
            let key = scanner.value()?;
            let id = AssetId::from_uuid(uuid(key)?);
            scanner.expect(b':')?;
            let value = scanner.value()?;
            match seen.insert(id, value) {
                Some(earlier) if earlier == value => Ok(()),
                // Nothing says which of the two each entity means, so neither may stand for both.
                Some(earlier) => fault(
                    key,
                    format!(
                        "duplicate asset UUID {id}: it is both {} and {}. If a merge of the text left it so, \
                         run `editor_app git-setup` and merge again",
                        tidy(earlier)?,
                        tidy(value)?
                    ),
                ),
                None if self.document.assets.contains(id) => fault(key, format!("duplicate asset UUID {id}")),
                None => entry(self, id, &mut Scanner::new(value)),
            }
        });
        end.map(drop)
    }

    fn source<'a>(&mut self, id: AssetId, scanner: &mut Scanner<'a>, paths: Option<&PathReader>) -> Parsed<'a, ()> {
        let (at, mut path, mut item) = (scanner.rest, None, String::new());
        distinct_fields(scanner, |name, scanner| {
            let value = scanner.value()?;
            match name {
                "path" if value.contains("://") => {
                    return fault(value, "assets are files; network URIs are never fetched");
                }
                "path" => {
                    let spelled = super::syntax::path(value)?;
                    path = Some(paths.map_or_else(|| (&spelled).into(), |paths| paths.absolute(&spelled)));
                }
                "item" => item = string(value)?.into_owned(),
                _ => self.keep(format!("assets.{id}.{name}"), value)?,
            }
            Ok(())
        })?;
        let Some(path) = path else { return fault(at, "this asset has no `path`") };
        self.document.assets.sources.insert(id, (path, item));
        Ok(())
    }

    fn material<'a>(&mut self, id: AssetId, scanner: &mut Scanner<'a>) -> Parsed<'a, ()> {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::of::<Material>(&[]));
        let (mut display_name, mut material) = ("Material".to_owned(), Material::default());
        distinct_fields(scanner, |name, scanner| {
            let (path, value) = (format!("materials.{id}.{name}"), scanner.value()?);
            match name {
                "name" => display_name = string(value)?.into_owned(),
                "surface" => {
                    material = parse(value)?;
                    check_material(&material).map_err(|error| refused(value, error))?;
                    unknown::collect(&SCHEMA, value, &path, &mut self.document.foreign.entries)?;
                }
                _ => self.keep(path, value)?,
            }
            Ok(())
        })?;
        self.document.assets.materials.insert(id, (display_name, Arc::new(material)));
        Ok(())
    }

    fn finish<'a>(mut self, text: &'a str) -> Parsed<'a, (Document, Remarks)> {
        let mut warnings = self.unknown_data_warnings();
        self.tie_unknown_data_to_assets();
        let (mut document, mut mended) = (self.document, Vec::new());
        super::environment::settle(&mut document.foreign, &mut warnings, &mut mended);
        document.entities = self.entities.linker.finish(text, &mut mended)?;
        warnings.extend_from_slice(&mended);

        let table = &document.assets;
        let textures = table.materials.values().flat_map(|(_, material)| textures(material));
        // A UUID in an override may as well be an entity's.
        let links = (0..document.entities.len()).filter_map(|row| document.entities.link(row));
        let mentioned: foldhash::HashSet<Uuid> = links.flat_map(|link| link.mentions()).collect();
        let used = document.entities.assets().into_iter().filter(|id| !mentioned.contains(&id.uuid())).chain(textures);
        let used = used.chain(document.foreign.environment().sky_image);
        let unlisted = used.filter(|&id| !id.is_nil() && !id.is_built_in() && !table.contains(id));
        for id in unlisted.take(MAX_WARNINGS) {
            let text = format!("missing asset {id}: the file gives no path for it");
            warnings.push(Warning::new(WarningKind::MissingAsset, text));
        }
        Ok((document, Remarks { warnings, mended }))
    }

    /// One warning for each unknown path, however many entities have it.
    fn unknown_data_warnings(&self) -> Vec<Warning> {
        let mut owners = BTreeMap::new();
        for &row in &self.entities.linker.foreigners {
            for (path, _) in &foreign_of(&self.entities.linker.rows, row).entries {
                owners.entry(path).or_insert((self.entities.linker.rows.row(row), 0)).1 += 1;
            }
        }
        let of_entities = owners.into_iter().map(|(path, (first, count))| {
            let what = if path.contains('.') { "field" } else { "component or field" };
            let owners = and_others(first.name, count);
            let text = match path.as_str() {
                Brush::NAME => format!("damaged brush on {owners}; it is kept as it is, and not drawn"),
                _ => format!("unknown {what} `{path}` on {owners}; it is kept as it is"),
            };
            Warning::new(WarningKind::UnknownData, text).about(first.uuid)
        });
        let is_known = |(path, text): &(String, String)| {
            [Residue::NAME, Environment::SECTION].contains(&path.as_str())
                || path == super::LAYERS_SECTION && super::layers::names_in(text).is_some()
        };
        let others = self.document.foreign.entries.iter().filter(|entry| !is_known(entry));
        let others = others.map(|(path, _)| unknown_field(path));
        of_entities.take(MAX_WARNINGS).chain(others.take(MAX_WARNINGS)).collect()
    }

    /// An asset that only an unknown component names must stay in the table all the same.
    fn tie_unknown_data_to_assets(&mut self) {
        for &row in &self.entities.linker.foreigners {
            let foreign = foreign_of(&self.entities.linker.rows, row);
            let quoted = foreign.entries.iter().flat_map(|(_, text)| text.split('"'));
            let assets: Vec<AssetId> =
                quoted.filter_map(|text| text.parse().ok()).filter(|&id| self.document.assets.contains(id)).collect();
            if !assets.is_empty() {
                let tied = ComponentValue::trusted(Foreign { assets, ..foreign.clone() });
                self.entities.linker.rows.insert(row, tied);
            }
        }
    }
}

fn foreign_of(rows: &Subtrees, row: usize) -> &Foreign {
    rows.components(row).find_map(ComponentValue::get).expect("the row has unknown data")
}
