//! Where dragged rows would land.
//!
//! The middle of a row means *into* it, and its edges mean the gap above or below. Where a subtree ends, one gap stands
//! for several levels, and the pointer's indentation chooses among them.

use maquette_scene::{EntityId, SceneRead};

use crate::Hierarchy;

/// The share of a row's height, at its top and at its bottom, that counts as the gap.
const EDGE: f32 = 0.27;

/// What to draw to show where rows would land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropIndicator {
    /// A frame round the row with this index.
    Into(usize),
    /// A line between two rows.
    Gap {
        /// The index of the row below the line, or the number of rows.
        above: usize,
        /// How far to indent the line.
        depth: u32,
    },
}

/// The reparenting that a drop asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DropIntent {
    /// The new parent; `None` makes roots.
    pub parent: Option<EntityId>,
    /// The child of `parent` to go before, never a dragged one; `None` is after the last.
    pub before: Option<EntityId>,
    /// What to draw meanwhile.
    pub indicator: DropIndicator,
}

/// Why rows can't be dropped somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DropRefusal {
    /// The place is inside one of the dragged entities.
    #[error("an entity can't go inside itself")]
    Cycle,
    /// The row's entity has been deleted since the last update.
    #[error("that entity is gone")]
    Gone,
}

impl<S: SceneRead> Hierarchy<S> {
    /// What dropping the dragged rows would do. The pointer is `row` rows down from the top of the first, so 2.5 is the
    /// middle of the third, and level with the indentation of `depth`.
    pub fn drop_intent(
        &self,
        scene: &S,
        is_dragged: impl Fn(EntityId) -> bool,
        row: f64,
        depth: u32,
    ) -> Result<DropIntent, DropRefusal> {
        let (index, within) = (row as usize, row.max(0.0).fract() as f32);
        let living = |index| match self.row(index) {
            Some(row) if !scene.is_alive(row.entity) => Err(DropRefusal::Gone),
            row => Ok(row),
        };
        let (parent, next, indicator) = match living(index)? {
            None => (None, None, DropIndicator::Gap { above: self.len(), depth: 0 }),
            Some(row) if within < EDGE => {
                (scene.parent(row.entity), Some(row.entity), DropIndicator::Gap { above: index, depth: row.depth })
            }
            Some(row) if within <= 1.0 - EDGE => (Some(row.entity), None, DropIndicator::Into(index)),
            Some(row) => match living(index + 1)? {
                Some(child) if child.depth > row.depth => {
                    (Some(row.entity), Some(child.entity), DropIndicator::Gap { above: index + 1, depth: child.depth })
                }
                next => {
                    let depth = depth.clamp(next.map_or(0, |next| next.depth), row.depth);
                    let climbed = scene.ancestors(row.entity).take((row.depth - depth) as usize);
                    let after = climbed.last().unwrap_or(row.entity);
                    (scene.parent(after), scene.next_sibling(after), DropIndicator::Gap { above: index + 1, depth })
                }
            },
        };
        if std::iter::successors(parent, |&id| scene.parent(id)).any(&is_dragged) {
            return Err(DropRefusal::Cycle);
        }
        let before = std::iter::successors(next, |&id| scene.next_sibling(id)).find(|&id| !is_dragged(id));
        Ok(DropIntent { parent, before, indicator })
    }
}
