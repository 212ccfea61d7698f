//! The system's own file dialog, through rfd. A thread waits for it, so frames go on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

use egui::Context;
use maquette_renderer::graph::WindowSource;
use rfd::AsyncFileDialog;

use super::browser::{ChooserMode, FileBrowser};
use crate::shell::file_names::has_ending;

/// Whether the dialog is the work of another program, the desktop portal, which may be absent.
const NEEDS_PORTAL: bool = cfg!(not(any(windows, target_os = "macos")));

pub(super) enum SystemAnswer {
    Chosen(PathBuf),
    Cancelled,
    Absent,
}

#[derive(Clone)]
pub(crate) struct SystemDialogs {
    parent: Arc<dyn WindowSource>,
    /// The portal is not looked for again, since a broken one takes seconds to fail.
    is_absent: Arc<AtomicBool>,
}

impl SystemDialogs {
    /// For dialogs over this window. None outside a desktop session, or if `MAQUETTE_DIALOGS` is `own`.
    pub(crate) fn over(parent: Arc<dyn WindowSource>) -> Option<Self> {
        let is_refused = std::env::var_os("MAQUETTE_DIALOGS").is_some_and(|value| value == "own");
        let is_reachable = !NEEDS_PORTAL || std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some();
        (is_reachable && !is_refused).then(|| Self { parent, is_absent: Arc::default() })
    }

    /// Whether a dialog would open. It may take seconds to learn.
    pub(crate) fn is_present(&self) -> bool {
        !NEEDS_PORTAL || has_portal()
    }

    /// Asks what `question` would. A frame is requested when the answer has come.
    pub(super) fn open(&self, question: &FileBrowser, context: &Context) -> Option<Receiver<SystemAnswer>> {
        if self.is_absent.load(Ordering::Relaxed) {
            return None;
        }
        // Here, since only the main thread may ask for the window's handle.
        let dialog = describe(question).set_parent(&*self.parent);
        let (sender, answer) = channel();
        let (this, mode, context) = (self.clone(), question.mode, context.clone());
        std::thread::spawn(move || {
            // Nobody listens if the user has stopped waiting.
            _ = sender.send(this.run(dialog, mode));
            context.request_repaint();
        });
        Some(answer)
    }

    fn run(&self, dialog: AsyncFileDialog, mode: ChooserMode) -> SystemAnswer {
        // rfd answers alike for a dialog that was cancelled and for one that never opened.
        if !self.is_present() {
            self.is_absent.store(true, Ordering::Relaxed);
            return SystemAnswer::Absent;
        }
        let file = match mode {
            ChooserMode::Open => pollster::block_on(dialog.pick_file()),
            ChooserMode::Save => pollster::block_on(dialog.save_file()),
            ChooserMode::Folder => pollster::block_on(dialog.pick_folder()),
        };
        file.map_or(SystemAnswer::Cancelled, |file| SystemAnswer::Chosen(file.into()))
    }
}

fn describe(question: &FileBrowser) -> AsyncFileDialog {
    let FileBrowser { title, mode, endings, folder, typed, .. } = question;
    let mut dialog = AsyncFileDialog::new().set_title(*title).set_directory(folder).set_can_create_directories(true);
    if !endings.is_empty() {
        dialog = dialog.add_filter(endings.join(" "), &extensions(endings));
    }
    if let (ChooserMode::Save, Some(name)) = (mode, Path::new(typed).file_name()) {
        let ending = if has_ending(Path::new(name), endings) { "" } else { endings[0] };
        dialog = dialog.set_file_name(format!("{}{ending}", name.to_string_lossy()));
    }
    dialog
}

fn extensions(endings: &[&str]) -> Vec<String> {
    let mut extensions = Vec::new();
    for ending in endings {
        // macOS knows a file only by what follows its last dot.
        let dot = if cfg!(target_os = "macos") { ending.rfind('.') } else { ending.find('.') };
        let extension = &ending[dot.map_or(0, |dot| dot + 1)..];
        extensions.push(extension.to_owned());
        // A portal's patterns heed letter case.
        extensions.extend(NEEDS_PORTAL.then(|| extension.to_uppercase()));
    }
    extensions
}

/// Asks the portal for its file chooser's version. A desktop has one or the other of these programs.
fn has_portal() -> bool {
    const PORTAL: &str = "org.freedesktop.portal.Desktop";
    const PATH: &str = "/org/freedesktop/portal/desktop";
    const GET: &str = "org.freedesktop.DBus.Properties.Get";
    const CHOOSER: &str = "org.freedesktop.portal.FileChooser";
    let ask = |program, words: String| Command::new(program).args(words.split(' ')).output();
    let by_dbus =
        format!("--print-reply --reply-timeout=5000 --dest={PORTAL} {PATH} {GET} string:{CHOOSER} string:version");
    let by_glib = format!("call --session --timeout 5 -d {PORTAL} -o {PATH} -m {GET} {CHOOSER} version");
    ask("dbus-send", by_dbus).or_else(|_| ask("gdbus", by_glib)).is_ok_and(|reply| reply.status.success())
}
