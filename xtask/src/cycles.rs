//! `cargo xtask cycles`: draws the same small scenes with Blender's Cycles and with the editor.
//!
//! `xtask/cycles/compare.py` does the work, since Blender is a Python module. The values that it measures in Cycles'
//! pictures are committed, and the editor's tests hold our pictures to them without Blender.

use std::fs;

use crate::clients::{blender_python, editor_under_test};
use crate::process::{Result, execute, root};

pub fn run() -> Result {
    let (scenes, pictures) = (root().join("editor_app/tests/editor/cycles/scenes"), root().join("target/cycles"));
    fs::create_dir_all(&pictures)?;
    let editor = editor_under_test()?;
    // Without `-B`, Python would leave its cache among the sources.
    execute(
        blender_python()?.arg("-B").arg(root().join("xtask/cycles/compare.py")).args([&editor, &scenes, &pictures]),
    )?;
    println!("The pictures in {} have Cycles on the left, and Maquette on the right.", pictures.display());
    Ok(())
}
