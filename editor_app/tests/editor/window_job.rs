//! A designer's main job in the real window. `cargo xtask windows` runs it on the Windows editor too, under Wine.
#![cfg(target_os = "linux")]

use std::fs;

use glam::{IVec2, Vec3};
use serde_json::json;

use crate::desktop::{Desktop, Window};
use crate::driver::{Driver, op, run_script};
use crate::window::{LEVEL, desktop, find_crate, find_x_arrow, quit};

const EDITED: &str = "level.scene.ron*";

/// Picks the crate and drags it along X. Returns where it is then.
fn drag_crate(desktop: &Desktop, window: &mut Window) -> IVec2 {
    let start = find_crate(desktop, window);
    window.click(start);
    let arrow = find_x_arrow(desktop, window, start);
    window.drag(1, arrow, IVec2::X * 40);
    window.wait_for_title(EDITED);
    let end = find_crate(desktop, window);
    assert!(end.x > start.x + 15);
    end
}

fn save(window: &mut Window) {
    window.act("key ctrl+s");
    window.wait_for_title(LEVEL);
}

/// Renames an entity from outside, by a script whose replies come through a pipe.
fn rename_as_colleague(desktop: &Desktop, from: &str, to: &str) {
    let mut colleague = desktop.editor();
    colleague.env("MAQUETTE_STATE_DIR", desktop.path("colleague"));
    let rename = json!({"op": "rename", "entity": from, "name": to});
    let (replies, output) =
        run_script(colleague, &[json!({"op": "open", "path": LEVEL}), rename, json!({"op": "save"})]);
    assert!(output.status.success() && replies.len() == 3, "{replies:?}");
}

#[test]
fn a_drag_is_saved_and_the_next_outlives_a_kill_and_merges_with_a_colleagues_work() {
    let desktop = desktop();
    let saved_position = || {
        let mut editor = Driver::new();
        op!(editor, "open", "path": desktop.path(LEVEL));
        editor.vector("Crate", "position") + editor.vector("crate", "position")
    };
    let mut window = desktop.open(LEVEL);
    drag_crate(&desktop, &mut window);
    save(&mut window);
    let first = saved_position();
    assert!(first.x > 0.1 && first.with_x(0.0) == Vec3::ZERO, "{first}");

    window.act("key ctrl+shift+a");
    drag_crate(&desktop, &mut window);
    window.kill();
    rename_as_colleague(&desktop, "Left", "West");

    let mut window = desktop.open(LEVEL);
    window.wait_until_asleep();
    // The answer to "Recover your work?"
    window.act("key Return");
    window.wait_for_title(EDITED);
    find_crate(&desktop, &mut window);

    // Now the file changes under unsaved work. The window shows that it has noticed by saving with no question.
    rename_as_colleague(&desktop, "Right", "East");
    window.wait_until_asleep();
    save(&mut window);
    quit(window);
    let text = fs::read_to_string(desktop.path(LEVEL)).unwrap();
    assert!(text.contains("\"West\"") && text.contains("\"East\""), "{text}");
    assert!(saved_position().x > first.x + 0.1);
    let mut kept = fs::read_dir(desktop.path("state/recovery")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(kept.find(|path| path.is_file()), None);
}
