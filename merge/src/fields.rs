//! Reads, edits, compares and merges the RON text of values, with no knowledge of their types.
//!
//! A struct, a variant with named fields and a map with string keys have fields. Anything else, such as a vector or a
//! list, is one value: half of one position and half of another is a place that nobody chose. A path's steps are
//! field names, keys and variant names, as in `collider.shape.sphere.radius`.
//!
//! The recursion here follows the brackets of one value, which the file format limits to 32.

use std::fmt;

use foldhash::HashMap;
use indexmap::IndexMap;
use maquette_scene::GAME_FIELD;
use maquette_scene::file::Compound;

use crate::agreed;

/// The top level of a value that has fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fields {
    variant: String,
    is_map: bool,
    pub values: IndexMap<String, String, foldhash::fast::RandomState>,
}

/// A field's path, with its text before and after.
pub(crate) type Difference = (String, Option<String>, Option<String>);

/// The paths at which the base holds a value that was never agreed on. A side that kept it made a choice too, so the
/// sides must agree there.
#[derive(Debug, Default)]
pub(crate) struct Unagreed<'a> {
    /// True for each such path, and false for those that only lead to one.
    paths: HashMap<&'a str, bool>,
}

impl<'a> Unagreed<'a> {
    pub fn insert(&mut self, path: &'a str) {
        for (end, _) in path.match_indices('.') {
            self.paths.entry(&path[..end]).or_insert(false);
        }
        self.paths.insert(path, true);
    }

    pub fn contains(&self, path: &str) -> bool {
        self.paths.get(path) == Some(&true)
    }

    fn lies_at_or_below(&self, path: &str) -> bool {
        self.paths.contains_key(path)
    }
}

impl Fields {
    pub fn parse(text: &str) -> Option<Self> {
        let Compound { name, bracket, parts, .. } = Compound::split(text).filter(|value| value.bracket != '[')?;
        let mut fields = Self { variant: name.to_owned(), is_map: bracket == '{', ..Self::default() };
        for (key, value) in parts {
            let key = if fields.is_map { key?.strip_prefix('"')?.strip_suffix('"')? } else { key? };
            if fields.values.insert(key.to_owned(), value.to_owned()).is_some() {
                return None;
            }
        }
        Some(fields)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// Replaces, adds or removes one of its own fields.
    pub fn put(&mut self, name: &str, value: Option<String>) {
        match value {
            Some(value) => self.values.insert(name.to_owned(), value),
            None => self.values.shift_remove(name),
        };
    }

    /// The value at `path`.
    pub fn get(&self, path: &str) -> Option<String> {
        match self.step(path)? {
            (name, None) => self.field(name).map(str::to_owned),
            (name, Some(rest)) => Self::parse(self.field(name)?)?.get(rest),
        }
    }

    /// Replaces, adds or removes the value at `path`. Fails if what should hold it is not there.
    pub fn set(&mut self, path: &str, value: Option<&str>) -> Option<()> {
        let (name, rest) = self.step(path)?;
        let value = match rest {
            None => value.map(str::to_owned),
            Some(rest) => {
                let mut inner = Self::parse(self.field(name)?)?;
                inner.set(rest, value)?;
                Some(inner.to_string())
            }
        };
        self.put(name, value);
        Some(())
    }

    /// The field that `path` starts with, and the rest of it.
    fn step<'p>(&self, path: &'p str) -> Option<(&'p str, Option<&'p str>)> {
        let path = if self.variant.is_empty() { path } else { path.strip_prefix(&self.variant)?.strip_prefix('.')? };
        let inner = path.split_once('.').filter(|(name, _)| self.values.contains_key(*name));
        match inner {
            Some((name, rest)) if !self.values.contains_key(path) => Some((name, Some(rest))),
            // Only a map's key can hold a dot.
            _ => (self.is_map || self.values.contains_key(path) || !path.contains('.')).then_some((path, None)),
        }
    }

    fn path_of(&self, prefix: &str, name: &str) -> String {
        let steps = [prefix, &self.variant].into_iter().filter(|step| !step.is_empty());
        steps.chain([name]).collect::<Vec<_>>().join(".")
    }

