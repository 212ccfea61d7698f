//! `cargo xtask corpus`: checks files from outside the project with `xtask/corpus`. It is a debug build, so that the
//! loaders meet those files with overflow checks and debug assertions on.

use crate::process::{Result, cargo, execute, is_on_path};
use crate::setup;

pub fn run(arguments: &[String]) -> Result {
    if !is_on_path("node") || !is_on_path("npm") {
        setup::ensure(&[&[("nodejs", "running the Khronos glTF validator"), ("npm", "installing that validator")]])?;
    }
    execute(cargo("run", "xtask/corpus").arg("--").args(arguments))
}
