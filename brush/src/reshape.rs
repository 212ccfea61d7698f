//! Changing a solid's shape: transforms, moving faces and vertices, extruding and joining.

use glam::{DAffine3, DVec3};

use crate::hull::planes_around;
use crate::polytope::sides;
use crate::solid::most_like;
use crate::{BrushError, Face, FaceId, Plane, Solid, TOLERANCE};

impl<M: Clone> Solid<M> {
    /// The solid moved, turned, stretched or mirrored. With `lock_textures` the pictures go with it, and otherwise they
    /// stay where they are in space.
    pub fn transformed(&self, new_from_old: DAffine3, lock_textures: bool) -> Result<Solid<M>, BrushError> {
        if !new_from_old.is_finite() {
            return Err(BrushError::NotFinite);
        }
        let for_normals = new_from_old.matrix3.inverse().transpose();
        if !for_normals.is_finite() {
            return Err(BrushError::Empty);
        }
        Solid::new(self.faces().iter().map(|face| {
            let Plane { normal, distance } = face.plane;
            let plane = Plane::through(new_from_old.transform_point3(normal * distance), for_normals * normal);
            let moved = face.lookalike(face.id, plane);
            if lock_textures { moved.with_mapping(face.mapping.locked(normal, new_from_old)) } else { moved }
        }))
    }

    /// The solid with one face moved along its normal. The others stay in their planes, and may shrink away.
    pub fn move_face(&self, id: FaceId, distance: f64) -> Result<Solid<M>, BrushError> {
        let mut faces = self.faces().to_vec();
        let face = &mut faces[self.index_of(id)?];
        face.plane = face.plane.advanced(distance);
        let moved = Solid::new(faces)?;
        moved.index_of(id).map_err(|_| BrushError::FaceVanishes)?;
        Ok(moved)
    }

    /// A new solid that stands on a face and has its outline. With a negative `distance` it goes into this one.
    /// Its ends look like the face, and its sides like the faces that they continue.
    pub fn extrude(&self, id: FaceId, distance: f64) -> Result<Solid<M>, BrushError> {
        let polygon = self.polygon(id)?;
        let base = polygon.face();
        let normal = base.plane.normal;
        let top = base.plane.advanced(distance.max(0.0));
        let bottom = base.plane.advanced(distance.min(0.0)).flipped();

        let mut faces = vec![base.lookalike(FaceId(0), bottom), base.lookalike(FaceId(1), top)];
        for [from, to] in sides(polygon.indices()) {
            let shares_the_edge = |indices: &[usize]| indices.contains(&from) && indices.contains(&to);
            let mut others = self.polygons().filter(|other| other.face.id != id);
            let neighbor = others.find(|other| shares_the_edge(other.indices)).ok_or(BrushError::Degenerate)?.face;
            let [from, to] = [from, to].map(|end| self.vertices()[end]);
            // A side that carries straight on takes the very same plane, so that there is no seam.
            let is_square = neighbor.plane.normal.dot(normal).abs() < 1e-9;
            let plane = if is_square { neighbor.plane } else { Plane::through(from, (to - from).cross(normal)) };
            faces.push(neighbor.lookalike(FaceId(faces.len() as u32), plane));
        }
        Solid::new(faces)
    }

    /// The solid with some of its [vertices](Solid::vertices) moved. To move an edge, give both its ends.
    ///
    /// The result is the convex hull: a face that bends is split, faces that come into one plane become one, and a vertex
    /// that ends up inside is gone. A face's id stays with its biggest part.
    pub fn move_vertices(&self, vertices: &[usize], by: DVec3) -> Result<Solid<M>, BrushError> {
        let mut points = self.vertices().to_vec();
        for &index in vertices {
            points[index] = *self.vertices().get(index).ok_or(BrushError::NoSuchVertex(index))? + by;
        }
        let forebears = self.polygons().map(|polygon| Forebear {
            face: polygon.face,
            corners: polygon.indices.iter().map(|&index| points[index]).collect(),
            gives_id: true,
        });
        hull(&points, &forebears.collect::<Vec<_>>())
    }

