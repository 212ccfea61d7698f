//! The real window, on a virtual display and under the validation layers.
#![cfg(target_os = "linux")]

use std::fs;

use glam::{IVec2, Vec3};
use maquette_gizmo::AXIS_COLORS;

use crate::desktop::{Desktop, Window};
use crate::driver::{Driver, assert_near, op};

pub const LEVEL: &str = "level.scene.ron";

/// A desktop with a level of one magenta crate, a colour that nothing else on the screen has.
pub fn desktop() -> Desktop {
    let (desktop, mut editor) = (Desktop::new(), Driver::new());
    editor.cube("Crate", [0.0; 3]);
    op!(editor, "create_material", "entities": ["Crate"], "name": "Loud", "value": {"base_color": [1, 0, 1, 1], "unlit": true});
    // In a hidden folder, or the asset panel would show the colour too.
    fs::create_dir(desktop.path(".kit")).unwrap();
    op!(editor, "save", "path": desktop.path(".kit/crate.glb"));
    op!(editor, "new");
    op!(editor, "import", "path": desktop.path(".kit/crate.glb"), "group": true);
    editor.cube("Left", [-2.5, 0.0, 2.0]);
    editor.cube("Right", [2.5, 0.0, -2.0]);
    op!(editor, "save", "path": desktop.path(LEVEL));
    desktop
}

pub fn is_magenta([red, green, blue]: [u8; 3]) -> bool {
    red > 200 && green < 90 && blue > 200
}

pub fn pixels(desktop: &Desktop, is_wanted: impl Fn([u8; 3]) -> bool) -> Vec<IVec2> {
    let screen = desktop.screen();
    let wanted = screen.enumerate_pixels().filter(|(.., pixel)| is_wanted(pixel.0));
    wanted.map(|(x, y, _)| IVec2::new(x as i32, y as i32)).collect()
}

/// The middle of the crate's picture, once the editor has come to rest with it in view.
#[track_caller]
pub fn find_crate(desktop: &Desktop, window: &mut Window) -> IVec2 {
    window.wait_for("the crate", |window| {
        window.wait_until_asleep();
        let found = pixels(desktop, is_magenta);
        let (min, max) = (found.iter().copied().reduce(IVec2::min)?, found.iter().copied().reduce(IVec2::max)?);
        Some((min + max) / 2)
    })
}

/// A point on the X arrow of a gizmo that is at `origin`.
#[track_caller]
pub fn find_x_arrow(desktop: &Desktop, window: &mut Window, origin: IVec2) -> IVec2 {
    window.wait_for("the gizmo", |_| {
        let red = pixels(desktop, |pixel| pixel == AXIS_COLORS[0]).into_iter();
        red.filter(|at| (55 * 55..80 * 80).contains(&at.distance_squared(origin))).max_by_key(|at| at.x)
    })
}

#[track_caller]
pub fn quit(window: Window) {
    window.act("key ctrl+q");
    let (status, log) = window.wait_for_exit();
    assert!(status.success() && !log.contains("ERROR"), "{status}: {log}");
}

#[test]
fn a_crate_is_clicked_dragged_undone_saved_and_found_again_after_reopening() {
    let desktop = desktop();
    let mut window = desktop.open(LEVEL);
    let start = find_crate(&desktop, &mut window);

    window.click(start);
    let arrow = find_x_arrow(&desktop, &mut window, start);
    window.drag(1, arrow, IVec2::X * 40);
    window.wait_for_title("level.scene.ron*");
    assert!(find_crate(&desktop, &mut window).x > start.x + 15);
    window.act("key ctrl+z");
    window.wait_for_title(LEVEL);
    // Its outline now covers a pixel or two.
    assert!(find_crate(&desktop, &mut window).chebyshev_distance(start) <= 2);

    // All at once, as keys reach an editor that is busy. Each letter of the name is also a shortcut.
    window.act("key --delay 0 ctrl+shift+z F2 s h i r t Return");
    window.wait_for_title("level.scene.ron*");
    window.act("key ctrl+s");
    window.wait_for_title(LEVEL);
    let moved = find_crate(&desktop, &mut window);

    window.drag(2, start, IVec2::new(20, 60));
    assert_ne!(find_crate(&desktop, &mut window), moved);
    window.act("windowsize --sync WINDOW 900 600");
    find_crate(&desktop, &mut window);
    window.act("windowunmap --sync WINDOW");
    window.wait_until_asleep();
    window.act("windowmap --sync WINDOW windowfocus --sync WINDOW mousemove 0 0 key Escape");
    let left_at = find_crate(&desktop, &mut window);
    quit(window);

    let mut window = desktop.open(LEVEL);
    assert_eq!(find_crate(&desktop, &mut window), left_at);
    assert!(window.act("getwindowgeometry WINDOW").contains("900x600"));
    quit(window);

    let mut editor = Driver::new();
    op!(editor, "open", "path": desktop.path(LEVEL));
    let position = editor.vector("shirt", "position");
    assert!(position.x > 0.1 && position.with_x(0.0) == Vec3::ZERO, "{position}");
}

