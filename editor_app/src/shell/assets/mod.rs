//! The asset panel: the project's folders as a tree, and its scenes and models as tiles.
//!
//! Drag a tile into the viewport to place it once; click it to place it again and again. Drag a tile or a folder onto
//! a folder to move it there.

mod library;
mod menu;
mod thumbnail_thread;
mod thumbnails;
mod tiles;
mod tree;

use std::path::{Path, PathBuf};

use egui::{Align, Button, CursorIcon, Layout, PointerButton, Popup, Response, Sense, Ui, UiBuilder, vec2};
use maquette_session::EditorSession;

use self::library::Library;
use self::menu::MenuSubject;
pub(super) use self::menu::{AssetWish, use_as_sky};
use self::thumbnails::Thumbnails;
use self::tree::{FolderTree, can_move_into};
use super::file_names::name_of;
use crate::panels::Panel;
use crate::widgets::{Icon, empty_state, fitted, glyph, icon_button, icon_toggle, primary_button, search_field};
use crate::{menus, theme};

pub(super) struct AssetPanel {
    library: Library,
    /// The editor's own starter kit, while its tiles are shown in place of the folder's.
    kit: Option<Library>,
    /// The user chose the folder, so it does not follow the scene's project.
    is_chosen: bool,
    tree: FolderTree,
    thumbnails: Thumbnails,
    /// The file or folder that is being dragged.
    dragged: Option<PathBuf>,
    /// A scene that was clicked, and when. It is not read for placing while a second click may yet open it.
    clicked_scene: Option<(PathBuf, f64)>,
    wish: Option<AssetWish>,
}

