//! Moving the active view's camera to where it shows the selection, or everything.

use foldhash::HashMap;
use maquette_assets::Aabb;
use maquette_scene::{EntityId, SceneRead};

use crate::EditorSession;
use crate::bounds::Extent;
use crate::tasks::aside::Pass;

impl EditorSession {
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
        // Only the extractor knows what hiding and isolation leave.
        if !self.works_aside() || self.is_isolating() || self.hidden_count() > 0 {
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
    #[doc(hidden)]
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
}
