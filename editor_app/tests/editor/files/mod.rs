//! Work is never lost, and assets follow their files.

mod assets;
mod clones;
mod components;
pub mod crashes;
mod in_place;
mod maps;
mod project;
mod recovering;
mod reloading;
mod saving;
#[cfg(debug_assertions)]
mod scale;
mod starter_kit;

use std::path::Path;

use serde_json::{Value, json};

pub(crate) use self::crashes::kill_after;
use crate::driver::{Driver, op, program, run_script};

/// Runs lines that must all succeed in a process of their own, and returns the replies.
#[track_caller]
fn run(folder: &Path, lines: &[Value]) -> Vec<Value> {
    let (replies, output) = run_script(program(folder), lines);
    assert!(output.status.success(), "{replies:#?}");
    replies
}

fn open(path: &str) -> Value {
    json!({"op": "open", "path": path})
}

fn create(name: &str) -> Value {
    json!({"op": "create", "name": name, "kind": "cube"})
}

fn replace_in(path: &Path, from: &str, to: &str) {
    std::fs::write(path, std::fs::read_to_string(path).unwrap().replace(from, to)).unwrap();
}

/// Exports a model with a node for each (name, kind).
fn write_kit(path: &Path, props: &[(&str, &str)]) {
    let mut artist = Driver::new();
    for (name, kind) in props {
        op!(artist, "create", "name": name, "kind": kind);
    }
    op!(artist, "save", "path": path);
}
