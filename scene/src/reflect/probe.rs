//! A serializer that writes nothing: it checks a value's numbers and reports its references, without allocating.

use maquette_assets::AssetId;
use serde::ser::{self, Serialize};
use uuid::Uuid;

use super::{ASSET_ID, Component, ENTITY_REF, Hint, Stop};

/// Something that a component points to.
#[derive(Clone, Copy)]
pub(crate) enum Reference {
    Entity(Uuid),
    Asset(AssetId),
}

/// Checks that the numbers in `value` are finite and within their hints, and calls `found` for each reference.
pub(super) fn probe<T: Component>(value: &T, found: &mut dyn FnMut(Reference)) -> Result<(), String> {
    let mut probe = Probe { hints: T::HINTS, field: "the value", inside: None, found };
    value.serialize(&mut probe).map_err(|stop| stop.0)
}

/// Checks the numbers of a value that is no component in the same way.
pub(crate) fn check_numbers(value: &impl Serialize, hints: &'static [Hint]) -> Result<(), String> {
    let mut probe = Probe { hints, field: "the value", inside: None, found: &mut |_| {} };
    value.serialize(&mut probe).map_err(|stop| stop.0)
}

/// Calls `found` for each asset that a valid component uses.
pub(crate) fn assets_in<T: Component>(value: &T, mut found: impl FnMut(AssetId)) {
    let _ = probe(value, &mut |reference| {
        if let Reference::Asset(id) = reference {
            found(id);
        }
    });
}

struct Probe<'a> {
    hints: &'static [Hint],
    /// The innermost struct field.
    field: &'static str,
    /// How to report the UUID that comes next, if it is a reference.
    inside: Option<fn(Uuid) -> Reference>,
    found: &'a mut dyn FnMut(Reference),
}

impl Probe<'_> {
    fn number(&self, value: f64) -> Result<(), Stop> {
        let Hint { field, min, max, .. } = Hint::find(self.hints, self.field);
        let rule = if !value.is_finite() {
            "finite".to_owned()
        } else if (value as f32) < min {
            format!("at least {min}")
        } else if (value as f32) > max {
            format!("at most {max}")
        } else {
            return Ok(());
        };
        Err(Stop(format!("{field} must be {rule}, not {}", value as f32)))
    }

    fn uuid(&mut self, parse: impl FnOnce() -> Option<Uuid>) -> Result<(), Stop> {
        if let Some(reference) = self.inside.take()
            && let Some(uuid) = parse().filter(|uuid| !uuid.is_nil())
        {
            (self.found)(reference(uuid));
        }
        Ok(())
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Stop> {
        let outer = std::mem::replace(&mut self.field, name);
        value.serialize(&mut *self)?;
        self.field = outer;
        Ok(())
    }
}

macro_rules! numbers {
    ($($method:ident($number:ty))*) => {$(
        fn $method(self, value: $number) -> Result<(), Stop> {
            self.number(value as f64)
        }
    )*};
}

macro_rules! ignored {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<(), Stop> {
            Ok(())
        }
    )*};
}

macro_rules! containers {
    ($($associated:ident: $method:ident($($argument:ty),*))*) => {$(
        type $associated = Self;
        fn $method(self, $(_: $argument),*) -> Result<Self, Stop> {
            Ok(self)
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for &mut Probe<'_> {
    type Ok = ();
    type Error = Stop;

    numbers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_f32(f32) serialize_f64(f64)
    }

    ignored! {
        serialize_bool(bool) serialize_char(char) serialize_none() serialize_unit()
        serialize_unit_struct(Name) serialize_unit_variant(Name, u32, Name)
    }

    containers! {
        SerializeSeq: serialize_seq(Option<usize>)
        SerializeMap: serialize_map(Option<usize>)
        SerializeTuple: serialize_tuple(usize)
        SerializeTupleStruct: serialize_tuple_struct(Name, usize)
        SerializeTupleVariant: serialize_tuple_variant(Name, u32, Name, usize)
        SerializeStruct: serialize_struct(Name, usize)
        SerializeStructVariant: serialize_struct_variant(Name, u32, Name, usize)
    }

    /// So that UUIDs come as bytes, which need no parsing.
    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_str(self, text: &str) -> Result<(), Stop> {
        self.uuid(|| Uuid::try_parse(text).ok())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Stop> {
        self.uuid(|| Uuid::from_slice(bytes).ok())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Stop> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Result<(), Stop> {
        match name {
            ENTITY_REF => self.inside = Some(Reference::Entity),
            ASSET_ID => self.inside = Some(|uuid| Reference::Asset(AssetId::from_uuid(uuid))),
            _ => {}
        }
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<(), Stop> {
        self.field(variant, value)
    }
}

macro_rules! contents {
    ($($container:ident { $($method:ident($($name:ident)?))* })*) => {$(
        impl ser::$container for &mut Probe<'_> {
            type Ok = ();
            type Error = Stop;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Result<(), Stop> {
                self.field([$($name,)? self.field][0], value)
            })*

            fn end(self) -> Result<(), Stop> {
                Ok(())
            }
        }
    )*};
}

contents! {
    SerializeSeq { serialize_element() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
