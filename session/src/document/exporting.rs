//! Exports: those that are asked for, and the one that the project has follow each save.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maquette_assets::Assets;
use maquette_history::Export;
use maquette_interchange::{ExportOptions, Formats, Progress};
use maquette_project::{PathChange, ProjectError, ProjectFile, SaveExport};
use maquette_scene::file::{self, FileError, Fingerprint, normalize, project_root, real_path};
use maquette_scene::{Registry, Scene, Warning, WarningKind};

use super::files::is_same_file;
use super::origin::Origin;
use crate::tasks::file_name;
use crate::{EditorSession, SessionError, Severity, TaskKind};

/// A scene as it is saved, which has no poses of previews in it, with the assets that it had loaded.
pub(super) struct SceneAtRest {
    document: file::Document,
    assets: Assets,
    registry: Arc<Registry>,
}

impl SceneAtRest {
    pub fn new(document: file::Document, scene: &Scene) -> Self {
        Self { document, assets: scene.assets().clone(), registry: scene.registry().clone() }
    }

    fn into_scene(self) -> Result<Scene, SessionError> {
        let Self { document, mut assets, registry } = self;
        let mut scene = document.into_scene(&registry)?;
        // A brush that a preview was posing may have had another mesh than it has at rest.
        for (id, mesh) in scene.assets().meshes().filter(|(id, _)| id.is_derived()) {
            assets.insert(id, "Brush", None, mesh.clone());
        }
        *scene.assets_mut() = assets;
        scene.follow_prefabs();
        scene.propagate();
        Ok(scene)
    }
}

impl EditorSession {
    /// Like [`save`](Self::save) to a file of another format, with options.
    pub fn export(&mut self, path: &Path, options: ExportOptions) -> Result<(), SessionError> {
        self.start_save(Some(path), false, options)
    }

    /// Like [`export`](Self::export), whatever the file holds now.
    #[doc(hidden)]
    pub fn export_over(&mut self, path: &Path, options: ExportOptions) -> Result<(), SessionError> {
        self.start_save(Some(path), true, options)
    }

    /// Whether the scene has meshes or materials from the file at `path`, and was not opened from it.
    #[doc(hidden)]
    pub fn export_replaces_a_model(&self, path: &Path) -> bool {
        let is_origin = self.origin().is_some_and(|origin| is_same_file(origin, path));
        !is_origin && path.exists() && self.authored_scene().uses_file(path)
    }

    /// The export that the project has follow each save of this scene.
    pub fn export_on_save(&self) -> Result<Option<SaveExport>, SessionError> {
        Ok(self.path().map(remembered_export).transpose()?.flatten())
    }

    /// Sets or ends that export, in the project's file. If there is no such file, one is made at the project's root.
    pub fn set_export_on_save(&mut self, export: Option<&SaveExport>) -> Result<(), SessionError> {
        let scene = real_path(self.path().ok_or_else(|| {
            ProjectError::Refused("the scene has no .scene.ron file yet; save it, then have it export".to_owned())
        })?);
        let root = project_root(&scene).or(scene.parent()).unwrap_or(&scene);
        let project = match export {
            Some(export) => {
                self.formats.check_export(&export.path, &export.options)?;
                check_not_used(self.authored_scene(), &export.path)?;
                Some(ProjectFile::create(root)?)
            }
            None => ProjectFile::read(root)?,
        };
        if let Some(mut project) = project {
            project.set_export_on_save(&scene, export)?;
            project.save()?;
        }
        Ok(())
    }

    /// Keeps those exports with the scenes and the folders that have been moved.
    pub(crate) fn follow_moved_exports(&mut self, changes: &[PathChange]) {
        let moved = |path: &Path| PathChange::apply_any(changes, path);
        let ends = [changes[0].from(), changes[0].to()].map(real_path);
        let roots = BTreeSet::from_iter(ends.iter().filter_map(|end| project_root(end)));
        for root in roots {
            // One that can't be read was reported when the level was opened.
            if let Ok(Some(mut project)) = ProjectFile::read(root)
                && project.follow_moved_exports(&moved)
            {
                self.report(project.save());
            }
        }
    }

