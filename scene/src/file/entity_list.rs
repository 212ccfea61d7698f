//! Reads the list of entities on every thread.
//!
//! Where an entity starts can only be known by reading all before it, so this guesses: the text ahead is cut at lines
//! that begin as the present entity's does, and the pieces are read side by side. A piece counts only if the one before
//! it held nothing but whole entities, which proves the guess. Whatever stops a piece short, be it a wrong guess, a
//! mistake in the file or the end of the list, is then read alone with all the text in view.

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

/// Reads one piece after another.
struct Lane<'a, 'r> {
    reader: EntityReader<'a, 'r>,
    entities: Vec<Unlinked<'a>>,
    /// What follows the last of them in the piece.
    unread: &'a str,
}

impl<'a> Lane<'a, '_> {
    fn read(&mut self, piece: &'a str) {
        self.entities.clear();
        self.unread = piece;
        let mut scanner = Scanner::new(piece);
        while scanner.peek().is_ok_and(|next| next.is_some())
            && let Ok(entity) = self.reader.read(&mut scanner)
            && scanner.eat(b',').is_ok_and(|found| found)
        {
            self.entities.push(entity);
            self.unread = scanner.rest;
        }
    }
}

/// Reads the list that comes next in `text`.
pub(super) fn read<'a>(
    text: &'a str,
    scanner: &mut Scanner<'a>,
    registry: &Registry,
    progress: &Progress,
    linker: &mut Linker<'a>,
) -> Parsed<'a, ()> {
    let mut lanes = Vec::new();
    scanner.expect(b'[')?;
    while !scanner.eat(b']')? {
        let start = offset(text, scanner.rest);
        if progress.is_cancelled() {
            return fault(scanner.rest, "cancelled");
        }
        progress.set_fraction(start as f32 / text.len() as f32);

        let pieces = cut(text, start);
        let new_lane = || Lane { reader: EntityReader::new(registry), entities: Vec::new(), unread: "" };
        lanes.resize_with(lanes.len().max(pieces.len()), new_lane);
        match *pieces {
            // The clipboard and the recovery log should wake no thread.
            [only] => lanes[0].read(only),
            _ => lanes.par_iter_mut().zip(&pieces).for_each(|(lane, piece)| lane.read(piece)),
        }
        for lane in &mut lanes[..pieces.len()] {
            lane.entities.drain(..).try_for_each(|entity| linker.push(entity))?;
            scanner.rest = &text[offset(text, lane.unread)..];
            if !Scanner::new(lane.unread).peek().is_ok_and(|next| next.is_none()) {
                break;
            }
        }

        if scanner.peek()? != Some(b']') {
            linker.push(lanes[0].reader.read(scanner)?)?;
            scanner.separator(b']')?;
        }
    }
    Ok(())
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
    use crate::Uuid;
    use crate::file::Document;

    fn entity(number: u128) -> String {
        format!("(uuid: \"{}\", name: \"é{number}\"", Uuid::from_u128(number))
    }

    /// A list in which many lines that look like entities are not, and the line on which each real one starts.
    fn tricky_list(random: &mut fastrand::Rng) -> (String, Vec<usize>) {
        let (mut text, mut lines) = ("(version: 1, entities: [\n".to_owned(), Vec::new());
        for number in 0..random.u128(1..60) {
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

    fn parse(text: &str) -> Result<Document, String> {
        Document::parse_detached(text, Path::new("a"), &Registry::new(), &Progress::new()).map_err(|it| it.to_string())
    }

    #[test]
    fn wherever_the_text_is_cut_only_real_entities_are_read_and_faults_keep_their_lines() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..150 {
            let (text, lines) = tricky_list(&mut random);
            let entities = parse(&text).unwrap().entities;
            let uuids = (0..entities.len()).map(|row| entities.row(row).uuid.as_u128());
            assert!(uuids.eq(0..lines.len() as u128), "{text}");

            let spoiled = random.usize(..lines.len());
            let message = parse(&text.replace(&format!("\"é{spoiled}\""), "7")).unwrap_err();
            assert!(message.starts_with(&format!("a:{}:", lines[spoiled])), "{message}\n{text}");
        }
    }
}
