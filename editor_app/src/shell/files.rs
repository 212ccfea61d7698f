//! Opening, saving and leaving a scene, with the questions that stand between the user and losing work.
//!
//! Whatever would replace the scene is a [`Departure`]. It waits behind the unsaved-changes prompt, and then behind the
//! save, and goes ahead only if the scene has come out clean. Prefabs that are being edited are left first, one at a time,
//! and each has its own prompt.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Context, Event, Frame, Id, Modal, Ui};
use maquette_interchange::{Abilities, InterchangeError};
use maquette_scene::SceneRead;
use maquette_session::{Command, EditorSession, PlayState, Severity, TaskKind};

use super::assets::{AssetWish, use_as_sky};
use super::dialog::{self, DialogOutcome};
use super::file_dialog::{ChooserMode, FileDialog};
use super::file_names::without_endings;
use super::name_dialog::NameDialog;
use super::project::first_dialog_folder;
use super::project_dialogs::UsesDialog;
use super::settings::RecentScene;
use super::workbench::{Departure, Dialog, FilePurpose, Prompt, Workbench};
use super::{prefabs, status};
use crate::panels::ImageWanted;
use crate::widgets::count;

/// What to do about a save that would overwrite someone else's change.
#[derive(Clone, Copy)]
enum Remedy {
    Merge,
    SaveAs,
    Overwrite,
}

pub(super) fn is_opening(session: &EditorSession) -> bool {
    session.task().is_some_and(|task| task.kind() == TaskKind::Open)
}

/// The level's file, also while a prefab is being edited in it.
fn level_origin(session: &EditorSession) -> Option<&Path> {
    session.open_scenes()[0].origin
}

impl Workbench {
    pub(super) fn run_file_command(&mut self, session: &mut EditorSession, command: Command) {
        match command {
            Command::New => self.leave(session, Departure::New),
            Command::Quit => self.leave(session, Departure::Quit),
            Command::Open => self.choose_file(session, FilePurpose::Open),
            Command::Save | Command::SaveAs => self.choose_file(session, FilePurpose::SaveAs),
            Command::Import => self.choose_file(session, FilePurpose::Import),
            Command::CompareWithFile => self.choose_file(session, FilePurpose::Compare),
            Command::Export => self.choose_file(session, FilePurpose::Export),
            other => tracing::debug!(?other, "the window has no answer to a command"),
        }
    }

