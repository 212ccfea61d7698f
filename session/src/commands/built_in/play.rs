//! The commands of the Play menu: running the level, and using physics to edit it.

use maquette_physics::FitShape;
use maquette_scene::components::Motion;

use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::commands::released::Command;
use crate::{EditorSession, PlayState, SessionError};

/// Each with its word in a command's name, and its label.
const SHAPES: [(FitShape, &str, &str); 5] = [
    (FitShape::Box, "box", "Box"),
    (FitShape::Sphere, "sphere", "Sphere"),
    (FitShape::Capsule, "capsule", "Capsule"),
    (FitShape::Hull, "hull", "Convex Hull"),
    (FitShape::Mesh, "mesh", "Mesh"),
];
/// Each with its label, and what it makes of the entity.
const MOTIONS: [(Option<Motion>, &str, &str); 4] = [
    (Some(Motion::Static), "Static", "a body that never moves"),
    (Some(Motion::Kinematic), "Kinematic", "a body that the game moves"),
    (Some(Motion::Dynamic), "Dynamic", "a body that falls"),
    (None, "Child", "part of the body above it"),
];

pub(super) fn entries() -> Vec<CommandEntry> {
    [transport(), fits(), physics()].concat()
}

fn transport() -> Vec<CommandEntry> {
    let entries = [
        CommandEntry::of(Command::Play, "Runs the level, or resumes it")
            .keys(&["F5"])
            .icon("play")
            .menu(menu::TOOLBAR, 5)
            .on(is_in_play)
            .try_run(EditorSession::play_when_ready),
        CommandEntry::of(Command::Pause, "Stops the clock, or starts it again")
            .keys(&["F6"])
            .icon("pause")
            .menu(menu::TOOLBAR, 5)
            .enabled(is_in_play)
            .on(|session| session.play_state() == PlayState::Paused)
            .try_run(pause_or_resume),
        CommandEntry::of(Command::Step, "Pauses, and takes one step")
            .keys(&["F7"])
            .icon("step-forward")
            .menu(menu::TOOLBAR, 5)
            .enabled(is_in_play)
            .try_run(|session| {
                session.pause();
                session.step()
            }),
        CommandEntry::of(Command::Stop, "Gives back the scene as it was before Play")
            .keys(&["F8"])
            .icon("square")
            .menu(menu::TOOLBAR, 5)
            .enabled(is_in_play)
            .run(EditorSession::stop),
        CommandEntry::of(Command::StopKeeping, "Stops, and leaves the selection where Play took it")
            .keys(&["Shift+F8"])
            .enabled(|session| is_in_play(session) && !session.selection().is_empty())
            .try_run(|session| session.stop_keeping(&session.selected())),
    ];
    entries.map(|entry| entry.menu("Play", 0).key_rules(|rules| rules.while_walking = true)).into()
}

fn fits() -> Vec<CommandEntry> {
    let mut entries = Vec::new();
    for (motion, motion_label, outcome) in MOTIONS {
        for (shape, shape_word, shape_label) in SHAPES {
            // A mesh has no inside, so it can't give a body its mass.
            if shape == FitShape::Mesh && motion == Some(Motion::Dynamic) {
                continue;
            }
            let name = format!("fit_{}_{shape_word}", motion_label.to_lowercase());
            let entry = CommandEntry::new(name, format!("Fit {motion_label} {shape_label} Collider"))
                .summary(format!("Makes each selected entity {outcome}"))
                .menu_label(shape_label)
                .menu(format!("Play/Fit {motion_label} Collider"), 1)
                .needs_selection()
                .try_run(move |session| session.start_fitting_colliders(&session.selected(), shape, motion));
            entries.push(entry);
        }
    }
    entries
}

fn physics() -> Vec<CommandEntry> {
    vec![
        CommandEntry::of(Command::Settle, "Lets the selection fall until it rests")
            .keys(&["Shift+End"])
            .menu("Play", 1)
            .needs_selection()
            .try_run(EditorSession::settle_selection),
        CommandEntry::of(Command::ToggleColliders, "Draws every collider, and not only the selection's")
            .keys(&["C"])
            .menu("Play", 2)
            .on(|session| session.preferences().colliders)
            .run(|session| session.preferences_mut().colliders ^= true),
        CommandEntry::of(Command::ToggleColliderSelection, "Makes clicks go by colliders, and not by what is drawn")
            .menu("Play", 2)
            .on(|session| session.preferences().select_by_collider)
            .run(|session| session.preferences_mut().select_by_collider ^= true),
    ]
}

fn is_in_play(session: &EditorSession) -> bool {
    session.play_state() != PlayState::Editing
}

fn pause_or_resume(session: &mut EditorSession) -> Result<(), SessionError> {
    if session.play_state() == PlayState::Paused {
        return session.play_when_ready();
    }
    session.pause();
    Ok(())
}
