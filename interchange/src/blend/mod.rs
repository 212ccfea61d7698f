//! `.blend` files. Only Blender can read one, so the user's own converts it to glTF, which is then read as if it lay
//! in the file's place.
//!
//! The cache keeps two things: under the file's contents, the list of the images and libraries that it names; and under
//! the contents of all those together, the glTF. So a copy or a clone of a file is not converted again.

mod blender;
mod installed;
#[cfg(all(test, unix))]
mod tests;

use std::path::{Path, PathBuf};

use maquette_cache::{Cache, Key};
use maquette_scene::file::{normalize, real_path};
use xxhash_rust::xxh3::xxh3_128;

use self::blender::Conversion;
use crate::error::{Read, refuse};
use crate::gltf::{GltfContents, Purpose};
use crate::input::read_file;
use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Model, Opened, Reading, gltf, other_formats};

/// How a `.blend` file starts: plain, or compressed with Zstandard or gzip.
const SIGNATURES: [&[u8]; 3] = [b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b"];

#[derive(Default)]
pub struct BlendFile {
    /// What to run in place of the user's Blender.
    program: Option<PathBuf>,
}

impl FileFormat for BlendFile {
    fn name(&self) -> &'static str {
        "Blender"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".blend"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL
    }

    fn read_scene(&self, reading: &Reading, opened: &mut Opened) -> Result<(), InterchangeError> {
        self.read(reading, Purpose::Scene)?.open(reading, opened)
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        Ok(self.read(reading, Purpose::Model)?.model)
    }

    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        Ok(self.read(reading, Purpose::Assets)?.model.assets)
    }
}

impl BlendFile {
    fn read(&self, reading: &Reading, purpose: Purpose) -> Result<GltfContents, InterchangeError> {
        let bytes = reading.bytes()?;
        let glb = self.as_glb(reading, &bytes).map_err(|flaw| flaw.in_file(reading.path()))?;
        let (progress, stamps) = (reading.progress(), reading.stamps());
        progress.stage(0.5..1.0, || gltf::read_bytes(reading, &glb, stamps, purpose))
    }

    fn as_glb(&self, reading: &Reading, bytes: &[u8]) -> Read<Vec<u8>> {
        other_formats::refuse_archive(bytes)?;
        if !SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
            refuse!("this is not a .blend file");
        }
        let entries = CacheEntries { reading, contents: xxh3_128(bytes).to_le_bytes() };
        let cache = reading.survey.cache.as_ref();
        let cached = || cache.and_then(|cache| entries.get(cache));
        if let Some(glb) = cached() {
            return Ok(glb);
        }
        let _turn = blender::wait_for_turn(reading.progress())?;
        // The turn before may have been for this very file, as for its thumbnail.
        if let Some(glb) = cached() {
            return Ok(glb);
        }

        let program = self.program.clone().unwrap_or_else(|| installed::find().into());
        let Conversion { glb, named_files } =
            blender::convert(&program, &real_path(reading.path()), reading.progress())?;
        let model_key = entries.watch_and_key(&named_files);
        // If the artist has saved again meanwhile, there is no telling which of the two Blender read.
        let is_unchanged = read_file(reading.path()).is_ok_and(|now| now == bytes);
        if let Some(cache) = cache.filter(|_| is_unchanged) {
            cache.put(model_key, glb.clone());
            cache.put(entries.list_key(), serde_json::to_vec(&named_files).expect("names are JSON"));
        }
        Ok(glb)
    }
}

/// Where the cache keeps what one file converts to.
struct CacheEntries<'a> {
    reading: &'a Reading<'a>,
    /// The hash of the file.
    contents: [u8; 16],
}

impl CacheEntries<'_> {
    fn get(&self, cache: &Cache) -> Option<Vec<u8>> {
        let named_files: Vec<String> = serde_json::from_slice(&cache.get(self.list_key())?).ok()?;
        cache.get(self.watch_and_key(&named_files))
    }

    fn list_key(&self) -> Key {
        Key::of(&[b"files of a blend", blender::SCRIPT.as_bytes(), &self.contents])
    }

    /// The key of the glTF, given the files that the `.blend` names. A change to any of them will reload it.
    fn watch_and_key(&self, named_files: &[String]) -> Key {
        let folder = real_path(self.reading.path()).with_file_name("");
        let mut hashes = Vec::new();
        for path in named_files.iter().filter_map(|name| local_path(name, &folder)) {
            self.reading.watch(&path);
            hashes.extend(read_file(&path).map_or(0, |bytes| xxh3_128(&bytes)).to_le_bytes());
        }
        Key::of(&[b"glTF of a blend", blender::SCRIPT.as_bytes(), &self.contents, &hashes])
    }
}

/// Where one of Blender's paths leads, unless that is to another machine.
fn local_path(name: &str, folder: &Path) -> Option<PathBuf> {
    let rest = name.strip_prefix("//").unwrap_or(name).replace('\\', "/");
    (!rest.is_empty() && !rest.starts_with("//")).then(|| normalize(&folder.join(rest)))
}
