//! `cargo xtask clients`: loads exports of the demo level in the programs that they are meant for.
//!
//! `xtask/clients/level.jsonl` adds some things that fall to the demo, and exports it. Each client has a small program
//! in that folder, which prints lines such as `fact lights 7`, and those are compared with what the level holds.

mod bevy;
mod facts;
mod godot;
mod viewers;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::facts::{Expected, Fact};
pub use self::viewers::blender_python;
use crate::process::{Result, built, cache_folder, capture, cargo, execute, program, root};

type Check = fn(&ExportedLevel) -> Result;

const CLIENTS: &[(&str, Check)] = &[
    ("godot", godot::check),
    ("bevy", bevy::check),
    ("blender", viewers::check_blender),
    ("three", viewers::check_three),
];

pub struct ExportedLevel {
    /// It holds the scene, its exports, and a folder for each engine.
    folder: PathBuf,
    editor: PathBuf,
    expected: Expected,
}

/// Checks the named client, or all of them. The validator runs in any case.
pub fn run(only: Option<&String>) -> Result {
    let chosen: Vec<_> = CLIENTS.iter().filter(|(name, _)| only.is_none_or(|only| only == name)).collect();
    if chosen.is_empty() {
        return Err("the clients are godot, bevy, blender and three".to_owned().into());
    }
    let level = ExportedLevel::make()?;
    let mut failed = Vec::new();
    for (name, check) in [&("validator", viewers::validate as Check)].into_iter().chain(chosen) {
        match check(&level) {
            Ok(()) => println!("{name}: ok"),
            Err(failure) => {
                println!("{name}: FAILED: {}", failure.message);
                failed.push(*name);
            }
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("failed: {}", failed.join(", ")).into()) }
}

/// One of the files in `xtask/clients`.
fn source(name: &str) -> PathBuf {
    root().join("xtask/clients").join(name)
}

/// Where a client is installed.
fn home(name: &str) -> PathBuf {
    cache_folder().join("clients").join(name)
}

/// The editor that `MAQUETTE_EDITOR` names, or else a debug build.
pub fn editor_under_test() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("MAQUETTE_EDITOR") {
        return Ok(std::path::absolute(path)?);
    }
    execute(cargo("build", ".").args(["--package", "editor_app"]))?;
    Ok(built("debug")?.join(program("editor_app")))
}

impl ExportedLevel {
    fn make() -> Result<Self> {
        let editor = editor_under_test()?;
        let folder = root().join("target/clients");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        for engine in ["bevy", "godot"] {
            fs::create_dir_all(folder.join(engine))?;
        }
        fs::copy(source("types.json"), folder.join("types.json"))?;
        run_script(&editor, &folder, &source("level.jsonl"))?;
        let expected = Expected::of_scene(&fs::read_to_string(folder.join("unpacked.scene.ron"))?);
        Ok(Self { folder, editor, expected })
    }
}

fn run_script(editor: &Path, folder: &Path, script: &Path) -> Result {
    let mut command = Command::new(editor);
    command.arg("script").arg(script).current_dir(folder).env("MAQUETTE_STATE_DIR", folder.join(".state"));
    let output = command.output().map_err(|error| format!("cannot start {}: {error}", editor.display()))?;
    if output.status.success() {
        return Ok(());
    }
    let replies = String::from_utf8_lossy(&output.stdout);
    let refusal = replies.lines().find(|reply| reply.contains("\"error\"")).unwrap_or_default();
    Err(format!("{} failed: {refusal}{}", script.display(), String::from_utf8_lossy(&output.stderr)).into())
}

/// Runs a client's program, and compares what it prints.
fn check_facts(command: &mut Command, expected: &[Fact]) -> Result {
    facts::compare(&capture(command)?, expected)
}
