//! Operations on brushes.
//!
//! Each takes its brushes into world space, has `maquette_brush` do the geometry there, and stores the results under
//! whatever transforms the entities have. So none of them needs to know of parents, scales or mirrors.

mod create;
mod cutting;
mod pieces;
mod shaping;
mod standing;

use glam::{DAffine3, DVec3};
use maquette_assets::AssetId;
use maquette_scene::brush::{BrushShape, BrushSolid, FaceId, Plane};
use maquette_scene::{Anchor, Uuid};

pub use self::shaping::brush_size;
pub(crate) use self::shaping::paint_whole;
use crate::edit::Edit;
use crate::{HistoryError, Operation};

type Result<T = (), E = HistoryError> = std::result::Result<T, E>;

/// A face of an entity's brush.
pub type FaceOf = (Uuid, FaceId);

/// An [`Operation`] on brushes, in world space. Where it takes `entities`, it acts on all the brushes in and below them.
///
/// One that would leave a sliver or no solid is [refused](HistoryError::Brush). A brush that falls into pieces becomes
/// a group of them, or stays as the first of them if it is in a group already. Those that cut select what is left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BrushEdit {
    /// Fills a box with a shape: one brush, or a group of them if the shape is concave.
    Create {
        /// Its name.
        name: String,
        /// Where it goes in the forest.
        at: Anchor,
        /// The shape.
        shape: BrushShape,
        /// The box's least corner.
        min: DVec3,
        /// Its greatest.
        max: DVec3,
        /// The space that the box is in, such as that of a turned grid.
        world_from_shape: DAffine3,
        /// The material of every face.
        material: AssetId,
    },
    /// Moves each face along its normal.
    MoveFaces {
        /// The faces.
        faces: Vec<FaceOf>,
        /// How far outwards.
        distance: f64,
    },
    /// Makes a new brush on each face, and selects those.
    Extrude {
        /// The faces.
        faces: Vec<FaceOf>,
        /// How far each new brush reaches out from its face.
        distance: f64,
    },
    /// Moves vertices. An edge is moved by its two.
    MoveVertices {
        /// For each brush, indices into the vertices of its [solid in the world](maquette_scene::Scene::brush_in_world).
        vertices: Vec<(Uuid, Vec<usize>)>,
        /// How far.
        by: DVec3,
    },
    /// Changes how faces look.
    SetFaces {
        /// The faces.
        faces: Vec<FaceOf>,
        /// What changes.
        change: FaceChange,
    },
    /// Cuts along a plane.
    Clip {
        /// What is cut.
        entities: Vec<Uuid>,
        /// Its normal points to the front.
        plane: Plane,
        /// What stays.
        keep: ClipSide,
    },
    /// Takes away the room that other brushes fill, and deletes those.
    Subtract {
        /// What is cut.
        entities: Vec<Uuid>,
        /// What cuts.
        cutters: Vec<Uuid>,
    },
    /// Like [`Subtract`](Self::Subtract), with cutters that are not in the scene. It leaves the selection alone.
    Carve {
        /// What is cut.
        entities: Vec<Uuid>,
        /// What cuts. The new faces look like theirs.
        cutters: Vec<BrushSolid>,
    },
    /// Turns each brush into walls round an empty inside.
    Hollow {
        /// The brushes.
        entities: Vec<Uuid>,
        /// How far inwards the walls reach.
        thickness: f64,
    },
    /// Makes one brush of several: the least convex solid that holds them all.
    Join(Vec<Uuid>),
    /// Sets the texture lock, and leaves the textures where they now are.
    LockTextures {
        /// The brushes.
        entities: Vec<Uuid>,
        /// Whether their textures are to go along when they move.
        locked: bool,
    },
    /// Stretches a brush from its least corner, and not its textures.
    Resize {
        /// The brush.
        entity: Uuid,
        /// Its [size](brush_size) afterwards.
        size: DVec3,
    },
}

/// Which side of a plane a [clip](BrushEdit::Clip) keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClipSide {
    /// That which the normal points away from.
    #[default]
    Back,
    /// That which it points to.
    Front,
    /// Both, as separate brushes.
    Both,
}

/// A change to the look of faces. What it leaves at `None` stays as each face has it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FaceChange {
    /// The material.
    pub material: Option<AssetId>,
    /// Whether the mapping goes back to its default, before the fields below are set.
    pub reset_mapping: bool,
    /// How far the texture is slid along each of its two axes, in repeats.
    pub offset: [Option<f64>; 2],
    /// How far it is turned, in degrees.
    pub rotation: Option<f64>,
    /// The size of one repeat along each of its axes, in metres.
    pub scale: [Option<f64>; 2],
    /// Each number above that is given has the face's own times this added to it. So 0 sets the numbers, and 1 shifts them.
    pub kept_share: f64,
}

impl FaceChange {
    /// Changes only the material.
    pub fn of_material(material: AssetId) -> Self {
        Self { material: Some(material), ..Self::default() }
    }
}

impl From<BrushEdit> for Operation {
    fn from(edit: BrushEdit) -> Self {
        Self::Brush(Box::new(edit))
    }
}

impl BrushEdit {
    pub(crate) fn run(self, edit: &mut Edit<'_>) -> Result {
        // The pieces of a brush are not new things, and must not go to the active layer as those do.
        let is_making = matches!(self, Self::Create { .. } | Self::Extrude { .. });
        let created_before = edit.done.outcome.created.len();
        self.perform(edit)?;
        if !is_making {
            edit.done.outcome.created.truncate(created_before);
        }
        Ok(())
    }

    fn perform(self, edit: &mut Edit<'_>) -> Result {
        match self {
            Self::Create { name, at, shape, min, max, world_from_shape, material } => {
                let solids = shape.solids(min, max, material).map_err(|cause| refusal(&name, cause))?;
                create::create(edit, &name, at, solids, world_from_shape)
            }
            Self::MoveFaces { faces, distance } => shaping::move_faces(edit, faces, distance),
            Self::Extrude { faces, distance } => create::extrude(edit, faces, distance),
            Self::MoveVertices { vertices, by } => shaping::move_vertices(edit, &vertices, by),
            Self::SetFaces { faces, change } => shaping::set_faces(edit, faces, change),
            Self::Clip { entities, plane, keep } => cutting::clip(edit, entities, plane, keep),
            Self::Subtract { entities, cutters } => cutting::subtract(edit, entities, &cutters),
            Self::Carve { entities, cutters } => cutting::carve(edit, &entities, &cutters),
            Self::Hollow { entities, thickness } => cutting::hollow(edit, entities, thickness),
            Self::Join(entities) => cutting::join(edit, entities),
            Self::LockTextures { entities, locked } => shaping::lock_textures(edit, &entities, locked),
            Self::Resize { entity, size } => shaping::resize(edit, entity, size),
        }
    }
}

fn refusal(name: &str, cause: maquette_scene::brush::BrushError) -> HistoryError {
    HistoryError::Brush { entity: name.to_owned(), cause }
}
