//! Ops that list what the editor can do, and run a command or take up a tool by its name.

use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, OpHost, Refusal, Reply};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::choice::choose;
use super::headless::Headless;

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("command", command),
        CommandEntry::op("commands", commands),
        CommandEntry::op("ops", ops),
        CommandEntry::op("tool", tool),
    ]
}

/// Runs a command, as its key or its menu item would. One that needs the window, such as `save_as`, only warns: use its
/// op.
#[derive(Deserialize, JsonSchema)]
struct CommandOp {
    /// any in [the table of commands](editor.md#shortcuts), such as `select_all`
    name: String,
}

fn command(host: &mut Headless, op: CommandOp) -> Reply {
    let commands = host.session().commands();
    // The exact name goes first, since a game may have two that differ only in letter case.
    let known = commands.command(&op.name).into_iter().chain(commands.commands());
    let name = choose(&op.name, known.map(|entry| (&entry.name, entry.name.clone())));
    let name = name.map_err(|error| format!("\"name\" {error}"))?;
    host.await_clicks()?;
    host.session().run_named(&name)?;
    host.serve_requests()?;
    Ok(Value::Null)
}

/// Replies with `commands`: `[{name, label, summary, keys, enabled, on}]`, a game's own included. `on` is null for all
/// but the switches that a script can work.
#[derive(Deserialize, JsonSchema)]
struct CommandsOp {}

fn commands(session: &mut EditorSession, _: CommandsOp) -> Reply {
    let mut commands = Vec::new();
    for entry in session.commands().commands() {
        commands.push(json!({
            "name": entry.name,
            "label": entry.label,
            "summary": entry.summary,
            "keys": session.keys_of(&entry.name),
            "enabled": entry.is_enabled(session),
            "on": entry.is_on(session),
        }));
    }
    Ok(json!({ "commands": commands }))
}

/// Replies with `ops`: `[{name, summary, topic, arguments}]`, a game's own included. `arguments` is a JSON Schema.
#[derive(Deserialize, JsonSchema)]
struct OpsOp {}

fn ops(session: &mut EditorSession, _: OpsOp) -> Reply {
    let mut ops = Vec::new();
    for entry in session.commands().ops() {
        let Some(op) = entry.as_op() else { continue };
        // A doc comment keeps the line breaks of its source.
        let summary = op.schema()["description"].as_str().unwrap_or(&entry.summary).replace('\n', " ");
        ops.push(json!({ "name": entry.name, "summary": summary, "topic": entry.topic, "arguments": op.schema() }));
    }
    Ok(json!({ "ops": ops }))
}

/// Chooses the [tool](extending.md#a-tool) that pointer and key ops drive. Replies with the active one's `name` and
/// `settings`, and with `tools`: every name.
#[derive(Deserialize, JsonSchema)]
struct ToolOp {
    /// the active one
    name: Option<String>,
    /// those to change
    settings: Option<Map<String, Value>>,
}

fn tool(session: &mut EditorSession, op: ToolOp) -> Reply {
    let active = session.tool().name();
    let name = op.name.as_deref().unwrap_or(active);
    let old_settings = session.tools().find(|tool| tool.name() == name).and_then(|tool| tool.settings());
    // Settings first, so that bad ones leave the active tool as it is.
    if let Some(settings) = op.settings {
        session.set_tool_settings(name, &settings.into())?;
    }
    session.set_tool(name)?;
    if let Err(refusal) = wait_for_tool(session) {
        // Only loading shows that a file is damaged, so this refusal comes late and has to put things back.
        if let Some(settings) = old_settings {
            session.set_tool_settings(name, &settings)?;
        }
        session.set_tool(active)?;
        wait_for_tool(session)?;
        return Err(refusal);
    }

    let tools: Vec<_> = session.tools().map(|tool| tool.name()).collect();
    Ok(json!({ "name": session.tool().name(), "settings": session.tool().settings(), "tools": tools }))
}

/// A tool may have something to load before it can work, and may give up if that fails.
fn wait_for_tool(session: &mut EditorSession) -> Result<(), Refusal> {
    session.update(0.0);
    let loaded = session.finish_tasks();
    session.update(0.0);
    Ok(loaded?)
}
