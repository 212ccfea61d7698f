//! The commands that every session has, a file for each subject.

mod add;
mod brush;
mod compare;
mod edit;
mod file;
mod gizmo;
mod play;
mod prefab;
mod select;
mod sight;
mod view;

use super::entry::CommandEntry;

/// In the order of the palette and of the manual.
const SUBJECTS: &[fn() -> Vec<CommandEntry>] = &[
    file::entries,
    compare::entries,
    edit::entries,
    add::entries,
    crate::environment::lights::commands,
    brush::entries,
    prefab::entries,
    crate::layout::ops::entries,
    select::entries,
    gizmo::entries,
    play::entries,
    view::entries,
    sight::entries,
];

pub(super) fn entries() -> impl Iterator<Item = CommandEntry> {
    SUBJECTS.iter().flat_map(|entries| entries())
}
