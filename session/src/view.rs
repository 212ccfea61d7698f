//! The viewport: where it is, and which camera it shows.

use foldhash::HashMap;
use glam::Affine3A;
use maquette_assets::Aabb;
use maquette_runtime::CameraView;
use maquette_scene::components::Camera as SceneCamera;
use maquette_scene::{EntityId, SceneRead};
use maquette_selection::EntityTarget;
use maquette_viewport::{CameraController, Placement, ViewError, Viewport};

use crate::bounds::Extent;
use crate::tasks::aside::Pass;
use crate::{EditorSession, Interruption};

pub(crate) struct View {
    pub controller: CameraController,
    pub viewport: Viewport,
    /// As the host gave it. A scene camera's aspect may override the one in here.
    placement: Placement,
    looking_through: Option<EntityTarget>,
    pub enabled: bool,
}

impl Default for View {
    fn default() -> Self {
        let viewport = Viewport::default();
        Self {
            controller: CameraController::default(),
            placement: *viewport.placement(),
            viewport,
            looking_through: None,
            enabled: true,
        }
    }
}

impl EditorSession {
    /// The viewport, with the camera that it shows.
    pub fn viewport(&self) -> &Viewport {
        &self.view.viewport
    }

    /// Moves or resizes the viewport. A hidden one has no size.
    pub fn place_viewport(&mut self, placement: Placement) -> Result<(), ViewError> {
        if placement != self.view.placement {
            self.view.viewport.set_placement(placement)?;
            self.view.placement = placement;
            self.sync_camera();
        }
        Ok(())
    }

    /// Says whether the viewport takes pointer input, which it should not while a dialog is open.
    pub fn enable_viewport(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.view.enabled, enabled) && !enabled {
            self.interrupt(Interruption::PointerLost);
        }
    }

    /// The editor's own camera.
    pub fn camera(&self) -> &CameraController {
        &self.view.controller
    }

    /// Moves the editor's own camera, and returns the viewport to it from a scene camera.
    pub fn move_camera<T>(&mut self, change: impl FnOnce(&mut CameraController, &Viewport) -> T) -> T {
        self.view.looking_through = None;
        let result = change(&mut self.view.controller, &self.view.viewport);
        self.sync_camera();
        result
    }

    /// The scene camera that the viewport shows, if it shows one.
    pub fn looking_through(&self) -> Option<EntityId> {
        self.view.looking_through?.resolve(self.scene()).filter(|&id| self.scene().has::<SceneCamera>(id))
    }

    /// Shows the view of an entity with a camera, letterboxed to its aspect; or the editor's own for `None`.
    pub fn look_through(&mut self, camera: Option<EntityId>) {
        self.view.looking_through = camera.and_then(|id| EntityTarget::new(self.document.scene(), id));
        self.sync_camera();
    }

    /// The active entity if it has a camera, or else the first camera in the document that is not hidden.
    pub fn scene_camera(&self) -> Option<EntityId> {
        self.selection.active(self.scene()).filter(|&id| self.scene().has::<SceneCamera>(id)).or_else(|| {
            let mut cameras = Vec::new();
            self.scene()
                .for_each::<SceneCamera>(|id, _| cameras.extend(self.scene().inherited_flags(id).active.then_some(id)));
            self.scene().sort_document_order(&mut cameras);
            cameras.first().copied()
        })
    }

    /// Eases the camera to show the selection, or everything if nothing is selected.
    pub(crate) fn frame_selection(&mut self) {
        if self.selection.is_grid_selected() {
            self.frame(Aabb::around([self.document.scene().grid().origin]));
        } else if self.selection.is_empty() {
            self.frame_all();
        } else {
            let (scene, selection) = (self.document.scene(), &self.selection);
            let mut entities = Vec::from_iter(selection.roots(scene).iter().flat_map(|&root| scene.subtree(root)));
            // With nothing shown, the camera still goes to where the selection would be.
            let is_shown = |id: &EntityId| self.followers.is_shown(scene, *id);
            if entities.iter().any(is_shown) {
                entities.retain(is_shown);
            }
            // A group has no icon, and any other parent that was chosen has one.
            let selected = selection.slots();
            let has_chosen_icon = |id: EntityId| selected.contains(id.index()) && !scene.flags(id).group;
            let extent = Extent::of(scene, &self.play.animator(), &entities, has_chosen_icon);
            self.frame(extent.whole());
        }
    }

    pub(crate) fn frame_all(&mut self) {
        // Only the extractor knows what isolation shows.
        if !self.works_aside() || self.is_isolating() {
            return self.frame(self.shown_extent().whole());
        }
        let posed: HashMap<EntityId, Aabb> =
            self.play.animator().deformations().map(|(id, deformation)| (id, deformation.bounds)).collect();
        self.begin_pass(Pass::Framing, move |scene| {
            let shown = Vec::from_iter(scene.entities().filter(|&id| scene.inherited_flags(id).active));
            let extent = Extent::of_posed(scene, |id| posed.get(&id).copied(), &shown, |_| false);
            move |session: &mut Self| session.frame(extent.whole())
        });
    }

    /// Puts the camera at once where it shows all the meshes, however far off a light or a camera is. It suits the first
    /// look at a file.
    pub fn frame_meshes(&mut self) {
        self.frame(self.shown_extent().solid());
        self.move_camera(|camera, _| camera.finish_easing());
    }

    fn shown_extent(&self) -> Extent {
        let shown = Vec::from_iter(self.scene().entities().filter(|&id| self.followers.is_shown(self.scene(), id)));
        Extent::of(self.scene(), &self.play.animator(), &shown, |_| false)
    }

    fn frame(&mut self, bounds: Aabb) {
        // The last request wins.
        self.cancel_pass(Pass::Framing);
        if !bounds.is_empty() {
            self.move_camera(|camera, viewport| camera.frame(bounds.min, bounds.max, viewport.aspect()));
        }
    }

    /// The pose of the camera that the viewport shows.
    pub(crate) fn world_from_view(&self) -> Affine3A {
        let camera = self.view.viewport.camera();
        Affine3A::from_rotation_translation(camera.rotation, camera.position)
    }

    /// Gives the viewport its camera. Its revisions only rise if something differs.
    pub(crate) fn sync_camera(&mut self) {
        let view_of = |id| Some(CameraView::new(self.document.scene().get(id)?, self.drawn_world(id)));
        let seen = self.looking_through().and_then(view_of);
        let view = &mut self.view;
        let camera = seen.map_or(view.controller.camera(), |seen| seen.camera);
        let aspect = seen.and_then(|seen| seen.aspect).or(view.placement.aspect);
        view.viewport.set_camera(camera);
        view.viewport.set_placement(Placement { aspect, ..view.placement }).expect("both aspects have been checked");
    }
}
