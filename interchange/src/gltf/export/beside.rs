//! The files that lie beside a `.gltf` that does not embed them.

use std::path::{Path, PathBuf};

use maquette_scene::file::write_atomically;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use xxhash_rust::xxh3::xxh3_64;

use crate::InterchangeError;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

pub struct FilesBeside {
    folder: PathBuf,
    stem: String,
    /// By their paths from the folder.
    files: Vec<(String, Vec<u8>)>,
}

impl FilesBeside {
    pub fn of(gltf: &Path) -> Self {
        let folder = gltf.parent().map(Path::to_owned).unwrap_or_default();
        Self { folder, stem: gltf.file_stem().unwrap_or_default().to_string_lossy().into_owned(), files: Vec::new() }
    }

    /// Returns its URI.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> String {
        self.add(format!("{}.bin", self.stem), bytes)
    }

    /// Returns its URI. That has a hash of the contents in it, so no image ever replaces another.
    pub fn add_image(&mut self, name: Option<&str>, mime_type: &str, bytes: &[u8]) -> String {
        // The name may come from any file, and must not lead out of the folder.
        let letters = name.unwrap_or("image").chars().take(48);
        let name: String = letters.map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
        let ending = if mime_type == "image/jpeg" { "jpg" } else { "png" };
        self.add(format!("{}_images/{name}-{:016x}.{ending}", self.stem, xxh3_64(bytes)), bytes.to_vec())
    }

    fn add(&mut self, path: String, bytes: Vec<u8>) -> String {
        let uri = utf8_percent_encode(&path, ESCAPED).to_string();
        self.files.push((path, bytes));
        uri
    }

    /// A file that holds the right bytes already is left alone, so that a game that watches it does not reload it.
    pub fn save(&self) -> Result<(), InterchangeError> {
        self.folder.metadata().map_err(InterchangeError::io(&self.folder))?;
        for (name, bytes) in &self.files {
            let path = self.folder.join(name);
            let is_as_long = path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64);
            if is_as_long && std::fs::read(&path).is_ok_and(|present| present == *bytes) {
                continue;
            }
            let folder = path.parent().unwrap_or(&self.folder);
            std::fs::create_dir_all(folder).map_err(InterchangeError::io(folder))?;
            write_atomically(&path, |file| file.write_all(bytes)).map_err(InterchangeError::io(&path))?;
        }
        Ok(())
    }
}
