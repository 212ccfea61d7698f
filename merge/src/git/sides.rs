//! Where in the repository each version of a merge lies, and which files each side has.
//!
//! A driver gets three nameless copies, yet their asset paths count from wherever each side keeps the scene. Since 2.44
//! git can tell a driver of a rename. Otherwise the copies are looked up in the repository by their contents, which is
//! only done when an asset's path depends on it.

use std::cell::OnceCell;
use std::env;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{git, pipe_through_git, text_of};
use crate::sources::folded;
use crate::{BASE, MergeError, OURS, THEIRS, agreed};

/// The variable in which the driver line passes the path of the result.
pub(super) const PATH_VARIABLE: &str = "MAQUETTE_GIT_PATH";
/// Those for git's labels of the base, ours and theirs. After a rename each ends in `:PATH`.
pub(super) const LABEL_VARIABLES: [&str; 3] = ["MAQUETTE_GIT_BASE", "MAQUETTE_GIT_OURS", "MAQUETTE_GIT_THEIRS"];

/// Git runs its drivers in the top folder of the repository, from which all paths here count.
const TOP: &str = ".";

pub(super) struct Sides<'a> {
    stored: [&'a [u8]; 3],
    commits: [OnceCell<Option<Commit>>; 3],
    /// The folder of the result.
    home: OnceCell<Option<PathBuf>>,
}

