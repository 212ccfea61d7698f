//! Text files as people and exporters save them.

use std::borrow::Cow;

use memchr::memmem;

use crate::error::{Flaw, Read};
use crate::input::{decode_text, utf16_of};

/// Text without a byte-order mark, whose lines end in line feeds. Bytes that are not UTF-8 stay, since old exporters
/// write their comments in a local code page.
pub fn plain_text(bytes: &[u8]) -> Read<Cow<'_, [u8]>> {
    let mut text = match utf16_of(bytes) {
        Some(_) => Cow::Owned(decode_text(bytes)?.into_owned().into_bytes()),
        None => Cow::Borrowed(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
    };
    for marker in memmem::find_iter(&text, b"<<<<<<< ") {
        if marker == 0 || text[marker - 1] == b'\n' {
            let line = memchr::memchr_iter(b'\n', &text[..marker]).count() + 1;
            let cause = "it holds git's conflict markers; take one side of the conflict".to_owned();
            return Err(Flaw::Content { place: format!("line {line}"), cause });
        }
    }
    let lone_returns = memchr::memchr_iter(b'\r', &text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    for at in Vec::from_iter(lone_returns) {
        text.to_mut()[at] = b'\n';
    }
    Ok(text)
}
