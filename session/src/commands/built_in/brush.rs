//! The commands of the Brush menu.

use maquette_history::{BrushEdit, FaceChange, Outcome};
use maquette_scene::SceneRead;
use maquette_scene::components::Brush;

use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::{EditorSession, SessionError};

/// In metres.
const WALL_THICKNESS: f64 = 0.25;
/// How far into a group the menus look for a brush, since they ask in every frame.
const MOST_SEARCHED: usize = 256;
/// The submenu's group in the context menus, which puts it beside that of prefabs.
const IN_CONTEXT_MENUS: u8 = 6;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        entry("subtract_brushes", "Subtract Brushes", 1)
            .summary("Cuts the selected brushes out of all that they overlap, and deletes them")
            .menu_label("Subtract")
            .keys(&["Ctrl+K"])
            .icon("squares-subtract")
            .try_run(EditorSession::subtract_selection),
        entry("join_brushes", "Join Brushes", 1)
            .summary("Makes one convex brush that holds all the selected ones")
            .menu_label("Join")
            .keys(&["Ctrl+J"])
            .icon("squares-unite")
            .try_run(|session| session.apply(BrushEdit::Join(session.selected()).into())),
        entry("hollow_brushes", "Hollow Brushes", 1)
            .summary("Turns each selected brush into a room, with walls 0.25 m thick")
            .menu_label("Hollow")
            .keys(&["Ctrl+Shift+K"])
            .icon("square-square")
            .try_run(|session| hollow(session, WALL_THICKNESS)),
        entry("hollow_brushes_by_step", "Hollow Brushes by the Snapping Step", 1)
            .summary("The same, with walls as thick as the snapping step for moving")
            .menu_label("Hollow by the Snapping Step")
            .try_run(|session| hollow(session, (f64::from(session.tools.snap().meters) * 1e6).round() / 1e6)),
        entry("texture_lock", "Texture Lock", 2)
            .summary(
                "Whether the selected brushes' textures go along when they move, or stay where they are in the world",
            )
            .on(is_locked)
            .try_run(|session| {
                let locked = !is_locked(session);
                session.apply(BrushEdit::LockTextures { entities: session.selected(), locked }.into())
            }),
        entry("reset_texture_mapping", "Reset Texture Mapping", 2)
            .summary("Takes away the offset, turn and scale of the chosen faces, or of all the selected brushes' faces")
            .icon("rotate-ccw")
            .try_run(|session| {
                let mut change = FaceChange::default();
                change.reset_mapping = true;
                session.apply(BrushEdit::SetFaces { faces: session.faces_to_edit(), change }.into())
            }),
    ]
}

fn entry(name: &str, label: &str, group: u8) -> CommandEntry {
    CommandEntry::new(name, label)
        .menu("Brush", group)
        .menu(format!("{}/Brush", menu::VIEWPORT), IN_CONTEXT_MENUS + group)
        .enabled(|session| active_brush(session).is_some())
}

fn hollow(session: &mut EditorSession, thickness: f64) -> Result<Outcome, SessionError> {
    session.apply(BrushEdit::Hollow { entities: session.selected(), thickness }.into())
}

/// The active entity's brush, or the first below it.
fn active_brush(session: &EditorSession) -> Option<&Brush> {
    let scene = session.scene();
    scene.subtree(session.selection().active(scene)?).take(MOST_SEARCHED).find_map(|id| scene.get(id))
}

fn is_locked(session: &EditorSession) -> bool {
    active_brush(session).is_some_and(|brush| brush.texture_lock)
}
