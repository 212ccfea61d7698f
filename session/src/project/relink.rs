//! Pointing the scene at files that are somewhere else now.

use std::path::{Path, PathBuf};

use maquette_assets::Source;
use maquette_history::Operation;
use maquette_interchange::Abilities;
use maquette_project::{MovePlan, PathChange, ProjectError};
use maquette_scene::file::{Progress, found_path, mend_sources, read_text, real_path};
use maquette_scene::{SceneRead, Warning, WarningKind};

use crate::tasks::file_name;
use crate::{EditorSession, SessionError, Severity, TaskKind};

impl EditorSession {
    /// Makes the scene and its prefabs use each change's new file or folder in place of its old one, as one undo
    /// step, and starts a [task](Self::task) that loads them. Returns the files that it no longer uses.
    ///
    /// Of a folder, only the files that the new one has are relinked.
    pub fn relink(&mut self, changes: &[PathChange]) -> Result<Vec<PathBuf>, SessionError> {
        self.prepare_relink(changes)?;
        let relinked = self.relink_open_scene(changes)?;
        if relinked.is_empty() {
            return Err(self.explain_idle_relink(changes).into());
        }
        Ok(relinked)
    }

    /// Like [`relink`](Self::relink), and first mends the files of all the other scenes in the project, or none of
    /// them. Returns those scenes too. Undoing leaves them mended.
    pub fn relink_everywhere(&mut self, changes: &[PathChange]) -> Result<(Vec<PathBuf>, Vec<PathBuf>), SessionError> {
        let plan = self.prepare_mending_others(changes)?(&Progress::new())?;
        self.finish_relinking_everywhere(changes, plan)
    }

    /// Starts a [task](Self::task) that does what [`relink_everywhere`](Self::relink_everywhere) does, and then gives
    /// a notice.
    #[doc(hidden)]
    pub fn start_relinking_everywhere(&mut self, changes: Vec<PathChange>) -> Result<(), SessionError> {
        let work = self.prepare_mending_others(&changes)?;
        let epoch = self.scene().epoch();
        self.spawn_labeled(TaskKind::Write, "Relinking the project's scenes".to_owned(), move |progress| {
            let plan = work(progress)?;
            Ok(move |session: &mut Self| {
                // Such as by Play, which would forget the edit.
                if session.scene().epoch() != epoch {
                    let text = "The project's other scenes are mended. Relink this one again, since it was replaced";
                    session.notify(Severity::Warning, text);
                    return Ok(());
                }
                let (files, scenes) = session.finish_relinking_everywhere(&changes, plan)?;
                session.notify(Severity::Info, describe(files.len(), scenes.len()));
                Ok(())
            })
        });
        Ok(())
    }

    /// Checks the changes, and returns the work on the other scenes for any thread.
    fn prepare_mending_others(
        &mut self,
        changes: &[PathChange],
    ) -> Result<impl FnOnce(&Progress) -> Result<MovePlan, ProjectError> + Send + use<>, SessionError> {
        self.prepare_relink(changes)?;
        let search = self.project_search(changes.first().map(PathChange::to));
        let changes = changes.to_vec();
        let own_file = self.path().map(Path::to_owned);
        let journals = self.project.journals.clone();
        Ok(move |progress: &Progress| {
            let plan = search.plan_relink(&changes, own_file.as_deref(), progress)?;
            plan.carry_out(journals.as_deref())?;
            Ok(plan)
        })
    }

    fn finish_relinking_everywhere(
        &mut self,
        changes: &[PathChange],
        plan: MovePlan,
    ) -> Result<(Vec<PathBuf>, Vec<PathBuf>), SessionError> {
        let relinked = self.relink_open_scene(changes)?;
        // Some of those scenes may be prefabs in this one.
        self.reload_changed_assets();
        if relinked.is_empty() && plan.scenes.is_empty() {
            return Err(self.explain_idle_relink(changes).into());
        }
        Ok((relinked, plan.scenes.into_iter().map(|scene| scene.path).collect()))
    }

