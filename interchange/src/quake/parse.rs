//! The text of a map.
//!
//! ```text
//! {
//! "classname" "worldspawn"
//! {
//! ( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) brick 0 0 0 1 1                          // standard
//! ( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) brick [ 1 0 0 0 ] [ 0 0 -1 0 ] 0 1 1     // Valve 220
//! }
//! }
//! ```
//!
//! A fault inside a brush costs only that brush: it is noted, and reading goes on after its closing brace.

use std::borrow::Cow;
use std::fmt::Display;

use glam::{DVec2, DVec3, dvec2, dvec3};
use maquette_scene::WarningKind;
use maquette_scene::brush::{BrushError, MAX_FACES};
use maquette_scene::file::find_conflict_marker;

use crate::error::{At, Flaw, Read, refuse};
use crate::{AssetFile, limits};

/// How many faults of one file are told. The rest are counted.
const MOST_REMARKS: usize = 100;

#[derive(Debug)]
pub struct MapFile<'a> {
    pub entities: Vec<MapEntity<'a>>,
}

#[derive(Debug, Default)]
pub struct MapEntity<'a> {
    pub line: usize,
    pub pairs: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    pub brushes: Vec<MapBrush<'a>>,
}

#[derive(Debug)]
pub struct MapBrush<'a> {
    pub line: usize,
    /// Its place among its entity's brushes, bad ones included, as in the comments that editors write.
    pub number: usize,
    pub faces: Vec<MapFace<'a>>,
}

#[derive(Debug)]
pub struct MapFace<'a> {
    /// Clockwise, seen from outside.
    pub points: [DVec3; 3],
    pub texture: &'a str,
    /// Only Valve's format has them, and has turned them already.
    pub axes: Option<[DVec3; 2]>,
    /// In texels.
    pub offset: DVec2,
    pub rotation: f64,
    /// Units for each texel.
    pub scale: DVec2,
}

impl<'a> MapFile<'a> {
    /// The entity that holds the map's settings.
    pub fn world(&self) -> Option<&MapEntity<'a>> {
        self.entities.iter().find(|entity| entity.class() == "worldspawn")
    }
}

impl MapEntity<'_> {
    /// The value of a key. If it is given twice the last counts, as in the game.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().rfind(|(name, _)| name == key).map(|(_, value)| &**value)
    }

    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    /// The value of a key, if it is exactly `N` numbers.
    pub fn numbers<const N: usize>(&self, key: &str) -> Option<[f64; N]> {
        let numbers: Option<Vec<f64>> = self.get(key)?.split_whitespace().take(N + 1).map(finite_number).collect();
        numbers?.try_into().ok()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.numbers(key).map(|[number]| number)
    }
}

/// Nothing in a map is near this big, and the product of a few such numbers still fits an `f32`.
fn finite_number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.abs() <= 1e9)
}

/// What was wrong with a file that loaded all the same.
#[derive(Debug, Default)]
pub struct Remarks {
    told: Vec<(usize, String)>,
    untold: usize,
}

impl Remarks {
    pub fn note(&mut self, line: usize, what: impl Display) {
        if self.told.len() < MOST_REMARKS {
            self.told.push((line, what.to_string()));
        } else {
            self.untold += 1;
        }
    }

    pub fn add_to(mut self, file: &mut AssetFile) {
        self.told.sort();
        // A key may be read twice.
        self.told.dedup();
        let told = self.told.iter().map(|(line, what)| format!("line {line}: {what}"));
        let untold = (self.untold > 0).then(|| format!("{} more faults are not listed", self.untold));
        for text in told.chain(untold) {
            file.warn(file.warning(WarningKind::LeftOut, &text));
        }
    }
}

pub fn parse<'a>(text: &'a str, remarks: &mut Remarks) -> Read<MapFile<'a>> {
    let mut parser = MapParser { rest: text, line: 1, rows: 0 };
    let entities = parser.entities(remarks);
    // Half of each side of a conflict would load, and look like the map.
    let is_faulty = entities.is_err() || !remarks.told.is_empty();
    if is_faulty && let Some((offset, cause)) = find_conflict_marker(text.as_bytes()) {
        let line = text[..offset].matches('\n').count() + 1;
        return Err(Flaw::new(cause)).at(format_args!("line {line}"));
    }
    let entities = entities.at(format_args!("line {}", parser.line))?;
    if entities.is_empty() {
        refuse!("the file is empty: it has no entities");
    }
    Ok(MapFile { entities })
}

