//! Guessing where missing files have gone. The quick signs are tried first, and files are only read for the rest.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use maquette_interchange::Progress;
use maquette_scene::file::{Fingerprint, explain_lfs_pointer, project_root};
use maquette_scene::system::background_command;
use rayon::prelude::*;

use crate::error::ProjectError;
use crate::path_change::{folded, folded_name};
use crate::search::ProjectSearch;

const MOST_SUGGESTIONS: usize = 5;
/// For how many missing files the slow signs are tried.
const MOST_INVESTIGATED: usize = 100;
/// A model names its meshes before it gives their data.
const OPENING_BYTES: u64 = 256 << 10;

/// A file that a scene uses and that is not there, or lacks what is wanted of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingFile {
    /// Where it should be.
    pub path: PathBuf,
    /// What the scene uses of it, such as `mesh/Wall`.
    pub items: Vec<String>,
    /// Where it may be now, the likeliest first, once they have been [looked for](ProjectSearch::suggest).
    pub suggestions: Vec<Suggestion>,
}

impl MissingFile {
    /// One with no suggestions yet.
    pub fn new(path: PathBuf, items: Vec<String>) -> Self {
        Self { path, items, suggestions: Vec::new() }
    }
}

/// A file that may be a missing one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestion {
    /// Where it is.
    pub path: PathBuf,
    /// Why it may be.
    pub evidence: Evidence,
}

/// What speaks for a [`Suggestion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// It has the same name, and so do other missing files in the same folder, so that folder seems to have moved.
    FolderMoved,
    /// It has the same name.
    SameName,
    /// It has the bytes that git last saw in the missing file.
    SameContents,
    /// It has all the meshes, materials and clips that the scene wants.
    SameItems,
    /// It is of the same format, and its name is the missing one with words added or dropped. That is only a hint.
    SimilarName,
}

impl Evidence {
    /// A few words for people, such as `same name`.
    pub fn label(self) -> &'static str {
        match self {
            Self::FolderMoved => "folder moved",
            Self::SameName => "same name",
            Self::SameContents => "same contents",
            Self::SameItems => "same items",
            Self::SimilarName => "similar name",
        }
    }
}

impl ProjectSearch {
    /// Fills in the suggestions for files that are missing. Give it all at once: they are evidence for each other.
    pub fn suggest(&self, missing: &mut [MissingFile], progress: &Progress) -> Result<(), ProjectError> {
        let files = self.candidates(missing);
        self.suggest_namesakes(missing, &files, progress);
        let unexplained = missing.iter_mut().filter(|file| file.suggestions.is_empty());
        let mut unexplained = Vec::from_iter(unexplained.take(MOST_INVESTIGATED));
        unexplained.par_iter_mut().filter(|_| !progress.is_cancelled()).for_each(|file| suggest_twins(file, &files));
        unexplained.retain(|file| file.suggestions.is_empty());
        self.suggest_by_items(&mut unexplained, &files, progress);
        unexplained.retain(|file| file.suggestions.is_empty());
        suggest_similar_names(&mut unexplained, &files);
        for file in missing {
            file.suggestions.truncate(MOST_SUGGESTIONS);
        }
        if progress.is_cancelled() { Err(ProjectError::Cancelled) } else { Ok(()) }
    }

    /// The files to choose from. A guess is worth having even if some folder was too large to list whole.
    fn candidates(&self, missing: &[MissingFile]) -> Vec<PathBuf> {
        let mut folders = self.roots().to_vec();
        // With no project to go by, a level's models often lay in a folder beside its own.
        for above in self.roots().iter().filter(|root| project_root(root).is_none()).filter_map(|root| root.parent()) {
            let remains = missing.iter().filter_map(|file| file.path.ancestors().find(|folder| folder.is_dir()));
            folders.extend(remains.filter(|folder| folder.starts_with(above)).map(Path::to_owned));
        }
        folders.sort();
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
        folders.iter().flat_map(|folder| self.list(folder).files).collect()
    }

    fn suggest_namesakes(&self, missing: &mut [MissingFile], files: &[PathBuf], progress: &Progress) {
        let mut by_name = HashMap::<String, Vec<&Path>>::new();
        for file in files {
            by_name.entry(folded_name(file)).or_default().push(file);
        }
        let namesakes = |path: &Path| {
            let all = by_name.get(&folded_name(path)).into_iter().flatten().copied();
            Vec::from_iter(all.filter(|&found| found != path))
        };

        // Each pair of a missing file and a namesake votes for the move of a folder that would explain it.
        let mut votes = HashMap::<[PathBuf; 2], usize>::new();
        for file in &*missing {
            for namesake in namesakes(&file.path) {
                *votes.entry(differing_folders(&file.path, namesake)).or_default() += 1;
            }
        }
        for file in missing {
            let votes_for = |namesake: &Path| votes[&differing_folders(&file.path, namesake)];
            let mut ranked = namesakes(&file.path);
            ranked.sort_by_cached_key(|found| Reverse((votes_for(found), shared_folder_names(&file.path, found))));
            ranked.truncate(MOST_SUGGESTIONS);
            // An exporter may call every model `model.glb`.
            if ranked.len() > 1 {
                ranked.sort_by_cached_key(|found| !self.has_items(found, &file.items, progress));
            }
            let suggest = |found: &Path| {
                let evidence = if votes_for(found) > 1 { Evidence::FolderMoved } else { Evidence::SameName };
                Suggestion { path: found.to_owned(), evidence }
            };
            file.suggestions = ranked.into_iter().map(suggest).collect();
        }
    }

