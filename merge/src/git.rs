//! Scenes in git: setting up its drivers, and reading a committed version. It runs the user's own `git`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use maquette_scene::file::{self, Document, FileError, Progress, normalize};
use maquette_scene::{Registry, Scene};

use crate::MergeError;

const ATTRIBUTES: &str = "*.scene.ron merge=maquette diff=maquette";

/// Makes `program` the merge and diff driver for the scene files of the repository that holds `folder`, and returns
/// the path of its `.gitattributes`. Doing it again changes only the program.
///
/// Git will run `program merge BASE OURS THEIRS` and `program git-diff -- ARGUMENTS`.
pub fn set_up(folder: &Path, program: &Path) -> Result<PathBuf, MergeError> {
    let top = git(folder, &["rev-parse", "--show-cdup"])?;
    let path = normalize(&folder.join(top.trim_end()).join(".gitattributes"));
    let mut attributes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes.map_err(|source| FileError::Read { path: path.clone(), source })?,
    };

    // Git runs its drivers through a shell, on Windows too.
    let program = program.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let program = format!("'{}'", program.replace('\'', r"'\''"));
    for (key, value) in [
        ("merge.maquette.name", "Maquette scenes, by entity and field".to_owned()),
        ("merge.maquette.driver", format!("{} merge %O %A %B", program.replace('%', "%%"))),
        ("diff.maquette.command", format!("{program} git-diff --")),
    ] {
        git(folder, &["config", "--local", key, &value])?;
    }

    let text = String::from_utf8_lossy(&attributes);
    if !text.lines().any(|line| line.trim_start_matches('\u{FEFF}').split_whitespace().eq(ATTRIBUTES.split(' '))) {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let start = if text.is_empty() || text.ends_with('\n') { "" } else { line_end };
        attributes.extend([start, ATTRIBUTES, line_end].concat().bytes());
        file::write_atomically(&path, |file| file.write_all(&attributes))
            .map_err(|source| FileError::Write { path: path.clone(), source })?;
    }
    Ok(path)
}

/// The scene file at `path` as it is in a commit, such as `HEAD`. Its assets are not loaded.
pub fn load_committed(path: &Path, revision: &str, registry: &Arc<Registry>) -> Result<Scene, MergeError> {
    let path = normalize(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let object = format!("{revision}:./{name}");
    let text = git(path.parent().unwrap_or(&path), &["cat-file", "blob", "--end-of-options", &object])
        .map_err(|error| MergeError::Git(format!("can't read {name} as of {revision}: {error}")))?;
    let label = path.with_file_name(format!("{name} as of {}", revision.replace(['/', '\\'], " ")));
    Ok(Document::parse(&text, &label, registry, &Progress::new())?.0.into_scene(registry)?)
}

/// What git prints.
fn git(folder: &Path, arguments: &[&str]) -> Result<String, MergeError> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output();
    let output = output
        .map_err(|error| MergeError::Git(format!("can't run git: {error}. Install it, and put it on the PATH")))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(MergeError::Git(format!("git says: {}", message.trim().trim_start_matches("fatal: "))));
    }
    String::from_utf8(output.stdout).map_err(|_| MergeError::Git("git's answer is not UTF-8".to_owned()))
}
