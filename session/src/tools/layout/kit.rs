//! The pieces that a tool's settings name, as they are loaded and measured.

use std::path::{Path, PathBuf};

use maquette_assets::Hold;

use crate::layout::piece::Piece;
use crate::{SessionError, Tool, ToolContext};

#[derive(Default)]
pub(super) struct Kit {
    /// A piece is `None` while its file loads.
    files: Vec<(PathBuf, Option<Piece>)>,
}

impl Kit {
    /// Drops the pieces that are not `wanted`, and starts loading those that it lacks. `kit_of` finds this kit again
    /// once one has loaded. Returns the files that could not be loaded, of which the user has been told.
    pub fn follow<T: Tool>(
        &mut self,
        wanted: &[&Path],
        kit_of: fn(&mut T) -> &mut Self,
        context: &mut ToolContext<'_>,
    ) -> Vec<PathBuf> {
        // A level that has been reloaded has only the prefabs that its file uses.
        let is_lost = |piece: &Piece| context.scene().assets().prefab(piece.prefab.id()).is_none();
        self.files.retain(|(path, piece)| wanted.contains(&path.as_path()) && !piece.as_ref().is_some_and(is_lost));
        // With no task left, a load has failed or been cancelled.
        let has_failed = |(_, piece): &mut (PathBuf, Option<Piece>)| piece.is_none() && !context.has_tasks();
        let failed = Vec::from_iter(self.files.extract_if(.., has_failed).map(|(path, _)| path));

        for &path in wanted {
            if self.files.iter().map(|(known, _)| known).chain(&failed).all(|known| known != path) {
                self.files.push((path.to_owned(), None));
                let loaded = path.to_owned();
                context.load_prefab(path, move |tool, prefab, context| kit_of(tool).take(&loaded, prefab, context));
            }
        }
        failed
    }

    fn take(&mut self, path: &Path, prefab: Hold, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        // The user may have gone on to another piece.
        if let Some((_, piece)) = self.files.iter_mut().find(|(known, _)| known == path) {
            *piece = Some(measure(prefab, context)?);
        }
        Ok(())
    }

    /// For the start of a stroke, since a file may have changed. It takes back the tool's preview.
    pub fn measure_again(&mut self, context: &mut ToolContext<'_>) -> Result<(), SessionError> {
        for piece in self.files.iter_mut().filter_map(|(_, piece)| piece.as_mut()) {
            *piece = measure(piece.prefab.clone(), context)?;
        }
        Ok(())
    }

    pub fn piece(&self, path: &Path) -> Option<&Piece> {
        self.files.iter().find(|(known, _)| known == path)?.1.as_ref()
    }
}

fn measure(prefab: Hold, context: &mut ToolContext<'_>) -> Result<Piece, SessionError> {
    // Together these end whatever transaction is open, be it a panel's or the tool's own.
    context.begin()?;
    context.discard();
    context.session.measure_piece(prefab)
}
