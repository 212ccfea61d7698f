//! Choosing a tool, running it, and interrupting it.

use std::any::Any;

use glam::Vec2;
use maquette_snapshot::Overlay;
use maquette_viewport::Viewport;
use serde_json::Value;

use super::toolbox::PointerState;
use super::{Interruption, Press, Sketch, Tool, ToolContext, ToolError, ToolHint, ToolInput, ToolLabel, ToolReply};
use crate::commands::{Commands, tool_command};
use crate::{Chord, EditorSession, Input, Pointer, SessionError};

impl EditorSession {
    /// Adds a tool, which [`set_tool`](Self::set_tool) can then make the active one. So can its command, `tool_NAME`,
    /// which has a button in the toolbar. Its name needs a prefix and a dot, as [a command's](Self::add_command) does.
    pub fn add_tool(&mut self, tool: impl Tool) -> Result<(), ToolError> {
        self.add_boxed_tool(Box::new(tool))
    }

    /// Like [`add_tool`](Self::add_tool), for a tool whose type is not known.
    #[doc(hidden)]
    pub fn add_boxed_tool(&mut self, tool: Box<dyn Tool>) -> Result<(), ToolError> {
        Commands::check_name(tool.name())?;
        self.tools.check_free(tool.name())?;
        self.add_command(tool_command(&*tool))?;
        self.tools.add(tool);
        Ok(())
    }

    /// Like [`add_tool`](Self::add_tool), for one of ours, whose name has no prefix.
    pub(super) fn add_built_in_tool(&mut self, tool: impl Tool) -> Result<(), ToolError> {
        self.add_built_in_command(tool_command(&tool))?;
        self.tools.add(Box::new(tool));
        Ok(())
    }

    /// Every tool, in the order in which they were added.
    pub fn tools(&self) -> impl Iterator<Item = &dyn Tool> {
        self.tools.iter()
    }

    /// The active tool.
    pub fn tool(&self) -> &dyn Tool {
        self.tools.get(self.tools.active())
    }

    /// Makes a tool the active one, and interrupts the last.
    pub fn set_tool(&mut self, name: &str) -> Result<(), ToolError> {
        let index = self.tools.index_of(name)?;
        if index != self.tools.active() {
            self.switch_tool(index);
        }
        Ok(())
    }

    /// Changes those of a tool's [settings](Tool::settings) that the JSON object `changes` names.
    pub fn set_tool_settings(&mut self, name: &str, changes: &Value) -> Result<(), ToolError> {
        let index = self.tools.index_of(name)?;
        let before = self.tools.get(index).settings();
        self.tools.change_settings(index, changes)?;
        if index == self.tools.active() && self.tool().settings() != before {
            self.interrupt(Interruption::SettingsChanged);
        }
        Ok(())
    }

    /// What the mouse and the keys do just now.
    pub fn tool_hint(&self) -> ToolHint {
        self.tools.get(self.tools.busy().unwrap_or(self.tools.active())).hint()
    }

    /// Whether a tool is [in the middle of an interaction](Tool::is_busy).
    pub fn is_tool_busy(&self) -> bool {
        self.tools.is_busy()
    }

    /// The text that the tools want over the viewport. A snapshot holds no text, so the host draws it.
    pub fn tool_labels(&mut self) -> Vec<ToolLabel> {
        let mut labels = Vec::new();
        for view in 0..self.views.count() {
            let viewport = *self.views.viewport(view);
            let mut sketch = Sketch::new(&viewport, view == self.views.pointed(), None);
            self.sketch_tools(&mut sketch);
            labels.append(&mut sketch.into_labels());
        }
        labels
    }

    /// The tool of type `T`, for its panel to show.
    pub fn find_tool<T: Tool>(&self) -> Option<&T> {
        self.tools.find()
    }

