//! Learns a type's shape by watching what its `Deserialize` asks for.
//!
//! One run sees one variant of each enum, and ends early at a field that rejects the dummy data. So the type is
//! deserialised again and again, each run steered towards the nodes not yet seen, until there are none.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::{ASSET_ID, ENTITY_REF, Field, Hint, Schema, Stop};

const MAX_RUNS: usize = 1024;
/// Recursive types are cut off here.
const MAX_DEPTH: usize = 10;
/// Offered for every string, so that UUIDs parse too.
const DUMMY_TEXT: &str = "00000000-0000-0000-0000-000000000000";

pub(super) fn schema_of<T: DeserializeOwned>(hints: &[Hint]) -> Schema {
    let mut root = Node::default();
    for _ in 0..MAX_RUNS {
        // A failed run has still marked how far it came.
        let _ = T::deserialize(Tracer::enter(&mut root, 0));
        if root.is_explored() {
            break;
        }
    }
    root.into_schema(hints)
}

#[derive(Default)]
enum Kind {
    #[default]
    Unseen,
    Leaf(Schema),
    Optional,
    List,
    Map,
    Tuple,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

#[derive(Default)]
struct Node {
    kind: Kind,
    children: Vec<Node>,
}

impl Node {
    fn is_explored(&self) -> bool {
        !matches!(self.kind, Kind::Unseen) && self.children.iter().all(Self::is_explored)
    }

    fn into_schema(self, hints: &[Hint]) -> Schema {
        let mut children = self.children.into_iter().map(|child| child.into_schema(hints));
        let field = |(&name, schema): (&&'static str, Schema)| Field { name, schema, hint: Hint::find(hints, name) };
        let mut last = || Box::new(children.next_back().unwrap_or(Schema::Opaque));
        match self.kind {
            Kind::Unseen => Schema::Opaque,
            Kind::Leaf(schema) => schema,
            Kind::Optional => Schema::Optional(last()),
            Kind::List => Schema::List(last()),
            Kind::Map => Schema::Map(last()),
            Kind::Tuple => Schema::Tuple(children.collect()),
            Kind::Struct(names) => Schema::Struct(names.iter().zip(children).map(field).collect()),
            Kind::Enum(names) => Schema::Enum(names.iter().zip(children).map(field).collect()),
        }
    }
}

struct Tracer<'a> {
    node: &'a mut Node,
    depth: usize,
}

impl<'a> Tracer<'a> {
    fn enter(node: &'a mut Node, depth: usize) -> Self {
        if matches!(node.kind, Kind::Unseen) {
            node.kind = Kind::Leaf(Schema::Opaque);
        }
        Self { node, depth }
    }

    fn branch(self, kind: Kind, children: usize) -> Result<Children<'a>, Stop> {
        if self.depth == MAX_DEPTH {
            return Err(Stop("too deep".into()));
        }
        self.node.kind = kind;
        self.node.children.resize_with(children, Node::default);
        Ok(Children {
            nodes: &mut self.node.children,
            pending: (0..children).rev().collect(),
            names: &[],
            depth: self.depth + 1,
        })
    }
}

/// Hands out a node's children, from the back of `pending`.
struct Children<'a> {
    nodes: &'a mut [Node],
    pending: Vec<usize>,
    names: &'static [&'static str],
    depth: usize,
}

impl Children<'_> {
    fn next(&mut self) -> Option<Tracer<'_>> {
        self.pending.pop().map(|index| Tracer::enter(&mut self.nodes[index], self.depth))
    }

    /// Names the children, and puts those with something left to see first.
    fn named(mut self, names: &'static [&'static str]) -> Self {
        self.pending.sort_by_key(|&index| !self.nodes[index].is_explored());
        Self { names, ..self }
    }

    /// Leaves a container empty once its content is known, in case that content fails or recurs.
    fn unless_explored(mut self) -> Self {
        if self.nodes.iter().all(Node::is_explored) {
            self.pending.clear();
        }
        self
    }
}

macro_rules! leaves {
    ($($method:ident => $schema:expr, $visit:ident($($value:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            self.node.kind = Kind::Leaf($schema);
            visitor.$visit($($value)?)
        }
    )*};
}

fn integer(min: impl Into<i64>, max: impl Into<i64>) -> Schema {
    Schema::Integer { min: min.into(), max: max.into() }
}

impl<'de> de::Deserializer<'de> for Tracer<'_> {
    type Error = Stop;

    leaves! {
        deserialize_unit => Schema::Unit, visit_unit();
        deserialize_bool => Schema::Bool, visit_bool(false);
        deserialize_i8 => integer(i8::MIN, i8::MAX), visit_i8(1);
        deserialize_i16 => integer(i16::MIN, i16::MAX), visit_i16(1);
        deserialize_i32 => integer(i32::MIN, i32::MAX), visit_i32(1);
        deserialize_i64 => integer(i64::MIN, i64::MAX), visit_i64(1);
        deserialize_u8 => integer(0, u8::MAX), visit_u8(1);
        deserialize_u16 => integer(0, u16::MAX), visit_u16(1);
        deserialize_u32 => integer(0, u32::MAX), visit_u32(1);
        deserialize_u64 => integer(0, i64::MAX), visit_u64(1);
        deserialize_f32 => Schema::Number, visit_f32(1.0);
        deserialize_f64 => Schema::Number, visit_f64(1.0);
        deserialize_char => Schema::Text, visit_char('0');
        deserialize_str => Schema::Text, visit_borrowed_str(DUMMY_TEXT);
        deserialize_string => Schema::Text, visit_borrowed_str(DUMMY_TEXT);
    }

    serde::forward_to_deserialize_any!(bytes byte_buf identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Stop> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Stop> {
        self.node.kind = match name {
            ENTITY_REF => Kind::Leaf(Schema::Entity),
            ASSET_ID => Kind::Leaf(Schema::Asset),
            _ => return visitor.visit_newtype_struct(self),
        };
        visitor.visit_newtype_struct(StrDeserializer::new(DUMMY_TEXT))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.branch(Kind::Optional, 1)?.unless_explored().next() {
            Some(inner) => visitor.visit_some(inner),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.branch(Kind::List, 1)?.unless_explored())
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_map(self.branch(Kind::Map, 2)?.unless_explored())
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(self.branch(Kind::Tuple, len)?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_map(self.branch(Kind::Struct(fields), fields.len())?.named(fields))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_enum(self.branch(Kind::Enum(variants), variants.len())?.named(variants))
    }
}

impl<'de> de::SeqAccess<'de> for Children<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        self.next().map(|child| seed.deserialize(child)).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Children<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        match self.pending.last().and_then(|&index| self.names.get(index)) {
            Some(name) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            None => de::SeqAccess::next_element_seed(self, seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.next().ok_or_else(|| Stop("a value with no key".into()))?)
    }
}

impl<'de, 'a> de::EnumAccess<'de> for Children<'a> {
    type Error = Stop;
    type Variant = Tracer<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<(S::Value, Tracer<'a>), Stop> {
        let index = self.pending.pop().ok_or_else(|| Stop("an enum with no variants".into()))?;
        let variant = Tracer::enter(&mut self.nodes[index], self.depth);
        Ok((seed.deserialize(StrDeserializer::<Stop>::new(self.names[index]))?, variant))
    }
}

impl<'de> de::VariantAccess<'de> for Tracer<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Stop> {
        de::Deserializer::deserialize_tuple(self, len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Stop> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
