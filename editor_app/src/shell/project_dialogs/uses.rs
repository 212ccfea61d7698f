//! Lists what uses a file: in the open scene, and in the project's files.

use std::path::PathBuf;

use egui::{Button, Context, RichText, ScrollArea, Ui, vec2};
use maquette_project::{FileUsers, ProjectError};
use maquette_scene::file::real_path;
use maquette_session::EditorSession;

use super::background::{BackgroundSearch, weak_label};
use crate::shell::dialog::{self, DialogOutcome};
use crate::shell::file_names::{name_of, place_of};
use crate::theme;
use crate::widgets::{Icon, count, glyph, primary_button};

pub(crate) struct UsesDialog {
    path: PathBuf,
    /// How many entities of the open scene use it.
    entities: usize,
    roots: Vec<PathBuf>,
    search: BackgroundSearch<Result<FileUsers, ProjectError>>,
    found: Option<Result<FileUsers, ProjectError>>,
}

impl UsesDialog {
    pub fn new(session: &EditorSession, path: PathBuf) -> Self {
        let search = session.project_search(Some(&path));
        let roots = search.roots().to_vec();
        let sought = path.clone();
        // The open scene speaks for itself, with its unsaved edits.
        let open = session.path().map(real_path);
        let search = BackgroundSearch::start(move |progress| {
            let mut found = search.users_of(&sought, progress)?;
            found.users.retain(|user| Some(&user.path) != open.as_ref());
            Ok(found)
        });
        Self { entities: session.entities_using(&path).len(), path, roots, search, found: None }
    }

    /// Gives a file that the user wants opened.
    pub fn show(&mut self, context: &Context, session: &mut EditorSession) -> DialogOutcome<PathBuf> {
        if let Some(found) = self.search.take(context) {
            self.found = Some(found);
        }
        dialog::show(context, &format!("Uses of {}", name_of(&self.path)), 520.0, |ui| {
            ui.label(match self.entities {
                0 => "Nothing in the open scene uses it.".to_owned(),
                entities => format!("In the open scene: {}", count(entities, "entity", "entities")),
            });
            ui.add_space(4.0);
            let mut outcome = DialogOutcome::Pending;
            match &self.found {
                None => weak_label(ui, "Reading the project's scenes…"),
                Some(Err(error)) => drop(ui.colored_label(theme::WARNING, error.to_string())),
                Some(Ok(found)) => outcome = self.list(ui, found).map_or(DialogOutcome::Pending, DialogOutcome::Chosen),
            }
            dialog::buttons(ui, |ui| {
                if primary_button(ui, "Close").clicked() {
                    outcome = DialogOutcome::Cancelled;
                }
                if ui.add_enabled(self.entities > 0, Button::new("Select in the Open Scene")).clicked() {
                    session.select_uses(&self.path);
                    outcome = DialogOutcome::Cancelled;
                }
            });
            outcome
        })
    }

    fn list(&self, ui: &mut Ui, found: &FileUsers) -> Option<PathBuf> {
        if let Some(first) = found.unreadable.first() {
            let scenes = count(found.unreadable.len(), "scene", "scenes");
            ui.colored_label(theme::WARNING, format!("{scenes} may use it too, but can't be read: {first}"));
        }
        if found.users.is_empty() {
            ui.label("No other file of the project uses it.");
            return None;
        }
        ui.label(format!("In {}; click one to open it:", count(found.users.len(), "other file", "other files")));
        let mut chosen = None;
        let area = ScrollArea::vertical().max_height((ui.ctx().content_rect().height() - 260.0).clamp(60.0, 300.0));
        area.show_rows(ui, theme::ROW_HEIGHT, found.users.len(), |ui, rows| {
            for user in &found.users[rows] {
                let place = place_of(&user.path, &self.roots);
                let way = user.through.as_ref().map(|through| format!("through {}", name_of(through)));
                let row = Button::selectable(false, (glyph(Icon::Layers).color(theme::TEXT_WEAK), &place))
                    .right_text(RichText::new(way.unwrap_or_default()).color(theme::TEXT_WEAK))
                    .truncate()
                    .min_size(vec2(ui.available_width(), theme::ROW_HEIGHT));
                if ui.add(row).accessible_name(&place).clicked() {
                    chosen = Some(user.path.clone());
                }
            }
        });
        chosen
    }
}
