//! The commands of the View menu: moving the camera, and choosing what the viewport shows.

use maquette_viewport::{AxisView, ViewLayout};

use crate::commands::entry::CommandEntry;
use crate::commands::menu;
use crate::commands::released::Command;
use crate::{EditorSession, SessionError};

pub(super) fn entries() -> Vec<CommandEntry> {
    [framing(), sides(), layouts(), switches(), scene_cameras()].concat()
}

fn framing() -> Vec<CommandEntry> {
    vec![
        CommandEntry::of(Command::Frame, "Brings the selection into view")
            .keys(&["F"])
            .icon("focus")
            .menu("View", 0)
            .menu(menu::TOOLBAR, 4)
            .menu(menu::VIEWPORT, 5)
            .menu(menu::HIERARCHY, 5)
            .run(EditorSession::frame_selection),
        CommandEntry::of(Command::FrameAll, "Brings the whole scene into view")
            .keys(&["Shift+F"])
            .icon("maximize")
            .menu("View", 0)
            .menu(menu::VIEWPORT_BACKGROUND, 5)
            .run(EditorSession::frame_all),
        CommandEntry::of(Command::ToggleIsolation, "Shows the selection alone for now, or everything again")
            .enabled(|session| session.is_isolating() || !session.selection().is_empty())
            .on(EditorSession::is_isolating)
            .run(EditorSession::toggle_isolation),
        CommandEntry::of(Command::ToggleOrthographic, "Switches between perspective and parallel projection")
            .keys(&["5"])
            .menu("View", 1)
            .menu(menu::VIEW_LABEL, 0)
            .on(|session| session.viewport().camera().is_orthographic())
            .run(|session| {
                session.move_camera(|camera, _| camera.set_orthographic(!camera.camera().is_orthographic()));
            }),
    ]
}

fn sides() -> Vec<CommandEntry> {
    let sides = [
        (Command::ViewFront, AxisView::Front, "1", "Looks along −Z"),
        (Command::ViewBack, AxisView::Back, "Ctrl+1", "Looks along +Z"),
        (Command::ViewRight, AxisView::Right, "3", "Looks along −X"),
        (Command::ViewLeft, AxisView::Left, "Ctrl+3", "Looks along +X"),
        (Command::ViewTop, AxisView::Top, "7", "Looks straight down"),
        (Command::ViewBottom, AxisView::Bottom, "Ctrl+7", "Looks straight up"),
    ];
    let entry = |(command, side, key, summary): (Command, AxisView, &str, &str)| {
        CommandEntry::of(command, summary)
            .keys(&[key])
            .menu("View/View From", 1)
            .menu(menu::VIEW_LABEL, 1)
            .run(move |session| session.move_camera(|camera, _| camera.view_from(side)))
    };
    sides.map(entry).into()
}

fn layouts() -> Vec<CommandEntry> {
    let layouts = [
        (ViewLayout::Single, "views_single", "One View", "Alt+1", "Gives the main view all the room"),
        (ViewLayout::SideBySide, "views_side_by_side", "Two Views", "Alt+2", "Adds a view from the top"),
        (ViewLayout::Quad, "views_quad", "Four Views", "Alt+4", "Adds views from the top, the front and the side"),
    ];
    let mut entries = Vec::new();
    for (layout, name, label, key, summary) in layouts {
        let entry = CommandEntry::new(name, label)
            .summary(summary)
            .keys(&[key])
            .menu("View/Layout", 1)
            .on(move |session| session.split().layout == layout)
            .run(move |session| session.set_view_layout(layout));
        entries.push(entry);
    }
    let center = CommandEntry::new("center_other_views", "Centre Other Views")
        .summary("Moves the other views to show what the active one does")
        .keys(&["Alt+F"])
        .menu("View/Layout", 2)
        .enabled(|session| session.split().layout != ViewLayout::Single)
        .run(EditorSession::center_other_views);
    entries.push(center);
    entries
}

fn switches() -> Vec<CommandEntry> {
    // These help to see what a drag is doing, so they work during one.
    let in_toolbar =
        |entry: CommandEntry| entry.menu(menu::TOOLBAR_SWITCHES, 0).key_rules(|rules| rules.during_drags = true);
    let entries = [
        in_toolbar(CommandEntry::of(Command::ToggleGrid, "Shows or hides the active view's grid"))
            .keys(&["G"])
            .icon("grid-3x3")
            .on(|session| session.view_look().grid)
            .run(toggle_grid),
        in_toolbar(CommandEntry::of(Command::ToggleIcons, "Shows or hides the icons of lights, cameras and empties"))
            .icon("lightbulb")
            .on(|session| session.preferences().icons)
            .run(|session| session.preferences_mut().icons ^= true),
        CommandEntry::of(Command::ToggleGizmo, "Shows or hides the gizmo")
            .on(|session| session.preferences().gizmo)
            .run(|session| session.preferences_mut().gizmo ^= true),
        in_toolbar(CommandEntry::of(Command::ToggleXray, "Lets outlines and the marquee reach through things"))
            .keys(&["X"])
            .icon("blend")
            .on(|session| session.preferences().xray)
            .run(|session| session.preferences_mut().xray ^= true),
    ];
    entries.map(|entry| entry.menu("View", 3)).into()
}

fn scene_cameras() -> Vec<CommandEntry> {
    let entries = [
        CommandEntry::of(Command::LookThroughCamera, "Shows what the scene's camera sees, or goes back")
            .keys(&["0"])
            .icon("video")
            .menu(menu::TOOLBAR_SWITCHES, 1)
            .menu(menu::VIEW_LABEL, 0)
            .on(|session| session.looking_through().is_some())
            .run(toggle_looking_through),
        CommandEntry::of(Command::AlignCameraToView, "Moves the scene's camera to where you look from")
            .keys(&["Ctrl+0"])
            .try_run(|session| session.align_to_view(session.scene_camera().ok_or(SessionError::NoCamera)?)),
    ];
    entries.map(|entry| entry.menu("View", 2).enabled(|session| session.scene_camera().is_some())).into()
}

fn toggle_grid(session: &mut EditorSession) {
    let mut look = session.view_look();
    look.grid = !look.grid;
    session.set_view_look(look);
}

fn toggle_looking_through(session: &mut EditorSession) {
    let camera = if session.looking_through().is_some() { None } else { session.scene_camera() };
    session.look_through(camera);
}
