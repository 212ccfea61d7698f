//! Loading the files that a scene links to: models, images, and prefabs with all that they link to in their turn.
//!
//! It goes in three steps, so that the slow one needs no scene: a [`FileRequest`] says what a scene wants, any thread
//! reads those files into [`LoadedFiles`], and they are put into the scene at once.

mod model_prefab;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use maquette_assets::{AssetId, Assets, Hold, PrefabData, Source};
use maquette_scene::file::{self, Document, FileError, normalize, real_path};
use maquette_scene::prefab::Prefab;
use maquette_scene::{Registry, Scene, SceneError, Warning, WarningKind};

use crate::error::Flaw;

use crate::survey::FolderSurvey;
use crate::{Abilities, AssetFile, Formats, InterchangeError, Model, Opened, Progress, Reading, Watcher, parallel};

/// Files to read for a scene.
#[derive(Clone)]
pub struct FileRequest {
    /// Each with whether its entities are wanted, as a prefab, or only its assets.
    files: BTreeMap<PathBuf, bool>,
    /// What the scene has, so that a prefab which uses it too does not have it read again.
    loaded: HashSet<Source>,
    registry: Arc<Registry>,
}

impl FileRequest {
    /// The files of all the assets and prefabs that a scene has declared but not loaded.
    pub fn missing(scene: &Scene) -> Self {
        Self::again(scene, scene.assets().missing_files())
    }

    /// Files that a scene links to, as when a [`Watcher`] has found them changed.
    pub fn again(scene: &Scene, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let assets = scene.assets();
        let mut files = BTreeMap::new();
        for path in paths {
            let is_prefab = prefab_ids(assets, &path).next().is_some();
            files.insert(path, is_prefab);
        }
        let loaded = assets.ids().filter(|&id| assets.get(id).is_some()).filter_map(|id| assets.source(id).cloned());
        Self { files, loaded: loaded.collect(), registry: Arc::clone(scene.registry()) }
    }

    /// A scene or model file that is to be placed in a scene. See [`LoadedFiles::put_prefab_into`].
    pub fn prefab(scene: &Scene, path: &Path) -> Self {
        Self::prefabs(scene, &[path.to_owned()])
    }

    /// Files to read as prefabs. The scene takes those in that it has [declared](Scene::declare_prefab) by then.
    pub fn prefabs(scene: &Scene, paths: &[PathBuf]) -> Self {
        Self { files: paths.iter().map(|path| (normalize(path), true)).collect(), ..Self::again(scene, []) }
    }

    /// The files, without those that they will turn out to link to.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }
}

fn prefab_ids<'a>(assets: &'a Assets, path: &'a Path) -> impl Iterator<Item = AssetId> {
    assets.ids_from(path).filter(|&id| assets.source(id).is_some_and(|source| source.item == PrefabData::ITEM))
}

/// What one file held.
enum FileContents {
    Assets(AssetFile),
    Model(Model),
    /// The file has no assets of the usual kinds, but knows its warnings and how it looked on the disk.
    Scene(Box<Document>, AssetFile),
}

impl FileContents {
    fn file(&self) -> &AssetFile {
        match self {
            Self::Assets(file) | Self::Scene(_, file) => file,
            Self::Model(model) => model.file(),
        }
    }
}

/// Files that have been read, and are in no scene yet.
pub struct LoadedFiles {
    /// Each comes after one that links to it.
    files: Vec<(PathBuf, Result<FileContents, InterchangeError>)>,
}

impl Formats {
    /// Reads files and all that they link to, on all cores. This is slow, and can run on any thread. It only fails if
    /// it is cancelled.
    pub fn load_files(&self, request: &FileRequest, progress: &Progress) -> Result<LoadedFiles, InterchangeError> {
        Reading::new(Path::new("."), progress, self, &FolderSurvey::default()).files(request)
    }

