//! Rules for the workspace as a whole. None of these compiles anything.

mod checkout;
mod circles;
mod layering;
mod packages;
mod tidy;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn cargo(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    // These rules are about what a user of one crate gets, however this checkout is being built.
    command.env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION");
    let output = command.args(arguments).arg("--locked").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What `cargo metadata` says of each package of the workspace.
fn members() -> Vec<Value> {
    let mut metadata: Value = serde_json::from_str(&cargo(&["metadata", "--format-version=1", "--no-deps"])).unwrap();
    serde_json::from_value(metadata["packages"].take()).unwrap()
}

fn published() -> Vec<Value> {
    let packages: Vec<Value> = members().into_iter().filter(|package| package["publish"].is_null()).collect();
    assert!(packages.len() > 10);
    packages
}

fn name(package: &Value) -> &str {
    package["name"].as_str().unwrap()
}

fn folder(package: &Value) -> &Path {
    Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap()
}

/// The files with this extension anywhere below `folder`, apart from hidden and built ones.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(Result::unwrap);
    let sources =
        entries.filter(|entry| entry.file_name() != "target" && !entry.file_name().to_string_lossy().starts_with('.'));
    let below = |path: PathBuf| match path.is_dir() {
        true => files(&path, extension),
        false => Vec::from_iter(path.extension().is_some_and(|found| found == extension).then_some(path)),
    };
    sources.map(|entry| entry.path()).flat_map(below).collect()
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}