struct MapParser<'a> {
    rest: &'a str,
    line: usize,
    /// The entities and brushes so far.
    rows: usize,
}

impl<'a> MapParser<'a> {
    fn entities(&mut self, remarks: &mut Remarks) -> Read<Vec<MapEntity<'a>>> {
        let mut entities = Vec::new();
        while self.peek().is_some() {
            entities.push(self.entity(remarks)?);
        }
        Ok(entities)
    }

    fn entity(&mut self, remarks: &mut Remarks) -> Read<MapEntity<'a>> {
        self.count_row()?;
        let mut entity = MapEntity { line: self.line, ..MapEntity::default() };
        self.expect(b'{', "`{`, which starts each entity of a Quake map").map_err(Flaw::new)?;
        let mut number = 0;
        loop {
            match self.peek() {
                Some(b'}') => {
                    self.take(1);
                    return Ok(entity);
                }
                Some(b'"') => {
                    if entity.pairs.len() == limits::ENTRIES {
                        refuse!("an entity has more than {} properties", limits::ENTRIES);
                    }
                    let pair = self.quoted().and_then(|key| Ok((key, self.quoted()?)));
                    entity.pairs.push(pair.map_err(Flaw::new)?);
                }
                Some(b'{') if self.opens_an_entity() => {
                    remarks.note(entity.line, "this entity, or its last brush, lacks its closing `}`");
                    return Ok(entity);
                }
                Some(b'{') => {
                    self.count_row()?;
                    entity.brushes.extend(self.brush(number, remarks));
                    number += 1;
                }
                _ => return Err(Flaw::new(self.unexpected("a property in quotes, a brush or `}`"))),
            }
        }
    }

    fn count_row(&mut self) -> Read<()> {
        self.rows += 1;
        if self.rows >= limits::ENTRIES {
            refuse!("it has more than {} entities and brushes", limits::ENTRIES);
        }
        Ok(())
    }

    /// Whether a property follows the `{` that comes next, which it never does in a brush.
    fn opens_an_entity(&self) -> bool {
        Self { rest: &self.rest[1..], ..*self }.peek() == Some(b'"')
    }

    fn brush(&mut self, number: usize, remarks: &mut Remarks) -> Option<MapBrush<'a>> {
        let line = self.line;
        self.take(1);
        let mut faces = Vec::with_capacity(6);
        let (fault_line, fault) = loop {
            let next = self.peek();
            let face_line = self.line;
            match next {
                Some(b'}') => {
                    self.take(1);
                    return Some(MapBrush { line, number, faces });
                }
                // What follows is the next brush, so there is nothing to skip.
                Some(b'{') if !faces.is_empty() => {
                    remarks.note(line, "this brush lacks its closing `}`");
                    return Some(MapBrush { line, number, faces });
                }
                _ if faces.len() == 2 * MAX_FACES => break (face_line, BrushError::TooManyFaces.to_string()),
                _ if self.rest.starts_with("patchDef") => break (face_line, "curved patches are not read".to_owned()),
                _ if self.rest.starts_with("brushDef") => {
                    break (face_line, "brush primitives are not read; save the map as standard or Valve".to_owned());
                }
                _ => match self.face() {
                    Ok(face) => faces.push(face),
                    Err(fault) => break (face_line, fault),
                },
            }
        };
        remarks.note(line, format_args!("a brush was left out: on line {fault_line}, {fault}"));
        self.skip_rest_of_brush();
        None
    }

    /// Goes by whole words, since a texture's name may start with a brace.
    fn skip_rest_of_brush(&mut self) {
        let mut depth = 1_usize;
        while depth > 0 && self.peek().is_some() {
            match self.take(self.word_length(b"")) {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
    }

    fn face(&mut self) -> Result<MapFace<'a>, String> {
        let points = [self.point()?, self.point()?, self.point()?];
        let texture = self.texture()?;
        let (axes, offset) = if self.peek() == Some(b'[') {
            let [(u, along_u), (v, along_v)] = [self.axis()?, self.axis()?];
            (Some([u, v]), dvec2(along_u, along_v))
        } else {
            (None, dvec2(self.number()?, self.number()?))
        };
        let rotation = self.number()?;
        let scale = dvec2(self.number()?, self.number()?);
        // Quake 2, Hexen 2 and others add flags of their own.
        while matches!(self.peek(), Some(b'0'..=b'9' | b'-')) {
            self.take(self.word_length(b"(}"));
        }
        Ok(MapFace { points, texture, axes, offset, rotation, scale })
    }

    fn point(&mut self) -> Result<DVec3, String> {
        self.expect(b'(', "`(`")?;
        let point = dvec3(self.number()?, self.number()?, self.number()?);
        self.expect(b')', "`)`")?;
        Ok(point)
    }

    fn axis(&mut self) -> Result<(DVec3, f64), String> {
        self.expect(b'[', "`[`")?;
        let axis = (dvec3(self.number()?, self.number()?, self.number()?), self.number()?);
        self.expect(b']', "`]`")?;
        Ok(axis)
    }

    /// A word, or a name with spaces in quotes.
    fn texture(&mut self) -> Result<&'a str, String> {
        if self.peek() == Some(b'"') {
            return self.between_quotes();
        }
        match &self.rest[..self.word_length(b"")] {
            "" | "{" | "}" => Err(self.unexpected("a texture's name")),
            name => Ok(self.take(name.len())),
        }
    }

    fn number(&mut self) -> Result<f64, String> {
        self.peek();
        let length = self.word_length(b"()[]}");
        let number = finite_number(&self.rest[..length]).ok_or_else(|| self.unexpected("a finite number"))?;
        self.take(length);
        Ok(number)
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>, String> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("the property's value, in quotes"));
        }
        let text = self.between_quotes()?;
        Ok(if text.contains("\\\"") { text.replace("\\\"", "\"").into() } else { text.into() })
    }

    fn between_quotes(&mut self) -> Result<&'a str, String> {
        for (end, mark) in self.rest.match_indices(['"', '\n', '\r']).skip(1) {
            if mark != "\"" {
                break;
            }
            // TrenchBroom escapes a quote, but older editors end a folder's path with a backslash.
            let after = self.rest[end + 1..].trim_start_matches([' ', '\t']);
            if !self.rest[..end].ends_with('\\') || after.is_empty() || after.starts_with(['\n', '\r', '}']) {
                return Ok(&self.take(end + 1)[1..end]);
            }
        }
        Err("a quote is not closed on its line".to_owned())
    }

    fn expect(&mut self, mark: u8, wanted: &str) -> Result<(), String> {
        if self.peek() != Some(mark) {
            return Err(self.unexpected(wanted));
        }
        self.take(1);
        Ok(())
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> String {
        let word: String = self.rest[..self.word_length(b"")].chars().take(24).collect();
        if word.is_empty() {
            return format!("the file ends where {wanted} should be; it may have been cut short");
        }
        format!("expected {wanted}, found `{}`", word.escape_debug())
    }

    /// Up to a space or one of `stops`.
    fn word_length(&self, stops: &[u8]) -> usize {
        self.rest.bytes().position(|byte| byte <= b' ' || stops.contains(&byte)).unwrap_or(self.rest.len())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// Skips spaces and comments, and gives the next byte. As in Quake's tools, any control character is a space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let length = match self.rest.as_bytes() {
                [] => return None,
                [b'\r', b'\n', ..] => 1,
                [b'\n' | b'\r', ..] => {
                    self.line += 1;
                    1
                }
                [0..=b' ', ..] => 1,
                [b'/', b'/', ..] | [b';', ..] => self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()),
                [byte, ..] => return Some(*byte),
            };
            self.take(length);
        }
    }
}
