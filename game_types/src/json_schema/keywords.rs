//! The keywords that set limits.

use std::ops::{Bound, RangeInclusive};

use serde_json::Value;

use crate::shape::{Kind, MOST_PARTS, Whole, whole};

/// The list under a keyword, which is empty if the schema lacks it.
pub(super) fn list<'a>(schema: &'a Value, keyword: &str) -> Result<&'a [Value], String> {
    match &schema[keyword] {
        Value::Array(items) if items.len() <= MOST_PARTS => Ok(items),
        Value::Array(_) => Err(format!("it is too large: \"{keyword}\" has more than {MOST_PARTS} items")),
        Value::Null => Ok(&[]),
        _ => Err(format!("\"{keyword}\" must be a list")),
    }
}

/// How many characters or items the keywords for the least and the most allow.
pub(super) fn count_range(schema: &Value, [least, most]: [&str; 2]) -> Result<RangeInclusive<usize>, String> {
    let count = |keyword: &str, otherwise| match &schema[keyword] {
        Value::Null => Ok(otherwise),
        given => given.as_f64().filter(|&count| count >= 0.0).map(|count| count as usize).ok_or(keyword.to_owned()),
    };
    let range = count(least, 0).and_then(|least| Ok(least..=count(most, usize::MAX)?));
    let range = range.map_err(|keyword| format!("\"{keyword}\" must be a number from 0 up"))?;
    if range.is_empty() { Err(format!("\"{least}\" is more than \"{most}\"")) } else { Ok(range) }
}

pub(super) fn number(schema: &Value) -> Result<Kind, String> {
    let [min, max] = limits(schema)?.map(|bound| bound.map(|limit| limit.as_f64().unwrap_or_default()));
    match (min, max) {
        (Bound::Included(min), Bound::Included(max)) if min == max => {}
        (Bound::Included(min) | Bound::Excluded(min), Bound::Included(max) | Bound::Excluded(max)) if min >= max => {
            return Err(NO_NUMBER_FITS.to_owned());
        }
        _ => {}
    }
    Ok(Kind::Number(min, max))
}

pub(super) fn integer(schema: &Value) -> Result<Kind, String> {
    // Generators say which type it was, as in "uint8".
    let format = schema["format"].as_str().and_then(|format| format.split_once("int"));
    let of_format = format.and_then(|(sign, bits)| Some(Whole::of_bits(sign != "u", bits.parse().ok()?)));
    let mut allowed = of_format.unwrap_or(Whole::ANY);

    // A whole limit is taken as it is, since `f64` would round a large one.
    let rounded = |limit: &Value, round: fn(f64) -> f64| {
        whole(limit).unwrap_or_else(|| round(limit.as_f64().unwrap_or_default()) as i128)
    };
    let [min, max] = limits(schema)?;
    allowed.min = allowed.min.max(match min {
        Bound::Included(limit) => rounded(limit, f64::ceil),
        Bound::Excluded(limit) => rounded(limit, f64::floor).saturating_add(1),
        Bound::Unbounded => i128::MIN,
    });
    allowed.max = allowed.max.min(match max {
        Bound::Included(limit) => rounded(limit, f64::floor),
        Bound::Excluded(limit) => rounded(limit, f64::ceil).saturating_sub(1),
        Bound::Unbounded => i128::MAX,
    });
    if allowed.min > allowed.max { Err(NO_NUMBER_FITS.to_owned()) } else { Ok(Kind::Integer(allowed)) }
}

const NO_NUMBER_FITS: &str = "no number lies between its \"minimum\" and its \"maximum\"";

fn limits(schema: &Value) -> Result<[Bound<&Value>; 2], String> {
    let limit = |inclusive: &str, exclusive: &str| match (&schema[inclusive], &schema[exclusive]) {
        // In draft 4, the exclusive keyword is a switch on the other.
        (_, limit @ Value::Number(_)) | (limit @ Value::Number(_), Value::Bool(true)) => Ok(Bound::Excluded(limit)),
        (limit @ Value::Number(_), _) => Ok(Bound::Included(limit)),
        (Value::Null, _) => Ok(Bound::Unbounded),
        _ => Err(format!("\"{inclusive}\" must be a number")),
    };
    Ok([limit("minimum", "exclusiveMinimum")?, limit("maximum", "exclusiveMaximum")?])
}
