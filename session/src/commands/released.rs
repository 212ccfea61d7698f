//! The first release's commands as an enum. It only names entries of the registry, and new ones get no variant.

macro_rules! commands {
    ($($variant:ident $id:literal $label:literal;)*) => {
        /// A built-in command, for [`EditorSession::run`](crate::EditorSession::run). Those that have no variant, and
        /// a game's own, are [run by name](crate::EditorSession::run_named).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Command {
            $(#[doc = concat!($label, ".")] $variant,)*
        }

        impl Command {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its lasting name, for preferences and scripts.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// Its name for people.
            pub const fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }
        }
    };
}

commands! {
    New "new" "New Scene";
    Open "open" "Open…";
    Save "save" "Save";
    SaveAs "save_as" "Save As…";
    Import "import" "Import Model…";
    Export "export" "Export…";
    CompareWithCommit "compare_with_commit" "Compare with Last Commit";
    CompareWithFile "compare_with_file" "Compare with File…";
    StopComparing "stop_comparing" "Stop Comparing";
    NextConflict "next_conflict" "Next Conflict";
    PreviousConflict "previous_conflict" "Previous Conflict";
    KeepOurs "keep_ours" "Keep Ours";
    TakeTheirs "take_theirs" "Take Theirs";
    KeepAllOurs "keep_all_ours" "Keep Ours for All Conflicts";
    TakeAllTheirs "take_all_theirs" "Take Theirs for All Conflicts";
    Quit "quit" "Quit";

    Undo "undo" "Undo";
    Redo "redo" "Redo";
    Cut "cut" "Cut";
    Copy "copy" "Copy";
    Paste "paste" "Paste";
    Duplicate "duplicate" "Duplicate";
    Delete "delete" "Delete";
    DeleteKeepingChildren "delete_keeping_children" "Delete and Keep Children";
    Rename "rename" "Rename";
    Group "group" "Group";
    Ungroup "ungroup" "Ungroup";
    DropToFloor "drop_to_floor" "Drop to Floor";
    ToggleHidden "toggle_hidden" "Deactivate or Activate";
    ShowAll "show_all" "Activate All";
    ToggleLocked "toggle_locked" "Lock or Unlock";

    Cancel "cancel" "Cancel or Deselect";
    SelectAll "select_all" "Select All";
    SelectNone "select_none" "Select None";
    SelectInverse "select_inverse" "Invert Selection";
    SelectParent "select_parent" "Select Parent";
    SelectChildren "select_children" "Select Children";
    SelectSameMesh "select_same_mesh" "Select Same Mesh";
    SelectGrid "select_grid" "Select Grid";
    SelectionBack "selection_back" "Previous Selection";
    SelectionForward "selection_forward" "Next Selection";

    Translate "translate" "Move Tool";
    Rotate "rotate" "Rotate Tool";
    Scale "scale" "Scale Tool";
    ToggleSpace "toggle_space" "World or Local Axes";
    CyclePivot "cycle_pivot" "Next Pivot";
    ToggleSnap "toggle_snap" "Snapping";

    Play "play" "Play";
    Pause "pause" "Pause";
    Step "step" "Step";
    Stop "stop" "Stop";
    StopKeeping "stop_keeping" "Stop and Keep Selected Transforms";
    Settle "settle" "Let Fall and Settle";
    ToggleColliders "toggle_colliders" "Show All Colliders";
    ToggleColliderSelection "toggle_collider_selection" "Select by Collider";

    Frame "frame" "Frame Selection";
    FrameAll "frame_all" "Frame All";
    ToggleIsolation "toggle_isolation" "Isolate Until Play or Reload";
    ToggleXray "toggle_xray" "X-Ray";
    ToggleGrid "toggle_grid" "Grid";
    ToggleIcons "toggle_icons" "Icons";
    ToggleGizmo "toggle_gizmo" "Gizmo";
    ToggleOrthographic "toggle_orthographic" "Orthographic";
    ViewFront "view_front" "View from Front";
    ViewBack "view_back" "View from Back";
    ViewRight "view_right" "View from Right";
    ViewLeft "view_left" "View from Left";
    ViewTop "view_top" "View from Top";
    ViewBottom "view_bottom" "View from Bottom";
    LookThroughCamera "look_through_camera" "Look Through Camera";
    AlignCameraToView "align_camera_to_view" "Align Camera to View";
    Palette "palette" "Command Palette…";

    RevertToSaved "revert_to_saved" "Revert to Saved";
}

impl Command {
    /// The command with this [`id`](Self::id).
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|command| command.id() == id)
    }
}
