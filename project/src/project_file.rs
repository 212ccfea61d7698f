//! The small file that marks a project's root. It is JSON, and is meant to be committed.

use std::fs;
use std::path::{Path, PathBuf};

use maquette_scene::file::{self, PROJECT_FILE, find_conflict_marker};
use serde_json::{Map, Value};

use crate::error::ProjectError;

/// Rises only when an older release would misread the file. A key that it can ignore is no reason.
const VERSION: u64 = 1;

/// What a project's [file](PROJECT_FILE) holds. Keys that this release does not know are kept, in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct ProjectFile {
    path: PathBuf,
    pub(crate) settings: Map<String, Value>,
}

impl ProjectFile {
    /// Makes `folder` the root of a project. If it is one already, its file is read and left as it is.
    pub fn create(folder: &Path) -> Result<Self, ProjectError> {
        if let Some(present) = Self::read(folder)? {
            return Ok(present);
        }
        fs::create_dir_all(folder).map_err(ProjectError::io("make", folder))?;
        let settings = Map::from_iter([("version".to_owned(), VERSION.into())]);
        let project = Self { path: folder.join(PROJECT_FILE), settings };
        project.save()?;
        Ok(project)
    }

    /// The file in `folder`, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>, ProjectError> {
        let path = folder.join(PROJECT_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let settings = match file::read_text(&path) {
            Ok((text, _)) => parse(&text),
            Err(file::FileError::Invalid { cause, .. }) => Err(cause),
            Err(file::FileError::Read { source, .. }) => Err(source.to_string()),
            Err(other) => Err(other.to_string()),
        };
        match settings {
            Ok(settings) => Ok(Some(Self { path, settings })),
            Err(cause) => Err(ProjectError::BadProjectFile { path, cause }),
        }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file, atomically.
    pub fn save(&self) -> Result<(), ProjectError> {
        let written = file::write_atomically(&self.path, |out| {
            serde_json::to_writer_pretty(&mut *out, &self.settings)?;
            out.write_all(b"\n")
        });
        written.map_err(ProjectError::io("write", &self.path))
    }
}

fn parse(text: &str) -> Result<Map<String, Value>, String> {
    let text = text.trim_start_matches('\u{FEFF}');
    let settings: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| match find_conflict_marker(text.as_bytes()) {
            Some((offset, cause)) => format!("line {}: {cause}", text[..offset].matches('\n').count() + 1),
            None => format!("it should be JSON such as {{\"version\": 1}}: {error}"),
        })?;
    match settings.get("version").and_then(Value::as_u64) {
        Some(1..=VERSION) => Ok(settings),
        Some(0) | None => Err("it needs a \"version\", which is a whole number from 1".to_owned()),
        Some(newer) => Err(format!("version {newer} is newer than this Maquette reads ({VERSION}); update Maquette")),
    }
}
