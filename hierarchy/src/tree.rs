//! Keeping the rows in step with the scene.
//!
//! An update first takes out the rows of everything that died or moved. What is left is still in document order, so
//! each new or moved subtree can then be put in at a place found from its siblings.
//!
//! Under a filter the rows are the matches and the paths that lead to them, and nothing is collapsed.

use std::ops::Range;

use foldhash::HashMap;
use maquette_scene::{Change, Changes, EntityId, Epoch, SceneRead, Uuid};

use crate::input::LastRange;
use crate::rows::Rows;
use crate::{NameFilter, Row};

/// Taking out or putting in one subtree's rows costs about as much as listing this many afresh.
const REBUILD_ABOVE_ONE_IN: usize = 64;

type Predicate<S> = Box<dyn Fn(&S, EntityId) -> bool + Send + Sync>;

/// The rows of a scene outliner: which entities show, in document order, and how deep each is.
///
/// Entities start expanded, except groups. What the user expands or collapses is kept by UUID, so it outlasts undo and
/// a change of epoch.
pub struct Hierarchy<S> {
    pub(crate) rows: Rows,
    pub(crate) last_range: Option<LastRange>,
    /// The epoch and hierarchy version that the rows show.
    shown: Option<(Epoch, u64)>,
    filter: Option<Predicate<S>>,
    expanded: HashMap<Uuid, bool>,
    /// Set by expanding or collapsing everything.
    all_expanded: Option<bool>,
    /// Entities whose children's rows must be listed again, once the rows have caught up with the scene.
    refolded: Vec<EntityId>,
}

impl<S> Default for Hierarchy<S> {
    fn default() -> Self {
        Self {
            rows: Rows::default(),
            last_range: None,
            shown: None,
            filter: None,
            expanded: HashMap::default(),
            all_expanded: None,
            refolded: Vec::new(),
        }
    }
}

impl<S: SceneRead> Hierarchy<S> {
    /// No rows until the first [`update`](Self::update).
    pub fn new() -> Self {
        Self::default()
    }

