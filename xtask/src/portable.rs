//! The tests of files, history and merging, which need no GPU and no display, and so can run on any system.

use std::process::Command;

use crate::process::{Result, execute};

const PACKAGES: &[&str] = &[
    "editor_app",
    "maquette_assets",
    "maquette_cache",
    "maquette_history",
    "maquette_interchange",
    "maquette_merge",
    "maquette_project",
    "maquette_scene",
    "maquette_session",
];
/// The integration tests that run whole.
const SUITES: &[&str] = &["history", "interchange", "merge", "scene"];
/// The parts of the editor's own suite.
const EDITOR_MODULES: &[&str] = &["command_line::", "files::", "git::", "merging::"];
/// Parts of the names of those that draw, which are left out.
const DRAWING: &[&str] = &[
    "a_scenes_picture_comes_from_the_cache",
    "a_level_is_imported_clicked",
    "render_frames_the_whole_scene",
    "a_repainted_texture_shows",
    "an_image_file_becomes_a_texture",
    "a_drag_is_in_the_levels_space",
    "the_rest_of_the_level_is_dimmed",
    "clicking_about_changes_no_byte",
    "after_a_lost_device",
];

/// Runs them by the `cargo test` that `cargo_test` gives, but for those whose names hold one of `left_out`.
pub fn run(cargo_test: impl Fn() -> Command, left_out: &[&str]) -> Result {
    let run = |targets: Vec<&str>, filters: &[&str]| {
        let mut command = cargo_test();
        // All of them each time, since another choice would build the dependencies with other features.
        for package in PACKAGES {
            command.args(["--package", package]);
        }
        command.arg("--no-fail-fast").args(targets).args(["--", "--quiet"]).args(filters);
        for name in DRAWING.iter().chain(left_out) {
            command.args(["--skip", name]);
        }
        execute(&mut command)
    };
    let suites = SUITES.iter().flat_map(|suite| ["--test", suite]);
    let libraries = run(suites.chain(["--lib"]).collect(), &[]);
    libraries.and(run(vec!["--test", "editor"], EDITOR_MODULES))
}
