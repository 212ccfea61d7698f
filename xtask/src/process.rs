//! Running other programs, and failing as they did.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// Why a command stopped, and the exit status to pass on.
pub struct Failure {
    pub message: String,
    pub status: u8,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, status: 2 }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        error.to_string().into()
    }
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// The top of the checkout. Cargo's variable is read at run time, so that a moved checkout needs no rebuild.
pub fn root() -> PathBuf {
    let xtask = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).parent().expect("xtask lies inside the workspace").to_owned()
}

/// Where the tools that take minutes to build are kept: outside the checkout, so that every clone shares them.
pub fn cache_folder() -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    let caches = caches.or_else(|| Some(std::env::home_dir()?.join(".cache"))).unwrap_or_else(|| root().join("target"));
    caches.join("maquette")
}

/// A cargo command on the package or workspace in `folder`. It runs in the caller's own directory, so that relative
/// paths among the user's arguments mean what they seem to.
pub fn cargo(subcommand: &str, folder: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand).arg("--manifest-path").arg(root().join(folder).join("Cargo.toml"));
    // Build scripts that watch these would otherwise rebuild whenever one switches between cargo and xtask.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// Where cargo puts the programs of a profile (`debug` or `release`), however its target folder is configured.
pub fn built(profile: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).expect("xtask lies in a profile's folder").join(profile))
}

/// The file name of a program on this system.
pub fn program(name: &str) -> String {
    format!("{name}{}", std::env::consts::EXE_SUFFIX)
}

/// Runs a command, and returns its standard output.
pub fn capture(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let text = output.as_ref().map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    check(command, output.map(|output| output.status)).map(|()| text)
}

pub fn execute(command: &mut Command) -> Result {
    let status = command.status();
    check(command, status)
}

pub fn check(command: &Command, status: std::io::Result<ExitStatus>) -> Result {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = std::iter::once(program).chain(command.get_args().take(1));
    let name = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Failure {
            message: format!("`{name}` failed ({status})"),
            status: status.code().and_then(|code| code.try_into().ok()).unwrap_or(1),
        }),
        Err(error) => Err(format!("cannot start `{name}`: {error}").into()),
    }
}

pub fn is_on_path(name: &str) -> bool {
    let file = program(name);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}
