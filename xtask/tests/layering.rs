//! Holds the arrows between the crates, and keeps the heavy libraries where they belong.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

/// What each crate may use of ours. It may also use whatever those may use.
const ARROWS: &[(&str, &[&str])] = &[
    ("mailbox", &[]),
    ("viewport", &[]),
    ("assets", &[]),
    ("render_graph", &[]),
    ("xtask", &[]),
    ("scene", &["assets"]),
    ("selection", &["scene"]),
    ("hierarchy", &["selection"]),
    ("gizmo", &["selection", "viewport"]),
    ("picking", &["selection", "snapshot", "renderer"]),
    ("outline", &["selection", "snapshot", "renderer"]),
    ("snapshot", &["viewport"]),
    ("extract", &["scene", "snapshot"]),
    ("renderer", &["render_graph", "snapshot", "mailbox", "assets"]),
    ("history", &["scene"]),
    ("runtime", &["scene"]),
    ("physics", &["runtime"]),
    ("animation", &["runtime"]),
    ("interchange", &["scene"]),
    ("merge", &["scene"]),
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
        ],
    ),
];

fn cargo(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO")).args(arguments).arg("--locked").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each library crate of the workspace, with its direct dependencies other than those of its tests.
fn libraries() -> Vec<(String, Vec<String>)> {
    let metadata: Value = serde_json::from_str(&cargo(&["metadata", "--format-version=1", "--no-deps"])).unwrap();
    let name = |package: &Value| package["name"].as_str().unwrap().to_owned();
    let is_library = |package: &&Value| {
        let folder = std::path::Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        name(package) != "editor_app" && !folder.parent().unwrap().ends_with("xtask")
    };
    let describe = |package: &Value| {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        (name(package), dependencies.filter(|dependency| dependency["kind"] != "dev").map(name).collect())
    };
    metadata["packages"].as_array().unwrap().iter().filter(is_library).map(describe).collect()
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
    let libraries = libraries();
    assert!(libraries.len() > 10);
    for (package, dependencies) in libraries {
        let allowed = allowed(package.trim_start_matches("maquette_"));
        for dependency in &dependencies {
            let is_for_the_window = ["editor_app", "winit", "egui"].iter().any(|name| dependency.starts_with(name));
            let is_above = dependency.strip_prefix("maquette_").is_some_and(|folder| !allowed.contains(folder));
            assert!(!is_for_the_window && !is_above, "{package} must not use {dependency}");
        }
        assert!(package != "xtask" || dependencies.is_empty(), "xtask must build with nothing installed");
    }
}

#[test]
fn the_portable_crates_pull_in_no_vulkan_window_or_ecs() {
    for folder in ["mailbox", "selection", "hierarchy", "gizmo", "picking", "outline"] {
        let all = pulled_in(&format!("maquette_{folder}"));
        for heavy in ["vulkano", "ash", "winit", "egui", "legion"] {
            assert!(!all.contains(heavy), "{folder} pulls in {heavy} by default");
        }
    }
}

#[test]
fn the_session_needs_no_gpu_and_the_renderer_no_scene() {
    assert!(!pulled_in("maquette_session").contains("vulkano"));
    let renderer = pulled_in("maquette_renderer");
    assert!(renderer.contains("vulkano") && !renderer.contains("maquette_scene"));
}
