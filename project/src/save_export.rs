//! The exports that follow each save, as the project's file remembers them: one for each scene, by its path from the root.

use std::path::{Component, Path, PathBuf};

use maquette_interchange::{Engine, ExportOptions};
use maquette_scene::file::{normalize, real_path};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::ProjectError;
use crate::path_change::folded;
use crate::project_file::ProjectFile;

const KEY: &str = "export_on_save";

/// A glTF file that is written anew whenever a scene is saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveExport {
    /// A `.glb` or a `.gltf`.
    pub path: PathBuf,
    /// How it is written. It is always of the whole scene, so `only` is not kept.
    pub options: ExportOptions,
    /// A sentence on each option in the project's file that is mistyped, or is a later release's.
    #[doc(hidden)]
    pub remarks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredExport {
    path: String,
    #[serde(default, rename = "for", skip_serializing_if = "Option::is_none")]
    engine: Option<Engine>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    merge_brushes: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    separate_files: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl SaveExport {
    /// Refuses any file but glTF, since a project's file may come from anyone, and must not have a save replace others.
    pub fn new(path: &Path, options: ExportOptions) -> Result<Self, ProjectError> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ending != "glb" && ending != "gltf" {
            let text = format!("only a .glb or a .gltf can be exported on every save, and not {}", path.display());
            return Err(ProjectError::Refused(text));
        }
        Ok(Self { path: normalize(path), options, remarks: Vec::new() })
    }
}

impl ProjectFile {
    /// The export that follows each save of the scene with this file.
    pub fn export_on_save(&self, scene: &Path) -> Result<Option<SaveExport>, ProjectError> {
        let Some(exports) = self.exports()? else { return Ok(None) };
        let respelled = || exports.iter().find(|(key, _)| self.leads_to(key, scene)).map(|(_, entry)| entry);
        let Some(entry) = exports.get(&self.path_from_root(scene)).or_else(respelled) else { return Ok(None) };
        let stored = StoredExport::deserialize(entry).map_err(|error| self.bad_exports(error))?;
        let mut options = ExportOptions::default();
        options.engine = stored.engine;
        options.merge_brushes = stored.merge_brushes;
        options.separate_files = stored.separate_files;
        let mut export =
            SaveExport::new(&self.resolve(&stored.path), options).map_err(|error| self.bad_exports(error))?;
        for name in stored.unknown.keys() {
            let known = "the options are path, for, merge_brushes and separate_files";
            export.remarks.push(format!("{}: {KEY}: \"{name}\" is not used; {known}", self.path().display()));
        }
        Ok(Some(export))
    }

    /// Sets or ends that export. It is not in the file until that is [saved](Self::save).
    pub fn set_export_on_save(&mut self, scene: &Path, export: Option<&SaveExport>) -> Result<(), ProjectError> {
        let mut exports = self.exports()?.cloned().unwrap_or_default();
        exports.retain(|key, _| !self.leads_to(key, scene));
        if let Some(SaveExport { path, options, .. }) = export {
            let stored = StoredExport {
                path: self.path_from_root(path),
                engine: options.engine,
                merge_brushes: options.merge_brushes,
                separate_files: options.separate_files,
                unknown: Map::new(),
            };
            exports.insert(
                self.path_from_root(scene),
                serde_json::to_value(stored).expect("it has only text and switches"),
            );
            // So that two people's additions seldom meet in a merge.
            exports.sort_keys();
        }
        if exports.is_empty() {
            self.settings.shift_remove(KEY);
        } else {
            self.settings.insert(KEY.to_owned(), exports.into());
        }
        Ok(())
    }

    /// Has each export follow its scene and its file to where `moved` says that they have gone. Returns whether that
    /// changed any, and so whether there is something to [save](Self::save).
    pub fn follow_moved_exports(&mut self, moved: &dyn Fn(&Path) -> Option<PathBuf>) -> bool {
        // What is damaged is reported when a scene is saved.
        let Ok(Some(before)) = self.exports() else { return false };
        let followed = |path: &str| Some(self.path_from_root(&moved(&self.resolve(path))?));
        let mut exports = Map::new();
        for (scene, entry) in before {
            let mut entry = entry.clone();
            if let Some(path) = entry["path"].as_str().and_then(followed) {
                entry["path"] = path.into();
            }
            // A scene that has moved wins over an entry that one long gone has left at its new path.
            match followed(scene) {
                Some(scene) => _ = exports.insert(scene, entry),
                None => _ = exports.entry(scene).or_insert(entry),
            }
        }
        if exports == *before {
            return false;
        }
        exports.sort_keys();
        self.settings.insert(KEY.to_owned(), exports.into());
        true
    }

    fn exports(&self) -> Result<Option<&Map<String, Value>>, ProjectError> {
        match self.settings.get(KEY) {
            None => Ok(None),
            Some(Value::Object(exports)) => Ok(Some(exports)),
            Some(_) => Err(self.bad_exports("it should be an object, with a key for each scene")),
        }
    }

    fn bad_exports(&self, cause: impl std::fmt::Display) -> ProjectError {
        ProjectError::BadProjectFile { path: self.path().to_owned(), cause: format!("{KEY}: {cause}") }
    }

    fn root(&self) -> PathBuf {
        real_path(self.path().parent().unwrap_or(Path::new(".")))
    }

    /// A path of the file's, which may have been typed on any system.
    fn resolve(&self, path: &str) -> PathBuf {
        normalize(&self.root().join(path.replace('\\', "/")))
    }

    /// Whether a key is some spelling of that scene's path.
    fn leads_to(&self, key: &str, scene: &Path) -> bool {
        let (named, scene) = (self.resolve(key), real_path(scene));
        // Where letter case matters, the other spelling may be another scene.
        folded(named.as_os_str()) == folded(scene.as_os_str()) && (!named.exists() || real_path(&named) == scene)
    }

    /// With forward slashes on every system. A path on another drive stays absolute.
    fn path_from_root(&self, path: &Path) -> String {
        let (root, path) = (self.root(), real_path(path));
        let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            return path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
        let up = root.components().skip(shared).map(|_| Component::ParentDir);
        let steps: Vec<_> =
            up.chain(path.components().skip(shared)).map(|it| it.as_os_str().to_string_lossy()).collect();
        steps.join("/")
    }
}
