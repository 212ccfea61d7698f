//! The writes that turn one document into another, touching only what differs.
//!
//! They are what a shortened recovery log holds in place of many edits, what reverting does, and what leads from a
//! changed file to its merge with the unsaved edits.
//!
//! New entities arrive first and old ones leave last, so that whatever moves between them always has a place. Parents
//! are settled from the top down, so that no move makes a cycle.

use foldhash::HashMap;
use maquette_scene::file::Document;
use maquette_scene::{SceneError, Subtrees, Uuid, longest_rising};

use crate::recovery::{LogAction, LoggedEdit, Position, SceneText, Write};

/// One edit that makes a scene which holds `from` hold `to`.
pub(crate) fn between(from: &Document, to: &Document, label: &str) -> Result<LoggedEdit, SceneError> {
    let mut writes = Vec::new();
    changed_assets(from, to, &mut writes);

    let rows = Matching::new(&from.entities, &to.entities);
    let (positions, moves) = rows.arrange();
    // Before anything arrives, since an instance that is unpacked leaves its UUIDs to plain entities.
    rows.changed_links(&mut writes);
    writes.extend(rows.arrivals(&positions)?);
    writes.extend(moves);
    writes.extend(rows.departures());
    rows.changed_values(&mut writes)?;

    changed_settings(from, to, &mut writes);
    let (label, assets) = (label.to_owned(), to.assets.clone());
    Ok(LoggedEdit { action: LogAction::Do, label, assets, writes, files: Default::default(), count: 1 })
}

/// The assets that `from` lacks need no write, since the edit's table declares them.
fn changed_assets(from: &Document, to: &Document, writes: &mut Vec<Write>) {
    for id in to.assets.ids() {
        if let (Some(old), Some(new)) = (from.assets.source(id), to.assets.source(id))
            && old != new
        {
            writes.push(Write::Source(id, Some((new.path, new.item))));
        }
        if let (Some(old), Some(new @ (name, material))) = (from.assets.material(id), to.assets.material(id))
            && old != new
        {
            writes.push(Write::Material(id, Some((name.to_owned(), material.clone()))));
        }
    }
}

fn changed_settings(from: &Document, to: &Document, writes: &mut Vec<Write>) {
    if from.grid != to.grid {
        writes.push(Write::Grid(to.grid.origin, to.grid.rotation));
    }
    if from.foreign != to.foreign {
        writes.push(Write::Foreign(to.foreign.clone()));
    }
    let shared = from.conflicts.iter().zip(&to.conflicts).take_while(|(old, new)| old == new).count();
    for index in (shared..from.conflicts.len()).rev() {
        writes.push(Write::Conflict(index, None));
    }
    for (index, conflict) in to.conflicts.iter().enumerate().skip(shared) {
        writes.push(Write::Conflict(index, Some(conflict.clone())));
    }
}

/// Two lists of entities, matched by UUID.
struct Matching<'a> {
    from: &'a Subtrees,
    to: &'a Subtrees,
    /// For each row of `to`, its row in `from`, unless it is new.
    old_rows: Vec<Option<usize>>,
}

impl<'a> Matching<'a> {
    fn new(from: &'a Subtrees, to: &'a Subtrees) -> Self {
        let by_uuid: HashMap<Uuid, usize> = (0..from.len()).map(|row| (from.row(row).uuid, row)).collect();
        let old_rows = (0..to.len()).map(|row| by_uuid.get(&to.row(row).uuid).copied()).collect();
        Self { from, to, old_rows }
    }

    /// Where each new row is to arrive, and the moves that then bring the others to their places.
    fn arrange(&self) -> (HashMap<usize, Position>, Vec<Write>) {
        // The children that hang from one member of an instance are a list of their own.
        let parent_of = |row: usize| (self.to.row(row).parent, self.to.attachment(row));
        let mut by_parent: Vec<usize> = (0..self.to.len()).collect();
        // Stable, so siblings stay in order. Parents come before their children, so this is from the top down.
        by_parent.sort_by_key(|&row| parent_of(row));

        let (mut positions, mut moves) = (HashMap::default(), Vec::new());
        for siblings in by_parent.chunk_by(|&a, &b| parent_of(a) == parent_of(b)) {
            let parent = parent_uuid(self.to, siblings[0]);
            let mut staying = self.staying(siblings, parent);
            // Backwards, so that the sibling to go before is in its place already.
            let (mut next, mut next_staying) = (None, None);
            for &row in siblings.iter().rev() {
                let uuid = self.to.row(row).uuid;
                if staying.pop_if(|last| *last == row).is_some() {
                    next_staying = Some(uuid);
                } else if self.old_rows[row].is_some() {
                    moves.push(match self.to.attachment(row) {
                        Some(key) => Write::Attach(uuid, (parent, next), key.to_string()),
                        None => Write::Place(uuid, (parent, next)),
                    });
                } else {
                    positions.insert(row, (parent, next_staying));
                }
                next = Some(uuid);
            }
        }
        (positions, moves)
    }

