//! The buffers and images that a model keeps in other files, found without reading any of its geometry.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use maquette_scene::file::normalize;
use serde::Deserialize;

use super::container::{JSON_CHUNK, MAGIC};
use super::uri::{self, ModelFolders, Uri};
use crate::input::{JsonList, json_text, parse_json, read_file};
use crate::{InterchangeError, Reading};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    buffers: JsonList<NamedResource>,
    images: JsonList<NamedResource>,
}

#[derive(Deserialize)]
struct NamedResource {
    uri: Option<String>,
}

pub fn named_files(reading: &Reading) -> Result<Vec<PathBuf>, InterchangeError> {
    let path = reading.path();
    let json = read_json_part(path).map_err(InterchangeError::io(path))?;
    let resources: Resources =
        json_text(&json).and_then(|text| parse_json(&text)).map_err(|flaw| flaw.in_file(path))?;
    let folders = ModelFolders::of(path, reading.survey);
    let mut files = Vec::new();
    for uri in resources.buffers.0.into_iter().chain(resources.images.0).filter_map(|resource| resource.uri) {
        // Resolving embedded data would decode it.
        if !uri.starts_with("data:")
            && let Ok(Uri::File(file)) = uri::resolve(&uri, &folders)
        {
            files.push(normalize(&file));
        }
    }
    Ok(files)
}

/// The first chunk of a `.glb`, and all of anything else.
fn read_json_part(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return read_file(path);
    }
    let mut file = File::open(path)?;
    let mut header = [0; 20];
    if file.read_exact(&mut header).is_err() || !header.starts_with(MAGIC) || !header.ends_with(JSON_CHUNK) {
        return read_file(path);
    }
    let length = u32::from_le_bytes([header[12], header[13], header[14], header[15]]);
    let mut json = Vec::new();
    file.take(length.into()).read_to_end(&mut json)?;
    Ok(json)
}
