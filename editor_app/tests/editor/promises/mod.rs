//! The names that users' scripts and key bindings hold. Each list has what its release added, and nothing may be
//! taken off one.

mod stored;

use maquette_session::Command;
use serde_json::{Value, json};

use crate::driver::{Driver, op};

#[test]
fn every_released_op_takes_its_arguments() {
    let mut editor = Driver::new();
    for line in [include_str!("ops-0.1.txt"), include_str!("ops-0.1.1.txt")].concat().lines() {
        let (op, arguments) = line.split_once(' ').unwrap_or((line, ""));
        // The refusal lists what the op takes, and runs nothing.
        let refusal = editor.error(json!({"op": op, "?": 0}));
        assert!(refusal.starts_with(&format!("{op} takes no")), "{refusal}");
        let taken: Vec<_> = refusal.split_once("it takes ").unwrap_or_default().1.split(", ").collect();
        assert!(arguments.split_whitespace().all(|name| taken.contains(&name)), "{line}: {refusal}");
    }
}

#[test]
fn every_released_op_takes_its_words() {
    let ops = op!(Driver::new(), "ops")["ops"].take();
    for line in include_str!("words-0.1.1.txt").lines() {
        let (name, words) = line.split_once(' ').unwrap();
        let op = ops.as_array().unwrap().iter().find(|op| op["name"] == name).unwrap();
        let schema = op["arguments"].to_string();
        for word in words.split(' ') {
            assert!(schema.contains(&format!("\"{word}\"")), "{name} no longer takes {word}");
        }
    }
}

#[test]
fn every_released_command_keeps_its_id() {
    for id in include_str!("commands-0.1.txt").split_whitespace() {
        assert!(Command::from_id(id).is_some(), "{id}");
    }
    let commands = op!(Driver::new(), "commands")["commands"].take();
    for id in include_str!("commands-0.1.1.txt").split_whitespace() {
        assert!(commands.as_array().unwrap().iter().any(|command| command["name"] == id), "{id}");
    }
}

#[test]
fn every_released_tool_takes_its_settings() {
    let mut editor = Driver::new();
    op!(editor, "create", "kind": "cube", "name": "Cube");
    for line in include_str!("tools-0.1.1.jsonl").lines() {
        let request: Value = serde_json::from_str(line).unwrap();
        op!(editor, "select", "entities": ["Cube"]);
        assert_eq!(editor.ok(request.clone())["name"], request["name"]);
    }
}
