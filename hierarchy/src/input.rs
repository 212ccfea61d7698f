//! Clicks and keys on rows, turned into selection.
//!
//! The active entity is both the keyboard's cursor and the start of a range, so the tree carries on from whatever was
//! last chosen in the viewport.

use maquette_scene::{EntityId, SceneRead};
use maquette_selection::{SelectMode, SelectionModel};

use crate::Hierarchy;

/// What a click on a row does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowClick {
    /// Selects the row alone.
    Replace,
    /// Adds the row to the selection, or takes it out.
    Toggle,
    /// Adds the rows from the active one to this one, in document order. Doing it again moves the range's far end.
    /// Rows that only lead to a filter's matches are left out.
    Range,
}

/// A move of the keyboard's cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Navigation {
    /// Up by some rows.
    Up(usize),
    /// Down by some rows.
    Down(usize),
    /// To the first row.
    First,
    /// To the last row.
    Last,
    /// Collapses the row, or else goes to its parent.
    Out,
    /// Expands the row, or else goes to its first child.
    In,
}

/// The range that a further range click reshapes, for as long as nothing else changes the selection.
#[derive(Clone, Copy)]
pub(crate) struct LastRange {
    anchor: EntityId,
    end: EntityId,
    revision: u64,
}

impl<S: SceneRead> Hierarchy<S> {
    /// Applies a click on the row of `id`.
    pub fn click(&mut self, scene: &S, selection: &mut SelectionModel, id: EntityId, click: RowClick) {
        let active = selection.active(scene);
        let last =
            self.last_range.take().filter(|last| last.revision == selection.revision() && Some(last.end) == active);
        match click {
            RowClick::Replace => selection.select(scene, [id], SelectMode::Replace),
            RowClick::Toggle => selection.select(scene, [id], SelectMode::Toggle),
            RowClick::Range => {
                let anchor = last.map(|last| last.anchor).or(active).unwrap_or(id);
                if active != Some(id) {
                    let range = self.between(anchor, id).unwrap_or_else(|| vec![id]);
                    let former = last.and_then(|last| self.between(anchor, last.end)).unwrap_or_default();
                    selection.exchange(scene, former.iter().chain(&range).copied(), range.iter().copied());
                    selection.set_active(scene, id);
                }
                self.last_range = Some(LastRange { anchor, end: id, revision: selection.revision() });
            }
        }
    }

    /// Applies a key, selecting the row that it leads to or, with `extend`, the range up to it. Gives the index of the
    /// row to keep in view.
    pub fn navigate(
        &mut self,
        scene: &S,
        selection: &mut SelectionModel,
        navigation: Navigation,
        extend: bool,
    ) -> Option<usize> {
        let last = self.len().checked_sub(1)?;
        // An entity inside something collapsed is stood in for by the row that hides it.
        let mut lineage = std::iter::successors(selection.active(scene), |&id| scene.parent(id));
        let cursor = lineage.find_map(|id| Some((self.index_of(id)?, id)));
        let index = match (navigation, cursor) {
            (Navigation::Last, _) | (Navigation::Up(_), None) => last,
            (Navigation::First, _) | (_, None) => 0,
            (Navigation::Up(rows), Some((index, _))) => index.saturating_sub(rows),
            (Navigation::Down(rows), Some((index, _))) => index.saturating_add(rows).min(last),
            (Navigation::Out, Some((index, id))) if self.shows_children(index) && !self.is_filtered() => {
                self.set_expanded(scene, id, false);
                return Some(index);
            }
            (Navigation::Out, Some((_, id))) => self.index_of(scene.parent(id)?)?,
            (Navigation::In, Some((index, _))) if self.shows_children(index) => index + 1,
            (Navigation::In, Some((index, id))) => {
                self.set_expanded(scene, id, true);
                return Some(index);
            }
        };
        let click = if extend { RowClick::Range } else { RowClick::Replace };
        self.click(scene, selection, self.row(index)?.entity, click);
        Some(index)
    }

    /// The entities of two rows and of the matching rows between them.
    fn between(&self, a: EntityId, b: EntityId) -> Option<Vec<EntityId>> {
        let (from, to) = (self.index_of(a)?, self.index_of(b)?);
        let rows = self.rows(from.min(to)..from.max(to) + 1);
        Some(rows.filter(|row| row.matches || row.entity == a || row.entity == b).map(|row| row.entity).collect())
    }
}
