//! Keyframes. A clip names nodes, not entities, so every copy of a model can play it.

/// What a [`Channel`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers a value.
    Translation,
    /// A quaternion a value, as x, y, z, w.
    Rotation,
    /// Three numbers a value.
    Scale,
    /// One number for each morph target a value.
    Weights,
}

/// How a [`Channel`] gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds the earlier value.
    Step,
    /// In a straight line, or for rotations the shortest arc.
    Linear,
    /// By a Hermite spline. Each key has three values: the tangent in, the value, and the tangent out.
    CubicSpline,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The node, by a name that is unique in its model.
    pub node: String,
    /// What moves.
    pub property: Property,
    /// How it moves between keys.
    pub interpolation: Interpolation,
    /// In seconds, never decreasing.
    pub times: Vec<f32>,
    /// The numbers of every key, end to end.
    pub values: Vec<f32>,
}

impl Channel {
    /// The keys with these `times` and `values`.
    pub fn new(
        node: impl Into<String>,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Self {
        Self { node: node.into(), property, interpolation, times, values }
    }

    /// How many numbers make one value.
    pub fn width(&self) -> usize {
        let values_per_key = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        self.values.len().checked_div(self.times.len() * values_per_key).unwrap_or(0)
    }
}

/// An animation of a model.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// At most one for each property of each node.
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The clip that plays these channels together.
    pub fn new(channels: Vec<Channel>) -> Self {
        Self { channels }
    }

    /// The time of the last key, in seconds from zero.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }
}
