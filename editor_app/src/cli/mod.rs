//! The command line.

mod files;
mod merge;
mod render;

use std::error::Error;
use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use maquette_runtime::Systems;
use maquette_scene::{Registry, Scene};
use maquette_session::EditorSession;
use tracing_subscriber::EnvFilter;

use crate::editor::recovery_folder;
use crate::{Editor, Script};

/// Maquette, a 3D scene editor.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Exit status: 0 fine; 1 faults, differences, conflicts or a failed script line; 2 could not run."
)]
struct Arguments {
    /// A .scene.ron, .luth, .gltf or .glb file to edit; with none, the demo level
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a script of JSON lines, with no window
    Script {
        /// The script; standard input if there is none
        file: Option<PathBuf>,
    },
    /// Draws a scene from its camera, or framed whole if it has none
    Render(render::Arguments),
    /// Converts a scene, by the files' extensions
    Convert {
        /// A .scene.ron, .luth, .gltf or .glb file
        input: PathBuf,
        /// A .scene.ron, .luth, .gltf or .glb file
        output: PathBuf,
    },
    /// Lists a scene's faults: bad values, missing assets, dangling references, bad bodies and merge conflicts
    Validate {
        /// A .scene.ron, .luth, .gltf or .glb file
        file: PathBuf,
    },
    #[command(flatten)]
    Merge(merge::Command),
}

/// Whether a command that ran to its end found all well. An error means that it could not run.
type Verdict = Result<bool, Box<dyn Error>>;

/// Runs the editor with the process's arguments. A game passes a registry with its own components.
pub fn run(registry: Registry) -> ExitCode {
    run_with_systems(registry, |_| {})
}

/// Like [`run`], and Play also runs the systems and actors that `set_up` adds. See [`EditorSession::set_systems`].
pub fn run_with_systems(registry: Registry, set_up: impl Fn(&mut Systems) + Send + Sync + 'static) -> ExitCode {
    let Arguments { file, command } = Arguments::parse();
    let filter = EnvFilter::try_from_env("MAQUETTE_LOG").unwrap_or_else(|_| EnvFilter::new("warn,winit=error"));
    // A program that embeds the editor may have set up logging already.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .try_init();

    // A write past the user's limit on file size must fail as on a full disk, and not end the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());

    let registry = Arc::new(registry);
    let session = || -> Result<EditorSession, Box<dyn Error>> {
        let mut session = EditorSession::new(Scene::with_registry(registry.clone()));
        session.set_systems(set_up)?;
        if let Ok(program) = std::env::current_exe() {
            session.keep_git_drivers_current(program);
        }
        Ok(session)
    };
    let verdict = match command {
        None => session().and_then(|session| edit(session, file.as_deref())),
        Some(Command::Script { file }) => session().and_then(|session| script(session, file.as_deref())),
        Some(Command::Render(arguments)) => session().and_then(|session| render::run(session, &arguments)),
        Some(Command::Convert { input, output }) => files::convert(&registry, &input, &output),
        Some(Command::Validate { file }) => files::validate(&registry, &file),
        // With no session: git would take a failure to set up a game's systems for the result of the merge.
        Some(Command::Merge(command)) => merge::run(&registry, command),
    };
    match verdict {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn edit(mut session: EditorSession, file: Option<&Path>) -> Verdict {
    // A mistyped name is the terminal's business; any other fault is shown in the window, which stays of use.
    if let Some(path) = file {
        File::open(path)
            .map_err(|error| format!("can't open {}: {error}. Check the name and the folder", path.display()))?;
    }
    session.keep_recovery_logs(recovery_folder());
    session.new_scene();
    crate::window::run(session, file)?;
    Ok(true)
}

fn script(mut session: EditorSession, file: Option<&Path>) -> Verdict {
    session.keep_recovery_logs(recovery_folder());
    session.new_scene();
    let script = Script::new(Editor::new(session));
    match file.filter(|&path| path != "-") {
        Some(path) => {
            let outcome = File::open(path).and_then(|file| script.run(BufReader::new(file), io::stdout().lock()));
            Ok(outcome.map_err(|error| format!("can't run {}: {error}", path.display()))?)
        }
        None => Ok(script.run(io::stdin().lock(), io::stdout().lock())?),
    }
}

fn print_warnings(warnings: impl IntoIterator<Item = impl std::fmt::Display>) {
    warnings.into_iter().for_each(|warning| eprintln!("warning: {warning}"));
}
