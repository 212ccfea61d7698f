//! Writes many small files. Each is synced, which is nearly all waiting, and a file system serves those that wait
//! together with one flush.

use std::path::{Path, PathBuf};

use maquette_scene::file::write_atomically;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::input::read_file;
use crate::{InterchangeError, parallel};

const WRITERS: usize = 32;
/// Bounds the memory that waiting files take.
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct PendingFiles {
    files: Vec<(PathBuf, Vec<u8>)>,
    bytes: usize,
}

impl PendingFiles {
    /// Has a file written by the next [`flush`](Self::flush) at the latest.
    pub fn put(&mut self, path: PathBuf, bytes: Vec<u8>) -> Result<(), InterchangeError> {
        self.bytes += bytes.len();
        self.files.push((path, bytes));
        if self.bytes > MAX_BYTES { self.flush() } else { Ok(()) }
    }

    /// Leaves alone a file that is right already, so that Luth does not import it again.
    pub fn flush(&mut self) -> Result<(), InterchangeError> {
        let Self { files, .. } = std::mem::take(self);
        let update =
            |_, (path, bytes): &(PathBuf, Vec<u8>)| if holds(path, bytes) { Ok(()) } else { save(path, bytes) };
        parallel::map_on(WRITERS, &files, update).into_iter().collect()
    }
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    read_file(path).is_ok_and(|present| present == bytes)
}

/// JSON in Luth's layout: sorted keys and four spaces.
pub fn pretty(mut value: Value) -> Vec<u8> {
    value.sort_all_objects();
    let mut text = Vec::new();
    value
        .serialize(&mut Serializer::with_formatter(&mut text, PrettyFormatter::with_indent(b"    ")))
        .expect("it goes to memory");
    text
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<(), InterchangeError> {
    write_atomically(path, |file| file.write_all(bytes)).map_err(InterchangeError::io(path))
}
