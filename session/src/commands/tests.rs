//! The registry, through the session's public methods.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::*;
use crate::{Chord, EditorSession, Input, Kind, SessionError};

fn chord(text: &str) -> Chord {
    text.parse().unwrap()
}

fn add_lamp(name: &str) -> CommandEntry {
    CommandEntry::new(name, "Add Lamp").try_run(|session| session.create(Kind::PointLight, None))
}

/// Deletes entities.
#[derive(Deserialize, JsonSchema)]
struct Remove {
    entities: Entities,
    /// Is only read.
    near: Option<Vector3>,
}

fn remove(session: &mut EditorSession, arguments: Remove) -> Reply {
    let entities = arguments.entities.or_selection(session)?;
    session.apply(maquette_history::Operation::Delete { entities, policy: maquette_history::DeletePolicy::Subtree })?;
    Ok(json!({ "near": arguments.near.map(|near| near.0) }))
}

#[test]
fn each_variant_has_an_entry_and_no_built_in_name_could_be_a_games() {
    let commands = Commands::built_in();
    for command in Command::ALL {
        assert_eq!(commands.command(command.id()).map(|entry| entry.title()), Some(command.label()));
    }
    for entry in commands.commands() {
        assert!(Commands::check_name(&entry.name).is_err() && !entry.summary.is_empty(), "{}", entry.name);
    }
}

#[test]
fn no_two_commands_share_a_default_chord() {
    let session = EditorSession::default();
    for entry in session.commands().commands() {
        assert_eq!(session.keys_of(&entry.name).len(), entry.keys.len(), "{}", entry.name);
    }
}

#[test]
fn binding_a_chord_takes_it_from_its_command_and_survives_saving() {
    let mut keymap = Keymap::default();
    keymap.bind(Command::Translate, vec![chord("R")]);
    let mut keymap: Keymap = serde_json::from_str(&serde_json::to_string(&keymap).unwrap()).unwrap();
    assert_eq!(keymap.command(&chord("R")), Some(Command::Translate));
    assert_eq!(keymap.chords(Command::Rotate), []);

    keymap.reset(Command::Translate);
    keymap.reset(Command::Rotate);
    assert_eq!(keymap, Keymap::default());
}

#[test]
fn a_bad_entry_is_refused_with_its_cause() {
    let mut session = EditorSession::default();
    session.add_command(add_lamp("game.lamp")).unwrap();
    let count = session.commands().commands().count();
    assert_eq!(session.add_command(add_lamp("game.lamp")), Err(CommandError::NameTaken("game.lamp".into())));
    for name in ["lamp", "undo", ".lamp", "game.", "my game.lamp", ""] {
        assert_eq!(session.add_command(add_lamp(name)), Err(CommandError::BadName(name.into())));
    }
    let with_bad_key = add_lamp("game.torch").keys(&["Hyper+L"]);
    assert!(matches!(session.add_command(with_bad_key), Err(CommandError::BadKey(..))));
    let idle = CommandEntry::new("game.idle", "Idle");
    assert_eq!(session.add_command(idle), Err(CommandError::NoFunction("game.idle".into())));
    assert_eq!(session.commands().commands().count(), count);
}

#[test]
fn a_games_key_wins_over_ours_and_the_users_over_both() {
    let mut session = EditorSession::default();
    session.add_command(add_lamp("game.lamp").keys(&["G"])).unwrap();
    session.input(Input::Key(chord("G")));
    session.update(0.0);
    assert!(session.scene().len() == 1 && session.preferences().grid);
    assert_eq!(session.keys_of("toggle_grid"), []);

    session.bind_keys("toggle_grid", vec![chord("G")]);
    assert_eq!(session.command_for(&chord("G")).unwrap().name, "toggle_grid");
    session.reset_keys("game.lamp");
    assert_eq!(session.command_for(&chord("G")).unwrap().name, "game.lamp");
}

#[test]
fn a_command_with_only_an_op_calls_it_with_no_arguments_when_it_applies() {
    let mut session = EditorSession::default();
    session.add_command(CommandEntry::new("game.remove", "Remove").needs_selection().with_op(remove)).unwrap();
    let refusal = session.run_named("game.remove");
    assert!(matches!(refusal, Err(SessionError::Command(CommandError::Unavailable(label))) if label == "Remove"));

    session.run_named("add_cube").unwrap();
    session.run_named("game.remove").unwrap();
    assert_eq!((session.scene().len(), session.history().undo_depth()), (0, 2));
}

#[test]
fn an_op_is_not_entered_until_every_argument_is_read_and_a_refusal_names_the_one_at_fault() {
    let mut session = EditorSession::default();
    session.add_command(CommandEntry::op("game.remove", remove)).unwrap();
    session.run_named("add_cube").unwrap();
    let faults = [
        (json!({"entites": []}), "game.remove takes no \"entites\"; it takes entities, near"),
        (json!({"entities": [7]}), "\"entities\": invalid type"),
        (json!({"near": [1, 2]}), "\"near\": invalid length"),
        (json!({"near": [1, 2, 1e39]}), "\"near\": the numbers must be finite"),
    ];
    for (arguments, words) in faults {
        let refusal = session.call_op("game.remove", arguments).unwrap_err().to_string();
        assert!(refusal.starts_with(words), "{refusal}");
        assert_eq!(session.scene().len(), 1);
    }
    assert_eq!(session.call_op("game.remove", json!({"near": null})).unwrap()["near"], Value::Null);
    assert_eq!(session.scene().len(), 0);
}

#[test]
fn doc_comments_describe_an_op() {
    let entry = CommandEntry::op("game.remove", remove);
    let schema = entry.as_op().unwrap().schema();
    assert_eq!(schema["description"], "Deletes entities.");
    assert_eq!(schema["properties"]["near"]["description"], "Is only read.");
    assert_eq!(schema["properties"]["entities"]["description"], Value::Null);
    assert_eq!(schema["required"], json!([]));
}
