//! Commands that compare the scene with another version, and work through a merge's conflicts.

use crate::commands::entry::CommandEntry;
use crate::commands::released::Command;
use crate::{EditorSession, PlayState, SessionError, Side};

const MENU: &str = "File/Compare";

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::of(Command::CompareWithCommit, "Shows what has changed since git's last commit")
            .icon("git-commit-horizontal")
            .menu(MENU, 3)
            .enabled(|session| session.play_state() == PlayState::Editing && session.path().is_some())
            .try_run(|session| session.compare_with_commit("HEAD")),
        CommandEntry::of_host(Command::CompareWithFile, "Shows how the scene differs from a file")
            .icon("file-diff")
            .menu(MENU, 3)
            .enabled(|session| session.play_state() == PlayState::Editing),
        CommandEntry::of(Command::StopComparing, "Ends the comparison")
            .menu(MENU, 3)
            .enabled(|session| session.compared_with().is_some())
            .run(EditorSession::stop_comparing),
        on_conflict(Command::NextConflict, "Selects and frames the next conflict", next).keys(&["N"]).menu(MENU, 4),
        on_conflict(Command::PreviousConflict, "Selects and frames the previous conflict", previous)
            .keys(&["Shift+N"])
            .menu(MENU, 4),
        on_conflict(Command::KeepOurs, "Settles the current conflict as the scene is", |session, current| {
            resolve(session, Some(current), Side::Ours)
        })
        .menu(MENU, 5),
        on_conflict(Command::TakeTheirs, "Settles the current conflict for the other side", |session, current| {
            resolve(session, Some(current), Side::Theirs)
        })
        .menu(MENU, 5),
        on_conflict(Command::KeepAllOurs, "Settles every conflict as the scene is", |session, _| {
            resolve(session, None, Side::Ours)
        })
        .menu(MENU, 6),
        on_conflict(Command::TakeAllTheirs, "Settles every conflict for the other side", |session, _| {
            resolve(session, None, Side::Theirs)
        })
        .menu(MENU, 6),
    ]
}

/// A command whose function is given the index of the current conflict.
fn on_conflict(
    command: Command,
    summary: &str,
    function: fn(&mut EditorSession, usize) -> Result<(), SessionError>,
) -> CommandEntry {
    CommandEntry::of(command, summary).enabled(|session| session.current_conflict().is_some()).try_run(move |session| {
        let current = session.current_conflict().ok_or(SessionError::Unavailable(command))?;
        function(session, current)
    })
}

fn next(session: &mut EditorSession, current: usize) -> Result<(), SessionError> {
    let count = session.scene().conflicts().len();
    session.show_conflict((current + 1) % count)
}

fn previous(session: &mut EditorSession, current: usize) -> Result<(), SessionError> {
    let count = session.scene().conflicts().len();
    session.show_conflict((current + count - 1) % count)
}

/// Resolves one conflict, or all, and goes on to the next that is left.
fn resolve(session: &mut EditorSession, conflict: Option<usize>, side: Side) -> Result<(), SessionError> {
    match conflict {
        Some(index) => session.resolve_conflict(index, side)?,
        None => session.resolve_all_conflicts(side)?,
    }
    match session.current_conflict() {
        Some(next) => session.show_conflict(next),
        None => Ok(()),
    }
}
