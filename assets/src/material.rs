//! Surfaces, in glTF's metallic-roughness model with its extensions. Each factor multiplies its texture.
//!
//! The extensions' fields are not written at their defaults, so a material without them is stored as it always was.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

use crate::AssetId;

/// That of glass and most plastics, which mirror 4% of the light straight on.
const USUAL_IOR: f32 = 1.5;

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// Below [`Material::alpha_cutoff`] the surface is not there.
    Mask,
    /// The surface is blended over what lies behind it.
    Blend,
}

/// A material's use of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextureSlot {
    /// The texture. If it is missing, the material's factor applies alone.
    pub texture: AssetId,
    /// Which of a mesh's two sets of coordinates to use.
    pub uv_set: u8,
    /// Added to the coordinates last.
    pub offset: [f32; 2],
    /// Turns the coordinates counter-clockwise about their origin, in radians.
    pub rotation: f32,
    /// Multiplies the coordinates first.
    pub scale: [f32; 2],
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl Default for TextureSlot {
    fn default() -> Self {
        Self::new(AssetId::NIL)
    }
}

impl TextureSlot {
    /// The texture on the first set of coordinates, untransformed.
    pub fn new(texture: AssetId) -> Self {
        Self { texture, uv_set: 0, offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2], _non_exhaustive: () }
    }

    /// Takes a mesh's coordinates to the texture's.
    pub fn texture_from_mesh(&self) -> Affine2 {
        // V runs down the image, so counter-clockwise is a negative angle.
        Affine2::from_scale_angle_translation(Vec2::from(self.scale), -self.rotation, Vec2::from(self.offset))
    }
}

/// A surface. The default is a matt light grey; start from that, since it may gain fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Material {
    /// Linear RGB, and alpha.
    pub base_color: [f32; 4],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// The light given off, in linear RGB.
    pub emissive_color: [f32; 3],
    /// Multiplies `emissive_color`.
    pub emissive_strength: f32,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// The threshold of [`AlphaMode::Mask`].
    pub alpha_cutoff: f32,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without lighting.
    pub unlit: bool,
    /// Multiplies the X and Y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// Colour and alpha.
    pub base_color_texture: Option<TextureSlot>,
    /// Roughness in green, metal in blue.
    pub metallic_roughness_texture: Option<TextureSlot>,
    /// Normals in tangent space, +Y up.
    pub normal_texture: Option<TextureSlot>,
    /// Ambient occlusion in red.
    pub occlusion_texture: Option<TextureSlot>,
    /// Emitted colour.
    pub emissive_texture: Option<TextureSlot>,
    /// The index of refraction: 1 or more, and 1.5 by default. With 0, `specular_color` is the reflectance itself, as in
    /// the specular-glossiness model.
    #[serde(skip_serializing_if = "is_usual_ior")]
    pub ior: f32,
    /// Multiplies all that a dielectric mirrors, from 0 to 1.
    #[serde(skip_serializing_if = "is_one")]
    pub specular: f32,
    /// Multiplies what a dielectric mirrors straight on, in linear RGB. It may exceed 1.
    #[serde(skip_serializing_if = "is_white")]
    pub specular_color: [f32; 3],
    /// `specular` in alpha.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specular_texture: Option<TextureSlot>,
    /// `specular_color`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specular_color_texture: Option<TextureSlot>,
    /// The share of the light entering a dielectric that passes through it, from 0 to 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub transmission: f32,
    /// `transmission` in red.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transmission_texture: Option<TextureSlot>,
    /// How far it is through the solid below the surface, in the mesh's units. At 0 it is a thin wall, which bends no light.
    #[serde(skip_serializing_if = "is_zero")]
    pub thickness: f32,
    /// `thickness` in green.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thickness_texture: Option<TextureSlot>,
    /// What is left of white light after `attenuation_distance` inside the solid, in linear RGB.
    #[serde(skip_serializing_if = "is_white")]
    pub attenuation_color: [f32; 3],
    /// In metres, above 0. With none, the solid absorbs nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attenuation_distance: Option<f32>,
    /// How much of a clear varnish lies over the rest, from 0 to 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub clearcoat: f32,
    /// The varnish's perceptual roughness, from 0 to 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub clearcoat_roughness: f32,
    /// Multiplies the X and Y of `clearcoat_normal_texture`.
    #[serde(skip_serializing_if = "is_one")]
    pub clearcoat_normal_scale: f32,
    /// `clearcoat` in red.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearcoat_texture: Option<TextureSlot>,
    /// `clearcoat_roughness` in green.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearcoat_roughness_texture: Option<TextureSlot>,
    /// The varnish's normals. With none, it follows the mesh's, and not `normal_texture`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearcoat_normal_texture: Option<TextureSlot>,
    /// The colour of the fibres that catch the light at the rim of cloth, in linear RGB from 0 to 1.
    #[serde(skip_serializing_if = "is_black")]
    pub sheen_color: [f32; 3],
    /// How far those fibres lean, from 0 to 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub sheen_roughness: f32,
    /// `sheen_color`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheen_color_texture: Option<TextureSlot>,
    /// `sheen_roughness` in alpha.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheen_roughness_texture: Option<TextureSlot>,
    /// More fields may come, so end a literal with `..Default::default()`.
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: [0.6, 0.6, 0.6, 1.0],
            metallic: 0.0,
            roughness: 0.7,
            emissive_color: [0.0; 3],
            emissive_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
            ior: USUAL_IOR,
            specular: 1.0,
            specular_color: [1.0; 3],
            specular_texture: None,
            specular_color_texture: None,
            transmission: 0.0,
            transmission_texture: None,
            thickness: 0.0,
            thickness_texture: None,
            attenuation_color: [1.0; 3],
            attenuation_distance: None,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            clearcoat_texture: None,
            clearcoat_roughness_texture: None,
            clearcoat_normal_texture: None,
            sheen_color: [0.0; 3],
            sheen_roughness: 0.0,
            sheen_color_texture: None,
            sheen_roughness_texture: None,
            _non_exhaustive: (),
        }
    }
}

