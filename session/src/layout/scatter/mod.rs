//! Scattering props: over whole surfaces here, and under a brush in `stroke`.
//!
//! Spots are drawn evenly by area, and one that is too near an earlier one is dropped. The n-th spot depends only on the
//! seed, on n and on the surfaces in document order, and is found with sums that every machine does alike. A test pins
//! the result: a change to the order of the throws would change users' levels.

mod ground;
mod obstacles;
mod spacing;
pub(crate) mod stroke;

use glam::{DQuat, DVec3, Vec3};
use maquette_history::{Operation, Outcome};
use maquette_scene::{EntityId, Scene, SceneRead, Transform, Uuid};

use self::ground::Ground;
use self::spacing::Spacing;
use super::dice::Dice;
use super::error::check_room;
use super::piece::{Piece, instances};
use super::repeat::LastAction;
use crate::edit::numbering::Numbering;
use crate::surfaces::Surfaces;
use crate::{EditorSession, Interruption, SessionError, WeightedFile};

/// The surfaces count as full once this many spots in a row were too near others.
const MOST_MISSES: usize = 2000;
/// Each batch of spots walks the triangles once, so it is not worth having few. The size never changes the result.
const BATCH_SIZES: [usize; 2] = [1 << 10, 1 << 20];
/// Lets through a slope that is exactly the greatest, but for rounding.
const SLOPE_SLACK: f64 = 1e-5;
/// A prop that keeps clear takes at least this share of the largest one's room, so that few are ever near one spot.
const LEAST_ROOM: f32 = 0.125;
/// The keys of a prop's dice.
const FOR_ITS_SPOT: u64 = 0;
const FOR_ITS_LOOK: u64 = 1;

/// Where props may stand, and how they vary. The `scatter` op explains the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ScatterStyle {
    pub seed: u64,
    pub spacing: f32,
    pub keep_clear: bool,
    pub max_slope: f32,
    pub yaw: [f32; 2],
    pub scale: [f32; 2],
    pub lean: bool,
    pub sink: f32,
}

impl ScatterStyle {
    /// The least Y that the normal of a surface may have.
    fn least_up(&self) -> f64 {
        f64::from(self.max_slope).to_radians().cos() - SLOPE_SLACK
    }
}

/// All that scattering over whole surfaces needs, but for the surfaces.
#[derive(Clone)]
pub(crate) struct SurfaceScatter {
    pub files: Vec<WeightedFile>,
    pub count: u64,
    pub style: ScatterStyle,
    pub is_numbered: bool,
}

/// A point of a surface.
#[derive(Clone, Copy, Default)]
struct Spot {
    point: Vec3,
    normal: DVec3,
    entity: Option<EntityId>,
}

/// A piece, with the turn and the size that the dice gave it.
#[derive(Clone, Copy)]
struct Prop<'a> {
    piece: &'a Piece,
    yaw: f32,
    factor: f32,
}

impl Prop<'_> {
    fn is_clear_at(self, spot: Spot, scene: &Scene, surfaces: &Surfaces) -> bool {
        let height = self.piece.bounds.max.y - self.piece.bounds.min.y;
        obstacles::is_clear(scene, surfaces, spot, self.piece.radius() * self.factor, height * self.factor)
    }
}

/// The pieces, each with its weight, and their style. There is at least one.
pub(crate) struct Recipe {
    pub pieces: Vec<(Piece, f32)>,
    pub style: ScatterStyle,
}

impl Recipe {
    fn roll(&self, mut dice: Dice) -> Prop<'_> {
        let piece = self.choose(dice.fraction());
        let yaw = dice.between(self.style.yaw);
        let factor = dice.between(self.style.scale);
        Prop { piece, yaw, factor }
    }

    /// The pose in which a prop stands on a spot.
    fn stand<'a>(&self, Prop { piece, yaw, factor }: Prop<'a>, spot: Spot) -> (&'a Piece, Transform) {
        let up = self.up_at(spot);
        let lift = -piece.bounds.min.y * factor - self.style.sink;
        let tilt = DQuat::from_rotation_arc(DVec3::Y, up);
        (piece, piece.pose(spot.point + up.as_vec3() * lift, tilt, yaw, factor))
    }

    /// The radius of the room that a prop has to itself, given the [largest](Self::largest_room).
    fn room_of(&self, prop: Prop<'_>, largest: f32) -> f32 {
        let own =
            if self.style.keep_clear { (prop.piece.radius() * prop.factor).max(largest * LEAST_ROOM) } else { 0.0 };
        own.max(self.style.spacing / 2.0)
    }

    fn largest_room(&self) -> f32 {
        let largest =
            |(piece, _): &(Piece, f32)| self.room_of(Prop { piece, yaw: 0.0, factor: self.style.scale[1] }, 0.0);
        self.pieces.iter().map(largest).fold(0.0, f32::max)
    }

    fn up_at(&self, spot: Spot) -> DVec3 {
        if self.style.lean { spot.normal } else { DVec3::Y }
    }

    fn choose(&self, fraction: f64) -> &Piece {
        let mut left = fraction * self.pieces.iter().map(|&(_, weight)| f64::from(weight)).sum::<f64>();
        let (last, others) = self.pieces.split_last().expect("there is at least one");
        for (piece, weight) in others {
            left -= f64::from(*weight);
            if left < 0.0 {
                return piece;
            }
        }
        &last.0
    }

    /// Up to `count` props on the ground, at spots where `is_clear` holds.
    fn props_on(
        &self,
        ground: &Ground<'_>,
        count: usize,
        is_clear: impl Fn(Prop<'_>, Spot) -> bool,
    ) -> Vec<(&Piece, Transform)> {
        let dice_of = |attempt: usize, key| Dice::new(self.style.seed).branch(attempt as u64).branch(key);
        let largest = self.largest_room();
        let mut spacing = Spacing::new(largest);
        let mut props = Vec::new();
        let mut tried = 0;
        let mut misses = 0;
        while props.len() < count {
            // Batches grow as the surfaces fill up, so that there are few of them.
            let batch = tried..tried + (count - props.len()).max(tried / 4).clamp(BATCH_SIZES[0], BATCH_SIZES[1]);
            tried = batch.end;
            let spots = ground.spots(batch.clone().map(|attempt| dice_of(attempt, FOR_ITS_SPOT)));
            for (attempt, spot) in batch.zip(spots) {
                let prop = self.roll(dice_of(attempt, FOR_ITS_LOOK));
                let room = self.room_of(prop, largest);
                if spacing.is_free(spot.point, room) && is_clear(prop, spot) {
                    spacing.keep(spot.point, room);
                    props.push(self.stand(prop, spot));
                    misses = 0;
                } else {
                    misses += 1;
                }
                if props.len() == count || misses == MOST_MISSES {
                    return props;
                }
            }
        }
        props
    }
}

