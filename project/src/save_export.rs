//! The exports that follow each save, as the project's file remembers them: one for each scene, by its path from the root.

use std::path::{Component, Path, PathBuf};

use maquette_interchange::{Engine, ExportOptions};
use maquette_scene::file::{normalize, real_path};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::ProjectError;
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
}

impl SaveExport {
    /// Refuses any file but glTF, since a project's file may come from anyone, and must not have a save replace others.
    pub fn new(path: &Path, options: ExportOptions) -> Result<Self, ProjectError> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ending != "glb" && ending != "gltf" {
            let text = format!("only a .glb or a .gltf can be exported on every save, and not {}", path.display());
            return Err(ProjectError::Refused(text));
        }
        Ok(Self { path: normalize(path), options })
    }
}

impl ProjectFile {
    /// The export that follows each save of the scene with this file.
    pub fn export_on_save(&self, scene: &Path) -> Result<Option<SaveExport>, ProjectError> {
        let Some(entry) = self.exports()?.and_then(|exports| exports.get(&self.path_from_root(scene))) else {
            return Ok(None);
        };
        let stored = StoredExport::deserialize(entry).map_err(|error| self.bad_exports(error))?;
        let mut options = ExportOptions::default();
        options.engine = stored.engine;
        options.merge_brushes = stored.merge_brushes;
        options.separate_files = stored.separate_files;
        let path = self.root().join(stored.path.replace('\\', "/"));
        SaveExport::new(&path, options).map(Some).map_err(|error| self.bad_exports(error))
    }

    /// Sets or ends that export. It is not in the file until that is [saved](Self::save).
    pub fn set_export_on_save(&mut self, scene: &Path, export: Option<&SaveExport>) -> Result<(), ProjectError> {
        let mut exports = self.exports()?.cloned().unwrap_or_default();
        let scene = self.path_from_root(scene);
        if let Some(SaveExport { path, options }) = export {
            let stored = StoredExport {
                path: self.path_from_root(path),
                engine: options.engine,
                merge_brushes: options.merge_brushes,
                separate_files: options.separate_files,
            };
            exports.insert(scene, serde_json::to_value(stored).expect("it has only text and switches"));
            // So that two people's additions seldom meet in a merge.
            exports.sort_keys();
        } else {
            exports.shift_remove(&scene);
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
        let root = self.root();
        let followed = |path: &str| Some(self.path_from_root(&moved(&normalize(&root.join(path.replace('\\', "/"))))?));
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
