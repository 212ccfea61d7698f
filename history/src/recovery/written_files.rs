//! What a log's edits have done to prefabs' files. A log that is shortened to one edit can't tell that from the scene.

use crate::prefab::Rewrites;
use crate::relocate::Moved;

/// Each part comes with the number of the last edit that it covers.
#[derive(Clone, Debug, Default)]
pub(super) struct WrittenFiles(Vec<(usize, Rewrites)>);

impl WrittenFiles {
    /// Adds those of an edit. While a save is under way they stay apart from the earlier ones, which it will drop.
    pub fn note(&mut self, edit: usize, files: Rewrites, is_saving: bool) {
        if files.is_empty() {
            return;
        }
        match self.0.last_mut().filter(|_| !is_saving) {
            Some((last_edit, earlier)) => {
                *last_edit = edit;
                earlier.append(files);
            }
            None => self.0.push((edit, files)),
        }
    }

    /// Forgets the first `edits`, and numbers the rest afresh.
    pub fn drop_first(&mut self, edits: usize) {
        self.0.retain(|(edit, _)| *edit > edits);
        for (edit, _) in &mut self.0 {
            *edit -= edits;
        }
    }

    pub fn follow_moved_files(&mut self, moved: Moved<'_>) {
        for (_, files) in &mut self.0 {
            files.follow_moved_files(moved);
        }
    }

    pub fn all(&self) -> Rewrites {
        let mut all = Rewrites::default();
        for (_, files) in &self.0 {
            all.append(files.clone());
        }
        all
    }
}