    /// One with the same entities expanded, no filter, and no rows until its first [`update`](Self::update) or filter.
    /// Another thread can list those, for it to take this one's place.
    #[doc(hidden)]
    pub fn with_same_folds(&self) -> Self {
        Self { expanded: self.expanded.clone(), all_expanded: self.all_expanded, ..Self::default() }
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The row at `index`.
    pub fn row(&self, index: usize) -> Option<Row> {
        self.rows.get(index)
    }

    /// The rows in `range`, as far as there are any.
    pub fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Row> {
        self.rows.from(range.start).take(range.len())
    }

    /// The index of the entity's row, if it has one.
    pub fn index_of(&self, id: EntityId) -> Option<usize> {
        self.rows.index_of_slot(id.slot()).filter(|&index| self.row(index).is_some_and(|row| row.entity == id))
    }

    /// Whether the rows below the one at `index` are showing.
    pub fn shows_children(&self, index: usize) -> bool {
        self.rows.has_children(index)
    }

    /// How many rows have ever been listed: a measure of work, for tests and profiles.
    #[doc(hidden)]
    pub fn rows_written(&self) -> u64 {
        self.rows.written
    }

    /// Follows the scene. Call it with each drained journal.
    pub fn update(&mut self, scene: &S, changes: &Changes) {
        let retested =
            if self.is_filtered() { Change::NAME | Change::COMPONENTS | Change::FLAGS } else { Change::empty() };
        let listing_cost = if self.is_filtered() { scene.slot_count() as usize } else { self.len() };
        let budget = REBUILD_ABOVE_ONE_IN + listing_cost / REBUILD_ABOVE_ONE_IN;
        if self.shown.is_some_and(|(epoch, _)| epoch != scene.epoch()) {
            self.last_range = None;
        }
        if self.shown.is_none_or(|(epoch, _)| !scene.continues(epoch))
            || self.is_filtered() && changes.matching(Change::STRUCTURE | retested).nth(budget).is_some()
        {
            return self.rebuild(scene);
        }
        let living = |kinds| changes.matching(kinds).filter_map(|(slot, _)| scene.entity_at(slot));

        // A scene tends to destroy a parent last and create it first. Taken first, it takes its subtree along.
        let departures: Vec<_> = changes.matching(Change::STRUCTURE).collect();
        let mut arrivals: Vec<_> = living(Change::STRUCTURE).collect();
        if self.is_filtered() {
            scene.reduce_to_roots(&mut arrivals);
        }
        if !within_budget(departures.into_iter().rev(), budget, |(slot, _)| self.remove_subtree(slot)) {
            return self.rebuild(scene);
        }
        if !self.is_filtered() {
            // Becoming a group, or ceasing to be one, changes whether an entity starts expanded. This comes before the
            // arrivals, since one new row below it would make it look expanded already.
            for id in living(Change::FLAGS).filter(|&id| scene.first_child(Some(id)).is_some()) {
                if self.index_of(id).is_some_and(|index| self.shows_children(index) != self.is_expanded(scene, id)) {
                    self.relist_children(scene, id);
                }
            }
        }
        if !within_budget(arrivals.into_iter(), budget, |id| self.insert_subtree(scene, id)) {
            return self.rebuild(scene);
        }
        living(retested).for_each(|id| self.retest(scene, id));
        self.shown = Some((scene.epoch(), scene.hierarchy_version()));

        self.apply_folds(scene);
    }

    /// Whether a filter is set.
    pub fn is_filtered(&self) -> bool {
        self.filter.is_some()
    }

    /// Shows only the entities that pass `predicate`, and their ancestors. An entity is tested again when its name,
    /// flags or components change.
    pub fn filter_by(&mut self, scene: &S, predicate: impl Fn(&S, EntityId) -> bool + Send + Sync + 'static) {
        self.filter = Some(Box::new(predicate));
        self.rebuild(scene);
    }

    /// Filters by a [`NameFilter`]. Blank text clears the filter.
    pub fn filter_by_name(&mut self, scene: &S, text: &str) {
        match NameFilter::new(text) {
            filter if filter.is_empty() => self.clear_filter(scene),
            filter => self.filter_by(scene, move |scene, id| filter.matches(scene.name(id))),
        }
    }

    /// Shows the tree as it was before any filter.
    pub fn clear_filter(&mut self, scene: &S) {
        if self.filter.take().is_some() {
            self.rebuild(scene);
        }
    }

    /// Whether the entity's children would show below its row.
    pub fn is_expanded(&self, scene: &S, id: EntityId) -> bool {
        let chosen = || self.expanded.get(&scene.uuid(id)).copied().or(self.all_expanded);
        self.is_filtered() || chosen().unwrap_or_else(|| !scene.flags(id).group)
    }

    /// Shows or hides the entity's children. Under a filter it takes effect when that is cleared.
    pub fn set_expanded(&mut self, scene: &S, id: EntityId, expanded: bool) {
        if scene.is_alive(id) {
            self.fold(scene, id, [id], expanded);
        }
    }

    /// Expands or collapses the entity and everything below it.
    pub fn set_subtree_expanded(&mut self, scene: &S, id: EntityId, expanded: bool) {
        if scene.is_alive(id) {
            self.fold(scene, id, scene.subtree(id).filter(|&id| scene.first_child(Some(id)).is_some()), expanded);
        }
    }

    /// Expands or collapses every entity.
    pub fn set_all_expanded(&mut self, scene: &S, expanded: bool) {
        self.expanded.clear();
        self.all_expanded = Some(expanded);
        self.rebuild(scene);
    }

    /// Expands the entity's ancestors, and gives the index of its row. One that the filter leaves out has none.
    pub fn reveal(&mut self, scene: &S, id: EntityId) -> Option<usize> {
        if scene.is_alive(id) && !self.rows.has_slot(id.slot()) && !self.is_filtered() {
            let mut path = self.rowless_ancestors(scene, id);
            path.extend(scene.parent(*path.last().unwrap_or(&id)));
            if let Some(&top) = path.last() {
                self.fold(scene, top, path, true);
            }
        }
        self.index_of(id)
    }

    fn fold(&mut self, scene: &S, top: EntityId, ids: impl IntoIterator<Item = EntityId>, expanded: bool) {
        self.expanded.extend(ids.into_iter().map(|id| (scene.uuid(id), expanded)));
        self.refolded.push(top);
        if self.shown == Some((scene.epoch(), scene.hierarchy_version())) {
            self.apply_folds(scene);
        }
    }

    fn apply_folds(&mut self, scene: &S) {
        while let Some(id) = self.refolded.pop() {
            self.relist_children(scene, id);
        }
    }

    fn relist_children(&mut self, scene: &S, id: EntityId) {
        if let Some((index, row)) = self.find(id) {
            let rows = self.list(scene, Some(id), row.depth);
            self.rows.splice(index..self.rows.subtree_end(index), &rows);
        }
    }

    fn find(&self, id: EntityId) -> Option<(usize, Row)> {
        self.index_of(id).and_then(|index| Some((index, self.row(index)?)))
    }

    fn rebuild(&mut self, scene: &S) {
        let rows = self.list(scene, None, 0);
        self.rows.splice(0..self.len(), &rows);
        self.shown = Some((scene.epoch(), scene.hierarchy_version()));
        self.refolded.clear();
        self.last_range = None;
    }

    fn passes(&self, scene: &S, id: EntityId) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter(scene, id))
    }

    /// The rows of `top`, at `depth`, and of what shows below it; or of the whole scene.
    fn list(&self, scene: &S, top: Option<EntityId>, mut depth: u32) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        let Some(mut id) = top.or_else(|| scene.first_child(None)) else { return rows };
        loop {
            rows.push(Row { entity: id, depth, matches: self.passes(scene, id) });
            if let Some(child) = scene.first_child(Some(id)).filter(|_| self.is_expanded(scene, id)) {
                (id, depth) = (child, depth + 1);
                continue;
            }
            // Climb out of each finished subtree, dropping its row if it led to no match.
            loop {
                rows.pop_if(|row| row.entity == id && !row.matches);
                if Some(id) == top {
                    return rows;
                } else if let Some(next) = scene.next_sibling(id) {
                    id = next;
                    break;
                }
                let Some(parent) = scene.parent(id) else { return rows };
                (id, depth) = (parent, depth - 1);
            }
        }
    }

    /// False if there was nothing to do.
    fn remove_subtree(&mut self, slot: u32) -> bool {
        self.rows.index_of_slot(slot).map(|index| self.remove_rows(index..self.rows.subtree_end(index))).is_some()
    }

    /// Removes `range`, with the rows before it that only led to it.
    fn remove_rows(&mut self, mut range: Range<usize>) {
        let next_depth = self.row(range.end).map_or(0, |row| row.depth);
        while range.start > 0 && self.row(range.start - 1).is_some_and(|row| !row.matches && row.depth >= next_depth) {
            range.start -= 1;
        }
        self.rows.splice(range, &[]);
    }

    /// False if there was nothing to do.
    fn insert_subtree(&mut self, scene: &S, id: EntityId) -> bool {
        let parent_is_open = |parent: EntityId| self.rows.has_slot(parent.slot()) && self.is_expanded(scene, parent);
        let is_due =
            !self.rows.has_slot(id.slot()) && (self.is_filtered() || scene.parent(id).is_none_or(parent_is_open));
        if is_due {
            self.insert_rows(scene, self.list(scene, Some(id), 0));
        }
        is_due
    }

    /// Puts in a subtree's rows, whose depths count from its top, after rows for any ancestors that lack one.
    fn insert_rows(&mut self, scene: &S, subtree: Vec<Row>) {
        let Some(first) = subtree.first() else { return };
        let path = self.rowless_ancestors(scene, first.entity);
        let top = *path.last().unwrap_or(&first.entity);
        let parent = scene.parent(top).and_then(|parent| self.find(parent));
        let depth = parent.map_or(0, |(_, row)| row.depth + 1);

        let leading = path.iter().rev().zip(depth..).map(|(&entity, depth)| Row { entity, depth, matches: false });
        let lowered = subtree.iter().map(|row| Row { depth: row.depth + depth + path.len() as u32, ..*row });
        let rows: Vec<Row> = leading.chain(lowered).collect();
        let index = self.place_of(scene, top, parent.map(|(index, _)| index), depth);
        self.rows.splice(index..index, &rows);
    }

    /// Upwards from the parent of `id`.
    fn rowless_ancestors(&self, scene: &S, id: EntityId) -> Vec<EntityId> {
        scene.ancestors(id).take_while(|ancestor| !self.rows.has_slot(ancestor.slot())).collect()
    }

    /// The index at which the row of `id` belongs, at `depth` below the row at `parent`.
    fn place_of(&self, scene: &S, id: EntityId, parent: Option<usize>, depth: u32) -> usize {
        let mut low = parent.map_or(0, |parent| parent + 1);
        let Some(previous) = scene.previous_sibling(id) else { return low };
        if let Some(index) = self.index_of(previous) {
            return self.rows.subtree_end(index);
        }
        // Any number of siblings may have no row, so search those that have one.
        let end = parent.map_or(self.len(), |parent| self.rows.subtree_end(parent));
        let mut high = end;
        while low < high {
            let middle = low.midpoint(high);
            let sibling = self.rows.next_within_depth(middle, depth);
            match self.row(sibling).filter(|_| sibling < end) {
                Some(row) if scene.sibling_key(row.entity) < scene.sibling_key(id) => low = sibling + 1,
                _ => high = middle,
            }
        }
        self.rows.next_within_depth(low, depth)
    }

    fn retest(&mut self, scene: &S, id: EntityId) {
        let matches = self.passes(scene, id);
        match self.find(id) {
            Some((index, _)) if !matches && !self.shows_children(index) => self.remove_rows(index..index + 1),
            Some((index, row)) if row.matches != matches => {
                self.rows.splice(index..index + 1, &[Row { matches, ..row }])
            }
            None if matches => self.insert_rows(scene, vec![Row { entity: id, depth: 0, matches }]),
            _ => {}
        }
    }
}

/// Offers each item to `splice`, which says whether it had work to do. Gives up, with false, as soon as the pace would
/// take more than `budget` splices in all.
fn within_budget<T>(items: impl ExactSizeIterator<Item = T>, budget: usize, mut splice: impl FnMut(T) -> bool) -> bool {
    let (total, mut splices) = (items.len() as u64, 0);
    items.zip(1..).all(|(item, done)| {
        splices += u64::from(splice(item));
        splices <= REBUILD_ABOVE_ONE_IN as u64 + budget as u64 * done / total
    })
}
