//! Finds the fields of a value that its type lacks, and puts them back when the value is written again.
//!
//! Serde drops such fields without a word, so the text is compared with the type's [`Schema`]. Each one is kept as its
//! path and its text. A path's steps are field names, variant names and indices: `collider.shape.box.bevel`.

use super::syntax::{Parsed, Scanner, is_identifier, offset, tidy};
use crate::Schema;

/// Paths with their RON text.
pub(super) type Entries = Vec<(String, String)>;

/// The top level of a struct, tuple, list or variant.
struct Parts<'a> {
    /// The name before the bracket, if any.
    name: &'a str,
    /// Each part's field name, if it has one, and its text.
    parts: Vec<(Option<&'a str>, &'a str)>,
    /// The text from the closing bracket on.
    end: &'a str,
}

/// Takes apart the text of a value, unless it has no parts or is a map.
fn split(text: &str) -> Option<Parts<'_>> {
    let mut scanner = Scanner::new(text);
    let name = scanner.type_name().ok()?;
    let opener = scanner.peek().ok()?.filter(|opener| matches!(opener, b'(' | b'['))?;
    let mut parts = Vec::new();
    let end = scanner.items(opener, |scanner| {
        let first = scanner.value()?;
        parts.push(if scanner.eat(b':')? { (Some(first), scanner.value()?) } else { (None, first) });
        Ok(())
    });
    Some(Parts { name, parts, end: end.ok()? })
}

/// Adds to `found` the fields in `text` that `schema` lacks. The text has been parsed as that type already.
pub(super) fn collect<'a>(schema: &Schema, text: &'a str, path: &str, found: &mut Entries) -> Parsed<'a, ()> {
    if !has_fields(schema) {
        return Ok(());
    }
    let Some(Parts { name, parts, .. }) = split(text) else { return Ok(()) };
    if let Schema::Optional(inner) = schema {
        let text = if let ("Some", [(None, inner)]) = (name, &parts[..]) { inner } else { text };
        return collect(inner, text, path, found);
    }
    let variant = matches!(schema, Schema::Enum(_)).then(|| schema.field(name)).flatten();
    let variant_path = variant.map(|_| format!("{path}.{name}"));
    let (schema, path) = (variant.map_or(schema, |variant| &variant.schema), variant_path.as_deref().unwrap_or(path));
    for (index, &(field, value)) in parts.iter().enumerate() {
        let inner = match (field, schema) {
            (Some(field), Schema::Struct(_)) => match schema.field(field.trim_start_matches("r#")) {
                Some(known) => &known.schema,
                None => {
                    found.push((format!("{path}.{field}"), tidy(value)?));
                    continue;
                }
            },
            (None, _) if variant.is_some() && parts.len() == 1 => schema,
            (None, Schema::List(inner)) => inner,
            (None, Schema::Tuple(shapes)) if index < shapes.len() => &shapes[index],
            _ => continue,
        };
        if has_fields(inner) {
            collect(inner, value, &format!("{path}.{}", field.map_or_else(|| index.to_string(), Into::into)), found)?;
        }
    }
    Ok(())
}

fn has_fields(schema: &Schema) -> bool {
    match schema {
        Schema::Struct(_) => true,
        Schema::Optional(inner) | Schema::List(inner) => has_fields(inner),
        Schema::Tuple(shapes) => shapes.iter().any(has_fields),
        Schema::Enum(variants) => variants.iter().any(|variant| has_fields(&variant.schema)),
        _ => false,
    }
}

/// Adds a field at `path` inside `text`, and says whether there was a place for it.
pub(super) fn graft(text: &mut String, path: &str, value: &str) -> bool {
    let mut steps: Vec<&str> = path.split('.').collect();
    let Some(field) = steps.pop().filter(|field| is_identifier(field)) else { return false };
    let Some(Parts { parts, end, .. }) = descend(text, &steps) else { return false };
    if !end.starts_with(')') || parts.iter().any(|(name, _)| name.is_none_or(|name| name == field)) {
        return false;
    }
    let (at, separator) = (offset(text, end), if parts.is_empty() { "" } else { ", " });
    text.insert_str(at, &format!("{separator}{field}: {value}"));
    true
}

fn descend<'a>(mut text: &'a str, steps: &[&str]) -> Option<Parts<'a>> {
    let mut steps = steps.iter().copied();
    loop {
        let here = split(text)?;
        if !here.name.is_empty() && steps.next()? != here.name {
            return None;
        }
        let Some(step) = steps.next() else { return Some(here) };
        let named = here.parts.iter().find(|(name, _)| *name == Some(step));
        text = named.or_else(|| here.parts.get(step.parse::<usize>().ok()?))?.1;
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::file::syntax::{parse, print};

    #[derive(Serialize, Deserialize)]
    struct Stop {
        wait: f32,
    }

    #[derive(Serialize, Deserialize)]
    enum Ending {
        Loop { times: u8 },
        Halt(Stop),
    }

    #[derive(Serialize, Deserialize)]
    struct Route {
        stops: Vec<Stop>,
        rest: Option<Stop>,
        endings: (Ending, Ending),
    }

    #[test]
    fn unknown_fields_at_any_depth_go_back_where_they_were() {
        let text = "(stops: [(wait: 1.0), (wait: 2.0, a: 1)], rest: (wait: 3.0, b: [2]), \
                    endings: (Loop(times: 1, c: X(y: 3)), Halt((wait: 4.0, d: \"4\"))), e: 5)";
        let mut found = Entries::new();
        collect(&Schema::of::<Route>(&[]), text, "route", &mut found).unwrap();
        let paths: Vec<_> = found.iter().map(|(path, _)| path.strip_prefix("route.").unwrap()).collect();
        assert_eq!(paths, ["stops.1.a", "rest.b", "endings.0.Loop.c", "endings.1.Halt.0.d", "e"]);

        let mut written = String::new();
        print(&mut written, &parse::<Route>(text).unwrap()).unwrap();
        for (path, (_, value)) in paths.iter().zip(&found) {
            assert!(graft(&mut written, path, value));
        }
        assert_eq!(written, text);
        for homeless in ["stops.2.a", "endings.0.Halt.c", "rest.wait", "stops.a", "not a name"] {
            assert!(!graft(&mut written, homeless, "0"), "{homeless}");
        }
    }
}
