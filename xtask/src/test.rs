//! `cargo xtask test`: every check, the quickest first.

use std::time::Instant;

use crate::process::{Result, cargo, execute};
use crate::{setup, shaders};

pub fn run() -> Result {
    setup::ensure(&[setup::VULKAN, setup::SOFTWARE_DRIVER, setup::WINDOW, setup::TESTING, setup::SHADER_COMPILER])?;
    step("format", || {
        execute(cargo("fmt", ".").args(["--all", "--check"]))?;
        execute(cargo("fmt", shaders::HELPER).arg("--check"))
    })?;
    step("lints", || {
        execute(cargo("clippy", ".").args(["--locked", "--workspace", "--all-targets", "--", "--deny", "warnings"]))
    })?;
    step("tests, doc tests and layering", || {
        execute(cargo("test", ".").args(["--locked", "--workspace", "--no-fail-fast"]))
    })?;
    step("shaders", || shaders::run(shaders::Mode::Check))
}

fn step(name: &str, work: impl FnOnce() -> Result) -> Result {
    eprintln!("== {name}");
    let start = Instant::now();
    work()?;
    eprintln!("== {name}: passed in {} s", start.elapsed().as_secs());
    Ok(())
}
