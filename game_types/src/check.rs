//! Says where a value does not fit its shape.

use std::ops::{Bound, RangeBounds, RangeInclusive};

use maquette_scene::Uuid;
use serde_json::{Map, Value};

use crate::shape::{Kind, MOST_VISITS, Member, ShapeId, Shapes, Whole, whole};

/// A message lists no more names than this.
const MOST_LISTED: usize = 24;

/// How many choices may be tried one within another. Each costs stack.
const DEEPEST_TRIAL: usize = 64;

/// One sentence for each part of `value` that does not fit.
pub(crate) fn misfits(shapes: &Shapes, id: ShapeId, value: &Value) -> Vec<String> {
    misfits_within(shapes, id, value, &mut (20 * MOST_VISITS))
}

/// The same. Each shape that is visited uses up one of `visits`, and when none is left nothing more is tried.
pub(crate) fn misfits_within(shapes: &Shapes, id: ShapeId, value: &Value, visits: &mut usize) -> Vec<String> {
    let mut checker = Checker { shapes, path: Vec::new(), found: Vec::new(), visits, trials: 0 };
    checker.check(id, value);
    checker.found
}

struct Checker<'a> {
    shapes: &'a Shapes,
    path: Vec<String>,
    found: Vec<String>,
    visits: &'a mut usize,
    /// How many choices are being tried.
    trials: usize,
}

impl Checker<'_> {
    fn check(&mut self, id: ShapeId, value: &Value) {
        *self.visits = self.visits.saturating_sub(1);
        let shapes = self.shapes;
        if value.is_null() && matches!(shapes.kind(id), Kind::Optional(_)) {
            return;
        }
        match (shapes.kind_when_present(id), value) {
            (Kind::Any, _) | (Kind::Bool, Value::Bool(_)) => {}
            (Kind::Integer(limits), _) if let Some(number) = whole(value) => self.integer(*limits, number),
            (Kind::Number(min, max), _) if let Some(number) = value.as_f64() => self.number(*min, *max, number),
            (Kind::Text(length), Value::String(text)) => self.length(length, text.chars().count(), "characters"),
            (Kind::Entity { .. }, Value::String(text)) if Uuid::try_parse(text).is_ok() => {}
            (Kind::Entity { takes_number: true }, _) if value.is_u64() => {}
            (Kind::Constant(choices), _) if choices.iter().any(|choice| is_same(choice, value)) => {}
            (Kind::List { item, length, is_set }, Value::Array(items)) => {
                self.length(length, items.len(), "items");
                if *is_set && foldhash::HashSet::from_iter(items).len() < items.len() {
                    self.report("must not hold an item twice".to_owned());
                }
                items.iter().enumerate().for_each(|(index, value)| self.step(index, *item, value));
            }
            (Kind::Tuple(parts), Value::Array(items)) if parts.len() == items.len() => {
                parts.iter().zip(items).enumerate().for_each(|(index, (&part, item))| self.step(index, part, item));
            }
            (Kind::Object { members, others }, Value::Object(given)) => self.object(members, *others, given),
            // This is how serde writes a struct that has no fields.
            (Kind::Object { members, others: None }, Value::Null) if members.is_empty() => {}
            (Kind::Enum(variants), Value::String(name))
                if variants.iter().any(|it| it.0 == *name && it.1.is_none()) => {}
            (Kind::Enum(variants), Value::Object(given))
                if given.len() == 1
                    && let Some((name, Some(content))) = variants.iter().find(|(name, _)| given.contains_key(name)) =>
            {
                self.step(name, *content, &given[name]);
            }
            (Kind::AnyOf(choices), _) if self.fits_any(choices, value) => {}
            (kind, _) => self.report(format!("must be {}, not {}", describe(kind), abridged(value))),
        }
    }

    fn step(&mut self, step: impl ToString, id: ShapeId, value: &Value) {
        self.path.push(step.to_string());
        self.check(id, value);
        self.path.pop();
    }

    fn report(&mut self, complaint: String) {
        let subject = if self.path.is_empty() { "the value".to_owned() } else { self.path.join(".") };
        self.found.push(format!("{subject} {complaint}"));
    }

    fn integer(&mut self, Whole { min, max, takes_zero }: Whole, number: i128) {
        if number < min {
            self.report(format!("must be at least {min}, not {number}"));
        } else if number > max {
            self.report(format!("must be at most {max}, not {number}"));
        } else if number == 0 && !takes_zero {
            self.report("must not be 0".to_owned());
        }
    }

    fn number(&mut self, min: Bound<f64>, max: Bound<f64>, number: f64) {
        let is_too_small = !(min, Bound::Unbounded).contains(&number);
        let (rule, limit) = match (min, max) {
            _ if (min, max).contains(&number) => return,
            (Bound::Included(min), _) if is_too_small => ("at least", min),
            (Bound::Excluded(min), _) if is_too_small => ("more than", min),
            (_, Bound::Included(max)) => ("at most", max),
            (_, Bound::Excluded(max)) => ("less than", max),
            (_, Bound::Unbounded) => return,
        };
        self.report(format!("must be {rule} {limit:?}, not {number:?}"));
    }

    fn length(&mut self, allowed: &RangeInclusive<usize>, length: usize, of: &str) {
        if length < *allowed.start() {
            self.report(format!("must have at least {} {of}, not {length}", allowed.start()));
        } else if length > *allowed.end() {
            self.report(format!("must have at most {} {of}, not {length}", allowed.end()));
        }
    }

    fn object(&mut self, members: &[Member], others: Option<ShapeId>, given: &Map<String, Value>) {
        *self.visits = self.visits.saturating_sub(members.len());
        for (name, value) in given {
            match members.iter().find(|member| member.name == *name).map(|member| member.shape).or(others) {
                Some(shape) => self.step(name, shape, value),
                None if members.is_empty() => self.report(format!("has the unknown field \"{name}\"; it takes none")),
                None => {
                    let known = listed(members.iter().map(|member| member.name.clone()));
                    self.report(format!("has the unknown field \"{name}\"; the fields are {known}"));
                }
            }
        }
        for member in members.iter().filter(|member| member.is_required && !given.contains_key(&member.name)) {
            self.report(format!("lacks the field \"{}\"", member.name));
        }
    }

    fn fits_any(&mut self, choices: &[ShapeId], value: &Value) -> bool {
        // Choices within choices multiply. What is too costly to try gets the benefit of the doubt.
        if *self.visits == 0 || self.trials == DEEPEST_TRIAL {
            return true;
        }
        let known = self.found.len();
        self.trials += 1;
        let fits = choices.iter().any(|&choice| {
            self.check(choice, value);
            self.found.drain(known..).count() == 0
        });
        self.trials -= 1;
        fits
    }
}

