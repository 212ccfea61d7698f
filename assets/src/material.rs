//! Surfaces, in glTF's metallic-roughness model. Each factor multiplies its texture.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize};

use crate::AssetId;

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
            _non_exhaustive: (),
        }
    }
}

impl Material {
    /// The five texture slots: base colour, metallic-roughness, normal, occlusion, emissive. Hidden, since more may come.
    #[doc(hidden)]
    pub fn slots(&self) -> [Option<TextureSlot>; 5] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ]
    }

    /// [`Self::slots`], to write.
    #[doc(hidden)]
    pub fn slots_mut(&mut self) -> [&mut Option<TextureSlot>; 5] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ]
    }
}
