//! All that the window shows and does, with no window and no GPU: egui input in, shapes out.
//!
//! A frame updates the session, lays out the bars and panels, hands the viewport's pointer and the remaining keys to
//! the session, updates it again, and only then draws what lies over the viewport, so that those agree with its image.

pub(crate) mod action;
mod assets;
mod debugger;
mod dialog;
mod file_dialog;
mod files;
mod keyboard;
mod layout;
mod library;
pub(crate) mod menus;
mod navigation;
mod notices;
mod palette;
mod play;
mod preferences;
mod search;
mod settings;
mod shading;
mod status;
mod thumbnails;
mod toolbar;
mod view_axes;
mod viewport;

use std::path::Path;
use std::time::Duration;

use egui::{Context, TextureId, Ui};
use maquette_renderer::{Capture, Inspection};
use maquette_session::{Command, EditorSession, Request, Severity};
use maquette_snapshot::Quality;

use self::action::Action;
use self::assets::AssetPanel;
use self::debugger::Debugger;
use self::dialog::Outcome;
use self::files::{Departure, Files, Prompt};
use self::keyboard::{KeyOwner, Keyboard};
pub(crate) use self::layout::LEAST_WINDOW;
use self::notices::Notices;
use self::palette::Palette;
use self::play::PlayerInput;
use self::preferences::PreferencesDialog;
pub use self::settings::Folders;
use self::settings::Settings;
use self::viewport::ViewportPanel;
use crate::panels::{ComparePanel, HierarchyPanel, HistoryPanel, InspectorPanel};

/// The texture under which the painter finds the renderer's picture.
pub(crate) const VIEWPORT_TEXTURE: TextureId = TextureId::User(0);

/// After a pause, the first frame must not jump an animation to its end.
const LONGEST_STEP: f32 = 0.1;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(30);

enum Dialog {
    Palette(Palette),
    Preferences(PreferencesDialog),
    File(Prompt),
    Delete { command: Command, entities: usize },
}

/// The editor's user interface.
pub struct Shell {
    settings: Settings,
    folders: Folders,
    hierarchy: HierarchyPanel,
    inspector: InspectorPanel,
    history: HistoryPanel,
    compare: ComparePanel,
    assets: AssetPanel,
    debugger: Debugger,
    viewport: ViewportPanel,
    keyboard: Keyboard,
    player: PlayerInput,
    notices: Notices,
    files: Files,
    dialog: Option<Dialog>,
    /// What menus and buttons have asked for in this frame.
    actions: Vec<Action>,
    device_name: String,
    /// How many meshes and textures the renderer is still preparing, for the status bar.
    pub(crate) loading_assets: usize,
    has_quit: bool,
}

impl Shell {
    /// Loads the user's settings from `folders`, and gives the session its share of them.
    pub fn new(session: &mut EditorSession, folders: Folders) -> Self {
        let mut notices = Notices::default();
        let (settings, problem) = Settings::load(&folders);
        problem.into_iter().for_each(|problem| notices.push(Severity::Warning, problem));
        settings.give_to(session);
        session.run_long_commands_as_tasks();
        Self {
            assets: AssetPanel::new(folders.thumbnails.clone()),
            settings,
            folders,
            hierarchy: HierarchyPanel::default(),
            inspector: InspectorPanel::default(),
            history: HistoryPanel::default(),
            compare: ComparePanel::default(),
            debugger: Debugger::default(),
            viewport: ViewportPanel::default(),
            keyboard: Keyboard::default(),
            player: PlayerInput::default(),
            notices,
            files: Files::default(),
            dialog: None,
            actions: Vec::new(),
            device_name: String::new(),
            loading_assets: 0,
            has_quit: false,
        }
    }

    /// Opens a file, or else the demo level, and offers any edits that an earlier run left unsaved.
    pub fn start(&mut self, session: &mut EditorSession, file: Option<&Path>) {
        // The panel needs a folder even if the file turns out to be unreadable.
        self.assets.set_folder(self.default_asset_folder());
        self.depart(session, file.map_or(Departure::Demo, |path| Departure::Open(path.to_owned())), false);
        if file.is_none() {
            session.find_unsaved();
        }
    }

    /// Says what the renderer draws with until the user chooses, for the shading menu to show.
    pub(crate) fn set_default_quality(&mut self, quality: Quality) {
        self.viewport.default_quality = quality;
    }

