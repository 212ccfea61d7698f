//! The real window, under a Wayland compositor and the validation layers.
#![cfg(target_os = "linux")]

use std::process::Command;

use glam::{IVec2, Vec3};

use crate::desktop::{Desktop, Window};
use crate::driver::{Driver, op};
use crate::window::{LEVEL, desktop, find_crate, find_x_arrow, is_magenta, pixels, quit};

fn drag_crate(desktop: &Desktop, window: &mut Window) {
    let start = find_crate(desktop, window);
    window.click(start);
    let arrow = find_x_arrow(desktop, window, start);
    window.drag(1, arrow, IVec2::X * 40);
    window.wait_for_title("level.scene.ron*");
}

#[track_caller]
fn assert_crate_was_moved(desktop: &Desktop) {
    let mut editor = Driver::new();
    op!(editor, "open", "path": desktop.path(LEVEL));
    let position = editor.vector("crate", "position");
    assert!(position.x > 0.1 && position.with_x(0.0) == Vec3::ZERO, "{position}");
}

#[test]
fn at_a_fractional_scale_a_crate_is_clicked_dragged_copied_and_saved() {
    let desktop = desktop().with_wayland();
    desktop.compositor().order("output * scale 1.25");
    let mut window = desktop.open(LEVEL);
    drag_crate(&desktop, &mut window);
    window.act("key ctrl+s");
    window.wait_for_title(LEVEL);

    window.act("key ctrl+c");
    let mut paste = Command::new("wl-paste");
    desktop.compositor().admit(&mut paste);
    window.wait_for("the crate on the clipboard", |_| {
        let text = paste.output().expect("wl-clipboard is needed; `cargo xtask test` installs it").stdout;
        String::from_utf8_lossy(&text).contains("Crate").then_some(())
    });
    window.act("key ctrl+v");
    window.wait_for_title("level.scene.ron*");
    window.act("key ctrl+z");
    window.wait_for_title(LEVEL);
    quit(window);
    assert_crate_was_moved(&desktop);
}

#[test]
fn a_hidden_window_asks_about_unsaved_work_and_quits_however_much_it_has_drawn() {
    let desktop = desktop().with_wayland();
    let compositor = desktop.compositor();
    let mut window = desktop.open(LEVEL);
    drag_crate(&desktop, &mut window);
    compositor.order("workspace 2");
    compositor.order("[app_id=maquette] kill");
    window.wait_until_asleep();
    compositor.order("workspace 1");
    window.wait_until_asleep();
    window.act("key Return");
    assert!(window.wait_for_exit().0.success());
    assert_crate_was_moved(&desktop);

    let mut window = desktop.open(LEVEL);
    find_crate(&desktop, &mut window);
    compositor.order("workspace 2");
    window.wait_for("an empty screen", |_| pixels(&desktop, is_magenta).is_empty().then_some(()));
    // Each of these is drawn, and the compositor asks for none of those frames.
    let mut colleague = Driver::new();
    op!(colleague, "open", "path": desktop.path(LEVEL));
    for name in ["One", "Two", "Three"] {
        colleague.cube(name, [0.0, 3.0, 0.0]);
        op!(colleague, "save");
        window.wait_until_asleep();
    }
    compositor.order("[app_id=maquette] kill");
    let (status, log) = window.wait_for_exit();
    assert!(status.success() && !log.contains("ERROR"), "{status}: {log}");
}

#[test]
fn flying_locks_the_pointer_and_turns_the_view() {
    let desktop = desktop().with_wayland();
    let mut window = desktop.open(LEVEL);
    let start = find_crate(&desktop, &mut window);
    window.act(&format!("mousemove {} {} mousedown 3", start.x, start.y));
    for _ in 0..2 {
        window.act("mousemove_relative 15 0");
        window.wait_until_asleep();
    }
    let turned = find_crate(&desktop, &mut window);
    assert!(turned.x < start.x - 10, "{turned} from {start}");
    window.act("mouseup 3");
    window.wait_until_asleep();
    window.click(turned);
    find_x_arrow(&desktop, &mut window, turned);
    window.act("key ctrl+q");
    assert!(!window.wait_for_exit().1.contains("will not hold the pointer"));
}
