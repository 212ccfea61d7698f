//! The `.scene.ron` file: valid RON, one entity a line, and the same bytes for the same scene.
//!
//! ```
//! use maquette_scene::file::{self, Progress};
//! use maquette_scene::Scene;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("level.scene.ron");
//! let mut scene = Scene::new();
//! scene.create("Door")?;
//! file::save(&scene, &path)?;
//!
//! let loaded = file::load(&path, scene.registry(), &Progress::new())?;
//! assert_eq!(loaded.scene.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Loading declares the scene's assets but reads no models; an importer then fills in those that are
//! [missing](maquette_assets::Assets::missing). To save on another thread, take a [`Document`] on this one.

mod asset_table;
mod compound;
mod conflict;
mod disk;
mod entity;
mod entity_list;
mod environment;
mod error;
mod game;
mod git_debris;
mod instance;
mod layers;
mod link;
mod lone_entity;
mod paths;
mod progress;
mod project;
mod read;
mod residue;
mod sections;
mod skim;
mod sources;
mod spelling;
pub(crate) mod syntax;
mod unknown;
mod wording;
mod write;

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use maquette_assets::{AssetId, Assets};

pub use self::asset_table::{AssetTable, check_material};
pub use self::compound::{Compound, uuids_in};
pub(crate) use self::conflict::Conflicts;
pub use self::conflict::{Conflict, Dispute};
use self::disk::Fingerprinter;
pub use self::disk::{Fingerprint, write_atomically};
use self::entity_list::EntityList;
pub(crate) use self::environment::HeldEnvironment;
pub use self::error::FileError;
#[doc(hidden)]
pub use self::git_debris::{explain_lfs_pointer, find_conflict_marker};
#[doc(hidden)]
pub use self::layers::LAYERS_SECTION;
#[doc(hidden)]
pub use self::lone_entity::{LoneEntity, LoneEntityReader};
use self::paths::{PathReader, PathWriter, folder_of};
pub use self::paths::{normalize, real_path};
pub use self::progress::Progress;
pub use self::project::{PROJECT_FILE, path_in_project, project_root};
pub use self::sources::{mend_sources, read_sources};
#[doc(hidden)]
pub use self::spelling::{fold_spelling, found_path, is_respelling, leads_to};
pub(crate) use self::write::vector as write_vector;
use crate::components::Foreign;
use crate::{Grid, Registry, Scene, SceneError, SceneRead, Subtrees, Warning};

/// The newest version of the format that this release reads. A file is given the oldest that can hold it.
pub const VERSION: u32 = 2;
/// The most entities that a file may hold.
pub const MAX_ENTITIES: usize = 16_000_000;
/// The largest file that is read.
pub const MAX_BYTES: u64 = 4 << 30;

const BYTE_ORDER_MARK: char = '\u{FEFF}';
/// The share of a load that reading the text takes; building the scene is the rest.
const READING_SHARE: f32 = 0.7;

/// What a file or the clipboard holds, apart from any scene.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// The entities.
    pub entities: Subtrees,
    /// Where to find the assets that they use.
    pub assets: AssetTable,
    /// The construction grid.
    pub grid: Grid,
    /// What the file holds outside its entities that this release does not know.
    pub foreign: Foreign,
    /// What merges have left to decide.
    pub conflicts: Vec<Arc<Conflict>>,
}

impl Document {
    /// A copy of all that is saved of `scene`. This is several times quicker than writing it.
    pub fn of(scene: &Scene) -> Self {
        let entities = scene.capture(&scene.roots().collect::<Vec<_>>()).expect("the roots are alive");
        // What only members use is listed by their prefab.
        let used = if scene.has_instances() { entities.assets() } else { scene.used_assets().collect() };
        Self { entities, conflicts: scene.conflicts().cloned().collect(), ..Self::settings_with(scene, used) }
    }

    /// A copy of what is saved of `scene`, without its entities and its conflicts.
    pub fn settings_of(scene: &Scene) -> Self {
        Self::settings_with(scene, scene.used_assets().chain(scene.linked_assets()))
    }

    fn settings_with(scene: &Scene, used: impl IntoIterator<Item = AssetId>) -> Self {
        let used = used.into_iter().chain(scene.assets_of_conflicts()).chain(scene.environment().sky_image);
        Self {
            assets: AssetTable::of(scene.assets(), used),
            grid: scene.grid(),
            foreign: scene.foreign.clone(),
            ..Self::default()
        }
    }

    /// Some entities and the assets that they use, as for the clipboard.
    pub fn of_entities(entities: Subtrees, assets: &Assets) -> Self {
        Self { assets: AssetTable::of(assets, entities.assets()), entities, ..Self::default() }
    }

