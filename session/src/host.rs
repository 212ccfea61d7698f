//! What a session says to its host, and what the host sets for it.

use std::fmt::Display;
use std::path::PathBuf;

use maquette_cache::Cache;
use maquette_interchange::{FileFormat, Formats};
use maquette_scene::{Uuid, Warning, WarningKind};
use maquette_snapshot::Shading;
use serde::{Deserialize, Serialize};

use crate::{Command, EditorSession};

/// Something that the user should be told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// How much it matters.
    pub severity: Severity,
    /// One or two sentences.
    pub text: String,
    /// What sort of thing happened, if it came from a [`Warning`].
    pub kind: Option<WarningKind>,
    /// The entity that it is about, which a click on it should go to.
    pub entity: Option<Uuid>,
    /// The file that it is about.
    pub file: Option<PathBuf>,
}

impl Notice {
    /// A notice that is about no entity and no file.
    pub fn new(severity: Severity, text: impl Display) -> Self {
        Self { severity, text: text.to_string(), kind: None, entity: None, file: None }
    }

    /// Its text, entity and file as a warning, whatever its severity.
    #[doc(hidden)]
    pub fn into_warning(self) -> Warning {
        let mut warning = Warning::new(self.kind.unwrap_or(WarningKind::Other), self.text).about(self.entity);
        warning.file = self.file;
        warning
    }
}

impl From<Warning> for Notice {
    fn from(Warning { kind, entity, file, text, .. }: Warning) -> Self {
        Self { severity: Severity::Warning, text, kind: Some(kind), entity, file }
    }
}

/// How much a [`Notice`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something went well.
    Info,
    /// It was done, but not quite as asked.
    Warning,
    /// It was not done.
    Error,
}

/// Something that only the host can do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// A command that needs a dialog, a text field, the clipboard's contents or the window.
    Host(Command),
    /// Ask before deleting; if the user agrees, call [`EditorSession::run_confirmed`].
    #[non_exhaustive]
    Confirm {
        /// What to run.
        command: Command,
        /// How many entities would go.
        entities: usize,
    },
    /// Someone else has changed this file; if the user agrees, call [`EditorSession::overwrite`].
    ConfirmOverwrite(PathBuf),
    /// Put this text on the clipboard.
    Copy(String),
    /// Paste the clipboard's contents onto what is at this window position.
    PasteAt(glam::Vec2),
    /// Carry out the command of this name, which was [left to the host](crate::commands::CommandEntry::for_host).
    HostNamed(String),
}

// A window position is never NaN.
impl Eq for Request {}

/// When deleting asks first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConfirmDelete {
    /// Never.
    Never,
    /// When it would take children that are neither selected nor part of a selected group, or several entities of
    /// which the hierarchy's filter hides some.
    #[default]
    WithChildren,
    /// Every time.
    Always,
}

/// The user's settings. They are no part of a scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Preferences {
    /// Draw and pick the icons of entities that have no mesh.
    pub icons: bool,
    /// Draw the grid in the main view, and pick its marker. Each other view has its own [look](crate::ViewLook).
    pub grid: bool,
    /// Draw the gizmo, and let it be grabbed.
    pub gizmo: bool,
    /// Outlines, wireframes and the marquee reach through whatever is in front.
    pub xray: bool,
    /// Draw the wireframes of all colliders, and not only the selection's.
    pub colliders: bool,
    /// A click casts a ray against the colliders, in place of looking at what is drawn.
    pub select_by_collider: bool,
    /// Turn each model that is placed on a floor by a random angle.
    pub random_yaw: bool,
    /// How many logical pixels a click may be off a thin thing; 0 is exact.
    pub pick_tolerance: f32,
    /// How the picture is made. The mode is the main view's, and all views share the rest.
    pub shading: Shading,
    /// When deleting asks first.
    pub confirm_delete: ConfirmDelete,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            icons: true,
            grid: true,
            gizmo: true,
            xray: false,
            colliders: false,
            select_by_collider: false,
            random_yaw: false,
            pick_tolerance: 3.0,
            shading: Shading::default(),
            confirm_delete: ConfirmDelete::default(),
        }
    }
}

impl EditorSession {
    /// Adds a kind of file to those that can be opened, imported, placed, reloaded or exported, as far as it is able.
    /// See [`Formats::add`].
    pub fn add_format(&mut self, format: impl FileFormat) {
        self.formats.add(format);
    }

    /// Replaces all the kinds of file that the session knows.
    #[doc(hidden)]
    pub fn set_formats(&mut self, formats: Formats) {
        self.formats = formats;
    }

    /// Keeps what is slow to work out from files in `cache`, so that they open more quickly the next time.
    pub fn set_cache(&mut self, cache: Cache) {
        self.formats.set_cache(cache);
    }

    /// What was given to [`set_cache`](Self::set_cache), for the renderer to share.
    pub fn cache(&self) -> Option<&Cache> {
        self.formats.cache()
    }

    /// The kinds of file that the session knows.
    pub fn formats(&self) -> &Formats {
        &self.formats
    }

    /// Queues a notice.
    pub fn notify(&mut self, severity: Severity, text: impl Display) {
        self.outbox.tell(Notice::new(severity, text));
    }

    /// Queues a notice that knows the warning's entity and file.
    pub fn warn(&mut self, warning: Warning) {
        self.outbox.tell(warning.into());
    }

    pub(crate) fn warn_each(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    pub(crate) fn warn_of_recovery(&mut self, texts: impl IntoIterator<Item = String>) {
        self.warn_each(texts.into_iter().map(|text| Warning::new(WarningKind::Recovery, text)));
    }

    /// Turns a failure that has no caller to return to into a notice.
    pub fn report<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.notify(Severity::Error, error)).ok()
    }

    /// For warnings that are about no entity and no file.
    pub(crate) fn warn_all(&mut self, warnings: impl IntoIterator<Item = impl Display>) {
        for warning in warnings {
            self.notify(Severity::Warning, warning);
        }
    }
}
