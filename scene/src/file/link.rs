//! The second pass of a load: turns entities that name their parents, in any order, into a forest.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::error::line_after;
use super::syntax::{Fault, Parsed, fault, offset};
use crate::{ComponentValue, Flags, Row, Subtrees, Transform, Uuid};

const NONE: u32 = u32::MAX;

/// An entity as the first pass read it.
pub(super) struct Unlinked<'a> {
    /// Where it starts in the file.
    pub at: &'a str,
    pub uuid: Uuid,
    pub name: Cow<'a, str>,
    pub parent: Option<Uuid>,
    pub transform: Transform,
    pub flags: Flags,
    /// Its part of the list of all components.
    pub components: Range<usize>,
}

/// Builds the forest. Siblings keep their order in the file.
pub(super) fn link<'a>(
    text: &'a str,
    entities: &[Unlinked<'a>],
    components: &[ComponentValue],
    warnings: &mut Vec<String>,
) -> Parsed<'a, Subtrees> {
    let parents = find_parents(text, entities, warnings)?;
    let (mut first_child, mut next_sibling) = (vec![NONE; entities.len()], vec![NONE; entities.len()]);
    let mut first_root = NONE;
    for (index, &parent) in parents.iter().enumerate().rev() {
        let first = first_child.get_mut(parent as usize).unwrap_or(&mut first_root);
        next_sibling[index] = std::mem::replace(first, index as u32);
    }

    let mut forest = Subtrees::new();
    let mut reached = vec![false; entities.len()];
    let mut pending = vec![(first_root as usize, None)];
    while let Some((index, parent)) = pending.pop() {
        let Some(entity) = entities.get(index) else { continue };
        let row = Row::with_uuid(entity.uuid, &entity.name).under(parent).at(entity.transform).flagged(entity.flags);
        let row = forest.push(row).map_err(|error| Fault { at: entity.at, cause: error.to_string() })?;
        components[entity.components.clone()].iter().for_each(|value| forest.insert(row, value.clone()));
        reached[index] = true;
        pending.extend([(next_sibling[index] as usize, parent), (first_child[index] as usize, Some(row))]);
    }

    let Some(mut index) = reached.iter().position(|&reached| !reached) else { return Ok(forest) };
    // No root leads here, so climbing ends up going round the cycle.
    while !std::mem::replace(&mut reached[index], true) {
        index = parents[index] as usize;
    }
    fault(entities[index].at, format!("\"{}\" is its own ancestor: the parents form a cycle", entities[index].name))
}

fn find_parents<'a>(text: &'a str, entities: &[Unlinked<'a>], warnings: &mut Vec<String>) -> Parsed<'a, Vec<u32>> {
    let mut by_uuid = HashMap::with_capacity(entities.len());
    for (index, entity) in entities.iter().enumerate() {
        if let Some(first) = by_uuid.insert(entity.uuid.as_u128(), index as u32) {
            let line = line_after(&text[..offset(text, entities[first as usize].at)]);
            return fault(entity.at, format!("duplicate UUID {}: the entity on line {line} has it too", entity.uuid));
        }
    }
    // A line-by-line merge leaves orphans when one side deletes what the other builds on. They are worth keeping.
    let mut orphans = Vec::new();
    let parents = entities.iter().map(|entity| {
        let Some(parent) = entity.parent else { return NONE };
        by_uuid.get(&parent.as_u128()).copied().unwrap_or_else(|| {
            orphans.push((&entity.name, parent));
            NONE
        })
    });
    let parents = parents.collect();
    if let Some((name, parent)) = orphans.first() {
        let whom = super::read::and_others(name, orphans.len());
        warnings.push(format!("the parent of {whom} ({parent}) is not in the file; moved to the top level"));
    }
    Ok(parents)
}