#[test]
fn with_no_display_no_driver_or_no_file_there_is_one_message_that_names_the_remedy() {
    let desktop = Desktop::new();
    let [mut no_display, mut no_driver, mut no_file] = [(); 3].map(|()| desktop.editor());
    no_display.env_remove("DISPLAY");
    no_driver.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
    no_file.arg("gone.scene.ron");
    let cases = [
        (no_display, ["no display", "editor_app render", "editor_app script"]),
        (no_driver, ["Vulkan driver", "editor_app doctor", "mesa-vulkan-drivers"]),
        (no_file, ["can't open", "gone.scene.ron", "Check the name"]),
    ];
    for (mut command, words) in cases {
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let is_clear = message.lines().count() == 1 && words.iter().all(|word| message.contains(word));
        assert!(output.status.code() == Some(2) && is_clear, "{}: {message}", output.status);
    }
    assert!(!fs::exists(desktop.path("config")).unwrap());
}

#[test]
fn in_play_the_mouse_turns_the_view_and_the_keys_walk() {
    let (desktop, mut editor) = (desktop(), Driver::new());
    op!(editor, "open", "path": desktop.path(LEVEL));
    op!(editor, "create", "name": "Ghost", "kind": "camera", "position": [0, 0, 30]);
    op!(editor, "add_component", "entities": ["Ghost"], "component": "collider", "value": {"shape": {"capsule": {"radius": 0.4, "half_height": 0.5}}});
    op!(editor, "add_component", "entities": ["Ghost"], "component": "character_controller", "value": {"gravity_factor": 0, "move_speed": 1});
    op!(editor, "save");
    let mut window = desktop.open(LEVEL);
    let edited = find_crate(&desktop, &mut window);
    let seen = || pixels(&desktop, is_magenta);
    let left_edge = || seen().iter().map(|at| at.x).min();
    let size = seen().len();
    let distant_left_edge = || Some(seen()).filter(|found| found.len() < size / 2)?.iter().map(|at| at.x).min();

    window.act("key F5");
    let start = window.wait_for("the player's view", |_| distant_left_edge());
    window.act("mousemove_relative 40 0");
    let turned = window.wait_for("a turn", |_| left_edge().filter(|&edge| edge < start - 20));
    window.act("keydown a");
    window.wait_for("a sidestep", |_| left_edge().filter(|&edge| edge > turned + 5));
    window.act("keyup a key F8");
    assert_eq!(find_crate(&desktop, &mut window), edited);
    window.wait_for_title(LEVEL);

    window.act("key ctrl+a key F5");
    let start = window.wait_for("the player's view", |_| distant_left_edge());
    window.act("mousemove_relative 100 0");
    window.wait_for("a turn", |_| left_edge().filter(|&edge| edge < start - 20));
    window.act("key shift+F8");
    window.wait_for_title("level.scene.ron*");
    window.act("key ctrl+s");
    window.wait_for_title(LEVEL);
    op!(editor, "open", "path": desktop.path(LEVEL));
    assert_near(editor.vector("Ghost", "rotation"), [0.0, -12.0, 0.0]);
}

#[test]
fn flying_turns_on_past_the_screens_edge_and_gives_the_pointer_back_where_it_was_taken() {
    let desktop = desktop();
    let mut window = desktop.open(LEVEL);
    let start = find_crate(&desktop, &mut window);
    window.act(&format!("mousemove {} {} mousedown 3", start.x, start.y));
    // Motion that was lost at the right edge would not be made up on the way back.
    for by in [20, 240, 240, 240, -240, -240, -240, -50] {
        window.act(&format!("mousemove_relative -- {by} 0"));
        window.wait_until_asleep();
    }
    assert!(find_crate(&desktop, &mut window).x > start.x + 15);
    window.act("mousemove_relative 30 0");
    window.wait_until_asleep();
    window.act("mouseup 3");
    assert!(find_crate(&desktop, &mut window).chebyshev_distance(start) <= 2);
    assert!(window.act("getmouselocation").starts_with(&format!("x:{} y:{} ", start.x + 20, start.y)));
}

#[test]
fn a_window_that_is_left_alone_shows_a_model_that_has_changed() {
    let desktop = desktop();
    let mut window = desktop.open(LEVEL);
    find_crate(&desktop, &mut window);
    let mut artist = Driver::new();
    artist.cube("Crate", [0.0; 3]);
    op!(artist, "create_material", "entities": ["Crate"], "name": "Loud");
    op!(artist, "save", "path": desktop.path(".kit/crate.glb"));
    window.wait_for("the new colour", |_| pixels(&desktop, is_magenta).is_empty().then_some(()));
    window.wait_until_asleep();
}
