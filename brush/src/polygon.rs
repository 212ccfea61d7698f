//! A face together with its outline.

use glam::{DAffine3, DVec2, DVec3};

use crate::Face;

/// One face of a [`Solid`](crate::Solid), with its corners. They run anticlockwise, seen from outside.
#[derive(Debug)]
pub struct Polygon<'a, M> {
    pub(crate) face: &'a Face<M>,
    pub(crate) indices: &'a [usize],
    pub(crate) vertices: &'a [DVec3],
}

impl<M> Clone for Polygon<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Polygon<'_, M> {}

impl<'a, M> Polygon<'a, M> {
    /// Its id, plane, material and mapping. The plane's normal is that of every corner.
    pub fn face(&self) -> &'a Face<M> {
        self.face
    }

    /// Its corners, as indices of the solid's vertices.
    pub fn indices(&self) -> &'a [usize] {
        self.indices
    }

    /// Where its corners are.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'a, M> {
        let vertices = self.vertices;
        self.indices.iter().map(move |&index| vertices[index])
    }

    /// Triangles that cover it, as indices of its corners.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [usize; 3]> + use<M> {
        (2..self.indices.len()).map(|last| [0, last - 1, last])
    }

    /// In square metres.
    pub fn area(&self) -> f64 {
        self.triangle_corners().map(|triangle| self.area_of(triangle)).sum()
    }

    /// The centre of its area.
    pub fn center(&self) -> DVec3 {
        // Measured from a corner, so that a small face far from the origin loses no digits.
        let origin = self.vertices[self.indices[0]];
        let mut moment = DVec3::ZERO;
        for [a, b, c] in self.triangle_corners() {
            moment += ((b - origin) + (c - origin)) * self.area_of([a, b, c]);
        }
        origin + moment / (3.0 * self.area())
    }

    /// Where each corner is in the picture, if the mapping is in the world's space and the solid stands there as given.
    /// Whole repeats are taken off, so that the numbers are small enough for an `f32` anywhere in the world.
    pub fn uvs(&self, world_from_solid: DAffine3) -> Vec<DVec2> {
        let for_normals = world_from_solid.matrix3.inverse().transpose();
        let normal = (for_normals * self.face.plane.normal).normalize_or(self.face.plane.normal);
        let in_world = self.corners().map(|corner| world_from_solid.transform_point3(corner));
        let mut uvs: Vec<DVec2> = in_world.map(|corner| self.face.mapping.uv(corner, normal)).collect();
        let repeats = uvs.iter().copied().fold(DVec2::INFINITY, DVec2::min).floor();
        for uv in &mut uvs {
            *uv -= repeats;
        }
        uvs
    }

    pub(crate) fn triangle_corners(&self) -> impl Iterator<Item = [DVec3; 3]> + use<'a, M> {
        let (vertices, indices) = (self.vertices, self.indices);
        self.triangles().map(move |triangle| triangle.map(|corner| vertices[indices[corner]]))
    }

    fn area_of(&self, [a, b, c]: [DVec3; 3]) -> f64 {
        (b - a).cross(c - a).dot(self.face.plane.normal) / 2.0
    }
}
