//! The command line.

mod doctor;
mod files;
mod merge;
mod render;

use std::error::Error;
use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use maquette_cache::Cache;
use maquette_interchange::{Abilities, Formats};
use maquette_renderer::Options;
use maquette_renderer::graph::GpuChoice;
use maquette_runtime::Systems;
use maquette_scene::Registry;
use tracing_subscriber::EnvFilter;

use crate::builder::{BuildError, Builder, EditorParts};
use crate::editor::recovery_folder;
use crate::script::Script;

const EXIT_STATUSES: &str =
    "Exit status: 0 fine; 1 faults, differences, conflicts or a failed script line; 2 could not run.";

/// Maquette, a 3D scene editor.
#[derive(Parser)]
#[command(version)]
struct CommandLine {
    /// A scene or a model to edit; with none, the demo level
    file: Option<PathBuf>,
    /// The GPU to draw with: its number as `doctor` lists them, or a part of its name
    #[arg(long, global = true, value_name = "GPU")]
    gpu: Option<String>,
    #[command(subcommand)]
    job: Option<CliJob>,
}

#[derive(Subcommand)]
enum CliJob {
    /// Runs a script of JSON lines, with no window
    Script {
        /// The script; standard input if there is none
        file: Option<PathBuf>,
    },
    /// Draws a scene from its camera, or framed whole if it has none
    Render(render::RenderArguments),
    /// Converts a scene, by the files' extensions
    Convert(files::ConvertArguments),
    /// Lists a scene's faults: bad values, missing assets, dangling references, bad bodies and merge conflicts
    Validate {
        /// A scene or a model
        file: PathBuf,
    },
    /// Prints what a bug report needs, draws a trial frame, and says why drawing can't start
    #[command(after_help = "Exit status: 0 all is well; 1 it can draw, but no window can open; 2 it can't draw.")]
    Doctor,
    #[command(flatten)]
    Merge(merge::MergeJob),
}

/// Whether a command that ran to its end found all well. An error means that it could not run.
type Verdict = Result<bool, Box<dyn Error>>;

/// Runs the editor with the process's arguments. A game passes a registry with its own components.
pub fn run(registry: Registry) -> ExitCode {
    Builder::with_components(registry).run()
}

/// Like [`run`], and Play also runs the systems and actors that `set_up` adds. See [`Builder::systems`].
pub fn run_with_systems(registry: Registry, set_up: impl Fn(&mut Systems) + Send + Sync + 'static) -> ExitCode {
    Builder::with_components(registry).systems(set_up).run()
}

impl Builder {
    /// Runs the editor with the process's arguments: the window, a script, or one of the other subcommands.
    pub fn run(self) -> ExitCode {
        let command_line = parse_command_line(self.formats());
        prepare_process();
        #[cfg(windows)]
        let wants_window = command_line.job.is_none();
        match dispatch(self, command_line) {
            Ok(true) => ExitCode::SUCCESS,
            Ok(false) => ExitCode::from(1),
            Err(error) => {
                eprintln!("error: {error}");
                #[cfg(windows)]
                if wants_window {
                    show_without_console(&error.to_string());
                }
                ExitCode::from(2)
            }
        }
    }
}

/// Puts an error in a box if it has been printed to nowhere, as in an editor that was started from the desktop.
#[cfg(windows)]
fn show_without_console(error: &str) {
    if std::os::windows::io::AsRawHandle::as_raw_handle(&io::stderr()).is_null() {
        rfd::MessageDialog::new()
            .set_level(rfd::MessageLevel::Error)
            .set_title("Maquette")
            .set_description(error)
            .show();
    }
}

