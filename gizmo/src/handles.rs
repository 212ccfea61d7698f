//! The handles' geometry, and which one is under the pointer.
//!
//! Each visible handle has one [`Figure`], which drawing, hit testing and grips all read, so what is seen is what is
//! grabbed. Hits are measured on screen, in points, and the nearest wins.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use maquette_viewport::Viewport;

use crate::stage::{GizmoStage, SIZE};
use crate::{Gizmo, Mode};

/// How far from a handle, in points, the pointer still grabs it.
const REACH: f32 = 7.0;
/// A plane's inside counts as this far away, so that a line that crosses it can still be had.
const PLANE_HANDICAP: f32 = 2.5;

// Sizes, in handle lengths.
pub(crate) const DISC_RADIUS: f32 = 0.1;
pub(crate) const RING_RADIUS: f32 = 0.9;
pub(crate) const OUTER_RADIUS: f32 = 1.1;
const UNIFORM_RADIUS: f32 = 1.25;
const SHAFT_START: f32 = 0.18;
const PLANE_SPAN: [f32; 2] = [0.34, 0.56];

/// The sine of an axis's angle to the line of sight, from where it appears to where it is solid: 7° to 15°.
const AXIS_FADE: [f32; 2] = [0.122, 0.26];
/// The same for a plane.
const PLANE_FADE: [f32; 2] = [0.12, 0.3];
/// The sine of a ring's axis's angle to the line of sight, from where its far half starts to show to where all does.
const RING_CLOSES: [f32; 2] = [0.45, 0.25];
const RING_SEGMENTS: usize = 96;

/// A part of the gizmo that can be grabbed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Handle {
    /// Along or about the X axis.
    X,
    /// Along or about the Y axis.
    Y,
    /// Along or about the Z axis.
    Z,
    /// Moves in the XY plane.
    Xy,
    /// Moves in the YZ plane.
    Yz,
    /// Moves in the XZ plane.
    Xz,
    /// Moves across the view, or turns about its direction.
    View,
    /// Resizes on all axes.
    Uniform,
}

impl Handle {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        ["x", "y", "z", "xy", "yz", "xz", "view", "uniform"][self as usize]
    }

    pub(crate) fn axis(self) -> Option<usize> {
        [Self::X, Self::Y, Self::Z].iter().position(|&handle| handle == self)
    }

    /// The axis across a plane handle.
    pub(crate) fn normal(self) -> Option<usize> {
        [Self::Yz, Self::Xz, Self::Xy].iter().position(|&handle| handle == self)
    }
}

/// A point that grabs a handle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grip {
    /// The handle.
    pub handle: Handle,
    /// The point in window space.
    pub at: Vec2,
    /// The point on the handle, in world space.
    pub world: Vec3,
}

/// A handle's outline, in handle lengths from the gizmo.
pub(crate) enum HandleOutline {
    /// From near the middle to the tip.
    Shaft([Vec3; 2]),
    Square([Vec3; 4]),
    /// A ring, or the part of it that faces the eye.
    Arc(Vec<Vec3>),
    /// A small circle in the middle.
    Disc,
}

pub(crate) struct Figure {
    pub handle: Handle,
    pub outline: HandleOutline,
    /// Falls as the handle turns edge-on.
    pub opacity: f32,
}

impl GizmoStage {
    pub fn figures(&self) -> Vec<Figure> {
        use Handle::*;
        let solid = |handle, outline| Figure { handle, outline, opacity: 1.0 };
        let circle = |handle, radius| solid(handle, HandleOutline::Arc(arc(self.across(View), radius, 0.0, TAU)));
        let shafts = [X, Y, Z].into_iter().filter_map(|handle| self.shaft(handle));
        match self.gizmo.settings.mode {
            Mode::Translate => {
                let squares = [Xy, Yz, Xz].into_iter().filter_map(|handle| self.square(handle));
                shafts.chain(squares).chain([solid(View, HandleOutline::Disc)]).collect()
            }
            Mode::Rotate => {
                let rings = [X, Y, Z].map(|handle| solid(handle, HandleOutline::Arc(self.near_side(handle))));
                rings.into_iter().chain([circle(View, OUTER_RADIUS)]).collect()
            }
            Mode::Scale => {
                shafts.chain([circle(Uniform, UNIFORM_RADIUS), solid(Uniform, HandleOutline::Disc)]).collect()
            }
        }
    }

    fn shaft(&self, handle: Handle) -> Option<Figure> {
        let axis = self.direction(handle);
        let opacity = fade(axis.cross(self.to_eye).length(), AXIS_FADE)?;
        Some(Figure { handle, outline: HandleOutline::Shaft([axis * SHAFT_START, axis]), opacity })
    }

    fn square(&self, handle: Handle) -> Option<Figure> {
        let opacity = fade(self.direction(handle).dot(self.to_eye).abs(), PLANE_FADE)?;
        let ([u, v], [near, far]) = (self.across(handle), PLANE_SPAN);
        let corners = [(near, near), (far, near), (far, far), (near, far)].map(|(a, b)| u * a + v * b);
        Some(Figure { handle, outline: HandleOutline::Square(corners), opacity })
    }

