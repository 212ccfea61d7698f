//! What each command does, and when it can.

use maquette_gizmo::{Mode, Pivot, Settings, Space};
use maquette_history::{DeletePolicy, Operation};
use maquette_selection::SelectMode;
use maquette_viewport::AxisView;

use crate::Command::{self, *};
use crate::{EditorSession, PlayState, Request, SessionError};

impl EditorSession {
    /// Whether a command applies now. While a transaction is open or a press in the viewport owns the pointer,
    /// only those that steer it or the view do.
    pub fn can_run(&self, command: Command) -> bool {
        let steers = matches!(command, Cancel | Translate | Rotate | Scale | ToggleSpace | CyclePivot | ToggleSnap);
        let is_busy = self.has_pointer_capture() || self.history.in_transaction() && !self.has_ghost();
        if is_busy && !steers && !matches!(command, ToggleXray | ToggleGrid | ToggleIcons) {
            return false;
        }
        match command {
            Undo => self.history.undo_depth() > 0,
            Redo => self.history.redo_depth() > 0,
            Cut
            | Copy
            | Duplicate
            | Delete
            | DeleteKeepingChildren
            | Rename
            | Group
            | Ungroup
            | DropToFloor
            | Settle
            | ToggleHidden
            | ToggleLocked
            | SelectParent
            | SelectChildren
            | SelectSameMesh => !self.selection.is_empty(),
            Pause | Step | Stop => self.play.is_some(),
            StopKeeping => self.play.is_some() && !self.selection.is_empty(),
            CompareWithCommit => self.play.is_none() && self.path().is_some(),
            RevertToSaved => self.play.is_none() && self.origin().is_some() && self.is_dirty(),
            CompareWithFile => self.play.is_none(),
            StopComparing => self.compared_with().is_some(),
            NextConflict | PreviousConflict | KeepOurs | TakeTheirs | KeepAllOurs | TakeAllTheirs => {
                self.current_conflict().is_some()
            }
            SelectionBack => self.selection.can_go_back(),
            SelectionForward => self.selection.can_go_forward(),
            ToggleIsolation => self.is_isolating() || !self.selection.is_empty(),
            LookThroughCamera | AlignCameraToView => self.scene_camera().is_some(),
            _ => true,
        }
    }

