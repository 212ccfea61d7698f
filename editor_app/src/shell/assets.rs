//! The asset panel: the project's models as tiles. Drag one into the viewport to place it once; click it to place it
//! again and again. Only the visible tiles are laid out, and only they get thumbnails.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Button, Color32, Layout, Pos2, Rect, Response, ScrollArea, Sense, StrokeKind, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};
use maquette_session::EditorSession;

use super::library::{Library, ModelFile};
use super::search;
use super::thumbnails::{Thumbnail, Thumbnails};
use crate::panels::Panel;
use crate::widgets::{Icon, empty_state, glyph, icon_button, icon_toggle, paint_icon, primary_button, search_field};
use crate::{menus, theme};

/// The side of a tile's picture. It shrinks in a low dock, so that a row of tiles shows whole.
const PICTURE_SIDES: RangeInclusive<f32> = 48.0..=92.0;
/// What a tile takes besides: its margins, and the name.
const ROUND_PICTURE: Vec2 = vec2(8.0, 26.0);

pub(super) struct AssetPanel {
    folder: PathBuf,
    wants_scan: bool,
    library: Library,
    thumbnails: Thumbnails,
    query: String,
    /// The models that match the query, by index, the best first.
    shown: Vec<usize>,
    is_dragging: bool,
}

impl AssetPanel {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self {
            folder: PathBuf::new(),
            wants_scan: false,
            library: Library::default(),
            thumbnails: Thumbnails::new(cache),
            query: String::new(),
            shown: Vec::new(),
            is_dragging: false,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn set_folder(&mut self, folder: PathBuf) {
        self.folder = folder;
        self.rescan();
    }

    pub fn has_found_none(&self) -> bool {
        !self.wants_scan && !self.library.is_scanning() && self.library.listing.models.is_empty()
    }

    /// Lists the folder again when the panel is next shown.
    pub fn rescan(&mut self) {
        self.wants_scan = true;
    }

    fn filter(&mut self) {
        let models = self.library.listing.models.iter().enumerate();
        let mut ranked: Vec<_> =
            models.filter_map(|(index, model)| Some((search::rank(&self.query, &model.place)?, index))).collect();
        ranked.sort_unstable();
        self.shown = ranked.into_iter().map(|(_, index)| index).collect();
    }

    fn tiles(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        let side =
            (ui.available_height() - ROUND_PICTURE.y).floor().clamp(*PICTURE_SIDES.start(), *PICTURE_SIDES.end());
        let size = Vec2::splat(side) + ROUND_PICTURE;
        let columns = ((ui.available_width() - 8.0) / (size.x + 2.0)).max(1.0) as usize;
        self.thumbnails.begin_frame(ui.ctx());
        let area = ScrollArea::vertical().id_salt(&self.query).auto_shrink(false);
        area.show_rows(ui, size.y, self.shown.len().div_ceil(columns), |ui, rows| {
            for row in self.shown.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| {
                    for model in row.iter().map(|&index| &self.library.listing.models[index]) {
                        let is_placing = session.placing() == Some(&model.path);
                        let response =
                            tile(ui, side, model, self.thumbnails.get(ui.ctx(), model, session.formats()), is_placing);
                        self.is_dragging |= response.drag_started_by(egui::PointerButton::Primary);
                        if response.drag_started_by(egui::PointerButton::Primary) || response.clicked() && !is_placing {
                            session.start_placing(&model.path);
                        } else if response.clicked() {
                            session.stop_placing();
                        }
                    }
                });
            }
        });
    }

    /// A dragged model is placed once, where the button comes up.
    fn follow_drag(&mut self, ui: &Ui, session: &mut EditorSession) {
        if !self.is_dragging {
            return;
        }
        ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
        if let (false, at) = ui.input(|input| (input.pointer.primary_down(), input.pointer.latest_pos())) {
            self.is_dragging = false;
            if let Some(at) = at {
                session.place_at(glam::Vec2::new(at.x, at.y));
            }
            session.stop_placing();
        }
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
        let search = |ui: &mut Ui| search_field(ui, &mut self.query, "Search models").changed();
        if ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), search).inner {
            self.filter();
        }
        let name = self.folder.file_name().unwrap_or(self.folder.as_os_str()).to_string_lossy();
        let folder = ui.add(Button::new((glyph(Icon::Folder), name)).frame_when_inactive(false).truncate());
        if folder.accessible_name("Asset folder").on_hover_text(self.folder.display().to_string()).clicked() {
            menus::run(ui, session, "choose_asset_folder");
        }
    }

    fn show(&mut self, ui: &mut Ui, session: &mut EditorSession) {
        if std::mem::take(&mut self.wants_scan) {
            self.library.scan(&self.folder, session.formats(), ui.ctx());
            self.filter();
        }
        if self.library.poll() {
            self.filter();
        }
        if self.library.listing.models.is_empty() {
            if self.library.is_scanning() {
                return empty_state(ui, Icon::FolderSearch, "Looking for models…");
            }
            empty_state(ui, Icon::PackageOpen, "There are no models in this folder");
            if ui.vertical_centered(|ui| primary_button(ui, "Choose a Folder…")).inner.clicked() {
                menus::run(ui, session, "choose_asset_folder");
            }
        } else if self.shown.is_empty() {
            empty_state(ui, Icon::SearchX, "No model matches");
        } else {
            if self.library.listing.is_cut_short {
                ui.colored_label(theme::WARNING, "This folder is too large to list whole. Choose one inside it.");
            }
            self.tiles(ui, session);
        }
        self.follow_drag(ui, session);
    }
}

fn tile(ui: &mut Ui, side: f32, model: &ModelFile, thumbnail: Option<&Thumbnail>, is_placing: bool) -> Response {
    let (_, rect) = ui.allocate_space(Vec2::splat(side) + ROUND_PICTURE);
    let response = ui.interact(rect, egui::Id::unique(("model", &model.path)), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(egui::accesskit::Role::Button, true, is_placing, &model.name));
    let (painter, picture) = (ui.painter(), Rect::from_min_size(rect.min + vec2(4.0, 4.0), Vec2::splat(side)));
    if is_placing {
        painter.rect(rect, 6, theme::SELECTED, (1.0, theme::ACCENT), StrokeKind::Inside);
    } else if response.hovered() {
        painter.rect_filled(rect, 6, theme::CONTROL);
    }
    let mut tip =
        format!("{}\nDrag it into the viewport, or click it and then click where copies should go.", model.place);
    painter.rect_filled(picture, theme::RADIUS, theme::RAISED);
    match thumbnail {
        Some(Ok(texture)) => {
            let shape = egui::epaint::RectShape::filled(picture, theme::RADIUS, Color32::WHITE);
            painter.add(shape.with_texture(texture.id(), Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0))));
        }
        Some(Err(problem)) => {
            paint_icon(painter, picture.center(), Icon::TriangleAlert, 22.0, theme::WARNING);
            tip.clone_from(problem);
        }
        None => paint_icon(painter, picture.center(), Icon::Box, 22.0, theme::HOVER),
    }
    let mut name = LayoutJob::simple_singleline(model.name.clone(), egui::FontId::proportional(11.0), theme::TEXT);
    name.wrap = TextWrapping::truncate_at_width(side + 4.0);
    let name = painter.layout_job(name);
    painter.galley(pos2(rect.center().x - name.size().x / 2.0, picture.bottom() + 4.0), name, theme::TEXT);
    response.on_hover_text(tip)
}
