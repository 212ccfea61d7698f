//! Buffers and their views. Each is loaded, or decompressed, when it is first asked for: a compressed file names a
//! fallback buffer that need not exist.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::meshopt;
use super::schema::Document;
use super::uri::{self, ModelFolders, Uri};
use crate::error::{At, Flaw, Read, refuse};
use crate::input::{Int, read_binary};
use crate::limits::DecodeBudget;
use crate::stamp::FileStamp;

pub struct GltfBuffers<'a> {
    pub document: &'a Document,
    pub budget: DecodeBudget,
    surroundings: ModelFolders<'a>,
    binary_chunk: Option<&'a [u8]>,
    loaded: Vec<OnceLock<Read<Vec<u8>>>>,
    decompressed: Vec<OnceLock<Read<Vec<u8>>>>,
    /// Every other file that the model names, found or not.
    files: Mutex<BTreeMap<PathBuf, FileStamp>>,
}

impl<'a> GltfBuffers<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>, surroundings: ModelFolders<'a>) -> Self {
        Self {
            document,
            budget: DecodeBudget::default(),
            surroundings,
            binary_chunk,
            loaded: vec![OnceLock::new(); document.buffers.len()],
            decompressed: vec![OnceLock::new(); document.buffer_views.len()],
            files: Mutex::default(),
        }
    }

    /// The bytes behind a URI. The outer error is a URI that is not allowed, the inner a file that can't be read.
    pub fn fetch(&self, uri: &str) -> Read<Result<Vec<u8>, String>> {
        let path = match uri::resolve(uri, &self.surroundings)? {
            Uri::Data(bytes) => return Ok(Ok(bytes)),
            Uri::File(path) => maquette_scene::file::normalize(&path),
        };
        let stamp = FileStamp::of(&path);
        let bytes = read_binary(&path).map_err(|error| format!("{}: {error}", path.display()));
        let length = bytes.as_ref().map_or(0, Vec::len);
        if self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(path, stamp).is_none() {
            self.budget.earn(length);
        }
        self.budget.spend(length, 1)?;
        Ok(bytes)
    }

    /// How each file that has been [fetched](Self::fetch) looked.
    pub fn stamps(&self) -> Vec<FileStamp> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    fn buffer(&self, index: Int) -> Read<&[u8]> {
        let buffer = self.document.buffers.item("buffers", index)?;
        let load = || {
            let bytes = match (&buffer.uri, self.binary_chunk) {
                (Some(uri), _) => cached(&self.loaded[index.get()], || self.fetch(uri)?.map_err(Flaw::new))?,
                (None, Some(chunk)) if index.get() == 0 => chunk,
                (None, _) => refuse!("it has no `uri`, and no binary chunk is its"),
            };
            let length = buffer.byte_length.get();
            if bytes.len() < length {
                refuse!("it is cut short: it should have {length} bytes, but has {}", bytes.len());
            }
            Ok(bytes)
        };
        load().at_index("buffers", index.get())
    }

    /// A view's bytes, and its stride if it has one.
    pub fn view(&self, index: Int) -> Read<(&[u8], Option<usize>)> {
        let view = self.document.buffer_views.item("bufferViews", index)?;
        let bytes = match view.extensions.as_ref().and_then(|extensions| extensions.meshopt.as_ref()) {
            Some(packed) => cached(&self.decompressed[index.get()], || {
                let bytes = slice(self.buffer(packed.buffer)?, packed.byte_offset.get(), packed.byte_length.get())?;
                meshopt::decode(packed, bytes, &self.budget)
            }),
            None => self.buffer(view.buffer).and_then(|all| slice(all, view.byte_offset.get(), view.byte_length.get())),
        };
        let stride = view.byte_stride.map(Int::get).filter(|stride| *stride > 0);
        Ok((bytes.at_index("bufferViews", index.get())?, stride))
    }
}

/// Other threads that want the same bytes wait for the first, so that the budget pays for them once.
fn cached(cell: &OnceLock<Read<Vec<u8>>>, load: impl FnOnce() -> Read<Vec<u8>>) -> Read<&[u8]> {
    cell.get_or_init(load).as_deref().map_err(Flaw::clone)
}

pub fn slice(bytes: &[u8], offset: usize, length: usize) -> Read<&[u8]> {
    match bytes.get(offset..).and_then(|rest| rest.get(..length)) {
        Some(range) => Ok(range),
        None => refuse!("it needs {length} bytes from byte {offset}, but its data has only {}", bytes.len()),
    }
}