/// To JSON, 1 and 1.0 are one number.
fn is_same(a: &Value, b: &Value) -> bool {
    a == b || (a.is_f64() != b.is_f64() && a.is_number() && a.as_f64() == b.as_f64())
}

fn describe(kind: &Kind) -> String {
    match kind {
        Kind::Bool => "true or false".to_owned(),
        Kind::Integer(_) => "a whole number".to_owned(),
        Kind::Number(..) => "a number".to_owned(),
        Kind::Text(_) => "text".to_owned(),
        Kind::Entity { .. } => "the UUID of an entity".to_owned(),
        Kind::Constant(choices) if choices.is_empty() => "left out".to_owned(),
        Kind::Constant(choices) => format!("one of {}", listed(choices.iter().map(abridged))),
        Kind::List { .. } => "a list".to_owned(),
        Kind::Tuple(parts) => format!("a list of {}", parts.len()),
        Kind::Object { .. } => "an object".to_owned(),
        Kind::Enum(variants) => format!("one of {}", listed(variants.iter().map(|(name, _)| name.clone()))),
        Kind::Any | Kind::Alias(_) | Kind::Optional(_) | Kind::AnyOf(_) => "in one of its type's forms".to_owned(),
    }
}

fn listed(mut names: impl Iterator<Item = String>) -> String {
    let shown = Vec::from_iter(names.by_ref().take(MOST_LISTED)).join(", ");
    if names.next().is_some() { shown + ", …" } else { shown }
}

/// The start of a value's text.
pub(crate) fn abridged(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
