//! Keeps git's drivers for scenes up to date, in the repositories whose scenes are opened.

use std::path::{Path, PathBuf};

use maquette_merge::git;

use crate::{EditorSession, Severity, TaskKind};

impl EditorSession {
    /// From now on, opening a scene file also [upgrades](git::upgrade) the drivers of its repository, with a notice if
    /// that changes anything. `program` is the editor that takes the place of one that is gone.
    #[doc(hidden)]
    pub fn keep_git_drivers_current(&mut self, program: impl Into<PathBuf>) {
        self.document.git_program = Some(program.into());
    }

    /// It is a task of its own, since a scene that does not open may be the work of a missing driver.
    pub(crate) fn upgrade_git_drivers(&mut self, path: &Path) {
        let Some(program) = self.document.git_program.clone() else { return };
        if !self.formats.is_scene_file(path) {
            return;
        }
        let scene = path.to_owned();
        self.spawn(TaskKind::Load, ("Checking", path), move |_| {
            let news = match git::upgrade(&scene, &program) {
                Ok(upgrade) => upgrade.map(|upgrade| upgrade.to_string()),
                Err(error) => Some(format!("can't update how git merges this clone's scenes: {error}")),
            };
            Ok(move |session: &mut Self| {
                if let Some(news) = news {
                    session.notify(Severity::Warning, news);
                }
                Ok(())
            })
        });
    }
}
