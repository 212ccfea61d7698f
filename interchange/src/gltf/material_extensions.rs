//! The extensions of a material. Numbers that are out of range are brought into it, as the core model's are.
//!
//! Specular-glossiness has no fields of its own. It is the same as a dielectric with an index of refraction of 0, whose
//! specular colour is then its whole reflectance, as `KHR_materials_specular` explains.

use maquette_assets::{AssetId, ColorSpace, Material, TextureSlot};

use super::material::{TextureUse, read_slot};
use super::schema::{MaterialExtensions, SpecularGlossiness, TextureInfo};
use crate::error::Read;
use crate::input::Int;

const COLOR: TextureUse = TextureUse::AsItIs(ColorSpace::Srgb);
const DATA: TextureUse = TextureUse::AsItIs(ColorSpace::Linear);

fn share(factor: Option<f32>, default: f32) -> f32 {
    factor.unwrap_or(default).clamp(0.0, 1.0)
}

fn tint(factor: Option<[f32; 3]>, default: f32) -> [f32; 3] {
    factor.unwrap_or([default; 3]).map(|channel| channel.clamp(0.0, 1.0))
}

/// Adds the extensions to a material that was read without them. `texture` gives the id for a texture's index.
pub fn read(
    material: &mut Material,
    described: &MaterialExtensions,
    mut texture: impl FnMut(Int, TextureUse) -> Read<AssetId>,
    warn: &mut impl FnMut(&str),
) -> Read<()> {
    let mut slot = |info: &Option<Box<TextureInfo>>, how| read_slot(info, |index| texture(index, how), warn);
    if let Some(ior) = described.ior.as_ref().and_then(|described| described.ior) {
        material.ior = if ior == 0.0 { 0.0 } else { ior.max(1.0) };
    }
    if let Some(specular) = &described.specular {
        material.specular = share(specular.specular_factor, 1.0);
        material.specular_color = specular.specular_color_factor.unwrap_or([1.0; 3]).map(|channel| channel.max(0.0));
        material.specular_texture = slot(&specular.specular_texture, DATA)?;
        material.specular_color_texture = slot(&specular.specular_color_texture, COLOR)?;
    }
    if let Some(transmission) = &described.transmission {
        material.transmission = share(transmission.transmission_factor, 0.0);
        material.transmission_texture = slot(&transmission.transmission_texture, DATA)?;
    }
    if let Some(volume) = &described.volume {
        material.thickness = volume.thickness_factor.unwrap_or(0.0).max(0.0);
        material.thickness_texture = slot(&volume.thickness_texture, DATA)?;
        material.attenuation_color = tint(volume.attenuation_color, 1.0);
        material.attenuation_distance =
            volume.attenuation_distance.filter(|metres| metres.is_normal() && *metres > 0.0);
    }
    if let Some(coat) = &described.clearcoat {
        material.clearcoat = share(coat.clearcoat_factor, 0.0);
        material.clearcoat_roughness = share(coat.clearcoat_roughness_factor, 0.0);
        material.clearcoat_normal_scale = coat.clearcoat_normal_texture.as_ref().and_then(|it| it.scale).unwrap_or(1.0);
        material.clearcoat_texture = slot(&coat.clearcoat_texture, DATA)?;
        material.clearcoat_roughness_texture = slot(&coat.clearcoat_roughness_texture, DATA)?;
        material.clearcoat_normal_texture = slot(&coat.clearcoat_normal_texture, DATA)?;
    }
    if let Some(sheen) = &described.sheen {
        material.sheen_color = tint(sheen.sheen_color_factor, 0.0);
        material.sheen_roughness = share(sheen.sheen_roughness_factor, 0.0);
        material.sheen_color_texture = slot(&sheen.sheen_color_texture, COLOR)?;
        material.sheen_roughness_texture = slot(&sheen.sheen_roughness_texture, DATA)?;
    }
    // An unlit material's colour is the core model's, whatever else it says.
    if let Some(older) = described.specular_glossiness.as_ref().filter(|_| !material.unlit) {
        read_specular_glossiness(material, older, slot)?;
    }
    Ok(maquette_scene::file::check_material(material)?)
}

fn read_specular_glossiness(
    material: &mut Material,
    described: &SpecularGlossiness,
    mut slot: impl FnMut(&Option<Box<TextureInfo>>, TextureUse) -> Read<Option<TextureSlot>>,
) -> Read<()> {
    material.base_color = described.diffuse_factor.unwrap_or([1.0; 4]).map(|channel| channel.max(0.0));
    material.base_color_texture = slot(&described.diffuse_texture, COLOR)?;
    material.metallic = 0.0;
    material.ior = 0.0;
    material.specular_color = tint(described.specular_factor, 1.0);
    material.specular_color_texture = slot(&described.specular_glossiness_texture, COLOR)?;

    // Roughness is one minus the product of factor and texel, so with a texture the factor must go into its pixels.
    let glossiness = share(described.glossiness_factor, 1.0);
    material.metallic_roughness_texture =
        slot(&described.specular_glossiness_texture, TextureUse::Glossiness(glossiness))?;
    material.roughness = if material.metallic_roughness_texture.is_some() { 1.0 } else { 1.0 - glossiness };
    Ok(())
}
