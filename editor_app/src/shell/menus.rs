//! The menu bar, and the items that other menus are made of.

use egui::{Align2, Atom, AtomExt, Button, MenuBar, RichText, Ui, vec2};
use glam::Vec2;
use maquette_session::Command::{self, *};
use maquette_session::{EditorSession, Kind};

use super::Settings;
use super::action::Action;
use super::layout::Layout;
use crate::theme;
use crate::widgets::{Icon, fitted, glyph, paint_icon};

const RECENT_SHOWN: usize = 10;

/// Adds items to a menu, and collects those that are clicked.
pub(super) struct Menu<'a> {
    pub session: &'a EditorSession,
    pub layout: &'a Layout,
    pub actions: &'a mut Vec<Action>,
}

impl Menu<'_> {
    pub fn item(&mut self, ui: &mut Ui, action: impl Into<Action>) {
        let action = action.into();
        let icon = action.is_on(self.session, self.layout).map_or(action.icon(), |is_on| is_on.then_some(Icon::Check));
        let shortcut = action.shortcut(self.session).unwrap_or_default();
        let response = ui
            .add_enabled_ui(action.is_enabled(self.session), |ui| row(ui, icon, &action.label(), &shortcut, false))
            .inner;
        let response = match &action {
            Action::OpenRecent(path) => response.on_hover_text(path.display().to_string()),
            _ => response,
        };
        if response.clicked() {
            self.actions.push(action);
            ui.close();
        }
    }

    /// Groups of commands, with a line between groups.
    pub fn groups(&mut self, ui: &mut Ui, groups: &[&[Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|&command| self.item(ui, command));
        }
    }

    pub fn kinds(&mut self, ui: &mut Ui, at: Option<Vec2>) {
        for kind in Kind::all() {
            if kind == Kind::Camera {
                ui.separator();
            }
            self.item(ui, Action::Create(kind, at));
        }
    }
}

/// One row of a menu or of the palette. Icons have a column of their own, so that labels line up.
pub(crate) fn row(ui: &mut Ui, icon: Option<Icon>, label: &str, shortcut: &str, is_chosen: bool) -> egui::Response {
    let shortcut = (spacer(14.0), RichText::new(shortcut).color(theme::TEXT_WEAK));
    let button = Button::selectable(is_chosen, (spacer(16.0), label)).right_text(shortcut);
    let response = ui.add(button).accessible_name(label);
    if let Some(icon) = icon {
        let color = if icon.unicode() == Icon::Check.unicode() { theme::ACCENT } else { theme::TEXT_WEAK };
        paint_icon(
            ui.painter(),
            response.rect.left_center() + vec2(ui.spacing().button_padding.x + 8.0, 0.0),
            icon,
            12.5,
            color,
        );
    }
    response
}

/// A submenu whose label lines up with those of [`row`].
pub(crate) fn submenu(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui)) {
    ui.menu_button((spacer(16.0), label), fitted(add));
}

fn top_menu(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui)) {
    ui.menu_button(label, fitted(add));
}

pub(super) fn bar(
    ui: &mut Ui,
    session: &EditorSession,
    settings: &Settings,
    scene_name: &str,
    actions: &mut Vec<Action>,
) {
    let mut menu = Menu { session, layout: &settings.layout, actions };
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(5.0);
        ui.label(glyph(Icon::Boxes).size(15.0).color(theme::ACCENT));
        ui.add_space(8.0);
        top_menu(ui, "File", |ui| {
            menu.groups(ui, &[&[New, Open]]);
            ui.add_enabled_ui(!settings.recent.is_empty(), |ui| {
                submenu(ui, "Open Recent", |ui| {
                    settings
                        .recent
                        .iter()
                        .take(RECENT_SHOWN)
                        .for_each(|scene| menu.item(ui, Action::OpenRecent(scene.path.clone())));
                });
            });
            menu.item(ui, Action::OpenDemo);
            menu.groups(ui, &[&[], &[Save, SaveAs, RevertToSaved], &[Import, Export]]);
            menu.item(ui, Action::ChooseAssetFolder);
            submenu(ui, "Compare", |ui| {
                menu.groups(
                    ui,
                    &[&[CompareWithCommit, CompareWithFile, StopComparing], &[NextConflict, PreviousConflict]],
                );
                menu.groups(ui, &[&[], &[KeepOurs, TakeTheirs], &[KeepAllOurs, TakeAllTheirs]]);
            });
            menu.groups(ui, &[&[], &[Quit]]);
        });
        top_menu(ui, "Edit", |ui| {
            menu.groups(ui, &[&[Undo, Redo], &[Cut, Copy, Paste, Duplicate], &[Rename, Delete, DeleteKeepingChildren]]);
            menu.groups(ui, &[&[], &[Group, Ungroup, DropToFloor], &[ToggleHidden, ShowAll, ToggleLocked], &[]]);
            menu.item(ui, Action::Preferences);
        });
        top_menu(ui, "Add", |ui| {
            menu.kinds(ui, None);
            menu.groups(ui, &[&[], &[Import]]);
        });
        top_menu(ui, "Select", |ui| {
            menu.groups(
                ui,
                &[&[SelectAll, SelectNone, SelectInverse], &[SelectParent, SelectChildren, SelectSameMesh, SelectGrid]],
            );
            menu.groups(ui, &[&[], &[SelectionBack, SelectionForward]]);
        });
        top_menu(ui, "View", |ui| {
            menu.groups(ui, &[&[Frame, FrameAll, ToggleIsolation], &[ToggleOrthographic]]);
            submenu(ui, "View From", |ui| {
                menu.groups(ui, &[&[ViewFront, ViewBack, ViewRight, ViewLeft, ViewTop, ViewBottom]])
            });
            menu.groups(
                ui,
                &[&[LookThroughCamera, AlignCameraToView], &[ToggleGrid, ToggleIcons, ToggleGizmo, ToggleXray]],
            );
        });
        top_menu(ui, "Play", |ui| menu.play(ui));
        top_menu(ui, "Window", |ui| {
            Action::window_layout().for_each(|action| menu.item(ui, action));
            menu.groups(ui, &[&[], &[Palette]]);
            menu.item(ui, Action::Shortcuts);
        });

        let (middle, title) =
            (ui.max_rect().center(), format!("{scene_name}{}", if session.is_dirty() { "  •" } else { "" }));
        let galley = ui.painter().layout_no_wrap(title, theme::body(), theme::TEXT_WEAK);
        let place = Align2::CENTER_CENTER.anchor_size(middle, galley.size());
        if place.left() > ui.cursor().left() + 12.0 {
            ui.painter().galley(place.min, galley, theme::TEXT_WEAK);
        }
    });
}

fn spacer(width: f32) -> Atom<'static> {
    Atom::default().atom_size(vec2(width, 0.0))
}
