//! Lists the scene's missing files, each with where it may be now, and relinks them all in one step.

use std::path::{Path, PathBuf};

use egui::{Align, Button, ComboBox, Context, Label, Layout, RichText, ScrollArea, Ui, vec2};
use maquette_interchange::Abilities;
use maquette_project::{Evidence, MissingFile, PathChange, ProjectError};
use maquette_session::{EditorSession, SessionError, Severity};

use super::background::{BackgroundSearch, weak_label};
use crate::shell::dialog::{self, DialogOutcome};
use crate::shell::file_dialog::{ChooserMode, FileDialog, SystemDialogs};
use crate::shell::file_names::{name_of, place_of};
use crate::theme;
use crate::widgets::{Icon, count, glyph, icon_button, primary_button};

const LEFT_MISSING: &str = "Leave it missing";

struct RelinkRow {
    missing: MissingFile,
    chosen: Option<PathBuf>,
}

pub(crate) struct RelinkDialog {
    rows: Vec<RelinkRow>,
    roots: Vec<PathBuf>,
    /// Until the suggestions have come.
    search: Option<BackgroundSearch<Result<Vec<MissingFile>, ProjectError>>>,
    /// The row for which the user is choosing a file by hand.
    browsing: Option<(usize, FileDialog)>,
    is_for_every_scene: bool,
    problem: Option<String>,
}

impl RelinkDialog {
    /// None if no file is missing.
    pub fn new(session: &EditorSession) -> Option<Self> {
        let mut missing = session.missing_files();
        if missing.is_empty() {
            return None;
        }
        let rows = missing.iter().map(|missing| RelinkRow { missing: missing.clone(), chosen: None }).collect();
        let search = session.project_search(None);
        let roots = search.roots().to_vec();
        let search = BackgroundSearch::start(move |progress| search.suggest(&mut missing, progress).map(|()| missing));
        Some(Self { rows, roots, search: Some(search), browsing: None, is_for_every_scene: false, problem: None })
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, session: &mut EditorSession, system: Option<&SystemDialogs>) -> bool {
        self.take_suggestions(context);
        if let Some((index, mut chooser)) = self.browsing.take() {
            if chooser.show(context, system, None).settle(|path| self.choose_by_hand(index, path)) {
                self.browsing = Some((index, chooser));
            }
            return true;
        }
        let title = format!("Relink {}", count(self.rows.len(), "missing file", "missing files"));
        match dialog::show(context, &title, 760.0, |ui| self.body(ui, session)) {
            DialogOutcome::Pending => true,
            DialogOutcome::Cancelled => false,
            DialogOutcome::Chosen(()) => {
                self.problem = self.relink(session).err().map(|error| error.to_string());
                self.problem.is_some()
            }
        }
    }

    fn take_suggestions(&mut self, context: &Context) {
        let Some(answer) = self.search.as_ref().and_then(|search| search.take(context)) else { return };
        self.search = None;
        match answer {
            Ok(files) => {
                for (row, missing) in self.rows.iter_mut().zip(files) {
                    // A mere hint is listed, but is for the user to choose.
                    let likely = missing.suggestions.first().filter(|found| found.evidence != Evidence::SimilarName);
                    row.chosen = row.chosen.take().or_else(|| Some(likely?.path.clone()));
                    row.missing = missing;
                }
            }
            Err(error) => self.problem = Some(error.to_string()),
        }
    }

    /// The files that lay beside this one have most likely gone the same way.
    fn choose_by_hand(&mut self, index: usize, path: PathBuf) {
        if let (Some(old), Some(new)) = (self.rows[index].missing.path.parent(), path.parent()) {
            let folder = [PathChange::new(old, new)];
            for row in self.rows.iter_mut().filter(|row| row.chosen.is_none()) {
                row.chosen = PathChange::find_any(&folder, &row.missing.path);
            }
        }
        self.rows[index].chosen = Some(path);
    }