    /// Loads a scene or model file as a prefab of `scene`, and gives its warnings. It stays loaded while it has
    /// instances or the hold is kept, so a game can [spawn](Scene::instantiate) it at any time.
    pub fn load_prefab(
        &self,
        scene: &mut Scene,
        path: &Path,
        progress: &Progress,
    ) -> Result<(Hold, Vec<Warning>), InterchangeError> {
        self.load_files(&FileRequest::prefab(scene, path), progress)?.put_prefab_into(scene, &mut Watcher::default())
    }
}

impl Reading<'_> {
    /// Loads each asset and prefab of the scene that is declared but missing. What can't be loaded is a warning.
    pub fn load_missing_assets(&self, opened: &mut Opened) -> Result<(), InterchangeError> {
        let files = self.files(&FileRequest::missing(&opened.scene))?;
        let warnings = files.put_into(&mut opened.scene, &mut opened.watcher);
        opened.warn_each(warnings);
        Ok(())
    }

    fn files(&self, request: &FileRequest) -> Result<LoadedFiles, InterchangeError> {
        let mut files = Vec::new();
        let mut wave = Vec::from_iter(request.files.clone());
        // By real path, so that a ring of links ends too.
        let mut seen = BTreeSet::from_iter(wave.iter().map(|(path, is_prefab)| (real_path(path), *is_prefab)));
        while !wave.is_empty() {
            let results = match &wave[..] {
                // One file has the progress bar to itself.
                [(path, is_prefab)] => vec![self.contents(path, *is_prefab, &request.registry)],
                _ => parallel::map(&wave, |index, (path, is_prefab)| {
                    self.progress().set_fraction(index as f32 / wave.len() as f32);
                    self.of_other(path, &self.progress().part()).contents(path, *is_prefab, &request.registry)
                }),
            };
            let mut next = BTreeMap::new();
            for ((path, _), result) in wave.into_iter().zip(results) {
                if let Ok(FileContents::Scene(document, _)) = &result {
                    let sources = document.assets.ids().filter_map(|id| document.assets.source(id));
                    for source in sources.filter(|source| !request.loaded.contains(source)) {
                        *next.entry(source.path).or_default() |= source.item == PrefabData::ITEM;
                    }
                }
                if let Err(InterchangeError::Cancelled) = result {
                    return Err(InterchangeError::Cancelled);
                }
                files.push((path, result));
            }
            wave = next.into_iter().filter(|(path, is_prefab)| seen.insert((real_path(path), *is_prefab))).collect();
        }
        Ok(LoadedFiles { files })
    }

    fn contents(
        &self,
        path: &Path,
        is_prefab: bool,
        registry: &Arc<Registry>,
    ) -> Result<FileContents, InterchangeError> {
        let is_scene_file = self.formats.is_scene_file(path);
        if !is_prefab && !is_scene_file {
            return self.assets_at(path).map(FileContents::Assets);
        }

        let found = self.respelled(path);
        let reading = self.of_other(found.as_deref().unwrap_or(path), self.progress()).knowing(registry);
        reading.watch(reading.path());
        let mut contents = if self.formats.supports(path, Abilities::IMPORT) {
            FileContents::Model(reading.model_at(reading.path())?)
        } else {
            let (mut document, warnings) = if is_scene_file {
                read_document(reading.path(), registry, self.progress())?
            } else {
                let opened = reading.scene_at(reading.path(), registry)?;
                (Document::of(&opened.scene), opened.warnings)
            };
            document.forget_sky_image();
            FileContents::Scene(
                Box::new(document),
                AssetFile::new(reading.path(), Vec::new(), reading.stamps(), warnings),
            )
        };
        if let Some(found) = found {
            let (FileContents::Assets(file)
            | FileContents::Scene(_, file)
            | FileContents::Model(Model { assets: file, .. })) = &mut contents;
            file.note_found_as(path, found);
        }
        Ok(contents)
    }
}

fn read_document(
    path: &Path,
    registry: &Registry,
    progress: &Progress,
) -> Result<(Document, Vec<String>), InterchangeError> {
    let read = file::read_text(path).and_then(|(text, _)| Document::parse(&text, path, registry, &progress.part()));
    read.map_err(|error| if matches!(error, FileError::Cancelled) { InterchangeError::Cancelled } else { error.into() })
}

