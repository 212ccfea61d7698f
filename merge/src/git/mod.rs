//! Scenes in git: setting up its drivers, being them, and reading a committed version. It runs the user's own `git`.

mod driver;
mod lfs;
mod setup;
mod sides;

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use maquette_scene::file::{self, Document, Progress, real_path};
use maquette_scene::system::background_command;
use maquette_scene::{Registry, Scene};

pub use self::driver::{is_driver_call, merge_as_driver};
pub use self::setup::{Upgrade, set_up, upgrade};
use crate::{Change, MergeError, diff};

/// The scene file at `path` as it is in a commit, such as `HEAD`. Its assets are not loaded.
pub fn load_committed(path: &Path, revision: &str, registry: &Arc<Registry>) -> Result<Scene, MergeError> {
    let path = real_path(path);
    let (folder, name) = (path.parent().unwrap_or(&path), path.file_name().unwrap_or_default().to_string_lossy());
    let object = format!("{revision}:./{name}");
    let text = git(folder, &["cat-file", "blob", "--end-of-options", &object])
        .and_then(|stored| lfs::contents(folder, stored))
        .map_err(|error| MergeError::Git(format!("can't read {name} as of {revision}: {error}")))?;
    let label = path.with_file_name(format!("{name} as of {}", revision.replace(['/', '\\'], " ")));
    Ok(Document::parse(&text, &label, registry, &Progress::new())?.0.into_scene(registry)?)
}

/// What changed between the two files that git gives a diff driver. `names` are their paths in the repository.
#[doc(hidden)]
pub fn diff_as_driver(
    files: [&Path; 2],
    names: [&Path; 2],
    registry: &Arc<Registry>,
) -> Result<Vec<Change>, MergeError> {
    let load = |file: &Path, name: &Path| -> Result<Scene, MergeError> {
        // The shell of Git for Windows passes this on under the name that Windows has for it.
        if file == Path::new("/dev/null") || cfg!(windows) && file == Path::new("nul") {
            return Ok(Scene::with_registry(Arc::clone(registry)));
        }
        let text = lfs::contents(Path::new("."), file::read_text(file)?.0)?;
        Ok(Document::parse(&text, name, registry, &Progress::new())?.0.into_scene(registry)?)
    };
    let after = load(files[1], names[1])?;
    let changes = diff(&load(files[0], names[0])?, &after)?;
    if names[0].parent() == names[1].parent() {
        return Ok(changes);
    }
    // The scene may have moved together with its assets, and then their paths have not changed.
    let if_moved_together = diff(&load(files[0], names[1])?, &after)?;
    Ok(if if_moved_together.len() < changes.len() { if_moved_together } else { changes })
}

/// What git prints.
fn git(folder: &Path, arguments: &[&str]) -> Result<String, MergeError> {
    text_of(pipe_through_git(folder, arguments, &[])?)
}

fn text_of(bytes: Vec<u8>) -> Result<String, MergeError> {
    String::from_utf8(bytes).map_err(|_| MergeError::Git("git's answer is not UTF-8".to_owned()))
}

/// What git prints when it is given `input`.
fn pipe_through_git(folder: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, MergeError> {
    let mut command = background_command("git");
    // Opening a scene must not start a program that the settings of its repository name.
    command.args(["-c", "core.fsmonitor=false", "-C"]).arg(folder).args(arguments);
    // With this, Git LFS answers a pointer with the pointer.
    command.env_remove("GIT_LFS_SKIP_SMUDGE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        let mut pipe = child.stdin.take().expect("the input is piped");
        std::thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(move || pipe.write_all(input).ok());
            child.wait_with_output()
        })
    });
    let output = output
        .map_err(|error| MergeError::Git(format!("can't run git: {error}. Install it, and put it on the PATH")))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(MergeError::Git(format!("git says: {}", message.trim().trim_start_matches("fatal: "))));
    }
    Ok(output.stdout)
}
