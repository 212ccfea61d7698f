//! Building for another system than this one.

use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, cache_folder, capture, cargo, execute};

/// Has rustup fetch the standard library for `target`, unless it is there.
pub fn add_target(target: &str) -> Result {
    let libraries = capture(Command::new("rustc").args(["--print", "target-libdir", "--target", target]))?;
    if PathBuf::from(libraries.trim_end()).is_dir() {
        return Ok(());
    }
    execute(Command::new("rustup").args(["target", "add", target]))
        .map_err(|failure| format!("{}. Install Rust's standard library for {target}", failure.message).into())
}

/// Outside the checkout, since it takes gigabytes that no ordinary build needs.
pub fn build_folder() -> PathBuf {
    cache_folder().join("foreign")
}

/// A cargo command for `target`. It builds as quickly as it can, since nothing that it makes is timed or shipped.
pub fn cargo_for(subcommand: &str, target: &str) -> Command {
    let mut command = cargo(subcommand, ".");
    command.args(["--locked", "--target", target, "--config", r#"profile.dev.package."*".opt-level=0"#]);
    command.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, build_folder())));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}
