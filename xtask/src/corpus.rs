//! `cargo xtask corpus`: checks files from outside the project with `xtask/corpus`. It is a debug build, so that the
//! loaders meet those files with overflow checks and debug assertions on.

use crate::process::{Result, cargo, execute};

pub fn run(arguments: &[String]) -> Result {
    execute(cargo("run", "xtask/corpus").arg("--").args(arguments))
}
