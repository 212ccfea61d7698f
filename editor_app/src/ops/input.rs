//! Ops that stand in for the pointer and the keyboard.

use maquette_session::commands::{CommandEntry, OpHost, Reply, Vector2};
use maquette_session::{Chord, EditorSession, Input, Modifiers, Pointer};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::choice::{Choice, Words};
use super::headless::{Headless, refresh_assets};

pub(super) fn entries() -> Vec<CommandEntry> {
    vec![
        CommandEntry::op("pointer", pointer),
        CommandEntry::op("click", click),
        CommandEntry::op("double_click", double_click),
        CommandEntry::op("key", key),
        CommandEntry::op("focus", focus),
    ]
}

/// The argument `modifiers`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(title = "Any of ctrl, shift and alt", description = "")]
#[schemars(extend("items" = { "type": "string", "enum": ["ctrl", "shift", "alt"] }))]
pub(super) struct HeldKeys(#[schemars(with = "Vec<String>")] pub Modifiers);

impl TryFrom<Vec<String>> for HeldKeys {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        let mut held = Modifiers::NONE;
        for name in names {
            let unknown = || format!("\"{name}\" is no modifier; they are ctrl, shift and alt");
            held = held | Modifiers::named(&name).ok_or_else(unknown)?;
        }
        Ok(Self(held))
    }
}

fn pointer_at(at: Vector2, modifiers: Option<HeldKeys>) -> Pointer {
    Pointer::new(at.0, modifiers.unwrap_or_default().0)
}

type PointerEvent = fn(Pointer) -> Input;

/// Moves the pointer, or works its left button.
#[derive(Deserialize, JsonSchema)]
struct PointerOp {
    action: Choice<PointerEvent>,
    at: Vector2,
    modifiers: Option<HeldKeys>,
}

impl Words for PointerEvent {
    fn words() -> impl IntoIterator<Item = (impl AsRef<str>, Self)> {
        [("move", Input::PointerMove as Self), ("down", Input::PointerDown), ("up", Input::PointerUp)]
    }
}

fn pointer(host: &mut Headless, op: PointerOp) -> Reply {
    let Choice(event) = op.action;
    host.session().input(event(pointer_at(op.at, op.modifiers)));
    host.await_picks()?;
    Ok(Value::Null)
}

/// Clicks. Two `click`s are never a double click.
#[derive(Deserialize, JsonSchema)]
struct ClickOp {
    at: Vector2,
    modifiers: Option<HeldKeys>,
}

fn click(host: &mut Headless, op: ClickOp) -> Reply {
    press_and_release(host, pointer_at(op.at, op.modifiers), &[Input::PointerDown])
}

/// Clicks twice in quick succession.
#[derive(Deserialize, JsonSchema)]
struct DoubleClickOp {
    at: Vector2,
    modifiers: Option<HeldKeys>,
}

fn double_click(host: &mut Headless, op: DoubleClickOp) -> Reply {
    press_and_release(host, pointer_at(op.at, op.modifiers), &[Input::PointerDown, Input::PointerDownAgain])
}

fn press_and_release(host: &mut Headless, pointer: Pointer, presses: &[PointerEvent]) -> Reply {
    refresh_assets(host.session())?;
    for &press in presses {
        for event in [Input::PointerMove, press, Input::PointerUp] {
            host.session().input(event(pointer));
        }
        host.await_picks()?;
    }
    Ok(Value::Null)
}

/// Presses a key, with the default bindings. Confirmations count as accepted.
#[derive(Deserialize, JsonSchema)]
struct KeyOp {
    /// `Escape`, `Delete`, `z`…
    key: String,
    modifiers: Option<HeldKeys>,
}

fn key(host: &mut Headless, op: KeyOp) -> Reply {
    let chord = Chord::new(&op.key, op.modifiers.unwrap_or_default().0)?;
    host.session().input(Input::Key(chord));
    host.await_clicks()?;
    host.editor.update_holding_picks();
    host.serve_requests()?;
    Ok(Value::Null)
}

/// Gives the window the keyboard focus, or takes it away.
#[derive(Deserialize, JsonSchema)]
struct FocusOp {
    focused: bool,
}

fn focus(session: &mut EditorSession, op: FocusOp) -> Reply {
    session.input(Input::Focus(op.focused));
    Ok(Value::Null)
}