impl LoadedFiles {
    /// Gives the scene's assets their values and has its instances follow their prefabs. `watcher` learns in which
    /// state each file was read.
    ///
    /// A file that could not be read is a warning, and leaves what the scene has of it: an exporter may be half way
    /// through writing it.
    pub fn put_into(self, scene: &mut Scene, watcher: &mut Watcher) -> Vec<Warning> {
        let (mut warnings, refusals) = self.put(scene, watcher);
        warnings.extend(refusals.iter().map(|refusal| Warning::new(WarningKind::MissingAsset, refusal.to_string())));
        warnings
    }

    /// Like [`put_into`](Self::put_into), for a [`FileRequest::prefab`]. It fails if that file could not be read, or
    /// is refused, and otherwise holds the prefab.
    pub fn put_prefab_into(
        mut self,
        scene: &mut Scene,
        watcher: &mut Watcher,
    ) -> Result<(Hold, Vec<Warning>), InterchangeError> {
        let (path, contents) = self.files.remove(0);
        self.files.insert(0, (path.clone(), Ok(contents?)));
        let id = scene.declare_prefab(&path);
        let (warnings, mut refusals) = self.put(scene, watcher);
        match refusals.pop() {
            Some(refusal) => Err(Flaw::from(refusal).in_file(&path)),
            None => Ok((scene.assets().hold(id), warnings)),
        }
    }

    fn put(mut self, scene: &mut Scene, watcher: &mut Watcher) -> (Vec<Warning>, Vec<SceneError>) {
        let mut warnings = Vec::new();
        let mut prefabs = Vec::new();
        // Scene files first, since they declare what the others hold.
        self.files.sort_by_key(|(_, contents)| !matches!(contents, Ok(FileContents::Scene(..))));
        for (path, contents) in &mut self.files {
            let assets = scene.assets_mut();
            let real = contents.as_ref().map_or_else(|_| real_path(path), |read| read.file().real_path().to_owned());
            let path = assets.spelling_of(path, &real).to_owned();
            let ids = Vec::from_iter(prefab_ids(assets, &path));
            let prefab = match contents {
                Ok(FileContents::Scene(document, _)) => Prefab::of_document(&path, std::mem::take(document), assets),
                Ok(FileContents::Model(model)) => model.as_prefab(assets),
                Ok(FileContents::Assets(_)) => continue,
                Err(error) => {
                    let what = if ids.is_empty() { "an asset" } else { "a prefab" };
                    let is_new = assets.ids_from(&path).all(|id| assets.get(id).is_none());
                    let text = format!("{what} {}: {error}", if is_new { "is missing" } else { "can't be loaded" });
                    warnings.push(Warning::new(WarningKind::MissingAsset, text).in_file(&path));
                    watcher.track_unread(&path);
                    // One that was relinked to this file still shows what it was before.
                    prefabs.extend(ids.into_iter().filter(|&id| assets.get(id).is_none()).map(|id| (id, None)));
                    continue;
                }
            };
            assets.note_real_path(&path, &real);
            prefabs.extend(ids.into_iter().map(|id| (id, Some(prefab.clone()))));
        }
        let refusals = if prefabs.is_empty() { Vec::new() } else { scene.set_prefabs(prefabs) };

        for contents in self.files.iter().filter_map(|(_, contents)| contents.as_ref().ok()) {
            let assets = scene.assets_mut();
            let file = contents.file();
            // What the artist has removed or renamed is no loss if only the model's own nodes used it.
            if let FileContents::Model(_) = contents {
                let is_obsolete = |&id: &AssetId| assets.get(id).is_none() && !assets.is_in_use(id);
                for id in Vec::from_iter(assets.ids_from(file.path()).filter(is_obsolete)) {
                    assets.remove(id);
                }
            }
            warnings.extend_from_slice(file.typed_warnings());
            if !matches!(contents, FileContents::Scene(..)) {
                warnings.extend(file.refresh_typed(assets));
            }
            watcher.track(file);
        }
        (warnings, refusals)
    }
}
