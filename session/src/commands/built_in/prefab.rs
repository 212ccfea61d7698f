//! The commands of the Prefab menu that need no dialog.

use maquette_history::{Operation, OverrideChoice};
use maquette_scene::prefab::Unpack;
use maquette_scene::{EntityId, SceneRead};

use crate::EditorSession;
use crate::commands::entry::CommandEntry;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::new("apply_overrides", "Apply Overrides")
            .summary("Writes the overrides of the selection, and of all below it, into their prefab")
            .icon("arrow-up-from-line")
            .in_prefab_menus(2)
            .enabled(|session| active_part(session).is_some_and(|id| session.can_apply_overrides(id)))
            .try_run(|session| session.apply(Operation::ApplyOverrides(OverrideChoice::below(session.selected())))),
        CommandEntry::new("revert_overrides", "Revert Overrides")
            .summary("Makes the selection, and all below it, as its prefab has it")
            .icon("rotate-ccw")
            .in_prefab_menus(2)
            .enabled(|session| active_part(session).is_some())
            .try_run(|session| session.apply(Operation::RevertOverrides(OverrideChoice::below(session.selected())))),
        unpack("unpack_prefab", "Unpack Prefab", Unpack::OneLevel)
            .summary("Turns the selected instances into plain entities. Those nested in them stay linked")
            .icon("package-open"),
        unpack("unpack_prefab_completely", "Unpack Prefab Completely", Unpack::All)
            .summary("Turns the selected instances, and those nested in them, into plain entities"),
        CommandEntry::new("link_copies", "Link Copies of Models")
            .summary("Turns every plain copy of a model into an instance that follows its file")
            .icon("link")
            .menu("Prefab", 4)
            .enabled(|session| !session.play.is_on())
            .run(EditorSession::start_linking_copies),
    ]
}

fn unpack(name: &str, label: &str, depth: Unpack) -> CommandEntry {
    let is_instance = |session: &EditorSession| active(session).is_some_and(|id| session.scene().link(id).is_some());
    CommandEntry::new(name, label)
        .in_prefab_menus(3)
        .enabled(is_instance)
        .try_run(move |session| session.apply(Operation::Unpack(session.selected(), depth)))
}

/// Menus ask in every frame, so they judge a selection by its active entity.
fn active(session: &EditorSession) -> Option<EntityId> {
    session.selection().active(session.scene())
}

/// The active entity if it is part of an instance, or else the part that it was added to.
fn active_part(session: &EditorSession) -> Option<EntityId> {
    let scene = session.scene();
    let id = active(session)?;
    [Some(id), scene.parent(id)].into_iter().flatten().find(|&id| scene.instance_of(id).is_some())
}
