//! The clients that only load a level: Blender, three.js and the Khronos validator.

use std::fs;
use std::process::Command;

use super::facts::Fact;
use super::{ExportedLevel, check_facts, home, source};
use crate::process::{Result, execute, is_on_path};
use crate::setup;

const NODE_PACKAGES: [&str; 2] = ["gltf-validator@2.0.0-dev.3.10", "three@0.180.0"];

/// It runs on Python 3.11 and no other.
const BLENDER: &str = "bpy==5.0.1";

const EXPORTS: [&str; 4] = ["plain.glb", "merged.gltf", "bevy/level.glb", "godot/level.glb"];

pub fn validate(level: &ExportedLevel) -> Result {
    check_facts(node("validate.mjs")?.args(EXPORTS.map(|name| level.folder.join(name))), &[Fact::exact("errors", 0.0)])
}

pub fn check_three(level: &ExportedLevel) -> Result {
    check_facts(node("three.mjs")?.arg(level.folder.join("plain.glb")), &level.expected.in_a_viewer())
}

/// A Python that has Blender as a module.
pub fn blender_python() -> Result<Command> {
    let home = home("blender");
    let python = home.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let installed = home.join(BLENDER);
    if !installed.exists() {
        let system = if is_on_path("python3.11") { "python3.11" } else { "python3" };
        let can_install = Command::new(system).args(["-c", "import ensurepip"]).output();
        if !can_install.is_ok_and(|output| output.status.success()) {
            setup::ensure(&[&[("python3-venv", "installing Blender as a Python module")]])?;
        }
        execute(Command::new(system).args(["-m", "venv"]).arg(&home))?;
        execute(Command::new(&python).args(["-m", "pip", "install", "--quiet", "--no-compile", BLENDER]))?;
        fs::write(installed, "")?;
    }
    Ok(Command::new(python))
}

pub fn check_blender(level: &ExportedLevel) -> Result {
    let mut command = blender_python()?;
    check_facts(command.arg(source("blender.py")).arg(level.folder.join("plain.glb")), &level.expected.in_a_viewer())
}

/// Node seeks a script's packages beside it, so the script is copied to where they are installed.
fn node(script: &str) -> Result<Command> {
    let home = home("node");
    let installed = home.join(NODE_PACKAGES.join("+"));
    if !installed.exists() {
        if !is_on_path("node") || !is_on_path("npm") {
            setup::ensure(&[&[("nodejs", "running three.js and the validator"), ("npm", "installing them")]])?;
        }
        fs::create_dir_all(&home)?;
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]).arg(&home);
        execute(npm.args(NODE_PACKAGES))?;
        fs::write(installed, "")?;
    }
    fs::copy(source(script), home.join(script))?;
    let mut command = Command::new("node");
    command.arg(home.join(script));
    Ok(command)
}
