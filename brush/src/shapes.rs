//! New solids: boxes, prisms, and the shapes that are drawn by dragging out a box.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};

use crate::{BrushError, Face, FaceId, MAX_FACES, MIN_THICKNESS, Plane, Solid, TOLERANCE};

/// The most steps in stairs, or stones in an arch.
const MAX_PIECES: u32 = 256;

/// What fills a box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BrushShape {
    /// The box itself.
    Box,
    /// A ramp that rises towards -Z.
    Wedge,
    /// An upright prism.
    Cylinder {
        /// From 3 to 254.
        sides: u32,
    },
    /// A solid for each step, standing on the box's floor. They rise towards -Z.
    Stairs {
        /// From 1 to 256.
        steps: u32,
    },
    /// Half a ring that spans the longer of X and Z. It stands on two legs if the box is more than half as tall as that.
    Arch {
        /// The solids in the curve, from 2 to 256.
        sides: u32,
        /// Of the ring and the legs.
        thickness: f64,
    },
}

impl BrushShape {
    /// A cylinder that looks round from a few metres away.
    pub const CYLINDER: BrushShape = BrushShape::Cylinder { sides: 16 };

    /// Stairs of this height whose steps are at most 0.2 m high, as far as the limit on steps allows.
    pub fn stairs_for(height: f64) -> BrushShape {
        let steps = (height.abs() / 0.2 - 1e-4).ceil() as u32;
        BrushShape::Stairs { steps: steps.clamp(1, MAX_PIECES) }
    }

    /// An arch in proportion to a box of this size.
    pub fn arch_for(size: DVec3) -> BrushShape {
        let size = size.abs();
        BrushShape::Arch { sides: 8, thickness: (size.x.max(size.z) / 8.0).min(size.y / 4.0) }
    }

    /// Solids that don't overlap, and together touch every side of the box between two opposite corners.
    pub fn solids<M: Clone>(self, min: DVec3, max: DVec3, material: M) -> Result<Vec<Solid<M>>, BrushError> {
        // Any shape is refused if its box would be.
        let whole = Solid::cuboid(min, max, material.clone())?;
        let (min, max) = (min.min(max), min.max(max));
        match self {
            BrushShape::Box => Ok(vec![whole]),
            BrushShape::Wedge => Ok(vec![wedge(whole, min, max)?]),
            BrushShape::Cylinder { sides } => Ok(vec![cylinder(sides, min, max, material)?]),
            BrushShape::Stairs { steps } => stairs(steps, min, max, material),
            BrushShape::Arch { sides, thickness } => arch(sides, thickness, min, max, material),
        }
    }
}

impl<M: Clone> Solid<M> {
    /// The box between two opposite corners. Its faces 0 to 5 point to -X, +X, -Y, +Y, -Z and +Z.
    pub fn cuboid(min: DVec3, max: DVec3, material: M) -> Result<Solid<M>, BrushError> {
        if !min.is_finite() || !max.is_finite() {
            return Err(BrushError::NotFinite);
        }
        let (min, max) = (min.min(max), min.max(max));
        let planes = DVec3::AXES.into_iter().flat_map(|axis| [Plane::through(min, -axis), Plane::through(max, axis)]);
        Solid::numbered(planes, material)
    }

    /// What a flat, convex `polygon` sweeps as it moves by `along`. It may run either way round.
    /// Face 0 is the polygon, 1 is the far end, and the sides follow in order.
    pub fn prism(polygon: &[DVec3], along: DVec3, material: M) -> Result<Solid<M>, BrushError> {
        if polygon.len() + 2 > MAX_FACES {
            return Err(BrushError::TooManyFaces);
        }
        if !along.is_finite() || !polygon.iter().all(|corner| corner.is_finite()) {
            return Err(BrushError::NotFinite);
        }
        let &first = polygon.first().ok_or(BrushError::Empty)?;
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let area: DVec3 = edges.clone().map(|(&from, &to)| (from - first).cross(to - first)).sum();
        if area.dot(along) == 0.0 {
            return Err(BrushError::Empty);
        }
        let winding = area.dot(along).signum();

        let ends = [Plane::through(first, -winding * area), Plane::through(first + along, winding * area)];
        let long_edges = edges.filter(|&(&from, &to)| from.distance(to) > TOLERANCE);
        let sides: Vec<Plane> =
            long_edges.map(|(&from, &to)| Plane::through(from, winding * (to - from).cross(along))).collect();

        let (below, above) = ends[0].span_of(polygon);
        if above - below > TOLERANCE || sides.iter().any(|side| side.span_of(polygon).1 > TOLERANCE) {
            return Err(BrushError::NotConvex);
        }
        Solid::numbered(ends.into_iter().chain(sides), material)
    }

