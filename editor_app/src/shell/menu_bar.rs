//! The menu bar. Its menus are those that the commands name, and it adds only the list of recent files.

use std::path::PathBuf;

use egui::{Align2, MenuBar, Ui};
use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Commands, Site};

use super::commands::WindowCommand;
use super::settings::UserSettings;
use crate::menus::{self, Menu};
use crate::theme;
use crate::widgets::{Icon, fitted, glyph};

/// A game's own menus follow these.
const FIRST_MENUS: [&str; 9] = ["File", "Edit", "Add", "Brush", "Prefab", "Layout", "Select", "View", "Play"];
const LAST_MENU: &str = "Window";
const RECENT_SHOWN: usize = 10;

/// Returns the recent file that the user has chosen to open.
pub(super) fn show(
    ui: &mut Ui,
    session: &mut EditorSession,
    settings: &UserSettings,
    scene_name: &str,
) -> Option<PathBuf> {
    let is_on = |entry: &CommandEntry| Some(entry.host_part::<WindowCommand>()?.is_on.as_ref()?(&settings.layout));
    let menu = Menu { site: Site::Anywhere, is_on_in_window: &is_on };
    let mut to_open = None;
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(5.0);
        ui.label(glyph(Icon::Boxes).size(15.0).color(theme::ACCENT));
        ui.add_space(8.0);
        for title in titles(session.commands()) {
            let show_items = |ui: &mut Ui| {
                let items = menus::contents(session.commands(), &title);
                if title != "File" {
                    return menu.show(ui, session, &title, &items);
                }
                // The recent files end the first group.
                let (opening, rest) = items.split_at(items.partition_point(|(group, _)| *group == 0));
                menu.show(ui, session, &title, opening);
                to_open = recent_files(ui, settings);
                ui.separator();
                menu.show(ui, session, &title, rest);
            };
            ui.menu_button(&title, fitted(show_items));
        }
        paint_title(ui, scene_name, session.is_dirty());
    });
    to_open
}

fn titles(commands: &Commands) -> Vec<String> {
    let mut titles = Vec::from(FIRST_MENUS);
    for place in commands.commands().flat_map(|entry| &entry.menus) {
        let title = place.path.split('/').next().unwrap_or_default();
        let is_in_bar = !title.starts_with('@');
        if is_in_bar && title != LAST_MENU && !titles.contains(&title) {
            titles.push(title);
        }
    }
    titles.push(LAST_MENU);
    titles.into_iter().map(str::to_owned).collect()
}

fn recent_files(ui: &mut Ui, settings: &UserSettings) -> Option<PathBuf> {
    let mut chosen = None;
    ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
        menus::submenu(ui, "Open Recent", |ui| {
            for scene in settings.recent.iter().take(RECENT_SHOWN) {
                let row = menus::row(ui, None, &scene.file_name(), "", false);
                if row.on_hover_text(scene.path.display().to_string()).clicked() {
                    chosen = Some(scene.path.clone());
                    ui.close();
                }
            }
        });
    });
    chosen
}

/// In the middle of the bar, unless the menus reach that far.
fn paint_title(ui: &Ui, scene_name: &str, is_dirty: bool) {
    let title = format!("{scene_name}{}", if is_dirty { "  •" } else { "" });
    let galley = ui.painter().layout_no_wrap(title, theme::body(), theme::TEXT_WEAK);
    let place = Align2::CENTER_CENTER.anchor_size(ui.max_rect().center(), galley.size());
    if place.left() > ui.cursor().left() + 12.0 {
        ui.painter().galley(place.min, galley, theme::TEXT_WEAK);
    }
}
