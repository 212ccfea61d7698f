//! Turns a collider's fingerprint into a shape for rapier, whose bodies have no scale.
//!
//! A shape that is made from meshes is shared by all props with those meshes and that scale. It can take seconds to
//! make, so an editor may have it put off, and made on another thread.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use glam::Vec3;
use maquette_runtime::WorldPose;
use maquette_scene::components::Shape;
use maquette_scene::file::Progress;
use rapier3d::prelude::{Pose, SharedShape, TriMeshFlags};

use crate::Physics;
use crate::geometry::{MAX_METRES, MeshPart, ROUNDING, ShapeFingerprint, size_of_matrix, to_rapier};
use crate::hull::convex_hull;

const MIN_METRES: f32 = 1e-5;
/// Unused shapes are kept until they may have this many vertices, or as many as those in use.
const SPARE_VERTICES: usize = 1_000_000;

/// Why a collider has no shape.
pub(crate) enum Unbuilt {
    /// With the rest of a sentence that starts with "its collider".
    Faulty(&'static str),
    Deferred(Arc<MeshShape>),
}

/// A hull or a set of triangles, which is made by whichever thread asks first.
pub(crate) struct MeshShape {
    is_hull: bool,
    parts: Vec<MeshPart>,
    made: OnceLock<Result<SharedShape, &'static str>>,
}

impl MeshShape {
    /// A measure of the time that it takes to make, and of its memory.
    fn vertices(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.positions.len()).sum()
    }

    fn is_made(&self) -> bool {
        self.made.get().is_some()
    }

    fn is_in_use(&self) -> bool {
        matches!(self.made.get(), Some(Ok(shape)) if Arc::strong_count(&shape.0) > 1)
    }

    fn make(&self) -> Result<SharedShape, &'static str> {
        let make = || {
            let points: Vec<Vec3> = self.parts.iter().flat_map(MeshPart::points).collect();
            if points.is_empty() {
                return Err("has no mesh to take its shape from");
            }
            if !points.iter().all(|point| point.abs().cmplt(Vec3::splat(MAX_METRES)).all()) {
                return Err("is larger than 1,000 km");
            }
            let shape = if self.is_hull { convex_hull(&points) } else { triangles(&self.parts) };
            shape.ok_or("has a size of zero")
        };
        self.made.get_or_init(make).clone()
    }
}

/// Whether it is a hull, and the address of each part's mesh with its rounded matrix. The shape holds those meshes, so
/// no other can get their addresses, and a mesh that is reloaded has a new one.
type ShapeKey = (bool, Vec<(usize, i32, [i32; 12])>);

#[derive(Default)]
pub(crate) struct Shapes {
    known: HashMap<ShapeKey, Arc<MeshShape>>,
    known_vertices: usize,
    /// How many of those were left by the last clearing out.
    kept_vertices: usize,
    /// How many more vertices may be made into shapes in this tick; `None` for any number.
    pub allowance: Option<usize>,
}

impl Shapes {
    /// The shape and its pose in the fingerprint's frame.
    pub fn build(&mut self, fingerprint: &ShapeFingerprint) -> Result<(SharedShape, Pose), Unbuilt> {
        let axes = fingerprint.frame_from_shape.matrix3;
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let sized = |size: Vec3| match size {
            _ if !size.is_finite() || size.max_element() > MAX_METRES => {
                Err(Unbuilt::Faulty("is larger than 1,000 km"))
            }
            _ if size.min_element() < MIN_METRES => Err(Unbuilt::Faulty("has a size of zero")),
            _ => Ok(size),
        };
        sized(Vec3::from(fingerprint.frame_from_shape.translation).abs() + 1.0)?;
        let shape = match fingerprint.shape {
            Shape::Box { half_extents } => {
                sized(half_extents * scale).map(|half| SharedShape::cuboid(half.x, half.y, half.z))?
            }
            Shape::Sphere { radius } => SharedShape::ball(sized(Vec3::splat(radius * scale.max_element()))?.x),
            Shape::Capsule { radius, half_height } => {
                // Stretching can't flatten the caps, so the whole length is what follows the scale.
                let (half_length, radius) = ((half_height + radius) * scale.y, radius * scale.x.max(scale.z));
                sized(Vec3::new(radius, half_length, radius))?;
                SharedShape::capsule_y((half_length - radius).max(0.0), radius)
            }
            _ => return Ok((self.of_meshes(fingerprint)?, Pose::IDENTITY)),
        };
        Ok((shape, to_rapier(WorldPose::of_matrix(fingerprint.frame_from_shape))))
    }

