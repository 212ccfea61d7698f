//! What a material has beyond glTF's core model, as `material_extensions.glsl` reads it.
//!
//! It is a record of its own, so the table of materials is no larger for it. Only the rasteriser binds that record.
//! Many exporters give every material an index of refraction or specular factors, though, and such a level must stay
//! with the compute shaders. So the table has what those come to, in eight bytes that were padding.

use bytemuck::Zeroable;
use glam::Vec3;
use maquette_assets::{Material, TextureSlot};

use crate::records::MaterialExtensions;

/// The bits of `EXTENSIONS`.
const SPECULAR: u32 = 1;
const CLEARCOAT: u32 = 2;
const SHEEN: u32 = 4;
pub(crate) const TRANSMISSION: u32 = 8;
pub(super) const VOLUME: u32 = 16;
/// An attenuation colour of 0 would absorb infinitely fast, which a shader can't multiply by a length of 0.
const DARKEST: f32 = 1e-6;

/// A bit for each extension that changes how the material looks.
pub(super) fn in_use(material: &Material) -> u32 {
    let plain = Material::default();
    let has_specular = (material.ior, material.specular, material.specular_color)
        != (plain.ior, plain.specular, plain.specular_color)
        || material.specular_texture.or(material.specular_color_texture).is_some();
    let is_clear = material.transmission > 0.0;
    let bits = [
        (SPECULAR, has_specular),
        (CLEARCOAT, material.clearcoat > 0.0),
        (SHEEN, material.sheen_color != [0.0; 3]),
        (TRANSMISSION, is_clear),
        (VOLUME, is_clear && material.thickness > 0.0),
    ];
    bits.into_iter().filter(|&(_, is_used)| is_used && !material.unlit).map(|(bit, _)| bit).sum()
}

/// Whether the table holds all that the material's extensions do.
pub(super) fn fit_the_table(material: &Material) -> bool {
    let has_textures = material.specular_texture.or(material.specular_color_texture).is_some();
    in_use(material) & !SPECULAR == 0 && !has_textures
}

/// The table's `reflectance`. `extended_surface.glsl` works out the same for each pixel.
pub(super) fn packed_reflectance(material: &Material) -> [u32; 2] {
    let root = (material.ior - 1.0) / (material.ior + 1.0);
    let straight_on = (Vec3::from(material.specular_color) * root * root).min(Vec3::ONE);
    let fractions = straight_on.extend(1.0) * material.specular * f32::from(u16::MAX);
    let [red, green, blue, at_graze] = fractions.round().as_u16vec4().to_array().map(u32::from);
    [red | green << 16, blue | at_graze << 16]
}

pub(super) fn record(material: &Material) -> MaterialExtensions {
    let distance = material.attenuation_distance.unwrap_or(f32::INFINITY);
    let mut record = MaterialExtensions {
        specular_color: material.specular_color,
        specular: material.specular,
        absorption: material.attenuation_color.map(|left| (-left.max(DARKEST).ln() / distance).min(f32::MAX)),
        thickness: material.thickness,
        sheen_color: material.sheen_color,
        sheen_roughness: material.sheen_roughness,
        ior: material.ior,
        transmission: material.transmission,
        clearcoat: material.clearcoat,
        clearcoat_roughness: material.clearcoat_roughness,
        clearcoat_normal_scale: material.clearcoat_normal_scale,
        ..Zeroable::zeroed()
    };
    write_transforms(&mut record.texture_from_mesh, &material.slots()[Material::CORE_SLOTS..]);
    record
}

/// Writes the two rows that `transform_uv` takes, for each slot.
pub(super) fn write_transforms(rows: &mut [[f32; 4]], slots: &[Option<TextureSlot>]) {
    for (rows, slot) in rows.as_chunks_mut().0.iter_mut().zip(slots) {
        let slot = slot.unwrap_or_default();
        let [a, b, c, d, x, y] = slot.texture_from_mesh().to_cols_array();
        *rows = [[a, c, x, slot.uv_set.into()], [b, d, y, 0.0]];
    }
}