    /// Runs one frame. The context needs [`theme::install`](crate::theme::install).
    pub fn ui(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let context = ui.ctx().clone();
        let is_first_pass = context.current_pass_index() == 0;
        let seconds = if is_first_pass { context.input(|input| input.stable_dt).min(LONGEST_STEP) } else { 0.0 };
        self.player.take(&context, session, self.dialog.is_none());
        session.update(seconds);
        self.follow_files(&context, session);
        session.enable_viewport(self.dialog.is_none() && !files::is_opening(session) && !session.is_player_view());

        let area = self.lay_out(ui, session);
        self.viewport.take_input(ui, area, session, &mut self.settings, seconds);
        let owner = match self.dialog.is_some() || files::is_opening(session) {
            true => KeyOwner::Interaction,
            false => self.viewport.key_owner(&context, area),
        };
        self.keyboard.forward(&context, session, owner);
        session.update(0.0);

        self.viewport.paint(ui, area, session, &mut self.actions);
        self.player.show(ui, area, session);
        if let Some((material, field)) = self.inspector.take_image_request() {
            self.choose_file(session, files::Purpose::Texture { material, field });
        }
        self.show_dialog(&context, session);
        for action in std::mem::take(&mut self.actions) {
            self.perform(&context, session, action);
        }
        for request in session.take_requests() {
            self.serve(&context, session, request);
        }
        for notice in session.take_notices() {
            self.notices.push(notice.severity, notice.text);
        }
        self.notices.show_cards(&context, area);
        self.keyboard.end_frame(&context);

        context.set_zoom_factor(self.settings.interface_scale.min(layout::largest_scale(&context)));
        if session.is_animating() {
            context.request_repaint();
        } else if session.task().is_some() {
            context.request_repaint_after(PROGRESS_INTERVAL);
        }
    }

    /// Asks to close the window, as its close button does. There is a prompt first if the scene is unsaved.
    pub fn request_quit(&mut self, session: &mut EditorSession) {
        session.enable_viewport(false);
        self.leave(session, Departure::Quit);
    }

    /// Whether the mouse turns the view, for the player or in flight. The window should then hold the pointer in
    /// place, and send the mouse's motion as [`MouseMoved`](egui::Event::MouseMoved).
    pub fn holds_pointer(&self) -> bool {
        self.player.has_control || self.viewport.is_looking()
    }

    pub(crate) fn player_has_control(&self) -> bool {
        self.player.has_control
    }

    /// Whether the window should close now.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// The window's title.
    pub fn title(&self, session: &EditorSession) -> String {
        format!("{}{} - Maquette", self.files.name(session), if session.is_dirty() { "*" } else { "" })
    }

    /// The settings, for the window to keep its size in.
    pub(crate) fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Writes the settings, with the layout and the camera, if they have changed.
    pub fn save_settings(&mut self, session: &EditorSession) {
        self.remember_scene(session);
        self.settings.take_from(session);
        if let Err(problem) = self.settings.save(&self.folders) {
            self.notices.push(Severity::Warning, problem);
        }
    }

    /// Names the device that draws, for the status bar.
    pub(crate) fn set_device_name(&mut self, name: &str) {
        name.clone_into(&mut self.device_name);
    }

    /// What the frame debugger wants from the renderer, while it is showing.
    pub(crate) fn inspection(&self) -> Option<Inspection> {
        self.settings.layout.shows(layout::Tab::Frame).then(|| self.debugger.inspection())
    }

    /// Gives the frame debugger a frame to show.
    pub(crate) fn show_capture(&mut self, capture: Capture) {
        self.debugger.show(capture);
    }

    fn serve(&mut self, context: &Context, session: &mut EditorSession, request: Request) {
        match request {
            Request::Host(Command::Paste) => self.keyboard.request_paste(context, None),
            Request::Host(Command::Palette) => self.dialog = Some(Dialog::Palette(Palette::default())),
            Request::Host(Command::Rename) => {
                self.settings.layout.hierarchy.is_open = true;
                self.hierarchy.begin_rename(session);
            }
            Request::Host(command) => self.run_file_command(session, command),
            Request::Confirm { command, entities, .. } => self.dialog = Some(Dialog::Delete { command, entities }),
            Request::ConfirmOverwrite(path) => self.dialog = Some(Dialog::File(Prompt::ChangedOnDisk(path))),
            Request::Copy(text) => context.copy_text(text),
            other => tracing::debug!(?other, "the window has no answer to a request"),
        }
        context.request_repaint();
    }

    fn show_dialog(&mut self, context: &Context, session: &mut EditorSession) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let is_open = match &mut dialog {
            Dialog::Palette(palette) => {
                let outcome = palette.show(context, session, &self.settings);
                outcome.settle(|action| self.actions.push(action))
            }
            Dialog::Preferences(preferences) => preferences.show(context, session, &mut self.settings).settle(|()| ()),
            Dialog::File(prompt) => self.show_prompt(context, session, prompt),
            Dialog::Delete { command, entities } => ask_to_delete(context, *entities).settle(|()| {
                let result = session.run_confirmed(*command);
                session.report(result);
            }),
        };
        if is_open {
            self.dialog = Some(dialog);
        } else {
            if matches!(dialog, Dialog::Preferences(_)) {
                self.save_settings(session);
            }
            context.request_repaint();
        }
    }
}

fn ask_to_delete(context: &Context, entities: usize) -> Outcome<()> {
    let title = format!("Delete {}?", status::count(entities, "entity", "entities"));
    dialog::ask(
        context,
        &title,
        "This counts all that goes with the selection. You can undo it.",
        &[("Delete", Some(())), ("Cancel", None)],
    )
}
