//! `cargo xtask macos`: checks that the editor compiles for macOS. Linking it would need Apple's SDK.

use crate::foreign;
use crate::process::{Result, execute};

const TARGET: &str = "aarch64-apple-darwin";

pub fn run() -> Result {
    foreign::add_target(TARGET)?;
    // The FBX parser is written in C, which needs that SDK too.
    execute(foreign::cargo_for("check", TARGET).args([
        "--package",
        "editor_app",
        "--no-default-features",
        "--all-targets",
    ]))
}