impl AssetPanel {
    /// `cache` is the folder for thumbnails, if the session turns out to have no cache.
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self {
            library: Library::default(),
            kit: None,
            is_chosen: false,
            tree: FolderTree::default(),
            thumbnails: Thumbnails::new(cache),
            dragged: None,
            clicked_scene: None,
            wish: None,
        }
    }

    /// The top folder.
    pub fn folder(&self) -> &Path {
        self.library.root()
    }

    pub fn is_folder_chosen(&self) -> bool {
        self.is_chosen
    }

    pub fn set_folder(&mut self, folder: PathBuf, is_chosen: bool) {
        self.is_chosen = is_chosen;
        // Another level of the same project keeps the picked folder and the query.
        if folder == self.folder() {
            return self.rescan();
        }
        self.library = Library::at(folder);
        self.kit = None;
        self.tree = FolderTree::default();
    }

    pub fn has_found_none(&self) -> bool {
        self.library.listing().is_some_and(|listing| listing.files.is_empty())
    }

    pub fn rescan(&self) {
        self.library.look_again();
    }

    /// Opens the tree as far as a folder's own folders.
    pub fn reveal(&mut self, folder: &Path) {
        self.tree.reveal(folder);
    }

    pub fn draw_thumbnails_with(&mut self, gpu: &str) {
        self.thumbnails.draw_with(gpu);
    }

    pub fn take_wish(&mut self) -> Option<AssetWish> {
        self.wish.take()
    }

    /// Whichever has its tiles shown.
    fn shown_library(&mut self) -> &mut Library {
        self.kit.as_mut().unwrap_or(&mut self.library)
    }

    fn is_built_in(&self, path: &Path) -> bool {
        self.kit.as_ref().is_some_and(|kit| path.starts_with(kit.root()))
    }

    /// Returns the folder under the pointer, unless what is dragged is the editor's own and so can't be moved.
    fn folders(&mut self, ui: &mut Ui, session: &mut EditorSession) -> Option<PathBuf> {
        let movable = self.dragged.as_deref().filter(|dragged| !self.is_built_in(dragged));
        let can_move = movable.is_some();
        let rows = self.tree.show(ui, &self.library, self.kit.is_some(), movable);
        if rows.is_kit_clicked {
            let kit = session.starter_kit();
            self.kit = session.report(kit).map(Library::at);
            ui.ctx().request_repaint();
        } else if !self.tree.offers_kit() {
            // A save has brought the project a copy.
            self.kit = None;
        }
        let mut pointed_at = None;
        for (folder, response) in rows.folders {
            if response.clicked() {
                self.kit = None;
                self.library.pick_folder(&folder);
                ui.ctx().request_repaint();
            }
            if response.drag_started_by(PointerButton::Primary) && folder != self.folder() {
                self.dragged = Some(folder.clone());
            }
            self.context_menu(&response, session, &folder, true);
            if response.contains_pointer() && can_move {
                pointed_at = Some(folder);
            }
        }
        pointed_at
    }

    fn files(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        let Some(listing) = self.shown_library().listing() else {
            return empty_state(ui, Icon::FolderSearch, "Looking for models…");
        };
        let (is_empty, is_cut_short) = (listing.files.is_empty(), listing.is_cut_short);
        let background = ui.interact(ui.max_rect(), ui.scope_id().with("background"), Sense::CLICK);
        let picked = self.library.folder().to_owned();
        self.context_menu(&background, session, &picked, true);

        if is_cut_short {
            ui.colored_label(theme::WARNING, "This folder is too large to list whole. Choose one inside it.");
        }
        let library = self.kit.as_ref().unwrap_or(&self.library);
        if library.shown_count() > 0 {
            for (file, response) in tiles::show(ui, session, library, &mut self.thumbnails) {
                self.answer_tile(&response, session, &file);
            }
        } else if library.is_searching() {
            empty_state(ui, Icon::SearchX, "Nothing matches");
        } else {
            empty_state(ui, Icon::PackageOpen, "There are no models in this folder");
            if is_empty {
                ui.vertical_centered(|ui| offer_models(ui, session));
            }
        }
    }

    fn answer_tile(&mut self, response: &Response, session: &mut EditorSession, file: &Path) {
        self.context_menu(response, session, file, false);
        let is_grabbed = response.drag_started_by(PointerButton::Primary);
        if is_grabbed {
            self.dragged = Some(file.to_owned());
        }
        if response.double_clicked() && tiles::is_sky(session, file) {
            use_as_sky(session, file);
        } else if response.double_clicked() && tiles::is_scene(session, file) {
            session.stop_placing();
            self.clicked_scene = None;
            self.wish = Some(AssetWish::Open(file.to_owned()));
        } else if response.clicked() && session.placing() == Some(file) {
            session.stop_placing();
        } else if (is_grabbed || response.clicked()) && tiles::can_place(session, file) {
            let may_be_opened = !is_grabbed && tiles::is_scene(session, file);
            self.clicked_scene = may_be_opened.then(|| (file.to_owned(), response.ctx.time()));
            if is_grabbed {
                session.start_placing_linked(file);
            } else if !may_be_opened {
                use_clicked_file(session, file);
            }
        }
    }

    fn place_clicked_scene(&mut self, ui: &Ui, session: &mut EditorSession) {
        let delay = ui.ctx().options(|options| options.input_options.max_double_click_delay);
        if let Some((file, _)) = self.clicked_scene.take_if(|(_, clicked)| ui.ctx().time() > *clicked + delay) {
            use_clicked_file(session, &file);
            ui.ctx().request_repaint();
        } else if self.clicked_scene.is_some() {
            ui.ctx().request_repaint();
        }
    }

    fn context_menu(&mut self, response: &Response, session: &mut EditorSession, path: &Path, is_folder: bool) {
        let subject = MenuSubject {
            path,
            is_folder,
            is_root: path == self.folder(),
            is_root_chosen: self.is_chosen,
            is_built_in: self.is_built_in(path),
        };
        Popup::context_menu(response).show(fitted(|ui| {
            if let Some(wish) = menu::show(ui, session, &subject) {
                self.wish = Some(wish);
            }
        }));
    }

    /// What is dragged moves to the `folder` where the button comes up. Anywhere else, it is placed once, or with
    /// Shift it replaces what it is dropped on.
    fn follow_drag(&mut self, ui: &Ui, session: &mut EditorSession, folder: Option<PathBuf>) {
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.dragged = None;
        }
        let Some(dragged) = self.dragged.take() else { return };
        if ui.input(|input| input.pointer.primary_down()) {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            self.dragged = Some(dragged);
            return;
        }
        if let (Some(folder), Some(name)) = (folder.filter(|to| can_move_into(&dragged, to)), dragged.file_name()) {
            let started = session.start_moving_file(&dragged, &folder.join(name));
            session.report(started);
        } else if tiles::is_sky(session, &dragged) && !ui.rect_contains_pointer(ui.max_rect()) {
            use_as_sky(session, &dragged);
        } else if session.placing() == Some(&dragged) {
            match ui.input(|input| input.pointer.latest_pos()).map(|at| glam::Vec2::new(at.x, at.y)) {
                Some(at) if ui.input(|input| input.modifiers.shift) => session.replace_at(at),
                Some(at) => session.place_at(at),
                None => {}
            }
            session.stop_placing();
        }
    }
}

