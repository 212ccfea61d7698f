//! glTF's spelling of our enums, as tables that the reader and the writer both use.

use maquette_assets::Filter::{self, Linear, Nearest};
use maquette_assets::{AlphaMode, Interpolation, Property, Wrap};

pub struct Codes<Code: 'static, Meaning: 'static>(&'static [(Code, Meaning)]);

impl<Code: Copy, Meaning: Copy + PartialEq> Codes<Code, Meaning> {
    pub fn meaning<Given>(&self, code: Given) -> Option<Meaning>
    where
        Code: PartialEq<Given>,
    {
        self.0.iter().find(|(known, _)| *known == code).map(|(_, meaning)| *meaning)
    }

    pub fn code(&self, meaning: Meaning) -> Code {
        self.0.iter().find(|(_, known)| *known == meaning).expect("the tables are complete").0
    }
}

/// The filter within a mip level, and the one between levels.
pub const FILTERS: Codes<usize, (Filter, Option<Filter>)> = Codes(&[
    (9728, (Nearest, None)),
    (9729, (Linear, None)),
    (9984, (Nearest, Some(Nearest))),
    (9985, (Linear, Some(Nearest))),
    (9986, (Nearest, Some(Linear))),
    (9987, (Linear, Some(Linear))),
]);

pub const WRAPS: Codes<usize, Wrap> =
    Codes(&[(10497, Wrap::Repeat), (33648, Wrap::MirroredRepeat), (33071, Wrap::ClampToEdge)]);

pub const ALPHA_MODES: Codes<&str, AlphaMode> =
    Codes(&[("OPAQUE", AlphaMode::Opaque), ("MASK", AlphaMode::Mask), ("BLEND", AlphaMode::Blend)]);

pub const INTERPOLATIONS: Codes<&str, Interpolation> = Codes(&[
    ("STEP", Interpolation::Step),
    ("LINEAR", Interpolation::Linear),
    ("CUBICSPLINE", Interpolation::CubicSpline),
]);

pub const PROPERTIES: Codes<&str, Property> = Codes(&[
    ("translation", Property::Translation),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("weights", Property::Weights),
]);

/// An accessor's type, and how many numbers it has.
pub const TYPES: Codes<&str, usize> = Codes(&[("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]);
