//! Turns entities that name their parents, in any order, into a forest.
//!
//! In a file as we write it, each parent is on the path to the entity before, so the rows are the forest as they come.
//! Only a file with *strays*, whose parent is not on that path, is sorted afterwards.

use foldhash::HashMap;

use super::MAX_ENTITIES;
use super::entity::Unlinked;
use super::error::line_after;
use super::read::and_others;
use super::syntax::{Parsed, fault, offset};
use crate::components::Foreign;
use crate::{Row, Subtrees, Uuid, Warning, WarningKind};

const NONE: usize = usize::MAX;

#[derive(Default)]
pub(super) struct Linker {
    /// In the order of the file, with each stray as a root.
    pub rows: Subtrees,
    /// The rows that have unknown data.
    pub foreigners: Vec<usize>,
    /// Where each row starts in the text that it was read from.
    starts: Vec<usize>,
    path: Vec<(u128, usize)>,
    /// Each with the parent that it names.
    strays: Vec<(usize, Uuid)>,
}

impl Linker {
    pub fn push<'a>(&mut self, text: &'a str, entity: Unlinked<'a>) -> Parsed<'a, ()> {
        let Unlinked { at, uuid, name, parent, transform, flags, components } = entity;
        if self.rows.len() == MAX_ENTITIES {
            return fault(at, format!("the file has more than the limit of {MAX_ENTITIES} entities"));
        }
        let wanted = parent.map(|parent| parent.as_u128());
        while self.path.pop_if(|(above, _)| Some(*above) != wanted).is_some() {}
        let parent_row = self.path.last().map(|&(_, row)| row);
        let row = self.rows.push_checked(Row::with_uuid(uuid, &name).under(parent_row).at(transform).flagged(flags));
        if let (Some(parent), None) = (parent, parent_row) {
            self.strays.push((row, parent));
        }
        if components.last().is_some_and(|last| last.get::<Foreign>().is_some()) {
            self.foreigners.push(row);
        }
        components.into_iter().for_each(|value| self.rows.insert(row, value));
        self.starts.push(offset(text, at));
        self.path.push((uuid.as_u128(), row));
        Ok(())
    }

    /// The forest. Siblings keep their order in the file.
    pub fn finish<'a>(self, text: &'a str, warnings: &mut Vec<Warning>) -> Parsed<'a, Subtrees> {
        // A row that was skimmed has no true place in `text`, but then a fault is looked for again in the whole file.
        let split_at = |row: usize| text.split_at(text.floor_char_boundary(self.starts[row]));
        if let Some([row, earlier]) = self.rows.first_repeat() {
            let (uuid, line) = (self.rows.row(row).uuid, line_after(split_at(earlier).0));
            return fault(split_at(row).1, format!("duplicate UUID {uuid}: the entity on line {line} has it too"));
        }
        if self.strays.is_empty() {
            return Ok(self.rows);
        }
        self.sorted(&self.parents(warnings)).or_else(|row| {
            let name = self.rows.row(row).name;
            fault(split_at(row).1, format!("\"{name}\" is its own ancestor: the parents form a cycle"))
        })
    }

    fn parents(&self, warnings: &mut Vec<Warning>) -> Vec<usize> {
        let mut wanted: HashMap<Uuid, usize> = self.strays.iter().map(|&(_, parent)| (parent, NONE)).collect();
        let mut parents = Vec::with_capacity(self.rows.len());
        for index in 0..self.rows.len() {
            let row = self.rows.row(index);
            wanted.entry(row.uuid).and_modify(|found| *found = index);
            parents.push(row.parent.unwrap_or(NONE));
        }
        self.strays.iter().for_each(|(row, parent)| parents[*row] = wanted[parent]);

        // A line-by-line merge leaves orphans when one side deletes what the other builds on. They are worth keeping.
        let mut orphans = self.strays.iter().filter(|(row, _)| parents[*row] == NONE);
        if let Some(&(row, parent)) = orphans.next() {
            let whom = and_others(self.rows.row(row).name, 1 + orphans.count());
            let text = format!("the parent of {whom} ({parent}) is not in the file; moved to the top level");
            warnings.push(Warning::new(WarningKind::DanglingReference, text).about(self.rows.row(row).uuid));
        }
        parents
    }

    /// The rows in document order, or one that is on a cycle.
    fn sorted(&self, parents: &[usize]) -> Result<Subtrees, usize> {
        let (mut first_child, mut next_sibling) = (vec![NONE; parents.len()], vec![NONE; parents.len()]);
        let mut first_root = NONE;
        for (index, &parent) in parents.iter().enumerate().rev() {
            let first = first_child.get_mut(parent).unwrap_or(&mut first_root);
            next_sibling[index] = std::mem::replace(first, index);
        }

        let mut forest = Subtrees::new();
        let mut reached = vec![false; parents.len()];
        let mut pending = vec![(first_root, None)];
        while let Some((index, parent)) = pending.pop() {
            if index != NONE {
                let row = forest.push_checked(self.rows.row(index).under(parent));
                self.rows.components(index).for_each(|value| forest.insert(row, value.clone()));
                reached[index] = true;
                pending.extend([(next_sibling[index], parent), (first_child[index], Some(row))]);
            }
        }

        let Some(mut index) = reached.iter().position(|&reached| !reached) else { return Ok(forest) };
        // No root leads here, so climbing ends up going round the cycle.
        while !std::mem::replace(&mut reached[index], true) {
            index = parents[index];
        }
        Err(index)
    }
}