    /// For a command that switches something, whether that is on.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        let Settings { mode, space, snap, .. } = self.gizmo_settings;
        Some(match command {
            Translate => mode == Mode::Translate,
            Rotate => mode == Mode::Rotate,
            Scale => mode == Mode::Scale,
            ToggleSpace => space == Space::Local,
            ToggleSnap => snap.enabled,
            ToggleIsolation => self.is_isolating(),
            Play => self.play.is_some(),
            Pause => self.play_state() == PlayState::Paused,
            ToggleColliders => self.preferences.colliders,
            ToggleColliderSelection => self.preferences.select_by_collider,
            ToggleXray => self.preferences.xray,
            ToggleGrid => self.preferences.grid,
            ToggleIcons => self.preferences.icons,
            ToggleGizmo => self.preferences.gizmo,
            ToggleOrthographic => self.view.viewport.camera().is_orthographic(),
            LookThroughCamera => self.looking_through().is_some(),
            _ => return None,
        })
    }

    /// Runs a command, or [requests](Self::take_requests) what it needs from the host.
    pub fn run(&mut self, command: Command) -> Result<(), SessionError> {
        let to_confirm = match command {
            Delete if self.can_run(command) => self.deletion_to_confirm(DeletePolicy::Subtree),
            DeleteKeepingChildren if self.can_run(command) => self.deletion_to_confirm(DeletePolicy::ReparentChildren),
            _ => None,
        };
        match to_confirm {
            Some(entities) => self.requests.push(Request::Confirm { command, entities }),
            None => self.run_confirmed(command)?,
        }
        Ok(())
    }

    /// Like [`run`](Self::run), and never asks first.
    pub fn run_confirmed(&mut self, command: Command) -> Result<(), SessionError> {
        if !self.can_run(command) {
            return Err(SessionError::Unavailable(command));
        }
        self.lift_ghost();
        self.finish_filtering();
        match command {
            Save if self.path().is_some() => self.save(None)?,
            New | Open | Save | SaveAs | Import | Export | Quit | Paste | Rename | Palette => {
                self.requests.push(Request::Host(command))
            }

            RevertToSaved => self.revert_to_saved()?,
            CompareWithFile => self.requests.push(Request::Host(command)),
            CompareWithCommit => self.compare_with_commit("HEAD")?,
            StopComparing => self.stop_comparing(),
            NextConflict | PreviousConflict | KeepOurs | TakeTheirs | KeepAllOurs | TakeAllTheirs => {
                self.run_conflict_command(command)?
            }

            Undo => _ = self.undo()?,
            Redo => _ = self.redo()?,
            Copy => self.copy_selection()?,
            Cut => {
                self.copy_selection()?;
                self.delete_selection(DeletePolicy::Subtree)?;
            }
            Duplicate => _ = self.duplicate_numbered(self.selected())?,
            Delete => _ = self.delete_selection(DeletePolicy::Subtree)?,
            DeleteKeepingChildren => _ = self.delete_selection(DeletePolicy::ReparentChildren)?,
            Group => _ = self.group_selection()?,
            Ungroup => _ = self.apply(Operation::Ungroup(self.selected()))?,
            ToggleHidden => self.toggle_flag("active")?,
            ToggleLocked => self.toggle_flag("locked")?,
            DropToFloor => self.drop_to_floor()?,
            ShowAll => _ = self.show_all()?,

            Cancel => self.escape(),
            SelectAll => self.select_all(),
            SelectInverse => self.select_inverse(),
            SelectNone => self.select(None),
            SelectParent => self.select_with(|selection, scene| selection.select_parents(scene)),
            SelectChildren => self.select_children(),
            SelectSameMesh => self.select_same_mesh(),
            SelectGrid => self.select_with(|selection, _| selection.select_grid(SelectMode::Replace)),
            SelectionBack => _ = self.select_with(|selection, scene| selection.back(scene)),
            SelectionForward => _ = self.select_with(|selection, scene| selection.forward(scene)),

            Translate => self.adjust_gizmo(|settings| settings.mode = Mode::Translate),
            Rotate => self.adjust_gizmo(|settings| settings.mode = Mode::Rotate),
            Scale => self.adjust_gizmo(|settings| settings.mode = Mode::Scale),
            ToggleSpace => {
                self.adjust_gizmo(|settings| settings.space = after(settings.space, [Space::World, Space::Local]))
            }
            CyclePivot => self.adjust_gizmo(|settings| {
                settings.pivot = after(settings.pivot, [Pivot::Active, Pivot::Center, Pivot::EachOrigin]);
            }),
            ToggleSnap => self.adjust_gizmo(|settings| settings.snap.enabled ^= true),

            Play | Pause | Step | Stop | StopKeeping => self.run_play_command(command)?,
            Settle => self.settle_selection()?,
            ToggleColliders => self.preferences_mut().colliders ^= true,
            ToggleColliderSelection => self.preferences_mut().select_by_collider ^= true,

            Frame => self.frame_selection(),
            FrameAll => self.frame_all(),
            ToggleIsolation => self.toggle_isolation(),
            ToggleXray => self.preferences_mut().xray ^= true,
            ToggleGrid => self.preferences_mut().grid ^= true,
            ToggleIcons => self.preferences_mut().icons ^= true,
            ToggleGizmo => self.preferences_mut().gizmo ^= true,
            ToggleOrthographic => {
                self.move_camera(|camera, _| camera.set_orthographic(!camera.camera().is_orthographic()))
            }
            ViewFront => self.view_from(AxisView::Front),
            ViewBack => self.view_from(AxisView::Back),
            ViewRight => self.view_from(AxisView::Right),
            ViewLeft => self.view_from(AxisView::Left),
            ViewTop => self.view_from(AxisView::Top),
            ViewBottom => self.view_from(AxisView::Bottom),
            LookThroughCamera => self.look_through(self.scene_camera().filter(|_| self.looking_through().is_none())),
            AlignCameraToView => _ = self.align_to_view(self.scene_camera().ok_or(SessionError::NoCamera)?)?,
        }
        Ok(())
    }

    /// Cancels the interaction or the long command that is under way, or else clears the selection.
    fn escape(&mut self) {
        if self.cancel_gesture() {
            return;
        }
        if self.history.in_transaction() {
            self.cancel();
        } else if !self.cancel_computations() {
            self.select(None);
        }
    }

    fn adjust_gizmo(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.gizmo_settings;
        change(&mut settings);
        self.set_gizmo_settings(settings);
    }

    fn view_from(&mut self, side: AxisView) {
        self.move_camera(|camera, _| camera.view_from(side));
    }
}

/// The choice that follows `present`, going round.
fn after<T: std::marker::Copy + PartialEq, const N: usize>(present: T, choices: [T; N]) -> T {
    choices[choices.iter().position(|&choice| choice == present).map_or(0, |index| (index + 1) % N)]
}
