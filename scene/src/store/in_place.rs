//! Showing a prefab's own scene where one of its instances stands in another.

use std::path::Path;

use glam::Affine3A;

use super::Scene;
use crate::SceneRead;
use crate::prefab::name_of;

impl Scene {
    /// Gives every entity the world matrix that it has in an instance of this scene, whose file is at `path`. No
    /// transform changes, so nothing that is saved does.
    ///
    /// An instance takes the place of a [single root](SceneRead::fixed_root), so call this again when that has moved.
    #[doc(hidden)]
    pub fn show_as_instance(&mut self, path: &Path, world_from_instance: Affine3A) {
        if self.prefab_name.is_none() {
            self.prefab_name = Some(name_of(path));
        }
        let root_from_scene = self.fixed_root().map(|root| self.transform(root).matrix().as_daffine3().inverse());
        // A root with a scale of zero has no inverse.
        let world_from_scene = match root_from_scene.filter(|inverse| inverse.is_finite()) {
            Some(root_from_scene) => (world_from_instance.as_daffine3() * root_from_scene).as_affine3a(),
            None => world_from_instance,
        };
        if world_from_scene == self.world_from_scene() || !world_from_scene.is_finite() {
            return;
        }
        self.placements.world_from_scene = world_from_scene;
        for root in Vec::from_iter(self.roots()) {
            self.placements.invalidate(root.slot());
        }
    }

    /// What the roots' transforms are relative to. It is the identity, unless the scene is a prefab that is being edited
    /// in the place of one of its instances.
    #[inline]
    pub fn world_from_scene(&self) -> Affine3A {
        self.placements.world_from_scene
    }

    /// The name of the prefab, if the scene is [shown as an instance](Self::show_as_instance) of it.
    #[doc(hidden)]
    pub fn prefab_name(&self) -> Option<&str> {
        self.prefab_name.as_deref()
    }
}
