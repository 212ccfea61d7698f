//! The files of types that are loaded, and keeping that list in step with a project's.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use maquette_game_types::{GameTypes, TypesError};
use maquette_project::{ProjectError, ProjectFile};
use maquette_scene::file::{project_root, real_path};
use maquette_scene::{ComponentType, Registry, Warning, WarningKind};

/// Why a file stays loaded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tenure {
    /// A project lists it.
    Listed,
    /// The scene had no project. The one that it is saved in will list the file.
    AwaitingProject,
    /// It was loaded for an earlier scene that had no project.
    Loose,
}

#[derive(Clone)]
pub(super) struct TypeFile {
    /// With its links followed, so that it has one spelling.
    pub path: PathBuf,
    /// Empty if the file could not be read.
    pub components: Arc<[ComponentType]>,
    pub tenure: Tenure,
    /// From just before it was read.
    stamp: Option<Stamp>,
}

type Stamp = (SystemTime, u64);

fn stamp_of(path: &Path) -> Option<Stamp> {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

impl TypeFile {
    /// Reads a file, and warns of each component in it that can't be used beside the compiled types of `registry`.
    pub fn read(path: &Path, registry: &Registry, warnings: &mut Vec<Warning>) -> Result<Self, TypesError> {
        let (path, stamp) = (real_path(path), stamp_of(path));
        let GameTypes { mut components, mut left_out, .. } = GameTypes::read(&path)?;
        for taken in components.extract_if(.., |kind| registry.get(kind.name()).is_ok_and(|it| !it.is_game())) {
            left_out.push(format!("{} can't be used: the editor has a component of that name", taken.name()));
        }
        if components.is_empty() {
            return Err(TypesError::Invalid(format!("{}: {}", path.display(), left_out.join("; "))));
        }
        warnings.extend(left_out.into_iter().map(|text| Warning::new(WarningKind::LeftOut, text).in_file(&path)));
        Ok(Self { path, components: components.into(), tenure: Tenure::AwaitingProject, stamp })
    }
}

/// In order: where two describe one type, the later counts.
#[derive(Clone, Default)]
pub(crate) struct TypeFiles(pub(super) Vec<TypeFile>);

impl TypeFiles {
    /// The files for the scene at `path`: its project's, and any that belong to no project. Only those that are new or
    /// have changed are read. Outside any project, the present ones stay.
    pub fn for_scene(&self, path: Option<&Path>, registry: &Registry, warnings: &mut Vec<Warning>) -> Self {
        let real = path.map(real_path);
        let mut wanted = Vec::from_iter(self.0.iter().map(|file| (file.path.clone(), file.tenure)));
        // A project file that can't be read is reported when a level is opened.
        if let Some(Ok(listed)) = real.as_deref().and_then(project_root).map(listed_by) {
            wanted.retain(|(path, tenure)| *tenure != Tenure::Listed && !listed.contains(path));
            wanted.splice(..0, listed.into_iter().map(|path| (path, Tenure::Listed)));
        }
        let mut up_to_date = |(path, tenure): (PathBuf, Tenure)| {
            let stamp = stamp_of(&path);
            let known = self.0.iter().find(|file| file.path == path && file.stamp == stamp).cloned();
            let file = known.map_or_else(|| TypeFile::read(&path, registry, warnings), Ok).unwrap_or_else(|error| {
                warnings.push(Warning::new(WarningKind::BadValue, error.to_string()).in_file(&path));
                TypeFile { path, components: Arc::default(), tenure, stamp }
            });
            TypeFile { tenure, ..file }
        };
        Self(wanted.into_iter().map(&mut up_to_date).collect())
    }

    pub fn types(&self) -> impl Iterator<Item = ComponentType> {
        self.0.iter().flat_map(|file| file.components.iter().cloned())
    }

    /// Whether the two have the same readings of the same files.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let versions = |files: &Self| Vec::from_iter(files.0.iter().map(|file| (file.path.clone(), file.stamp)));
        versions(self) == versions(other)
    }
}

fn listed_by(root: &Path) -> Result<Vec<PathBuf>, ProjectError> {
    let listed = ProjectFile::read(root)?.map(|project| project.type_files()).transpose()?;
    Ok(listed.into_iter().flatten().map(|path| real_path(&path)).collect())
}

/// Changes the list of the project at `root`. Its file is only written, or made, if that changes anything.
pub(super) fn change_listed(root: &Path, change: impl FnOnce(&mut Vec<PathBuf>)) -> Result<(), ProjectError> {
    let before = listed_by(root)?;
    let mut listed = before.clone();
    change(&mut listed);
    if listed == before {
        return Ok(());
    }
    let mut project = ProjectFile::create(root)?;
    project.set_type_files(&listed);
    project.save()
}