    /// The half of a ring that is nearer the eye, which grows to the whole as the ring turns to face it.
    fn near_side(&self, handle: Handle) -> Vec<Vec3> {
        let [u, v] = self.across(handle);
        let nearest = Vec2::new(u.dot(self.to_eye), v.dot(self.to_eye));
        let facing = ((RING_CLOSES[0] - nearest.length()) / (RING_CLOSES[0] - RING_CLOSES[1])).clamp(0.0, 1.0);
        let half_sweep = (1.0 + facing) * TAU / 4.0;
        arc([u, v], RING_RADIUS, nearest.y.atan2(nearest.x) - half_sweep, 2.0 * half_sweep)
    }

    /// How far `at` is from the figure, in points.
    fn distance(&self, figure: &Figure, at: Vec2) -> f32 {
        let to_line = |points: &[Vec3]| {
            let on_screen: Vec<_> = points.iter().map(|&point| self.project(point)).collect();
            on_screen.windows(2).map(|ends| to_segment(at, ends[0], ends[1])).fold(f32::INFINITY, f32::min)
        };
        match &figure.outline {
            HandleOutline::Shaft(ends) => to_line(ends),
            HandleOutline::Arc(points) => to_line(points),
            &HandleOutline::Square([a, b, c, d]) => {
                let corners = [a, b, c, d, a].map(|corner| self.project(corner));
                let sides = corners.windows(2).map(|ends| (ends[1] - ends[0]).perp_dot(at - ends[0]).signum());
                PLANE_HANDICAP + if sides.sum::<f32>().abs() == 4.0 { 0.0 } else { to_line(&[a, b, c, d, a]) }
            }
            // Shafts start inside it when they point nearly at the eye, and must not take its place.
            HandleOutline::Disc if at.distance(self.center) <= DISC_RADIUS * SIZE => -1.0,
            HandleOutline::Disc => REACH / 2.0 + at.distance(self.center) - DISC_RADIUS * SIZE,
        }
    }

    pub fn hit(&self, figures: &[Figure], at: Vec2) -> Option<Handle> {
        self.viewport.pixel_at(at).ok()?;
        let distances = figures.iter().map(|figure| (figure.handle, self.distance(figure, at)));
        let within_reach = distances.filter(|&(_, distance)| distance <= REACH);
        within_reach.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    /// Points of a figure to try as its grip, the best first.
    fn grip_candidates(&self, figure: &Figure) -> Vec<Vec3> {
        match &figure.outline {
            HandleOutline::Shaft([_, tip]) => [0.85, 1.0, 0.7, 0.55, 0.4, 0.25].map(|share| tip * share).to_vec(),
            &HandleOutline::Square(corners) => {
                let middle = corners[0].midpoint(corners[2]);
                [middle].into_iter().chain(corners.map(|corner| middle.lerp(corner, 0.7))).collect()
            }
            HandleOutline::Arc(points) => {
                // Up and to the right on the view's circles, and nearest the eye on the rings.
                let best = if figure.handle.axis().is_some() { points.len() / 2 } else { points.len() / 8 };
                let mut indices: Vec<_> = (0..points.len()).step_by(2).collect();
                indices.sort_by_key(|index| index.abs_diff(best));
                indices.into_iter().map(|index| points[index]).collect()
            }
            HandleOutline::Disc => vec![Vec3::ZERO],
        }
    }
}

impl Gizmo {
    /// The handle under a window position.
    pub fn hit(&self, viewport: &Viewport, at: Vec2) -> Option<Handle> {
        let stage = GizmoStage::new(self, viewport)?;
        stage.hit(&stage.figures(), at)
    }

    /// A point that grabs `handle`, if that is in view. It keeps clear of the other handles where it can.
    pub fn grip(&self, viewport: &Viewport, handle: Handle) -> Option<Grip> {
        let stage = GizmoStage::new(self, viewport)?;
        let figures = stage.figures();
        let own = figures.iter().filter(|figure| figure.handle == handle);
        let mut grips = own.flat_map(|figure| stage.grip_candidates(figure)).filter_map(|offset| {
            let world = self.origin + offset * stage.length;
            let at = viewport.project(world)?;
            (stage.hit(&figures, at) == Some(handle)).then_some(Grip { handle, at, world })
        });
        let is_clear = |grip: &Grip| {
            figures.iter().all(|figure| figure.handle == handle || stage.distance(figure, grip.at) > REACH)
        };
        let first = grips.next()?;
        [first].into_iter().chain(grips).find(is_clear).or(Some(first))
    }

    /// A [`grip`](Self::grip) for each handle that is in view.
    pub fn grips(&self, viewport: &Viewport) -> Vec<Grip> {
        use Handle::*;
        [X, Y, Z, Xy, Yz, Xz, View, Uniform].into_iter().filter_map(|handle| self.grip(viewport, handle)).collect()
    }
}

/// Points along a circle in the plane of `u` and `v`, from the angle `start` on.
pub(crate) fn arc([u, v]: [Vec3; 2], radius: f32, start: f32, sweep: f32) -> Vec<Vec3> {
    let segments = (sweep.abs() / TAU * RING_SEGMENTS as f32).ceil().max(1.0) as usize;
    let point = |segment: usize| {
        let (sin, cos) = (start + sweep * segment as f32 / segments as f32).sin_cos();
        (u * cos + v * sin) * radius
    };
    // A whole circle ends exactly where it began, which is how a line is known to be closed.
    (0..=segments).map(|segment| point(if sweep.abs() >= TAU { segment % segments } else { segment })).collect()
}

fn fade(facing: f32, [appears, solid]: [f32; 2]) -> Option<f32> {
    (facing >= appears).then(|| 0.3 + 0.7 * ((facing - appears) / (solid - appears)).min(1.0))
}

fn to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
