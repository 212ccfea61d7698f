//! All that the window shows and does, with no window and no GPU: egui input in, shapes out.
//!
//! A frame updates the session, lays out the bars and panels, hands the viewport's pointer and the remaining keys to
//! the session, updates it again, and only then draws what lies over the viewport, so that those agree with its image.
//! Last it serves what the session has asked of it. This file puts the parts together, and none of them knows it.

mod arrangement;
mod assets;
mod breadcrumb;
mod commands;
mod debugger;
mod dialog;
mod dock;
mod export_choices;
mod file_dialog;
mod file_names;
mod files;
mod keeping;
mod key_caps;
mod keyboard;
mod menu_bar;
mod name_dialog;
mod notices;
mod palette;
mod play;
mod prefabs;
mod preferences;
mod project;
mod project_dialogs;
mod search;
mod settings;
mod status;
mod toolbar;
mod viewport;
mod workbench;

use std::path::Path;
use std::time::Duration;

use egui::{Context, Rect, Ui};
use maquette_renderer::{Capture, Inspection, Renderer};
use maquette_session::{Command, EditorSession, Request};

pub(crate) use self::arrangement::LEAST_WINDOW;
use self::arrangement::{GAP, LEAST_VIEWPORT, bar, pane};
use self::commands::WindowCommand;
pub(crate) use self::commands::add_editor_commands;
#[cfg(feature = "unstable-egui")]
pub(crate) use self::commands::panel_command;
use self::debugger::Debugger;
use self::dialog::DialogOutcome;
pub(crate) use self::file_dialog::SystemDialogs;
use self::keyboard::{KeyOwner, Keyboard};
use self::palette::{Palette, PaletteChoice};
use self::play::PlayerInput;
pub use self::settings::Folders;
use self::settings::UserSettings;
pub(crate) use self::settings::preferred_gpu;
pub(crate) use self::status::CTRL_KEY;
use self::status::StatusBar;
use self::viewport::ViewportPanel;
pub(crate) use self::viewport::view_of_texture;
use self::workbench::{Departure, Dialog, FilePurpose, Prompt, Workbench};
use crate::panels::{ComparePanel, HierarchyPanel, InspectorPanel, Panel};
use crate::theme;
use crate::widgets::{Icon, count, panel_header};

/// After a pause, the first frame must not jump an animation to its end.
const LONGEST_STEP: f32 = 0.1;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(30);

/// The editor's user interface.
pub struct Shell {
    workbench: Workbench,
    hierarchy: HierarchyPanel,
    inspector: InspectorPanel,
    viewport: ViewportPanel,
    keyboard: Keyboard,
    player: PlayerInput,
    /// How many meshes and textures the renderer is still preparing, for the status bar.
    pub(crate) loading_assets: usize,
}

impl Shell {
    /// Loads the user's settings from `folders`, and gives the session its share of them.
    pub fn new(session: &mut EditorSession, folders: Folders) -> Self {
        Self::with_panels(session, folders, Vec::new())
    }

    /// Like [`new`](Self::new), with a game's panels after ours in the dock.
    pub(crate) fn with_panels(session: &mut EditorSession, folders: Folders, panels: Vec<Box<dyn Panel>>) -> Self {
        if let Some(folder) = &folders.settings {
            session.remember_hiding_in(folder.join("hidden"));
        }
        let workbench = Workbench::new(folders, panels);
        add_editor_commands(session);
        workbench.settings.give_to(session);
        session.run_long_commands_as_tasks();
        Self {
            workbench,
            hierarchy: HierarchyPanel::default(),
            inspector: InspectorPanel::default(),
            viewport: ViewportPanel::default(),
            keyboard: Keyboard::default(),
            player: PlayerInput::default(),
            loading_assets: 0,
        }
    }

    /// Opens a file, or else the demo level, and offers any edits that an earlier run left unsaved.
    pub fn start(&mut self, session: &mut EditorSession, file: Option<&Path>) {
        // The panel needs a folder even if the file turns out to be unreadable.
        self.workbench.list_default_folder(session);
        self.workbench.depart(session, file.map_or(Departure::Demo, |path| Departure::Open(path.to_owned())), false);
        if file.is_none() {
            session.find_unsaved();
        }
    }

    /// Takes note of a renderer that has started, for the status bar, the shading menu and the preferences.
    pub(crate) fn learn_renderer<Payload>(&mut self, renderer: &Renderer<Payload>) {
        self.viewport.default_quality = renderer.default_quality();
        self.workbench.machine.gpu = renderer.device_name().to_owned();
        self.workbench.machine.usable_gpus = renderer.usable_devices().to_vec();
        self.workbench.assets().draw_thumbnails_with(renderer.device_name());
    }

