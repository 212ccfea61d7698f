//! Reads and changes where a scene file says that its assets are, without looking at its entities.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use maquette_assets::Source;

use super::paths::{PathReader, PathWriter};
use super::read::check_version;
use super::syntax::{self, Parsed, Scanner, offset, quote_path};
use super::{BYTE_ORDER_MARK, FileError, open, read_text};

/// Holds the table of nearly any level, since we write that before the entities.
const OPENING_BYTES: u64 = 256 << 10;

/// An entry of the table.
struct SpelledSource {
    /// Where the path is in the text, with its quotes.
    span: Range<usize>,
    path: String,
    item: String,
}

/// The sources in the table of assets of the scene file at `path`. It reads little more of the file than that table,
/// and so does not notice a fault further on.
#[doc(hidden)]
pub fn read_sources(path: &Path) -> Result<Vec<Source>, FileError> {
    let mut opening = Vec::new();
    let read = open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening));
    read.map_err(|source| FileError::Read { path: path.to_owned(), source })?;
    let opening = opening.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let entries = match scan(opening) {
        Ok(entries) => entries,
        // The table may only have been cut off.
        Err(_) => scan_whole(&read_text(path)?.0, path)?,
    };
    let paths = PathReader::for_file(path);
    Ok(entries.into_iter().map(|entry| Source::new(paths.absolute(&entry.path), entry.item)).collect())
}

/// The `text` of the scene file at `old_place` as it must be at `new_place`, once each file for which `moved` gives a
/// path is there. Nothing changes but the paths that would lead astray; if there are none, it gives none.
#[doc(hidden)]
pub fn mend_sources(
    text: &str,
    [old_place, new_place]: [&Path; 2],
    moved: &dyn Fn(&Path) -> Option<PathBuf>,
) -> Result<Option<String>, FileError> {
    let from_old_place = PathReader::for_file(old_place);
    let from_new_place = PathReader::for_file(new_place);
    let mut writer = PathWriter::for_file(new_place);
    let mut mended = String::new();
    let mut copied = 0;
    for entry in scan_whole(text, old_place)? {
        let file = from_old_place.absolute(&entry.path);
        let file = moved(&file).unwrap_or(file);
        let spelled = writer.relative(&file);
        if from_new_place.absolute(&entry.path) != file && spelled != entry.path {
            mended += &text[copied..entry.span.start];
            mended += &quote_path(&spelled);
            copied = entry.span.end;
        }
    }
    Ok((copied > 0).then(|| mended + &text[copied..]))
}

fn scan_whole(text: &str, path: &Path) -> Result<Vec<SpelledSource>, FileError> {
    scan(text).map_err(|fault| FileError::explain(path, text, &fault))
}

/// Stops at the end of the table.
fn scan(text: &str) -> Parsed<'_, Vec<SpelledSource>> {
    let mut scanner = Scanner::around_values(text.trim_start_matches(BYTE_ORDER_MARK));
    scanner.attributes()?;
    check_version(scanner.clone())?;
    scanner.type_name()?;
    scanner.expect(b'(')?;
    while !scanner.eat(b')')? {
        if scanner.field_name()? == "assets" {
            return scan_table(text, &mut scanner);
        }
        scanner.value()?;
        scanner.separator(b')')?;
    }
    Ok(Vec::new())
}

fn scan_table<'a>(text: &'a str, scanner: &mut Scanner<'a>) -> Parsed<'a, Vec<SpelledSource>> {
    let mut entries = Vec::new();
    scanner.items(b'{', |scanner| {
        let id = scanner.value()?;
        scanner.expect(b':')?;
        let mut path = None;
        let mut item = String::new();
        scanner.fields(|name, scanner| {
            let value = scanner.value()?;
            match name {
                "path" => path = Some(value),
                "item" => item = syntax::string(value)?.into_owned(),
                _ => {}
            }
            Ok(())
        })?;
        let Some(path) = path else { return syntax::fault(id, "this asset has no `path`") };
        let start = offset(text, path);
        entries.push(SpelledSource { span: start..start + path.len(), path: syntax::path(path)?, item });
        Ok(())
    })?;
    Ok(entries)
}
