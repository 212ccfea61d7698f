//! Reads the list of entities on every thread.
//!
//! Where an entity starts can only be known by reading all before it, so this guesses: the text ahead is cut at lines
//! that begin as the present entity's does, and the pieces are read side by side. A piece counts only if the one before
//! it held nothing but whole entities, which proves the guess. An entity that even the first piece can't take,
//! because it is wrong or huge or lacks a comma, is read alone with all the text in view.

use rayon::prelude::*;

use super::Progress;
use super::entity::{EntityReader, Unlinked};
use super::link::Linker;
use super::syntax::{Parsed, Scanner, fault, offset};
use crate::Registry;

/// Some hundreds of entities, whose text and results stay in the cache. Tests use tiny pieces to reach their edges.
const PIECE_BYTES: usize = if cfg!(test) { 96 } else { 128 << 10 };
/// More pieces than threads, so that a thread which is held up delays little.
const PIECES_PER_THREAD: usize = 4;
/// Few entities take less.
const SHORT_LINE_BYTES: usize = 192;

/// The entities of one file, as far as they have been read.
pub(super) struct EntityList<'r> {
    pub linker: Linker,
    registry: &'r Registry,
    /// One for each piece of a round.
    readers: Vec<EntityReader<'r>>,
}

impl<'r> EntityList<'r> {
    pub fn new(registry: &'r Registry) -> Self {
        Self { linker: Linker::default(), registry, readers: vec![EntityReader::new(registry)] }
    }

    /// Reads the list that comes next in `text`.
    pub fn read<'a>(&mut self, text: &'a str, scanner: &mut Scanner<'a>, progress: &Progress) -> Parsed<'a, ()> {
        scanner.expect(b'[')?;
        while !scanner.eat(b']')? {
            let start = offset(text, scanner.rest);
            if progress.is_cancelled() {
                return fault(scanner.rest, "cancelled");
            }
            progress.set_fraction(start as f32 / text.len() as f32);
            if let Some(end) = self.read_round(text, start)? {
                scanner.rest = &text[end..];
            } else {
                self.linker.push(text, self.readers[0].read(scanner)?)?;
                scanner.separator(b']')?;
            }
        }
        Ok(())
    }

    /// Reads some of the whole entities that follow `start`, each with its comma. If there are any, it gives their end.
    /// `text` may break off anywhere.
    pub fn read_round<'a>(&mut self, text: &'a str, start: usize) -> Parsed<'a, Option<usize>> {
        let mut scanner = Scanner::new(&text[start..]);
        if !scanner.peek().is_ok_and(|next| next.is_some_and(|next| next != b']')) {
            return Ok(None);
        }
        let pieces = cut(text, offset(text, scanner.rest));
        self.readers.resize_with(self.readers.len().max(pieces.len()), || EntityReader::new(self.registry));
        let results = match *pieces {
            // The clipboard and the recovery log should wake no thread.
            [only] => vec![read_piece(&mut self.readers[0], only)],
            _ => self.readers.par_iter_mut().zip(pieces).map(|(reader, piece)| read_piece(reader, piece)).collect(),
        };
        let mut end = None;
        for (entities, unread) in results {
            if !entities.is_empty() {
                end = Some(offset(text, unread));
            }
            entities.into_iter().try_for_each(|entity| self.linker.push(text, entity))?;
            if !Scanner::new(unread).peek().is_ok_and(|next| next.is_none()) {
                break;
            }
        }
        Ok(end)
    }
}

/// The whole entities that open a piece, and what follows the last one's comma.
fn read_piece<'a>(reader: &mut EntityReader<'_>, piece: &'a str) -> (Vec<Unlinked<'a>>, &'a str) {
    let (mut entities, mut unread) = (Vec::with_capacity(piece.len() / SHORT_LINE_BYTES), piece);
    let mut scanner = Scanner::new(piece);
    while scanner.peek().is_ok_and(|next| next.is_some())
        && let Ok(entity) = reader.read(&mut scanner)
        && scanner.eat(b',').is_ok_and(|found| found)
    {
        entities.push(entity);
        unread = scanner.rest;
    }
    (entities, unread)
}

