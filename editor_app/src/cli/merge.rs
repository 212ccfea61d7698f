//! `diff` and `merge`, and what makes them git's drivers.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_merge::{Change, diff_files, git, merge_files};
use maquette_scene::Registry;
use serde_json::json;

use super::Verdict;
use crate::widgets::count;

#[derive(clap::Subcommand)]
pub(super) enum MergeJob {
    /// Lists what changed from one scene to another, by entity and field
    Diff {
        /// The older .scene.ron file
        a: PathBuf,
        /// The newer one
        b: PathBuf,
        /// Prints one JSON object, for other programs
        #[arg(long)]
        json: bool,
    },
    /// Merges two scenes that were edited from the same one
    Merge {
        /// What both sides started from
        base: PathBuf,
        /// Our side, which stands in a conflict
        ours: PathBuf,
        /// Their side
        theirs: PathBuf,
        /// Where to write the result, in place of OURS
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
    },
    /// Makes this program git's merge and diff driver for the scenes of a repository
    GitSetup {
        /// A folder of the repository
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Is what git runs for a diff, with the arguments of an external diff program. Clones keep it in their settings
    #[command(hide = true)]
    GitDiff { arguments: Vec<OsString> },
}

pub(super) fn run(registry: &Arc<Registry>, job: MergeJob) -> Verdict {
    match job {
        MergeJob::Diff { a, b, json } => {
            let changes = diff_files(&a, &b, registry)?;
            match json {
                true => print([json!({ "changes": Vec::from_iter(changes.iter().map(Change::to_json)) })])?,
                false => print(&changes)?,
            }
            Ok(changes.is_empty())
        }
        MergeJob::Merge { base, ours, theirs, output } => {
            let (files, output) = ([&*base, &*ours, &*theirs], output.as_ref().unwrap_or(&ours));
            let merged = match git::is_driver_call(files) {
                true => git::merge_as_driver(files, output, registry)?,
                false => merge_files(&base, &ours, &theirs, output, registry)?,
            };
            print(merged.conflicts().iter().map(|conflict| format!("conflict: {conflict}")))?;
            let (found, inherited) = (merged.conflicts().len(), merged.inherited);
            if inherited > 0 {
                eprintln!("warning: an earlier merge left {} in the scene", count(inherited, "conflict", "conflicts"));
            }
            if found > 0 {
                let found = count(found, "conflict", "conflicts");
                print([format!("{found}. Ours stands, and the scene keeps theirs: open it in the editor to choose.")])?;
            }
            Ok(found == 0)
        }
        MergeJob::GitSetup { folder } => {
            let attributes = git::set_up(&folder, &super::program_for_git()?)?;
            let advice = format!("Commit {}, and run this once in each clone.", attributes.display());
            print(["Git now merges and compares *.scene.ron files by entity and field.", &advice])?;
            Ok(true)
        }
        MergeJob::GitDiff { arguments } => git_diff(registry, &arguments),
    }
}

/// Any status but 0 would make git give up the rest of its diff.
fn git_diff(registry: &Arc<Registry>, arguments: &[OsString]) -> Verdict {
    let (name, old, new, new_name) = match arguments {
        [name] => {
            return Ok(print([format!("{} is not merged yet; `validate` lists its conflicts", name.display())])
                .map(|()| true)?);
        }
        [name, old, _, _, new, _, _] => (name, old, new, name),
        [name, old, _, _, new, _, _, new_name, _] => (name, old, new, new_name),
        _ => return Err("git-diff takes the arguments that git gives it; to compare two files, use diff".into()),
    };
    let changes = git::diff_as_driver([old, new].map(Path::new), [name, new_name].map(Path::new), registry);
    print([format!("diff --scene a/{} b/{}", name.display(), new_name.display())])?;
    match changes {
        Ok(changes) if changes.is_empty() => print(["no entity or setting differs"])?,
        Ok(changes) => print(changes)?,
        Err(error) => print([format!("{error}; `git diff --no-ext-diff` shows the text")])?,
    }
    Ok(true)
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    match lines.into_iter().try_for_each(|line| writeln!(output, "{line}")).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
