//! Diff and merge from files to files.
//!
//! Git hands its drivers temporary copies, far from where the scene lives, so a version's own folder says nothing
//! about its relative asset paths. They are therefore kept as they are spelled. Only a version whose assets really are
//! found from its own folder, as after Save As, has them respelled for the folder of the result.

use std::path::Path;
use std::sync::Arc;

use maquette_scene::file::{self, Document, FileError, Progress, normalize};
use maquette_scene::{Registry, Scene};

use crate::{BASE, Change, MergeError, Merged, OURS, THEIRS, diff, merge};

struct Version {
    text: String,
    document: Document,
    is_respelled: bool,
}

impl Version {
    /// Reads the file at `path` as a version of the one at `home`. Git gives an empty file for a base that there is not.
    fn read(path: &Path, home: &Path, may_be_empty: bool, registry: &Registry) -> Result<Self, MergeError> {
        refuse_other_formats(path)?;
        let text = read_text(path)?;
        let mut document = match text.is_empty() && may_be_empty {
            true => Document::default(),
            false => Document::parse_detached(&text, path, registry, &Progress::new())?,
        };
        let [own, home] = [path, home].map(|path| normalize(path).with_file_name(""));
        let is_respelled = own != home
            && document.assets.paths().any(|asset| asset.is_relative() && normalize(&own.join(asset)).exists());
        if is_respelled {
            document.assets.rebase(&own, Some(&home));
        }
        Ok(Self { text, document, is_respelled })
    }
}

/// Git's copies and pipes have names of any kind, so only the other formats that the editor opens are refused.
fn refuse_other_formats(path: &Path) -> Result<(), MergeError> {
    let (format, advice) = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        // Converting would not help: each conversion gives the nodes new UUIDs.
        Some("gltf" | "glb") => {
            ("a glTF model", "its nodes have no lasting ids, so use the scenes that it is placed in")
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
    document.assets.rebase(&normalize(home).with_file_name(""), None);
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
    let [base, ours, theirs] = std::thread::scope(|scope| {
        let readers = [(base, true), (ours, false), (theirs, false)]
            .map(|(path, may_be_empty)| scope.spawn(move || Version::read(path, output, may_be_empty, registry)));
        readers.map(|reader| reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let versions = [base?, ours?, theirs?];
    refuse_other_formats(output)?;
    let texts = versions.each_ref().map(|version| &version.text);
    let is_verbatim = versions.iter().all(|version| !version.is_respelled);
    if let Some(text) = crate::agreed(Some(texts[BASE]), texts[OURS], texts[THEIRS]).filter(|_| is_verbatim) {
        file::save_text(text, output, None)?;
        let is_ours = text == texts[OURS];
        let [_, ours, theirs] = versions;
        let document = if is_ours { ours.document } else { theirs.document };
        return Ok(Merged { inherited: document.conflicts.len(), document });
    }
    let [base, ours, theirs] = versions.map(|version| version.document);
    let merged = merge(&base, &ours, &theirs, registry)?;
    file::save_text(&merged.document.to_text(None, &Progress::new())?, output, None)?;
    Ok(merged)
}
