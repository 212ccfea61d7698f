//! The editor for the Windows desktop.
//!
//! There a program is marked as wanting a console or not. One that does gets a black window beside its own. One that
//! doesn't can't print to the shell that starts it, and the shell does not wait for it. So `editor_app` is the first
//! kind, for commands, and this is the second.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    editor_app::run(maquette_scene::Registry::new())
}
