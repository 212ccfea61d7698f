//! Entities in a record: a JSON string that holds a scene file.

use std::cell::Cell;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use maquette_scene::Registry;
use maquette_scene::file::{Document, FileError, Progress};
use serde::{Deserialize, Serialize, Serializer, ser};

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(crate) enum SceneText {
    Read(String),
    /// Its text goes to the log as it is made, since all of it could take more memory than the scene.
    Unwritten(Arc<Document>),
}

impl SceneText {
    pub fn of(document: Document) -> Self {
        Self::Unwritten(Arc::new(document))
    }

    /// What it holds.
    pub fn into_document(self, registry: &Registry) -> Result<Document, FileError> {
        match self {
            Self::Read(text) => Ok(Document::parse(&text, Path::new("recovery log"), registry, &Progress::new())?.0),
            Self::Unwritten(document) => Ok(Arc::unwrap_or_clone(document)),
        }
    }
}

impl From<String> for SceneText {
    fn from(text: String) -> Self {
        Self::Read(text)
    }
}

impl Serialize for SceneText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = match self {
            Self::Read(text) => return serializer.serialize_str(text),
            Self::Unwritten(document) => document,
        };
        // Formatting may only fail when its output does, so any other failure goes round it.
        let failure = Cell::new(None);
        let text = fmt::from_fn(|out| match document.write_text(out, None, &Progress::new()) {
            Err(FileError::Cancelled) => Err(fmt::Error),
            result => {
                failure.set(result.err());
                Ok(())
            }
        });
        let written = serializer.collect_str(&text)?;
        failure.take().map_or(Ok(written), |error| Err(ser::Error::custom(error)))
    }
}
