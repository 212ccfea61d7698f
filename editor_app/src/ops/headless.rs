//! What stands in for the window while a script runs.

use maquette_session::commands::{OpHost, Refusal};
use maquette_session::{Command, EditorSession, PasteOptions, Request, Severity};

use crate::editor::Editor;

/// An editor with a clipboard of its own, for the ops that need more than the session.
pub(crate) struct Headless {
    pub editor: Editor,
    pub clipboard: Option<String>,
    /// Whether the line that is running waits for its picks.
    pub waits: bool,
}

impl OpHost for Headless {
    fn session(&mut self) -> &mut EditorSession {
        &mut self.editor.session
    }
}

impl Headless {
    pub fn new(editor: Editor) -> Self {
        Self { editor, clipboard: None, waits: true }
    }

    /// Waits for the picks in flight; or, for a line that does not wait, only sends them on their way.
    /// With no renderer nothing is hovered, which is no failure: a gizmo can be dragged all the same.
    pub fn await_picks(&mut self) -> Result<(), Refusal> {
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
    pub fn await_clicks(&mut self) -> Result<(), Refusal> {
        if self.session().is_selecting() { self.await_picks() } else { Ok(()) }
    }

    /// Stands in for the window after a key or a command: confirmations count as accepted, and the camera arrives.
    pub fn serve_requests(&mut self) -> Result<(), Refusal> {
        for request in self.session().take_requests() {
            self.serve(request)?;
        }
        let session = self.session();
        session.finish_tasks()?;
        if session.camera().is_easing() {
            session.move_camera(|camera, _| camera.finish_easing());
        }
        Ok(())
    }

    fn serve(&mut self, request: Request) -> Result<(), Refusal> {
        let session = &mut self.editor.session;
        match request {
            Request::Confirm { command, .. } => session.run_confirmed(command)?,
            Request::Copy(text) => self.clipboard = Some(text),
            Request::Host(Command::Paste) => {
                let mut options = PasteOptions::default();
                options.numbered = true;
                if let Some(text) = &self.clipboard {
                    session.paste_with(text, options)?;
                }
            }
            Request::Host(Command::New) => session.new_scene(),
            Request::Host(command) => warn_of_window(session, command.id()),
            Request::HostNamed(name) => warn_of_window(session, &name),
            request => return Err(format!("only the window can serve {request:?}").into()),
        }
        Ok(())
    }
}

fn warn_of_window(session: &mut EditorSession, name: &str) {
    let label = session.commands().command(name).map_or(name, |entry| entry.title());
    let text = format!("\"{label}\" needs the window");
    session.notify(Severity::Warning, text);
}

/// Takes in the models that have changed on disk, as the window does by itself. For an op whose result depends on them.
pub(super) fn refresh_assets(session: &mut EditorSession) -> Result<(), Refusal> {
    session.reload_changed_assets();
    Ok(session.finish_tasks()?)
}
