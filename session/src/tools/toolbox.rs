//! The tools that there are, which is active, and the input that waits for them.

use std::any::Any;
use std::collections::VecDeque;

use glam::Vec2;
use maquette_gizmo::Snap;
use maquette_scene::Scene;
use serde_json::Value;

use super::{Tool, ToolError};
use crate::{Input, Pointer};

/// The tool that gets what the active one passes on.
const FALLBACK: usize = 0;
/// The tool that is active at the start, and whenever there is no other to go back to.
const HOME: usize = 1;

/// What is known of the pointer between events.
#[derive(Clone, Copy, Default)]
pub(super) struct PointerState {
    pub latest: Pointer,
    /// It is over the image, with nothing in between.
    pub is_over: bool,
    pub is_down: bool,
    /// A tool took its last move.
    pub is_claimed: bool,
}

impl PointerState {
    pub fn may_hover(self) -> bool {
        self.is_over && !self.is_claimed
    }
}

pub(crate) struct Toolbox {
    /// A tool is taken out while it runs, so that its context can borrow the whole session.
    tools: Vec<Option<Box<dyn Tool>>>,
    lent: Option<usize>,
    active: usize,
    previous: usize,
    /// The active tool has asked to make way for the previous one.
    is_leaving: bool,
    /// The history's open transaction is a tool's, and not a panel's.
    has_transaction: bool,
    pointer: PointerState,
    /// All tools share it.
    snap: Snap,
    inputs: VecDeque<Input>,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self {
            tools: Vec::new(),
            lent: None,
            active: HOME,
            previous: HOME,
            is_leaving: false,
            has_transaction: false,
            pointer: PointerState::default(),
            snap: Snap::default(),
            inputs: VecDeque::new(),
        }
    }
}

impl Toolbox {
    pub(super) fn add(&mut self, tool: Box<dyn Tool>) {
        self.tools.push(Some(tool));
    }

