//! What JSON a game takes, as a graph. Types share parts and may contain themselves, so no tree would do.

use std::ops::{Bound, Index, RangeInclusive};

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShapeId(usize);

#[derive(Default)]
pub(crate) struct Shape {
    pub kind: Kind,
    /// What the file gives, which may be partial or may not fit.
    pub default: Option<Value>,
    pub help: String,
}

#[derive(Default)]
pub(crate) enum Kind {
    #[default]
    Any,
    /// Another shape, perhaps with a default or a help of its own.
    Alias(ShapeId),
    Bool,
    Integer(Whole),
    Number(Bound<f64>, Bound<f64>),
    /// With how many characters it may have.
    Text(RangeInclusive<usize>),
    /// The UUID of one of the level's entities.
    Entity {
        /// The game's own number for one will do too.
        takes_number: bool,
    },
    /// One of these values.
    Constant(Vec<Value>),
    /// Null, or the inner shape.
    Optional(ShapeId),
    List {
        item: ShapeId,
        length: RangeInclusive<usize>,
        is_set: bool,
    },
    Tuple(Vec<ShapeId>),
    /// An object with these members. Any other key holds `others`, or is refused if there is none.
    Object {
        members: Vec<Member>,
        others: Option<ShapeId>,
    },
    /// `"Variant"`, or `{"Variant": content}` for one that has content.
    Enum(Vec<(String, Option<ShapeId>)>),
    /// Whichever of these fits, with nothing to say which.
    AnyOf(Vec<ShapeId>),
}

/// The limits of a whole number.
#[derive(Clone, Copy)]
pub(crate) struct Whole {
    pub min: i128,
    pub max: i128,
    pub takes_zero: bool,
}

impl Whole {
    /// All that JSON holds exactly.
    pub const ANY: Self = Self { min: i64::MIN as i128, max: u64::MAX as i128, takes_zero: true };

    /// The limits of an integer type, as far as JSON holds them.
    pub fn of_bits(is_signed: bool, bits: u32) -> Self {
        let bits = bits.clamp(1, 64);
        let (min, max) = if is_signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
        Self { min, max, takes_zero: true }
    }
}

pub(crate) struct Member {
    pub name: String,
    pub shape: ShapeId,
    pub is_required: bool,
}

#[derive(Default)]
pub(crate) struct Shapes(Vec<Shape>);

impl Shapes {
    pub fn add(&mut self, kind: Kind) -> ShapeId {
        self.0.push(Shape { kind, ..Shape::default() });
        ShapeId(self.0.len() - 1)
    }

    /// Fills in a shape that others could refer to before it was read.
    pub fn define(&mut self, id: ShapeId, shape: Shape) {
        self.0[id.0] = shape;
    }

    /// A shape and those that it is an alias of, in turn. It does not end if they form a loop.
    pub fn aliases(&self, id: ShapeId) -> impl Iterator<Item = &Shape> {
        let next = |shape: &&Shape| if let Kind::Alias(inner) = shape.kind { Some(&self[inner]) } else { None };
        std::iter::successors(Some(&self[id]), next)
    }

    /// What a shape comes to, past its aliases. Only for one that has [a form](crate::form), and so has no such loop.
    pub fn kind(&self, id: ShapeId) -> &Kind {
        &self.aliases(id).last().expect("it starts with the shape itself").kind
    }

    /// Like [`kind`](Self::kind), for a value that is not null.
    pub fn kind_when_present(&self, mut id: ShapeId) -> &Kind {
        while let Kind::Optional(inner) = self.kind(id) {
            id = *inner;
        }
        self.kind(id)
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.0[id.0]
    }
}

/// What either reader makes of a file.
pub(crate) struct Described {
    pub shapes: Shapes,
    /// The types that are components, by name.
    pub components: Vec<(String, ShapeId)>,
    /// How many types it names, components or not.
    pub type_count: usize,
}

/// How many fields, variants or choices one type may have. They are searched one by one.
pub(crate) const MOST_PARTS: usize = 4096;

/// How many shapes one walk may visit. Sharing lets a small file describe a vast value.
pub(crate) const MOST_VISITS: usize = 50_000;

/// The number in `value`, if it is whole.
pub(crate) fn whole(value: &Value) -> Option<i128> {
    value.as_number()?.as_i128()
}
