//! The script protocol: one JSON object a line in, one a line out. The ops are entries of the session's registry.

mod lines;

use std::io::{self, BufRead, Write};

use maquette_scene::Warning;
use maquette_session::Severity;
use maquette_session::commands::{OpHost, Reply};
use serde_json::{Map, Value, json};

use crate::editor::Editor;
use crate::ops::Headless;
use crate::shell;

/// Drives an [`Editor`] by the script protocol.
pub struct Script {
    host: Headless,
}

impl Script {
    /// A script that starts from the state of `editor`.
    pub fn new(mut editor: Editor) -> Self {
        shell::add_editor_commands(&mut editor.session);
        // A script that leaves an untitled scene means to; only a crash should make the window offer it back.
        editor.session.discard_untitled_on_leaving();
        Self { host: Headless::new(editor) }
    }

    /// The editor that it drives.
    pub fn editor(&mut self) -> &mut Editor {
        &mut self.host.editor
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
        for notice in self.host.session().take_notices() {
            match notice.severity {
                Severity::Info => {}
                Severity::Warning => warnings.push(notice.into_warning()),
                Severity::Error => outcome = outcome.and(Err(notice.text.into())),
            }
        }
        if let Some(message) = self.host.editor.take_validation_messages().pop() {
            outcome = Err(format!("the Vulkan validation layers report: {message}").into());
        }

        let mut reply = Map::from_iter([("ok".to_owned(), outcome.is_ok().into())]);
        match outcome {
            Ok(Value::Object(fields)) => reply.extend(fields),
            Ok(_) => {}
            Err(error) => {
                reply.insert("error".to_owned(), error.to_string().into());
            }
        }
        if !warnings.is_empty() {
            reply.insert("warnings".to_owned(), Warning::texts(&warnings).into());
            reply.insert("typed_warnings".to_owned(), warnings.iter().map(crate::ops::describe_warning).collect());
        }
        reply.into()
    }

    /// Ends the script, and returns the validation messages that no reply has reported.
    pub fn finish(mut self) -> Vec<String> {
        // Swapping in an empty scene is what drops an untitled one's log.
        self.host.session().new_scene();
        self.host.editor.shut_down()
    }

    fn dispatch(&mut self, request: Value) -> Reply {
        let Value::Object(mut arguments) = request else {
            return Err("a request must be an object, such as {\"op\": \"status\"}".into());
        };
        let name = match arguments.shift_remove("op") {
            Some(Value::String(name)) => name,
            Some(_) => return Err("\"op\" must be a name".into()),
            None => return Err("\"op\" is missing".into()),
        };
        self.host.waits = match arguments.shift_remove("wait") {
            None | Some(Value::Null) => true,
            Some(Value::Bool(waits)) => waits,
            Some(_) => return Err("\"wait\" must be true or false".into()),
        };
        let commands = self.host.session().commands();
        let Some(entry) = commands.op(&name).cloned() else {
            let known: Vec<_> = commands.ops().map(|entry| entry.name.as_str()).collect();
            return Err(format!("unknown op \"{name}\"; the ops are {}", known.join(", ")).into());
        };
        let op = entry.as_op().expect("it was found among the ops");
        op.check_names(&arguments)?;

        self.host.editor.update_holding_picks();
        // That may have started a reload which was waiting for Play to stop. Its failure is not this line's.
        if let Err(error) = self.host.session().finish_tasks() {
            self.host.session().notify(Severity::Warning, error);
        }
        // An op that acts on the selection waits for a click in flight. These two overtake it.
        let takes_entities = op.arguments().any(|name| name == "entities") && !matches!(&*name, "select" | "stop");
        if takes_entities && arguments.get("entities").is_none_or(Value::is_null) {
            self.host.await_clicks()?;
        }
        op.call(&mut self.host, arguments)
    }
}
