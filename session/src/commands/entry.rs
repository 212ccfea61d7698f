//! An entry of the registry: a command, a script op, or both.

use std::any::Any;
use std::sync::Arc;

use glam::Vec2;
use maquette_scene::EntityId;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::menu::{HIERARCHY, MenuPlace, VIEWPORT};
use super::op::{Op, OpHost, Reply};
use super::released::Command;
use crate::{EditorSession, Request, SessionError};

type SessionTest = Arc<dyn Fn(&EditorSession) -> bool + Send + Sync>;
type SessionFunction = Arc<dyn Fn(&mut EditorSession, Site) -> Result<(), SessionError> + Send + Sync>;

/// Where a command was chosen. It tells Add and Paste where to put things.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Site {
    /// By a key, the menu bar, the palette or a script.
    #[default]
    Anywhere,
    /// In the viewport's context menu, which was opened at this window position.
    Viewport(Vec2),
    /// In the context menu of this entity's row.
    Row(EntityId),
}

/// When a command's keys work, where that differs from most. Start from the default, in which all are false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyRules {
    /// It only steers a drag or changes the view, so it may run during one.
    pub during_drags: bool,
    /// A panel that has the focus and the pointer keeps the keys from it.
    pub viewport_only: bool,
    /// It runs again and again while its key is held.
    pub repeats: bool,
    /// It works while the player has the keyboard.
    pub while_walking: bool,
}

/// Something that can be asked for by name. A *command* has a label, takes no arguments, and is run by keys, menus and
/// the palette. An *op* is called by a script, with arguments. One entry may be both.
///
/// Each field is set by the method of its name. See [the module](super) for an example.
#[derive(Clone)]
#[non_exhaustive]
pub struct CommandEntry {
    /// Its lasting name, for scripts and stored key bindings. A game's has a dot in it, as in `patrol.reverse`.
    pub name: String,
    /// Its name for people. An op that is no command has none.
    pub label: Option<String>,
    /// What a menu calls it, where the menu's own title says the rest: "Cube" for "Add Cube".
    pub menu_label: Option<String>,
    /// What it does, in a sentence.
    pub summary: String,
    /// The section of a manual that it belongs in.
    pub topic: String,
    /// Its default keys, written like `Ctrl+Shift+Z`.
    pub keys: Vec<String>,
    /// When those work.
    pub key_rules: KeyRules,
    /// Where it is offered, besides the palette.
    pub menus: Vec<MenuPlace>,
    /// The name of a [Lucide](https://lucide.dev/icons) icon, such as `folder-open`.
    pub icon: Option<String>,
    pub(super) enabled: Option<SessionTest>,
    pub(super) on: Option<SessionTest>,
    /// The question to put to the host in place of running, if there is one just now.
    pub(super) question: Option<fn(&EditorSession) -> Option<Request>>,
    pub(super) function: Option<SessionFunction>,
    pub(super) op: Option<Arc<Op>>,
    host_part: Option<Arc<dyn Any + Send + Sync>>,
}

