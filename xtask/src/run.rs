//! `cargo xtask run`: set up, build and start the editor. With no display it shows what it can by script instead.

use std::io::Write;
use std::process::Stdio;

use crate::process::{Result, cargo, check, execute, root};
use crate::setup;

const TOUR: &str = include_str!("tour.jsonl");

/// Where the tour writes its picture.
const PICTURE: &str = "target/demo.png";

pub fn run(arguments: &[String]) -> Result {
    setup::ensure(&[setup::VULKAN, setup::driver_if_absent(), setup::WINDOW])?;
    let mut editor = cargo("run", ".");
    editor.args(["--release", "--package", "editor_app", "--"]);
    if has_display() || !arguments.is_empty() {
        return execute(editor.args(arguments));
    }

    eprintln!("There is no display, so the demo level will be edited by script and drawn to a file.");
    std::fs::create_dir_all(root().join("target")).map_err(|error| format!("cannot create target/: {error}"))?;
    let status = editor.arg("script").current_dir(root()).stdin(Stdio::piped()).spawn().and_then(|mut child| {
        let sent = child.stdin.take().expect("standard input is piped").write_all(TOUR.as_bytes());
        // If the build failed the pipe is broken too, and the exit status says more.
        child.wait().and_then(|status| if status.success() { sent.map(|()| status) } else { Ok(status) })
    });
    check(&editor, status)?;
    eprintln!(
        "There is no display, so no window was opened. The edited demo level is in {}",
        root().join(PICTURE).display()
    );
    Ok(())
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