    /// The least convex solid that holds all of `solids`. The faces of the first keep their ids.
    pub fn join(solids: &[Solid<M>]) -> Result<Solid<M>, BrushError> {
        let points: Vec<DVec3> = solids.iter().flat_map(Solid::vertices).copied().collect();
        let mut forebears = Vec::new();
        for (index, solid) in solids.iter().enumerate() {
            forebears.extend(solid.polygons().map(|polygon| Forebear {
                face: polygon.face,
                corners: polygon.corners().collect(),
                gives_id: index == 0,
            }));
        }
        hull(&points, &forebears)
    }
}

/// A face from before a hull was taken, which the hull's faces may take after.
struct Forebear<'a, M> {
    face: &'a Face<M>,
    /// Where its corners are now.
    corners: Vec<DVec3>,
    gives_id: bool,
}

impl<M> Forebear<'_, M> {
    /// How much of it lies in `plane`: the corners that do, and to break ties how nearly it pointed the same way.
    fn kinship(&self, plane: Plane) -> (usize, f64) {
        let shared = self.corners.iter().filter(|&&corner| plane.height_of(corner).abs() <= TOLERANCE).count();
        (shared.min(3), self.face.plane.normal.dot(plane.normal))
    }
}

/// The convex hull of `points`, with each face named and dressed after the forebear that it has most of.
fn hull<M: Clone>(points: &[DVec3], forebears: &[Forebear<'_, M>]) -> Result<Solid<M>, BrushError> {
    let known: Vec<Plane> = forebears.iter().map(|forebear| forebear.face.plane).collect();
    let planes = planes_around(points, &known)?;
    // Only planes that end up as faces may take an id.
    let shape = Solid::new(planes.into_iter().zip(0..).map(|(plane, index)| Face::new(FaceId(index), plane, ())))?;

    let mut ties = Vec::new();
    for (index, polygon) in shape.polygons().enumerate() {
        let area = polygon.area();
        for forebear in forebears {
            let (shared, likeness) = forebear.kinship(polygon.face.plane);
            if shared >= 2 {
                ties.push(Tie { index, forebear, strength: (shared, likeness * area) });
            }
        }
    }
    ties.sort_by(|a, b| b.strength.partial_cmp(&a.strength).expect("the numbers of a solid are finite"));

    // The strongest ties go first, and each id is given once.
    let mut faces: Vec<Option<Face<M>>> = vec![None; shape.faces().len()];
    let mut ids = Vec::new();
    for tie in &ties {
        let old = tie.forebear.face;
        let is_heir = tie.forebear.gives_id && tie.strength.0 == 3 && !ids.contains(&old.id);
        if is_heir && faces[tie.index].is_none() {
            faces[tie.index] = Some(old.lookalike(old.id, shape.faces()[tie.index].plane));
            ids.push(old.id);
        }
    }

    // The id of a face that has gone is not used again.
    ids.extend(forebears.iter().filter(|forebear| forebear.gives_id).map(|forebear| forebear.face.id));
    for (index, face) in faces.iter_mut().enumerate().filter(|(_, face)| face.is_none()) {
        let plane = shape.faces()[index].plane;
        let model = match ties.iter().find(|tie| tie.index == index) {
            Some(tie) => tie.forebear.face,
            None => most_like(forebears.iter().map(|forebear| forebear.face), plane.normal),
        };
        let id = FaceId::fresh(plane, |id| ids.contains(&id));
        ids.push(id);
        *face = Some(model.lookalike(id, plane));
    }
    Solid::new(faces.into_iter().flatten())
}

/// That a face of a hull holds an edge or more of a forebear.
struct Tie<'a, M> {
    /// Of the hull's face.
    index: usize,
    forebear: &'a Forebear<'a, M>,
    /// The corners shared, and then the face's area as seen along the forebear's normal.
    strength: (usize, f64),
}
