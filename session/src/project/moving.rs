//! Moving a file or a folder while a scene is open.

use std::path::Path;

use maquette_project::{MovePlan, PathChange, ProjectError, settle_interrupted_moves};
use maquette_scene::file::Progress;

use crate::tasks::file_name;
use crate::{EditorSession, Interruption, SessionError, Severity, TaskKind};

impl EditorSession {
    /// Moves or renames a file or a folder, and mends every scene of the [project](Self::project_root) that this
    /// concerns, or else changes nothing. `to` is the whole new path.
    ///
    /// The open scene follows, with its unsaved edits and its history. This is no undo step: moving back undoes it.
    pub fn move_file(&mut self, from: &Path, to: &Path) -> Result<MovePlan, SessionError> {
        let plan = self.prepare_move(from, to)?(&Progress::new())?;
        self.follow_plan(&plan);
        Ok(plan)
    }

    /// Starts a [task](Self::task) that does what [`move_file`](Self::move_file) does, and then gives a notice.
    #[doc(hidden)]
    pub fn start_moving_file(&mut self, from: &Path, to: &Path) -> Result<(), SessionError> {
        let work = self.prepare_move(from, to)?;
        self.spawn(TaskKind::Write, ("Moving", from), move |progress| {
            let plan = work(progress)?;
            Ok(move |session: &mut Self| {
                session.follow_plan(&plan);
                session.notify(Severity::Info, describe(&plan));
                Ok(())
            })
        });
        Ok(())
    }

    /// Brings the session to rest, and returns the work for any thread.
    fn prepare_move(
        &mut self,
        from: &Path,
        to: &Path,
    ) -> Result<impl FnOnce(&Progress) -> Result<MovePlan, ProjectError> + Send + use<>, SessionError> {
        self.come_to_rest()?;
        let search = self.project_search(from.parent());
        let journals = self.project.journals.clone();
        let change = PathChange::new(from, to);
        Ok(move |progress: &Progress| {
            let plan = search.plan_move(change.from(), change.to(), progress)?;
            plan.carry_out(journals.as_deref())?;
            Ok(plan)
        })
    }

    /// Ends whatever may hold a path, or be writing a scene.
    pub(super) fn come_to_rest(&mut self) -> Result<(), SessionError> {
        if self.play.is_on() {
            return Err(SessionError::Playing);
        }
        // The scenes that wait behind it would keep the old paths.
        if self.is_editing_prefab() {
            return Err(SessionError::PrefabIsOpen("moving or relinking files"));
        }
        self.stop_placing();
        self.interrupt(Interruption::Edit);
        self.commit();
        self.drain_tasks();
        self.follow_move();
        self.settle_interrupted_moves();
        Ok(())
    }

    /// Puts back what a killed editor had half moved, before anything is read.
    pub(crate) fn settle_interrupted_moves(&mut self) {
        let sentences = self.project.journals.as_deref().map(settle_interrupted_moves);
        self.warn_of_recovery(sentences.unwrap_or_default());
    }

    fn follow_plan(&mut self, plan: &MovePlan) {
        let moved = |path: &Path| PathChange::apply_any(&plan.changes, path);
        let arrived = self.used_files().into_keys().filter_map(|file| moved(&file)).collect();
        self.document.follow_moved_files(&moved, &plan.scenes);
        self.follow_moved_types(&moved);
        self.follow_moved_exports(&plan.changes);
        self.followers.note_change();
        self.propagate();
        // Reading them again has their new places watched, and renames the assets that are named after their file.
        self.load_assets("Reloading", arrived);
        self.reload_changed_assets();
    }
}

fn describe(plan: &MovePlan) -> String {
    let (from, to) = (plan.changes[0].from(), plan.changes[0].to());
    let mut text = match to.parent().filter(|&folder| Some(folder) != from.parent()) {
        Some(folder) => format!("Moved {} to {}", file_name(from), file_name(folder)),
        None => format!("Renamed {} to {}", file_name(from), file_name(to)),
    };
    match plan.changes.len() - 1 + plan.copies.len() {
        0 => {}
        1 => text += " with the file that it needs",
        count => text += &format!(" with the {count} files that it needs"),
    }
    match plan.scenes.len() {
        0 => {}
        1 => text += ", and mended 1 scene",
        count => text += &format!(", and mended {count} scenes"),
    }
    text + ". To undo that, change it back"
}
