//! `cargo xtask test`: every check. Only the tests compile the dependencies in full, and they do it once.

use std::time::Instant;

use crate::process::{Result, cargo, execute};
use crate::{alone, portable, setup, shaders};

/// Without it, cargo would pass over the example that has a panel.
pub const PANELS: &str = "--features=editor_app/unstable-egui";

pub fn run() -> Result {
    if !cfg!(target_os = "linux") {
        eprintln!(
            "The checks that draw, open a window or compile shaders are set up for Linux only, and are left out."
        );
        step("format", || execute(cargo("fmt", ".").args(["--all", "--check"])))?;
        return step("files, history and merging", || portable::run(|| cargo("test", "."), &[]));
    }
    setup::ensure(&[setup::VULKAN, setup::SOFTWARE_DRIVER, setup::WINDOW, setup::TESTING, setup::SHADER_COMPILER])?;
    step("format", || {
        execute(cargo("fmt", ".").args(["--all", "--check"]))?;
        execute(cargo("fmt", shaders::HELPER).arg("--check"))
    })?;
    step("lints", || {
        execute(cargo("clippy", ".").args([
            "--locked",
            "--workspace",
            "--all-targets",
            PANELS,
            "--features=maquette_fuzz/program",
            "--",
            "--deny",
            "warnings",
        ]))
    })?;
    // Checking crates one at a time leaves cores idle, and the shaders have a build folder of their own.
    std::thread::scope(|scope| {
        let shaders = scope.spawn(|| step("shaders", || shaders::run(shaders::Mode::Check)));
        let crates = step("each crate by itself", alone::run).and_then(|()| step("docs", docs));
        crates.and(shaders.join().expect("the shader check does not panic"))
    })?;
    step("tests, doc tests and examples", tests)
}

/// It stops at the first test binary that fails, so that the failure is at the end of the log.
fn tests() -> Result {
    let mut command = cargo("test", ".");
    command.args(["--locked", "--workspace", PANELS]);
    // Lavapipe can free a fence that one of its rasteriser threads has yet to unlock, which corrupts the heap.
    // With none of those threads it can't, and the tests keep the cores busy by running side by side.
    execute(command.env("LP_NUM_THREADS", "0"))
}

fn docs() -> Result {
    let mut command = cargo("doc", ".");
    command.args(["--locked", "--workspace", "--lib", "--no-deps", "--document-private-items"]);
    execute(command.env("RUSTDOCFLAGS", "--deny warnings"))
}

pub fn step(name: &str, work: impl FnOnce() -> Result) -> Result {
    eprintln!("== {name}");
    let start = Instant::now();
    let outcome = work();
    eprintln!("== {name}: {} in {} s", if outcome.is_ok() { "passed" } else { "FAILED" }, start.elapsed().as_secs());
    outcome
}