    /// Catches up with the session's file work, and takes dropped files. Returns whether that work has ended.
    pub(super) fn follow_files(&mut self, context: &Context, session: &mut EditorSession) -> bool {
        let is_back = context.input(|input| input.events.contains(&Event::WindowFocused(true)));
        if is_back {
            session.reload_changed_files();
            self.assets().rescan();
        }
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        for path in dropped {
            if self.dialog.is_none() {
                self.take_dropped(session, &path);
            }
        }

        if let Some(task) = session.task() {
            if is_opening(session) {
                Modal::new(Id::unique("opening")).frame(Frame::window(&context.global_style())).show(context, |ui| {
                    ui.set_width(420.0);
                    ui.horizontal(|ui| status::progress(ui, task, 160.0));
                });
                if context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Escape)) {
                    task.cancel();
                }
            }
            return false;
        }
        if let Some((_, is_demo)) = self.files.awaited.take().filter(|(epoch, _)| *epoch != session.scene().epoch()) {
            self.arrive(session, is_demo);
        }
        if level_origin(session) != self.files.listed.as_deref() {
            self.follow_scene_file(session);
            self.save_settings(session);
        }
        true
    }

    /// Goes on with what was waiting for the file work to end, unless that has raised a question.
    pub(super) fn resume(&mut self, context: &Context, session: &mut EditorSession) {
        if self.dialog.is_none() {
            if let Some(departure) = self.files.after_saving.take().filter(|_| !session.is_dirty()) {
                self.depart(session, departure, false);
                context.request_repaint();
            } else if session.recoverable().is_some() {
                self.dialog = Some(Dialog::File(Prompt::Recover));
            }
        }
    }

    /// Departs, after asking if there is something to lose.
    pub(super) fn leave(&mut self, session: &mut EditorSession, departure: Departure) {
        if matches!(departure, Departure::Outwards(depth) if session.open_scenes().len() <= depth + 1) {
            return;
        }
        // A save that is under way decides whether there is.
        if session.task().is_some_and(|task| task.kind() == TaskKind::Write) {
            let result = session.finish_tasks();
            session.report(result);
        }
        if session.is_dirty() {
            self.dialog = Some(Dialog::File(Prompt::Unsaved(departure)));
        } else {
            // Edits that were all undone are nothing to offer back.
            self.depart(session, departure, true);
        }
    }

    pub(super) fn depart(&mut self, session: &mut EditorSession, departure: Departure, discard: bool) {
        if session.is_editing_prefab() {
            let closed = session.close_prefab(!discard);
            if session.report(closed).is_some() {
                self.leave(session, departure);
            }
            return;
        }
        self.remember_scene(session);
        self.notices().depart();
        self.files.awaited = Some((session.scene().epoch(), matches!(departure, Departure::Demo)));
        if discard && !matches!(departure, Departure::Open(_)) {
            session.abandon_edits();
        }
        match departure {
            Departure::New => session.new_scene(),
            Departure::Demo => {
                let opened = session.open_demo();
                session.report(opened);
            }
            Departure::Open(path) if discard => session.open_abandoning_edits(&path),
            Departure::Open(path) => session.open(&path),
            Departure::Quit => self.has_quit = true,
            Departure::Outwards(_) => {}
        }
    }

    /// Opens the dialog that the asset panel has asked for, if any.
    pub(super) fn grant_asset_wish(&mut self, context: &Context, session: &mut EditorSession) {
        let Some(wish) = self.assets().take_wish() else { return };
        match wish {
            AssetWish::Rename(path) => self.dialog = Some(Dialog::Name(NameDialog::rename(path, session.formats()))),
            AssetWish::NewFolderIn(parent) => self.dialog = Some(Dialog::Name(NameDialog::new_folder(parent))),
            AssetWish::FindUses(path) => self.dialog = Some(Dialog::Uses(Box::new(UsesDialog::new(session, path)))),
            AssetWish::Move(path) => self.choose_file(session, FilePurpose::Destination(path)),
            AssetWish::Open(path) if session.origin() == Some(&path) => {}
            AssetWish::Open(path) => self.leave(session, Departure::Open(path)),
            AssetWish::ShowProject => self.list_project(session),
        }
        context.request_repaint();
    }

    /// Gives a scene that has just been opened its camera and its asset folder.
    fn arrive(&mut self, session: &mut EditorSession, is_demo: bool) {
        self.files.is_demo = is_demo;
        self.notices().arrive();
        let origin = level_origin(session).map(Path::to_owned);
        let recalled = origin.as_ref().and_then(|path| self.settings.recall(path));
        let recalled_camera = recalled.map(|scene| scene.camera);
        match recalled.and_then(RecentScene::chosen_folder) {
            Some(folder) => self.list_folder(session, folder, true),
            None => self.list_project(session),
        }

        let camera = if is_demo { EditorSession::demo_camera() } else { recalled_camera.unwrap_or_default() };
        session.activate_main_view();
        session.move_camera(|present, _| *present = camera);
        if recalled_camera.is_none() && !is_demo {
            session.frame_meshes();
        }
        session.center_other_views();
        self.offer_linking(session);
    }

    fn remember_scene(&mut self, session: &EditorSession) {
        if self.files.awaited.is_some_and(|(epoch, _)| epoch != session.scene().epoch()) {
            return;
        }
        self.files.listed = level_origin(session).map(Path::to_owned);
        if let Some(path) = self.files.listed.clone() {
            let asset_folder = self.assets().folder().to_owned();
            let is_folder_chosen = Some(self.assets().is_folder_chosen());
            let camera = session.views()[0].camera;
            self.settings.remember(RecentScene { path, camera, asset_folder, is_folder_chosen });
        }
    }

    pub(super) fn save_settings(&mut self, session: &EditorSession) {
        self.remember_scene(session);
        self.settings.take_from(session);
        if let Err(problem) = self.settings.save(&self.folders) {
            self.notices().push(Severity::Warning, problem);
        }
    }

    fn take_dropped(&mut self, session: &mut EditorSession, path: &Path) {
        if path.is_dir() {
            self.use_file(session, FilePurpose::AssetFolder, path);
        } else if session.formats().supports(path, Abilities::SKY) {
            self.use_file(session, FilePurpose::Image(ImageWanted::Sky), path);
        } else if session.formats().supports(path, Abilities::IMPORT) {
            self.use_file(session, FilePurpose::Import, path);
        } else if session.formats().is_scene_file(path) && session.path().is_some_and(|own| own != path) {
            self.dialog = Some(Dialog::File(Prompt::Dropped(path.to_owned())));
        } else if session.formats().supports(path, Abilities::OPEN) {
            self.use_file(session, FilePurpose::Open, path);
        } else {
            let endings = session.formats().endings(Abilities::OPEN).join(", ");
            let advice = match session.formats().find(path, Abilities::OPEN) {
                Err(InterchangeError::Extension { advice: Some(advice), .. }) => format!(". {advice}"),
                _ => String::new(),
            };
            let path = path.display();
            session.notify(Severity::Error, format_args!("{path} is not a scene or a model ({endings}){advice}"));
        }
    }

    pub(super) fn choose_file(&mut self, session: &EditorSession, purpose: FilePurpose) {
        let formats = session.formats();
        let is_saving = |ending: &&str| formats.is_scene_file(Path::new(&format!("level{ending}")));
        let (saved, exported) = formats.endings(Abilities::WRITE).into_iter().partition(is_saving);
        let (words, mode, endings) = match purpose {
            FilePurpose::Open => {
                (("Open a scene or a model", "Open"), ChooserMode::Open, formats.endings(Abilities::OPEN))
            }
            FilePurpose::SaveAs => (("Save the scene", "Save"), ChooserMode::Save, saved),
            FilePurpose::Import => (
                ("Import a model or a prefab", "Import"),
                ChooserMode::Open,
                [formats.endings(Abilities::IMPORT), saved].concat(),
            ),
            FilePurpose::Replace => (
                ("Replace with a prefab or a model", "Replace"),
                ChooserMode::Open,
                [saved, formats.endings(Abilities::IMPORT)].concat(),
            ),
            FilePurpose::MakePrefab => (("Save as a prefab", "Save"), ChooserMode::Save, saved),
            FilePurpose::Export => (("Export the scene", "Export"), ChooserMode::Save, exported),
            FilePurpose::Compare => (("Compare with another version", "Compare"), ChooserMode::Open, saved),
            FilePurpose::AssetFolder => (("Choose the asset folder", "Choose"), ChooserMode::Folder, Vec::new()),
            FilePurpose::ProjectRoot => {
                (("Choose the project's top folder", "Create"), ChooserMode::Folder, Vec::new())
            }
            FilePurpose::GameTypes => {
                (("Load a JSON Schema or Bevy's registry", "Load"), ChooserMode::Open, vec![".json"])
            }
            FilePurpose::Destination(_) => (("Move to a folder", "Move"), ChooserMode::Folder, Vec::new()),
            FilePurpose::Image(ImageWanted::Sky) => {
                (("Choose an image of the sky", "Use"), ChooserMode::Open, formats.endings(Abilities::SKY))
            }
            FilePurpose::Image(_) => (("Choose an image", "Use"), ChooserMode::Open, formats.endings(Abilities::IMAGE)),
        };
        let mut asset_folder = self.assets().folder().to_owned();
        if session.is_on_shelf(&asset_folder) {
            asset_folder = first_dialog_folder();
        }
        // That of another project would be a trap.
        let last_prefab_folder = self.files.last_prefab_folder.as_deref().filter(|it| it.starts_with(&asset_folder));
        let folder = match purpose {
            FilePurpose::AssetFolder | FilePurpose::ProjectRoot | FilePurpose::Destination(_) => None,
            FilePurpose::Import | FilePurpose::Replace | FilePurpose::Image(_) => {
                self.files.last_import_folder.as_deref()
            }
            FilePurpose::MakePrefab if last_prefab_folder.is_some() => last_prefab_folder,
            _ => session.origin().and_then(Path::parent).or(self.files.last_folder.as_deref()),
        };
        let name = if matches!(purpose, FilePurpose::MakePrefab) {
            prefabs::suggested_name(session)
        } else if mode == ChooserMode::Save {
            without_endings(&self.files.name(session), formats).to_owned()
        } else {
            String::new()
        };
        let mut dialog = FileDialog::new(words, mode, &endings, folder.unwrap_or(&asset_folder), &name);
        if matches!(purpose, FilePurpose::Export) {
            self.files.export.renew(session);
            if let Some(path) = self.files.export.remembered_path() {
                dialog.propose(path);
            }
        }
        self.dialog = Some(Dialog::File(Prompt::Choose(purpose, Box::new(dialog))));
    }

    fn use_file(&mut self, session: &mut EditorSession, purpose: FilePurpose, path: &Path) {
        match purpose {
            FilePurpose::Open => self.leave(session, Departure::Open(path.to_owned())),
            // The dialog has already asked about a file that exists, but not about the scene's own having changed.
            FilePurpose::Export => {
                self.files.last_folder = path.parent().map(Path::to_owned);
                if session.export_replaces_a_model(path) {
                    self.dialog = Some(Dialog::File(Prompt::ExportOverModel(path.to_owned())));
                    return;
                }
                let result = self.files.export.export(session, path);
                session.report(result);
            }
            FilePurpose::SaveAs => {
                self.files.last_folder = path.parent().map(Path::to_owned);
                let result = session.save(Some(path));
                session.report(result);
            }
            FilePurpose::Import => {
                self.files.last_import_folder = path.parent().map(Path::to_owned);
                prefabs::place_in_view(session, path);
            }
            FilePurpose::MakePrefab => {
                self.files.last_prefab_folder = path.parent().map(Path::to_owned);
                prefabs::make_prefab(session, path);
            }
            FilePurpose::Replace => {
                self.files.last_import_folder = path.parent().map(Path::to_owned);
                session.start_replacing(session.selected(), path);
            }
            FilePurpose::Compare => session.compare_with_file(path),
            FilePurpose::Image(wanted) => {
                self.files.last_import_folder = path.parent().map(Path::to_owned);
                match wanted {
                    ImageWanted::Texture(material, field) => session.import_texture(path, material, &field),
                    ImageWanted::Sky => use_as_sky(session, path),
                    ImageWanted::Faces(faces) => session.paint_faces_with_image(path, faces, Default::default()),
                }
            }
            FilePurpose::GameTypes => {
                let loaded = session.load_types(path);
                session.report(loaded);
            }
            FilePurpose::ProjectRoot => self.create_project(session, path),
            FilePurpose::Destination(moved) => {
                let started = session.start_moving_file(&moved, &path.join(moved.file_name().unwrap_or_default()));
                session.report(started);
            }
            FilePurpose::AssetFolder => {
                self.list_folder(session, path.to_owned(), true);
                self.settings.asset_folder = path.to_str().map(PathBuf::from);
                self.settings.layout.show_tab("assets");
            }
        }
    }

    /// Returns whether the prompt stays open. It may open another in its place.
    pub(super) fn show_prompt(&mut self, context: &Context, session: &mut EditorSession, prompt: &mut Prompt) -> bool {
        match prompt {
            Prompt::Choose(FilePurpose::Export, dialog) => {
                let system = self.system_dialogs().cloned();
                let mut options = |ui: &mut Ui, ending: &str| self.files.export.show(ui, session, ending);
                let outcome = dialog.show(context, system.as_ref(), Some(&mut options));
                outcome.settle(|path| self.use_file(session, FilePurpose::Export, &path))
            }
            Prompt::Choose(purpose, dialog) => {
                let outcome = dialog.show(context, self.system_dialogs(), None);
                outcome.settle(|path| self.use_file(session, purpose.clone(), &path))
            }
            Prompt::Unsaved(departure) => {
                let title = format!("Save the changes to {}?", self.files.name(session));
                let answers = [("Save", Some(true)), ("Cancel", None), ("Don't Save", Some(false))];
                dialog::ask(context, &title, "They will be lost if you don't.", &answers).settle(|save| {
                    if !save {
                        return self.depart(session, departure.clone(), true);
                    }
                    self.files.after_saving = Some(departure.clone());
                    let result = session.run(Command::Save);
                    session.report(result);
                })
            }
            Prompt::ChangedOnDisk(path) => {
                let text = format!(
                    "Something else has changed {} since it was opened. Overwriting it loses those changes.",
                    path.display()
                );
                let answers = [
                    ("Merge", Some(Remedy::Merge)),
                    ("Cancel", None),
                    ("Save As…", Some(Remedy::SaveAs)),
                    ("Overwrite", Some(Remedy::Overwrite)),
                ];
                // Only a scene file is sure to merge, and only once Play has stopped.
                let can_merge = session.path().is_some() && session.play_state() == PlayState::Editing;
                let answers = if can_merge { &answers[..] } else { &[answers[2], answers[1], answers[3]] };
                dialog::ask(context, "The file has changed on disk", &text, answers).settle(|remedy| match remedy {
                    Remedy::Merge => session.reload(),
                    Remedy::SaveAs => self.choose_file(session, FilePurpose::SaveAs),
                    Remedy::Overwrite => {
                        let result = session.overwrite(Some(path));
                        session.report(result);
                    }
                })
            }
            Prompt::ExportOverModel(path) => self.files.export.ask_about_model(context, session, path),
            Prompt::Dropped(path) => self.ask_about_dropped(context, session, path),
            Prompt::Recover => self.offer_recovery(context, session),
        }
    }

    fn offer_recovery(&mut self, context: &Context, session: &mut EditorSession) -> bool {
        let Some(unsaved) = session.recoverable() else { return false };
        let mut latest = unsaved.modified();
        let mut edits = Vec::new();
        for (file, unsaved) in session.recoverables() {
            let scene =
                file.and_then(Path::file_name).map_or("an untitled scene".into(), |name| name.to_string_lossy());
            edits.push(format!("{} to {scene}", count(unsaved.edits(), "unsaved edit", "unsaved edits")));
            latest = latest.max(unsaved.modified());
        }
        let mut text = format!("The editor closed with {}, the last made {}.", edits.join(" and "), ago(latest));
        if let Some(old) = unsaved.moved_from() {
            text += &format!(" It was at {} then.", old.display());
        }
        if session.recoverables().any(|(_, unsaved)| unsaved.is_outdated()) {
            text += " The file has changed since, and your work will be merged with those changes.";
        }
        match dialog::ask(
            context,
            "Recover your work?",
            &text,
            &[("Recover", Some(true)), ("Not Now", None), ("Discard", Some(false))],
        ) {
            DialogOutcome::Pending => return true,
            DialogOutcome::Cancelled => session.postpone_recoverable(),
            DialogOutcome::Chosen(false) => session.discard_recoverable(),
            DialogOutcome::Chosen(true) => {
                // Within a prefab the camera stays where it is.
                if !session.is_editing_prefab() {
                    self.files.awaited = Some((session.scene().epoch(), false));
                }
                session.recover();
            }
        }
        false
    }

    /// Saves with no dialog, for when nothing can be drawn: to the scene's own file, or else to a new one in the
    /// user's home folder. Returns what to tell the user.
    pub(super) fn rescue(&mut self, session: &mut EditorSession) -> String {
        session.enable_viewport(false);
        // A field that was being scrubbed will never be let go, and saving waits for that.
        session.commit();
        while session.is_editing_prefab() {
            if let Err(error) = session.close_prefab(true) {
                return error.to_string();
            }
        }
        let name = self.files.name(session);
        let folder = dirs::home_dir().unwrap_or_else(std::env::temp_dir);
        let spare = (1..)
            .map(|number| {
                folder.join(format!("{} rescued {number}.scene.ron", without_endings(&name, session.formats())))
            })
            .find(|path| !path.exists());
        let mut failure = String::new();
        for path in session.path().map(Path::to_owned).into_iter().chain(spare) {
            match session.save(Some(&path)).and_then(|()| session.finish_tasks()) {
                Ok(()) => return format!("Saved to {}", path.display()),
                Err(error) => failure = error.to_string(),
            }
        }
        failure
    }
}

fn ago(time: SystemTime) -> String {
    let (number, one, many) = match time.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => return "just now".to_owned(),
        minutes @ ..120 => (minutes, "minute", "minutes"),
        minutes @ ..2880 => (minutes / 60, "hour", "hours"),
        minutes => (minutes / 1440, "day", "days"),
    };
    format!("{} ago", count(number, one, many))
}
