//! Menus and buttons that are made from the registry of commands. The shell and the panels both use them.

use std::sync::Arc;

use egui::{Atom, AtomExt, Button, Response, RichText, Ui, vec2};
use maquette_session::EditorSession;
use maquette_session::commands::{CommandEntry, Commands, Site};

use crate::theme;
use crate::widgets::{Icon, fitted, icon_named, icon_toggle, paint_icon};

/// What a menu holds.
pub(crate) enum MenuItem {
    Command(Arc<CommandEntry>),
    /// By its title.
    Submenu(String),
}

/// The items of the menu at `path`, in order, each with the number of its group.
pub(crate) fn contents(commands: &Commands, path: &str) -> Vec<(u8, MenuItem)> {
    let mut items = Vec::new();
    for entry in commands.commands() {
        for place in &entry.menus {
            let Some(rest) = place.path.strip_prefix(path) else { continue };
            if rest.is_empty() {
                items.push((place.group, MenuItem::Command(entry.clone())));
            } else if let Some(below) = rest.strip_prefix('/') {
                let title = below.split('/').next().unwrap_or(below);
                items.push((place.group, MenuItem::Submenu(title.to_owned())));
            }
        }
    }
    items.sort_by_key(|(group, _)| *group);

    // A submenu has been listed once for each of its items, and stands where the first does.
    let mut titles = Vec::new();
    items.retain(|(_, item)| match item {
        MenuItem::Submenu(title) if titles.contains(title) => false,
        MenuItem::Submenu(title) => {
            titles.push(title.clone());
            true
        }
        MenuItem::Command(_) => true,
    });
    items
}

/// Shows the items of the menu at `path`, and runs the one that is chosen.
pub(crate) fn items(ui: &mut Ui, session: &mut EditorSession, path: &str, site: Site) {
    let contents = contents(session.commands(), path);
    Menu { site, is_on_in_window: &|_| None }.show(ui, session, path, &contents);
}

/// How the items of a menu are shown and run.
pub(crate) struct Menu<'a> {
    pub site: Site,
    /// The state of a switch that only the window knows, such as whether a panel shows.
    pub is_on_in_window: &'a dyn Fn(&CommandEntry) -> Option<bool>,
}

impl Menu<'_> {
    /// Shows some or all of the [`contents`] of the menu at `path`, with a line between groups.
    pub fn show(&self, ui: &mut Ui, session: &mut EditorSession, path: &str, items: &[(u8, MenuItem)]) {
        for (index, group) in items.chunk_by(|a, b| a.0 == b.0).enumerate() {
            if index > 0 {
                ui.separator();
            }
            for (_, item) in group {
                match item {
                    MenuItem::Command(entry) => self.command(ui, session, entry),
                    MenuItem::Submenu(title) => self.submenu(ui, session, title, &format!("{path}/{title}")),
                }
            }
        }
    }

    fn command(&self, ui: &mut Ui, session: &mut EditorSession, entry: &CommandEntry) {
        // A switch has a tick, or nothing, in place of its icon.
        let icon = match entry.is_on(session).or_else(|| (self.is_on_in_window)(entry)) {
            Some(is_on) => is_on.then_some(Icon::Check),
            None => icon_of(entry),
        };
        let label = entry.menu_label.as_deref().unwrap_or(entry.title());
        let shortcut = shortcut(session, &entry.name).unwrap_or_default();
        let shown = ui.add_enabled_ui(entry.is_enabled(session), |ui| row(ui, icon, label, &shortcut, false));
        if shown.inner.clicked() {
            run_from(ui, session, &entry.name, self.site);
            ui.close();
        }
    }

    fn submenu(&self, ui: &mut Ui, session: &mut EditorSession, title: &str, path: &str) {
        let items = contents(session.commands(), path);
        let has_use = items.iter().any(|(_, item)| match item {
            MenuItem::Command(entry) => entry.is_enabled(session),
            MenuItem::Submenu(_) => true,
        });
        ui.add_enabled_ui(has_use, |ui| submenu(ui, title, |ui| self.show(ui, session, path, &items)));
    }
}

/// Runs a command that the user has clicked, and reports its failure.
pub(crate) fn run(ui: &Ui, session: &mut EditorSession, name: &str) {
    run_from(ui, session, name, Site::Anywhere);
}

fn run_from(ui: &Ui, session: &mut EditorSession, name: &str, site: Site) {
    let result = session.run_from(name, site);
    session.report(result);
    // What has been laid out already shows the state before the command.
    ui.ctx().request_repaint();
}

/// A command as a button that shows only its icon, and is lit while the command is on.
pub(crate) fn button(ui: &mut Ui, session: &mut EditorSession, entry: &CommandEntry) {
    let icon = icon_of(entry).unwrap_or(Icon::Puzzle);
    let is_on = entry.is_on(session) == Some(true);
    let tooltip = tooltip(session, entry);
    let shown = ui.add_enabled_ui(entry.is_enabled(session), |ui| icon_toggle(ui, icon, &tooltip, is_on));
    if shown.inner.clicked() {
        run(ui, session, &entry.name);
    }
}

pub(crate) fn icon_of(entry: &CommandEntry) -> Option<Icon> {
    entry.icon.as_deref().map(icon_named)
}

/// The first of a command's keys.
pub(crate) fn shortcut(session: &EditorSession, name: &str) -> Option<String> {
    session.keys_of(name).first().map(ToString::to_string)
}

/// A command's label with its key, as in "Undo (Ctrl+Z)".
pub(crate) fn tooltip(session: &EditorSession, entry: &CommandEntry) -> String {
    let label = entry.title().trim_end_matches('…');
    match shortcut(session, &entry.name) {
        Some(chord) => format!("{label} ({chord})"),
        None => label.to_owned(),
    }
}

/// One row of a menu or of the palette. Icons have a column of their own, so that labels line up.
pub(crate) fn row(ui: &mut Ui, icon: Option<Icon>, label: &str, shortcut: &str, is_chosen: bool) -> Response {
    let shortcut = (spacer(14.0), RichText::new(shortcut).color(theme::TEXT_WEAK));
    let button = Button::selectable(is_chosen, (spacer(16.0), label)).right_text(shortcut);
    let response = ui.add(button).accessible_name(label);
    if let Some(icon) = icon {
        let color = if icon.unicode() == Icon::Check.unicode() { theme::ACCENT } else { theme::TEXT_WEAK };
        let center = response.rect.left_center() + vec2(ui.spacing().button_padding.x + 8.0, 0.0);
        paint_icon(ui.painter(), center, icon, 12.5, color);
    }
    response
}

/// A submenu whose label lines up with those of [`row`].
pub(crate) fn submenu(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui)) {
    ui.menu_button((spacer(16.0), label), fitted(add));
}

fn spacer(width: f32) -> Atom<'static> {
    Atom::default().atom_size(vec2(width, 0.0))
}
