//! `cargo xtask shaders`: runs the two programs in `xtask/shaders`. The first compiles the GLSL and writes the source
//! of the layout checks; the second is built from that source, and runs them.
//!
//! They need shaderc, which takes minutes to build, so their build folder is a cache outside the checkout.

use crate::process::{Result, cache_folder, cargo, execute, root};
use crate::setup;

pub const HELPER: &str = "xtask/shaders";

pub enum Mode {
    /// Brings the committed SPIR-V up to date.
    Write,
    /// Fails if it is not.
    Check,
}

pub fn run(mode: Mode) -> Result {
    setup::ensure(&[setup::SHADER_COMPILER])?;
    let cache = cache_folder().join("shaders");
    if !cache.exists() {
        eprintln!("Building shaderc in {}. That takes some minutes, once.", cache.display());
    }
    let helper = |program| {
        let mut command = cargo("run", HELPER);
        command.args(["--quiet", "--locked", "--bin", program, "--"]).env("CARGO_TARGET_DIR", &cache);
        command.env("MAQUETTE_LAYOUT_CHECKS", root().join("target/layout_checks.rs"));
        command.env("CMAKE_TOOLCHAIN_FILE", root().join(HELPER).join("unoptimized.cmake"));
        command
    };
    let mode = match mode {
        Mode::Write => "write",
        Mode::Check => "check",
    };
    execute(helper("compile").arg(mode).arg(root()))?;
    execute(&mut helper("layouts"))
}
