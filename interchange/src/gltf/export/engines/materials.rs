//! What an engine's importer passes over in a material. It is in the file all the same, for an importer that reads it.

use std::collections::BTreeMap;

use maquette_assets::Material;
use maquette_scene::Scene;

use super::losses::and_more;
use crate::Engine;
use crate::losses::ExportWarnings;

/// Gives one warning for each feature, which names the first material that has it.
pub fn report(scene: &Scene, engine: Engine, warnings: &mut ExportWarnings) {
    let assets = scene.assets();
    let mut names_by_feature = BTreeMap::<&str, Vec<&str>>::new();
    for id in assets.with_dependencies(scene.used_assets()) {
        let Some(material) = assets.material(id) else { continue };
        for feature in unread_features(material, engine) {
            names_by_feature.entry(feature).or_default().push(assets.name(id).unwrap_or_default());
        }
    }
    for (feature, names) in names_by_feature {
        let first = names.iter().min().expect("a material put the feature there");
        warnings.note_about_scene(format!("{engine} does not read {feature} ({})", and_more(first, names.len())));
    }
}

fn unread_features(material: &Material, engine: Engine) -> impl Iterator<Item = &'static str> {
    let (default, is_godot) = (Material::default(), engine == Engine::Godot);
    let has_specular = (material.specular, material.specular_color) != (default.specular, default.specular_color)
        || material.specular_texture.is_some()
        || material.specular_color_texture.is_some();
    // Both engines have one transform for all of a material's textures.
    let transforms = Vec::from_iter(material.slots().into_iter().flatten().map(|slot| slot.texture_from_mesh()));
    let shared = material.base_color_texture.map(|slot| slot.texture_from_mesh()).unwrap_or_default();
    let is_turned = material.slots().into_iter().flatten().any(|slot| slot.rotation != 0.0);
    let features = [
        ("a material's sheen", material.sheen_color != default.sheen_color),
        ("a material's clear coat", is_godot && material.clearcoat > 0.0),
        ("a material's transmission or volume", is_godot && material.transmission > 0.0),
        ("a material's index of refraction", is_godot && material.ior != default.ior),
        ("a material's specular settings", is_godot && has_specular),
        ("a texture's rotation", is_godot && is_turned),
        ("a texture's transform that differs from the base colour's", transforms.iter().any(|own| *own != shared)),
    ];
    features.into_iter().filter(|(_, is_unread)| *is_unread).map(|(feature, _)| feature)
}