/// The ways to fill an empty panel.
fn offer_models(ui: &mut Ui, session: &mut EditorSession) {
    if session.origin().is_some() && primary_button(ui, "Add the Starter Kit").clicked() {
        menus::run(ui, session, "add_starter_kit");
    }
    if ui.button("Choose a Folder…").clicked() {
        menus::run(ui, session, "choose_asset_folder");
    }
}

/// A tool that works with files gets it, and under any other it is placed.
fn use_clicked_file(session: &mut EditorSession, file: &Path) {
    if !super::viewport::tool_settings::offer_file(session, file) {
        session.start_placing_linked(file);
    }
}

impl Panel for AssetPanel {
    fn name(&self) -> &'static str {
        "assets"
    }

    fn label(&self) -> &'static str {
        "Assets"
    }

    fn icon(&self) -> &'static str {
        "package"
    }

    fn has_wide_header(&self) -> bool {
        true
    }

    fn header(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        if icon_button(ui, Icon::RefreshCw, "Look for new models").clicked() {
            self.rescan();
        }
        if icon_toggle(ui, Icon::Dices, "Turn each placed model at random", session.preferences().random_yaw).clicked()
        {
            session.preferences_mut().random_yaw ^= true;
        }
        let size = vec2((ui.available_width() * 0.55).min(200.0), theme::ROW_HEIGHT);
        let search = |ui: &mut Ui| search_field(ui, &mut self.shown_library().query, "Search assets").changed();
        if ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), search).inner {
            self.shown_library().filter();
        }
        let button = Button::new((glyph(Icon::Folder), name_of(self.folder()))).frame_when_inactive(false).truncate();
        let tip = format!("{}\nClick to list another folder.", self.folder().display());
        if ui.add(button).accessible_name("Asset folder").on_hover_text(tip).clicked() {
            menus::run(ui, session, "choose_asset_folder");
        }
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        if self.library.follow_disk(ui.ctx(), session.formats()) {
            self.thumbnails.doubt_all();
        }
        if let Some(kit) = &mut self.kit {
            kit.follow_disk(ui.ctx(), session.formats());
        }
        let (_, whole) = ui.allocate_space(ui.available_size());
        let divide = whole.left() + (whole.width() * 0.22).clamp(90.0, 200.0);
        ui.painter().vline(divide + 3.0, whole.y_range(), (1.0, theme::BORDER));
        let mut left = ui.new_child(UiBuilder::new().id_salt("folders").max_rect(whole.with_max_x(divide)));
        let pointed_at = self.folders(&mut left, session);
        let mut right = ui.new_child(UiBuilder::new().id_salt("files").max_rect(whole.with_min_x(divide + 7.0)));
        self.files(&mut right, session);
        self.follow_drag(ui, session, pointed_at);
        self.place_clicked_scene(ui, session);
    }
}
