//! The commands that set up the gizmo. They work in the middle of a drag too.

use maquette_gizmo::{Mode, Pivot, Settings, SnapTo, Space};

use crate::EditorSession;
use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::commands::released::Command;
use crate::commands::tool::TRANSFORM;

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
        snapping("snap_to_grid", "Snap to the Grid Only", 0)
            .summary("Stops snapping to other things")
            .on(|session| session.gizmo_settings().snap.to == SnapTo::Grid)
            .run(|session| adjust(session, |settings| settings.snap.to = SnapTo::Grid)),
        snap_target("snap_to_vertices", "Snap to Vertices", "a vertex", SnapTo::Vertex).keys(&["V"]),
        snap_target("snap_to_edges", "Snap to Edges", "an edge", SnapTo::Edge),
        snap_target("snap_to_faces", "Snap Face to Face", "a face, and turn to meet it", SnapTo::Face),
        snap_target("snap_to_surfaces", "Slide on Surfaces", "a surface, and slide along it", SnapTo::Surface)
            .keys(&["Shift+V"]),
        snapping("turn_to_surfaces", "Turn to Surfaces", 1)
            .summary("Makes what slides on a surface stand square to it")
            .on(|session| session.gizmo_settings().snap.turns_to_surface)
            .run(|session| adjust(session, |settings| settings.snap.turns_to_surface ^= true)),
    ]
}

/// Each is a switch, and switching one off goes back to the grid.
fn snap_target(name: &str, label: &str, target: &str, to: SnapTo) -> CommandEntry {
    snapping(name, label, 0)
        .summary(format!("Makes what is moved snap to {target}"))
        .on(move |session| session.gizmo_settings().snap.to == to)
        .run(move |session| {
            adjust(session, |settings| settings.snap.to = if settings.snap.to == to { SnapTo::Grid } else { to });
        })
}

fn snapping(name: &str, label: &str, group: u8) -> CommandEntry {
    CommandEntry::new(name.to_owned(), label.to_owned()).menu("Edit/Snap", 5 + group).key_rules(|rules| {
        rules.during_drags = true;
        rules.viewport_only = true;
    })
}

/// These also take up the transform tool, and are lit only while it is the active one.
fn mode(command: Command, summary: &str, mode: Mode) -> CommandEntry {
    steering(command, summary)
        .menu(menu::TOOLBAR, menu::TOOLBAR_TOOLS)
        .on(move |session| session.tool().name() == TRANSFORM && session.gizmo_settings().mode == mode)
        .run(move |session| {
            // A key that another tool has passed on must not cost it the work that it is in the middle of.
            if !session.is_tool_busy() {
                session.set_tool(TRANSFORM).expect("every session has it");
            }
            adjust(session, |settings| settings.mode = mode);
        })
}

fn setting(command: Command, summary: &str, change: fn(&mut Settings)) -> CommandEntry {
    steering(command, summary).run(move |session| adjust(session, change))
}

fn steering(command: Command, summary: &str) -> CommandEntry {
    let mut entry = CommandEntry::of(command, summary);
    entry.key_rules.during_drags = true;
    entry.key_rules.viewport_only = true;
    entry
}

fn adjust(session: &mut EditorSession, change: impl FnOnce(&mut Settings)) {
    let mut settings = session.gizmo_settings();
    change(&mut settings);
    session.set_gizmo_settings(settings);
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
