//! Drives the editor by script, under the validation layers.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use editor_app::{Builder, Editor, Script};
use glam::{Vec2, Vec3};
use maquette_renderer::Options;
use maquette_session::EditorSession;
use serde_json::{Value, json};

/// Sends one request to a [`Driver`] and returns its reply, which must be `ok`: `op!(editor, "get", "entity": name)`.
macro_rules! op {
    ($driver:expr, $op:literal $(, $($arguments:tt)*)?) => {{
        let request = serde_json::json!({"op": $op, $($($arguments)*)?});
        $driver.ok(request)
    }};
}
pub(crate) use op;

/// A script in this process, on a 320×240 viewport. The renderer starts when it is first needed.
pub struct Driver(Option<Script>);

impl Driver {
    pub fn new() -> Self {
        Self::of(EditorSession::default())
    }

    pub fn of(session: EditorSession) -> Self {
        Self::with(session, Options::default())
    }

    pub fn with(session: EditorSession, mut options: Options<()>) -> Self {
        options.validation = true;
        Self::around(Editor::with_options(session, options))
    }

    /// A game's editor.
    pub fn built(builder: Builder) -> Self {
        let mut options = Options::default();
        options.validation = true;
        Self::around(builder.into_editor(options).unwrap())
    }

    fn around(editor: Editor) -> Self {
        let mut driver = Self(Some(Script::new(editor)));
        op!(driver, "viewport", "size": [320, 240]);
        driver
    }

    pub fn editor(&mut self) -> &mut Editor {
        self.0.as_mut().unwrap().editor()
    }

    /// The reply to a request that may fail.
    pub fn execute(&mut self, request: Value) -> Value {
        self.0.as_mut().unwrap().execute(request)
    }

    #[track_caller]
    pub fn ok(&mut self, request: Value) -> Value {
        let reply = self.0.as_mut().unwrap().execute(request.clone());
        assert!(reply["ok"] == true, "{request} gave {reply}");
        reply
    }

    /// The error of a request that must fail.
    #[track_caller]
    pub fn error(&mut self, request: Value) -> String {
        let reply = self.0.as_mut().unwrap().execute(request.clone());
        reply["error"].as_str().unwrap_or_else(|| panic!("{request} gave {reply}")).to_owned()
    }

    pub fn cube(&mut self, name: &str, position: [f32; 3]) {
        op!(self, "create", "name": name, "kind": "cube", "position": position);
    }

    /// The names of a JSON list of UUIDs.
    pub fn names(&mut self, uuids: &Value) -> Vec<String> {
        let name = |uuid| op!(self, "get", "entity": uuid)["name"].as_str().unwrap().to_owned();
        uuids.as_array().unwrap().iter().map(name).collect()
    }

    pub fn selected(&mut self) -> Vec<String> {
        let selection = op!(self, "selection");
        self.names(&selection["entities"])
    }

    /// An entity's `position`, `rotation` or `scale`.
    pub fn vector(&mut self, entity: &str, field: &str) -> Vec3 {
        serde_json::from_value(op!(self, "get", "entity": entity)[field].take()).unwrap()
    }

    pub fn undo_depth(&mut self) -> u64 {
        op!(self, "status")["undo_depth"].as_u64().unwrap()
    }

    /// Where a world point is in the window.
    pub fn project(&mut self, point: impl Into<Vec3>) -> Vec2 {
        serde_json::from_value(op!(self, "project", "point": point.into())["at"].take()).unwrap()
    }

    pub fn pointer(&mut self, action: &str, at: Vec2, modifiers: &[&str]) {
        op!(self, "pointer", "action": action, "at": at, "modifiers": modifiers);
    }

    /// The scene as it would be saved, which this does not count as.
    pub fn text(&mut self) -> String {
        let document = maquette_scene::file::Document::of(self.editor().session.scene());
        document.to_text(None, &Default::default()).unwrap()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let messages = self.0.take().unwrap().finish();
        assert!(messages.is_empty() || std::thread::panicking(), "the validation layers report: {messages:#?}");
    }
}

/// The real program, working in `folder` and keeping its state there.
pub fn program(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_editor_app"));
    command.current_dir(folder).env("MAQUETTE_STATE_DIR", folder.join("state")).env("MAQUETTE_VALIDATION", "1");
    command.env("MAQUETTE_CACHE_DIR", folder.join("state/cache")).env("MAQUETTE_DIALOGS", "own");
    command
}

/// Writes a model of a box with these sides, centred on its origin.
pub fn write_box_model(path: &Path, sides: [f32; 3]) {
    let mut editor = Driver::new();
    op!(editor, "create", "name": "Box", "kind": "cube", "scale": sides);
    op!(editor, "save", "path": path);
}

/// Pipes `lines` through `editor_app script`, and returns its replies and how it ended.
pub fn run_script(mut program: Command, lines: &[Value]) -> (Vec<Value>, Output) {
    let mut child =
        program.arg("script").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    for line in lines.iter() {
        writeln!(input, "{line}").unwrap();
    }
    drop(input);
    let output = child.wait_with_output().unwrap();
    let replies = output.stdout.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    (replies.map(|line| serde_json::from_slice(line).unwrap()).collect(), output)
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 2e-3), "{actual} is not {}", json!(expected));
}
