//! Diff and merge from files to files.
//!
//! A version is often a temporary copy, far from where the scene lives, so its own folder says nothing
//! about its relative asset paths. They are therefore kept as they are spelled. Only a version whose assets really are
//! found from its own folder, as after Save As, has them respelled for the folder of the result.

use std::path::Path;
use std::sync::Arc;

use maquette_scene::file::{self, Document, FileError, Progress, normalize, real_path};
use maquette_scene::{Registry, Scene};

use crate::sources::Finder;
use crate::three_way::merge_among;
use crate::{BASE, Change, MergeError, Merged, OURS, THEIRS, diff};

/// One version of a scene, apart from any folder.
pub(crate) struct Version {
    text: String,
    pub document: Document,
    is_respelled: bool,
}

impl Version {
    /// `name` is for errors. Git gives an empty text for a base that there is not.
    pub fn parse(text: String, name: &Path, may_be_empty: bool, registry: &Registry) -> Result<Self, MergeError> {
        let document = match text.is_empty() && may_be_empty {
            true => Document::default(),
            false => Document::parse_detached(&text, name, registry, &Progress::new())?,
        };
        Ok(Self { text, document, is_respelled: false })
    }

    /// Reads the file at `path` as a version of the one at `home`.
    fn read(path: &Path, home: &Path, may_be_empty: bool, registry: &Registry) -> Result<Self, MergeError> {
        refuse_other_formats(path)?;
        let mut version = Self::parse(read_text(path)?, path, may_be_empty, registry)?;
        let [own, home] = [path, home].map(|path| real_path(path).with_file_name(""));
        let is_found_from_own = |asset: &Path| asset.is_relative() && normalize(&own.join(asset)).exists();
        if own != home && version.document.assets.paths().any(is_found_from_own) {
            version.respell(&own, &home);
        }
        Ok(version)
    }

    /// Makes the paths that count from one folder count from another.
    pub fn respell(&mut self, from: &Path, to: &Path) {
        if from != to && self.document.assets.paths().any(Path::is_relative) {
            self.document.assets.rebase(from, Some(to));
            self.is_respelled = true;
        }
    }

    /// For a scene that was moved without respelling: mends each path that only leads to a file from the old folder.
    pub fn mend_paths(&mut self, old_folder: &Path, folder: &Path, exists: impl Fn(&Path) -> bool) {
        let mut respelled = self.document.assets.clone();
        respelled.rebase(old_folder, Some(folder));
        for ((path, _), mended) in self.document.assets.sources_mut().values_mut().zip(respelled.paths()) {
            if !exists(path) && exists(mended) {
                mended.clone_into(path);
                self.is_respelled = true;
            }
        }
    }
}

/// Gets the three versions side by side, each on a thread of its own.
pub(crate) fn read_versions(
    read: impl Fn(usize) -> Result<Version, MergeError> + Sync,
) -> Result<[Version; 3], MergeError> {
    let read = &read;
    let [base, ours, theirs] = std::thread::scope(|scope| {
        let readers = [BASE, OURS, THEIRS].map(|side| scope.spawn(move || read(side)));
        readers.map(|reader| reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    Ok([base?, ours?, theirs?])
}

/// The merged scene and its text. If only one side differs from the base, that is its text, with its comments.
pub(crate) fn merge_versions(
    versions: [Version; 3],
    registry: &Registry,
    finder: Finder<'_>,
) -> Result<(Merged, String), MergeError> {
    let is_verbatim = versions.iter().all(|version| !version.is_respelled);
    let [base, ours, theirs] = versions;
    if is_verbatim && let Some(text) = crate::agreed(Some(&base.text), &ours.text, &theirs.text) {
        let Version { text, document, .. } = if *text == ours.text { ours } else { theirs };
        return Ok((Merged { inherited: document.conflicts.len(), document }, text));
    }
    // The texts are as large as the scenes, and of no more use.
    let documents = [base, ours, theirs].map(|version| version.document);
    let merged = merge_among(documents.each_ref(), registry, finder)?;
    let text = merged.document.to_text(None, &Progress::new())?;
    Ok((merged, text))
}

/// Git's copies and pipes have names of any kind, so only the other formats that the editor opens are refused.
fn refuse_other_formats(path: &Path) -> Result<(), MergeError> {
    let (format, advice) = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        // Converting would not help: each conversion gives the nodes new UUIDs.
        Some("gltf" | "glb") => {
            ("a glTF model", "its nodes have no lasting ids, so use the scenes that it is placed in")
        }
        Some("fbx" | "obj" | "blend") => {
            ("a model", "its nodes have no lasting ids, so use the scenes that it is placed in")
        }
        Some("luth") => ("a Luth scene", "`editor_app convert IN OUT` converts between the two"),
        _ => return Ok(()),
    };
    Err(MergeError::Format { path: path.to_owned(), format, advice })
}

/// Also takes a pipe, as from `<(git show main:level.scene.ron)`.
fn read_text(path: &Path) -> Result<String, FileError> {
    #[cfg(unix)]
    if path.metadata().is_ok_and(|found| std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type())) {
        let text = std::fs::File::open(path)
            .and_then(|pipe| std::io::read_to_string(std::io::Read::take(pipe, file::MAX_BYTES)));
        return text.map_err(|source| FileError::Read { path: path.to_owned(), source });
    }
    Ok(file::read_text(path)?.0)
}

/// What changed from one scene file to another.
pub fn diff_files(before: &Path, after: &Path, registry: &Arc<Registry>) -> Result<Vec<Change>, MergeError> {
    let scene = |path| Ok::<_, MergeError>(Version::read(path, after, false, registry)?.document.into_scene(registry)?);
    diff(&scene(before)?, &scene(after)?)
}

/// Reads the file at `path` as another version of the scene whose file is `home`. Its assets are not loaded.
pub fn load_version(path: &Path, home: &Path, registry: &Arc<Registry>) -> Result<Scene, MergeError> {
    let mut document = Version::read(path, home, false, registry)?.document;
    document.assets.rebase(&real_path(home).with_file_name(""), None);
    Ok(document.into_scene(registry)?)
}

/// Merges three scene files into `output`, which may be one of them. It is replaced atomically, and only once all
/// three have been read. An empty `base` stands for an empty scene.
///
/// If only one side differs from the base, the result is that side's file byte for byte, with its comments.
pub fn merge_files(
    base: &Path,
    ours: &Path,
    theirs: &Path,
    output: &Path,
    registry: &Registry,
) -> Result<Merged, MergeError> {
    let paths = [base, ours, theirs];
    let versions = read_versions(|side| Version::read(paths[side], output, side == BASE, registry))?;
    refuse_other_formats(output)?;
    let folder = real_path(output).with_file_name("");
    let (merged, text) = merge_versions(versions, registry, &|_, path| normalize(&folder.join(path)).exists())?;
    file::save_text(&text, output, None)?;
    Ok(merged)
}