    pub(super) fn start_export(
        &mut self,
        path: &Path,
        options: ExportOptions,
        expected: Option<Fingerprint>,
        over_origin: Option<Export>,
        overwrite: bool,
    ) {
        // Scripts have always been able to do this, so it is not refused. The window asks first.
        let replaced = (!overwrite && self.export_replaces_a_model(path)).then(|| {
            let text = format!("{} was a model that the scene uses, and now holds this export", path.display());
            Warning::new(WarningKind::Other, text).in_file(path)
        });
        let scene = self.document.share_authored_scene();
        let target = path.to_owned();
        let formats = self.formats.clone();
        self.spawn(TaskKind::Write, ("Exporting", path), move |progress| {
            let at_rest = SceneAtRest::new(file::Document::of(&scene), &scene);
            drop(scene);
            let copy = at_rest.into_scene()?;
            let on_disk = || Fingerprint::of_file(&target).ok().flatten();
            if expected.is_some() && on_disk().is_some_and(|found| Some(found) != expected) {
                return Err(FileError::ChangedOnDisk { path: target }.into());
            }
            let warnings = formats.export(&copy, &target, &options, progress)?;
            // An export over the file that was opened must not look like someone else's change to it.
            let mut written = None;
            if let Some(export) = over_origin
                && let Some(fingerprint) = on_disk()
            {
                export.finish(fingerprint);
                written = Some(fingerprint);
            }
            Ok(move |session: &mut Self| {
                if let (Origin::Imported(version), Some(written)) = (&mut session.document.origin, written) {
                    version.fingerprint = written;
                }
                session.project.export_warnings.insert(target.clone(), warnings.clone());
                session.warn_each(warnings.into_iter().chain(replaced));
                session.notify(Severity::Info, format_args!("Exported {}", file_name(&target)));
                Ok(())
            })
        });
    }

    /// The exports that are due once the scene is saved to `path`: its own, and those of the scenes that it is being
    /// edited within.
    pub(super) fn exports_after_saving(&mut self, path: &Path) -> Vec<DueExport> {
        let outer = self.open_scenes();
        let outer = outer[..outer.len() - 1].iter().filter_map(|scene| scene.origin.map(Path::to_owned));
        let scenes: Vec<_> = [normalize(path)].into_iter().chain(outer).collect();
        let mut due = Vec::new();
        for scene in scenes {
            let found = remembered_export(&scene).map_err(|error| not_exported(&scene, &error.into()));
            self.warn_of_new(&scene, Vec::from_iter(found.as_ref().err().cloned()));
            if let Ok(Some(export)) = found {
                due.push(DueExport { scene, export, saved: None });
            }
        }
        due
    }

    /// Shows those warnings about a file that the last save did not have, or they would be shown at every one.
    fn warn_of_new(&mut self, file: &Path, warnings: Vec<Warning>) {
        let said = self.project.export_warnings.insert(file.to_owned(), warnings.clone()).unwrap_or_default();
        self.warn_each(warnings.into_iter().filter(|warning| !said.contains(warning)));
    }

    /// A failure is only a warning, since the save has gone well.
    pub(super) fn start_due_export(&mut self, due: DueExport) {
        let formats = self.formats.clone();
        let registry = self.scene().registry().clone();
        let (scene, target) = (due.scene.clone(), due.export.path.clone());
        self.spawn(TaskKind::Write, ("Exporting", &target.clone()), move |progress| {
            let outcome = due.write(&formats, &registry, progress);
            Ok(move |session: &mut Self| {
                match outcome {
                    Ok(warnings) => {
                        session.warn_of_new(&target, warnings);
                        session.notify(Severity::Info, format_args!("Exported {}", file_name(&target)));
                    }
                    Err(error) => session.warn(not_exported(&scene, &error)),
                }
                Ok(())
            })
        });
    }
}

pub(super) struct DueExport {
    pub scene: PathBuf,
    export: SaveExport,
    /// What was saved to `scene`. Without it, that file is read.
    pub saved: Option<SceneAtRest>,
}

impl DueExport {
    fn write(
        self,
        formats: &Formats,
        registry: &Arc<Registry>,
        progress: &Progress,
    ) -> Result<Vec<Warning>, SessionError> {
        let mut scene = match self.saved {
            Some(saved) => saved.into_scene()?,
            None => formats.open(&self.scene, registry, progress)?.scene,
        };
        scene.propagate();
        let SaveExport { path, options, remarks, .. } = &self.export;
        check_not_used(&scene, path)?;
        // A fresh clone lacks a folder that holds only exports. If it can't be made, the writing says why.
        _ = path.parent().map(std::fs::create_dir_all);
        let mut warnings = formats.export(&scene, path, options, progress)?;
        warnings.extend(remarks.iter().map(|remark| Warning::new(WarningKind::UnknownData, remark)));
        Ok(warnings)
    }
}

fn remembered_export(scene: &Path) -> Result<Option<SaveExport>, ProjectError> {
    let scene = real_path(scene);
    match project_root(&scene).map(ProjectFile::read).transpose()?.flatten() {
        Some(project) => project.export_on_save(&scene),
        None => Ok(None),
    }
}

/// Or each save would replace a model with the level that it is in.
fn check_not_used(scene: &Scene, target: &Path) -> Result<(), ProjectError> {
    if scene.uses_file(target) {
        let target = real_path(target);
        return Err(ProjectError::Refused(format!("{} is a model that the scene uses", target.display())));
    }
    Ok(())
}

fn not_exported(scene: &Path, error: &SessionError) -> Warning {
    Warning::new(WarningKind::LeftOut, format!("{} was not exported on saving: {error}", file_name(scene)))
        .in_file(scene)
}
