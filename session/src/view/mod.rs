//! The views of the scene: one, two or four, which share the part of the window that the host gives them.
//!
//! Commands and the camera's methods act on the *active* view. Pointer input goes to the *pointed* view, which is the
//! one under the pointer, or the one that its press began in. A press or a key makes that the active one. Merely passing
//! over a view does not, or the way to a menu would change what the menu acts on.

mod drawing;
mod framing;
mod views;

use glam::{Affine3A, Vec2};
use maquette_runtime::CameraView;
use maquette_scene::components::Camera as SceneCamera;
use maquette_scene::{EntityId, SceneRead};
use maquette_selection::EntityTarget;
use maquette_viewport::{CameraController, Placement, Split, ViewError, ViewLayout, Viewport};

pub(crate) use self::views::{MAIN_VIEW, Views};
pub use self::views::{ViewArrangement, ViewLook};
use crate::{EditorSession, Interruption};

/// One view, as it is now.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ViewState {
    /// Its part of the window, with the camera that it shows.
    pub viewport: Viewport,
    /// Its own camera.
    pub camera: CameraController,
    /// The scene camera that it shows instead, if any.
    pub looking_through: Option<EntityId>,
    /// Whether that is the player's, in a level that is running.
    pub is_player_view: bool,
    /// How it draws.
    pub look: ViewLook,
}

impl EditorSession {
    /// The active view's viewport, with the camera that it shows.
    pub fn viewport(&self) -> &Viewport {
        self.views.viewport(self.views.active())
    }

    /// The viewport of the view at a window position, or of the active view if there is none there.
    #[doc(hidden)]
    pub fn viewport_at(&self, at: Vec2) -> &Viewport {
        self.views.viewport(self.view_at(at).unwrap_or(self.views.active()))
    }

    /// The number of the view at a window position.
    pub fn view_at(&self, at: Vec2) -> Option<usize> {
        self.views.index_at(at)
    }

    /// The views that are shown, by number. The first is the main view, which every layout has.
    pub fn views(&self) -> Vec<ViewState> {
        let state = |index| ViewState {
            viewport: *self.views.viewport(index),
            camera: *self.views.controller(index),
            looking_through: self.looking_through_in(index),
            is_player_view: self.is_player_view_in(index),
            look: self.views.look(index, &self.preferences),
        };
        (0..self.views.count()).map(state).collect()
    }

    /// The part of the window that the views share.
    pub fn view_area(&self) -> &Placement {
        self.views.area()
    }

    /// Moves or resizes the part of the window that the views share. A hidden one has no size.
    pub fn place_viewport(&mut self, placement: Placement) -> Result<(), ViewError> {
        if placement != *self.views.area() {
            self.views.set_area(placement)?;
            self.sync_camera();
        }
        Ok(())
    }

    /// How many views there are, and where the dividers between them lie.
    pub fn split(&self) -> Split {
        self.views.split()
    }

    /// Changes the layout or moves its dividers. Views that appear show what the main view does, each from its side.
    pub fn set_split(&mut self, split: Split) {
        if split.layout != self.split().layout {
            self.interrupt(Interruption::PointerLost);
            // A view that is hidden answers no pick.
            self.picks.cancel_all();
        }
        self.views.set_split(split);
        self.sync_camera();
    }

    /// Like [`set_split`](Self::set_split), leaving the dividers where they are.
    pub fn set_view_layout(&mut self, layout: ViewLayout) {
        let mut split = self.split();
        split.layout = layout;
        self.set_split(split);
    }

    /// The number of the view that commands act on.
    pub fn active_view(&self) -> usize {
        self.views.active()
    }

    /// Has commands act on another view. That ends a drag in the last one.
    pub fn activate_view(&mut self, index: usize) -> Result<(), ViewError> {
        if index >= self.views.count() {
            return Err(ViewError::NoSuchView(self.views.count()));
        }
        self.activate_shown_view(index);
        Ok(())
    }

    /// Has commands act on the view that every layout has.
    #[doc(hidden)]
    pub fn activate_main_view(&mut self) {
        self.activate_shown_view(MAIN_VIEW);
    }