    fn numbered(planes: impl Iterator<Item = Plane>, material: M) -> Result<Solid<M>, BrushError> {
        Solid::new(planes.zip(0..).map(|(plane, id)| Face::new(FaceId(id), plane, material.clone())))
    }
}

fn check_count(count: u32, what: &'static str, least: u32, most: u32) -> Result<(), BrushError> {
    if (least..=most).contains(&count) { Ok(()) } else { Err(BrushError::BadCount { what, least, most }) }
}

/// The box with its top tipped down to meet the floor at +Z.
fn wedge<M>(whole: Solid<M>, min: DVec3, max: DVec3) -> Result<Solid<M>, BrushError> {
    let size = max - min;
    let mut faces = whole.into_faces();
    faces[3].plane = Plane::through(min.with_y(max.y), dvec3(0.0, size.z, size.y));
    faces.remove(5);
    Solid::new(faces)
}

fn cylinder<M: Clone>(sides: u32, min: DVec3, max: DVec3, material: M) -> Result<Solid<M>, BrushError> {
    check_count(sides, "sides", 3, MAX_FACES as u32 - 2)?;
    // Half a step round, flat sides touch the box rather than corners, so walls can meet them.
    let circle = (0..sides).map(|side| DVec2::from_angle(TAU * (f64::from(side) + 0.5) / f64::from(sides)));
    let outline = stretched(circle.collect(), min.xz(), max.xz());
    let base: Vec<DVec3> = outline.iter().map(|corner| dvec3(corner.x, min.y, corner.y)).collect();
    Solid::prism(&base, DVec3::Y * (max.y - min.y), material)
}

fn stairs<M: Clone>(steps: u32, min: DVec3, max: DVec3, material: M) -> Result<Vec<Solid<M>>, BrushError> {
    check_count(steps, "steps", 1, MAX_PIECES)?;
    let nose = |step: u32| {
        let share = f64::from(step) / f64::from(steps);
        // Whole nanometres keep a step of 0.2 m from being saved as 0.20000000000000004.
        (min.with_z(max.z).lerp(max.with_z(min.z), share) * 1e9).round() / 1e9
    };
    let step = |step| Solid::cuboid(min.with_z(nose(step).z), nose(step + 1).with_x(max.x), material.clone());
    (0..steps).map(step).collect()
}

fn arch<M: Clone>(
    sides: u32,
    thickness: f64,
    min: DVec3,
    max: DVec3,
    material: M,
) -> Result<Vec<Solid<M>>, BrushError> {
    check_count(sides, "sides", 2, MAX_PIECES)?;
    if !thickness.is_finite() {
        return Err(BrushError::NotFinite);
    }
    if thickness < MIN_THICKNESS {
        return Err(BrushError::Sliver);
    }
    // The arch is drawn flat, as seen by one who walks through it.
    let size = max - min;
    let (across, through) = if size.x >= size.z { (DVec3::X, DVec3::Z) } else { (DVec3::Z, DVec3::X) };
    let (width, height) = (size.dot(across), size.y);
    let solid_of = |outline: [DVec2; 4]| {
        let corners = outline.map(|corner| min + across * corner.x + DVec3::Y * corner.y);
        Solid::prism(&corners, through * size, material.clone())
    };

    // Legs too short to be more than slivers are left out, and the curve is taller by that.
    let legs = if height - width / 2.0 < 10.0 * MIN_THICKNESS { 0.0 } else { height - width / 2.0 };
    if thickness > (width / 2.0).min(height - legs) - MIN_THICKNESS {
        return Err(BrushError::TooThick);
    }
    let curve = |inset: f64| {
        let half_circle = (0..=sides).map(|side| DVec2::from_angle(PI * f64::from(side) / f64::from(sides)));
        stretched(half_circle.collect(), dvec2(inset, legs), dvec2(width - inset, height - inset))
    };
    let (outer, inner) = (curve(0.0), curve(thickness));

    let mut outlines: Vec<[DVec2; 4]> =
        (0..sides as usize).map(|side| [outer[side], outer[side + 1], inner[side + 1], inner[side]]).collect();
    if legs > 0.0 {
        for end in [0, sides as usize] {
            outlines.push([outer[end], inner[end], inner[end].with_y(0.0), outer[end].with_y(0.0)]);
        }
    }
    outlines.into_iter().map(solid_of).collect()
}

/// The points moved and stretched so that they just fill a rectangle.
fn stretched(points: Vec<DVec2>, min: DVec2, max: DVec2) -> Vec<DVec2> {
    let least = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
    let most = points.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
    points.into_iter().map(|point| min + (point - least) / (most - least) * (max - min)).collect()
}
