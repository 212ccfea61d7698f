//! The state that the window's own commands act on: the settings, the dock, and the dialog that is open.

use std::path::{Path, PathBuf};

use maquette_scene::Epoch;
use maquette_session::{Command, EditorSession, Severity};

use super::assets::AssetPanel;
use super::dock::Dock;
use super::export_choices::ExportChoices;
use super::file_dialog::{FileDialog, SystemDialogs};
use super::keeping::KeepDialog;
use super::name_dialog::NameDialog;
use super::notices::Notices;
use super::palette::Palette;
use super::preferences::{Machine, PreferencesDialog};
use super::project_dialogs::{GameTypesDialog, RelinkDialog, UsesDialog};
use super::settings::{Folders, UserSettings};
use crate::panels::{ImageWanted, Panel};

pub(super) enum Dialog {
    Palette(Palette),
    Preferences(PreferencesDialog),
    File(Prompt),
    Name(NameDialog),
    Uses(Box<UsesDialog>),
    Relink(Box<RelinkDialog>),
    Keep(KeepDialog),
    GameTypes(GameTypesDialog),
    Delete { command: Command, entities: usize },
}

/// A question about files.
pub(super) enum Prompt {
    Choose(FilePurpose, Box<FileDialog>),
    Unsaved(Departure),
    ChangedOnDisk(PathBuf),
    /// Whether to export over this model, which the scene uses.
    ExportOverModel(PathBuf),
    Recover,
    /// Whether to open this scene file or to place it.
    Dropped(PathBuf),
}

/// Whatever would replace the scene.
#[derive(Clone, Debug)]
pub(super) enum Departure {
    New,
    Demo,
    Open(PathBuf),
    Quit,
    /// Out of the prefabs that are being edited, until this many are left open.
    Outwards(usize),
}

/// What a file is being chosen for.
#[derive(Clone)]
pub(super) enum FilePurpose {
    Open,
    SaveAs,
    Import,
    MakePrefab,
    Replace,
    Export,
    AssetFolder,
    ProjectRoot,
    GameTypes,
    /// Of this file or folder.
    Destination(PathBuf),
    Compare,
    Image(ImageWanted),
}

/// How far the work on the scene's file has come.
#[derive(Default)]
pub(super) struct FileProgress {
    pub after_saving: Option<Departure>,
    /// While a scene is on its way, the epoch of the one that it will replace, and whether the new one is the demo.
    pub awaited: Option<(Epoch, bool)>,
    pub is_demo: bool,
    /// The file that the recent list was last told about.
    pub listed: Option<PathBuf>,
    pub last_folder: Option<PathBuf>,
    pub last_import_folder: Option<PathBuf>,
    pub last_prefab_folder: Option<PathBuf>,
    pub export: ExportChoices,
}

impl FileProgress {
    pub fn name(&self, session: &EditorSession) -> String {
        let name = session.origin().and_then(Path::file_name);
        name.map_or(self.untitled().into(), |name| name.to_string_lossy()).into_owned()
    }

    /// What a level with no file is called.
    pub fn untitled(&self) -> &'static str {
        if self.is_demo { "Demo level" } else { "Untitled" }
    }
}

pub(super) struct Workbench {
    pub settings: UserSettings,
    pub folders: Folders,
    pub dock: Dock,
    pub files: FileProgress,
    pub dialog: Option<Dialog>,
    pub has_quit: bool,
    pub machine: Machine,
}

impl Workbench {
    pub fn new(folders: Folders, added_panels: Vec<Box<dyn Panel>>) -> Self {
        let dock = Dock::new(&folders, added_panels);
        let (settings, problem) = UserSettings::load(&folders, |tab| dock.has(tab));
        let mut workbench = Self {
            settings,
            folders,
            dock,
            files: FileProgress::default(),
            dialog: None,
            has_quit: false,
            machine: Machine::default(),
        };
        if let Some(problem) = problem {
            workbench.notices().push(Severity::Warning, problem);
        }
        workbench
    }

    /// The system's file dialogs, unless there are none or the user prefers ours.
    pub fn system_dialogs(&self) -> Option<&SystemDialogs> {
        self.machine.dialogs.as_ref().filter(|_| self.settings.system_dialogs)
    }

    pub fn assets(&mut self) -> &mut AssetPanel {
        self.dock.get_mut()
    }

    pub fn notices(&mut self) -> &mut Notices {
        self.dock.get_mut()
    }
}
