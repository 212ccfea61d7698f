//! Looks through a log without applying it: which versions of its file it knows, and which edits each of them lacks.

use std::fs::File;
use std::io;

use maquette_scene::file::Fingerprint;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::framing::{Next, Reader};
use super::home::Home;
use super::record::{CountedEdit, FORMAT, Record};

type Outline = Record<IgnoredAny, CountedEdit>;

/// All that an opening record of any format has.
#[derive(Deserialize)]
enum AnyOpening {
    Start { format: u32 },
}

/// Why not even a log's opening record is of use.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("a newer release wrote them, in format {0}")]
    Newer(u32),
    #[error("their log is damaged")]
    Damaged,
    #[error("their log can't be read: {0}")]
    Io(#[from] io::Error),
}

/// What a log's opening record says.
#[derive(Debug)]
pub(super) struct Heading {
    pub fingerprint: Option<Fingerprint>,
    pub home: Option<Home>,
    pub holds_scene: bool,
    end: u64,
}

impl Heading {
    pub fn read(file: &File) -> Result<Self, Unreadable> {
        let mut reader = Reader::new(file, 0)?;
        let Next::Record(record) = reader.next()? else { return Err(Unreadable::Damaged) };
        let Ok(AnyOpening::Start { format }) = serde_json::from_slice(record) else { return Err(Unreadable::Damaged) };
        if format > FORMAT {
            return Err(Unreadable::Newer(format));
        }
        let Ok(Outline::Start { fingerprint, home, scene, .. }) = serde_json::from_slice(record) else {
            return Err(Unreadable::Damaged);
        };
        Ok(Self { fingerprint, home, holds_scene: scene.is_some(), end: reader.offset() })
    }
}

#[derive(Debug)]
pub(super) struct Survey {
    pub heading: Heading,
    /// Where each edit begins, and how many it stands for.
    edits: Vec<(u64, usize)>,
    /// The versions that were saved while the log ran, each with the offset up to which it holds the edits.
    saves: Vec<(Fingerprint, u64)>,
    /// The same for exports over the file.
    exports: Vec<(Fingerprint, u64)>,
    /// Where the sound records end.
    pub end: u64,
    /// Whether more was written after that.
    pub is_damaged: bool,
}

/// What a log has to give one version of its file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub footing: Footing,
    /// Where the first edit to replay begins.
    pub offset: u64,
    /// How many edits there are from there on, or 0 if the file has them all.
    pub edits: usize,
}

/// The scene that a log's edits are replayed on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Footing {
    /// The file as it is.
    File,
    /// The scene in the opening record, which stands for the file as it is.
    OwnScene,
    /// A version that the file no longer holds, so the result has to be merged with it.
    OlderVersion,
}

impl Survey {
    pub fn read(file: &File, heading: Heading) -> io::Result<Self> {
        let mut reader = Reader::new(file, heading.end)?;
        let (mut edits, mut saves, mut exports) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            let offset = reader.offset();
            let is_damaged = match reader.next()? {
                Next::End => false,
                Next::Damage => true,
                Next::Record(record) => {
                    match serde_json::from_slice(record) {
                        Ok(Outline::Edit(CountedEdit { count })) => edits.push((offset, count)),
                        Ok(Outline::Saving { fingerprint, offset }) => saves.push((fingerprint, offset)),
                        Ok(Outline::Exported { fingerprint, offset }) => exports.push((fingerprint, offset)),
                        Ok(Outline::Start { .. }) | Err(_) => {
                            return Ok(Self { heading, edits, saves, exports, end: offset, is_damaged: true });
                        }
                    }
                    continue;
                }
            };
            return Ok(Self { heading, edits, saves, exports, end: offset, is_damaged });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn last_fingerprint(&self) -> Option<Fingerprint> {
        let written = self.saves.iter().chain(&self.exports).max_by_key(|(_, offset)| offset);
        written.map(|&(fingerprint, _)| fingerprint).or(self.heading.fingerprint)
    }

    /// What there is for the file that holds `present`, or for an untitled scene.
    pub fn offer(&self, present: Option<Fingerprint>) -> Offer {
        let offset_of = |versions: &[(Fingerprint, u64)]| {
            versions.iter().rev().find(|(version, _)| Some(*version) == present).map(|(_, offset)| *offset)
        };
        if let Some(offset) = offset_of(&self.saves) {
            return Offer {
                footing: Footing::File,
                offset: offset.max(self.heading.end),
                edits: self.count_from(offset),
            };
        }
        let exported = offset_of(&self.exports).filter(|_| self.heading.holds_scene);
        let (footing, held_by_file) = match exported {
            Some(offset) => (Footing::OwnScene, offset),
            None if self.heading.fingerprint != present => {
                (Footing::OlderVersion, self.exports.last().map_or(0, |(_, offset)| *offset))
            }
            None if self.heading.holds_scene => (Footing::OwnScene, 0),
            None => (Footing::File, 0),
        };
        // An export holds edits only as far as its format can, so if any is new to it, all are replayed.
        let edits = if self.count_from(held_by_file) > 0 { self.count_from(0) } else { 0 };
        Offer { footing, offset: self.heading.end, edits }
    }

    fn count_from(&self, offset: u64) -> usize {
        let later = self.edits.iter().filter(|(start, _)| *start >= offset);
        later.fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }
}
