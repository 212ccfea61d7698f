//! Finds where RON values begin and end, without interpreting them.
//!
//! The `ron` crate gives meaning to each value; this scanner only walks the structure around them. That lets the reader
//! keep the text of what it does not know, parse a component that a thousand entities share just once, and report
//! progress. Every piece of text handed out is a slice of the file, so a slice is also a place for an error to name.

use std::borrow::Cow;
use std::sync::LazyLock;

use glam::Vec3;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::wording::cause_of;
use crate::{Component, ComponentValue};

/// How deeply brackets may nest inside one value. The entity list is flat, so this does not limit the hierarchy.
const MAX_NESTING: usize = 32;

/// How many brackets of the file's own may stand around a value.
const MAX_WRAPPING: usize = 4;

const MAY_AFFECT_BRACKETS: [bool; 256] = {
    let (marks, mut table, mut index) = (b"()[]{}\"'/#", [false; 256], 0);
    while index < marks.len() {
        table[marks[index] as usize] = true;
        index += 1;
    }
    table
};

/// Tells other RON readers about [`OPTIONS`].
pub(super) const EXTENSIONS_LINE: &str = "#![enable(implicit_some, unwrap_newtypes)]";

static OPTIONS: LazyLock<ron::Options> = LazyLock::new(|| {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES)
});

/// Something wrong with the text that starts at `at`.
#[derive(Debug)]
pub(crate) struct Fault<'a> {
    pub at: &'a str,
    pub cause: String,
}

pub(crate) type Parsed<'a, T> = Result<T, Fault<'a>>;

pub(super) fn fault<T>(at: &str, cause: impl Into<String>) -> Parsed<'_, T> {
    Err(Fault { at, cause: cause.into() })
}

/// The byte offset of `part`, which is a slice of `whole`.
pub(super) fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Parses one value through serde.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Parsed<'_, T> {
    parse_with(text, &OPTIONS).or_else(|fault| parse_with_names(text).ok_or(fault))
}

/// For a text that names its structs: `ron` takes no space in `Vec3 (1, 2, 3)`, and with our extensions no `AssetId("…")`.
#[cold]
fn parse_with_names<T: DeserializeOwned>(text: &str) -> Option<T> {
    let text = tidy(text).ok()?;
    let with_newtypes = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    parse_with(&text, &OPTIONS).or_else(|_| parse_with(&text, &with_newtypes)).ok()
}

fn parse_with<'a, T: DeserializeOwned>(text: &'a str, options: &ron::Options) -> Parsed<'a, T> {
    let mut deserializer = ron::Deserializer::from_str_with_options(text, options)
        .map_err(|error| Fault { at: text, cause: error.code.to_string() })?;
    T::deserialize(&mut deserializer).and_then(|value| deserializer.end().map(|()| value)).map_err(|error| {
        let at = deserializer.remainder();
        Fault { at, cause: cause_of(&error, text, at) }
    })
}

/// Parses a component and checks its values.
pub(crate) fn component<T: Component>(text: &str) -> Parsed<'_, ComponentValue> {
    let value = parse::<T>(text).map_err(|Fault { at, cause }| Fault { at, cause: format!("{}: {cause}", T::NAME) })?;
    ComponentValue::new(value).or_else(|error| fault(text, error.to_string()))
}

/// Appends one value through serde, on one line. Values that compare equal give equal text: −0 is written as 0.
pub(crate) fn print<T: Serialize + ?Sized>(out: &mut String, value: &T) -> ron::Result<()> {
    let start = out.len();
    OPTIONS.to_writer_pretty(&mut *out, value, PrettyConfig::new().depth_limit(0))?;
    if out[start..].contains("-0.0") {
        let mut scanner = Scanner::new(&out[start..]);
        let zeros = std::iter::from_fn(|| scanner.token().ok()).filter(|&token| token == "-0.0");
        let signs: Vec<usize> = zeros.map(|zero| offset(out, zero)).collect();
        signs.into_iter().rev().for_each(|sign| _ = out.remove(sign));
    }
    Ok(())
}

