//! `cargo xtask workflow`: checks the GitHub workflow with actionlint.

use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, cache_folder, execute, is_on_path, program, root};

pub fn run() -> Result {
    execute(Command::new(actionlint()?).current_dir(root()))
}

/// The user's own, or else conda-forge's.
fn actionlint() -> Result<PathBuf> {
    if is_on_path("actionlint") {
        return Ok("actionlint".into());
    }
    let home = cache_folder().join("actionlint");
    let installed = home.join("bin").join(program("actionlint"));
    if !installed.exists() {
        let mut install = Command::new("micromamba");
        install.args(["create", "--yes", "--channel", "conda-forge", "actionlint", "--prefix"]).arg(&home);
        execute(&mut install).map_err(|failure| format!("{}. Put actionlint on the PATH", failure.message))?;
    }
    Ok(installed)
}
