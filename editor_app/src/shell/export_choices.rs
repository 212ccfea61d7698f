//! The options in the export dialog.

use std::path::Path;

use egui::{Checkbox, Context, Ui};
use maquette_interchange::{Engine, ExportOptions};
use maquette_project::SaveExport;
use maquette_session::{EditorSession, SessionError};

use super::dialog;

#[derive(Clone, Default)]
pub(super) struct ExportChoices {
    engine: Option<Engine>,
    selection_only: bool,
    merge_brushes: bool,
    separate_files: bool,
    on_every_save: bool,
    /// What the project had for this scene when the dialog opened.
    remembered: Option<SaveExport>,
}

impl ExportChoices {
    /// For a dialog that opens now: what the project remembers for the scene, or else the last choices.
    pub(super) fn renew(&mut self, session: &EditorSession) {
        // A damaged entry is reported by each save, and is replaced if the box is ticked.
        self.remembered = session.export_on_save().ok().flatten();
        self.on_every_save = self.remembered.is_some();
        self.selection_only = false;
        if let Some(SaveExport { options, .. }) = &self.remembered {
            self.engine = options.engine;
            self.merge_brushes = options.merge_brushes;
            self.separate_files = options.separate_files;
        }
    }

    pub(super) fn remembered_path(&self) -> Option<&Path> {
        self.remembered.as_ref().map(|export| export.path.as_path())
    }

    /// `ending` is that of the file that would be written.
    pub(super) fn show(&mut self, ui: &mut Ui, session: &EditorSession, ending: &str) {
        let is_gltf = is_gltf(ending);
        ui.add_enabled_ui(is_gltf, |ui| {
            ui.horizontal(|ui| {
                ui.label("For");
                ui.selectable_value(&mut self.engine, None, "Any program");
                for &engine in Engine::ALL {
                    ui.selectable_value(&mut self.engine, Some(engine), engine.to_string());
                }
            });
        });
        ui.horizontal_wrapped(|ui| {
            let can_follow_saves = is_gltf && session.path().is_some() && !self.selection_only;
            let boxes = [
                (&mut self.selection_only, "Selection only", !session.selection().is_empty(), "Nothing is selected"),
                (&mut self.merge_brushes, "Merge static brushes", true, ""),
                (&mut self.separate_files, "Files beside it", ending == ".gltf", "End the name in .gltf"),
                (&mut self.on_every_save, "Again on every save", can_follow_saves, "For a whole saved scene, as glTF"),
            ];
            for (value, label, applies, why_not) in boxes {
                let mut unticked = false;
                let shown = if applies { value } else { &mut unticked };
                ui.add_enabled(applies, Checkbox::new(shown, label)).on_disabled_hover_text(why_not);
                ui.add_space(8.0);
            }
        });
    }

    /// Asks before an export replaces a model that the scene uses. Returns whether the question stays open.
    pub(super) fn ask_about_model(&self, context: &Context, session: &mut EditorSession, path: &Path) -> bool {
        let text = format!(
            "This scene uses the model {}. The export would take its place, and that can't be undone.",
            path.display()
        );
        let answers = [("Cancel", None), ("Replace the Model", Some(()))];
        dialog::ask(context, "Export over a model?", &text, &answers).settle(|()| {
            let result = self.export(session, path);
            session.report(result);
        })
    }

    /// Starts the export, with those choices that apply to such a file.
    pub(super) fn export(&self, session: &mut EditorSession, path: &Path) -> Result<(), SessionError> {
        let ending = &format!(".{}", path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
        let mut options = ExportOptions::default();
        options.engine = self.engine.filter(|_| is_gltf(ending));
        options.only = self.selection_only.then(|| session.selected());
        options.merge_brushes = self.merge_brushes;
        options.separate_files = self.separate_files && ending == ".gltf";
        session.export(path, options.clone())?;

        if !is_gltf(ending) || self.selection_only || session.path().is_none() {
            return Ok(());
        }
        let export = SaveExport::new(path, options)?;
        if self.on_every_save {
            session.set_export_on_save(Some(&export))?;
        } else if self.remembered_path() == Some(&export.path) {
            // A single export to another file leaves the project's as it is.
            session.set_export_on_save(None)?;
        }
        Ok(())
    }
}

fn is_gltf(ending: &str) -> bool {
    [".glb", ".gltf"].contains(&ending)
}
