//! Reading the keys of a JSON object by Luth's rules: any may be absent, and a malformed vector is its default.

use glam::{Quat, Vec3, Vec4};
use maquette_scene::Uuid;
use serde_json::Value;

use crate::error::{At, Flaw, Read, require_finite};

#[derive(Clone, Copy)]
pub struct JsonFields<'a>(pub &'a Value);

impl<'a> JsonFields<'a> {
    fn typed<T>(self, key: &str, expected: &str, convert: impl FnOnce(&'a Value) -> Option<T>) -> Read<Option<T>> {
        let Some(value) = self.0.get(key).filter(|value| !value.is_null()) else { return Ok(None) };
        let flaw = || Flaw::new(format_args!("{:.60} is not {expected}", value.to_string()));
        convert(value).map(Some).ok_or_else(flaw).at(key)
    }

    /// Reads the object under a key, if there is one.
    pub fn within<T>(self, key: &str, read: impl FnOnce(Self) -> Read<T>) -> Read<Option<T>> {
        let object = self.typed(key, "an object", |value| value.is_object().then_some(Self(value)))?;
        object.map(read).transpose().at(key)
    }

    pub fn number(self, key: &str, default: f32) -> Read<f32> {
        let finite = |value: &Value| Some(value.as_f64()? as f32).filter(|number| number.is_finite());
        Ok(self.typed(key, "a finite number", finite)?.unwrap_or(default))
    }

    pub fn integer(self, key: &str, default: u32) -> Read<u32> {
        let whole = |value: &Value| value.as_f64().filter(|number| f64::from(*number as u32) == *number);
        Ok(self.typed(key, "a whole number from zero up", whole)?.map_or(default, |number| number as u32))
    }

    pub fn flag(self, key: &str, default: bool) -> Read<bool> {
        Ok(self.typed(key, "true or false", Value::as_bool)?.unwrap_or(default))
    }

    pub fn text(self, key: &str, default: &'a str) -> Read<&'a str> {
        Ok(self.typed(key, "a string", Value::as_str)?.unwrap_or(default))
    }

    pub fn uuid(self, key: &str) -> Read<Uuid> {
        self.text(key, "").map(parse_uuid)
    }

    /// The first `N` numbers of an array that has that many.
    pub fn array<const N: usize>(self, key: &str) -> Read<Option<[f32; N]>> {
        let Some(items) = self.0[key].as_array().and_then(|items| items.first_chunk::<N>()) else { return Ok(None) };
        let numbers = self.typed(key, "an array of numbers", |_| {
            items
                .iter()
                .all(Value::is_number)
                .then(|| items.each_ref().map(|item| item.as_f64().unwrap_or_default() as f32))
        })?;
        require_finite("it", numbers.iter().flatten()).at(key)?;
        Ok(numbers)
    }

    pub fn vector(self, key: &str, default: Vec3) -> Read<Vec3> {
        Ok(self.array(key)?.map_or(default, Vec3::from))
    }

    pub fn rotation(self, key: &str) -> Read<Quat> {
        let [w, x, y, z] = self.array(key)?.unwrap_or([1.0, 0.0, 0.0, 0.0]);
        Ok(Quat::from_vec4(Vec4::new(x, y, z, w).normalize_or(Vec4::W)))
    }
}

/// The UUID under a key of an object that is about to be written, or nil.
pub fn uuid_at(object: &Value, key: &str) -> Uuid {
    parse_uuid(object[key].as_str().unwrap_or_default())
}

/// As Luth reads one: text of another length is nil, and what is not a hex digit counts as zero.
pub fn parse_uuid(text: &str) -> Uuid {
    if text.len() != 36 {
        return Uuid::nil();
    }
    let digits = text.bytes().enumerate().filter(|(at, _)| ![8, 13, 18, 23].contains(at));
    Uuid::from_u128(
        digits.fold(0, |bits, (_, digit)| bits << 4 | u128::from(char::from(digit).to_digit(16).unwrap_or(0))),
    )
}
