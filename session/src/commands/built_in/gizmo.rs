//! The commands that set up the gizmo. They work in the middle of a drag too.

use maquette_gizmo::{Mode, Pivot, Settings, Space};

use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::commands::released::Command;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        mode(Command::Translate, "Makes the gizmo move things", Mode::Translate).keys(&["T"]).icon("move"),
        mode(Command::Rotate, "Makes the gizmo turn things", Mode::Rotate).keys(&["R"]).icon("rotate-cw"),
        mode(Command::Scale, "Makes the gizmo scale things", Mode::Scale).keys(&["S"]).icon("scaling"),
        setting(Command::ToggleSpace, "Lines the gizmo up with the world or with the selection", toggle_space)
            .keys(&["L"])
            .on(|session| session.gizmo_settings().space == Space::Local),
        setting(Command::CyclePivot, "Changes what the selection turns and scales about", cycle_pivot).keys(&["P"]),
        setting(Command::ToggleSnap, "Makes drags and placing go by steps", |settings| settings.snap.enabled ^= true)
            .keys(&["Shift+S"])
            .icon("magnet")
            .on(|session| session.gizmo_settings().snap.enabled),
    ]
}

fn mode(command: Command, summary: &str, mode: Mode) -> CommandEntry {
    setting(command, summary, move |settings| settings.mode = mode)
        .menu(menu::TOOLBAR, menu::TOOLBAR_TOOLS)
        .on(move |session| session.gizmo_settings().mode == mode)
}

fn setting(command: Command, summary: &str, change: impl Fn(&mut Settings) + Send + Sync + 'static) -> CommandEntry {
    let mut entry = CommandEntry::of(command, summary);
    entry.key_rules.during_drags = true;
    entry.key_rules.viewport_only = true;
    entry.run(move |session| {
        let mut settings = session.gizmo_settings();
        change(&mut settings);
        session.set_gizmo_settings(settings);
    })
}

fn toggle_space(settings: &mut Settings) {
    settings.space = if settings.space == Space::World { Space::Local } else { Space::World };
}

fn cycle_pivot(settings: &mut Settings) {
    settings.pivot = match settings.pivot {
        Pivot::Active => Pivot::Center,
        Pivot::Center => Pivot::EachOrigin,
        _ => Pivot::Active,
    };
}
