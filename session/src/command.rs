//! Everything that a menu, a key, the palette or a script can ask for by name.

macro_rules! commands {
    ($($variant:ident $id:literal $label:literal [$($chord:literal),*];)*) => {
        /// An action with no arguments. Give it to [`EditorSession::run`](crate::EditorSession::run).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Command {
            $(#[doc = concat!($label, ".")] $variant,)*
        }

        impl Command {
            /// Every command.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its lasting name, for preferences and scripts.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// Its name for people.
            pub const fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }

            pub(crate) const fn default_chords(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$($chord),*],)* }
            }
        }
    };
}

commands! {
    New "new" "New Scene" ["Ctrl+N"];
    Open "open" "Open…" ["Ctrl+O"];
    Save "save" "Save" ["Ctrl+S"];
    SaveAs "save_as" "Save As…" ["Ctrl+Shift+S"];
    Import "import" "Import Model…" ["Ctrl+I"];
    Export "export" "Export…" ["Ctrl+E"];
    CompareWithCommit "compare_with_commit" "Compare with Last Commit" [];
    CompareWithFile "compare_with_file" "Compare with File…" [];
    StopComparing "stop_comparing" "Stop Comparing" [];
    NextConflict "next_conflict" "Next Conflict" ["N"];
    PreviousConflict "previous_conflict" "Previous Conflict" ["Shift+N"];
    KeepOurs "keep_ours" "Keep Ours" [];
    TakeTheirs "take_theirs" "Take Theirs" [];
    KeepAllOurs "keep_all_ours" "Keep Ours for All Conflicts" [];
    TakeAllTheirs "take_all_theirs" "Take Theirs for All Conflicts" [];
    Quit "quit" "Quit" ["Ctrl+Q"];

    Undo "undo" "Undo" ["Ctrl+Z"];
    Redo "redo" "Redo" ["Ctrl+Shift+Z", "Ctrl+Y"];
    Cut "cut" "Cut" ["Ctrl+X"];
    Copy "copy" "Copy" ["Ctrl+C"];
    Paste "paste" "Paste" ["Ctrl+V"];
    Duplicate "duplicate" "Duplicate" ["Ctrl+D"];
    Delete "delete" "Delete" ["Delete", "Backspace"];
    DeleteKeepingChildren "delete_keeping_children" "Delete and Keep Children" ["Shift+Delete"];
    Rename "rename" "Rename" ["F2"];
    Group "group" "Group" ["Ctrl+G"];
    Ungroup "ungroup" "Ungroup" ["Ctrl+Shift+G"];
    DropToFloor "drop_to_floor" "Drop to Floor" ["End"];
    ToggleHidden "toggle_hidden" "Hide or Show" ["H"];
    ShowAll "show_all" "Show All" ["Alt+H"];
    ToggleLocked "toggle_locked" "Lock or Unlock" ["K"];

    Cancel "cancel" "Cancel or Deselect" ["Escape"];
    SelectAll "select_all" "Select All" ["Ctrl+A"];
    SelectNone "select_none" "Select None" ["Ctrl+Shift+A"];
    SelectInverse "select_inverse" "Invert Selection" ["Ctrl+Shift+I"];
    SelectParent "select_parent" "Select Parent" ["["];
    SelectChildren "select_children" "Select Children" ["]"];
    SelectSameMesh "select_same_mesh" "Select Same Mesh" ["Shift+M"];
    SelectGrid "select_grid" "Select Grid" [];
    SelectionBack "selection_back" "Previous Selection" ["Alt+Left"];
    SelectionForward "selection_forward" "Next Selection" ["Alt+Right"];

    Translate "translate" "Move Tool" ["T"];
    Rotate "rotate" "Rotate Tool" ["R"];
    Scale "scale" "Scale Tool" ["S"];
    ToggleSpace "toggle_space" "World or Local Axes" ["L"];
    CyclePivot "cycle_pivot" "Next Pivot" ["P"];
    ToggleSnap "toggle_snap" "Snapping" ["Shift+S"];

    Play "play" "Play" ["F5"];
    Pause "pause" "Pause" ["F6"];
    Step "step" "Step" ["F7"];
    Stop "stop" "Stop" ["F8"];
    StopKeeping "stop_keeping" "Stop and Keep Selected Transforms" ["Shift+F8"];
    Settle "settle" "Let Fall and Settle" ["Shift+End"];
    ToggleColliders "toggle_colliders" "Show All Colliders" ["C"];
    ToggleColliderSelection "toggle_collider_selection" "Select by Collider" [];

    Frame "frame" "Frame Selection" ["F"];
    FrameAll "frame_all" "Frame All" ["Shift+F"];
    ToggleIsolation "toggle_isolation" "Isolate Selection" ["I"];
    ToggleXray "toggle_xray" "X-Ray" ["X"];
    ToggleGrid "toggle_grid" "Grid" ["G"];
    ToggleIcons "toggle_icons" "Icons" [];
    ToggleGizmo "toggle_gizmo" "Gizmo" [];
    ToggleOrthographic "toggle_orthographic" "Orthographic" ["5"];
    ViewFront "view_front" "View from Front" ["1"];
    ViewBack "view_back" "View from Back" ["Ctrl+1"];
    ViewRight "view_right" "View from Right" ["3"];
    ViewLeft "view_left" "View from Left" ["Ctrl+3"];
    ViewTop "view_top" "View from Top" ["7"];
    ViewBottom "view_bottom" "View from Bottom" ["Ctrl+7"];
    LookThroughCamera "look_through_camera" "Look Through Camera" ["0"];
    AlignCameraToView "align_camera_to_view" "Align Camera to View" ["Ctrl+0"];
    Palette "palette" "Command Palette…" ["Ctrl+P", "Ctrl+Shift+P"];

    RevertToSaved "revert_to_saved" "Revert to Saved" [];
}

impl Command {
    /// The command with this [`id`](Self::id).
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|command| command.id() == id)
    }
}