/// `text` as a RON string on one line. Unlike `ron`, this leaves the combining marks of many scripts readable.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    push_quoted(&mut quoted, text);
    quoted
}

/// Appends what [`quote`] gives.
pub(super) fn push_quoted(out: &mut String, text: &str) {
    let is_escaped = |c| matches!(c, '"' | '\\' | '\0'..' ' | '\x7F'..='\u{9F}' | '\u{2028}'..='\u{202E}');
    out.push('"');
    if text.contains(is_escaped) {
        text.chars().for_each(|c| if is_escaped(c) { out.extend(c.escape_default()) } else { out.push(c) });
    } else {
        out.push_str(text);
    }
    out.push('"');
}

/// Parses a string, borrowing it if it has no escapes.
#[inline]
pub(crate) fn string(text: &str) -> Parsed<'_, Cow<'_, str>> {
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(plain) if memchr::memchr(b'\\', plain.as_bytes()).is_none() => Ok(Cow::Borrowed(plain)),
        _ => parse(text).map(Cow::Owned),
    }
}

/// Like [`quote`], for a path with slashes. A backslash in it is part of a name, and is spelled by its code.
pub(super) fn quote_path(path: &str) -> String {
    quote(path).replace(r"\\", r"\u{5c}")
}

/// Parses a path. A backslash is a separator, as typed on Windows, unless it is spelled by its code.
pub(super) fn path(text: &str) -> Parsed<'_, String> {
    let plain = string(text)?;
    let respelled = text.starts_with('"').then(|| string(&text.replace(r"\\", "/")).map(Cow::into_owned).ok());
    Ok(respelled.flatten().unwrap_or_else(|| plain.replace('\\', "/")))
}

/// Parses three finite numbers. The form that we write is read directly, ten times faster than through serde.
pub(crate) fn vector(text: &str) -> Parsed<'_, Vec3> {
    let plain = || {
        let mut numbers = text.strip_prefix('(')?.strip_suffix(')')?.split([',']);
        let mut next = || numbers.next()?.trim_ascii().parse().ok();
        let vector = Vec3::new(next()?, next()?, next()?);
        numbers.next().is_none().then_some(vector)
    };
    let vector = plain().map_or_else(|| parse::<Vec3>(text), Ok)?;
    if vector.is_finite() { Ok(vector) } else { fault(text, "the numbers must be finite") }
}

/// Checks a value of unknown type and lays it out as we would have written it: on one line, with no comments.
pub(super) fn tidy(text: &str) -> Parsed<'_, String> {
    parse_with::<IgnoredAny>(text, &OPTIONS)?;
    let (mut scanner, mut out) = (Scanner::new(text), String::new());
    while scanner.peek()?.is_some() {
        match scanner.token()? {
            "," if matches!(scanner.peek()?, Some(b')' | b']' | b'}')) => {}
            separator @ ("," | ":") => out.extend([separator, " "]),
            token if token.contains(['\n', '\r']) => match parse_with::<String>(&token.replace("\r\n", "\n"), &OPTIONS)
            {
                Ok(text) => out += &quote(&text),
                Err(_) => out += token,
            },
            token => out += token,
        }
    }
    Ok(out)
}