    fn is_like(&self, other: &Self) -> bool {
        self.variant == other.variant && self.is_map == other.is_map
    }

    /// The names of its fields, then those that only `other` has.
    pub fn names<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        self.values.keys().chain(other.values.keys().filter(|name| !self.values.contains_key(*name)))
    }

    /// The insides of two values of the field `name`, if paths can lead into both.
    fn insides(name: &str, texts: [Option<&str>; 2]) -> Option<(Self, Self)> {
        let (first, second) = (Self::parse(texts[0]?)?, Self::parse(texts[1]?)?);
        (first.is_like(&second) && !name.contains('.')).then_some((first, second))
    }

    /// The innermost fields in which `after` differs.
    pub fn differences(&self, after: &Self) -> Vec<Difference> {
        let mut found = Vec::new();
        self.find_differences(after, "", &mut found);
        found
    }

    fn find_differences(&self, after: &Self, prefix: &str, found: &mut Vec<Difference>) {
        for name in self.names(after).filter(|name| self.field(name) != after.field(name)) {
            let (path, [old, new]) = (self.path_of(prefix, name), [self.field(name), after.field(name)]);
            match Self::insides(name, [old, new]) {
                Some((old, new)) => old.find_differences(&new, &path, found),
                None => found.push((path, old.map(str::to_owned), new.map(str::to_owned))),
            }
        }
    }

    /// Merges field by field. Also gives the paths that the sides changed in different ways, where ours stands.
    pub fn merge(versions: [&Self; 3], unagreed: &Unagreed<'_>) -> (Self, Vec<String>) {
        let mut clashes = Vec::new();
        (Self::merge_below(versions, "", unagreed, &mut clashes), clashes)
    }

    fn merge_below(
        [base, ours, theirs]: [&Self; 3],
        prefix: &str,
        unagreed: &Unagreed<'_>,
        clashes: &mut Vec<String>,
    ) -> Self {
        let mut merged = Self { variant: ours.variant.clone(), is_map: ours.is_map, ..Self::default() };
        // The order of unknown fields is kept in the file, so it comes from the side that changed it.
        let (first, second) = if ours.values.keys().eq(base.values.keys()) { (theirs, ours) } else { (ours, theirs) };
        for name in first.names(second) {
            let [old, our, their] = [base, ours, theirs].map(|side| side.field(name));
            if our == their {
                merged.values.extend(our.map(|value| (name.clone(), value.to_owned())));
                continue;
            }
            let path = ours.path_of(prefix, name);
            let has_base = !unagreed.contains(&path);
            let chosen = agreed(has_base.then_some(old), our, their);
            // Taking one side's whole value would pass over whatever is unagreed inside it.
            let looks_inside = has_base && (chosen.is_none() || unagreed.lies_at_or_below(&path));
            let insides = if looks_inside { Self::insides(name, [our, their]) } else { None };
            let insides = insides.filter(|(our, their)| !are_unlike_game_variants(&path, our, their));
            let value = match (insides, chosen) {
                (Some((our, their)), _) => {
                    let old = old.and_then(Self::parse).filter(|old| old.is_like(&our)).unwrap_or_default();
                    Some(Self::merge_below([&old, &our, &their], &path, unagreed, clashes).to_string())
                }
                (None, Some(value)) => value.map(str::to_owned),
                (None, None) => {
                    clashes.push(path);
                    our.map(str::to_owned)
                }
            };
            merged.values.extend(value.map(|value| (name.clone(), value)));
        }
        merged
    }
}

/// A game's JSON spells a variant as a map with one key. Merging two of those key by key would choose both.
fn are_unlike_game_variants(path: &str, ours: &Fields, theirs: &Fields) -> bool {
    // In an override, only its name tells a game's component from a compiled one.
    let overridden = path.split_once(".set.").map(|(_, inside)| head(inside));
    let is_game_name = |name: &str| name.contains("::") || name.starts_with(char::is_uppercase);
    let is_in_game_value = without_game_field(path) != path || overridden.is_some_and(is_game_name);
    let have_one_key = ours.is_map && ours.values.len() == 1 && theirs.values.len() == 1;
    is_in_game_value && have_one_key && !ours.values.keys().eq(theirs.values.keys())
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, quote, close) = if self.is_map { ("{", "\"", "}") } else { ("(", "", ")") };
        write!(f, "{}{open}", self.variant)?;
        for (index, (name, value)) in self.values.iter().enumerate() {
            write!(f, "{}{quote}{name}{quote}: {value}", if index > 0 { ", " } else { "" })?;
        }
        f.write_str(close)
    }
}

