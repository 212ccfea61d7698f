//! What a tool needs to look inside values whose types it does not know.

use super::syntax::Scanner;
use crate::Uuid;

/// The top level of a RON value that has parts: a struct, tuple, variant, list or map.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Compound<'a> {
    /// The name before the bracket; empty if there is none.
    pub name: &'a str,
    /// `(`, `[` or `{`.
    pub bracket: char,
    /// Each part's field name or key, if it has one, and its text.
    pub parts: Vec<(Option<&'a str>, &'a str)>,
}

impl<'a> Compound<'a> {
    /// Takes apart the text of a value or of a whole file, if it has parts.
    pub fn split(text: &'a str) -> Option<Self> {
        let mut scanner = Scanner::around_values(text);
        scanner.attributes().ok()?;
        let name = scanner.type_name().ok()?;
        let opener = scanner.peek().ok()?.filter(|opener| matches!(opener, b'(' | b'[' | b'{'))?;
        let mut parts = Vec::new();
        let end = scanner.items(opener, |scanner| {
            let first = scanner.value()?;
            parts.push(if scanner.eat(b':')? { (Some(first), scanner.value()?) } else { (None, first) });
            Ok(())
        });
        end.ok().map(|_| Self { name, bracket: opener.into(), parts })
    }
}

/// The UUIDs that stand in quotes in RON text, which is how entities and assets are referred to.
#[doc(hidden)]
pub fn uuids_in(text: &str) -> impl Iterator<Item = Uuid> {
    text.split('"').filter_map(|text| text.parse().ok())
}
