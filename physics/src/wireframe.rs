//! The outlines of the shapes that are really simulated, scale and all.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use maquette_scene::EntityId;
use rapier3d::prelude::TypedShape;

use crate::Physics;

/// The segments in half a circle.
const HALF_CIRCLE: usize = 12;
/// A mesh shows no more than this many of its triangles, evenly picked.
const MAX_TRIANGLES: usize = 1000;

impl Physics {
    /// Calls `line` with the world points of each line in the outline of the entity's own collider, if it has one.
    pub fn wireframe(&self, id: EntityId, line: impl FnMut(&[Vec3])) {
        self.sparse_wireframe(id, MAX_TRIANGLES, line);
    }

    /// How many colliders have a wireframe.
    #[doc(hidden)]
    pub fn collider_count(&self) -> usize {
        self.world.colliders.len()
    }

    /// Like [`wireframe`](Self::wireframe), with at most so many of the faces of a hull or a mesh.
    #[doc(hidden)]
    pub fn sparse_wireframe(&self, id: EntityId, max_faces: usize, mut line: impl FnMut(&[Vec3])) {
        let Some(piece) = self.tracker.piece(id) else { return };
        let collider = &self.world.colliders[piece.handle];
        let stride = |faces: usize| faces.div_ceil(max_faces.clamp(1, MAX_TRIANGLES)).max(1);
        let mut world_points = Vec::new();
        let mut line = |points: &mut dyn Iterator<Item = Vec3>| {
            world_points.clear();
            world_points.extend(points.map(|point| collider.position().transform_point(point)));
            line(&world_points);
        };
        match collider.shape().as_typed_shape() {
            TypedShape::Cuboid(cuboid) => cuboid_lines(cuboid.half_extents, &mut line),
            TypedShape::Ball(ball) => capsule_lines(ball.radius, 0.0, &mut line),
            TypedShape::Capsule(capsule) => capsule_lines(capsule.radius, capsule.half_height(), &mut line),
            TypedShape::ConvexPolyhedron(hull) => {
                for face in hull.faces().iter().step_by(stride(hull.faces().len())) {
                    let corners = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
                    let corners = &corners[..face.num_vertices_or_edges as usize];
                    line(&mut corners.iter().chain(corners.first()).map(|&corner| hull.points()[corner as usize]));
                }
            }
            TypedShape::TriMesh(mesh) => {
                for &[a, b, c] in mesh.indices().iter().step_by(stride(mesh.indices().len())) {
                    line(&mut [a, b, c, a].into_iter().map(|corner| mesh.vertices()[corner as usize]));
                }
            }
            _ => {}
        }
    }
}

fn cuboid_lines(half: Vec3, line: &mut impl FnMut(&mut dyn Iterator<Item = Vec3>)) {
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    for y in [-1.0, 1.0] {
        line(&mut corners.into_iter().map(|(x, z)| Vec3::new(x, y, z) * half));
    }
    for &(x, z) in &corners[..4] {
        line(&mut [-1.0, 1.0].into_iter().map(|y| Vec3::new(x, y, z) * half));
    }
}

fn capsule_lines(radius: f32, half_height: f32, line: &mut impl FnMut(&mut dyn Iterator<Item = Vec3>)) {
    let arc = |centre: Vec3, from: Vec3, towards: Vec3, angle: f32| {
        let segments = HALF_CIRCLE * (angle / PI).round() as usize;
        (0..=segments).map(move |index| {
            let (sin, cos) = (angle * index as f32 / segments as f32).sin_cos();
            centre + (from * cos + towards * sin) * radius
        })
    };
    let top = Vec3::Y * half_height;
    for side in [Vec3::X, Vec3::Z] {
        line(&mut arc(top, side, Vec3::Y, PI).chain(arc(-top, -side, Vec3::NEG_Y, PI)).chain([top + side * radius]));
    }
    for centre in [top, -top].into_iter().take(if half_height > 0.0 { 2 } else { 1 }) {
        line(&mut arc(centre, Vec3::X, Vec3::Z, TAU));
    }
}