/// What a plan for whole surfaces has come to.
pub(crate) struct ScatterPlan {
    pub operation: Operation,
    pub count: u64,
    /// Whether any surface was level enough.
    pub has_ground: bool,
}

impl EditorSession {
    /// Scatters over the surfaces of entities and all below them, as one undo step, which Repeat can then do again.
    pub(crate) fn scatter_over(&mut self, on: &[Uuid], scatter: SurfaceScatter) -> Result<Outcome, SessionError> {
        self.interrupt(Interruption::Edit);
        self.rest_previews();
        let mut pieces = Vec::new();
        for file in &scatter.files {
            let prefab = self.load_prefab(&file.path)?;
            pieces.push((self.measure_piece(prefab)?, file.weight));
        }
        self.scatter_pieces_over(on, &Recipe { pieces, style: scatter.style }, scatter)
    }

    /// Like [`scatter_over`](Self::scatter_over), once its files are loaded and measured.
    pub(crate) fn scatter_pieces_over(
        &mut self,
        on: &[Uuid],
        recipe: &Recipe,
        scatter: SurfaceScatter,
    ) -> Result<Outcome, SessionError> {
        let plan = self.plan_scatter(on, recipe, scatter.count, scatter.is_numbered)?;
        let outcome = self.apply(plan.operation)?;
        let (wanted, ScatterStyle { spacing, keep_clear, max_slope, .. }) = (scatter.count, scatter.style);
        if !plan.has_ground {
            self.warn_all([format!("none of {wanted} fit: no surface there has a slope of {max_slope}° or less")]);
        } else if plan.count < wanted {
            let manner = if keep_clear { ", clear of each other and of what is there" } else { "" };
            self.warn_all([format!("only {} of {wanted} fit with a spacing of {spacing} m{manner}", plan.count)]);
        }
        self.last_action = Some(LastAction::Scatter(scatter));
        Ok(outcome)
    }

    pub(crate) fn plan_scatter(
        &mut self,
        on: &[Uuid],
        recipe: &Recipe,
        count: u64,
        is_numbered: bool,
    ) -> Result<ScatterPlan, SessionError> {
        let mut roots = self.ids_of(on)?;
        let scene = self.document.scene();
        scene.reduce_to_roots(&mut roots);
        // Props on a hidden ceiling would hang in the air.
        let entities = roots.into_iter().flat_map(|root| scene.subtree(root));
        let shown = Vec::from_iter(entities.filter(|&id| self.is_shown(id)));

        let largest = recipe.pieces.iter().map(|(piece, _)| piece.size).max().unwrap_or(1);
        check_room(scene.len(), count, largest)?;
        let surfaces = self.followers.surfaces_mut();
        if recipe.style.keep_clear {
            surfaces.refresh(scene);
        }
        let is_clear = |prop: Prop<'_>, spot| !recipe.style.keep_clear || prop.is_clear_at(spot, scene, surfaces);
        let ground = Ground::of(scene, shown, recipe.style.least_up());
        let props = ground.as_ref().map(|ground| recipe.props_on(ground, count as usize, is_clear)).unwrap_or_default();

        let count = props.len() as u64;
        let record = instances(scene, props, is_numbered.then_some(&mut Numbering::default()))?;
        let label = format!("Scatter {count} props");
        let mut operation = Operation::Batch { label, operations: vec![Operation::Add(record)] };
        self.localize(&mut operation);
        Ok(ScatterPlan { operation, count, has_ground: ground.is_some() })
    }
}
