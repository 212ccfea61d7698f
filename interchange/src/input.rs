//! Reading files as people save them, within the limits.

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read as _, Seek, SeekFrom};
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::Path;
use std::sync::Mutex;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use maquette_scene::file::{explain_lfs_pointer, find_conflict_marker};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};

use crate::error::{Flaw, Read, refuse};
use crate::{limits, parallel};

const BYTES_WORTH_A_THREAD: usize = 16 << 20;

/// Reads an ordinary file. A pipe or a device, which may never end, is refused before it is opened.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    if metadata.len() > limits::FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} GiB", limits::FILE_BYTES >> 30)));
    }
    let mut bytes = bytemuck::try_zeroed_vec(metadata.len() as usize).map_err(|()| io::ErrorKind::OutOfMemory)?;
    // Most of the time goes on the system's handing out fresh pages, which it does on every core.
    let pieces = Vec::from_iter(bytes.chunks_mut(BYTES_WORTH_A_THREAD).map(Mutex::new));
    parallel::try_map_on(parallel::threads_for(pieces.len()), &pieces, |index, piece| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * BYTES_WORTH_A_THREAD) as u64))?;
        file.read_exact(&mut piece.lock().expect("only this thread takes it"))
    })?;
    Ok(bytes)
}

/// Like [`read_file`] for a buffer or an image, where a Git LFS pointer would pass for a short or damaged one.
pub fn read_binary(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = read_file(path)?;
    match explain_lfs_pointer(&bytes) {
        Some(cause) => Err(io::Error::other(cause)),
        None => Ok(bytes),
    }
}

/// The kind of UTF-16 that a text is in, if it starts with a byte-order mark of one, or with two ASCII letters in one.
pub fn utf16_of(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(start).map(|(encoding, _)| encoding).filter(|&encoding| encoding != UTF_8),
    }
}

/// The text of a file in UTF-8 or UTF-16, without its byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Read<Cow<'_, str>> {
    let encoding = utf16_of(bytes).unwrap_or(UTF_8);
    let (text, is_damaged) = encoding.decode_with_bom_removal(bytes);
    if !is_damaged {
        return Ok(text);
    }
    // The decoder has put a mark in the place of what it could not read.
    let sound = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let line = sound.matches('\n').count() + 1;
    let cause = format!("the text is not {}; save it again as UTF-8", encoding.name());
    Err(Flaw::Content { place: format!("line {line}"), cause })
}

/// The [text](decode_text) of a JSON file, without trailing padding.
pub fn json_text(bytes: &[u8]) -> Read<Cow<'_, str>> {
    let text = decode_text(bytes)?;
    if let Some(cause) = explain_lfs_pointer(text.as_bytes()) {
        refuse!("{cause}");
    }
    if text.trim().is_empty() {
        refuse!("the file is empty");
    }
    Ok(match text {
        Cow::Borrowed(text) => text.trim_end_matches('\0').into(),
        Cow::Owned(text) => text.trim_end_matches('\0').to_owned().into(),
    })
}

/// Parses JSON, giving an error's line and column as its place.
pub fn parse_json<'a, T: Deserialize<'a>>(text: &'a str) -> Read<T> {
    serde_json::from_str(text).map_err(|error| {
        if let Some((offset, cause)) = find_conflict_marker(text.as_bytes()) {
            let line = text[..offset].matches('\n').count() + 1;
            return Flaw::Content { place: format!("line {line}"), cause: cause.to_owned() };
        }
        let place = format!("line {} column {}", error.line(), error.column());
        let mut cause = error.to_string().trim_end_matches(&format!(" at {place}")).to_owned();
        if error.is_eof() {
            cause = format!("the file is cut short ({cause})");
        } else if let Some(plainer) = error.is_syntax().then(|| common_mistake(text, &error)).flatten() {
            cause = plainer.to_owned();
        }
        // A message quotes the value that it did not expect, which may be megabytes long.
        cause.truncate(cause.floor_char_boundary(300));
        Flaw::Content { place, cause }
    })
}

/// Names what exporters and people write although JSON forbids it, where the parser only says "expected value".
fn common_mistake(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    let line = text.split('\n').nth(error.line().checked_sub(1)?)?;
    // `nan` is taken for `null` until its second letter.
    let starts_with = |word: &str| {
        let rests = (1..=2).filter_map(|back| line.get(error.column().checked_sub(back)?..));
        rests.filter_map(|rest| rest.get(..word.len())).any(|start| start.eq_ignore_ascii_case(word))
    };
    if starts_with("nan") || starts_with("inf") {
        return Some("a number is not finite: JSON has no NaN or infinity");
    }
    (starts_with("//") || starts_with("/*")).then_some("JSON has no comments")
}

/// [`read_file`], [`json_text`] and [`parse_json`].
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, crate::InterchangeError> {
    let bytes = read_file(path).map_err(crate::InterchangeError::io(path))?;
    json_text(&bytes).and_then(|text| parse_json(&text)).map_err(|flaw| flaw.in_file(path))
}

/// A count or an index, which JSON may spell `3`, `3.0` or `3e0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Int(u32);

impl Int {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for Int {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl<'de> Deserialize<'de> for Int {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if f64::from(number as u32) != number {
            return Err(de::Error::custom(format_args!("{number} is not a whole number from 0 to {}", u32::MAX)));
        }
        Ok(Self(number as u32))
    }
}

/// A JSON array of at most [`limits::ENTRIES`] items; `null` reads as an empty one.
#[derive(Debug)]
pub struct JsonList<T>(pub Vec<T>);

impl<T> JsonList<T> {
    /// The item at an index that the file gave; `what` is the list's name.
    pub fn item(&self, what: &str, index: Int) -> Read<&T> {
        match self.0.get(index.get()) {
            Some(item) => Ok(item),
            None => refuse!("it refers to {what}[{}], but the file has {} {what}", index.get(), self.0.len()),
        }
    }
}

impl<T> Default for JsonList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for JsonList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for JsonList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Items<T> {
            type Value = JsonList<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an array")
            }

            fn visit_unit<E>(self) -> Result<JsonList<T>, E> {
                Ok(JsonList::default())
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<JsonList<T>, A::Error> {
                let mut list = Vec::new();
                while let Some(item) = items.next_element()? {
                    if list.len() == limits::ENTRIES {
                        let limit = limits::ENTRIES;
                        return Err(de::Error::custom(format_args!("the array is longer than the limit of {limit}")));
                    }
                    list.push(item);
                }
                Ok(JsonList(list))
            }
        }
        deserializer.deserialize_any(Items(PhantomData))
    }
}