/// A position in RON text.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
    deepest: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, deepest: MAX_NESTING }
    }

    /// For text that may hold values at the limit of nesting, such as a whole entity.
    pub fn around_values(text: &'a str) -> Self {
        Self { rest: text, deepest: MAX_NESTING + MAX_WRAPPING }
    }

    #[inline]
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// Skips white space and comments, and gives the next byte.
    #[inline(always)]
    pub fn peek(&mut self) -> Parsed<'a, Option<u8>> {
        // As we write a file, one space at most comes between two tokens of a line.
        self.rest = self.rest.strip_prefix(' ').unwrap_or(self.rest);
        match self.rest.as_bytes() {
            [byte @ (b'!'..=b'.' | b'0'..=b'~'), ..] => Ok(Some(*byte)),
            _ => self.peek_past_gap(),
        }
    }

    fn peek_past_gap(&mut self) -> Parsed<'a, Option<u8>> {
        loop {
            match self.rest.as_bytes() {
                [] => return Ok(None),
                [b' ' | b'\t'..=b'\r', ..] => self.take(1),
                [b'/', b'/', ..] => self.take(self.rest.find('\n').unwrap_or(self.rest.len())),
                [b'/', b'*', ..] => self.block_comment()?,
                [0xC2, 0x85, ..] => self.take(2),
                [0xE2, 0x80, 0x8E | 0x8F | 0xA8 | 0xA9, ..] => self.take(3),
                [byte, ..] => return Ok(Some(*byte)),
            };
        }
    }

    fn block_comment(&mut self) -> Parsed<'a, &'a str> {
        let (mut length, mut depth) = (2, 1_usize);
        while depth > 0 {
            (length, depth) = match &self.rest.as_bytes()[length..] {
                [] => return fault(self.rest, "this comment is never closed"),
                [b'/', b'*', ..] => (length + 2, depth + 1),
                [b'*', b'/', ..] => (length + 2, depth - 1),
                _ => (length + 1, depth),
            };
        }
        Ok(self.take(length))
    }

    /// Takes one mark, quoted literal, or word (a name or a number).
    fn token(&mut self) -> Parsed<'a, &'a str> {
        let Some(first) = self.peek()? else { return self.unexpected("a value") };
        let bytes = self.rest.as_bytes();
        let word = match first {
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' => return Ok(self.take(1)),
            _ => self.rest.find(|c| !is_word_character(c)).unwrap_or(bytes.len()),
        };
        if word > 0 && !matches!(bytes.get(word), Some(b'"' | b'\'')) {
            return Ok(self.take(word));
        }
        let length = match (self.rest[..word].trim_end_matches('#'), bytes.get(word)) {
            ("r" | "br", Some(b'"')) => {
                let close = format!("\"{}", self.rest[..word].trim_start_matches(['b', 'r']));
                self.rest[word + 1..].find(&close).map(|inside| word + 1 + inside + close.len())
            }
            ("" | "b", Some(&quote @ (b'"' | b'\''))) => quoted_length(&bytes[word..], quote).map(|rest| word + rest),
            _ if word == 0 => return self.unexpected("a value"),
            _ => Some(word),
        };
        length.map_or_else(|| fault(self.rest, "this string is never closed"), |length| Ok(self.take(length)))
    }

    /// Takes the string that comes next. This is the usual case of [`token`](Self::token).
    #[inline]
    fn quoted(&mut self) -> Parsed<'a, &'a str> {
        match quoted_length(self.rest.as_bytes(), b'"') {
            Some(length) => Ok(self.take(length)),
            None => fault(self.rest, "this string is never closed"),
        }
    }

    /// Takes the text of one whole value.
    #[inline]
    pub fn value(&mut self) -> Parsed<'a, &'a str> {
        let first = self.peek()?;
        let start = self.rest;
        match first {
            Some(b'"') => return self.quoted(),
            Some(b'(' | b'[' | b'{') => self.brackets()?,
            Some(b')' | b']' | b'}' | b',' | b':') => return self.unexpected("a value"),
            _ => {
                let is_word = !self.token()?.ends_with(['"', '\'']);
                if is_word && self.clone().peek()? == Some(b'(') {
                    self.brackets()?;
                }
            }
        }
        Ok(&start[..start.len() - self.rest.len()])
    }

    /// Like [`value`](Self::value), for one that may hold values at the limit of nesting.
    pub fn wrapped_value(&mut self) -> Parsed<'a, &'a str> {
        let mut roomy = Self::around_values(self.rest);
        let value = roomy.value()?;
        self.rest = roomy.rest;
        Ok(value)
    }

    /// Skips from an opening bracket to just past its partner.
    fn brackets(&mut self) -> Parsed<'a, ()> {
        let (mut closers, mut depth) = ([0; MAX_NESTING + MAX_WRAPPING], 0);
        loop {
            match self.peek()? {
                Some(b'(' | b'[' | b'{') if depth == self.deepest => {
                    return fault(self.rest, format!("brackets nest more than {MAX_NESTING} deep"));
                }
                Some(opener @ (b'(' | b'[' | b'{')) => {
                    closers[depth] = closer(opener);
                    depth += 1;
                    self.take(1)
                }
                Some(found) if found == closers[depth - 1] => {
                    depth -= 1;
                    self.take(1)
                }
                Some(b')' | b']' | b'}') | None => {
                    return self.unexpected(&format!("`{}`", char::from(closers[depth - 1])));
                }
                Some(b'"') => self.quoted()?,
                _ => self.token()?,
            };
            if depth == 0 {
                return Ok(());
            }
            // Only brackets matter here, and the strings and comments that may hide some.
            let bytes = self.rest.as_bytes();
            let plain = bytes.iter().position(|&byte| MAY_AFFECT_BRACKETS[usize::from(byte)]).unwrap_or(bytes.len());
            let opens_raw_string = bytes[..plain].ends_with(b"r") && matches!(bytes.get(plain), Some(b'"' | b'#'));
            self.take(plain - usize::from(opens_raw_string));
        }
    }

    /// Takes `mark` if it comes next.
    #[inline]
    pub fn eat(&mut self, mark: u8) -> Parsed<'a, bool> {
        let found = self.peek()? == Some(mark);
        self.take(usize::from(found));
        Ok(found)
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Parsed<'a, ()> {
        if self.eat(mark)? { Ok(()) } else { self.unexpected(&format!("`{}`", char::from(mark))) }
    }

    #[cold]
    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<'a, T> {
        let cause = match self.rest.chars().next() {
            None => format!("the file ends where {wanted} should be; it may have been cut short"),
            Some(_) if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| self.rest.starts_with(marker)) => {
                super::git_debris::CONFLICT_MARKER.to_owned()
            }
            Some(found) => format!("expected {wanted}, found `{}`", found.escape_debug()),
        };
        fault(self.rest, cause)
    }

    /// Skips the `#![...]` lines that may open a file.
    pub fn attributes(&mut self) -> Parsed<'a, ()> {
        while self.eat(b'#')? {
            self.expect(b'!')?;
            self.value()?;
        }
        Ok(())
    }

    /// Calls `item` at each element between `opener` and its closing bracket, and gives the text from that bracket on.
    pub fn items(&mut self, opener: u8, mut item: impl FnMut(&mut Self) -> Parsed<'a, ()>) -> Parsed<'a, &'a str> {
        self.expect(opener)?;
        let closer = closer(opener);
        while self.peek()? != Some(closer) {
            item(self)?;
            self.separator(closer)?;
        }
        let end = self.rest;
        self.take(1);
        Ok(end)
    }

    /// Takes the comma after an element, which the last before `closer` may lack.
    #[inline]
    pub fn separator(&mut self, closer: u8) -> Parsed<'a, ()> {
        if self.eat(b',')? || self.peek()? == Some(closer) {
            return Ok(());
        }
        self.unexpected(&format!("`,` or `{}`", char::from(closer)))
    }

    /// Takes the name that may stand before a struct or tuple.
    pub fn type_name(&mut self) -> Parsed<'a, &'a str> {
        self.peek()?;
        if self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') { self.token() } else { Ok("") }
    }

    /// Calls `field` with each name in a struct, at its value, which `field` must take.
    pub fn fields(&mut self, mut field: impl FnMut(&'a str, &mut Self) -> Parsed<'a, ()>) -> Parsed<'a, ()> {
        self.type_name()?;
        self.items(b'(', |scanner| field(scanner.field_name()?, scanner)).map(drop)
    }

    /// Takes `name:`.
    #[inline]
    pub fn field_name(&mut self) -> Parsed<'a, &'a str> {
        self.peek()?;
        let plain = self.rest.bytes().take_while(|byte| matches!(byte, b'a'..=b'z' | b'_')).count();
        if plain > 0 && self.rest.as_bytes().get(plain) == Some(&b':') {
            Ok(&self.take(plain + 1)[..plain])
        } else {
            self.any_field_name()
        }
    }

    fn any_field_name(&mut self) -> Parsed<'a, &'a str> {
        let start = self.clone();
        let Some(name) = self.token().ok().filter(|name| is_identifier(name)) else {
            return start.unexpected("a field name");
        };
        self.expect(b':')?;
        Ok(name)
    }
}

