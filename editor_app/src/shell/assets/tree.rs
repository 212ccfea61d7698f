//! The folders beside the tiles. A click picks one, and whatever is dragged onto one moves there.
//! Where none of them holds the starter kit, a last row stands for the editor's own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, Id, Rect, Response, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use maquette_project::Listing;
use maquette_session::EditorSession;

use super::library::Library;
use crate::panels::paint_text;
use crate::shell::file_names::name_of;
use crate::theme::{self, ROW_HEIGHT};
use crate::widgets::{Icon, paint_icon};

const INDENT: f32 = 12.0;
const KIT_LABEL: &str = "Starter kit";

struct FolderRow {
    path: PathBuf,
    depth: usize,
    has_folders: bool,
    /// Whether any scene or model lies below it.
    has_files: bool,
}

#[derive(Default)]
pub(super) struct FolderTree {
    expanded: HashSet<PathBuf>,
    rows: Vec<FolderRow>,
    /// What the rows were made from; none once they are out of date.
    source: Option<Arc<Listing>>,
    lacks_kit: bool,
}

/// The rows that are in view.
#[derive(Default)]
pub(super) struct ShownRows {
    pub folders: Vec<(PathBuf, Response)>,
    pub is_kit_clicked: bool,
}

impl FolderTree {
    /// Opens a folder and those above it.
    pub fn reveal(&mut self, folder: &Path) {
        self.expanded.extend(folder.ancestors().map(Path::to_owned));
        self.source = None;
    }

    /// Whether there is a row for the editor's own starter kit.
    pub fn offers_kit(&self) -> bool {
        self.lacks_kit
    }

    pub fn show(&mut self, ui: &mut Ui, library: &Library, is_kit_picked: bool, dragged: Option<&Path>) -> ShownRows {
        let mut shown = ShownRows::default();
        // A shell has no folder until it is started.
        if library.root().as_os_str().is_empty() {
            return shown;
        }
        if let Some(listing) = library.listing()
            && self.source.as_ref().is_none_or(|source| !Arc::ptr_eq(source, listing))
        {
            self.make_rows(library.root(), listing);
        }
        let mut toggled = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("folders").auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows.len() + usize::from(self.lacks_kit), |ui, range| {
            for index in range {
                let Some(row) = self.rows.get(index) else {
                    let kit = FolderRow { path: KIT_LABEL.into(), depth: 0, has_folders: false, has_files: true };
                    shown.is_kit_clicked = show_row(ui, &kit, is_kit_picked, false).0.clicked();
                    continue;
                };
                let is_picked = row.path == library.folder() && !library.is_searching() && !is_kit_picked;
                let is_open = self.expanded.contains(&row.path);
                let (response, wants_toggle) = show_row(ui, row, is_picked, is_open);
                if response.contains_pointer() && dragged.is_some_and(|dragged| can_move_into(dragged, &row.path)) {
                    ui.painter().rect_stroke(response.rect, theme::RADIUS, (1.5, theme::ACCENT), StrokeKind::Inside);
                }
                if wants_toggle {
                    toggled = Some(row.path.clone());
                }
                shown.folders.push((row.path.clone(), response));
            }
        });
        if let Some(folder) = toggled {
            if !self.expanded.remove(&folder) {
                self.expanded.insert(folder);
            }
            self.source = None;
            ui.ctx().request_repaint();
        }
        shown
    }

    fn make_rows(&mut self, root: &Path, listing: &Arc<Listing>) {
        let mut with_files = HashSet::new();
        for file in &listing.files {
            for folder in file.ancestors().skip(1) {
                if !with_files.insert(folder) {
                    break;
                }
            }
        }
        let is_kit = |folder: &Path| folder.ends_with(EditorSession::STARTER_KIT_FOLDER);
        self.lacks_kit = !is_kit(root) && !listing.folders.iter().any(|folder| is_kit(folder));
        self.rows = vec![FolderRow { path: root.to_owned(), depth: 0, has_folders: false, has_files: true }];
        for (index, folder) in listing.folders.iter().enumerate() {
            let above = Vec::from_iter(folder.ancestors().skip(1).take_while(|&above| above != root));
            if above.iter().all(|&above| self.expanded.contains(above)) {
                self.rows.push(FolderRow {
                    path: folder.clone(),
                    depth: above.len() + 1,
                    has_folders: listing.folders.get(index + 1).is_some_and(|next| next.starts_with(folder)),
                    has_files: with_files.contains(folder.as_path()),
                });
            }
        }
        self.source = Some(Arc::clone(listing));
    }
}

/// Whether that would be a move at all.
pub(super) fn can_move_into(path: &Path, folder: &Path) -> bool {
    path.parent() != Some(folder) && !folder.starts_with(path)
}

/// Also returns whether the user wants the folder opened or closed.
fn show_row(ui: &mut Ui, row: &FolderRow, is_picked: bool, is_open: bool) -> (Response, bool) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    let name = name_of(&row.path);
    let response = ui.interact(rect, Id::unique(("asset folder", &row.path)), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_picked, &name));
    if is_picked || response.hovered() {
        ui.painter().rect_filled(rect, theme::RADIUS, if is_picked { theme::SELECTED } else { theme::RAISED });
    }
    let icon_at = rect.left_center() + vec2(11.0 + INDENT * row.depth as f32, 0.0);
    let color = if row.has_files || is_picked { theme::TEXT } else { theme::TEXT_WEAK };
    paint_icon(ui.painter(), icon_at, if is_picked { Icon::FolderOpen } else { Icon::Folder }, 13.0, color);
    let is_cut = paint_text(ui, rect.with_min_x(icon_at.x + 11.0), Align2::LEFT_CENTER, &name, color);

    let mut wants_toggle = false;
    if row.has_folders {
        let arrow = Rect::from_center_size(icon_at - vec2(15.0, 0.0), vec2(16.0, ROW_HEIGHT));
        let toggle = ui.interact(arrow, response.id.with("arrow"), Sense::CLICK);
        toggle.widget_info(|| WidgetInfo::selected(Role::DisclosureTriangle, true, is_open, format!("Expand {name}")));
        let icon = if is_open { Icon::ChevronDown } else { Icon::ChevronRight };
        paint_icon(ui.painter(), arrow.center(), icon, 11.0, theme::TEXT_WEAK);
        wants_toggle = toggle.clicked() || response.double_clicked();
    }
    (if is_cut { response.on_hover_text(name) } else { response }, wants_toggle)
}
