//! Whatever a menu, a button or the palette can ask for: the session's commands, and the window's own.

use std::path::PathBuf;

use egui::Context;
use glam::Vec2;
use maquette_assets::Primitive;
use maquette_physics::FitShape;
use maquette_scene::components::Motion;
use maquette_session::{Command, EditorSession, Kind};

use super::files::{Departure, Purpose};
use super::layout::{Layout, Tab};
use super::preferences::PreferencesDialog;
use super::{Dialog, Settings, Shell, play};
use crate::widgets::Icon;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Run(Command),
    /// On what is at a window position, or else where the camera looks.
    Create(Kind, Option<Vec2>),
    /// Onto what is at a window position.
    PasteAt(Vec2),
    /// Colliders for the selection; with no motion, ones that join the body above them.
    Fit(FitShape, Option<Motion>),
    OpenRecent(PathBuf),
    OpenDemo,
    ChooseAssetFolder,
    Preferences,
    Shortcuts,
    ToggleHierarchy,
    ToggleInspector,
    ToggleTab(Tab),
    ResetLayout,
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Run(command)
    }
}

impl Action {
    pub fn window_layout() -> impl Iterator<Item = Self> {
        [Self::ToggleHierarchy, Self::ToggleInspector]
            .into_iter()
            .chain(Tab::ALL.map(Self::ToggleTab))
            .chain([Self::ResetLayout])
    }

    pub fn all(settings: &Settings) -> impl Iterator<Item = Self> {
        let commands = Command::ALL.iter().copied().filter(|&command| command != Command::Palette).map(Self::Run);
        commands
            .chain(Kind::all().map(|kind| Self::Create(kind, None)))
            .chain(play::fits())
            .chain([Self::OpenDemo, Self::ChooseAssetFolder, Self::Preferences, Self::Shortcuts])
            .chain(Self::window_layout())
            .chain(settings.recent.iter().map(|scene| Self::OpenRecent(scene.path.clone())))
    }

    /// Its name under its own menu.
    pub fn label(&self) -> String {
        match self {
            Self::Run(command) => command.label(),
            Self::Create(kind, _) => kind.label(),
            Self::PasteAt(_) => Command::Paste.label(),
            Self::Fit(shape, _) => play::shape_name(*shape),
            Self::OpenRecent(path) => return path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Self::OpenDemo => "Open Demo Level",
            Self::ChooseAssetFolder => "Choose Asset Folder…",
            Self::Preferences => "Preferences…",
            Self::Shortcuts => "Keyboard Shortcuts…",
            Self::ToggleHierarchy => "Hierarchy",
            Self::ToggleInspector => "Inspector",
            Self::ToggleTab(tab) => tab.face().1,
            Self::ResetLayout => "Reset Layout",
        }
        .to_owned()
    }

    /// Its name among all the others.
    pub fn full_label(&self) -> String {
        let label = self.label();
        match self {
            Self::Create(..) => format!("Add {label}"),
            Self::Fit(_, motion) => format!("Fit {} {label} Collider", play::motion_name(*motion)),
            Self::OpenRecent(_) => format!("Open Recent: {label}"),
            Self::ToggleHierarchy | Self::ToggleInspector | Self::ToggleTab(_) => format!("Show or Hide {label}"),
            _ => label,
        }
    }

    pub fn shortcut(&self, session: &EditorSession) -> Option<String> {
        let Self::Run(command) = self else { return None };
        session.keymap().chords(*command).first().map(ToString::to_string)
    }

    pub fn is_enabled(&self, session: &EditorSession) -> bool {
        match self {
            Self::Run(command) => session.can_run(*command),
            Self::Fit(..) => !session.selection().is_empty(),
            _ => true,
        }
    }

    pub fn is_on(&self, session: &EditorSession, layout: &Layout) -> Option<bool> {
        match self {
            Self::Run(command) => session.is_on(*command),
            Self::ToggleHierarchy => Some(layout.hierarchy.is_open),
            Self::ToggleInspector => Some(layout.inspector.is_open),
            Self::ToggleTab(tab) => Some(layout.shows(*tab)),
            _ => None,
        }
    }

    pub fn icon(&self) -> Option<Icon> {
        match self {
            Self::Run(command) => command_icon(*command),
            Self::Create(kind, _) => Some(kind_icon(*kind)),
            Self::PasteAt(_) => command_icon(Command::Paste),
            Self::ChooseAssetFolder => Some(Icon::FolderSearch),
            Self::Preferences => Some(Icon::Settings),
            Self::Shortcuts => Some(Icon::Keyboard),
            _ => None,
        }
    }
}