/// A path as people and scripts know it. The field that holds a game's components is only the file's concern.
pub(crate) fn without_game_field(path: &str) -> &str {
    path.strip_prefix(GAME_FIELD).and_then(|rest| rest.strip_prefix('.')).unwrap_or(path)
}

/// Whether `path` is `outer`, or leads into it.
pub(crate) fn lies_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The first step of a path.
pub(crate) fn head(path: &str) -> &str {
    path.split_once('.').map_or(path, |(head, _)| head)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(texts: [&str; 3]) -> (String, Vec<String>) {
        let (fields, clashes) =
            Fields::merge(texts.map(|text| Fields::parse(text).unwrap()).each_ref(), &Unagreed::default());
        (fields.to_string(), clashes)
    }

    #[test]
    fn structs_variants_and_maps_merge_inside() {
        let (text, clashes) = merged([
            r#"(a: Fog(x: 1, y: 1), b: {"k": 1, "l": 1}, c: 1)"#,
            r#"(a: Fog(x: 2, y: 1), b: {"k": 1}, c: 1, d: 4)"#,
            r#"(a: Fog(x: 1, y: 3), b: {"k": 1, "l": 1, "m.n": 5})"#,
        ]);
        assert_eq!((&*text, clashes), (r#"(a: Fog(x: 2, y: 3), b: {"k": 1, "m.n": 5}, d: 4)"#, vec![]));
    }

    #[test]
    fn a_game_s_components_merge_by_field_but_its_variants_are_never_mixed() {
        let (text, clashes) = merged([
            r#"(_game: {"Foe": {"hp": 1, "mp": 1, "shape": {"Ball": 1}}})"#,
            r#"(_game: {"Foe": {"hp": 2, "mp": 1, "shape": {"Box": 1}}})"#,
            r#"(_game: {"Foe": {"hp": 1, "mp": 3, "shape": {"Cone": 1}}})"#,
        ]);
        assert_eq!(text, r#"(_game: {"Foe": {"hp": 2, "mp": 3, "shape": {"Box": 1}}})"#);
        assert_eq!(clashes, ["_game.Foe.shape"]);
        let (text, clashes) = merged(["()", r#"(_game: {"A": 1})"#, r#"(_game: {"B": 2})"#]);
        assert_eq!((&*text, clashes), (r#"(_game: {"A": 1, "B": 2})"#, vec![]));
    }

    #[test]
    fn vectors_lists_and_unlike_variants_are_single_values_and_every_clash_can_be_set() {
        let sides = [
            r#"(v: (0, 0), l: [1], s: A(x: 1), n: A(x: (y: 1)), m: {"a.b": (c: 1, d: 1)}, gone: 1)"#,
            r#"(v: (1, 0), l: [1, 2], s: A(x: 2), n: A(x: (y: 2)), m: {"a.b": (c: 2, d: 1)})"#,
            r#"(v: (0, 1), l: [0, 1], s: B(x: 1), n: A(x: (y: 3)), m: {"a.b": (c: 1, d: 2)}, gone: 2)"#,
        ];
        let (text, clashes) = merged(sides);
        assert_eq!(text, sides[1]);
        assert_eq!(clashes, ["v", "l", "s", "n.A.x.y", "m.a.b", "gone"]);

        let (mut fields, theirs) = (Fields::parse(&text).unwrap(), Fields::parse(sides[2]).unwrap());
        clashes.iter().for_each(|path| fields.set(path, theirs.get(path).as_deref()).unwrap());
        assert_eq!(fields.to_string(), sides[2]);
        assert_eq!([fields.set("s.A.x", Some("0")), fields.set("none.x", Some("0"))], [None, None]);
    }
}