    /// Runs one frame. The context needs [`theme::install`].
    pub fn ui(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let context = ui.ctx().clone();
        // egui may lay a frame out twice, and time must pass only once.
        let is_first_pass = context.current_pass_index() == 0;
        let seconds = if is_first_pass { context.input(|input| input.stable_dt).min(LONGEST_STEP) } else { 0.0 };
        // Before the player takes its keys out of the input.
        context.input(|input| {
            for event in &input.events {
                self.workbench.settings.key_caps.learn(event);
            }
        });
        self.player.take(&context, session, self.workbench.dialog.is_none());
        session.update(seconds);
        if self.workbench.follow_files(&context, session) {
            // A save that met a changed file has a question on its way.
            self.serve_requests(&context, session);
            self.workbench.resume(&context, session);
        }

        let area = self.lay_out(ui, session);
        self.viewport.take_input(ui, area, session, &mut self.workbench.settings, seconds);
        // After that, since a press may have made another view than the player's the active one.
        session.enable_viewport(!self.is_blocked(session) && !session.is_player_view());
        let owner =
            if self.is_blocked(session) { KeyOwner::Interaction } else { self.viewport.key_owner(&context, area) };
        self.keyboard.forward(&context, session, owner);
        session.update(0.0);

        self.viewport.paint(ui, area, session);
        self.player.show(ui, area, session);
        if let Some(wanted) = self.inspector.take_image_request() {
            self.workbench.choose_file(session, FilePurpose::Image(wanted));
        }
        self.workbench.grant_asset_wish(&context, session);
        self.show_dialog(&context, session);
        self.serve_requests(&context, session);
        for notice in session.take_notices() {
            self.workbench.notices().add(notice);
        }
        self.workbench.notices().show_cards(&context, session, area);
        self.keyboard.end_frame(&context);

        context.set_zoom_factor(self.workbench.settings.interface_scale.min(arrangement::largest_scale(&context)));
        if session.is_animating() {
            context.request_repaint();
        } else if session.task().is_some() {
            context.request_repaint_after(PROGRESS_INTERVAL);
        }
    }

    /// Asks to close the window, as its close button does. There is a prompt first if the scene is unsaved.
    pub fn request_quit(&mut self, session: &mut EditorSession) {
        session.enable_viewport(false);
        self.workbench.leave(session, Departure::Quit);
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
        self.workbench.has_quit
    }

    /// The window's title.
    pub fn title(&self, session: &EditorSession) -> String {
        format!("{}{} - Maquette", self.workbench.files.name(session), if session.is_dirty() { "*" } else { "" })
    }

    /// The settings, for the window to keep its size in.
    pub(crate) fn settings_mut(&mut self) -> &mut UserSettings {
        &mut self.workbench.settings
    }

    /// Writes the settings, with the layout and the camera, if they have changed.
    pub fn save_settings(&mut self, session: &EditorSession) {
        self.workbench.save_settings(session);
    }

    /// Saves with no dialog, for when nothing can be drawn. Returns what to tell the user.
    pub fn rescue(&mut self, session: &mut EditorSession) -> String {
        self.workbench.rescue(session)
    }

    /// Without these, files are always chosen in our own dialog.
    pub(crate) fn set_system_dialogs(&mut self, dialogs: Option<SystemDialogs>) {
        self.workbench.machine.dialogs = dialogs;
    }

    /// What the frame debugger wants from the renderer, while it is showing. It follows the active view.
    pub(crate) fn inspection(&self, session: &EditorSession) -> Option<Inspection> {
        let Workbench { settings, dock, .. } = &self.workbench;
        let wanted = || Inspection { view: session.active_view(), ..dock.get::<Debugger>().inspection() };
        settings.layout.shows_tab(Debugger::NAME).then(wanted)
    }

    /// Gives the frame debugger a frame to show.
    pub(crate) fn show_capture(&mut self, capture: Capture) {
        self.workbench.dock.get_mut::<Debugger>().set_capture(capture);
    }

    /// Whether something modal lies over the viewport.
    fn is_blocked(&self, session: &EditorSession) -> bool {
        self.workbench.dialog.is_some() || files::is_opening(session)
    }

    /// Shows the bars and panels, and returns the viewport's place.
    fn lay_out(&mut self, ui: &mut Ui, session: &mut EditorSession) -> Rect {
        ui.painter().rect_filled(ui.max_rect(), 0, theme::BACKDROP);
        self.show_bars(ui, session);

        let Workbench { settings: UserSettings { layout, .. }, dock, .. } = &mut self.workbench;
        dock.follow_news(session, layout);
        let widest = (ui.available_width() - LEAST_VIEWPORT.x) / 2.0;
        pane(ui, (egui::Panel::left, "hierarchy"), &mut layout.hierarchy, 170.0..=widest, |ui| {
            panel_header(ui, Icon::ListTree, "Hierarchy", |_| {});
            dock.get_mut::<ComparePanel>().removed_rows(ui, session);
            self.hierarchy.ui(ui, session);
        });
        pane(ui, (egui::Panel::right, "inspector"), &mut layout.inspector, 240.0..=widest, |ui| {
            panel_header(ui, Icon::SlidersHorizontal, "Inspector", |_| {});
            self.inspector.ui(ui, session);
        });
        let tallest = ui.available_height() - LEAST_VIEWPORT.y;
        let mut stays_open = true;
        pane(ui, (egui::Panel::bottom, "dock"), &mut layout.dock, 100.0..=tallest, |ui| {
            stays_open = dock.show(ui, session, &mut layout.tab);
        });
        layout.dock.is_open &= stays_open;
        if let Some(depth) = breadcrumb::show(ui, session, self.workbench.files.untitled()) {
            self.workbench.leave(session, Departure::Outwards(depth));
            ui.ctx().request_repaint();
        }
        ui.available_rect_before_wrap().shrink(GAP.into())
    }

