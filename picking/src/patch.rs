//! Chooses what a click means from the few pixels of the ID image around it.
//!
//! The pixel under the pointer wins, with two exceptions within the tolerance. On the background, the closest thing
//! wins. On something broad, a thin thing drawn over it wins, so a wire before a wall is as easy to hit as one against
//! the sky, while a click beside a crate still means the floor. *Thin* means that it fills no 3×3 block of the patch.

use glam::{IVec2, UVec2, ivec2};

use crate::{Sample, Token};

/// Tolerances above this many pixels are cut to it.
pub const MAX_TOLERANCE: u32 = 32;

/// How far a patch reaches past the tolerance, so that the corner of something broad does not pass for thin.
const MARGIN: u32 = 5;

/// A rectangle of the ID and depth images, by rows.
#[derive(Clone, Copy, Debug)]
pub struct Patch<'a> {
    /// Its first pixel in the viewport image.
    pub min: UVec2,
    /// Its width and height.
    pub size: UVec2,
    /// What is drawn at each pixel.
    pub tokens: &'a [Token],
    /// The depth buffer at each pixel, where nearer is greater.
    pub depths: &'a [f32],
}

impl Patch<'_> {
    /// The first pixel, and one past the last, that [`choose`](Self::choose) needs of an image of `extent`.
    pub fn bounds(pixel: UVec2, tolerance: u32, extent: UVec2) -> (UVec2, UVec2) {
        let reach = UVec2::splat(if tolerance == 0 { 0 } else { tolerance.min(MAX_TOLERANCE) + MARGIN });
        (pixel.saturating_sub(reach), pixel.saturating_add(reach + 1).min(extent))
    }

    /// What a click on `pixel` means.
    pub fn choose(&self, pixel: UVec2, tolerance: u32) -> Option<Sample> {
        let (centre, reach) = (pixel.as_ivec2(), tolerance.min(MAX_TOLERANCE) as i32);
        let distance = |sample: &Sample| sample.pixel.as_ivec2().distance_squared(centre);
        let closest = |a: &Sample, b: &Sample| distance(a).cmp(&distance(b)).then(b.depth.total_cmp(&a.depth));
        let nearby = self.around(centre, reach).filter(|sample| distance(sample) <= reach * reach);

        let Some(exact) = self.sample(centre) else { return nearby.min_by(closest) };
        let broad = self.broad_tokens();
        let is_thin = |sample: &Sample| broad.binary_search(&sample.token).is_err();
        if is_thin(&exact) {
            return Some(exact);
        }
        let covers_exact = |sample: &Sample| {
            let mut beside = self.around(sample.pixel.as_ivec2(), 1);
            beside.any(|other| other.token == exact.token && other.depth <= sample.depth)
        };
        nearby.filter(is_thin).filter(covers_exact).min_by(closest).or(Some(exact))
    }

    /// The tokens that fill some 3×3 block, sorted.
    fn broad_tokens(&self) -> Vec<Token> {
        let is_inner = |sample: &Sample| {
            self.around(sample.pixel.as_ivec2(), 1).filter(|other| other.token == sample.token).count() == 9
        };
        let all = self.around((self.min + self.size / 2).as_ivec2(), self.size.max_element() as i32 / 2);
        let mut tokens: Vec<Token> = all.filter(is_inner).map(|sample| sample.token).collect();
        tokens.sort_unstable();
        tokens.dedup();
        tokens
    }

    fn around(&self, centre: IVec2, reach: i32) -> impl Iterator<Item = Sample> {
        (-reach..=reach).flat_map(move |y| (-reach..=reach).filter_map(move |x| self.sample(centre + ivec2(x, y))))
    }

    fn sample(&self, pixel: IVec2) -> Option<Sample> {
        let at = UVec2::try_from(pixel - self.min.as_ivec2()).ok().filter(|at| at.cmplt(self.size).all())?;
        let index = (at.y * self.size.x + at.x) as usize;
        let token = self.tokens[index];
        (token != 0).then(|| Sample { token, pixel: pixel.as_uvec2(), depth: self.depths[index] })
    }
}

#[cfg(test)]
mod tests {
    use glam::uvec2;

    use super::*;

    /// Clicks column `x` of five equal rows, in which a digit is both a token and its nearness.
    fn click(row: &str, x: u32, tolerance: u32) -> Option<(Token, u32)> {
        let tokens: Vec<Token> = row.repeat(5).chars().map(|digit| digit.to_digit(10).unwrap_or(0)).collect();
        let depths: Vec<f32> = tokens.iter().map(|&token| token as f32 / 10.0).collect();
        let patch = Patch { min: uvec2(0, 10), size: uvec2(row.len() as u32, 5), tokens: &tokens, depths: &depths };
        patch.choose(uvec2(x, 12), tolerance).map(|sample| (sample.token, sample.pixel.x))
    }

    #[test]
    fn on_the_background_the_closest_thing_within_the_tolerance_wins() {
        assert_eq!(click("9....222", 3, 3), Some((2, 5)));
        assert_eq!(click("9....222", 3, 1), None);
        assert_eq!(click("9....222", 4, 0), None);
        assert_eq!(click("2...9", 2, 2), Some((9, 4)), "of two equally close, the nearer");
    }

    #[test]
    fn a_thin_thing_before_a_wall_is_hit_from_beside_it() {
        assert_eq!(click("1111151111", 3, 2), Some((5, 5)));
        assert_eq!(click("1111151111", 2, 2), Some((1, 2)));
    }

    #[test]
    fn a_click_beside_something_broad_means_what_is_under_it() {
        assert_eq!(click("1111155555", 4, 3), Some((1, 4)));
    }

    #[test]
    fn a_sliver_of_something_behind_does_not_take_the_click() {
        assert_eq!(click("5555531111", 4, 3), Some((5, 4)));
    }

    #[test]
    fn among_thin_things_the_exact_one_wins() {
        assert_eq!(click("1119291111", 4, 3), Some((2, 4)));
    }

    #[test]
    fn a_patch_stays_inside_the_image() {
        let extent = uvec2(100, 50);
        assert_eq!(Patch::bounds(uvec2(7, 9), 0, extent), (uvec2(7, 9), uvec2(8, 10)));
        assert_eq!(Patch::bounds(uvec2(1, 49), u32::MAX, extent), (uvec2(0, 12), uvec2(39, 50)));
    }
}
