//! The types whose JSON Bevy's registry does not describe, or describes wrongly, and the defaults that it lacks.

use std::ops::Bound;

use serde_json::{Value, json};

use crate::shape::{Kind, Member, Shape, Shapes, Whole};

/// The shape of a type that is known by its path alone.
pub(crate) fn special_shape(path: &str, shapes: &mut Shapes) -> Option<Shape> {
    if let Some(name) = path.strip_prefix("glam::") {
        return glam(name, shapes);
    }
    let kind = match path {
        "alloc::string::String"
        | "alloc::borrow::Cow<str>"
        | "&str"
        | "smol_str::SmolStr"
        | "std::path::PathBuf"
        | "uuid::Uuid"
        | "bevy_asset::path::AssetPath"
        | "bevy_ecs::name::Name"
        | "bevy_core::name::Name" => Kind::Text(0..=usize::MAX),
        "bevy_ecs::entity::Entity" => Kind::Entity { takes_number: true },
        "core::time::Duration" | "bevy_utils::Duration" => structure([("secs", "u64"), ("nanos", "u32")], shapes)?,
        _ if let Some(number) = range_of(path) => structure([("start", number), ("end", number)], shapes)?,
        _ if let Some(number) = path.strip_prefix("core::num::NonZero") => match scalar(&number.to_lowercase())? {
            Kind::Integer(limits) if limits.min == 0 => Kind::Integer(Whole { min: 1, ..limits }),
            Kind::Integer(limits) => Kind::Integer(Whole { takes_zero: false, ..limits }),
            _ => return None,
        },
        _ => scalar(path)?,
    };
    let default = (path == "uuid::Uuid").then(|| json!(maquette_scene::Uuid::nil()));
    Some(Shape { kind, default, ..Shape::default() })
}

/// For the types of Bevy's own whose zeros would be a trap, such as a colour that can't be seen.
pub(crate) fn usual_default(path: &str) -> Option<Value> {
    Some(match path {
        "bevy_color::srgba::Srgba" | "bevy_color::linear_rgba::LinearRgba" => {
            json!({"red": 1.0, "green": 1.0, "blue": 1.0, "alpha": 1.0})
        }
        "bevy_transform::components::transform::Transform" => json!({"scale": [1.0, 1.0, 1.0]}),
        "bevy_math::direction::Dir2" => json!([0.0, 1.0]),
        "bevy_math::direction::Dir3" | "bevy_math::direction::Dir3A" => json!([0.0, 1.0, 0.0]),
        _ => return None,
    })
}

fn scalar(name: &str) -> Option<Kind> {
    Some(match (name, name.split_at_checked(1)?) {
        ("bool", _) => Kind::Bool,
        ("char", _) => Kind::Text(1..=1),
        ("f32", _) => Kind::Number(Bound::Included(f32::MIN.into()), Bound::Included(f32::MAX.into())),
        ("f64", _) => Kind::Number(Bound::Unbounded, Bound::Unbounded),
        (_, (sign @ ("i" | "u"), "size")) => Kind::Integer(Whole::of_bits(sign == "i", 64)),
        (_, (sign @ ("i" | "u"), bits)) => Kind::Integer(Whole::of_bits(sign == "i", bits.parse().ok()?)),
        _ => return None,
    })
}

fn range_of(path: &str) -> Option<&str> {
    let inside = path.strip_prefix("core::ops::Range<").or(path.strip_prefix("core::ops::RangeInclusive<"))?;
    inside.strip_suffix('>')
}

/// A struct whose fields have these names and scalar types.
fn structure(fields: [(&str, &str); 2], shapes: &mut Shapes) -> Option<Kind> {
    let mut members = Vec::new();
    for (name, type_name) in fields {
        members.push(Member { name: name.to_owned(), shape: shapes.add(scalar(type_name)?), is_required: true });
    }
    Some(Kind::Object { members, others: None })
}

/// glam's types are described as structs, but written as flat arrays, a column after another.
fn glam(name: &str, shapes: &mut Shapes) -> Option<Shape> {
    let name = name.strip_suffix('A').unwrap_or(name);
    let start = ["Vec", "Quat", "Mat", "Affine"].iter().find_map(|family| name.find(family))?;
    let (prefix, family) = name.split_at(start);
    let element = match prefix {
        "" => scalar("f32"),
        "D" => scalar("f64"),
        "B" => scalar("bool"),
        "I" => scalar("i32"),
        "U" => scalar("u32"),
        sized => scalar(&sized.to_lowercase()),
    }?;
    let identity = |rows: usize, columns: usize| {
        let numbers = (0..rows * columns).map(|index| f64::from(index / rows == index % rows));
        (rows * columns, Some(Value::from_iter(numbers)))
    };
    let (length, default) = match family {
        "Vec2" => (2, None),
        "Vec3" => (3, None),
        "Vec4" => (4, None),
        "Quat" => (4, Some(json!([0.0, 0.0, 0.0, 1.0]))),
        "Mat2" => identity(2, 2),
        "Mat3" => identity(3, 3),
        "Mat4" => identity(4, 4),
        "Affine2" => identity(2, 3),
        "Affine3" => identity(3, 4),
        _ => return None,
    };
    let kind = Kind::List { item: shapes.add(element), length: length..=length, is_set: false };
    Some(Shape { kind, default, ..Shape::default() })
}