impl CommandEntry {
    /// A command. It needs a function: [`run`](Self::run), [`try_run`](Self::try_run) or [`with_op`](Self::with_op).
    pub fn new(name: impl Into<String>, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..Self::unlabeled(name.into()) }
    }

    /// An op that only scripts call. See [`with_op`](Self::with_op).
    pub fn op<H: OpHost, A: DeserializeOwned + JsonSchema + 'static>(
        name: impl Into<String>,
        function: impl Fn(&mut H, A) -> Reply + Send + Sync + 'static,
    ) -> Self {
        Self::unlabeled(name.into()).with_op(function)
    }

    /// The entry of a command that has a variant.
    pub(super) fn of(command: Command, summary: &str) -> Self {
        Self::new(command.id(), command.label()).summary(summary)
    }

    /// Like [`of`](Self::of), for a command that only the host can carry out.
    pub(super) fn of_host(command: Command, summary: &str) -> Self {
        Self::of(command, summary).run(move |session| session.request(Request::Host(command)))
    }

    fn unlabeled(name: String) -> Self {
        Self {
            name,
            label: None,
            menu_label: None,
            summary: String::new(),
            topic: String::new(),
            keys: Vec::new(),
            key_rules: KeyRules::default(),
            menus: Vec::new(),
            icon: None,
            enabled: None,
            on: None,
            question: None,
            function: None,
            op: None,
            host_part: None,
        }
    }

    /// Says what it does. An op's summary is the doc comment of its arguments.
    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.summary = summary.into();
        self
    }

    /// Names the section of a manual that it belongs in.
    pub fn topic(mut self, topic: impl Into<String>) -> Self {
        self.topic = topic.into();
        self
    }

    /// Gives it default keys. The user's own bindings win over a game's defaults, and those over ours.
    pub fn keys(mut self, keys: &[&str]) -> Self {
        self.keys.extend(keys.iter().map(|&key| key.to_owned()));
        self
    }

    /// Changes when its keys work.
    pub fn key_rules(mut self, change: impl FnOnce(&mut KeyRules)) -> Self {
        change(&mut self.key_rules);
        self
    }

    /// Offers it in a [menu](super::menu), at the end of a group. Call it once for each place.
    pub fn menu(mut self, path: impl Into<String>, group: u8) -> Self {
        self.menus.push(MenuPlace { path: path.into(), group });
        self
    }

    /// Offers it in the Prefab menu, and in the submenu of that name in the selection's context menus.
    #[doc(hidden)]
    pub fn in_prefab_menus(self, group: u8) -> Self {
        // A submenu stands in the lowest group of its items, and this one belongs after those that select.
        const IN_CONTEXT_MENUS: u8 = 7;
        self.menu("Prefab", group)
            .menu(format!("{VIEWPORT}/Prefab"), IN_CONTEXT_MENUS + group)
            .menu(format!("{HIERARCHY}/Prefab"), IN_CONTEXT_MENUS + group)
    }

    /// Gives it a shorter label for menus.
    pub fn menu_label(mut self, label: impl Into<String>) -> Self {
        self.menu_label = Some(label.into());
        self
    }

    /// Names its icon.
    pub fn icon(mut self, name: impl Into<String>) -> Self {
        self.icon = Some(name.into());
        self
    }

    /// Says when the command applies. Menus ask in each frame, so keep it quick. An op checks its own arguments.
    pub fn enabled(mut self, test: impl Fn(&EditorSession) -> bool + Send + Sync + 'static) -> Self {
        self.enabled = Some(Arc::new(test));
        self
    }

    /// Makes the command apply only while an entity is selected.
    pub fn needs_selection(self) -> Self {
        self.enabled(|session| !session.selection().is_empty())
    }

    /// Makes it a switch, which is ticked or lit while `test` holds.
    pub fn on(mut self, test: impl Fn(&EditorSession) -> bool + Send + Sync + 'static) -> Self {
        self.on = Some(Arc::new(test));
        self
    }

    /// Gives the command a function that can't fail.
    pub fn run(self, function: impl Fn(&mut EditorSession) + Send + Sync + 'static) -> Self {
        self.try_run(move |session| {
            function(session);
            Ok(())
        })
    }

    /// Gives the command a function that can fail. The user is shown the error.
    pub fn try_run<T>(
        self,
        function: impl Fn(&mut EditorSession) -> Result<T, SessionError> + Send + Sync + 'static,
    ) -> Self {
        self.try_run_at(move |session, _| function(session).map(drop))
    }

    /// Like [`try_run`](Self::try_run), for a function that minds where the command was chosen.
    pub fn try_run_at(
        mut self,
        function: impl Fn(&mut EditorSession, Site) -> Result<(), SessionError> + Send + Sync + 'static,
    ) -> Self {
        self.function = Some(Arc::new(function));
        self
    }

    /// Makes it a script op. `A` is a struct with a field for each argument, and its doc comments describe the op. `H`
    /// is usually [`EditorSession`]. Check everything before changing anything, so that a failed call changes nothing.
    ///
    /// A command that has no other function calls its op with no arguments.
    pub fn with_op<H: OpHost, A: DeserializeOwned + JsonSchema + 'static>(
        mut self,
        function: impl Fn(&mut H, A) -> Reply + Send + Sync + 'static,
    ) -> Self {
        self.op = Some(Arc::new(Op::new(self.name.clone(), function)));
        self
    }

    /// Leaves the command to the host, as for one that opens a dialog. Running it makes a [`Request::HostNamed`], and
    /// the host then finds `part`, which is whatever it needs for the job, by [`host_part`](Self::host_part).
    pub fn for_host(mut self, part: impl Any + Send + Sync) -> Self {
        self.host_part = Some(Arc::new(part));
        let name = self.name.clone();
        self.run(move |session| session.request(Request::HostNamed(name.clone())))
    }

    /// What [`for_host`](Self::for_host) was given, if that is a `T`.
    pub fn host_part<T: Any>(&self) -> Option<&T> {
        self.host_part.as_ref()?.downcast_ref()
    }

    /// Its label, or else its name.
    pub fn title(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    /// Its op, if it is one.
    pub fn as_op(&self) -> Option<&Op> {
        self.op.as_deref()
    }

    /// Whether the command applies now. While a transaction is open or a press in the viewport owns the pointer, only
    /// those that [run during drags](KeyRules::during_drags) do.
    pub fn is_enabled(&self, session: &EditorSession) -> bool {
        if session.is_busy() && !self.key_rules.during_drags {
            return false;
        }
        self.enabled.as_ref().is_none_or(|test| test(session))
    }

    /// For a switch, whether it is on.
    pub fn is_on(&self, session: &EditorSession) -> Option<bool> {
        self.on.as_ref().map(|test| test(session))
    }
}