    /// The most of these siblings that were under `parent` already, and in this order.
    fn staying(&self, siblings: &[usize], parent: Option<Uuid>) -> Vec<usize> {
        let (mut rows, mut old_rows) = (Vec::new(), Vec::new());
        for &row in siblings {
            if let Some(old_row) = self.old_rows[row]
                && parent_uuid(self.from, old_row) == parent
                && self.from.attachment(old_row) == self.to.attachment(row)
            {
                rows.push(row);
                old_rows.push(old_row);
            }
        }
        rows.into_iter().zip(longest_rising(&old_rows)).filter_map(|(row, stays)| stays.then_some(row)).collect()
    }

    fn arrivals(&self, positions: &HashMap<usize, Position>) -> Result<Option<Write>, SceneError> {
        let (mut record, mut root_positions) = (Subtrees::new(), Vec::new());
        let mut copies = HashMap::<usize, usize>::default();
        for row in (0..self.to.len()).filter(|&row| self.old_rows[row].is_none()) {
            let entity = self.to.row(row);
            let new_parent = entity.parent.and_then(|parent| copies.get(&parent).copied());
            if new_parent.is_none() {
                root_positions.push(positions[&row]);
            }
            let copy = record.push(entity.under(new_parent))?;
            for value in self.to.components(row) {
                record.insert(copy, value.clone());
            }
            copies.insert(row, copy);
        }
        if record.is_empty() {
            return Ok(None);
        }
        let mut document = Document::default();
        document.entities = record;
        Ok(Some(Write::Insert(SceneText::of(document), root_positions)))
    }

    fn departures(&self) -> Option<Write> {
        let mut is_kept = vec![false; self.from.len()];
        for &old_row in self.old_rows.iter().flatten() {
            is_kept[old_row] = true;
        }
        let is_top_of_loss = |&row: &usize| !is_kept[row] && self.from.row(row).parent.is_none_or(|up| is_kept[up]);
        let tops: Vec<Uuid> = (0..self.from.len()).filter(is_top_of_loss).map(|row| self.from.row(row).uuid).collect();
        (!tops.is_empty()).then_some(Write::Remove(tops))
    }

    fn changed_links(&self, writes: &mut Vec<Write>) {
        for (row, old_row) in self.old_rows.iter().enumerate() {
            let Some(old) = old_row.and_then(|old_row| self.from.link(old_row)) else { continue };
            let new = self.to.link(row);
            if new.is_none_or(|new| !new.means_the_same_as(old)) {
                writes.push(Write::Link(self.to.row(row).uuid, new.map(ToString::to_string)));
            }
        }
    }

    fn changed_values(&self, writes: &mut Vec<Write>) -> Result<(), SceneError> {
        for (row, old_row) in self.old_rows.iter().enumerate() {
            let Some(old_row) = *old_row else { continue };
            let (old, new) = (self.from.row(old_row), self.to.row(row));
            if old.name != new.name {
                writes.push(Write::Name(new.uuid, new.name.to_owned()));
            }
            if old.transform != new.transform {
                writes.push(Write::transform(new.uuid, new.transform));
            }
            if old.flags != new.flags {
                writes.push(Write::flags(new.uuid, new.flags));
            }
            // Those that go come first, since they may exclude those that come.
            for value in self.from.components(old_row).filter(|value| !value.is_structural()) {
                if self.to.components(row).all(|kept| kept.name() != value.name()) {
                    writes.push(Write::Component(new.uuid, value.name().into(), None));
                }
            }
            if let (None, Some(link)) = (self.from.link(old_row), self.to.link(row)) {
                writes.push(Write::Link(new.uuid, Some(link.to_string())));
            }
            for value in self.to.components(row).filter(|value| !value.is_structural()) {
                if self.from.components(old_row).all(|had| had != value) {
                    writes.push(Write::Component(new.uuid, value.name().into(), Some(value.to_ron()?)));
                }
            }
        }
        Ok(())
    }
}

fn parent_uuid(entities: &Subtrees, row: usize) -> Option<Uuid> {
    entities.row(row).parent.map(|parent| entities.row(parent).uuid)
}
