//! Holds the arrows between the crates, and keeps the heavy libraries where they belong.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{cargo, members, name, published};

/// What each crate may use of ours. It may also use whatever those may use.
const ARROWS: &[(&str, &[&str])] = &[
    ("mailbox", &[]),
    ("cache", &[]),
    ("viewport", &[]),
    ("assets", &[]),
    ("brush", &[]),
    ("render_graph", &[]),
    ("scene", &["assets", "brush"]),
    ("selection", &["scene"]),
    ("hierarchy", &["selection"]),
    ("gizmo", &["selection", "viewport"]),
    ("picking", &["selection", "snapshot", "renderer"]),
    ("outline", &["selection", "snapshot", "renderer"]),
    ("snapshot", &["viewport"]),
    ("extract", &["scene", "snapshot"]),
    ("renderer", &["render_graph", "snapshot", "mailbox", "assets", "cache"]),
    ("history", &["scene"]),
    ("runtime", &["scene", "viewport"]),
    ("physics", &["runtime"]),
    ("animation", &["runtime"]),
    ("interchange", &["scene", "cache"]),
    ("merge", &["scene"]),
    ("game_types", &["scene"]),
    ("project", &["interchange"]),
    (
        "session",
        &[
            "hierarchy",
            "gizmo",
            "picking",
            "outline",
            "extract",
            "history",
            "physics",
            "animation",
            "interchange",
            "merge",
            "game_types",
            "project",
        ],
    ),
];

/// A package's direct dependencies, other than those of its tests.
fn dependencies(package: &Value) -> impl Iterator<Item = &str> {
    package["dependencies"].as_array().unwrap().iter().filter(|dependency| dependency["kind"] != "dev").map(name)
}

fn allowed(folder: &str) -> BTreeSet<&'static str> {
    let (_, direct) =
        ARROWS.iter().find(|(name, _)| *name == folder).unwrap_or_else(|| panic!("{folder} has no layer"));
    direct.iter().flat_map(|&used| allowed(used).into_iter().chain([used])).collect()
}

/// All that building one package with its default features pulls in.
fn pulled_in(package: &str) -> BTreeSet<String> {
    let tree = cargo(&["tree", "--package", package, "--edges=normal,build", "--prefix=none"]);
    tree.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
}

#[test]
fn each_crate_uses_only_the_layers_below_it() {
    for package in published().iter().filter(|package| name(package) != "editor_app") {
        let allowed = allowed(name(package).trim_start_matches("maquette_"));
        for dependency in dependencies(package) {
            let is_for_the_window = ["editor_app", "winit", "egui"].iter().any(|name| dependency.starts_with(name));
            let is_above = dependency.strip_prefix("maquette_").is_some_and(|folder| !allowed.contains(folder));
            assert!(!is_for_the_window && !is_above, "{} must not use {dependency}", name(package));
        }
    }
}

#[test]
fn xtask_builds_with_nothing_installed() {
    let xtask = members().into_iter().find(|package| name(package) == "xtask").unwrap();
    assert_eq!(dependencies(&xtask).next(), None);
}

#[test]
fn building_the_editor_takes_no_cmake_or_shader_compiler() {
    let all = pulled_in("editor_app");
    assert!(all.contains("vulkano"));
    for tool in ["cmake", "shaderc", "shaderc-sys", "vulkano-shaders", "bindgen"] {
        assert!(!all.contains(tool), "the editor pulls in {tool}");
    }
}

#[test]
fn the_portable_crates_pull_in_no_vulkan_window_or_ecs() {
    let foundations = ["mailbox", "cache", "viewport", "assets", "brush", "snapshot"];
    for folder in foundations.into_iter().chain(["selection", "hierarchy", "gizmo", "picking", "outline"]) {
        let all = pulled_in(&format!("maquette_{folder}"));
        for heavy in ["vulkano", "ash", "winit", "egui", "legion", "ufbx"] {
            assert!(!all.contains(heavy), "{folder} pulls in {heavy} by default");
        }
    }
}

#[test]
fn the_session_needs_no_gpu_and_the_renderer_no_scene() {
    assert!(!pulled_in("maquette_session").contains("vulkano"));
    assert!(!pulled_in("maquette_session").contains("ufbx") && pulled_in("editor_app").contains("ufbx"));
    let renderer = pulled_in("maquette_renderer");
    assert!(renderer.contains("vulkano") && !renderer.contains("maquette_scene"));
}
