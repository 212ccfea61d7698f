//! Keeps what an instance's root stands for, while its prefab is edited in place.
//!
//! A file with one root gives that root to each instance, and any other file gets a root made for it. Going from the one
//! kind to the other would move every instance's contents and strand the overrides on its root, so no edit may do that.

use maquette_scene::{EntityId, Place, Row, SceneRead, Subtrees};

use crate::edit::Edit;
use crate::operation::move_all;
use crate::{HistoryError, Operation};

/// Runs an operation, and then whatever it takes to keep the root, as part of the same step.
pub(crate) fn run_keeping_root(edit: &mut Edit<'_>, operation: Operation) -> Result<(), HistoryError> {
    let Some(name) = edit.scene.prefab_name().map(str::to_owned) else { return operation.run(edit) };
    let before = edit.scene.fixed_root().map(|root| edit.scene.uuid(root));
    operation.run(edit)?;

    let scene = &*edit.scene;
    let Some(before) = before else {
        return scene.fixed_root().map_or(Ok(()), |only| give_a_root(edit, only, &name));
    };
    match scene.find(before) {
        Some(root) if scene.parent(root).is_none() => {
            let strays = Vec::from_iter(scene.roots().filter(|&id| id != root));
            if strays.is_empty() { Ok(()) } else { move_all(edit, &strays, Place::under(root), true) }
        }
        // An instance has taken its place, which makes the prefab a variant.
        None if scene.fixed_root().is_some_and(|root| scene.link(root).is_some()) => Ok(()),
        _ => Err(HistoryError::RootOfPrefab(name)),
    }
}

/// Puts the only entity at the top under a root like the one that instances have had so far.
fn give_a_root(edit: &mut Edit<'_>, only: EntityId, name: &str) -> Result<(), HistoryError> {
    let mut record = Subtrees::new();
    record.push(Row::new(name))?;
    let root = edit.insert(record)?[0];
    // Callers look there for what they asked for.
    edit.done.outcome.created.pop();
    move_all(edit, &[only], Place::under(root), false)
}
