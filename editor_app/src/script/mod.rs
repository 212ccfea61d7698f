//! The script protocol: one JSON object a line in, one a line out.
//!
//! Each op is a function in a table, with the names of the arguments that it takes. An op reads and checks all its
//! arguments before it changes anything, so a failed line changes nothing.

mod animate;
mod arguments;
mod compare;
mod edit;
mod files;
mod lines;
mod play;
mod query;
mod shading;
mod viewport;

use std::io::{self, BufRead, Write};

use maquette_session::{Command, EditorSession, PasteOptions, Request, Severity};
use serde::Serialize;
use serde_json::{Map, Value, json};

use self::arguments::Arguments;
use crate::Editor;

/// Why a line failed, in words.
type Refusal = Box<dyn std::error::Error>;
/// The fields that an op adds to its reply: an object, or null for none.
type Reply = Result<Value, Refusal>;
/// An op's name, its arguments and its function.
type Op = (&'static str, &'static [&'static str], fn(&mut Script, &Arguments) -> Reply);

const OPS: &[&[Op]] =
    &[files::OPS, edit::OPS, query::OPS, viewport::OPS, shading::OPS, animate::OPS, play::OPS, compare::OPS];

/// Drives an [`Editor`] by the script protocol.
pub struct Script {
    editor: Editor,
    clipboard: Option<String>,
    /// Whether the line that is running waits for its picks.
    waits: bool,
}

impl Script {
    /// A script that starts from the state of `editor`.
    pub fn new(mut editor: Editor) -> Self {
        // A script that leaves an untitled scene means to; only a crash should make the window offer it back.
        editor.session.discard_untitled_on_leaving();
        Self { editor, clipboard: None, waits: true }
    }

    /// The editor that it drives.
    pub fn editor(&mut self) -> &mut Editor {
        &mut self.editor
    }

    /// Replies to each line of `input`, and says whether all succeeded.
    pub fn run(mut self, input: impl BufRead, mut output: impl Write) -> io::Result<bool> {
        let mut all_succeeded = true;
        for line in lines::read(input)? {
            let reply = match line?.and_then(|text| lines::parse(&text)) {
                Ok(request) => self.execute(request),
                Err(error) => json!({ "ok": false, "error": error }),
            };
            all_succeeded &= reply["ok"] == true;
            // In one write, so that a reader never sees half a reply.
            output.write_all(format!("{reply}\n").as_bytes())?;
            output.flush()?;
        }
        Ok(self.finish().is_empty() && all_succeeded)
    }

    /// Runs one request, and returns its reply.
    pub fn execute(&mut self, request: Value) -> Value {
        let mut outcome = self.dispatch(request);
        let mut warnings = Vec::new();
        for notice in self.session().take_notices() {
            match notice.severity {
                Severity::Info => {}
                Severity::Warning => warnings.push(notice.text),
                Severity::Error => outcome = outcome.and(Err(notice.text.into())),
            }
        }
        if let Some(message) = self.editor.take_validation_messages().pop() {
            outcome = Err(format!("the Vulkan validation layers report: {message}").into());
        }

        let mut reply = Map::from_iter([("ok".to_owned(), outcome.is_ok().into())]);
        match outcome {
            Ok(Value::Object(fields)) => reply.extend(fields),
            Ok(_) => {}
            Err(error) => _ = reply.insert("error".to_owned(), error.to_string().into()),
        }
        if !warnings.is_empty() {
            reply.insert("warnings".to_owned(), warnings.into());
        }
        reply.into()
    }

    /// Ends the script, and returns the validation messages that no reply has reported.
    pub fn finish(mut self) -> Vec<String> {
        // Swapping in an empty scene is what drops an untitled one's log.
        self.session().new_scene();
        self.editor.shut_down()
    }

    fn dispatch(&mut self, request: Value) -> Reply {
        let arguments = Arguments::new(request)?;
        let name: String = arguments.need("op")?;
        let ops = || OPS.iter().copied().flatten();
        let Some((_, accepted, run)) = ops().find(|(op, ..)| *op == name) else {
            let known: Vec<_> = ops().map(|(op, ..)| *op).collect();
            return Err(format!("unknown op \"{name}\"; the ops are {}", known.join(", ")).into());
        };
        arguments.refuse_others(&name, accepted)?;
        self.waits = arguments.get("wait")?.unwrap_or(true);
        self.editor.update_holding_picks();
        // That may have started a reload which was waiting for Play to stop. Its failure is not this line's.
        if let Err(error) = self.session().finish_tasks() {
            self.session().notify(Severity::Warning, error);
        }
        // These two overtake a click in flight.
        let reads_selection = accepted.contains(&"entities") && !matches!(name.as_str(), "select" | "stop");
        if reads_selection && arguments.get::<Vec<&str>>("entities")?.is_none() {
            self.await_clicks()?;
        }
        run(self, &arguments)
    }

    fn session(&mut self) -> &mut EditorSession {
        &mut self.editor.session
    }

    /// Waits for the picks in flight; or, for a line that does not wait, only sends them on their way.
    /// With no renderer nothing is hovered, which is no failure: a gizmo can be dragged all the same.
    fn await_picks(&mut self) -> Result<(), Refusal> {
        self.session().update(0.0);
        let is_needed = self.session().is_selecting();
        let outcome = match self.waits {
            true => self.editor.settle(),
            false if self.editor.session.is_picking() => self.editor.publish(|()| {}),
            false => Ok(()),
        };
        match self.editor.failure() {
            Some(failure) if is_needed => Err(failure.clone().into()),
            Some(_) => Ok(()),
            None => Ok(outcome?),
        }
    }

    /// Waits for the clicks in flight, so that what acts on the selection acts on what they select.
    fn await_clicks(&mut self) -> Result<(), Refusal> {
        if self.session().is_selecting() { self.await_picks() } else { Ok(()) }
    }

    /// Takes in the models that have changed on disk, before an op whose result depends on them.
    fn refresh_assets(&mut self) -> Result<(), Refusal> {
        self.session().reload_changed_assets();
        Ok(self.session().finish_tasks()?)
    }

    /// Stands in for the window after a key or a command: confirmations count as accepted, and the camera arrives.
    fn serve_requests(&mut self) -> Reply {
        for request in self.session().take_requests() {
            match request {
                Request::Confirm { command, .. } => self.session().run_confirmed(command)?,
                Request::Copy(text) => self.clipboard = Some(text),
                Request::Host(Command::Paste) => {
                    let mut options = PasteOptions::default();
                    options.numbered = true;
                    if let Some(text) = &self.clipboard {
                        self.editor.session.paste_with(text, options)?;
                    }
                }
                Request::Host(Command::New) => self.session().new_scene(),
                Request::Host(command) => {
                    self.session().notify(Severity::Warning, format_args!("\"{}\" needs the window", command.label()));
                }
                request => return Err(format!("only the window can serve {request:?}").into()),
            }
        }
        self.session().finish_tasks()?;
        if self.session().camera().is_easing() {
            self.session().move_camera(|camera, _| camera.finish_easing());
        }
        Ok(Value::Null)
    }
}

/// `value` as JSON with each `f32` in its shortest form, where `json!` would write 0.1 as 0.10000000149.
fn plain(value: impl Serialize) -> Value {
    serde_json::to_string(&value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_op_and_argument() {
        let manual = include_str!("../../../docs/scripting.md");
        for (op, arguments, _) in super::OPS.iter().copied().flatten() {
            let names_op = |line: &&str| line.split('|').nth(1).is_some_and(|cell| cell.contains(&format!("`{op}`")));
            let row = manual.lines().find(names_op).unwrap_or_else(|| panic!("docs/scripting.md has no row for {op}"));
            arguments.iter().for_each(|name| assert!(row.contains(&format!("`{name}")), "{op} lacks {name}"));
        }
    }
}
