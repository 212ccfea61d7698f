//! Our own file dialog, which works wherever the window does, with or without a desktop to ask. One field takes a name,
//! a relative path or a whole one; Enter on a folder goes into it.
//! Up and Down walk the list, from the first entry that starts with what is typed.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Context, Frame, Key, Layout, RichText, ScrollArea, TextEdit, Ui, vec2};
use maquette_scene::file::real_path;

use crate::shell::dialog::{self, DialogOutcome};
use crate::shell::file_names::has_ending;
use crate::shell::name_dialog::NameDialog;
use crate::theme;
use crate::widgets::{Icon, empty_state, glyph, icon_button, primary_button};

/// Controls that go with the choice. They are told the ending that the file would have.
pub(crate) type FileOptions<'a> = &'a mut dyn FnMut(&mut Ui, &str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChooserMode {
    Open,
    Save,
    Folder,
}

struct FolderItem {
    name: String,
    path: PathBuf,
    is_folder: bool,
}

pub(super) struct FileBrowser {
    pub title: &'static str,
    pub action: &'static str,
    pub mode: ChooserMode,
    /// The endings that are shown. The first is added to a saved name that has none of them.
    pub endings: Vec<&'static str>,
    start: PathBuf,
    pub folder: PathBuf,
    entries: Result<Vec<FolderItem>, String>,
    pub typed: String,
    problem: Option<String>,
    /// The existing file that the user has been warned about, so that confirming again replaces it.
    replacing: Option<PathBuf>,
    wants_focus: bool,
    new_folder: Option<NameDialog>,
}

impl FileBrowser {
    pub(super) fn new(
        (title, action): (&'static str, &'static str),
        mode: ChooserMode,
        endings: &[&'static str],
        folder: &Path,
        name: &str,
    ) -> Self {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        Self {
            title,
            action,
            mode,
            endings: endings.to_vec(),
            entries: list(&folder, endings),
            start: folder.clone(),
            folder,
            typed: name.to_owned(),
            problem: None,
            replacing: None,
            wants_focus: true,
            new_folder: None,
        }
    }

    /// Goes to a file's folder, and types its name. If there is no such folder, types the whole path.
    pub(super) fn propose(&mut self, path: &Path) {
        if let (Some(folder), Some(name)) = (path.parent().filter(|folder| folder.is_dir()), path.file_name()) {
            self.enter(folder.to_owned());
            self.typed = name.to_string_lossy().into_owned();
        } else {
            self.typed = path.to_string_lossy().into_owned();
        }
    }

    pub(super) fn show(&mut self, context: &Context, options: Option<FileOptions<'_>>) -> DialogOutcome<PathBuf> {
        if let Some(mut naming) = self.new_folder.take() {
            if naming.show(context).settle(|path| self.make_folder(path)) {
                self.new_folder = Some(naming);
            } else {
                self.wants_focus = true;
                context.request_repaint();
            }
            return DialogOutcome::Pending;
        }
        dialog::show(context, self.title, 640.0, |ui| {
            self.path_bar(ui);
            let mut confirmed = self.listing(ui);
            ui.add_space(4.0);
            confirmed |= self.name_field(ui);
            if let Some(options) = options {
                options(ui, self.ending_of(Path::new(self.typed.trim().trim_matches('"'))));
            }
            let mut cancelled = false;
            dialog::buttons(ui, |ui| {
                confirmed |=
                    primary_button(ui, if self.replacing.is_some() { "Replace" } else { self.action }).clicked();
                cancelled = ui.button("Cancel").clicked();
                if let Some(problem) = &self.problem {
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(egui::Label::new(RichText::new(problem).color(theme::WARNING)).truncate());
                    });
                }
            });
            match confirmed.then(|| self.confirm()).flatten() {
                Some(path) => DialogOutcome::Chosen(path),
                None if cancelled => DialogOutcome::Cancelled,
                None => DialogOutcome::Pending,
            }
        })
    }

    /// The listed ending that a name has, or else the one that it would get.
    pub(super) fn ending_of(&self, path: &Path) -> &'static str {
        let own = self.endings.iter().find(|&&ending| has_ending(path, &[ending]));
        own.or(self.endings.first()).copied().unwrap_or_default()
    }

    fn path_bar(&mut self, ui: &mut Ui) {
        let mut next = None;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let places = [
                (Icon::ArrowUp, "Parent folder", self.folder.parent().map(Path::to_owned)),
                (Icon::House, "Home folder", dirs::home_dir()),
                (Icon::FolderHeart, "Project folder", Some(self.start.clone())),
            ];
            for (icon, name, place) in places {
                if ui.add_enabled_ui(place.is_some(), |ui| icon_button(ui, icon, name)).inner.clicked() {
                    next = place;
                }
            }
            if self.mode != ChooserMode::Open && icon_button(ui, Icon::FolderPlus, "New folder").clicked() {
                self.new_folder = Some(NameDialog::new_folder(self.folder.clone()));
            }
            ui.separator();
            let crumbs: Vec<_> = self.folder.ancestors().take(5).collect();
            for (index, folder) in crumbs.into_iter().rev().enumerate() {
                if index > 0 {
                    ui.label(glyph(Icon::ChevronRight).size(10.0).color(theme::TEXT_WEAK));
                }
                let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
                if ui.add(Button::new(name).frame_when_inactive(false).truncate()).clicked() {
                    next = Some(folder.to_owned());
                }
            }
        });
        if let Some(folder) = next {
            self.enter(folder);
        }
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui) -> bool {
        let walked_to = self.walk(ui);
        let (mut picked, height) = (None, (ui.ctx().content_rect().height() - 260.0).clamp(80.0, 340.0));
        Frame::new().fill(theme::WELL).corner_radius(theme::RADIUS).inner_margin(4).show(ui, |ui| {
            ui.set_min_size(vec2(ui.available_width(), height));
            ui.set_max_height(height);
            ui.spacing_mut().item_spacing.y = 0.0;
            match &self.entries {
                Err(cause) => empty_state(ui, Icon::FolderX, cause),
                Ok(entries) if entries.is_empty() => {
                    empty_state(ui, Icon::FolderOpen, "Nothing to choose in this folder")
                }
                Ok(entries) => {
                    let mut area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
                    if let Some(row) = walked_to {
                        area = area
                            .vertical_scroll_offset(((row as f32 + 0.5) * theme::ROW_HEIGHT - height / 2.0).max(0.0));
                    }
                    area.show_rows(ui, theme::ROW_HEIGHT, entries.len(), |ui, rows| {
                        for entry in &entries[rows] {
                            let (icon, tint) = if entry.is_folder {
                                (Icon::Folder, theme::ACCENT)
                            } else {
                                (Icon::FileBox, theme::TEXT_WEAK)
                            };
                            let row =
                                Button::selectable(entry.name == self.typed, (glyph(icon).color(tint), &entry.name));
                            let row = row.right_text("").truncate().min_size(vec2(ui.available_width(), 0.0));
                            let row = ui.add(row).accessible_name(&entry.name);
                            if row.clicked() {
                                picked = Some((
                                    entry.name.clone(),
                                    entry.path.clone(),
                                    entry.is_folder,
                                    row.double_clicked(),
                                ));
                            }
                        }
                    });
                }
            }
        });
        match picked {
            Some((_, path, true, true)) => self.enter(path),
            // A click on a folder must not lose the name that a file is being saved under.
            Some((_, _, true, false)) if self.mode == ChooserMode::Save => {}
            Some((name, _, _, is_double)) => {
                self.typed = name;
                self.problem = None;
                self.replacing = None;
                self.wants_focus = true;
                return is_double;
            }
            None => {}
        }
        false
    }

    /// Returns the row that an arrow key has gone to.
    fn walk(&mut self, ui: &Ui) -> Option<usize> {
        let [down, up] = [Key::ArrowDown, Key::ArrowUp]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(egui::Modifiers::NONE, key)));
        let entries = self.entries.as_ref().ok().filter(|entries| down + up > 0 && !entries.is_empty())?;
        let start = self.typed.to_lowercase();
        let row = match entries.iter().position(|entry| entry.name == self.typed) {
            Some(row) => (row + down).saturating_sub(up).min(entries.len() - 1),
            None => entries.iter().position(|entry| entry.name.to_lowercase().starts_with(&start)).unwrap_or(0),
        };
        self.typed = entries[row].name.clone();
        self.problem = None;
        self.replacing = None;
        self.wants_focus = true;
        Some(row)
    }

    /// Returns whether Enter was pressed in it.
    fn name_field(&mut self, ui: &mut Ui) -> bool {
        let hint = match self.mode {
            ChooserMode::Folder => "This folder, or type a path".to_owned(),
            _ => format!("Name or path ({})", self.endings.join(", ")),
        };
        let field = TextEdit::singleline(&mut self.typed).hint_text(hint).margin(vec2(6.0, 5.0));
        let response = ui.add(field.desired_width(f32::INFINITY)).accessible_name("File name");
        if response.changed() {
            self.problem = None;
            self.replacing = None;
        }
        let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) || entered {
            dialog::focus_and_select(&response, self.typed.chars().count());
        }
        entered
    }

    fn make_folder(&mut self, path: PathBuf) {
        match std::fs::create_dir(&path) {
            Ok(()) => self.enter(path),
            Err(error) => self.problem = Some(format!("The folder can't be made: {error}")),
        }
    }

    fn enter(&mut self, folder: PathBuf) {
        self.folder = real_path(&folder);
        self.entries = list(&self.folder, &self.endings);
        self.problem = None;
        self.replacing = None;
        self.wants_focus = true;
        if self.mode != ChooserMode::Save {
            self.typed.clear();
        }
    }

    /// The chosen path, if what is typed settles it.
    fn confirm(&mut self) -> Option<PathBuf> {
        let typed = self.typed.trim().trim_matches('"');
        let mut path = match (typed.strip_prefix('~'), dirs::home_dir()) {
            (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
                home.join(rest.trim_start_matches('/'))
            }
            _ => self.folder.join(typed),
        };
        if path.is_dir() {
            if self.mode == ChooserMode::Folder {
                return Some(real_path(&path));
            }
            self.typed.clear();
            self.enter(path);
            return None;
        }
        if self.mode == ChooserMode::Save && !has_ending(&path, &self.endings) {
            path.as_mut_os_string().push(self.endings[0]);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.problem = match self.mode {
            ChooserMode::Folder => Some(format!("There is no folder \"{name}\".")),
            ChooserMode::Open if !path.is_file() => Some(format!("There is no file \"{name}\".")),
            ChooserMode::Save if !path.parent().is_some_and(Path::is_dir) => {
                Some("That folder does not exist.".to_owned())
            }
            ChooserMode::Save if path.exists() && self.replacing.as_ref() != Some(&path) => {
                self.replacing = Some(path.clone());
                Some(format!("\"{name}\" exists already."))
            }
            _ => None,
        };
        self.problem.is_none().then_some(path)
    }
}