    fn show_bars(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let name = self.workbench.files.name(session);
        let menu_bar = |ui: &mut Ui| menu_bar::show(ui, session, &self.workbench.settings, &name);
        if let Some(recent) = bar(egui::Panel::top("menus"), 4, 2).show(ui, menu_bar).inner {
            self.workbench.leave(session, Departure::Open(recent));
            ui.ctx().request_repaint();
        }
        bar(egui::Panel::top("tools"), 0, 3).show(ui, |ui| toolbar::show(ui, session));
        let status = StatusBar {
            logged: self.workbench.notices().warnings_and_errors(),
            settings: &self.workbench.settings,
            player: &self.player,
            viewport: &self.viewport,
            device_name: &self.workbench.machine.gpu,
            loading_assets: self.loading_assets,
        };
        bar(egui::Panel::bottom("status"), 0, 2).show(ui, |ui| status.show(ui, session));
    }

    fn serve_requests(&mut self, context: &Context, session: &mut EditorSession) {
        for request in session.take_requests() {
            self.serve(context, session, request);
            context.request_repaint();
        }
    }

    fn serve(&mut self, context: &Context, session: &mut EditorSession, request: Request) {
        let workbench = &mut self.workbench;
        match request {
            Request::Host(Command::Paste) => self.keyboard.request_paste(context, None),
            Request::PasteAt(at) => self.keyboard.request_paste(context, Some(at)),
            Request::Host(Command::Palette) => workbench.dialog = Some(Dialog::Palette(Palette::default())),
            Request::Host(Command::Rename) => {
                workbench.settings.layout.hierarchy.is_open = true;
                self.hierarchy.begin_rename(session);
            }
            Request::Host(command) => workbench.run_file_command(session, command),
            Request::HostNamed(name) => {
                let entry = session.commands().command(&name).cloned();
                match entry.as_ref().and_then(|entry| entry.host_part::<WindowCommand>()) {
                    Some(command) => (command.run)(workbench, session),
                    None => tracing::debug!(name, "the window has no answer to a command"),
                }
            }
            Request::Confirm { command, entities, .. } => workbench.dialog = Some(Dialog::Delete { command, entities }),
            Request::ConfirmOverwrite(path) => workbench.dialog = Some(Dialog::File(Prompt::ChangedOnDisk(path))),
            Request::Copy(text) => context.copy_text(text),
            other => tracing::debug!(?other, "the window has no answer to a request"),
        }
    }

    fn show_dialog(&mut self, context: &Context, session: &mut EditorSession) {
        let workbench = &mut self.workbench;
        // It is taken out while it shows, since its answer may open another in its place.
        let Some(mut dialog) = workbench.dialog.take() else { return };
        let is_open = match &mut dialog {
            Dialog::Palette(palette) => {
                palette.show(context, session, &workbench.settings).settle(|choice| match choice {
                    PaletteChoice::OpenRecent(path) => workbench.leave(session, Departure::Open(path)),
                    PaletteChoice::Command(name) => {
                        let result = session.run_named(&name);
                        session.report(result);
                    }
                })
            }
            Dialog::Preferences(preferences) => {
                preferences.show(context, session, &mut workbench.settings, &workbench.machine).settle(|()| ())
            }
            Dialog::Name(dialog) => workbench.show_naming(context, session, dialog),
            Dialog::Uses(uses) => {
                uses.show(context, session).settle(|path| workbench.leave(session, Departure::Open(path)))
            }
            Dialog::GameTypes(types) => {
                types.show(context, session).settle(|()| workbench.choose_file(session, FilePurpose::GameTypes))
            }
            Dialog::Keep(keep) => keep.show(context, session),
            Dialog::Relink(relink) => relink.show(context, session, workbench.system_dialogs()),
            Dialog::File(prompt) => workbench.show_prompt(context, session, prompt),
            Dialog::Delete { command, entities } => ask_to_delete(context, *entities).settle(|()| {
                let result = session.run_confirmed(*command);
                session.report(result);
            }),
        };
        if is_open {
            workbench.dialog = Some(dialog);
        } else {
            if matches!(dialog, Dialog::Preferences(_)) {
                workbench.save_settings(session);
            }
            context.request_repaint();
        }
    }
}

fn ask_to_delete(context: &Context, entities: usize) -> DialogOutcome<()> {
    let title = format!("Delete {}?", count(entities, "entity", "entities"));
    let text = "This counts all that goes with the selection. You can undo it.";
    dialog::ask(context, &title, text, &[("Delete", Some(())), ("Cancel", None)])
}
