//! The grid of files. Only the tiles in view are laid out, and only they get thumbnails.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, Painter, Pos2, Rect, Response, ScrollArea, Sense, StrokeKind, Ui, Vec2, WidgetInfo, pos2, vec2};
use maquette_interchange::Abilities;
use maquette_session::EditorSession;

use super::library::Library;
use super::thumbnails::{Thumbnail, Thumbnails};
use crate::shell::file_names::{name_of, without_endings};
use crate::theme;
use crate::widgets::{Icon, paint_icon};

/// The side of a tile's picture. It shrinks in a low dock, so that a row of tiles shows whole.
const PICTURE_SIDES: RangeInclusive<f32> = 48.0..=92.0;
/// What a tile takes besides: its margins, and the name.
const ROUND_PICTURE: Vec2 = vec2(8.0, 26.0);

pub(super) fn can_place(session: &EditorSession, path: &Path) -> bool {
    let formats = session.formats();
    formats.supports(path, Abilities::IMPORT) || (formats.is_scene_file(path) && session.path() != Some(path))
}

/// Whether it is a scene, and not a model that could also be opened as one.
pub(super) fn is_scene(session: &EditorSession, path: &Path) -> bool {
    let formats = session.formats();
    formats.is_scene_file(path) || !formats.supports(path, Abilities::IMPORT) && !is_sky(session, path)
}

pub(super) fn is_sky(session: &EditorSession, path: &Path) -> bool {
    session.formats().supports(path, Abilities::SKY)
}

/// Lays out the tiles that are in view, and returns each one's file and response.
pub(super) fn show(
    ui: &mut Ui,
    session: &EditorSession,
    library: &Library,
    thumbnails: &mut Thumbnails,
) -> Vec<(PathBuf, Response)> {
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    let side = (ui.available_height() - ROUND_PICTURE.y).floor().clamp(*PICTURE_SIDES.start(), *PICTURE_SIDES.end());
    let size = Vec2::splat(side) + ROUND_PICTURE;
    let columns = ((ui.available_width() - 8.0) / (size.x + 2.0)).max(1.0) as usize;
    let mut shown = Vec::new();
    thumbnails.begin_frame(ui.ctx());
    let area = ScrollArea::vertical().id_salt((&library.query, library.folder())).auto_shrink(false);
    area.show_rows(ui, size.y, library.shown_count().div_ceil(columns), |ui, rows| {
        for row in rows {
            ui.horizontal(|ui| {
                for path in (row * columns..(row + 1) * columns).filter_map(|index| library.shown_file(index)) {
                    // The open scene is in the viewport already, and would be drawn again after every save.
                    let is_open = session.origin() == Some(path) && is_scene(session, path);
                    let thumbnail = if is_open { None } else { thumbnails.get(ui.ctx(), path, session) };
                    let tile = Tile { path, root: library.root(), thumbnail, is_open };
                    shown.push((path.to_owned(), tile.show(ui, session, side)));
                }
            });
        }
    });
    shown
}

struct Tile<'a> {
    path: &'a Path,
    root: &'a Path,
    thumbnail: Option<&'a Thumbnail>,
    is_open: bool,
}

impl Tile<'_> {
    fn show(&self, ui: &mut Ui, session: &EditorSession, side: f32) -> Response {
        let file_name = name_of(self.path);
        let name = without_endings(&file_name, session.formats());
        let is_placing = session.placing() == Some(self.path);
        let (_, rect) = ui.allocate_space(Vec2::splat(side) + ROUND_PICTURE);
        let response = ui.interact(rect, egui::Id::unique(("asset", self.path)), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::selected(egui::accesskit::Role::Button, true, is_placing, name));

        let painter = ui.painter();
        if is_placing {
            painter.rect(rect, 6, theme::SELECTED, (1.0, theme::ACCENT), StrokeKind::Inside);
        } else if response.hovered() || response.context_menu_opened() {
            painter.rect_filled(rect, 6, theme::CONTROL);
        }
        let picture = Rect::from_min_size(rect.min + vec2(4.0, 4.0), Vec2::splat(side));
        self.paint_picture(painter, picture, is_scene(session, self.path));
        let mut label = LayoutJob::simple_singleline(name.to_owned(), egui::FontId::proportional(11.0), theme::TEXT);
        label.wrap = TextWrapping::truncate_at_width(side + 4.0);
        let label = painter.layout_job(label);
        painter.galley(pos2(rect.center().x - label.size().x / 2.0, picture.bottom() + 4.0), label, theme::TEXT);
        if response.hovered() { response.on_hover_text(self.tip(session)) } else { response }
    }

    fn paint_picture(&self, painter: &Painter, picture: Rect, is_scene: bool) {
        painter.rect_filled(picture, theme::RADIUS, theme::RAISED);
        let icon = if is_scene { Icon::Layers } else { Icon::Box };
        match self.thumbnail {
            Some(Thumbnail::Picture(texture)) => {
                let shape = egui::epaint::RectShape::filled(picture, theme::RADIUS, Color32::WHITE);
                painter.add(shape.with_texture(texture.id(), Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0))));
                if is_scene {
                    let corner = picture.right_bottom() - vec2(11.0, 11.0);
                    painter.circle_filled(corner, 9.0, theme::PANEL);
                    paint_icon(painter, corner, icon, 11.0, theme::ACCENT);
                }
            }
            Some(Thumbnail::Failed(_)) => {
                paint_icon(painter, picture.center(), Icon::TriangleAlert, 22.0, theme::WARNING)
            }
            Some(Thumbnail::Blank) => paint_icon(painter, picture.center(), icon, 22.0, theme::TEXT_WEAK),
            None if self.is_open => paint_icon(painter, picture.center(), Icon::PencilRuler, 22.0, theme::ACCENT),
            None => paint_icon(painter, picture.center(), icon, 22.0, theme::HOVER),
        }
    }

    fn tip(&self, session: &EditorSession) -> String {
        let advice = match self.thumbnail {
            Some(Thumbnail::Failed(problem)) => return problem.clone(),
            _ if self.is_open => "This is the open scene.",
            _ if is_sky(session, self.path) => "Drag it into the viewport, or double-click it, to make it the sky.",
            _ if can_place(session, self.path) && is_scene(session, self.path) => {
                "Drag or click it to place instances of it. Double-click it to open it."
            }
            _ if can_place(session, self.path) => {
                "Drag it into the viewport, or click it and then click where copies should go."
            }
            _ => "Double-click it to open it.",
        };
        format!("{}\n{advice}", self.path.strip_prefix(self.root).unwrap_or(self.path).display())
    }
}
