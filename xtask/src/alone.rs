//! Lints each published crate by itself, as a project that depends on it alone would build it.
//!
//! A workspace build gives each dependency every feature that any crate or test asks for, which hides a crate that
//! forgot to ask. Nothing is linked or optimised here, so the other feature sets cost little.

use std::fs;

use crate::process::{Result, cargo, execute, root};

pub fn run() -> Result {
    let mut folders = fs::read_dir(root())?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.sort();
    for folder in folders {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        if !manifest.contains("[package]") || manifest.contains("publish = false") {
            continue;
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let extremes = ["--no-default-features", "--all-features"].map(Some);
        let feature_sets = extremes.into_iter().filter(|_| manifest.contains("[features]"));
        for features in [None].into_iter().chain(feature_sets) {
            eprintln!("{name} {}", features.unwrap_or_default());
            execute(
                cargo("clippy", &name).args(["--locked", "--quiet"]).args(features).args(["--", "--deny", "warnings"]),
            )?;
        }
    }
    Ok(())
}
