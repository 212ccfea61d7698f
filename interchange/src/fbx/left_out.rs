//! Warnings of what a file holds that a scene can't, and of the damage that the library has mended.

use ufbx::WarningType;

use super::{Import, properties};

pub fn warn_of_all(import: &mut Import) {
    let scene = import.scene;
    // 3ds Max puts everything on the layer 0.
    let layers = scene.display_layers.iter().filter(|layer| layer.element.name != "0").count();
    let kinds = [
        (scene.nurbs_surfaces.len(), "NURBS surfaces", "; convert them to polygons"),
        (scene.nurbs_curves.len() + scene.line_curves.len(), "curves", ""),
        (scene.procedural_geometries.len(), "procedural shapes", "; convert them to polygons"),
        (scene.constraints.len(), "constraints", "; bake them into the animation"),
        (scene.cache_deformers.len(), "geometry caches", ""),
        (scene.characters.len(), "character rigs", "; their joints are kept"),
        (scene.audio_clips.len(), "sounds", ""),
        (scene.selection_sets.len(), "selection sets", ""),
        (layers, "display layers", ""),
    ];
    for (count, what, advice) in kinds {
        if count > 0 {
            import.warn(format!("its {what} ({count}) are left out{advice}"));
        }
    }
    for property in scene.materials.iter().flat_map(|material| properties::custom(&material.element)) {
        import.warn(format!("the custom property {:.60} of a material is left out", &*property.name));
    }
    if !scene.lod_groups.is_empty() {
        import.warn("of each group of levels of detail, all but the finest are hidden");
    }
    if scene.meshes.iter().any(|mesh| mesh.subdivision_display_mode == ufbx::SubdivisionDisplayMode::Smooth) {
        import.warn("meshes that are shown subdivided come as their cages; apply the subdivision");
    }

    for warning in &scene.metadata.warnings {
        match warning.type_ {
            // These lose nothing.
            WarningType::DuplicateConnection
            | WarningType::BadElementConnectedToRoot
            | WarningType::EmptyFaceRemoved => {}
            WarningType::UnknownObjDirective => {
                import.warn("lines that are not about polygons, such as curves and surfaces, were skipped");
            }
            WarningType::BadUnicode => import.warn("some names are not UTF-8, and have lost letters"),
            WarningType::UnsupportedVersion => {
                import.warn(format!("FBX version {} is not known, and may be misread", scene.metadata.version));
            }
            _ => import.warn(format!("the file is flawed, and may look wrong: {:.100}", &*warning.description)),
        }
    }
}
