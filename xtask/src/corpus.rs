//! `cargo xtask corpus`: checks files from outside the project with `xtask/corpus`. It is a debug build, so that the
//! loaders meet those files with overflow checks and debug assertions on.

use std::process::Command;

use crate::process::{Result, built, cargo, execute, is_on_path, program};
use crate::setup;

const HELPER: &str = "maquette_corpus";

pub fn run(arguments: &[String]) -> Result {
    if !is_on_path("node") || !is_on_path("npm") {
        setup::ensure(&[&[("nodejs", "running the Khronos glTF validator"), ("npm", "installing that validator")]])?;
    }
    // Naming the workspace and a test gives the dependencies the features that `test` built them with.
    execute(cargo("build", ".").args(["--locked", "--workspace", "--bin", HELPER, "--test", "workspace"]))?;
    execute(Command::new(built("debug")?.join(program(HELPER))).args(arguments))
}
