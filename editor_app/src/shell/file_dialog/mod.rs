//! Choosing a file or a folder: in the system's dialog where there is one, and otherwise in our own browser.

mod browser;
mod system;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError};

use egui::{Context, Key, Modifiers};

pub(super) use self::browser::ChooserMode;
use self::browser::{FileBrowser, FileOptions};
use self::system::SystemAnswer;
pub(crate) use self::system::SystemDialogs;
use super::dialog::{self, DialogOutcome};
use super::file_names::{has_ending, name_of};
use crate::theme;
use crate::widgets::primary_button;

enum ChoosingStage {
    Unshown,
    Browsing,
    AwaitingSystem(Receiver<SystemAnswer>),
    /// Asking what the system's dialog could not: the options, or whether to replace a file that it never saw named.
    Confirming {
        path: PathBuf,
        warns_of_replacing: bool,
    },
}

pub(super) struct FileDialog {
    browser: FileBrowser,
    stage: ChoosingStage,
}

impl FileDialog {
    /// `words` are its title and its button's. The first of `endings` is added to a saved name that has none of them.
    pub(super) fn new(
        words: (&'static str, &'static str),
        mode: ChooserMode,
        endings: &[&'static str],
        folder: &Path,
        name: &str,
    ) -> Self {
        Self { browser: FileBrowser::new(words, mode, endings, folder, name), stage: ChoosingStage::Unshown }
    }

    /// Starts at this file.
    pub(super) fn propose(&mut self, path: &Path) {
        self.browser.propose(path);
    }

    pub(super) fn show(
        &mut self,
        context: &Context,
        system: Option<&SystemDialogs>,
        options: Option<FileOptions<'_>>,
    ) -> DialogOutcome<PathBuf> {
        if matches!(self.stage, ChoosingStage::Unshown) {
            let answer = system.and_then(|system| system.open(&self.browser, context));
            self.stage = answer.map_or(ChoosingStage::Browsing, ChoosingStage::AwaitingSystem);
        }
        if let ChoosingStage::AwaitingSystem(answer) = &self.stage {
            match answer.try_recv() {
                Err(TryRecvError::Empty) => return self.wait(context),
                Ok(SystemAnswer::Cancelled) => return DialogOutcome::Cancelled,
                Ok(SystemAnswer::Absent) | Err(TryRecvError::Disconnected) => self.stage = ChoosingStage::Browsing,
                Ok(SystemAnswer::Chosen(chosen)) => {
                    let path = self.with_ending(&chosen);
                    let warns_of_replacing = path != chosen && path.exists();
                    if !warns_of_replacing && options.is_none() {
                        return DialogOutcome::Chosen(path);
                    }
                    self.stage = ChoosingStage::Confirming { path, warns_of_replacing };
                }
            }
        }
        match &self.stage {
            ChoosingStage::Confirming { path, warns_of_replacing } => {
                self.confirm(context, path, *warns_of_replacing, options)
            }
            _ => self.browser.show(context, options),
        }
    }

    /// Keeps the scene from being edited meanwhile, and offers a way on if the system's dialog never shows.
    fn wait(&mut self, context: &Context) -> DialogOutcome<PathBuf> {
        let answers = [("Cancel", None), ("Browse Here Instead", Some(()))];
        match dialog::ask(context, self.browser.title, "Choose in the system's dialog.", &answers) {
            DialogOutcome::Cancelled => return DialogOutcome::Cancelled,
            DialogOutcome::Chosen(()) => self.stage = ChoosingStage::Browsing,
            DialogOutcome::Pending => {}
        }
        DialogOutcome::Pending
    }

    /// A portal adds no ending to a name, and other systems may add only the last part of `.scene.ron`.
    fn with_ending(&self, chosen: &Path) -> PathBuf {
        let mut path = chosen.to_owned();
        let endings = &self.browser.endings;
        if self.browser.mode == ChooserMode::Save && !has_ending(&path, endings) {
            if path.extension() == Path::new(endings[0]).extension() {
                path.set_extension("");
            }
            path.as_mut_os_string().push(endings[0]);
        }
        path
    }

    fn confirm(
        &self,
        context: &Context,
        path: &Path,
        warns_of_replacing: bool,
        options: Option<FileOptions<'_>>,
    ) -> DialogOutcome<PathBuf> {
        dialog::show(context, self.browser.title, 640.0, |ui| {
            ui.label(path.display().to_string());
            if let Some(options) = options {
                options(ui, self.browser.ending_of(path));
            }
            if warns_of_replacing {
                ui.colored_label(theme::WARNING, format!("\"{}\" exists already.", name_of(path)));
            }
            let mut outcome = DialogOutcome::Pending;
            dialog::buttons(ui, |ui| {
                let action = if warns_of_replacing { "Replace" } else { self.browser.action };
                // The Enter that closed the system's dialog must not also replace a file.
                let is_entered =
                    !warns_of_replacing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
                if primary_button(ui, action).clicked() || is_entered {
                    outcome = DialogOutcome::Chosen(path.to_owned());
                }
                if ui.button("Cancel").clicked() {
                    outcome = DialogOutcome::Cancelled;
                }
            });
            outcome
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use egui::Ui;
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;

    /// A dialog for saving, and its choice once it has closed.
    type Saving = Harness<'static, (FileDialog, Option<Option<PathBuf>>)>;

    fn answered(answer: SystemAnswer, has_options: bool) -> Saving {
        let (sender, receiver) = channel();
        let mut dialog = FileDialog::new(("Title", "Save"), ChooserMode::Save, &[".scene.ron"], Path::new("."), "");
        dialog.stage = ChoosingStage::AwaitingSystem(receiver);
        let show = move |ui: &mut Ui, (dialog, choice): &mut (FileDialog, Option<Option<PathBuf>>)| {
            let mut options = |ui: &mut Ui, ending: &str| drop(ui.label(format!("Options for {ending}")));
            let mut chosen = None;
            let options = has_options.then_some(&mut options as FileOptions<'_>);
            if choice.is_none() && !dialog.show(ui.ctx(), None, options).settle(|path| chosen = Some(path)) {
                *choice = Some(chosen);
            }
        };
        let mut saving = Harness::builder().with_context_setup(theme::install).build_ui_state(show, (dialog, None));
        saving.run_steps(3);
        saving.get_by_label("Browse Here Instead");
        sender.send(answer).unwrap();
        saving.run_steps(3);
        saving
    }

    #[test]
    fn our_browser_opens_if_the_system_has_no_dialog_but_not_if_that_is_cancelled() {
        assert_eq!(answered(SystemAnswer::Cancelled, false).state().1, Some(None));
        let saving = answered(SystemAnswer::Absent, false);
        assert!(saving.state().1.is_none() && saving.query_by_label("File name").is_some());
    }

    #[test]
    fn the_systems_choice_gets_its_ending_and_never_replaces_a_file_unasked() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("crypt.scene.ron");
        let choose = |name| answered(SystemAnswer::Chosen(folder.path().join(name)), false);
        for name in ["crypt", "crypt.ron", "crypt.scene.ron"] {
            assert_eq!(choose(name).state().1, Some(Some(path.clone())));
        }
        std::fs::write(&path, "").unwrap();
        // The system's dialog has asked about this name itself.
        assert_eq!(choose("crypt.scene.ron").state().1, Some(Some(path.clone())));
        let mut saving = choose("crypt");
        saving.get_by_label("Replace").click();
        saving.run_steps(3);
        assert_eq!(saving.state().1, Some(Some(path)));
    }

    #[test]
    fn options_are_asked_for_after_the_systems_dialog() {
        let mut saving = answered(SystemAnswer::Chosen("new".into()), true);
        saving.get_by_label("Options for .scene.ron");
        saving.get_by_label("Save").click();
        saving.run_steps(3);
        assert_eq!(saving.state().1, Some(Some("new.scene.ron".into())));
    }
}
