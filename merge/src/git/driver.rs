//! The merge that git runs.
//!
//! Git takes nearly every failing status to mean "conflicts, and the result is in place", and the place starts out
//! holding our version. So a driver that merely fails leaves a sound file without their work. This one takes our version
//! away first: git gives up the merge if it finds no file. It then writes the result, or else both sides between
//! conflict markers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use maquette_scene::Registry;
use maquette_scene::file::{self, FileError};

use super::lfs;
use super::sides::Sides;
use crate::files::{Version, merge_versions, read_versions};
use crate::{BASE, MergeError, Merged, OURS, THEIRS, agreed};

/// Whether git is running `merge` on these files, and not a person. The first release's driver line says no more.
#[doc(hidden)]
pub fn is_driver_call(files: [&Path; 3]) -> bool {
    let is_gits_copy = |path: &&Path| path.to_str().is_some_and(|name| name.starts_with(".merge_file_"));
    env::var_os("GIT_EXEC_PATH").is_some() && files.iter().all(is_gits_copy)
}

/// Merges git's copies of the base, ours and theirs into `output`, in the top folder of the repository. Whatever
/// happens, `output` is not left with one side alone.
#[doc(hidden)]
pub fn merge_as_driver(files: [&Path; 3], output: &Path, registry: &Registry) -> Result<Merged, MergeError> {
    let read = |path: &Path| fs::read(path).map_err(|source| FileError::Read { path: path.to_owned(), source });
    let ours = read(files[OURS]);
    if output == files[OURS] {
        fs::remove_file(output).map_err(|source| FileError::Write { path: output.to_owned(), source })?;
    }
    let stored = [read(files[BASE])?, ours?, read(files[THEIRS])?];
    let job = DriverJob { stored: stored.each_ref().map(Vec::as_slice), fetched: Default::default() };

    // A game's own components are parsed and checked in here too.
    let outcome = catch_unwind(AssertUnwindSafe(|| job.merge(registry)));
    let cause = match outcome {
        Ok(Ok((merged, text))) => {
            file::save_text(&text, output, None)?;
            return Ok(merged);
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the merge crashed".to_owned(),
    };
    job.write_both_sides(output)?;
    Err(MergeError::Git(format!(
        "{cause}\nThe file holds both sides whole, between conflict markers. Mend the cause and run \
         `git checkout --merge FILE`, or start from one side with `git checkout --ours FILE`."
    )))
}

struct DriverJob<'a> {
    /// Each version as git stores it.
    stored: [&'a [u8]; 3],
    /// The texts that Git LFS has supplied.
    fetched: [OnceLock<String>; 3],
}

impl DriverJob<'_> {
    /// The result, and what git is to store for it.
    fn merge(&self, registry: &Registry) -> Result<(Merged, String), MergeError> {
        let mut versions = read_versions(|side| self.read(side, registry))?;
        let sides = Sides::new(self.stored);
        let paths = |side: usize| versions[side].document.assets.paths();
        if let Some((folders, home)) = sides.folders_if_moved(!paths(OURS).eq(paths(THEIRS)))? {
            for (side, version) in versions.iter_mut().enumerate() {
                if folders[side] != home {
                    version.respell(&folders[side], &home);
                } else if folders[BASE] != home {
                    version.mend_paths(&folders[BASE], &home, |path| sides.has(side, path));
                }
            }
        }
        let (merged, text) = merge_versions(versions, registry, &|side, path| sides.has(side, path))?;

        // One side may have moved the scene into Git LFS, or out of it.
        let [base, ours, theirs] = self.stored.map(lfs::is_pointer);
        let is_in_lfs = agreed(Some(base), ours, theirs) == Some(true);
        Ok((merged, if is_in_lfs { lfs::store(Path::new("."), &text)? } else { text }))
    }

    fn read(&self, side: usize, registry: &Registry) -> Result<Version, MergeError> {
        let name = PathBuf::from(["the common ancestor", "our version", "their version"][side]);
        let unreadable = |cause: String| MergeError::Git(format!("can't read {}: {cause}", name.display()));
        let stored = str::from_utf8(self.stored[side]).map_err(|_| unreadable("it is not UTF-8 text".to_owned()))?;
        let text = lfs::contents(Path::new("."), stored.to_owned()).map_err(|error| unreadable(error.to_string()))?;
        if lfs::is_pointer(self.stored[side]) {
            self.fetched[side].get_or_init(|| text.clone());
        }
        Version::parse(text, &name, side == BASE, registry)
    }

    fn write_both_sides(&self, output: &Path) -> Result<(), FileError> {
        let written = file::write_atomically(output, |file| {
            for (marker, side) in [("<<<<<<< ours", OURS), ("=======", THEIRS)] {
                let text = self.fetched[side].get().map_or(self.stored[side], String::as_bytes);
                writeln!(file, "{marker}")?;
                file.write_all(text)?;
                if !text.ends_with(b"\n") {
                    writeln!(file)?;
                }
            }
            writeln!(file, ">>>>>>> theirs")
        });
        written.map_err(|source| FileError::Write { path: output.to_owned(), source })
    }
}