fn list(folder: &Path, endings: &[&str]) -> Result<Vec<FolderItem>, String> {
    let found = folder.read_dir().map_err(|error| format!("Cannot read this folder: {error}"))?;
    let describe = |entry: std::fs::DirEntry| FolderItem {
        name: entry.file_name().to_string_lossy().into_owned(),
        is_folder: entry.path().is_dir(),
        path: entry.path(),
    };
    let is_shown =
        |entry: &FolderItem| !entry.name.starts_with('.') && (entry.is_folder || has_ending(&entry.path, endings));
    let mut entries: Vec<_> = found.flatten().map(describe).filter(is_shown).collect();
    entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(dialog: &mut FileBrowser, text: &str) -> Option<PathBuf> {
        dialog.typed = text.to_owned();
        dialog.confirm()
    }

    #[test]
    fn saving_adds_the_ending_and_asks_once_before_replacing() {
        let folder = tempfile::tempdir().unwrap();
        let mut dialog = FileBrowser::new(("Save", "Save"), ChooserMode::Save, &[".scene.ron"], folder.path(), "");
        let path = folder.path().join("крипта.scene.ron");
        assert_eq!(typed(&mut dialog, "крипта"), Some(path.clone()));
        std::fs::write(&path, "").unwrap();
        assert_eq!(typed(&mut dialog, "крипта.scene.ron"), None);
        assert_eq!(dialog.confirm(), Some(path));
        assert_eq!(typed(&mut dialog, "absent/level"), None);
    }

    #[test]
    fn opening_goes_into_folders_lists_matching_files_and_refuses_missing_ones() {
        let folder = tempfile::tempdir().unwrap();
        let kit = real_path(folder.path()).join("kit");
        std::fs::create_dir_all(kit.join("walls")).unwrap();
        for name in ["Chair.GLB", "notes.txt", ".hidden.glb"] {
            std::fs::write(kit.join(name), "").unwrap();
        }
        let mut dialog = FileBrowser::new(("Open", "Open"), ChooserMode::Open, &[".glb"], folder.path(), "");
        assert_eq!(typed(&mut dialog, "kit"), None);
        let names: Vec<_> = dialog.entries.as_ref().unwrap().iter().map(|entry| entry.name.as_str()).collect();
        assert_eq!(names, ["walls", "Chair.GLB"]);
        assert_eq!(typed(&mut dialog, "Table.glb"), None);
        assert_eq!(dialog.problem.as_deref(), Some("There is no file \"Table.glb\"."));
        assert_eq!(typed(&mut dialog, "Chair.GLB"), Some(kit.join("Chair.GLB")));
    }
}