    fn activate_shown_view(&mut self, index: usize) {
        if index != self.views.pointed() {
            self.interrupt(Interruption::PointerLost);
        }
        self.views.activate(index);
    }

    /// Moves the other views' cameras, without turning them, to show what the active view does.
    #[doc(hidden)]
    pub fn center_other_views(&mut self) {
        self.views.center_on_active();
        self.sync_camera();
    }

    /// How the active view draws.
    pub fn view_look(&self) -> ViewLook {
        self.views.look(self.views.active(), &self.preferences)
    }

    /// Changes how the active view draws.
    pub fn set_view_look(&mut self, look: ViewLook) {
        self.picks.hover_is_stale();
        self.views.set_look(self.views.active(), look, &mut self.preferences);
    }

    /// What a host keeps of the views between runs, besides the preferences and the main view's camera.
    pub fn view_arrangement(&self) -> ViewArrangement {
        self.views.arrangement()
    }

    /// Brings back an [arrangement](Self::view_arrangement).
    pub fn arrange_views(&mut self, arrangement: &ViewArrangement) {
        self.interrupt(Interruption::PointerLost);
        self.picks.cancel_all();
        self.views.arrange(arrangement);
        self.sync_camera();
    }

    /// Says whether the views take pointer input, which they should not while a dialog is open.
    pub fn enable_viewport(&mut self, enabled: bool) {
        let was_enabled = self.views.is_enabled();
        self.views.set_enabled(enabled);
        if was_enabled && !enabled {
            self.views.point_at(None);
            self.interrupt(Interruption::PointerLost);
        }
    }

    /// The active view's own camera.
    pub fn camera(&self) -> &CameraController {
        self.views.controller(self.views.active())
    }

    /// Moves the active view's own camera, and returns the view to it from a scene camera.
    pub fn move_camera<T>(&mut self, change: impl FnOnce(&mut CameraController, &Viewport) -> T) -> T {
        let viewport = *self.viewport();
        let result = change(self.views.controller_mut(self.views.active()), &viewport);
        self.sync_camera();
        result
    }

    /// The scene camera that the active view shows, if it shows one.
    pub fn looking_through(&self) -> Option<EntityId> {
        self.looking_through_in(self.views.active())
    }

    pub(crate) fn looking_through_in(&self, view: usize) -> Option<EntityId> {
        let id = self.views.looking_through(view)?.resolve(self.scene())?;
        self.scene().has::<SceneCamera>(id).then_some(id)
    }

    /// Has the active view show what an entity's camera sees, letterboxed to its aspect; or its own camera for `None`.
    pub fn look_through(&mut self, camera: Option<EntityId>) {
        self.look_through_in(self.views.active(), camera);
    }

    pub(crate) fn look_through_in(&mut self, view: usize, camera: Option<EntityId>) {
        let target = camera.and_then(|id| EntityTarget::new(self.scene(), id));
        self.views.look_through(view, target);
        self.sync_camera();
    }

    /// The active entity if it has a camera, or else the first camera in the document that is not hidden.
    pub fn scene_camera(&self) -> Option<EntityId> {
        let scene = self.scene();
        if let Some(active) = self.selection.active(scene).filter(|&id| scene.has::<SceneCamera>(id)) {
            return Some(active);
        }
        let mut cameras = Vec::new();
        scene.for_each::<SceneCamera>(|id, _| {
            if scene.inherited_flags(id).active {
                cameras.push(id);
            }
        });
        scene.sort_document_order(&mut cameras);
        cameras.first().copied()
    }

    /// The pose of the camera that the active view shows.
    pub(crate) fn world_from_view(&self) -> Affine3A {
        let camera = self.viewport().camera();
        Affine3A::from_rotation_translation(camera.rotation, camera.position)
    }

    /// Gives each viewport its place and its camera.
    pub(crate) fn sync_camera(&mut self) {
        for index in 0..self.views.count() {
            let view_of = |id| Some(CameraView::new(self.scene().get(id)?, self.drawn_world(id)));
            let seen = self.looking_through_in(index).and_then(view_of);
            self.views.show(index, seen);
        }
    }
}
