//! `cargo xtask compat`: checks with cargo-semver-checks that a program written against the released crates still
//! builds. What that tool can't see, such as stored files and script ops, the tests hold with fixtures.

use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, cache_folder, capture, execute, program, root};

/// The latest release. It was checked against the one before it, so no earlier one need be.
const RELEASED: &str = "89c53a1";
const CHECKER: &str = "cargo-semver-checks";
/// Each version reads the rustdoc output of only a few versions of Rust.
const CHECKER_VERSION: &str = "0.51.0";

pub fn run() -> Result {
    let mut check = Command::new(installed_checker()?);
    check.current_dir(root());
    check.args(["semver-checks", "--all-features", "--baseline-rev", RELEASED]);
    // A newer crate has promised nothing yet, and the checker fails if it is asked about one.
    for name in released_crates()? {
        check.args(["--package", &name]);
    }
    // Left to judge by the version numbers, it would let a step from 0.1 to 0.2 break anything.
    check.args(["--release-type", "minor"]);
    // It would otherwise build the dependencies afresh for each version of each crate.
    check.env("CARGO_BUILD_BUILD_DIR", root().join("target/semver-checks/build"));
    execute(&mut check)
}

/// The published crates, each of which has a folder at the top.
fn released_crates() -> Result<Vec<String>> {
    let mut git = Command::new("git");
    git.current_dir(root()).args(["grep", "--no-color", "-h", "--max-count=1", "^name = ", RELEASED]);
    let lines = capture(git.args(["--", ":(glob)*/Cargo.toml", ":!examples", ":!xtask"]))?;
    Ok(lines.lines().filter_map(|line| line.split('"').nth(1)).map(str::to_owned).collect())
}

fn installed_checker() -> Result<PathBuf> {
    let folder = cache_folder().join(format!("{CHECKER}-{CHECKER_VERSION}"));
    let checker = folder.join("bin").join(program(CHECKER));
    if !checker.exists() {
        eprintln!("Building {CHECKER} in {}. That takes some minutes, once.", folder.display());
        let mut install = Command::new("cargo");
        // Optimising it would take longer than all the runs that it speeds up.
        install.args(["install", CHECKER, "--version", CHECKER_VERSION, "--locked", "--debug", "--root"]);
        execute(install.arg(&folder).env("CARGO_PROFILE_DEV_DEBUG", "false"))?;
    }
    Ok(checker)
}
