//! The scene that an export writes, where that is not the scene as it stands: a part of it, one with its brushes
//! merged, or one without its placeholders' meshes. It is a copy with the same UUIDs, so no format needs to know of these.

mod merged_brushes;

use maquette_scene::components::MeshRenderer;
use maquette_scene::prefab::Unpack;
use maquette_scene::{Anchor, Component, EntityId, Scene, SceneRead, Warning};
use uuid::Uuid;

use crate::ExportOptions;
use crate::error::{Read, refuse};
use crate::losses::ExportWarnings;

pub struct StagedScene {
    pub scene: Scene,
    pub warnings: Vec<Warning>,
}

/// `None` if the scene is written as it is.
pub fn stage(scene: &Scene, options: &ExportOptions) -> Read<Option<StagedScene>> {
    let mut placeholders = Vec::new();
    if scene.has_instances() {
        placeholders.extend(scene.entities().filter_map(|id| Some((scene.uuid(id), scene.missing_prefab(id)?))));
    }
    let roots = match &options.only {
        Some(chosen) => roots_among(scene, chosen)?,
        None if options.merge_brushes || !placeholders.is_empty() => scene.roots().collect(),
        None => return Ok(None),
    };
    let mut losses = ExportWarnings::default();
    let mut copy = copy_of(scene, &roots, &mut losses)?;
    for (uuid, prefab) in placeholders {
        // Its entity stays, for what hangs from it or refers to it.
        if let Some(id) = copy.find(uuid) {
            copy.remove_named(id, MeshRenderer::NAME)?;
            losses.note_missing(scene, prefab);
        }
    }
    if options.merge_brushes {
        merged_brushes::merge(&mut copy)?;
    }
    Ok(Some(StagedScene { scene: copy, warnings: losses.into_warnings() }))
}

fn roots_among(scene: &Scene, chosen: &[Uuid]) -> Read<Vec<EntityId>> {
    let mut roots = chosen.iter().map(|&uuid| scene.require(uuid)).collect::<Result<Vec<_>, _>>()?;
    if roots.is_empty() {
        refuse!("nothing is selected, so there is nothing to export");
    }
    scene.reduce_to_roots(&mut roots);
    Ok(roots)
}

fn copy_of(scene: &Scene, roots: &[EntityId], losses: &mut ExportWarnings) -> Read<Scene> {
    let mut record = scene.capture_unpacked(roots, Unpack::All)?;
    record.set_stored_anchors(|_| Anchor { parent: None, before: None });
    let mut copy = Scene::with_registry(scene.registry().clone());
    *copy.assets_mut() = scene.assets().clone();
    copy.restore(&record)?;
    copy.set_grid(scene.grid())?;
    copy.set_foreign(scene.foreign().clone());

    // What has lost its parent takes on the place and the hiding that it had from that.
    for &root in roots.iter().filter(|&&root| scene.parent(root).is_some()) {
        let copied = copy.require(scene.uuid(root))?;
        let split = scene.transform(root).split(scene.world(root));
        if split.sheared {
            losses.note(scene, root, format!("\"{}\" loses the shear that it had from its parents", scene.name(root)));
        }
        copy.set_transform(copied, split.transform)?;
        copy.set_flags(copied, scene.flags(root).with_active(scene.inherited_flags(root).active))?;
    }
    copy.propagate();
    Ok(copy)
}