    /// Reads the text of a file at `path`, which names it in errors and anchors its relative paths. Also gives the
    /// warnings.
    pub fn parse(
        text: &str,
        path: &Path,
        registry: &Registry,
        progress: &Progress,
    ) -> Result<(Self, Vec<String>), FileError> {
        let (document, warnings) = Self::parse_typed(text, path, registry, progress)?;
        Ok((document, Warning::texts(&warnings)))
    }

    /// Like [`parse`](Self::parse), with warnings that know their kind and their entity.
    pub fn parse_typed(
        text: &str,
        path: &Path,
        registry: &Registry,
        progress: &Progress,
    ) -> Result<(Self, Vec<Warning>), FileError> {
        let paths = PathReader::for_file(path);
        let (document, remarks) = Self::read(text, path, Some(&paths), EntityList::new(registry), progress)?;
        Ok((document, remarks.warnings))
    }

    /// Like [`parse`](Self::parse), for a copy that is away from its folder: the paths of assets stay as they are
    /// spelled, and [`to_text`](Self::to_text) with no path writes them back so.
    pub fn parse_detached(
        text: &str,
        name: &Path,
        registry: &Registry,
        progress: &Progress,
    ) -> Result<Self, FileError> {
        Self::read(text, name, None, EntityList::new(registry), progress).map(|(document, _)| document)
    }

    fn read(
        text: &str,
        path: &Path,
        paths: Option<&PathReader>,
        entities: EntityList<'_>,
        progress: &Progress,
    ) -> Result<(Self, Remarks), FileError> {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        read::document(text, paths, entities, progress).map_err(|fault| {
            if progress.is_cancelled() {
                return FileError::Cancelled;
            }
            FileError::explain(path, text, &fault)
        })
    }

    /// The text of a file at `path`. With no path, as for the clipboard, the paths of assets are absolute.
    pub fn to_text(&self, path: Option<&Path>, progress: &Progress) -> Result<String, FileError> {
        let mut text = String::new();
        self.write_text(&mut text, path, progress).map(|()| text)
    }

    /// Like [`to_text`](Self::to_text), a part at a time. It counts as cancelled if `out` fails.
    pub fn write_text(
        &self,
        out: &mut dyn fmt::Write,
        path: Option<&Path>,
        progress: &Progress,
    ) -> Result<(), FileError> {
        let mut sink = |part: &str| out.write_str(part).map_err(|fmt::Error| FileError::Cancelled);
        write::document(self, path.map(PathWriter::for_file), progress, &mut sink)
    }

    /// Replaces the file at `path`, atomically, and never holds all its text. Given what the file is `expected` to
    /// hold, it refuses to overwrite anything else. `before_replacing` learns what it will hold if the save succeeds.
    pub fn save(
        &self,
        path: &Path,
        expected: Option<Fingerprint>,
        progress: &Progress,
        before_replacing: impl FnOnce(Fingerprint),
    ) -> Result<Fingerprint, FileError> {
        let write = |sink: write::Sink<'_>| write::document(self, Some(PathWriter::for_file(path)), progress, sink);
        replace(path, expected, write, before_replacing)
    }

    /// A new scene that holds all this.
    pub fn into_scene(mut self, registry: &Arc<Registry>) -> Result<Scene, SceneError> {
        let mut scene = Scene::with_registry(Arc::clone(registry));
        self.assets.declare(scene.assets_mut());
        self.entities.set_anchors(|_| Default::default());
        scene.restore(&self.entities)?;
        scene.set_grid(self.grid)?;
        scene.set_foreign(self.foreign);
        self.conflicts.into_iter().for_each(|conflict| scene.insert_conflict(usize::MAX, conflict));
        scene.propagate();
        Ok(scene)
    }
}

/// What reading has to say about a file that it accepts.
struct Remarks {
    warnings: Vec<Warning>,
    mended: Vec<Warning>,
}

/// A scene fresh from its file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The scene. Its assets are declared, but not loaded.
    pub scene: Scene,
    /// What was kept without being understood, or had to be mended.
    pub warnings: Vec<String>,
    /// Those of the warnings that are faults of the file, which loading had to mend.
    pub mended: Vec<String>,
    /// The [`warnings`](Self::warnings), each with its kind, its entity and its file.
    pub typed_warnings: Vec<Warning>,
    /// The same for [`mended`](Self::mended).
    pub typed_mended: Vec<Warning>,
    /// What the file held, for noticing later that someone has changed it.
    pub fingerprint: Fingerprint,
}