    fn prepare_relink(&mut self, changes: &[PathChange]) -> Result<(), SessionError> {
        self.come_to_rest()?;
        let used = self.used_files();
        for change in changes {
            let (from, to) = (change.from(), change.to());
            if !to.exists() {
                return Err(ProjectError::NotFound(to.to_owned()).into());
            }
            // The old one may be gone, and then only the scene says what it was.
            let was_file = from.is_file() || used.keys().any(|file| change.apply(file).as_deref() == Some(to));
            let was_folder = !was_file && (from.is_dir() || used.keys().any(|file| change.apply(file).is_some()));
            if was_file && to.is_dir() || was_folder && !to.is_dir() {
                let text = format!("{} and {} must both be files, or both folders", from.display(), to.display());
                return Err(ProjectError::Refused(text).into());
            }
            if to.is_file() {
                self.formats.find(to, Abilities::empty())?;
            }
            if self.formats.is_scene_file(to) && self.open_scene_files().any(|open| real_path(open) == real_path(to)) {
                return Err(ProjectError::Refused(format!("{} is open, and can't contain itself", to.display())).into());
            }
        }
        Ok(())
    }

    fn relink_open_scene(&mut self, changes: &[PathChange]) -> Result<Vec<PathBuf>, SessionError> {
        let assets = self.scene().assets();
        let mut operations = Vec::new();
        let mut relinked = Vec::new();
        let mut left_missing = Vec::new();
        for (file, ids) in self.used_files() {
            let Some(found) = PathChange::find_any(changes, &file) else {
                if PathChange::apply_any(changes, &file).is_some() && !file.exists() {
                    left_missing.push(file);
                }
                continue;
            };
            for id in ids {
                let item = &assets.source(id).expect("it was listed by its source").item;
                operations.push(Operation::SetSource(id, Source::new(&found, item)));
            }
            relinked.push(file);
        }
        let label = match &relinked[..] {
            [] => return Ok(relinked),
            [only] => format!("Relink {}", file_name(only)),
            many => format!("Relink {} files", many.len()),
        };
        operations.extend(self.relink_prefab_files(changes));
        self.apply(Operation::Batch { label, operations })?;
        if let Some(first) = left_missing.first() {
            let others =
                if left_missing.len() > 1 { format!(" and {} more", left_missing.len() - 1) } else { "".into() };
            let text = format!("the new folder lacks {}{others}, which the scene still misses", file_name(first));
            self.warn(Warning::new(WarningKind::MissingAsset, text).in_file(first));
        }
        Ok(relinked)
    }

    /// What a prefab uses is listed in its own file, so relinking it in the level alone would not last.
    fn relink_prefab_files(&self, changes: &[PathChange]) -> Vec<Operation> {
        let moved = |path: &Path| PathChange::find_any(changes, path);
        let mut operations = Vec::new();
        for prefab in self.used_files().into_keys() {
            // One that is replaced itself is no longer this scene's to change.
            if !self.formats.is_scene_file(&prefab) || moved(&prefab).is_some() {
                continue;
            }
            let prefab = found_path(self.scene().assets(), &prefab).to_owned();
            // One that can't be read has been warned of, and has brought nothing into the scene.
            let Ok((text, _)) = read_text(&prefab) else { continue };
            if let Ok(Some(mended)) = mend_sources(&text, [&prefab, &prefab], &moved) {
                operations.push(Operation::RewritePrefab(prefab, mended));
            }
        }
        operations
    }

    fn explain_idle_relink(&self, changes: &[PathChange]) -> ProjectError {
        let Some(change) = changes.first() else { return ProjectError::Refused("there is nothing to relink".into()) };
        let [from, to] = [change.from(), change.to()].map(Path::display);
        ProjectError::Refused(if self.used_files().keys().any(|file| change.apply(file).is_some()) {
            format!("{to} has nothing to take the place of what the scene uses from {from}")
        } else {
            format!("the scene uses nothing from {from}")
        })
    }
}

fn describe(files: usize, scenes: usize) -> String {
    let relinked = if files == 1 { "Relinked 1 file".to_owned() } else { format!("Relinked {files} files") };
    match scenes {
        0 => relinked,
        1 => format!("{relinked}, and mended 1 other scene"),
        _ => format!("{relinked}, and mended {scenes} other scenes"),
    }
}
