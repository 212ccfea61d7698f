//! Makes a value of a shape, and fills in what a given value leaves out.

use std::ops::{Bound, RangeBounds};

use maquette_scene::Uuid;
use serde_json::{Map, Number, Value, json};

use crate::check::misfits_within;
use crate::shape::{Kind, MOST_VISITS, Member, ShapeId, Shapes, Whole};

/// How many defaults may be in the making, one within another. Each costs stack.
const DEEPEST: usize = 96;

pub(crate) struct Defaults<'a> {
    shapes: &'a Shapes,
    /// The shapes whose defaults are being made. To need one of these again would never end.
    open: Vec<ShapeId>,
    /// How many more shapes may be visited. Once none may, there are no more defaults.
    pub visits: usize,
}

impl<'a> Defaults<'a> {
    pub fn new(shapes: &'a Shapes) -> Self {
        Self { shapes, open: Vec::new(), visits: MOST_VISITS }
    }

    /// The file's default if that fits, or else the plainest value. None if no value of the shape has an end.
    pub fn of(&mut self, id: ShapeId) -> Option<Value> {
        self.spend(1)?;
        if self.open.contains(&id) || self.open.len() == DEEPEST {
            return None;
        }
        self.open.push(id);
        let value = self.given(id).or_else(|| self.plainest(id));
        self.open.pop();
        value
    }

    fn spend(&mut self, visits: usize) -> Option<()> {
        self.visits = self.visits.saturating_sub(visits);
        (self.visits > 0).then_some(())
    }

    fn given(&mut self, id: ShapeId) -> Option<Value> {
        let given = self.shapes[id].default.as_ref()?;
        self.spend(size_of(given))?;
        let mut value = given.clone();
        self.complete(id, &mut value);
        misfits_within(self.shapes, id, &value, &mut self.visits).is_empty().then_some(value)
    }

    fn plainest(&mut self, id: ShapeId) -> Option<Value> {
        let shapes = self.shapes;
        Some(match &shapes[id].kind {
            Kind::Any | Kind::Optional(_) => Value::Null,
            Kind::Alias(inner) => self.of(*inner)?,
            Kind::Bool => json!(false),
            Kind::Integer(limits) => Number::from_i128(plainest_integer(*limits))?.into(),
            Kind::Number(min, max) => json!(plainest_number(*min, *max)),
            Kind::Text(length) => self.spend(*length.start()).map(|()| "?".repeat(*length.start()))?.into(),
            Kind::Entity { .. } => json!(Uuid::nil()),
            Kind::Constant(choices) => self.spend(size_of(choices.first()?)).map(|()| choices[0].clone())?,
            Kind::List { item, length, .. } => (0..*length.start()).map(|_| self.of(*item)).collect::<Option<_>>()?,
            Kind::Tuple(parts) => parts.iter().map(|&part| self.of(part)).collect::<Option<_>>()?,
            Kind::Object { members, .. } => self.object(members)?.into(),
            Kind::Enum(variants) => variants.iter().find_map(|(name, content)| self.variant(name, *content))?,
            Kind::AnyOf(choices) => choices.iter().find_map(|&choice| self.of(choice))?,
        })
    }

    fn object(&mut self, members: &[Member]) -> Option<Map<String, Value>> {
        let mut object = Map::new();
        for member in members {
            match self.of(member.shape) {
                Some(value) => _ = object.insert(member.name.clone(), value),
                None if member.is_required => return None,
                None => {}
            }
        }
        Some(object)
    }

    fn variant(&mut self, name: &str, content: Option<ShapeId>) -> Option<Value> {
        content.map_or(Some(json!(name)), |content| Some(json!({ name: self.of(content)? })))
    }

    /// Fills in the fields that are needed or have a default, and spells out what a script may say loosely: a variant
    /// by its name alone, and a whole number as `2.0`.
    pub fn complete(&mut self, id: ShapeId, value: &mut Value) {
        let shapes = self.shapes;
        match (shapes.kind_when_present(id), &mut *value) {
            (Kind::Integer(_), Value::Number(number)) if number.is_f64() => {
                let whole = number.as_f64().filter(|number| number.fract() == 0.0);
                if let Some(whole) = whole.and_then(|whole| Number::from_i128(whole as i128)) {
                    *number = whole;
                }
            }
            (Kind::List { item, .. }, Value::Array(items)) => items.iter_mut().for_each(|it| self.complete(*item, it)),
            (Kind::Tuple(parts), Value::Array(items)) => {
                parts.iter().zip(items).for_each(|(&part, item)| self.complete(part, item));
            }
            (Kind::Object { members, others }, Value::Object(given)) => {
                self.complete_object(id, members, *others, given)
            }
            (Kind::Enum(variants), Value::String(chosen)) => {
                let variant = variants.iter().find(|(name, _)| name == chosen);
                if let Some(whole) = variant.and_then(|(name, content)| self.variant(name, *content)) {
                    *value = whole;
                }
            }
            (Kind::Enum(variants), Value::Object(given)) => {
                for (name, content) in variants {
                    if let (Some(content), Some(given)) = (content, given.get_mut(name)) {
                        self.complete(*content, given);
                    }
                }
            }
            _ => {}
        }
    }

    fn complete_object(
        &mut self,
        id: ShapeId,
        members: &[Member],
        others: Option<ShapeId>,
        given: &mut Map<String, Value>,
    ) {
        let shapes = self.shapes;
        for (name, value) in given.iter_mut() {
            if let Some(shape) = members.iter().find(|member| member.name == *name).map(|it| it.shape).or(others) {
                self.complete(shape, value);
            }
        }
        // The default of the whole comes before those of its fields. Bevy only has the former.
        let of_whole = shapes.aliases(id).find_map(|shape| shape.default.as_ref());
        for member in members {
            if given.contains_key(&member.name) {
                continue;
            }
            let from_whole = of_whole.and_then(|whole| whole.get(&member.name)).filter(|value| {
                self.spend(size_of(value)).is_some()
                    && misfits_within(shapes, member.shape, value, &mut self.visits).is_empty()
            });
            let is_wanted = member.is_required || shapes.aliases(member.shape).any(|shape| shape.default.is_some());
            let value = from_whole.cloned().or_else(|| is_wanted.then(|| self.of(member.shape)).flatten());
            given.extend(value.map(|value| (member.name.clone(), value)));
        }
    }
}

pub(crate) fn plainest_integer(Whole { min, max, takes_zero }: Whole) -> i128 {
    i128::from(!takes_zero).max(min).min(max)
}

pub(crate) fn plainest_number(min: Bound<f64>, max: Bound<f64>) -> f64 {
    let limit = |bound| match bound {
        Bound::Included(limit) | Bound::Excluded(limit) => Some(limit),
        Bound::Unbounded => None,
    };
    let (low, high) = (limit(min), limit(max));
    let middle = low.zip(high).map(|(low, high)| f64::midpoint(low, high));
    let candidates = [Some(0.0), low, high, low.map(|low| low + 1.0), high.map(|high| high - 1.0), middle];
    candidates.into_iter().flatten().find(|number| (min, max).contains(number)).unwrap_or(0.0)
}

/// What copying a value costs, in visits.
fn size_of(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 16,
        Value::Array(items) => items.iter().map(size_of).sum(),
        Value::Object(fields) => fields.iter().map(|(name, value)| name.len() / 16 + size_of(value)).sum(),
        _ => 0,
    }
}