    pub(super) fn check_free(&self, name: &'static str) -> Result<(), ToolError> {
        if self.iter().any(|tool| tool.name() == name) {
            return Err(ToolError::NameTaken(name));
        }
        Ok(())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &dyn Tool> {
        self.tools.iter().filter_map(|slot| slot.as_deref())
    }

    pub(super) fn index_of(&self, name: &str) -> Result<usize, ToolError> {
        let index = self.position(|tool| tool.name() == name);
        index.ok_or_else(|| ToolError::UnknownTool {
            name: name.to_owned(),
            known: self.iter().map(|tool| tool.name()).collect(),
        })
    }

    pub(super) fn index_of_type<T: Tool>(&self) -> Option<usize> {
        self.position(|tool| (tool as &dyn Any).is::<T>())
    }

    fn position(&self, is_wanted: impl Fn(&dyn Tool) -> bool) -> Option<usize> {
        self.tools.iter().position(|slot| slot.as_deref().is_some_and(&is_wanted))
    }

    pub(super) fn get(&self, index: usize) -> &dyn Tool {
        self.tools[index].as_deref().expect("a tool's context gives it no way to ask for itself")
    }

    pub(super) fn find<T: Tool>(&self) -> Option<&T> {
        self.iter().find_map(|tool| (tool as &dyn Any).downcast_ref())
    }

    pub(super) fn find_mut<T: Tool>(&mut self) -> Option<&mut T> {
        self.tools.iter_mut().flatten().find_map(|tool| (&mut **tool as &mut dyn Any).downcast_mut())
    }

    /// The active tool, if it is a `T`.
    pub(super) fn active_as<T: Tool>(&self) -> Option<&T> {
        (self.get(self.active) as &dyn Any).downcast_ref()
    }

    pub(super) fn active(&self) -> usize {
        self.active
    }

    /// Whether the active tool is one that is taken up for a job, and that Escape therefore puts down.
    pub(super) fn is_away_from_home(&self) -> bool {
        self.active != HOME && self.active != FALLBACK
    }

    /// The tools that are at work, in the order in which they hear an event.
    pub(super) fn listeners(&self) -> impl Iterator<Item = usize> + use<> {
        let fallback = (self.active != FALLBACK).then_some(FALLBACK);
        std::iter::once(self.active).chain(fallback)
    }

    /// The tool that is in the middle of an interaction, not counting one that is running just now.
    pub(super) fn busy(&self) -> Option<usize> {
        self.listeners().find(|&index| self.tools[index].as_ref().is_some_and(|tool| tool.is_busy()))
    }

    /// Whether a tool is in the middle of an interaction.
    pub fn is_busy(&self) -> bool {
        self.busy().is_some()
    }

    pub(super) fn is_valid(&self, scene: &Scene) -> bool {
        self.tools[self.active].as_ref().is_none_or(|tool| tool.is_valid(scene))
    }

    pub(super) fn lend(&mut self, index: usize) -> Box<dyn Tool> {
        self.lent = Some(index);
        self.tools[index].take().expect("a tool's context gives it no way to run a tool")
    }

    pub(super) fn give_back(&mut self, tool: Box<dyn Tool>) {
        let index = self.lent.take().expect("it was lent");
        self.tools[index] = Some(tool);
    }

    pub(super) fn is_lent(&self) -> bool {
        self.lent.is_some()
    }

    pub(super) fn is_active_lent(&self) -> bool {
        self.lent == Some(self.active)
    }

    /// Makes a tool the active one. The last is remembered, unless it has asked to leave.
    pub(super) fn activate(&mut self, index: usize) {
        if !std::mem::take(&mut self.is_leaving) {
            self.previous = self.active;
        }
        self.active = index;
        if self.previous == index {
            self.previous = HOME;
        }
    }

    pub(super) fn ask_to_leave(&mut self) {
        self.is_leaving = true;
    }

    /// The tool to go back to, if the active one has asked to leave.
    pub(super) fn successor(&self) -> Option<usize> {
        self.is_leaving.then_some(self.previous)
    }

    /// Changes the settings that `changes` names, and leaves the rest.
    pub(super) fn change_settings(&mut self, index: usize, changes: &Value) -> Result<(), ToolError> {
        let changes = changes.as_object().ok_or(ToolError::NotAnObject)?;
        if changes.is_empty() {
            return Ok(());
        }
        let tool = self.tools[index].as_mut().expect("a tool's context gives it no way to change settings");
        let Some(Value::Object(mut settings)) = tool.settings() else {
            return Err(ToolError::NoSettings(tool.name()));
        };
        let controls = tool.controls();
        for (name, value) in changes {
            let Some(current) = settings.get_mut(name) else {
                let known = settings.keys().cloned().collect();
                return Err(ToolError::UnknownSetting { name: name.clone(), known });
            };
            *current = match controls.iter().find(|control| control.name == name) {
                Some(control) => control.accept(value, current)?,
                None => value.clone(),
            };
        }
        match tool.set_settings(Value::Object(settings)) {
            // The tool has not said which is at fault, but it is among those that were changed.
            Err(ToolError::BadValue(cause)) => {
                let name = changes.keys().map(String::as_str).collect::<Vec<_>>().join("\" or \"");
                Err(ToolError::BadSetting { name, cause: cause.to_string() })
            }
            result => result,
        }
    }

    /// Whether the history's open transaction is a tool's.
    pub fn has_transaction(&self) -> bool {
        self.has_transaction
    }

    /// Returns what it was before.
    pub(super) fn set_has_transaction(&mut self, has_transaction: bool) -> bool {
        std::mem::replace(&mut self.has_transaction, has_transaction)
    }

    pub(super) fn pointer(&self) -> PointerState {
        self.pointer
    }

    pub(super) fn pointer_mut(&mut self) -> &mut PointerState {
        &mut self.pointer
    }

    /// Where to look for a hovered entity, unless a tool has the pointer.
    pub fn hovering_at(&self) -> Option<Vec2> {
        (self.pointer.may_hover() && !self.is_busy()).then_some(self.pointer.latest.at)
    }

    pub fn snap(&self) -> Snap {
        self.snap
    }

    pub(super) fn set_snap(&mut self, snap: Snap) {
        self.snap = snap;
    }

    pub fn queue(&mut self, input: Input) {
        self.inputs.push_back(input);
    }

    pub(super) fn next_input(&self) -> Option<&Input> {
        self.inputs.front()
    }

    pub(super) fn take_input(&mut self) -> Option<Input> {
        self.inputs.pop_front()
    }
}
