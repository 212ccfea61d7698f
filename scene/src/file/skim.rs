//! Reads a file's entities through a window, so that its text is never all in memory.
//!
//! What is left is a small file whose list has only its last entities, and that is read in the ordinary way. Lines are
//! not counted here: a file with a fault is read again whole, to say where.

use std::fs::File;
use std::io::{self, Read};

use super::disk::Fingerprinter;
use super::entity_list::EntityList;
use super::read::start_of_entities;
use super::{Fingerprint, Progress};

/// Enough for a round on many threads, and little enough to stay in the cache. Tests use a tiny one to reach its edges.
const WINDOW: u64 = if cfg!(test) { 700 } else { 4 << 20 };

/// The bytes of `file` less the entities that went into `entities`, and the fingerprint of all of it. It stops early,
/// with nothing, if it is cancelled or finds too many entities.
pub(super) fn skim(
    file: File,
    entities: &mut EntityList<'_>,
    progress: &Progress,
) -> io::Result<Option<(Vec<u8>, Fingerprint)>> {
    let length = file.metadata()?.len();
    let mut source = Source { file, fingerprinter: Fingerprinter::default(), position: 0 };
    let mut bytes = Vec::new();
    source.append(WINDOW, &mut bytes)?;
    if let Some(start) = start_of_entities(valid_prefix(&bytes)) {
        loop {
            let (window, mut end) = (valid_prefix(&bytes[start..]), 0);
            loop {
                match entities.read_round(window, end) {
                    Ok(Some(next)) => end = next,
                    Ok(None) if !progress.is_cancelled() => break,
                    _ => return Ok(None),
                }
            }
            progress.set_fraction(source.position as f32 / length as f32);
            bytes.drain(start..start + end);
            if source.append(WINDOW, &mut bytes)? == 0 || end == 0 {
                break;
            }
        }
    }
    source.append(length.saturating_sub(source.position), &mut bytes)?;
    Ok(Some((bytes, source.fingerprinter.finish())))
}

struct Source {
    file: File,
    fingerprinter: Fingerprinter,
    position: u64,
}

impl Source {
    /// Reads up to `most` more bytes, and says how many there were.
    fn append(&mut self, most: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
        let count = (&mut self.file).take(most).read_to_end(bytes)?;
        self.fingerprinter.add(&bytes[bytes.len() - count..]);
        self.position += count as u64;
        Ok(count)
    }
}

/// A window may end within a character.
fn valid_prefix(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_else(|error| str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Registry, Scene};

    #[test]
    fn a_file_as_we_or_windows_tools_write_it_leaves_none_of_its_entities_behind() {
        let (mut scene, file) = (Scene::new(), tempfile::NamedTempFile::new().unwrap());
        (0..500).for_each(|_| _ = scene.create("樽").unwrap());
        let text = crate::file::Document::of(&scene).to_text(None, &Progress::new()).unwrap();
        for text in [format!("\u{FEFF}{}", text.replace('\n', "\r\n")), text] {
            std::fs::write(&file, text).unwrap();
            let registry = Registry::new();
            let mut entities = EntityList::new(&registry);
            let (rest, _) = skim(file.reopen().unwrap(), &mut entities, &Progress::new()).unwrap().unwrap();
            assert!(entities.linker.rows.len() == 500 && rest.len() < 300);
        }
    }
}