    fn suggest_by_items(&self, missing: &mut [&mut MissingFile], files: &[PathBuf], progress: &Progress) {
        let names: Vec<Option<String>> = missing.iter().map(|file| telling_name(&file.items)).collect();
        if names.iter().all(Option::is_none) {
            return;
        }
        // Each model's opening is read once, and only a model that has the name in it is read whole.
        let matches_of = |model: &PathBuf| {
            let opening = read_opening(model);
            let has_name = |name: &String| memchr::memmem::find(&opening, name.as_bytes()).is_some();
            let likely = (0..missing.len()).filter(|&index| names[index].as_ref().is_some_and(has_name));
            let matching = likely.filter(|&index| self.has_items(model, &missing[index].items, progress));
            Vec::from_iter(matching.map(|index| (index, model.clone())))
        };
        let models = files.par_iter().filter(|file| !progress.is_cancelled() && self.is_model(file));
        let matches: Vec<(usize, PathBuf)> = models.flat_map(matches_of).collect();
        for (index, path) in matches {
            missing[index].suggestions.push(Suggestion { path, evidence: Evidence::SameItems });
        }
        // A file that was renamed is most likely still in its folder.
        for MissingFile { path, suggestions, .. } in missing.iter_mut().map(|file| &mut **file) {
            suggestions.sort_by_key(|found| found.path.parent() != path.parent());
        }
    }

    fn has_items(&self, path: &Path, items: &[String], progress: &Progress) -> bool {
        // An item with no kind stands for the whole file.
        let mut parts = items.iter().filter(|item| item.contains('/'));
        self.formats.load_assets(path, &progress.part()).is_ok_and(|file| parts.all(|item| file.has_item(item)))
    }
}

/// The two paths without the ending that they share.
fn differing_folders(old: &Path, new: &Path) -> [PathBuf; 2] {
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| folded(a) == folded(b)).count();
    [old, new].map(|path| path.ancestors().nth(shared).unwrap_or(Path::new("")).to_owned())
}

fn shared_folder_names(old: &Path, new: &Path) -> usize {
    let names = HashSet::<String>::from_iter(old.iter().map(folded));
    new.iter().filter(|name| names.contains(&folded(name))).count()
}

/// The name of one of the wanted items, as the file would spell it.
fn telling_name(items: &[String]) -> Option<String> {
    let name = items.iter().find_map(|item| item.strip_prefix("mesh/").or_else(|| item.strip_prefix("clip/")))?;
    // What follows tells namesakes and parts apart, and other letters may be escaped in the file.
    let plain = name.split(|letter: char| !letter.is_ascii() || "#[\"\\/".contains(letter)).next()?;
    Some(plain.trim_end().to_owned())
}

fn read_opening(path: &Path) -> Vec<u8> {
    let mut opening = Vec::new();
    File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening)).ok();
    opening
}

/// The words of a file's name, with those of its endings, as in `wall`, `v2`, `glb`.
fn words_of(path: &Path) -> Vec<String> {
    let name = folded_name(path);
    name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// A linked model that was renamed, and that git has never seen, has only its name to be known by.
fn suggest_similar_names(missing: &mut [&mut MissingFile], files: &[PathBuf]) {
    if missing.is_empty() {
        return;
    }
    let candidates = Vec::from_iter(files.iter().map(|file| (file, words_of(file))));
    let has_all = |words: &[String], wanted: &[String]| wanted.iter().all(|word| words.contains(word));
    for MissingFile { path, suggestions, .. } in missing.iter_mut().map(|file| &mut **file) {
        let own = words_of(path);
        let is_similar =
            |words: &[String]| words.last() == own.last() && (has_all(words, &own) || has_all(&own, words));
        let mut similar = Vec::from_iter(candidates.iter().filter(|(file, words)| *file != path && is_similar(words)));
        similar.sort_by_key(|(file, words)| (file.parent() != path.parent(), words.len().abs_diff(own.len())));
        let found = similar.into_iter().map(|(file, _)| (*file).clone());
        suggestions.extend(found.map(|path| Suggestion { path, evidence: Evidence::SimilarName }));
    }
}

fn suggest_twins(missing: &mut MissingFile, files: &[PathBuf]) {
    let Some(bytes) = last_committed(&missing.path).filter(|bytes| explain_lfs_pointer(bytes).is_none()) else {
        return;
    };
    let fingerprint = Fingerprint::of(&bytes);
    for file in files.iter().filter(|&file| *file != missing.path) {
        let has_size = file.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64);
        if has_size && Fingerprint::of_file(file).is_ok_and(|found| found == Some(fingerprint)) {
            missing.suggestions.push(Suggestion { path: file.clone(), evidence: Evidence::SameContents });
        }
    }
}

/// What the file held in the latest commit that had it, if git is installed and it had one.
fn last_committed(path: &Path) -> Option<Vec<u8>> {
    let folder = path.ancestors().find(|folder| folder.is_dir())?;
    let rest = path.strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    let git = |arguments: &[&str]| {
        let output =
            background_command("git").arg("--literal-pathspecs").args(arguments).current_dir(folder).output().ok()?;
        output.status.success().then_some(output.stdout)
    };
    let commit = String::from_utf8(git(&["rev-list", "-1", "HEAD", "--", &rest])?).ok()?;
    let commit = commit.lines().next()?;
    // The last commit to touch it may be the one that took it away.
    [commit.to_owned(), format!("{commit}^")]
        .iter()
        .find_map(|at| git(&["cat-file", "blob", &format!("{at}:./{rest}")]))
}
