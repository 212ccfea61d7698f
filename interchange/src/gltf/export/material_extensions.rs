//! The extensions of a material. Each is written only if one of its fields is not at its default.

use maquette_assets::{Material, TextureSlot};
use serde_json::{Map, Value};

use super::glb::{number, numbers};

/// An extension's object, before its textures have their indices.
pub struct MaterialExtension {
    pub name: &'static str,
    /// What a warning calls it.
    pub title: &'static str,
    pub factors: Map<String, Value>,
    pub textures: Vec<(&'static str, TextureSlot)>,
}

pub const COAT_NORMALS: &str = "clearcoatNormalTexture";

impl MaterialExtension {
    fn new<const N: usize>(name: &'static str, title: &'static str, factors: [(&str, Value); N]) -> Self {
        let given = factors.into_iter().filter(|(_, value)| !value.is_null());
        Self { name, title, factors: given.map(|(key, value)| (key.to_owned(), value)).collect(), textures: Vec::new() }
    }

    fn with(mut self, key: &'static str, slot: Option<TextureSlot>) -> Self {
        self.textures.extend(slot.map(|slot| (key, slot)));
        self
    }
}

/// The extensions that a material needs. An unlit one may have none.
pub fn material_extensions(material: &Material) -> Vec<MaterialExtension> {
    if material.unlit {
        return Vec::new();
    }
    let pairs = every_extension(material).into_iter().zip(every_extension(&Material::default()));
    let changed = pairs.filter(|(ours, plain)| ours.factors != plain.factors || !ours.textures.is_empty());
    changed.map(|(ours, _)| ours).collect()
}

/// The warning for a material that goes to a format with no extensions, if it has any.
pub fn describe_lost_extensions(format: &str, name: &str, material: &Material) -> Option<String> {
    let titles = Vec::from_iter(material_extensions(material).into_iter().map(|lost| lost.title)).join(", ");
    (!titles.is_empty()).then(|| format!("{format} will draw the material \"{name}\" without its {titles}"))
}

fn every_extension(material: &Material) -> [MaterialExtension; 6] {
    let specular =
        [("specularFactor", number(material.specular)), ("specularColorFactor", numbers(material.specular_color))];
    let transmission = [("transmissionFactor", number(material.transmission))];
    let volume = [
        ("thicknessFactor", number(material.thickness)),
        ("attenuationColor", numbers(material.attenuation_color)),
        ("attenuationDistance", material.attenuation_distance.map_or(Value::Null, number)),
    ];
    let clearcoat = [
        ("clearcoatFactor", number(material.clearcoat)),
        ("clearcoatRoughnessFactor", number(material.clearcoat_roughness)),
    ];
    let sheen = [
        ("sheenColorFactor", numbers(material.sheen_color)),
        ("sheenRoughnessFactor", number(material.sheen_roughness)),
    ];
    [
        MaterialExtension::new("KHR_materials_ior", "index of refraction", [("ior", number(material.ior))]),
        MaterialExtension::new("KHR_materials_specular", "specular", specular)
            .with("specularTexture", material.specular_texture)
            .with("specularColorTexture", material.specular_color_texture),
        MaterialExtension::new("KHR_materials_transmission", "transmission", transmission)
            .with("transmissionTexture", material.transmission_texture),
        MaterialExtension::new("KHR_materials_volume", "volume", volume)
            .with("thicknessTexture", material.thickness_texture),
        MaterialExtension::new("KHR_materials_clearcoat", "clear coat", clearcoat)
            .with("clearcoatTexture", material.clearcoat_texture)
            .with("clearcoatRoughnessTexture", material.clearcoat_roughness_texture)
            .with(COAT_NORMALS, material.clearcoat_normal_texture),
        MaterialExtension::new("KHR_materials_sheen", "sheen", sheen)
            .with("sheenColorTexture", material.sheen_color_texture)
            .with("sheenRoughnessTexture", material.sheen_roughness_texture),
    ]
}
