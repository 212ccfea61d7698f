//! Asks for the name of a file or a folder.

use std::path::{Path, PathBuf};

use egui::{Context, Key, TextEdit};
use maquette_interchange::Formats;

use super::dialog::{self, DialogOutcome};
use super::file_names::{name_of, without_endings};
use crate::theme;
use crate::widgets::primary_button;

/// What is being named.
#[derive(Clone)]
pub(crate) enum Naming {
    Renamed(PathBuf),
    NewFolderIn(PathBuf),
}

pub(crate) struct NameDialog {
    pub naming: Naming,
    /// The name without a file's endings, which stay.
    typed: String,
    endings: String,
    problem: Option<String>,
    wants_focus: bool,
}

impl NameDialog {
    pub fn rename(path: PathBuf, formats: &Formats) -> Self {
        let mut typed = name_of(&path).into_owned();
        let endings =
            typed.split_off(if path.is_file() { without_endings(&typed, formats).len() } else { typed.len() });
        Self { naming: Naming::Renamed(path), typed, endings, problem: None, wants_focus: true }
    }

    pub fn new_folder(parent: PathBuf) -> Self {
        let naming = Naming::NewFolderIn(parent);
        Self { naming, typed: String::new(), endings: String::new(), problem: None, wants_focus: true }
    }

    /// Gives the new path.
    pub fn show(&mut self, context: &Context) -> DialogOutcome<PathBuf> {
        let (title, action) = match &self.naming {
            Naming::Renamed(path) => (format!("Rename {}", name_of(path)), "Rename"),
            Naming::NewFolderIn(parent) => (format!("New folder in {}", name_of(parent)), "Create"),
        };
        dialog::show(context, &title, 420.0, |ui| {
            let field =
                TextEdit::singleline(&mut self.typed).suffix(self.endings.as_str()).desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("New name");
            let mut is_confirmed = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if field.changed() {
                self.problem = None;
            }
            if self.wants_focus && !ui.is_sizing_pass() {
                self.wants_focus = false;
                dialog::focus_and_select(&field, self.typed.chars().count());
            }
            if let Some(problem) = &self.problem {
                ui.colored_label(theme::WARNING, problem);
            } else if matches!(self.naming, Naming::Renamed(_)) {
                ui.colored_label(theme::TEXT_WEAK, "Every scene that uses it is mended.");
            }
            let mut is_cancelled = false;
            dialog::buttons(ui, |ui| {
                is_confirmed |= primary_button(ui, action).clicked();
                is_cancelled = ui.button("Cancel").clicked();
            });
            match (is_confirmed, is_cancelled) {
                (true, _) => self.confirm(),
                (_, true) => DialogOutcome::Cancelled,
                _ => DialogOutcome::Pending,
            }
        })
    }

    fn confirm(&mut self) -> DialogOutcome<PathBuf> {
        let stem = self.typed.trim();
        let name = format!("{}{}", stem.strip_suffix(&self.endings).unwrap_or(stem), self.endings);
        let (path, old) = match &self.naming {
            Naming::Renamed(old) => (old.with_file_name(&name), Some(old.as_path())),
            Naming::NewFolderIn(parent) => (parent.join(&name), None),
        };
        if old == Some(&path) {
            return DialogOutcome::Cancelled;
        }
        // Where the system ignores letter case, a file seems to be there in any.
        let is_recased = old.is_some_and(|old: &Path| name_of(old).to_lowercase() == name.to_lowercase());
        let problem = if stem.is_empty() || stem.starts_with('.') {
            "A name can't be empty, or start with a dot.".to_owned()
        } else if let Some(letter) = stem.chars().find(|letter| r#"/\:*?"<>|"#.contains(*letter)) {
            format!("A name can't have {letter} in it, since some systems don't allow that.")
        } else if path.exists() && !is_recased {
            format!("\"{name}\" exists already.")
        } else {
            return DialogOutcome::Chosen(path);
        };
        self.problem = Some(problem);
        self.wants_focus = true;
        DialogOutcome::Pending
    }
}
