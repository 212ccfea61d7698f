//! The context menu of a tile or a folder. To add to it, add a line to [`ENTRIES`].

use std::path::{Path, PathBuf};

use egui::Ui;
use maquette_interchange::Abilities;
use maquette_session::{EditorSession, Severity};

use super::tiles::{can_place, is_sky};
use crate::menus;
use crate::shell::file_names::name_of;
use crate::widgets::Icon;

/// What the panel asks of the window, since it needs a dialog.
pub(crate) enum AssetWish {
    Open(PathBuf),
    Rename(PathBuf),
    Move(PathBuf),
    NewFolderIn(PathBuf),
    FindUses(PathBuf),
    /// List the project again, in place of a folder that the user chose.
    ShowProject,
}

/// What the menu was opened on.
pub(super) struct MenuSubject<'a> {
    pub path: &'a Path,
    pub is_folder: bool,
    /// It is the top folder of the panel.
    pub is_root: bool,
    /// The user chose that folder.
    pub is_root_chosen: bool,
    /// It is a piece of the editor's own starter kit, shown beside the folder.
    pub is_built_in: bool,
}

struct MenuEntry {
    /// A line is drawn between groups.
    group: u8,
    label: &'static str,
    icon: Icon,
    applies: fn(&MenuSubject, &EditorSession) -> bool,
    run: fn(&MenuSubject, &mut EditorSession) -> Option<AssetWish>,
}

const ENTRIES: &[MenuEntry] = &[
    MenuEntry {
        group: 0,
        label: "Open",
        icon: Icon::FolderOpen,
        applies: |subject, session| !subject.is_folder && session.formats().supports(subject.path, Abilities::OPEN),
        run: |subject, _| Some(AssetWish::Open(subject.path.to_owned())),
    },
    MenuEntry {
        group: 0,
        label: "Use as Sky",
        icon: Icon::CloudSun,
        applies: |subject, session| !subject.is_folder && is_sky(session, subject.path),
        run: |subject, session| {
            use_as_sky(session, subject.path);
            None
        },
    },
    MenuEntry {
        group: 0,
        label: "Replace Selection",
        icon: Icon::Replace,
        applies: |subject, session| {
            !subject.is_folder && !session.selection().is_empty() && can_place(session, subject.path)
        },
        run: replace_selection,
    },
    MenuEntry {
        group: 0,
        label: "Show the Whole Project",
        icon: Icon::FolderRoot,
        applies: |subject, session| subject.is_root && subject.is_root_chosen && session.origin().is_some(),
        run: |_, _| Some(AssetWish::ShowProject),
    },
    MenuEntry {
        group: 1,
        label: "Select Uses",
        icon: Icon::MousePointerClick,
        applies: |subject, _| !subject.is_root,
        run: select_uses,
    },
    MenuEntry {
        group: 1,
        label: "Find Uses…",
        icon: Icon::Search,
        applies: |subject, _| !subject.is_root,
        run: |subject, _| Some(AssetWish::FindUses(subject.path.to_owned())),
    },
    MenuEntry {
        group: 2,
        label: "Rename…",
        icon: Icon::Pencil,
        applies: |subject, _| !subject.is_root && !subject.is_built_in,
        run: |subject, _| Some(AssetWish::Rename(subject.path.to_owned())),
    },
    MenuEntry {
        group: 2,
        label: "Move To…",
        icon: Icon::FolderInput,
        applies: |subject, _| !subject.is_root && !subject.is_built_in,
        run: |subject, _| Some(AssetWish::Move(subject.path.to_owned())),
    },
    MenuEntry {
        group: 2,
        label: "New Folder…",
        icon: Icon::FolderPlus,
        applies: |subject, _| !subject.is_built_in,
        run: new_folder,
    },
];

/// Shows the entries that apply, and runs the one that is chosen.
pub(super) fn show(ui: &mut Ui, session: &mut EditorSession, subject: &MenuSubject) -> Option<AssetWish> {
    let entries = Vec::from_iter(ENTRIES.iter().filter(|entry| (entry.applies)(subject, session)));
    let mut wish = None;
    for (index, group) in entries.chunk_by(|a, b| a.group == b.group).enumerate() {
        if index > 0 {
            ui.separator();
        }
        for entry in group {
            if menus::row(ui, Some(entry.icon), entry.label, "", false).clicked() {
                wish = (entry.run)(subject, session);
                ui.close();
                ui.ctx().request_repaint();
            }
        }
    }
    wish
}

pub(crate) fn use_as_sky(session: &mut EditorSession, path: &Path) {
    let started = session.import_sky(path, None);
    session.report(started);
}

fn replace_selection(subject: &MenuSubject, session: &mut EditorSession) -> Option<AssetWish> {
    session.start_replacing(session.selected(), subject.path);
    None
}

fn select_uses(subject: &MenuSubject, session: &mut EditorSession) -> Option<AssetWish> {
    if session.select_uses(subject.path) == 0 {
        session.notify(Severity::Info, format_args!("Nothing in this scene uses {}", name_of(subject.path)));
    }
    None
}

/// In a folder, or beside a file.
fn new_folder(subject: &MenuSubject, _: &mut EditorSession) -> Option<AssetWish> {
    let parent = if subject.is_folder { subject.path } else { subject.path.parent()? };
    Some(AssetWish::NewFolderIn(parent.to_owned()))
}