/// Pieces of the text from the entity at `start` on. Each but the first begins a line.
fn cut(text: &str, start: usize) -> Vec<&str> {
    let mut rest = &text[start..];
    let indented = text[..start].trim_end_matches([' ', '\t']).len();
    let line_start = format!("\n{}", &text[indented..text.ceil_char_boundary(start + 1)]);
    let mut pieces = Vec::new();
    loop {
        let [least, most] = [PIECE_BYTES, 2 * PIECE_BYTES].map(|length| rest.floor_char_boundary(length));
        let Some(line_break) = rest[least..most].find(&line_start) else {
            pieces.push(&rest[..most]);
            return pieces;
        };
        pieces.push(&rest[..=least + line_break]);
        rest = &rest[least + line_break + 1..];
        if pieces.len() == PIECES_PER_THREAD * rayon::current_num_threads() {
            return pieces;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::file::{Document, FileError, Fingerprint, Loaded, load};
    use crate::{Subtrees, Uuid};

    fn entity(number: u128) -> String {
        format!("(uuid: \"{}\", name: \"é{number}\"", Uuid::from_u128(number))
    }

    /// A list in which many lines that look like entities are not, and the line on which each real one starts.
    fn tricky_list(random: &mut fastrand::Rng) -> (String, Vec<usize>) {
        let (mut text, mut lines) = ("(version: 1, entities: [\n".to_owned(), Vec::new());
        for number in 0..random.u128(2..60) {
            let decoys = format!("\n  {}),", entity(999)).repeat(random.usize(1..8));
            text += &match random.u8(..8) {
                0 => format!("/*{decoys}\n*/\n"),
                1 => format!("// {}),\n", entity(999)),
                _ => String::new(),
            };
            lines.push(1 + text.matches('\n').count());
            text += &format!("  {}", entity(number));
            text += &match random.u8(..8) {
                0 => format!(", note: r#\"{decoys}\n\"#"),
                1 => format!(", parts: [{decoys}\n]"),
                _ => String::new(),
            };
            text += ["),\n", "),\r\n\r\n", "), ", ")\n,\n"][random.usize(..4)];
        }
        (text + "], after: [\n  " + &format!("{}),\n  ", entity(998)).repeat(6) + "])", lines)
    }

    /// From memory, and from a file, which is skimmed.
    fn read_both_ways(text: &str, path: &Path) -> [Result<Subtrees, FileError>; 2] {
        let (registry, progress) = (Registry::built_in(), Progress::new());
        std::fs::write(path, text).unwrap();
        let parsed = Document::parse(text, path, &registry, &progress).map(|(document, _)| document.entities);
        let loaded = load(path, &registry, &progress).map(|Loaded { scene, fingerprint, .. }| {
            assert_eq!(fingerprint, Fingerprint::of(text.as_bytes()));
            Document::of(&scene).entities
        });
        [parsed, loaded]
    }

    #[test]
    fn wherever_the_text_is_cut_only_real_entities_are_read_and_faults_keep_their_lines() {
        let (mut random, file) = (fastrand::Rng::with_seed(3), tempfile::NamedTempFile::new().unwrap());
        for _ in 0..150 {
            let (text, lines) = tricky_list(&mut random);
            for entities in read_both_ways(&text, file.path()).map(Result::unwrap) {
                let uuids = (0..entities.len()).map(|row| entities.row(row).uuid.as_u128());
                assert!(uuids.eq(0..lines.len() as u128), "{text}");
            }

            let spoiled = random.usize(1..lines.len());
            let [misnamed, repeated] = [entity(spoiled as u128).replace("name: ", "name: 7 + "), entity(0)];
            let text = text.replace(&entity(spoiled as u128), if random.bool() { &misnamed } else { &repeated });
            for error in read_both_ways(&text, file.path()).map(Result::unwrap_err) {
                assert!(error.to_string().contains(&format!(":{}:", lines[spoiled])), "{error}\n{text}");
            }
        }
    }
}
