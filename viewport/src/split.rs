//! Divides one placement among several views.
//!
//! The dividers lie on whole physical pixels, so the views' images tile the area exactly at any scale factor.

use std::ops::RangeInclusive;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Placement;

/// How many views there are, and how they lie. They are numbered from the top left, row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ViewLayout {
    /// One view.
    #[default]
    Single,
    /// Two columns.
    SideBySide,
    /// Two columns and two rows.
    Quad,
}

impl ViewLayout {
    /// How many views it has.
    pub const fn view_count(self) -> usize {
        match self {
            Self::Single => 1,
            Self::SideBySide => 2,
            Self::Quad => 4,
        }
    }
}

/// A layout, and where its dividers are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Split {
    /// How the views lie.
    pub layout: ViewLayout,
    /// The share of the width that the left column has, and of the height that the top row has. It is held to
    /// [`SHARES`](Self::SHARES).
    pub shares: Vec2,
}

impl Default for Split {
    fn default() -> Self {
        Self { layout: ViewLayout::Single, shares: Vec2::splat(0.5) }
    }
}

impl Split {
    /// How far a divider can go, so that no view is lost from sight.
    pub const SHARES: RangeInclusive<f32> = 0.15..=0.85;

    /// The part of `area` that a view has. One that the layout lacks has no size.
    pub fn placement(&self, area: Placement, view: usize) -> Placement {
        if view >= self.layout.view_count() {
            return Placement { size: Vec2::ZERO, ..area };
        }
        if self.layout == ViewLayout::Single {
            return area;
        }
        let corner = (area.origin * area.scale_factor).round();
        let whole = (area.size * area.scale_factor).round();
        let mut divider = (whole * self.shares.map(allowed_share)).round();
        if self.layout == ViewLayout::SideBySide {
            divider.y = whole.y;
        }
        let is_past_divider = glam::BVec2::new(view % 2 == 1, view >= 2);
        let start = Vec2::select(is_past_divider, divider, Vec2::ZERO);
        let end = Vec2::select(is_past_divider, whole, divider);
        Placement { origin: (corner + start) / area.scale_factor, size: (end - start) / area.scale_factor, ..area }
    }
}

fn allowed_share(share: f32) -> f32 {
    if share.is_nan() { 0.5 } else { share.clamp(*Split::SHARES.start(), *Split::SHARES.end()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Viewport;

    fn viewport(placement: Placement) -> Viewport {
        let mut viewport = Viewport::default();
        viewport.set_placement(placement).unwrap();
        viewport
    }

    #[test]
    fn every_pixel_of_the_area_is_in_exactly_one_view() {
        for layout in [ViewLayout::Single, ViewLayout::SideBySide, ViewLayout::Quad] {
            for scale_factor in [1.0, 1.25, 1.5, 2.0] {
                let origin = Vec2::new(12.0, 8.0);
                let area = Placement { origin, scale_factor, ..Placement::sized(37.0, 23.0) };
                let split = Split { layout, shares: Vec2::new(0.37, 0.61) };
                let whole = viewport(area);
                let views = [0, 1, 2, 3].map(|view| viewport(split.placement(area, view)));

                let pixels: u32 = views.iter().map(|view| view.extent().element_product()).sum();
                assert_eq!(pixels, whole.extent().element_product());
                // The last row and column may have their centres outside an area of a fractional size.
                for x in 0..whole.extent().x - 1 {
                    for y in 0..whole.extent().y - 1 {
                        let at = whole.window_from_image(Vec2::new(x as f32, y as f32) + 0.5);
                        assert_eq!(views.iter().filter(|view| view.pixel_at(at).is_ok()).count(), 1);
                    }
                }
            }
        }
    }

    #[test]
    fn a_divider_never_hides_a_view() {
        let split = Split { layout: ViewLayout::Quad, shares: Vec2::new(7.0, f32::NAN) };
        let last = split.placement(Placement::sized(200.0, 100.0), 3);
        assert_eq!((last.origin, last.size), (Vec2::new(170.0, 50.0), Vec2::new(30.0, 50.0)));
    }
}
