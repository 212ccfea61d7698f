//! Writes Maquette's drivers into the settings of a clone, and keeps them up to date.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use maquette_scene::file::{self, FileError, normalize, real_path};
use maquette_scene::system::without_verbatim_prefix;

use super::git;
use super::sides::{LABEL_VARIABLES, PATH_VARIABLE};
use crate::MergeError;

const ATTRIBUTES: &str = "*.scene.ron merge=maquette diff=maquette";
const MERGE_DRIVER: &str = "merge.maquette.driver";
const DIFF_DRIVER: &str = "diff.maquette.command";

/// Makes `program` the merge and diff driver for the scene files of the repository that holds `folder`, and returns
/// the path of its `.gitattributes`. Doing it again changes only the program.
///
/// Git will run `program merge BASE OURS THEIRS -o RESULT` and `program git-diff -- ARGUMENTS`.
pub fn set_up(folder: &Path, program: &Path) -> Result<PathBuf, MergeError> {
    let top = git(folder, &["rev-parse", "--show-cdup"])?;
    let path = normalize(&folder.join(top.trim_end()).join(".gitattributes"));
    configure(folder, "merge.maquette.name", "Maquette scenes, by entity and field")?;
    configure(folder, MERGE_DRIVER, &merge_line(program))?;
    configure(folder, DIFF_DRIVER, &diff_line(program))?;
    add_attributes(&path)?;
    add_clones_attributes(folder)?;
    Ok(path)
}

/// What [`upgrade`] did. It displays as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upgrade {
    /// The program that git runs from now on.
    pub program: PathBuf,
    /// The one that it ran before, if that is gone.
    pub missing_program: Option<PathBuf>,
}

impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.program.display();
        match &self.missing_program {
            Some(old) => {
                write!(f, "git merged this clone's scenes with {}, which is gone; it will use {program}", old.display())
            }
            None => write!(f, "Updated how git merges this clone's scenes; it still uses {program}"),
        }
    }
}

/// Brings Maquette's drivers up to date in the repository that holds the file `scene`, and says if it had to.
///
/// It leaves alone a repository that was not [set up](set_up), and a driver that someone has rewritten. `program` only
/// replaces one that is gone, since any other may be a game's own editor. With nothing to do it runs git at most twice.
pub fn upgrade(scene: &Path, program: &Path) -> Result<Option<Upgrade>, MergeError> {
    let scene = real_path(scene);
    let (Some(folder), Some(name)) = (scene.parent(), scene.file_name()) else { return Ok(None) };
    // This also fails where there is no repository, or no git.
    let Some(line) = setting(folder, MERGE_DRIVER) else { return Ok(None) };
    let Some(old) = program_of(&line) else { return Ok(None) };

    // A bare name is sought on the PATH, and a folder that can't be read may still hold the program.
    let is_gone = old.is_absolute() && old.try_exists().is_ok_and(|exists| !exists);
    let program = if is_gone { program } else { &old };
    let mut has_changed = line != merge_line(program);
    if has_changed {
        configure(folder, MERGE_DRIVER, &merge_line(program))?;
    }
    if is_gone && setting(folder, DIFF_DRIVER) == Some(diff_line(&old)) {
        configure(folder, DIFF_DRIVER, &diff_line(program))?;
    }
    if git(folder, &["check-attr", "merge", "--", &name.to_string_lossy()])?.trim_end().ends_with(": merge: lfs") {
        has_changed |= add_clones_attributes(folder)?;
    }
    Ok(has_changed.then(|| Upgrade { program: program.to_owned(), missing_program: is_gone.then(|| old.clone()) }))
}

fn setting(folder: &Path, key: &str) -> Option<String> {
    let value = git(folder, &["config", "--local", "--get", key]).ok()?;
    Some(value.trim_end().to_owned())
}

fn configure(folder: &Path, key: &str, value: &str) -> Result<(), MergeError> {
    git(folder, &["config", "--local", key, value]).map(drop)
}

/// Git runs its drivers through a shell, on Windows too.
fn quoted(program: &Path) -> String {
    // That shell can't start a path that opens with `\\?\`.
    let program = without_verbatim_prefix(program.to_owned());
    let program = program.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("'{}'", program.replace('\'', r"'\''"))
}

