//! Cutting: clip, subtract and hollow. A cut only adds planes, so the faces that were there don't move at all.

use crate::solid::most_like;
use crate::{BrushError, Face, FaceId, MIN_THICKNESS, Plane, Polygon, Solid};

/// A cut less deep than this is taken to be flush with the surface, and cuts nothing. It is well over what `f32`
/// transforms lose across a level, so a door that was drawn on the floor leaves no sill.
const FLUSH: f64 = 1e-4;

/// Which pieces are cut off first. They reach right across, and the later ones fit between them.
#[derive(Clone, Copy)]
enum First {
    Sides,
    TopAndBottom,
}

impl<M: Clone> Solid<M> {
    /// The part behind `plane`, or `None` if there is none. The new face looks like the one most parallel to it.
    ///
    /// For the part in front, give [`Plane::flipped`].
    pub fn clip(&self, plane: Plane) -> Result<Option<Solid<M>>, BrushError> {
        let plane = plane.checked()?;
        let (lowest, highest) = plane.span_of(self.vertices());
        if highest <= FLUSH {
            return Ok(Some(self.clone()));
        }
        if lowest >= -FLUSH {
            return Ok(None);
        }
        Solid::new(self.faces_with(plane, most_like(self.faces().iter(), plane.normal))).map(Some)
    }

    /// Pieces that fill what is outside `cutter`, and don't overlap. New faces look like the cutter's.
    ///
    /// It is `None` if the two don't overlap, and there are no pieces if the cutter holds the whole solid.
    pub fn subtract(&self, cutter: &Solid<M>) -> Result<Option<Vec<Solid<M>>>, BrushError> {
        self.carve(cutter, First::Sides)
    }

    /// Walls of `thickness` inside the solid's surface, one for each face that the room within has. They don't overlap.
    pub fn hollow(&self, thickness: f64) -> Result<Vec<Solid<M>>, BrushError> {
        if thickness < MIN_THICKNESS {
            return Err(BrushError::Sliver);
        }
        let inner = self.faces().iter().map(|face| Face { plane: face.plane.advanced(-thickness), ..face.clone() });
        let room = Solid::new(inner).map_err(|error| match error {
            BrushError::Empty | BrushError::Sliver => BrushError::TooThick,
            other => other,
        })?;
        self.carve(&room, First::TopAndBottom)?.ok_or(BrushError::TooThick)
    }

    /// Cuts a piece off along one face of the cutter after another, until only the overlap is left.
    fn carve(&self, cutter: &Solid<M>, first: First) -> Result<Option<Vec<Solid<M>>>, BrushError> {
        let Some(mut blades) = self.blades_of(cutter)? else { return Ok(None) };
        blades.sort_by_key(|blade| {
            let normal = blade.plane.normal.abs();
            let is_slanted = normal.max_element() < 1.0 - 1e-9;
            let is_level = normal.y > normal.x.max(normal.z);
            match first {
                // Square cuts go first, so that slanted ones stay near the hole.
                First::Sides => (is_slanted, is_level),
                First::TopAndBottom => (!is_level, is_slanted),
            }
        });

        let mut pieces = Vec::new();
        let mut rest = self.clone();
        loop {
            blades.retain(|blade| blade.plane.span_of(rest.vertices()).1 > FLUSH);
            if blades.is_empty() {
                return Ok(Some(pieces));
            }
            let (index, piece) = rest.first_sound_piece(&blades)?;
            let blade = blades.remove(index);
            pieces.push(piece);
            rest = Solid::no_thinner_than(FLUSH, rest.faces_with(blade.plane, &blade))?;
        }
    }

    /// The faces of `cutter` that bound its overlap with this solid, or `None` if there is no overlap. Cutting along any
    /// other would only make more pieces.
    fn blades_of(&self, cutter: &Solid<M>) -> Result<Option<Vec<Face<M>>>, BrushError> {
        let is_before_a_face =
            |a: &Solid<M>, b: &Solid<M>| b.faces().iter().any(|face| face.plane.span_of(a.vertices()).0 >= -FLUSH);
        if is_before_a_face(self, cutter) || is_before_a_face(cutter, self) {
            return Ok(None);
        }

        // The two may use the same ids, so the overlap's faces are numbered by their place here.
        let both: Vec<&Face<M>> = self.faces().iter().chain(cutter.faces()).collect();
        let numbered = both.iter().zip(0..).map(|(face, index)| Face::new(FaceId(index), face.plane, ()));
        let overlap = match Solid::no_thinner_than(FLUSH, numbered.collect()) {
            Err(BrushError::Empty | BrushError::Sliver) => return Ok(None),
            overlap => overlap?,
        };
        let is_flush = |side: &Polygon<'_, ()>, own: &Face<M>| {
            own.plane.normal.dot(side.face.plane.normal) > 0.999 && side.lies_in(own.plane, FLUSH)
        };
        let within = overlap.polygons().filter(|side| !self.faces().iter().any(|own| is_flush(side, own)));
        Ok(Some(within.map(|side| both[side.face.id.0 as usize].clone()).collect()))
    }

    /// The first blade that cuts off no sliver, with the piece. A blade that would may find nothing left to cut later.
    fn first_sound_piece(&self, blades: &[Face<M>]) -> Result<(usize, Solid<M>), BrushError> {
        for (index, blade) in blades.iter().enumerate() {
            match Solid::new(self.faces_with(blade.plane.flipped(), blade)) {
                Err(BrushError::Sliver) => {}
                piece => return Ok((index, piece?)),
            }
        }
        Err(BrushError::Sliver)
    }

    /// Its faces and a new one in `plane`, which looks like `model`.
    fn faces_with(&self, plane: Plane, model: &Face<M>) -> Vec<Face<M>> {
        let id = FaceId::fresh(plane, |id| self.index_of(id).is_ok());
        self.faces().iter().cloned().chain([model.lookalike(id, plane)]).collect()
    }
}
