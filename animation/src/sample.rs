//! A channel's value at a time, by glTF's rules.

use glam::{Quat, Vec4};
use maquette_assets::{Channel, Interpolation, Property};

/// Replaces `value` with the channel's [`width`](Channel::width) numbers at `time`.
///
/// Before its first key and after its last, a channel holds that key. Rotations come out normalised.
pub(crate) fn sample(channel: &Channel, time: f32, value: &mut Vec<f32>) {
    let Channel { times, values, interpolation, property, .. } = channel;
    let width = channel.width();
    value.clear();
    if width == 0 {
        return;
    }
    let is_rotation = *property == Property::Rotation && width == 4;
    let nth = |index: usize| &values[index * width..][..width];
    let key = |index: usize| if *interpolation == Interpolation::CubicSpline { nth(index * 3 + 1) } else { nth(index) };
    let unit = |numbers: &[f32]| Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W));

    let next = times.partition_point(|&at| at <= time);
    let last = next.saturating_sub(1);
    if next == 0 || next == times.len() || *interpolation == Interpolation::Step {
        value.extend_from_slice(key(last));
    } else {
        let span = times[next] - times[last];
        let t = (time - times[last]) / span;
        let (from, to) = (key(last), key(next));
        if *interpolation == Interpolation::CubicSpline {
            let (leaving, arriving) = (nth(last * 3 + 2), nth(next * 3));
            let blend = t * t * (3.0 - 2.0 * t);
            let (out, into) = (span * t * (1.0 - t) * (1.0 - t), span * t * t * (t - 1.0));
            value.extend(
                (0..width).map(|i| from[i] + (to[i] - from[i]) * blend + leaving[i] * out + arriving[i] * into),
            );
        } else if is_rotation {
            value.extend(unit(from).slerp(unit(to), t).to_array());
        } else {
            value.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * t));
        }
    }
    if is_rotation {
        unit(value).write_to_slice(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: f32, property: Property, interpolation: Interpolation, values: &[f32]) -> Vec<f32> {
        let channel = Channel::new(String::new(), property, interpolation, vec![1.0, 3.0], values.into());
        let mut value = vec![9.0; 7];
        sample(&channel, time, &mut value);
        value
    }

    #[test]
    fn steps_hold_lines_blend_and_both_clamp_at_the_ends() {
        let times = [0.0, 1.0, 1.5, 2.999, 3.0, 9.0];
        let over_time = |interpolation| times.map(|time| at(time, Property::Weights, interpolation, &[2.0, 6.0])[0]);
        assert_eq!(over_time(Interpolation::Step), [2.0, 2.0, 2.0, 2.0, 6.0, 6.0]);
        assert_eq!(over_time(Interpolation::Linear), [2.0, 2.0, 3.0, 5.998, 6.0, 6.0]);
    }

    #[test]
    fn a_spline_reproduces_the_cubic_whose_ends_and_slopes_it_has() {
        // t³ from t = 1 to 3. The outer tangents must play no part.
        let keys = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
        for time in [1.0, 1.25, 2.0, 2.9, 3.0f32] {
            let value = at(time, Property::Weights, Interpolation::CubicSpline, &keys)[0];
            assert!((value - time.powi(3)).abs() < 1e-4, "{value} at {time}");
        }
    }

    #[test]
    fn rotations_turn_evenly_and_the_short_way() {
        let keys = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(2.0)).to_array()];
        let quarter = Quat::from_slice(&at(1.5, Property::Rotation, Interpolation::Linear, keys.as_flattened()));
        assert!(quarter.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-4), "{quarter}");
    }
}
