//! Choosing among the material variants of a model. That only points its entities at other meshes.

use std::collections::BTreeMap;

use maquette_assets::AssetId;
use maquette_history::{HistoryError, Operation};
use maquette_scene::components::MeshRenderer;
use maquette_scene::{EntityId, Scene, SceneRead, Uuid};

use crate::{EditorSession, Interruption, SessionError};

/// The material variants that the meshes of some entities have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MaterialVariants {
    /// All that there are to choose from, in order of name.
    pub names: Vec<String>,
    /// Those of them that some mesh shows. It is empty while all have their own materials.
    pub shown: Vec<String>,
}

impl MaterialVariants {
    /// Those of these entities alone, without their children.
    pub fn of(scene: &Scene, entities: impl IntoIterator<Item = EntityId>) -> Self {
        let mut found = Self::default();
        let mut is_shown = BTreeMap::<&str, bool>::new();
        for mesh in users_by_mesh(scene, entities).into_keys().filter_map(|mesh| scene.assets().mesh(mesh)) {
            for variant in &mesh.variants {
                *is_shown.entry(&variant.name).or_default() |= variant.is_shown();
            }
        }
        for (name, is_shown) in is_shown {
            found.names.push(name.to_owned());
            found.shown.extend(is_shown.then(|| name.to_owned()));
        }
        found
    }
}

/// The entities whose meshes have variants.
fn users_by_mesh(scene: &Scene, entities: impl IntoIterator<Item = EntityId>) -> BTreeMap<AssetId, Vec<Uuid>> {
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for id in entities {
        if let Some(renderer) = scene.get::<MeshRenderer>(id)
            && scene.assets().mesh(renderer.mesh).is_some_and(|mesh| !mesh.variants.is_empty())
        {
            users.entry(renderer.mesh).or_default().push(scene.uuid(id));
        }
    }
    users
}

impl EditorSession {
    /// Shows a material variant on these entities and all below them, as one undo step. With `None`, and on meshes
    /// that lack the variant, the model's own materials show. A name that none of them has is refused.
    pub fn choose_material_variant(&mut self, entities: &[Uuid], name: Option<&str>) -> Result<(), SessionError> {
        // Ending a drag collects the assets that nothing holds, so it must come before the meshes are made.
        self.interrupt(Interruption::Edit);
        let scene = self.document.scene();
        let mut below = Vec::new();
        for &entity in entities {
            below.extend(scene.subtree(scene.require(entity).map_err(HistoryError::from)?));
        }
        let known = MaterialVariants::of(scene, below.iter().copied()).names;
        if let Some(name) = name.filter(|&name| !known.iter().any(|known| known == name)) {
            return Err(SessionError::UnknownMaterialVariant { name: name.to_owned(), known });
        }

        let mut operations = Vec::new();
        for (mesh, users) in users_by_mesh(scene, below) {
            let chosen = self.document.scene_mut().assets_mut().mesh_in_variant(mesh, name);
            if let Some(chosen) = chosen.filter(|&chosen| chosen != mesh) {
                operations.push(Operation::set(users, "mesh.mesh", chosen.to_string()));
            }
        }
        let label = format!("Show the material variant {}", name.unwrap_or("Default"));
        self.apply(Operation::Batch { label, operations })?;
        Ok(())
    }
}
