//! The door through which a game adds its own things to the editor.

use std::sync::Arc;

use maquette_interchange::{FileFormat, Formats};
use maquette_renderer::{Extension, Options};
use maquette_runtime::{ScheduleError, Systems};
use maquette_scene::{Component, RegisterError, Registry, Scene};
use maquette_session::commands::{CommandEntry, CommandError};
use maquette_session::{EditorSession, Tool, ToolError};

use crate::editor::{Editor, PassMaker};
use crate::panels::Panel;
use crate::shell::{self, Folders, Shell};

/// Why an editor could not be put together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A component type was refused.
    #[error(transparent)]
    Component(#[from] RegisterError),
    /// The systems can't run together.
    #[error(transparent)]
    Systems(#[from] ScheduleError),
    /// A command, an op or a panel was refused, as for its name.
    #[error(transparent)]
    Command(#[from] CommandError),
    /// A tool was refused.
    #[error(transparent)]
    Tool(#[from] ToolError),
}

type SetUpSystems = Box<dyn Fn(&mut Systems) + Send + Sync>;

/// An editor with a game's own components, systems, commands, tools, formats, panels and render passes. What is added
/// serves the window, scripts and the command line alike.
///
/// ```no_run
/// use maquette_session::Kind;
/// use maquette_session::commands::CommandEntry;
///
/// fn main() -> std::process::ExitCode {
///     let add_lamp = CommandEntry::new("game.add_lamp", "Add Lamp")
///         .menu("Game", 0)
///         .try_run(|session| session.create(Kind::PointLight, None));
///     editor_app::Builder::new().command(add_lamp).run()
/// }
/// ```
///
/// Something that is refused, as for a name that is taken, makes [`run`](Self::run) or
/// [`into_editor`](Self::into_editor) fail.
#[derive(Default)]
pub struct Builder {
    registry: Registry,
    formats: Formats,
    systems: Vec<SetUpSystems>,
    commands: Vec<CommandEntry>,
    tools: Vec<Box<dyn Tool>>,
    panels: Vec<Box<dyn Panel>>,
    passes: Vec<PassMaker>,
    /// The first thing that was refused.
    refusal: Option<BuildError>,
}

/// What a [`Builder`] makes, before it is known whether there will be a window.
pub(crate) struct EditorParts {
    pub session: EditorSession,
    pub panels: Vec<Box<dyn Panel>>,
    pub passes: Vec<PassMaker>,
}

impl Builder {
    /// The editor as it comes.
    pub fn new() -> Self {
        Self::default()
    }

    /// An editor that knows the components of `registry`.
    pub fn with_components(registry: Registry) -> Self {
        Self { registry, ..Self::default() }
    }

    /// Adds a component type. It is then saved, undone, merged, scripted and shown in the inspector.
    pub fn component<T: Component>(mut self) -> Self {
        let outcome = self.registry.register::<T>().map(drop);
        self.noting(outcome)
    }

    /// Adds systems and actors to Play. See [`EditorSession::set_systems`].
    pub fn systems(mut self, set_up: impl Fn(&mut Systems) + Send + Sync + 'static) -> Self {
        self.systems.push(Box::new(set_up));
        self
    }

    /// Adds a tool, with its command and its button. See [`EditorSession::add_tool`].
    pub fn tool(mut self, tool: impl Tool) -> Self {
        self.tools.push(Box::new(tool));
        self
    }

    /// Adds a command or a script op. See [`EditorSession::add_command`].
    pub fn command(mut self, entry: CommandEntry) -> Self {
        self.commands.push(entry);
        self
    }

    /// Adds a kind of file. See [`EditorSession::add_format`].
    pub fn format(mut self, format: impl FileFormat) -> Self {
        self.formats.add(format);
        self
    }

    /// Adds a tab to the dock.
    #[cfg(feature = "unstable-egui")]
    pub fn panel(self, panel: impl Panel) -> Self {
        let outcome = maquette_session::commands::Commands::check_name(panel.name());
        let mut builder = self.noting(outcome).command(shell::panel_command(&panel));
        builder.panels.push(Box::new(panel));
        builder
    }

    /// Adds passes that draw over the scene and its outlines. `make` is called each time that a renderer starts, as it
    /// does again after a lost device.
    pub fn render_pass<E: Extension + 'static>(mut self, make: impl Fn() -> E + Send + Sync + 'static) -> Self {
        self.passes.push(Arc::new(move || Box::new(make())));
        self
    }

    /// The editor with no window, for a [`Script`](crate::Script) or a test.
    pub fn into_editor(self, options: Options<()>) -> Result<Editor, BuildError> {
        Ok(self.into_parts()?.into_editor(options))
    }

    /// The interface with no window and no GPU, for tests.
    #[doc(hidden)]
    pub fn into_shell(self, folders: Folders) -> Result<(Shell, EditorSession), BuildError> {
        let EditorParts { mut session, panels, .. } = self.into_parts()?;
        Ok((Shell::with_panels(&mut session, folders, panels), session))
    }

    pub(crate) fn formats(&self) -> &Formats {
        &self.formats
    }

    /// The components that were accepted.
    pub(crate) fn into_registry_regardless(self) -> Arc<Registry> {
        Arc::new(self.registry)
    }

    pub(crate) fn into_parts(self) -> Result<EditorParts, BuildError> {
        let Self { registry, formats, systems, commands, tools, panels, passes, refusal } = self;
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
        let mut session = EditorSession::new(Scene::with_registry(Arc::new(registry)));
        session.set_formats(formats);
        session.set_systems(move |all| {
            for set_up in &systems {
                set_up(all);
            }
        })?;
        // Ours first, so that a game's come after them in each menu.
        shell::add_editor_commands(&mut session);
        for tool in tools {
            session.add_boxed_tool(tool)?;
        }
        for entry in commands {
            session.add_command(entry)?;
        }
        Ok(EditorParts { session, panels, passes })
    }

    fn noting(mut self, outcome: Result<(), impl Into<BuildError>>) -> Self {
        if let Err(refusal) = outcome {
            self.refusal.get_or_insert(refusal.into());
        }
        self
    }
}

impl EditorParts {
    pub fn into_editor(self, options: Options<()>) -> Editor {
        let mut editor = Editor::with_options(self.session, options);
        editor.added_passes = self.passes;
        editor
    }
}