impl Material {
    /// How many of [`Self::slots`] are of glTF's core model. The extensions' follow.
    #[doc(hidden)]
    pub const CORE_SLOTS: usize = 5;

    /// The texture slots, in the order of the fields. Hidden, since more may come.
    #[doc(hidden)]
    pub fn slots(&self) -> [Option<TextureSlot>; 14] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
            self.specular_texture,
            self.specular_color_texture,
            self.transmission_texture,
            self.thickness_texture,
            self.clearcoat_texture,
            self.clearcoat_roughness_texture,
            self.clearcoat_normal_texture,
            self.sheen_color_texture,
            self.sheen_roughness_texture,
        ]
    }

    /// [`Self::slots`], to write.
    #[doc(hidden)]
    pub fn slots_mut(&mut self) -> [&mut Option<TextureSlot>; 14] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
            &mut self.specular_texture,
            &mut self.specular_color_texture,
            &mut self.transmission_texture,
            &mut self.thickness_texture,
            &mut self.clearcoat_texture,
            &mut self.clearcoat_roughness_texture,
            &mut self.clearcoat_normal_texture,
            &mut self.sheen_color_texture,
            &mut self.sheen_roughness_texture,
        ]
    }
}

fn is_zero(factor: &f32) -> bool {
    *factor == 0.0
}

fn is_one(factor: &f32) -> bool {
    *factor == 1.0
}

fn is_usual_ior(ior: &f32) -> bool {
    *ior == USUAL_IOR
}

fn is_black(color: &[f32; 3]) -> bool {
    *color == [0.0; 3]
}

fn is_white(color: &[f32; 3]) -> bool {
    *color == [1.0; 3]
}