    fn body(&mut self, ui: &mut Ui, session: &EditorSession) -> DialogOutcome<()> {
        let chosen = self.rows.iter().filter(|row| row.chosen.is_some()).count();
        if self.search.is_some() {
            weak_label(ui, "Looking through the project…");
        } else {
            weak_label(
                ui,
                format!("{chosen} of {} have a match. Check them, or choose another file.", self.rows.len()),
            );
        }
        ui.add_space(4.0);
        let area = ScrollArea::vertical().max_height((ui.ctx().content_rect().height() - 260.0).clamp(60.0, 360.0));
        area.show_rows(ui, theme::ROW_HEIGHT, self.rows.len(), |ui, range| {
            for index in range {
                if ui.push_id(index, |ui| self.rows[index].show(ui, &self.roots)).inner {
                    self.browse(index, session);
                }
            }
        });
        ui.add_space(4.0);
        ui.checkbox(&mut self.is_for_every_scene, "Also mend the project's other scenes (undo leaves those mended)");
        if let Some(problem) = &self.problem {
            ui.colored_label(theme::WARNING, problem);
        }
        let mut outcome = DialogOutcome::Pending;
        dialog::buttons(ui, |ui| {
            if ui.add_enabled_ui(chosen > 0, |ui| primary_button(ui, "Relink")).inner.clicked() {
                outcome = DialogOutcome::Chosen(());
            }
            if ui.button("Cancel").clicked() {
                outcome = DialogOutcome::Cancelled;
            }
        });
        outcome
    }

    fn browse(&mut self, index: usize, session: &EditorSession) {
        let RelinkRow { missing, chosen } = &self.rows[index];
        let near = chosen.as_ref().unwrap_or(&missing.path);
        let folder = near.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let endings = match session.formats().find(&missing.path, Abilities::empty()) {
            Ok(format) => format.endings().to_vec(),
            Err(_) => session.formats().endings(Abilities::empty()),
        };
        let words = ("Choose the file to use", "Choose");
        self.browsing = Some((index, FileDialog::new(words, ChooserMode::Open, &endings, folder, "")));
    }

    fn relink(&self, session: &mut EditorSession) -> Result<(), SessionError> {
        let change = |row: &RelinkRow| Some(PathChange::new(&row.missing.path, row.chosen.as_ref()?));
        let changes = Vec::from_iter(self.rows.iter().filter_map(change));
        if self.is_for_every_scene {
            return session.start_relinking_everywhere(changes);
        }
        let files = session.relink(&changes)?;
        session.notify(Severity::Info, format_args!("Relinked {}", count(files.len(), "file", "files")));
        Ok(())
    }
}

impl RelinkRow {
    /// Returns whether the user wants to choose a file by hand.
    fn show(&mut self, ui: &mut Ui, roots: &[PathBuf]) -> bool {
        let row = ui.horizontal(|ui| {
            let (icon, color) = match self.chosen {
                Some(_) => (Icon::Link, theme::SUCCESS),
                None => (Icon::Unlink, theme::ERROR),
            };
            ui.label(glyph(icon).color(color));
            let size = vec2(ui.available_width() * 0.38, theme::ROW_HEIGHT);
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(size);
                ui.add(Label::new(place_of(&self.missing.path, roots)).truncate());
            });
            self.choices(ui, roots);
            icon_button(ui, Icon::FolderSearch, &format!("Choose a file for {}", name_of(&self.missing.path))).clicked()
        });
        row.inner
    }

    fn choices(&mut self, ui: &mut Ui, roots: &[PathBuf]) {
        let suggestions = &self.missing.suggestions;
        let describe = |path: &Path| match suggestions.iter().find(|found| found.path == path) {
            Some(found) => format!("{}  ({})", place_of(path, roots), found.evidence.label()),
            None => place_of(path, roots),
        };
        let present = match &self.chosen {
            Some(path) => RichText::new(describe(path)),
            None if suggestions.is_empty() => RichText::new(LEFT_MISSING).color(theme::TEXT_WEAK),
            None => RichText::new(format!("{LEFT_MISSING}, or choose from this list")).color(theme::TEXT_WEAK),
        };
        let size = vec2(ui.available_width() - theme::ROW_HEIGHT - 20.0, theme::ROW_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ComboBox::from_id_salt("match").width(size.x).truncate().selected_text(present).show_ui(ui, |ui| {
                for found in suggestions {
                    ui.selectable_value(&mut self.chosen, Some(found.path.clone()), describe(&found.path));
                }
                if ui.add(Button::selectable(self.chosen.is_none(), LEFT_MISSING)).clicked() {
                    self.chosen = None;
                }
            });
        });
    }
}
