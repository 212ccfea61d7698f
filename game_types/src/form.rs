//! Unfolds a shape into the tree from which an inspector lays out its form.
//!
//! This is also where a shape is found fit for use: every other walk relies on having no loop of aliases to meet.

use std::ops::Bound;
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashSet;
use maquette_scene::{Field, Hint, Schema};
use serde_json::Value;

use crate::defaults::{plainest_integer, plainest_number};
use crate::shape::{Kind, MOST_VISITS, ShapeId, Shapes};

/// How deeply lists and objects may nest. A scene holds a few more levels than this.
const DEEPEST_VALUE: usize = 20;
/// The same, with the aliases and options between them.
const DEEPEST_SHAPE: usize = 96;
/// A list of a fixed length up to this, such as a vector or a matrix, is shown with no buttons to add and remove.
const LONGEST_TUPLE: usize = 16;

pub(crate) struct Unfolding<'a> {
    shapes: &'a Shapes,
    /// The shapes that lead here, each with how deep in the value it is.
    open: Vec<(ShapeId, usize)>,
    /// How many more shapes may be visited.
    pub visits: usize,
}

impl<'a> Unfolding<'a> {
    pub fn new(shapes: &'a Shapes) -> Self {
        Self { shapes, open: Vec::new(), visits: MOST_VISITS }
    }

    /// The form of a shape that lies `depth` lists and objects deep, or why it has none.
    pub fn schema(&mut self, id: ShapeId, depth: usize) -> Result<Schema, String> {
        match self.open.iter().find(|&&(open, _)| open == id) {
            Some(&(_, outer)) if outer == depth => return Err("it is recursive: it is defined as itself".to_owned()),
            // Like a tree's branches. From here down it is typed as JSON, and still checked.
            Some(_) => return Ok(Schema::Opaque),
            None => {}
        }
        if depth > DEEPEST_VALUE || self.open.len() == DEEPEST_SHAPE {
            return Err(format!("it nests more than {DEEPEST_VALUE} deep"));
        }
        self.spend(1)?;
        self.open.push((id, depth));
        let schema = self.unfold(id, depth);
        self.open.pop();
        schema
    }

    fn spend(&mut self, visits: usize) -> Result<(), String> {
        self.visits = self.visits.saturating_sub(visits);
        if self.visits == 0 { Err(format!("it is too large: it has more than {MOST_VISITS} parts")) } else { Ok(()) }
    }

    fn unfold(&mut self, id: ShapeId, depth: usize) -> Result<Schema, String> {
        let (shapes, inside) = (self.shapes, depth + 1);
        Ok(match &shapes[id].kind {
            Kind::Any | Kind::Constant(_) => Schema::Opaque,
            Kind::Alias(inner) => self.schema(*inner, depth)?,
            Kind::Bool => Schema::Bool,
            Kind::Integer(limits) => {
                let narrowed = |limit: i128| limit.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                Schema::Integer { min: narrowed(limits.min), max: narrowed(limits.max) }
            }
            Kind::Number(..) => Schema::Number,
            Kind::Text(_) => Schema::Text,
            Kind::Entity { .. } => Schema::Entity,
            Kind::Optional(inner) => match self.schema(*inner, depth)? {
                takes_null @ (Schema::Opaque | Schema::Optional(_)) => takes_null,
                inner => Schema::Optional(Box::new(inner)),
            },
            Kind::List { item, length, .. } => match *length.end() {
                count @ 1..=LONGEST_TUPLE if count == *length.start() => self.tuple(&vec![*item; count], inside)?,
                _ => Schema::List(Box::new(self.schema(*item, inside)?)),
            },
            Kind::Tuple(parts) => self.tuple(parts, inside)?,
            Kind::Object { members, others } => {
                let others = others.map(|others| self.schema(others, inside)).transpose()?;
                let fields = members.iter().map(|member| self.field(&member.name, Some(member.shape), inside));
                let fields: Vec<Field> = fields.collect::<Result<_, _>>()?;
                match others {
                    Some(others) if fields.is_empty() => Schema::Map(Box::new(others)),
                    _ if fields.iter().any(is_out_of_reach) => Schema::Opaque,
                    _ => Schema::Struct(fields),
                }
            }
            Kind::Enum(variants) => {
                let fields = variants.iter().map(|(name, content)| self.field(name, *content, inside));
                Schema::Enum(fields.collect::<Result<_, _>>()?)
            }
            Kind::AnyOf(choices) => {
                // They get no form, but must be as sound as any other shape.
                choices.iter().try_for_each(|&choice| self.schema(choice, depth).map(drop))?;
                Schema::Opaque
            }
        })
    }

    fn tuple(&mut self, parts: &[ShapeId], depth: usize) -> Result<Schema, String> {
        parts.iter().map(|&part| self.schema(part, depth)).collect::<Result<_, _>>().map(Schema::Tuple)
    }

    fn field(&mut self, name: &str, shape: Option<ShapeId>, depth: usize) -> Result<Field, String> {
        self.spend(1 + name.len() / 64)?;
        let hint = Hint::new(kept(name));
        let Some(shape) = shape else { return Ok(Field::new(hint, Schema::Unit)) };
        // This comes first, since it refuses loops.
        let schema = self.schema(shape, depth)?;
        let help = self.shapes.aliases(shape).map(|shape| shape.help.as_str()).find(|help| !help.is_empty());
        Ok(Field::new(self.with_limits(hint, shape).help(kept(help.unwrap_or_default())), schema))
    }

    /// Gives a field's numbers their limits, and what they start as in a new item or variant.
    fn with_limits(&self, hint: Hint, id: ShapeId) -> Hint {
        let number = match self.shapes.kind_when_present(id) {
            Kind::List { item, .. } => *item,
            _ => id,
        };
        let (min, max, plainest) = match *self.shapes.kind_when_present(number) {
            Kind::Integer(limits) => (f32::NEG_INFINITY, f32::INFINITY, plainest_integer(limits) as f64),
            Kind::Number(min, max) => (inner_limit(min, 1.0), inner_limit(max, -1.0), plainest_number(min, max)),
            _ => return hint,
        };
        let given = self.shapes.aliases(number).find_map(|shape| shape.default.as_ref().and_then(Value::as_f64));
        let hint = hint.initial(given.unwrap_or(plainest) as f32);
        if min <= max { hint.range(min, max) } else { hint }
    }
}

/// A field's path is its names between dots.
fn is_out_of_reach(field: &Field) -> bool {
    field.name.is_empty() || field.name.contains('.')
}

/// The limit for a drag, which is an `f32`. `inward` is 1 for a lower limit and −1 for an upper.
fn inner_limit(bound: Bound<f64>, inward: f32) -> f32 {
    let limit = match bound {
        Bound::Included(limit) => limit as f32,
        Bound::Excluded(limit) => limit as f32 + inward * 1e-6 * (limit.abs() as f32).max(1.0),
        Bound::Unbounded => f32::NAN,
    };
    // The range of `f32` itself is no limit to show.
    if limit.abs() < f32::MAX { limit } else { -inward * f32::INFINITY }
}

/// A form's words are `'static`, as a compiled type's are. Each is kept once, however often types are loaded.
fn kept(text: &str) -> &'static str {
    static KEPT: LazyLock<Mutex<HashSet<&str>>> = LazyLock::new(Mutex::default);
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.get(text).copied().unwrap_or_else(|| {
        let text: &'static str = String::leak(text.to_owned());
        kept.insert(text);
        text
    })
}