impl<'a> Sides<'a> {
    pub fn new(stored: [&'a [u8]; 3]) -> Self {
        Self { stored, commits: Default::default(), home: OnceCell::new() }
    }

    /// Each version's folder and the result's, if they are not all the same.
    pub fn folders_if_moved(&self, assets_differ: bool) -> Result<Option<([PathBuf; 3], PathBuf)>, MergeError> {
        let paths = match labels() {
            Some(labels) => paths_in_labels(&labels),
            None if assets_differ => self.search_for_rename()?,
            None => None,
        };
        let Some(paths) = paths else { return Ok(None) };
        let folders = paths.each_ref().map(|path| folder_of(path));
        // If the sides moved it to two places, git reports that, and puts the one result in both.
        let home = agreed(Some(&folders[BASE]), &folders[OURS], &folders[THEIRS]).unwrap_or(&folders[OURS]).clone();
        self.home.get_or_init(|| Some(home.clone()));
        Ok(Some((folders, home)))
    }

    /// Whether a side has a file or a folder, given its path from the folder of the result.
    pub fn has(&self, side: usize, path: &Path) -> bool {
        let Some(home) = self.home.get_or_init(|| self.unmoved_folder()) else { return false };
        let path = folded(&home.join(path));
        let is_on_disk = Path::new(TOP).join(&path).exists();
        let Some(commit) = self.commit(side) else { return is_on_disk };
        // What is on disk and not in our commit is not git's: it is ignored, in a submodule or outside.
        let is_untracked = || self.commit(OURS).is_some_and(|ours| !ours.entries.contains(&path));
        commit.entries.contains(&path) || is_on_disk && is_untracked()
    }

    fn unmoved_folder(&self) -> Option<PathBuf> {
        match env::var_os(PATH_VARIABLE) {
            Some(path) => Some(folder_of(Path::new(&path))),
            None => Some(folder_of(self.commit(OURS)?.copies.first()?)),
        }
    }

    /// The scene's path in each version, if the sides keep it in different folders.
    fn search_for_rename(&self) -> Result<Option<[PathBuf; 3]>, MergeError> {
        let Some(ours) = self.commit(OURS) else { return Ok(None) };
        let Some(theirs) = self.commit(THEIRS) else { return Ok(None) };
        // Other scenes may have the same text, but only one that was renamed is missing from the other side.
        let renamed =
            |own: &Commit, other: &Commit| own.copies.iter().find(|&path| !other.entries.contains(path)).cloned();
        let (Some(our_path), Some(their_path)) = (renamed(ours, theirs), renamed(theirs, ours)) else {
            return Ok(None);
        };
        if our_path.parent() == their_path.parent() {
            return Ok(None);
        }

        // A rebase, a cherry-pick or a stash counts from the commit before theirs.
        let base = match merge_heads().contains(&theirs.name) {
            true => git(Path::new(TOP), &["merge-base", &ours.name, &theirs.name])?.trim_end().to_owned(),
            false => format!("{}^", theirs.name),
        };
        let entries = Commit::read(&base, "").map(|base| base.entries).unwrap_or_default();
        let base_path = match (entries.contains(&our_path), entries.contains(&their_path)) {
            (true, false) => our_path.clone(),
            (false, true) => their_path.clone(),
            _ => {
                let (ours, theirs) = (our_path.display(), their_path.display());
                return Err(MergeError::Git(format!(
                    "ours has the scene at {ours} and theirs at {theirs}, so there is no telling where its paths count from"
                )));
            }
        };
        Ok(Some([base_path, our_path, their_path]))
    }

    /// The commit that a side's version comes from. One that git made up for a criss-cross merge has none.
    fn commit(&self, side: usize) -> Option<&Commit> {
        self.commits[side].get_or_init(|| self.search_for_commit(side)).as_ref()
    }

    fn search_for_commit(&self, side: usize) -> Option<Commit> {
        let hashed = pipe_through_git(Path::new(TOP), &["hash-object", "--no-filters", "--stdin"], self.stored[side]);
        let blob = hashed.and_then(text_of).ok()?;
        let blob = blob.trim_end();
        let with_blob = |name: &str| Commit::read(name, blob).filter(|commit| !commit.copies.is_empty());

        let tips = if side == OURS { vec!["HEAD".to_owned()] } else { merge_heads() };
        if let Some(commit) = tips.iter().find_map(|tip| with_blob(tip)) {
            return Some(commit);
        }
        // Else it is the first commit to have had this text. That is seldom behind HEAD, where most of the history is.
        let wanted = format!("--find-object={blob}");
        let log = ["log", "--all", "--reflog", "--topo-order", "--reverse", "-m", "--no-renames", "--no-patch"];
        let format = ["--no-show-signature", "--format=%H", &wanted];
        [&["--not", "HEAD", "--"][..], &[]].into_iter().find_map(|range| {
            let names = git(Path::new(TOP), &[&log[..], &format, range].concat()).ok()?;
            with_blob(names.lines().next()?)
        })
    }
}

struct Commit {
    name: String,
    /// Its files and folders.
    entries: HashSet<PathBuf>,
    /// The files that hold the version which was sought.
    copies: Vec<PathBuf>,
}

impl Commit {
    fn read(name: &str, blob: &str) -> Option<Self> {
        let listing =
            pipe_through_git(Path::new(TOP), &["ls-tree", "-r", "-t", "-z", "--full-tree", name], &[]).ok()?;
        let mut commit = Self { name: name.to_owned(), entries: HashSet::default(), copies: Vec::new() };
        // Each entry is `MODE TYPE OBJECT`, a tab and its path.
        for (facts, path) in String::from_utf8_lossy(&listing).split('\0').filter_map(|entry| entry.split_once('\t')) {
            if facts.rsplit(' ').next() == Some(blob) {
                commit.copies.push(path.into());
            }
            commit.entries.insert(path.into());
        }
        Some(commit)
    }
}

/// The commits that may be being merged: those that `git merge` names in its environment, or that of one that stopped.
fn merge_heads() -> Vec<String> {
    let running = env::vars_os().filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
    running.chain(["MERGE_HEAD".to_owned()]).collect()
}

/// None with the first release's driver line, with a git that leaves the line's `%S` as it is, and for
/// `git checkout --merge`, which has forgotten any rename.
fn labels() -> Option<[String; 3]> {
    let [base, ours, theirs] = LABEL_VARIABLES.map(|name| Some(env::var_os(name)?.to_string_lossy().into_owned()));
    Some([base.filter(|label| label != "%S" && label != "base")?, ours?, theirs?])
}

/// A commit's subject may hold a colon, but without a rename at least one label is a bare name.
fn paths_in_labels(labels: &[String; 3]) -> Option<[PathBuf; 3]> {
    let [base, ours, theirs] = labels.each_ref().map(|label| Some(PathBuf::from(label.rsplit_once(':')?.1)));
    Some([base?, ours?, theirs?])
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().map(Path::to_owned).unwrap_or_default()
}
