//! The solid: how it is made from faces, and what can be asked of it.

use glam::DVec3;

use crate::polytope::Polytope;
use crate::{BrushError, Face, FaceId, MAX_FACES, MAX_REACH, MIN_THICKNESS, Plane, Polygon, TOLERANCE};

/// A closed, convex solid, at least [`MIN_THICKNESS`] thick. `M` is whatever you use for a material.
///
/// Operations leave it as it is, and return new solids.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid<M> {
    /// Sorted by id, so the order in which they were given has no effect.
    faces: Vec<Face<M>>,
    /// It has a loop for each face.
    surface: Polytope,
}

impl<M> Solid<M> {
    /// The solid behind all of `faces`, which may come in any order. Those that bound nothing are dropped.
    pub fn new(faces: impl IntoIterator<Item = Face<M>>) -> Result<Solid<M>, BrushError> {
        // Two solids' planes may be given, to get what they share.
        let faces: Vec<Face<M>> = faces.into_iter().take(2 * MAX_FACES + 1).collect();
        if faces.len() > 2 * MAX_FACES {
            return Err(BrushError::TooManyFaces);
        }
        let solid = Solid::no_thinner_than(MIN_THICKNESS, faces)?;
        if solid.faces.len() > MAX_FACES {
            return Err(BrushError::TooManyFaces);
        }
        Ok(solid)
    }

    /// As `new`, with looser limits, for solids that an operation only works with.
    pub(crate) fn no_thinner_than(thickness: f64, mut faces: Vec<Face<M>>) -> Result<Solid<M>, BrushError> {
        faces.sort_unstable_by_key(|face| face.id);
        if let Some(pair) = faces.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(BrushError::RepeatedFace(pair[0].id));
        }
        for face in &mut faces {
            face.plane = face.plane.checked()?;
            face.mapping.check()?;
        }

