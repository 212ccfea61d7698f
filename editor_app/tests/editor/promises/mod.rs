//! The names that users' scripts and key bindings hold. Nothing may be taken off these lists.

use maquette_session::Command;
use serde_json::json;

use crate::driver::Driver;

#[test]
fn every_op_of_the_first_release_takes_its_arguments() {
    let mut editor = Driver::new();
    for line in include_str!("ops-0.1.txt").lines() {
        let (op, arguments) = line.split_once(' ').unwrap_or((line, ""));
        // The refusal lists what the op takes, and runs nothing.
        let refusal = editor.error(json!({"op": op, "?": 0}));
        assert!(refusal.starts_with(&format!("{op} takes no")), "{refusal}");
        let taken: Vec<_> = refusal.split_once("it takes ").unwrap_or_default().1.split(", ").collect();
        assert!(arguments.split_whitespace().all(|name| taken.contains(&name)), "{line}: {refusal}");
    }
}

#[test]
fn every_command_of_the_first_release_keeps_its_id() {
    for id in include_str!("commands-0.1.txt").split_whitespace() {
        assert!(Command::from_id(id).is_some(), "{id}");
    }
}
