//! Quake's `.map` files, standard and Valve 220, as TrenchBroom and its kin write them.
//!
//! `parse` turns the text into entities with their pairs and planes. `materials` finds a picture for each texture's name,
//! `solid` makes each brush in our space, and `entities` arranges them under their groups and layers.

mod entities;
mod keys;
mod lights;
mod materials;
mod parse;
mod solid;
mod space;
mod wad;

use std::borrow::Cow;
use std::path::PathBuf;

use encoding_rs::WINDOWS_1252;

use self::materials::Materials;
use self::parse::{MapFile, Remarks};
use self::space::MapSpace;
use crate::error::{Read, advance};
use crate::input::{decode_text, utf16_of};
use crate::{Abilities, AssetFile, FileFormat, InterchangeError, Model, Reading};

pub struct QuakeMap;

impl FileFormat for QuakeMap {
    fn name(&self) -> &'static str {
        "Quake map"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".map"]
    }

    fn abilities(&self) -> Abilities {
        Abilities::MODEL | Abilities::UNITS
    }

    fn read_model(&self, reading: &Reading) -> Result<Model, InterchangeError> {
        with_map(reading, |map, mut remarks| {
            let space = MapSpace::of(map, reading.units_per_metre())?;
            let (materials, mut assets) = Materials::find(map, reading)?;
            advance(reading.progress(), 0.5)?;
            let entities = entities::arrange(map, &materials, space, reading, &mut remarks)?;
            remarks.add_to(&mut assets);
            Ok(Model { assets, entities })
        })
    }

    /// A scene that was made from the map has its own brushes, so what is wrong with the map's no longer matters.
    fn read_assets(&self, reading: &Reading) -> Result<AssetFile, InterchangeError> {
        with_map(reading, |map, _| Ok(Materials::find(map, reading)?.1))
    }

    fn named_files(&self, reading: &Reading) -> Result<Vec<PathBuf>, InterchangeError> {
        Ok(self.read_assets(reading)?.stamps.into_iter().map(|stamp| stamp.path).collect())
    }
}

/// Reads and parses the file, for `work` to make something of.
fn with_map<T>(reading: &Reading, work: impl FnOnce(&MapFile<'_>, Remarks) -> Read<T>) -> Result<T, InterchangeError> {
    let bytes = reading.bytes()?;
    let read = || {
        let mut remarks = Remarks::default();
        let text = text_of(&bytes)?;
        let map = parse::parse(&text, &mut remarks)?;
        advance(reading.progress(), 0.3)?;
        work(&map, remarks)
    };
    read().map_err(|flaw| flaw.in_file(reading.path()))
}

/// The format is older than UTF-8, and the editors of its day wrote Windows' Western code page.
fn text_of(bytes: &[u8]) -> Read<Cow<'_, str>> {
    match decode_text(bytes) {
        Err(_) if utf16_of(bytes).is_none() => Ok(WINDOWS_1252.decode(bytes).0),
        text => text,
    }
}