    fn of_meshes(&mut self, fingerprint: &ShapeFingerprint) -> Result<SharedShape, Unbuilt> {
        let is_hull = matches!(fingerprint.shape, Shape::Hull { .. });
        let parts = fingerprint.parts_in_frame();
        let rounded = |part: &MeshPart| {
            let exponent = (size_of_matrix(part.entity_from_mesh) * ROUNDING).log2().floor();
            let matrix = part.entity_from_mesh.to_cols_array().map(|x| (x / exponent.exp2()).round() as i32);
            (Arc::as_ptr(&part.mesh).addr(), exponent as i32, matrix)
        };
        let key = (is_hull, parts.iter().map(rounded).collect());
        let shape = self.known.entry(key).or_insert_with(|| {
            let shape = MeshShape { is_hull, parts, made: OnceLock::new() };
            self.known_vertices += shape.vertices();
            Arc::new(shape)
        });
        if let Some(allowance) = self.allowance.as_mut().filter(|_| !shape.is_made()) {
            match allowance.checked_sub(shape.vertices()) {
                Some(left) => *allowance = left,
                None => return Err(Unbuilt::Deferred(Arc::clone(shape))),
            }
        }
        shape.make().map_err(Unbuilt::Faulty)
    }

    /// Frees the shapes that nothing has or awaits, once there may be many.
    pub fn clear_out(&mut self) {
        if self.known_vertices > 2 * self.kept_vertices + SPARE_VERTICES {
            self.known.retain(|_, shape| shape.is_in_use() || Arc::strong_count(shape) > 1);
            self.known_vertices = self.known.values().map(|shape| shape.vertices()).sum();
            self.kept_vertices = self.known_vertices;
        }
    }
}

/// Shapes that a [`Physics`] has put off, for another thread to make.
#[doc(hidden)]
pub struct DeferredShapes(Vec<Arc<MeshShape>>);

impl DeferredShapes {
    /// Makes them, or as many as it has when it is cancelled. The system's next tick gives them to their colliders.
    pub fn make(&self, progress: &Progress) {
        let total: usize = self.0.iter().map(|shape| shape.vertices()).sum();
        let mut done = 0;
        for shape in &self.0 {
            if progress.is_cancelled() {
                return;
            }
            // A fault is kept with the shape, and reported by each collider that asks for it.
            _ = shape.make();
            done += shape.vertices();
            progress.set_fraction(done as f32 / total as f32);
        }
    }
}

impl Physics {
    /// Has a tick that does not step make shapes of only so many vertices. The other colliders wait for
    /// [`deferred_shapes`](Self::deferred_shapes), or for a step.
    #[doc(hidden)]
    pub fn limit_shapes_per_tick(&mut self, vertices: Option<usize>) {
        self.shape_limit = vertices;
    }

    /// The shapes that colliders are waiting for, if any are.
    #[doc(hidden)]
    pub fn deferred_shapes(&self) -> Option<DeferredShapes> {
        let mut listed = HashSet::default();
        let unmade = self.awaited_shapes.values().filter(|shape| !shape.is_made() && listed.insert(Arc::as_ptr(shape)));
        let unmade: Vec<_> = unmade.cloned().collect();
        (!unmade.is_empty()).then_some(DeferredShapes(unmade))
    }

    /// Takes the shapes of a system that this one replaces, so as not to make them again.
    #[doc(hidden)]
    pub fn take_shapes_from(&mut self, earlier: &mut Self) {
        self.shapes = std::mem::take(&mut earlier.shapes);
    }

    /// Sets this tick's allowance, and queues the colliders that need wait no longer.
    pub(crate) fn resume_shapes(&mut self, is_stepping: bool) {
        self.shapes.allowance = self.shape_limit.filter(|_| !is_stepping);
        let must_make_all = self.shapes.allowance.is_none();
        self.awaited_shapes.retain(|id, shape| {
            let is_due = must_make_all || shape.is_made();
            if is_due {
                self.tracker.queue.push(id.slot());
            }
            !is_due
        });
    }
}

fn triangles(parts: &[MeshPart]) -> Option<SharedShape> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for MeshPart { mesh, entity_from_mesh, .. } in parts {
        let first = vertices.len() as u32;
        vertices.extend(mesh.positions.iter().map(|&position| entity_from_mesh.transform_point3(position)));
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            (b - a).cross(c - a).length() > MIN_METRES * MIN_METRES
        };
        indices.extend(mesh.triangles().map(|corners| corners.map(|corner| first + corner)).filter(has_area));
    }
    // Or things that slide over a flat floor would catch on the edges between its triangles.
    SharedShape::trimesh_with_flags(vertices, indices, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
}