fn prepare_process() {
    let filter = EnvFilter::try_from_env("MAQUETTE_LOG").unwrap_or_else(|_| EnvFilter::new("warn,winit=error"));
    // A program that embeds the editor may have set up logging already.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .try_init();

    // A write past the user's limit on file size must fail as on a full disk, and not end the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

fn dispatch(builder: Builder, CommandLine { file, gpu, job }: CommandLine) -> Verdict {
    let mut options = Options::default();
    options.gpu.preferred = gpu.or(options.gpu.preferred);
    match job {
        None => edit(assemble(builder)?, file.as_deref(), options.gpu),
        Some(CliJob::Script { file }) => script(assemble(builder)?, file.as_deref(), options),
        Some(CliJob::Render(arguments)) => render::run(assemble(builder)?.into_editor(options), &arguments),
        Some(CliJob::Convert(arguments)) => files::convert(&assemble(builder)?.session, &arguments),
        Some(CliJob::Validate { file }) => files::validate(&assemble(builder)?.session, &file),
        Some(CliJob::Doctor) => doctor::run(options.gpu, cache_folder()),
        // Nothing may fail before the merge does its work: git would take the failure for the result of the merge.
        Some(CliJob::Merge(job)) => merge::run(&builder.into_registry_regardless(), job),
    }
}

/// The help lists the endings of the formats, a game's among them.
fn parse_command_line(formats: &Formats) -> CommandLine {
    let endings = |abilities| formats.endings(abilities).join(" ");
    let list = format!("Opens: {}\nWrites: {}", endings(Abilities::OPEN), endings(Abilities::WRITE));
    let mut command = CommandLine::command().after_help(format!("{list}\n\n{EXIT_STATUSES}"));
    for job in ["render", "convert", "validate"] {
        command = command.mut_subcommand(job, |job| job.after_help(list.clone()));
    }
    let line = CommandLine::from_arg_matches(&command.get_matches_mut()).unwrap_or_else(|error| error.exit());
    // clap's own rule against this would also refuse `--gpu` before a command.
    if line.file.is_some() && line.job.is_some() {
        command.error(ErrorKind::ArgumentConflict, "a file goes after the command's name").exit();
    }
    line
}

/// The program for git's drivers to run: this one, or the twin beside it that can print.
fn program_for_git() -> std::io::Result<PathBuf> {
    let program = std::env::current_exe()?;
    let twin = program.with_file_name("editor_app.exe");
    Ok(if program.ends_with("maquette.exe") && twin.is_file() { twin } else { program })
}

fn assemble(builder: Builder) -> Result<EditorParts, BuildError> {
    let mut parts = builder.into_parts()?;
    if let Ok(program) = program_for_git() {
        parts.session.keep_git_drivers_current(program);
    }
    if let Some(folder) = cache_folder() {
        parts.session.set_cache(Cache::open(folder.join("derived")));
    }
    Ok(parts)
}

/// The folder `MAQUETTE_CACHE_DIR`, or else ours in the user's cache folder.
fn cache_folder() -> Option<PathBuf> {
    let of_user = || Some(dirs::cache_dir()?.join("maquette"));
    std::env::var_os("MAQUETTE_CACHE_DIR").map(PathBuf::from).or_else(of_user)
}

fn edit(mut parts: EditorParts, file: Option<&Path>, gpu: GpuChoice) -> Verdict {
    // A mistyped name is the terminal's business; any other fault is shown in the window, which stays of use.
    if let Some(path) = file {
        File::open(path)
            .map_err(|error| format!("can't open {}: {error}. Check the name and the folder", path.display()))?;
    }
    parts.session.keep_recovery_logs(recovery_folder());
    parts.session.new_scene();
    crate::window::run(parts, file, gpu)?;
    Ok(true)
}

fn script(mut parts: EditorParts, file: Option<&Path>, options: Options<()>) -> Verdict {
    parts.session.keep_recovery_logs(recovery_folder());
    parts.session.new_scene();
    let script = Script::new(parts.into_editor(options));
    match file.filter(|&path| path != "-") {
        Some(path) => {
            let outcome = File::open(path).and_then(|file| script.run(BufReader::new(file), io::stdout().lock()));
            Ok(outcome.map_err(|error| format!("can't run {}: {error}", path.display()))?)
        }
        None => Ok(script.run(io::stdin().lock(), io::stdout().lock())?),
    }
}

fn print_warnings(warnings: impl IntoIterator<Item = impl std::fmt::Display>) {
    for warning in warnings {
        eprintln!("warning: {warning}");
    }
}