        // Whenever a face is dropped, start again. Then the faces that are left give this very solid once more.
        loop {
            let surface = Polytope::behind(faces.iter().map(|face| face.plane))?;
            if surface.loops.len() < faces.len() {
                let mut is_used = (0..faces.len()).map(|index| surface.loops.iter().any(|used| used.plane == index));
                faces.retain(|_| is_used.next() == Some(true));
                continue;
            }
            let mut solid = Solid { faces, surface };
            solid.surface.weld();
            solid.check_size(thickness)?;
            match solid.needless_face() {
                Some(index) => {
                    faces = solid.faces;
                    faces.remove(index);
                }
                None if solid.surface.is_sphere() => return Ok(solid),
                None => return Err(BrushError::Degenerate),
            }
        }
    }

    fn check_size(&self, thickness: f64) -> Result<(), BrushError> {
        if self.vertices().iter().any(|vertex| vertex.abs().max_element() > MAX_REACH) {
            return Err(BrushError::Open);
        }
        let depth_behind = |face: &Face<M>| -face.plane.span_of(self.vertices()).0;
        if self.faces.iter().any(|face| depth_behind(face) < thickness - TOLERANCE) {
            return Err(BrushError::Sliver);
        }
        Ok(())
    }

    /// The smallest face that lies wholly in another's plane. It is a hair wide, or all but coplanar with its neighbour.
    fn needless_face(&self) -> Option<usize> {
        let is_needless = |polygon: &Polygon<'_, M>| {
            let mut others = self.faces.iter().filter(|other| other.id != polygon.face.id);
            polygon.indices.len() < 3 || others.any(|other| polygon.lies_in(other.plane, TOLERANCE))
        };
        let needless = self.polygons().enumerate().filter(|(_, polygon)| is_needless(polygon));
        needless.min_by(|(_, a), (_, b)| a.area().total_cmp(&b.area())).map(|(index, _)| index)
    }

    /// Its faces, in the order of their ids. They are all that needs to be stored.
    pub fn faces(&self) -> &[Face<M>] {
        &self.faces
    }

    /// Its faces, to change and give to [`Solid::new`].
    pub fn into_faces(self) -> Vec<Face<M>> {
        self.faces
    }

    /// The same solid with other materials.
    pub fn map_materials<N>(self, mut convert: impl FnMut(M) -> N) -> Solid<N> {
        let convert_face =
            |Face { id, plane, material, mapping }| Face { id, plane, material: convert(material), mapping };
        Solid { faces: self.faces.into_iter().map(convert_face).collect(), surface: self.surface }
    }

    /// Its faces with their outlines, in the order of [`Solid::faces`].
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = Polygon<'_, M>> {
        (0..self.faces.len()).map(|index| self.polygon_at(index))
    }

    /// One face with its outline.
    pub fn polygon(&self, id: FaceId) -> Result<Polygon<'_, M>, BrushError> {
        Ok(self.polygon_at(self.index_of(id)?))
    }

    pub(crate) fn index_of(&self, id: FaceId) -> Result<usize, BrushError> {
        self.faces.binary_search_by_key(&id, |face| face.id).map_err(|_| BrushError::NoSuchFace(id))
    }

    fn polygon_at(&self, index: usize) -> Polygon<'_, M> {
        let indices = self.surface.corners_of(&self.surface.loops[index]);
        Polygon { face: &self.faces[index], indices, vertices: self.vertices() }
    }

    /// Its corners. Their order is the same for equal solids, but does not last through an operation.
    pub fn vertices(&self) -> &[DVec3] {
        &self.surface.vertices
    }

    /// Each edge once, as indices of [`Solid::vertices`].
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.surface.half_edges().filter(|[from, to]| from < to)
    }

    /// In cubic metres.
    pub fn volume(&self) -> f64 {
        self.tetrahedra().map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0
    }

    /// The centre of its mass.
    pub fn center(&self) -> DVec3 {
        let moment: DVec3 = self.tetrahedra().map(|[a, b, c]| (a + b + c) * a.dot(b.cross(c))).sum();
        self.vertices()[0] + moment / (24.0 * self.volume())
    }

    /// Tetrahedra that fill it, each as its three edges from the first vertex.
    fn tetrahedra(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let apex = self.vertices()[0];
        let triangles = self.polygons().flat_map(|polygon| polygon.triangle_corners());
        triangles.map(move |triangle| triangle.map(|corner| corner - apex))
    }

    /// The least and the greatest corner of the box around it.
    pub fn bounds(&self) -> [DVec3; 2] {
        bounds_of(self.vertices())
    }

    /// Whether `point` is inside it or on its surface.
    pub fn contains(&self, point: DVec3) -> bool {
        self.faces.iter().all(|face| face.plane.height_of(point) <= TOLERANCE)
    }

    /// Where a ray enters it, in lengths of `direction`, and through which face. One that starts inside enters nowhere.
    pub fn ray_hit(&self, origin: DVec3, direction: DVec3) -> Option<(f64, FaceId)> {
        let mut entry: Option<(f64, FaceId)> = None;
        let mut exit = f64::INFINITY;
        for face in &self.faces {
            let height = face.plane.height_of(origin);
            let climb = face.plane.normal.dot(direction);
            let crossing = -height / climb;
            if climb > 0.0 {
                exit = exit.min(crossing);
            } else if climb < 0.0 && entry.is_none_or(|(latest, _)| crossing > latest) {
                entry = Some((crossing, face.id));
            } else if climb == 0.0 && height > 0.0 {
                return None;
            }
        }
        entry.filter(|(along, _)| (0.0..=exit).contains(along))
    }
}

impl<M> Polygon<'_, M> {
    /// Whether every corner is within `tolerance` of `plane`.
    pub(crate) fn lies_in(&self, plane: Plane, tolerance: f64) -> bool {
        self.corners().all(|corner| plane.height_of(corner).abs() <= tolerance)
    }
}

pub(crate) fn bounds_of(points: &[DVec3]) -> [DVec3; 2] {
    points.iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], &point| [min.min(point), max.max(point)])
}

/// The face that points most nearly along `normal`.
pub(crate) fn most_like<'a, M>(faces: impl Iterator<Item = &'a Face<M>>, normal: DVec3) -> &'a Face<M> {
    let likeness = |face: &Face<M>| face.plane.normal.dot(normal);
    faces.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).expect("a solid has faces")
}