/// Reads the file at `path` into a new scene. It can run on any thread.
pub fn load(path: &Path, registry: &Arc<Registry>, progress: &Progress) -> Result<Loaded, FileError> {
    let (document, Remarks { warnings, mended }, fingerprint) =
        progress.stage(0.0..READING_SHARE, || read_file(path, registry, progress))?;
    let scene = document.into_scene(registry).map_err(|error| FileError::invalid(path, "", error.to_string()))?;
    if progress.is_cancelled() {
        return Err(FileError::Cancelled);
    }
    progress.set_fraction(1.0);
    let in_file = |warnings: Vec<Warning>| warnings.into_iter().map(|warning| warning.in_file(path)).collect();
    Ok(Loaded {
        scene,
        warnings: Warning::texts(&warnings),
        mended: Warning::texts(&mended),
        typed_warnings: in_file(warnings),
        typed_mended: in_file(mended),
        fingerprint,
    })
}

fn read_file(
    path: &Path,
    registry: &Registry,
    progress: &Progress,
) -> Result<(Document, Remarks, Fingerprint), FileError> {
    let paths = PathReader::for_file(path);
    let read = |text: &str, entities, fingerprint| {
        let read = progress.stage(1.0..1.0, || Document::read(text, path, Some(&paths), entities, progress));
        read.map(|(document, remarks)| (document, remarks, fingerprint))
    };
    let mut entities = EntityList::new(registry);
    let skimmed = open(path).and_then(|file| skim::skim(file, &mut entities, progress));
    if let Some((rest, fingerprint)) = skimmed.map_err(|source| FileError::Read { path: path.to_owned(), source })?
        && let Ok(rest) = str::from_utf8(&rest)
        && let Ok(sound) = read(rest, entities, fingerprint)
    {
        return Ok(sound);
    }
    if progress.is_cancelled() {
        return Err(FileError::Cancelled);
    }
    let (text, fingerprint) = read_text(path)?;
    read(&text, EntityList::new(registry), fingerprint)
}

/// Opens a file if it is within the limits.
fn open(path: &Path) -> io::Result<File> {
    match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
        metadata if metadata.len() > MAX_BYTES => {
            Err(io::Error::other(format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30)))
        }
        _ => File::open(path),
    }
}

/// Replaces the file at `path` with `scene`, atomically and on this thread.
pub fn save(scene: &Scene, path: &Path) -> Result<Fingerprint, FileError> {
    scene.check_saving_to(path).map_err(|error| FileError::refused(path, error))?;
    Document::of(scene).save(path, None, &Progress::new(), drop)
}

/// Replaces the file at `path` with `text`, atomically. Given what the file is `expected` to hold, it refuses to
/// overwrite anything else.
pub fn save_text(text: &str, path: &Path, expected: Option<Fingerprint>) -> Result<(), FileError> {
    replace(path, expected, |sink| sink(text), drop).map(drop)
}

fn replace(
    path: &Path,
    expected: Option<Fingerprint>,
    write: impl FnOnce(write::Sink<'_>) -> Result<(), FileError>,
    before_replacing: impl FnOnce(Fingerprint),
) -> Result<Fingerprint, FileError> {
    let failed = |source| FileError::Write { path: path.to_owned(), source };
    let fill = |file: &mut dyn io::Write| {
        let mut written = Fingerprinter::default();
        let mut sink = |part: &str| {
            written.add(part.as_bytes());
            file.write_all(part.as_bytes()).map_err(failed)
        };
        write(&mut sink).map_err(io::Error::other)?;
        Ok(written.finish())
    };
    let confirm = |written| {
        before_replacing(written);
        // After all that may wait, to leave another writer the least room.
        if expected.is_some() && Fingerprint::of_file(path)?.is_some_and(|found| Some(found) != expected) {
            return Err(io::Error::other(FileError::ChangedOnDisk { path: path.to_owned() }));
        }
        Ok(written)
    };
    disk::remove_abandoned_files(&folder_of(path));
    disk::write_and_confirm(path, fill, confirm).map_err(|error| error.downcast().unwrap_or_else(failed))
}

/// The text of a scene file, if it is within the limits, and its fingerprint.
pub fn read_text(path: &Path) -> Result<(String, Fingerprint), FileError> {
    let mut bytes = Vec::new();
    let read = open(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(|source| FileError::Read { path: path.to_owned(), source })?;
    let fingerprint = Fingerprint::of(&bytes);
    let text = String::from_utf8(bytes).map_err(|error| {
        let bytes = error.as_bytes();
        let cause = match bytes {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "the file is in UTF-16; save it as UTF-8",
            _ => "the text is not UTF-8 from here on",
        };
        FileError::invalid(path, &String::from_utf8_lossy(&bytes[..error.utf8_error().valid_up_to()]), cause.into())
    })?;
    Ok((text, fingerprint))
}