fn diff_line(program: &Path) -> String {
    format!("{} git-diff --", quoted(program))
}

/// What the first release set up.
fn first_merge_line(program: &Path) -> String {
    format!("{} merge %O %A %B", quoted(program).replace('%', "%%"))
}

/// A line that is safe even if the program never starts. Git reads the result from `%A`, so our version is moved out of
/// there. If the program then writes nothing, the shell writes both sides between conflict markers; and if that fails
/// too, git finds no file and gives up the merge.
///
/// All that is new to the program comes in variables, so an editor that is built on the first release runs it too.
fn merge_line(program: &Path) -> String {
    let program = quoted(program).replace('%', "%%");
    let [base, ours, theirs] = LABEL_VARIABLES;
    let both_sides =
        r#"echo "<<<<<<< ours" && cat %A.ours && echo && echo "=======" && cat %B && echo && echo ">>>>>>> theirs""#;
    [
        "mv %A %A.ours || rm -f %A",
        &format!("{PATH_VARIABLE}=%P {base}=%S {ours}=%X {theirs}=%Y {program} merge %O %A.ours %B -o %A"),
        "code=$?",
        &format!("if [ ! -s %A ]; then code=1; ({both_sides}) >%A || rm -f %A; fi"),
        "rm -f %A.ours",
        "exit $code",
    ]
    .join("; ")
}

/// The program of a line that some release wrote. It is the only part in single quotes.
fn program_of(line: &str) -> Option<PathBuf> {
    let (_, rest) = line.split_once('\'')?;
    let (quoted, _) = rest.rsplit_once('\'')?;
    let program = PathBuf::from(quoted.replace(r"'\''", "'").replace("%%", "%"));
    [first_merge_line(&program), merge_line(&program)].iter().any(|written| written == line).then_some(program)
}

/// `git lfs track` replaces or overrules our line in `.gitattributes`, and the clone's own attributes outrank that file.
fn add_clones_attributes(folder: &Path) -> Result<bool, MergeError> {
    let path = folder.join(git(folder, &["rev-parse", "--git-path", "info/attributes"])?.trim_end());
    if let Some(info) = path.parent() {
        fs::create_dir_all(info).map_err(|source| FileError::Write { path: path.clone(), source })?;
    }
    add_attributes(&path)
}

/// Adds our line to a file of attributes, and says whether it was missing.
fn add_attributes(path: &Path) -> Result<bool, MergeError> {
    let mut attributes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes.map_err(|source| FileError::Read { path: path.to_owned(), source })?,
    };
    let text = String::from_utf8_lossy(&attributes);
    if text.lines().any(|line| line.trim_start_matches('\u{FEFF}').split_whitespace().eq(ATTRIBUTES.split(' '))) {
        return Ok(false);
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let start = if text.is_empty() || text.ends_with('\n') { "" } else { line_end };
    attributes.extend([start, ATTRIBUTES, line_end].concat().bytes());
    file::write_atomically(path, |file| file.write_all(&attributes))
        .map_err(|source| FileError::Write { path: path.to_owned(), source })?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(windows)]
    #[test]
    fn a_windows_path_is_spelled_for_gits_shell() {
        for program in [r"C:\Sam's 100%\editor.exe", r"\\?\C:\Sam's 100%\editor.exe"] {
            assert_eq!(first_merge_line(Path::new(program)), r"'C:/Sam'\''s 100%%/editor.exe' merge %O %A %B");
        }
        assert_eq!(quoted(Path::new(r"\\?\UNC\server\tools\editor.exe")), "'//server/tools/editor.exe'");
    }

    #[test]
    fn any_program_is_read_back_from_the_lines_that_releases_write_and_from_no_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["'", "%", "%A", " ", "\"", "$x", "壁", "a", ";", " merge %O"];
        for _ in 0..500 {
            let name: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let program = PathBuf::from(format!("/opt/{name}"));
            for line in [first_merge_line(&program), merge_line(&program)] {
                assert_eq!(program_of(&line).as_ref(), Some(&program));
                assert_eq!(program_of(&format!("nice {line}")), None);
            }
        }
    }
}
