//! The manual's tables of commands and ops are made from the registry, by way of the ops that list it.
//!
//! A table stands between `<!-- commands -->` or `<!-- ops: TOPIC -->` and `<!-- end -->`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use serde_json::Value;

use crate::driver::{Driver, op};

const END: &str = "<!-- end -->";

/// Holds a table of a page to `table`, or with `MAQUETTE_BLESS=1` writes it there.
fn hold(page: &str, name: &str, table: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page);
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let start = format!("<!-- {name} -->");
    let parts = text.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(END)?)));
    let Some((before, (present, after))) = parts else { panic!("docs/{page} needs the lines {start} and {END}") };
    if present.trim() == table.trim() {
        return;
    }
    assert!(
        std::env::var_os("MAQUETTE_BLESS").is_some_and(|value| value == "1"),
        "the table \"{name}\" in docs/{page} is stale. Write it anew with\n\
         MAQUETTE_BLESS=1 cargo test --workspace --test editor manual::"
    );
    std::fs::write(path, format!("{before}{start}\n{table}{END}{after}")).unwrap();
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Each argument with its choices and its note, as in `` `policy?` (`subtree`, `reparent_children`) ``.
fn arguments(schema: &Value) -> String {
    let mut listed = Vec::new();
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        let is_needed = items(&schema["required"]).any(|needed| needed == name);
        let mut cell = format!("`{name}{}`", if is_needed { "" } else { "?" });
        let choices = items(&argument["enum"]).filter_map(Value::as_str).map(|word| format!("`{word}`"));
        let mut notes = vec![Vec::from_iter(choices).join(", "), text(&argument["description"]).replace('\n', " ")];
        notes.retain(|note| !note.is_empty());
        if !notes.is_empty() {
            write!(cell, " ({})", notes.join("; ")).unwrap();
        }
        listed.push(cell);
    }
    listed.join(", ")
}

#[test]
fn the_table_of_commands_is_current() {
    let mut table = "| Command | Keys | Name in scripts | Does |\n|---|---|---|---|\n".to_owned();
    for command in items(&op!(Driver::new(), "commands")["commands"]) {
        let [label, name, summary] = ["label", "name", "summary"].map(|key| text(&command[key]));
        let keys = Vec::from_iter(items(&command["keys"]).map(text)).join(", ").replace("Cmd", "Ctrl");
        assert!(!summary.is_empty(), "the command {name} has no summary");
        writeln!(table, "| {} | {keys} | `{name}` | {summary} |", label.trim_end_matches('…')).unwrap();
    }
    hold("editor.md", "commands", &table);
}

#[test]
fn the_tables_of_ops_are_current() {
    let mut tables = BTreeMap::new();
    for op in items(&op!(Driver::new(), "ops")["ops"]) {
        let [name, topic, summary] = ["name", "topic", "summary"].map(|key| text(&op[key]));
        assert!(!summary.is_empty(), "the arguments of the op {name} have no doc comment");
        let heading = || "| op | Arguments | What it does |\n|---|---|---|\n".to_owned();
        let table: &mut String = tables.entry(topic.to_owned()).or_insert_with(heading);
        writeln!(table, "| `{name}` | {} | {summary} |", arguments(&op["arguments"])).unwrap();
    }
    for (topic, table) in tables {
        hold("scripting.md", &format!("ops: {topic}"), &table);
    }
}
