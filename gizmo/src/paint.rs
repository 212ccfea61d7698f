//! The handles as flat shapes.
//!
//! Cones and cubes are built in three dimensions, and the faces that the eye sees are shaded and flattened, so they
//! read as solids with no depth buffer. A dark rim under everything keeps the colours legible on any background.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use maquette_viewport::Viewport;

use crate::handles::{DISC_RADIUS, Figure, HandleOutline, RING_RADIUS, arc};
use crate::stage::GizmoStage;
use crate::{Gizmo, Handle, Mode};

/// The colours of X, Y and Z, as sRGB bytes.
pub const AXIS_COLORS: [[u8; 3]; 3] = [[246, 70, 92], [134, 214, 42], [58, 142, 252]];
pub(crate) const NEUTRAL: [u8; 3] = [236, 238, 242];
const RIM: [u8; 3] = [12, 13, 16];

// Sizes, in handle lengths.
const CONE_LENGTH: f32 = 0.22;
const CONE_RADIUS: f32 = 0.062;
const CUBE_HALF: f32 = 0.052;
const CONE_SIDES: usize = 20;

/// Something to draw over the image, after the shapes before it.
///
/// Positions and widths are physical pixels from the image's top left. Colours are sRGB with straight alpha.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A line, which should be drawn with smooth edges.
    Line {
        /// It is closed if the last is the first.
        points: Vec<Vec2>,
        /// Its thickness.
        width: f32,
        /// Its colour.
        color: [u8; 4],
    },
    /// A filled convex polygon. A line always hides its edges, so they need no smoothing.
    Polygon {
        /// In either winding.
        corners: Vec<Vec2>,
        /// Its colour.
        color: [u8; 4],
    },
}

/// A colour and its opacity.
#[derive(Clone, Copy)]
pub(crate) struct Ink(Vec3, f32);

impl Ink {
    pub fn new(color: [u8; 3]) -> Self {
        Self(color.map(f32::from).into(), 1.0)
    }

    pub fn of(handle: Handle) -> Self {
        Self::new(handle.axis().or(handle.normal()).map_or(NEUTRAL, |axis| AXIS_COLORS[axis]))
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self(self.0, self.1 * opacity)
    }

    fn lightened(self) -> Self {
        Self(self.0.lerp(Vec3::splat(255.0), 0.33), 1.0)
    }

    fn shaded(self, light: f32) -> Self {
        Self(self.0 * light, self.1)
    }

    fn bytes(self) -> [u8; 4] {
        self.0.extend(self.1 * 255.0).round().to_array().map(|channel| channel as u8)
    }
}

/// Collects shapes from offsets in handle lengths and widths in points.
pub(crate) struct ShapePainter {
    pub stage: GizmoStage,
    pub shapes: Vec<Shape>,
}

impl ShapePainter {
    pub fn new(gizmo: &Gizmo, viewport: &Viewport) -> Option<Self> {
        Some(Self { stage: GizmoStage::new(gizmo, viewport)?, shapes: Vec::new() })
    }

    fn flatten(&self, offsets: &[Vec3]) -> Vec<Vec2> {
        offsets.iter().map(|&offset| self.stage.viewport.image_from_window(self.stage.project(offset))).collect()
    }

    pub fn fill(&mut self, corners: &[Vec3], ink: Ink) {
        self.shapes.push(Shape::Polygon { corners: self.flatten(corners), color: ink.bytes() });
    }

    pub fn stroke(&mut self, points: &[Vec3], width: f32, ink: Ink) {
        self.stroke_pixels(self.flatten(points), width, ink);
    }

    pub fn stroke_pixels(&mut self, points: Vec<Vec2>, width: f32, ink: Ink) {
        self.shapes.push(Shape::Line { points, width: width * self.stage.viewport.scale_factor(), color: ink.bytes() });
    }

    /// A line on a dark rim.
    pub fn rimmed(&mut self, points: &[Vec3], width: f32, ink: Ink) {
        self.stroke(points, width + 2.0, Ink::new(RIM).faded(0.35 * ink.1));
        self.stroke(points, width, ink);
    }

    /// A circle that faces the eye.
    pub fn circle(&self, center: Vec3, radius: f32) -> Vec<Vec3> {
        let points = arc(self.stage.across(Handle::View), radius, 0.0, TAU);
        points.into_iter().step_by(if radius < 0.5 { 4 } else { 1 }).map(|point| center + point).collect()
    }

    pub fn dot(&mut self, center: Vec3, ink: Ink) {
        let circle = self.circle(center, 0.02);
        self.rimmed(&circle, 1.5, ink);
        self.fill(&circle, ink);
    }

    pub fn figure(&mut self, figure: &Figure, lit: bool) {
        let plain = Ink::of(figure.handle);
        let ink = if lit { plain.lightened() } else { plain.faded(figure.opacity) };
        let extra = if lit { 1.25 } else { 0.0 };
        match &figure.outline {
            &HandleOutline::Shaft([start, tip]) => self.shaft(figure.handle, start, tip, 2.5 + extra, ink),
            &HandleOutline::Square([a, b, c, d]) => {
                self.fill(&[a, b, c, d], ink.faded(if lit { 0.75 } else { 0.4 }));
                self.rimmed(&[a, b, c, d, a], 1.5, ink);
            }
            HandleOutline::Arc(points) if figure.handle.axis().is_some() => self.rimmed(points, 3.0 + extra, ink),
            HandleOutline::Arc(points) => self.rimmed(points, 1.5 + extra, ink.faded(if lit { 1.0 } else { 0.8 })),
            HandleOutline::Disc => {
                let circle = self.circle(Vec3::ZERO, DISC_RADIUS);
                self.fill(&circle, ink.faded(if lit { 0.45 } else { 0.12 }));
                self.rimmed(&circle, 1.5 + extra / 2.0, ink);
                self.dot(Vec3::ZERO, ink);
            }
        }
    }