pub(crate) fn command_icon(command: Command) -> Option<Icon> {
    Some(match command {
        Command::New => Icon::FilePlus,
        Command::Open => Icon::FolderOpen,
        Command::Save => Icon::Save,
        Command::RevertToSaved => Icon::RotateCcw,
        Command::Import => Icon::Import,
        Command::Export => Icon::Share,
        Command::CompareWithCommit => Icon::GitCommitHorizontal,
        Command::CompareWithFile => Icon::FileDiff,
        Command::Undo => Icon::Undo2,
        Command::Redo => Icon::Redo2,
        Command::Cut => Icon::Scissors,
        Command::Copy => Icon::Copy,
        Command::Paste => Icon::ClipboardPaste,
        Command::Duplicate => Icon::CopyPlus,
        Command::Delete => Icon::Trash,
        Command::Rename => Icon::TextCursorInput,
        Command::Group => Icon::Group,
        Command::Ungroup => Icon::Ungroup,
        Command::DropToFloor => Icon::ArrowDownToLine,
        Command::ToggleHidden => Icon::EyeOff,
        Command::ToggleLocked => Icon::Lock,
        Command::Translate => Icon::Move,
        Command::Rotate => Icon::RotateCw,
        Command::Scale => Icon::Scaling,
        Command::ToggleSnap => Icon::Magnet,
        Command::Play => Icon::Play,
        Command::Pause => Icon::Pause,
        Command::Step => Icon::StepForward,
        Command::Stop => Icon::Square,
        Command::Frame => Icon::Focus,
        Command::FrameAll => Icon::Maximize,
        Command::ToggleIsolation => Icon::ScanEye,
        Command::ToggleXray => Icon::Blend,
        Command::ToggleGrid => Icon::Grid3x3,
        Command::ToggleIcons => Icon::Lightbulb,
        Command::LookThroughCamera => Icon::Video,
        Command::Palette => Icon::Search,
        _ => return None,
    })
}

pub(crate) fn kind_icon(kind: Kind) -> Icon {
    match kind {
        Kind::Mesh(Primitive::Cube) => Icon::Box,
        Kind::Mesh(Primitive::Plane) => Icon::Square,
        Kind::Mesh(Primitive::Cylinder) => Icon::Cylinder,
        Kind::Mesh(Primitive::Capsule) => Icon::Pill,
        Kind::Mesh(Primitive::Cone) => Icon::Cone,
        Kind::Mesh(Primitive::Torus) => Icon::Torus,
        Kind::Mesh(Primitive::Icosphere) => Icon::Hexagon,
        Kind::Mesh(_) => Icon::Circle,
        Kind::Camera => Icon::Video,
        Kind::DirectionalLight => Icon::Sun,
        Kind::PointLight => Icon::Lightbulb,
        Kind::SpotLight => Icon::LampCeiling,
        Kind::Player => Icon::PersonStanding,
        _ => Icon::Axis3d,
    }
}

impl Shell {
    pub(super) fn perform(&mut self, context: &Context, session: &mut EditorSession, action: Action) {
        let layout = &mut self.settings.layout;
        match action {
            Action::Run(command) => {
                let result = session.run(command);
                session.report(result);
            }
            Action::Create(kind, at) => {
                let spot = at.and_then(|at| session.spot_at(at));
                let result = session.create(kind, spot);
                session.report(result);
            }
            Action::PasteAt(at) => self.keyboard.request_paste(context, Some(at)),
            Action::Fit(shape, motion) => {
                let result = session.start_fitting_colliders(&session.selected(), shape, motion);
                session.report(result);
            }
            Action::OpenRecent(path) => self.leave(session, Departure::Open(path)),
            Action::OpenDemo => self.leave(session, Departure::Demo),
            Action::ChooseAssetFolder => self.choose_file(session, Purpose::AssetFolder),
            Action::Preferences => self.dialog = Some(Dialog::Preferences(PreferencesDialog::default())),
            Action::Shortcuts => self.dialog = Some(Dialog::Preferences(PreferencesDialog::at_keys())),
            Action::ToggleHierarchy => layout.hierarchy.is_open ^= true,
            Action::ToggleInspector => layout.inspector.is_open ^= true,
            Action::ToggleTab(tab) => (layout.dock.is_open, layout.tab) = (!layout.shows(tab), tab),
            Action::ResetLayout => *layout = Layout::default(),
        }
        context.request_repaint();
    }
}