fn closer(opener: u8) -> u8 {
    match opener {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}

fn is_word_character(c: char) -> bool {
    match c {
        '_' | '.' | '+' | '-' | '#' | '=' => true,
        '\u{85}' | '\u{200E}' | '\u{200F}' | '\u{2028}' | '\u{2029}' => false,
        _ => c.is_ascii_alphanumeric() || !c.is_ascii(),
    }
}

pub(super) fn is_identifier(name: &str) -> bool {
    match name.strip_prefix("r#") {
        Some(raw) => !raw.is_empty() && raw.chars().all(|c| c.is_alphanumeric() || "_.+-".contains(c)),
        None => {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        }
    }
}

/// The length of the literal that opens `bytes` with `quote`, if it is closed.
fn quoted_length(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut length = 1;
    loop {
        length += memchr::memchr2(quote, b'\\', bytes.get(length..)?)? + 1;
        if bytes[length - 1] == quote {
            return Some(length);
        }
        length += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_ends_at_its_own_bracket_whatever_its_strings_and_comments_hold() {
        let values = [
            "1.5e-3",
            "Box /* ) */ (half: (1, 2, 3))",
            r#""a \" ) \\""#,
            r###"r##"raw "# ) "##"###,
            r###"(r"\", br#"")"#, r#type)"###,
            "[')', '\\'', b'(', b\"]\"]",
            "{\"k\": [Some(1), None], // }\n}",
            "(a: 1 /* nested /* ) */ ) */, 名前: \"樽\")",
        ];
        for value in values {
            let text = format!(" /* before */ {value} , next");
            assert_eq!(Scanner::new(&text).value().unwrap(), value);
            assert!(tidy(value).is_ok(), "{value}");
        }
    }

    #[test]
    fn tidying_gives_one_line_and_is_stable() {
        let tidied =
            tidy("Fog (\r\n  density : 0.1, // thick\r\n  note: \"a\r\nb,  c\",\r\n  at: [1 ,2,],\r\n)").unwrap();
        assert_eq!(tidied, r#"Fog(density: 0.1, note: "a\nb,  c", at: [1, 2])"#);
        assert_eq!(tidy(&tidied).unwrap(), tidied);
    }

    #[test]
    fn vectors_take_every_spelling_of_a_number_but_no_infinity() {
        for text in ["(1.0, -2.0, 3000.0)", "(1,-2,3e3,)", "Vec3(1, -2, 3000)", "( +1. , /* y */ -2.0f32, 3_000 )"] {
            assert_eq!(vector(text).unwrap(), Vec3::new(1.0, -2.0, 3000.0));
        }
        for text in ["(1, 2)", "(1, 2, 3, 4)", "(1 2, 3, 4)", "(inf, 0, 0)", "(NaN, 0, 0)", "(1e39, 0, 0)"] {
            assert!(vector(text).is_err(), "{text}");
        }
    }
}