    /// Works with the tool of type `T`, as a button or a command of its own might. Gives `None` if there is no such
    /// tool, or if `work` fails, which becomes a notice.
    ///
    /// If another tool is active, that is interrupted, and no preview outlasts the call. So don't call this each frame.
    pub fn use_tool<T: Tool, R>(
        &mut self,
        work: impl FnOnce(&mut T, &mut ToolContext<'_>) -> Result<R, SessionError>,
    ) -> Option<R> {
        let index = self.tools.index_of_type::<T>()?;
        let is_active = index == self.tools.active();
        // There is one transaction, and the active tool may have it.
        if !is_active {
            self.interrupt(Interruption::Edit);
        }
        self.run_tool(index, |tool, context| {
            let result = work((tool as &mut dyn Any).downcast_mut().expect("it was found by its type"), context);
            if !is_active {
                context.discard();
            }
            result
        })
    }

    /// Ends whatever the tools are doing, and takes back their preview. Every interruption comes through here.
    pub(crate) fn interrupt(&mut self, why: Interruption) {
        // A tool's own edits and selections don't interrupt it.
        if self.tools.is_lent() {
            return;
        }
        for index in self.tools.listeners() {
            self.call_tool(index, |tool, context| {
                context.discard();
                tool.cancel(why, context);
                // Whatever `cancel` did, the caller can count on there being no preview.
                context.discard();
            });
        }
        match why {
            Interruption::PointerLost => self.change_pointer(|pointer| *pointer = PointerState::default()),
            // The caller has chosen the next tool already.
            Interruption::ToolChanged => return,
            _ => {}
        }
        self.leave_tool_if_asked();
    }

    /// Takes back a preview that only shows what a click would do. The tool's next update shows it again.
    pub(crate) fn lift_tool_preview(&mut self) {
        if self.tools.has_transaction() && !self.tools.is_busy() {
            self.interrupt(Interruption::Edit);
        }
    }

    pub(crate) fn interrupt_invalid_tool(&mut self) {
        if !self.tools.is_valid(self.document.scene()) {
            self.interrupt(Interruption::Invalid);
        }
    }

    /// Does the tools' part of Escape, and says whether they had one: an interaction ends, or else a tool is put down.
    pub(crate) fn escape_tool(&mut self) -> bool {
        let was_busy = self.tools.is_busy();
        let puts_down = !self.is_busy() && self.tools.is_away_from_home();
        if puts_down {
            self.tools.ask_to_leave();
        }
        self.interrupt(Interruption::Escape);
        was_busy || puts_down
    }

    /// Whether a tool or a panel is in the middle of an interaction.
    pub(crate) fn is_busy(&self) -> bool {
        self.tools.is_busy() || self.document.in_transaction() && !self.tools.has_transaction()
    }

    pub(crate) fn update_tools(&mut self) {
        for index in self.tools.listeners() {
            self.run_tool(index, |tool, context| tool.update(context));
        }
    }

    pub(crate) fn draw_tools(&mut self, viewport: Viewport, is_active_view: bool, overlay: &mut Overlay) {
        let mut sketch = Sketch::new(&viewport, is_active_view, Some(overlay));
        self.tint_chosen_faces(&mut sketch);
        self.sketch_tools(&mut sketch);
    }

    fn sketch_tools(&mut self, sketch: &mut Sketch<'_>) {
        for index in self.tools.listeners() {
            self.call_tool(index, |tool, context| tool.draw(context, sketch));
        }
    }

    fn switch_tool(&mut self, index: usize) {
        self.interrupt(Interruption::ToolChanged);
        self.tools.activate(index);
        // Its next move will show whether the new tool wants the pointer.
        self.change_pointer(|pointer| pointer.is_claimed = true);
    }

    fn leave_tool_if_asked(&mut self) {
        if let Some(index) = self.tools.successor() {
            self.switch_tool(index);
        }
    }

    /// Calls a tool, and then sees to its failure or its wish to leave.
    fn run_tool<R>(
        &mut self,
        index: usize,
        call: impl FnOnce(&mut dyn Tool, &mut ToolContext<'_>) -> Result<R, SessionError>,
    ) -> Option<R> {
        let result = self.call_tool(index, call);
        if result.is_err() && index == self.tools.active() {
            self.interrupt(Interruption::Failure);
        }
        self.leave_tool_if_asked();
        self.report(result)
    }

    fn call_tool<R>(&mut self, index: usize, call: impl FnOnce(&mut dyn Tool, &mut ToolContext<'_>) -> R) -> R {
        let mut tool = self.tools.lend(index);
        let was_busy = tool.is_busy();
        let result = call(&mut *tool, &mut ToolContext::new(self));
        // Hovering resumes as soon as an interaction ends, and not only at the next move.
        if was_busy && !tool.is_busy() {
            self.tools.pointer_mut().is_claimed = false;
        }
        self.tools.give_back(tool);
        result
    }

    /// Whether an event is queued that need not wait for a pick.
    pub(crate) fn has_input(&self) -> bool {
        self.tools.next_input().is_some_and(|input| !self.waits_for_picks(input))
    }

    pub(crate) fn handle_inputs(&mut self) {
        while self.has_input()
            && let Some(input) = self.tools.take_input()
        {
            match input {
                Input::PointerMove(pointer) => self.pointer_moved(pointer),
                Input::PointerDown(pointer) => self.pointer_pressed(pointer, false),
                Input::PointerDownAgain(pointer) => self.pointer_pressed(pointer, true),
                Input::PointerUp(pointer) => self.pointer_released(pointer),
                Input::PointerLeft => self.pointer_left(),
                Input::CaptureLost | Input::Focus(false) => self.interrupt(Interruption::PointerLost),
                Input::Focus(true) => {}
                Input::Key(chord) => self.key_pressed(chord),
            }
        }
    }

    /// Hands the pointer to the view at a window position, unless a press keeps it with the view that it began in.
    pub(super) fn point_at(&mut self, at: Option<Vec2>) {
        if !self.tools.pointer().is_down {
            self.views.point_at(at);
        }
    }

    fn pointer_left(&mut self) {
        self.point_at(None);
        self.change_pointer(|pointer| pointer.is_over = false);
    }

    fn pointer_moved(&mut self, moved: Pointer) {
        if !self.views.is_enabled() || !moved.at.is_finite() {
            return;
        }
        self.point_at(Some(moved.at));
        let is_over = self.views.viewport(self.views.pointed()).pixel_at(moved.at).is_ok();
        self.change_pointer(|pointer| {
            pointer.latest = moved;
            pointer.is_over = is_over;
        });
        let reply = self.offer_to_tools(&ToolInput::Move(moved));
        self.change_pointer(|pointer| pointer.is_claimed = reply == ToolReply::Taken);
    }

    fn pointer_pressed(&mut self, pointer: Pointer, is_double: bool) {
        // The last press never got its release.
        if self.tools.pointer().is_down {
            self.interrupt(Interruption::PointerLost);
        }
        self.pointer_moved(pointer);
        let view = self.views.pointed();
        if !self.views.is_enabled() || self.views.viewport(view).pixel_at(pointer.at).is_err() {
            return;
        }
        self.views.activate(view);
        // A camera that went on moving would make the click's pick stale.
        self.views.stop_easing(view);
        self.tools.pointer_mut().is_down = true;
        let viewport_generation = self.viewport().generation();
        let press = Press { at: pointer.at, modifiers: pointer.modifiers, is_double, viewport_generation };
        self.offer_to_tools(&ToolInput::Press(press));
    }

    fn pointer_released(&mut self, pointer: Pointer) {
        self.pointer_moved(pointer);
        if std::mem::take(&mut self.tools.pointer_mut().is_down) {
            // Unlike `pointer`, the latest position is sure to be a number.
            self.offer_to_tools(&ToolInput::Release(self.tools.pointer().latest));
        }
    }

    fn key_pressed(&mut self, mut chord: Chord) {
        // A modifier that is held for a drag's sake must not keep Escape from cancelling it.
        if chord.key() == "Escape" && self.tools.is_busy() {
            chord = "Escape".parse().expect("it is a key");
        }
        self.views.activate(self.views.pointed());
        if self.offer_to_tools(&ToolInput::Key(chord.clone())) == ToolReply::Passed {
            self.run_key(&chord);
        }
    }

    fn offer_to_tools(&mut self, input: &ToolInput) -> ToolReply {
        let busy = self.tools.busy();
        for index in self.tools.listeners() {
            if busy.is_some_and(|busy| busy != index) {
                continue;
            }
            // An event that made a tool fail was meant for it, so it goes no further either.
            if self.run_tool(index, |tool, context| tool.input(input, context)) != Some(ToolReply::Passed) {
                return ToolReply::Taken;
            }
        }
        ToolReply::Passed
    }

    fn change_pointer(&mut self, change: impl FnOnce(&mut PointerState)) {
        let could_hover = self.tools.pointer().may_hover();
        change(self.tools.pointer_mut());
        // Only at the moment of losing it, since a row of the hierarchy can set the hover too.
        if could_hover && !self.tools.pointer().may_hover() {
            self.end_hover();
        }
    }
}