    /// A line that ends in a cone, or in a cube for scaling.
    pub fn shaft(&mut self, handle: Handle, start: Vec3, tip: Vec3, width: f32, ink: Ink) {
        let axis = self.stage.direction(handle);
        let across = self.stage.across(handle);
        let (neck, faces) = match self.stage.gizmo.settings.mode {
            Mode::Scale => (tip - axis * 2.0 * CUBE_HALF, cube(tip - axis * CUBE_HALF, [axis, across[0], across[1]])),
            _ => (tip - axis * CONE_LENGTH, cone(tip, axis, across)),
        };
        if axis.dot(self.stage.to_eye) > 0.0 {
            self.rimmed(&[start, neck], width, ink);
            self.solid(&faces, ink);
        } else {
            self.solid(&faces, ink);
            self.rimmed(&[start, neck], width, ink);
        }
    }

    fn solid(&mut self, faces: &[Face], ink: Ink) {
        let to_eye = self.stage.to_eye;
        let light = (to_eye + self.stage.camera().up() * 0.7 - self.stage.camera().right() * 0.3).normalize();
        let seen: Vec<_> = faces.iter().filter(|face| face.normal.dot(to_eye) > 0.0).collect();
        let shade = |face: &Face| ink.shaded(0.62 + 0.42 * face.normal.dot(light).max(0.0));
        let silhouette = hull(seen.iter().flat_map(|face| self.flatten(&face.corners)).collect());
        self.stroke_pixels(silhouette.clone(), 2.5, Ink::new(RIM).faded(0.35 * ink.1));
        seen.iter().for_each(|face| self.fill(&face.corners, shade(face)));
        self.stroke_pixels(silhouette, 1.0, ink.shaded(0.85));
    }
}

struct Face {
    corners: Vec<Vec3>,
    normal: Vec3,
}

fn cone(tip: Vec3, axis: Vec3, [u, v]: [Vec3; 2]) -> Vec<Face> {
    let outward = |side: f32| {
        let (sin, cos) = (side / CONE_SIDES as f32 * TAU).sin_cos();
        u * cos + v * sin
    };
    let rim = |side: usize| tip - axis * CONE_LENGTH + outward(side as f32) * CONE_RADIUS;
    let side = |side: usize| Face {
        corners: vec![tip, rim(side), rim(side + 1)],
        normal: (outward(side as f32 + 0.5) * CONE_LENGTH + axis * CONE_RADIUS).normalize(),
    };
    (0..CONE_SIDES).map(side).chain([Face { corners: (0..CONE_SIDES).map(rim).collect(), normal: -axis }]).collect()
}

fn cube(center: Vec3, axes: [Vec3; 3]) -> Vec<Face> {
    let face = |index: usize| {
        let [u, v] = [1, 2].map(|next| axes[(index + next) % 3]);
        let normal = if index < 3 { axes[index] } else { -axes[index - 3] };
        Face {
            corners: [u + v, u - v, -u - v, v - u].map(|corner| center + (normal + corner) * CUBE_HALF).into(),
            normal,
        }
    };
    (0..6).map(face).collect()
}

/// The closed convex outline of `points`, by Andrew's monotone chain.
fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut outline: Vec<Vec2> = Vec::new();
    for _side in 0..2 {
        outline.pop();
        let start = outline.len();
        for &point in &points {
            while let [.., a, b] = outline[start..]
                && (b - a).perp_dot(point - a) <= 1e-3
            {
                outline.pop();
            }
            outline.push(point);
        }
        points.reverse();
    }
    outline
}

impl Gizmo {
    /// The handles at rest, back to front, with `hovered` lit.
    pub fn shapes(&self, viewport: &Viewport, hovered: Option<Handle>) -> Vec<Shape> {
        let Some(mut painter) = ShapePainter::new(self, viewport) else { return Vec::new() };
        if self.settings.mode == Mode::Rotate {
            let ball = painter.circle(Vec3::ZERO, RING_RADIUS);
            painter.fill(&ball, Ink::new(RIM).faded(0.1));
            painter.stroke(&ball, 1.0, Ink::new(NEUTRAL).faded(0.22));
            painter.dot(Vec3::ZERO, Ink::new(NEUTRAL));
        }
        let to_eye = painter.stage.to_eye;
        let nearness = |figure: &Figure| match figure.outline {
            HandleOutline::Shaft([_, tip]) => tip.dot(to_eye),
            HandleOutline::Square([a, _, c, _]) => a.midpoint(c).dot(to_eye) / 2.0,
            HandleOutline::Arc(_) => -1.0,
            HandleOutline::Disc => 1.0,
        };
        let mut figures = painter.stage.figures();
        let order = |figure: &Figure| if Some(figure.handle) == hovered { 2.0 } else { nearness(figure) };
        figures.sort_by(|a, b| order(a).total_cmp(&order(b)));
        figures.iter().for_each(|figure| painter.figure(figure, Some(figure.handle) == hovered));
        painter.shapes
    }
}
