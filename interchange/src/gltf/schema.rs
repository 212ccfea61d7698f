//! The JSON of a glTF file, as far as we read it.
//!
//! These types are ours, and not the `gltf` crate's, because that one knows none of the compression extensions and
//! rejects much that exporters write. Nothing here is trusted: indices and ranges are checked where they are used.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::record::{self, SceneRecord};
use crate::input::{Int, JsonList};

/// Declares JSON objects whose keys are the fields' names in camel case. Those marked `default` may lack any key.
macro_rules! objects {
    ($($(#[$attribute:meta])* $name:ident { $($(#[$on_field:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        $(#[$attribute])*
        pub struct $name { $($(#[$on_field])* pub $field: $type,)* }
    )*};
}

pub type Attributes = BTreeMap<String, Int>;

objects! {
    // What must be agreed before the rest can be understood.
    #[serde(default)]
    Header {
        asset: Option<Version>,
        extensions_used: JsonList<String>,
        extensions_required: JsonList<String>,
    }
    Version {
        version: serde_json::Value,
        min_version: Option<String>,
    }

    #[serde(default)]
    Document {
        asset: About,
        scene: Option<Int>,
        scenes: JsonList<Scene>,
        nodes: JsonList<Node>,
        meshes: JsonList<Mesh>,
        materials: JsonList<Material>,
        textures: JsonList<Texture>,
        images: JsonList<Image>,
        samplers: JsonList<Sampler>,
        skins: JsonList<Skin>,
        animations: JsonList<Animation>,
        cameras: JsonList<Camera>,
        accessors: JsonList<Accessor>,
        buffer_views: JsonList<BufferView>,
        buffers: JsonList<Buffer>,
        extensions: Option<DocumentExtensions>,
        extras: Option<Box<RawValue>>,
    }
    #[serde(default)]
    About {
        generator: serde_json::Value,
        copyright: serde_json::Value,
        extras: Option<Box<RawValue>>,
    }
    DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        lights: Option<Lights>,
        #[serde(rename = "KHR_materials_variants")]
        variants: Option<Variants>,
    }
    #[serde(default)]
    Variants {
        variants: JsonList<Variant>,
    }
    Variant {
        name: Option<String>,
    }
    #[serde(default)]
    Lights {
        lights: JsonList<Light>,
    }

    #[serde(default)]
    Scene {
        nodes: JsonList<Int>,
        extras: Option<Box<RawValue>>,
    }
    #[serde(default)]
    Node {
        name: Option<String>,
        children: JsonList<Int>,
        matrix: Option<Box<[f32; 16]>>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<Int>,
        skin: Option<Int>,
        camera: Option<Int>,
        weights: JsonList<f32>,
        extensions: Option<Box<NodeExtensions>>,
        extras: Option<Box<RawValue>>,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        light: Option<NodeLight>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Option<Visibility>,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
    }
    NodeLight {
        light: Int,
    }
    Visibility {
        visible: Option<bool>,
    }
    #[serde(default)]
    Instancing {
        attributes: Attributes,
    }

    Camera {
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
        extras: Option<Box<RawValue>>,
    }
    Perspective {
        yfov: f32,
        znear: f32,
        zfar: Option<f32>,
        aspect_ratio: Option<f32>,
    }
    Orthographic {
        xmag: f32,
        ymag: f32,
        znear: f32,
        zfar: f32,
    }
    Light {
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Option<Cone>,
        extras: Option<Box<RawValue>>,
    }
    Cone {
        inner_cone_angle: Option<f32>,
        outer_cone_angle: Option<f32>,
    }

    #[serde(default)]
    Mesh {
        name: Option<String>,
        primitives: JsonList<Primitive>,
        weights: JsonList<f32>,
        extras: Option<Box<RawValue>>,
    }
    #[serde(default)]
    MeshExtras {
        target_names: JsonList<String>,
    }
    #[serde(default)]
    Primitive {
        attributes: Attributes,
        indices: Option<Int>,
        material: Option<Int>,
        mode: Option<Int>,
        targets: JsonList<Attributes>,
        extensions: Option<PrimitiveExtensions>,
        extras: Option<Box<RawValue>>,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")]
        variants: Option<VariantMappings>,
    }
    #[serde(default)]
    VariantMappings {
        mappings: JsonList<VariantMapping>,
    }
    VariantMapping {
        material: Int,
        variants: JsonList<Int>,
    }
    Draco {
        buffer_view: Int,
        attributes: Attributes,
    }

    #[serde(default)]
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Option<Box<MetallicRoughness>>,
        normal_texture: Option<Box<TextureInfo>>,
        occlusion_texture: Option<Box<TextureInfo>>,
        emissive_texture: Option<Box<TextureInfo>>,
        emissive_factor: Option<[f32; 3]>,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: Option<bool>,
        extensions: Option<MaterialExtensions>,
        extras: Option<Box<RawValue>>,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<Box<TextureInfo>>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<Box<TextureInfo>>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive: Option<EmissiveStrength>,
        #[serde(rename = "KHR_materials_ior")]
        ior: Option<Box<Ior>>,
        #[serde(rename = "KHR_materials_specular")]
        specular: Option<Box<Specular>>,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Option<Box<Transmission>>,
        #[serde(rename = "KHR_materials_volume")]
        volume: Option<Box<Volume>>,
        #[serde(rename = "KHR_materials_clearcoat")]
        clearcoat: Option<Box<Clearcoat>>,
        #[serde(rename = "KHR_materials_sheen")]
        sheen: Option<Box<Sheen>>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<Box<SpecularGlossiness>>,
    }
    Ior {
        ior: Option<f32>,
    }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Option<Box<TextureInfo>>,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Option<Box<TextureInfo>>,
    }
    Transmission {
        transmission_factor: Option<f32>,
        transmission_texture: Option<Box<TextureInfo>>,
    }
    Volume {
        thickness_factor: Option<f32>,
        thickness_texture: Option<Box<TextureInfo>>,
        attenuation_color: Option<[f32; 3]>,
        attenuation_distance: Option<f32>,
    }
    Clearcoat {
        clearcoat_factor: Option<f32>,
        clearcoat_texture: Option<Box<TextureInfo>>,
        clearcoat_roughness_factor: Option<f32>,
        clearcoat_roughness_texture: Option<Box<TextureInfo>>,
        clearcoat_normal_texture: Option<Box<TextureInfo>>,
    }
    Sheen {
        sheen_color_factor: Option<[f32; 3]>,
        sheen_color_texture: Option<Box<TextureInfo>>,
        sheen_roughness_factor: Option<f32>,
        sheen_roughness_texture: Option<Box<TextureInfo>>,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<Box<TextureInfo>>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<Box<TextureInfo>>,
    }
    EmissiveStrength {
        emissive_strength: Option<f32>,
    }
    TextureInfo {
        index: Int,
        tex_coord: Option<Int>,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: Option<TextureInfoExtensions>,
    }
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: Option<TextureTransform>,
    }
    TextureTransform {
        offset: Option<[f32; 2]>,
        rotation: Option<f32>,
        scale: Option<[f32; 2]>,
        tex_coord: Option<Int>,
    }
    Texture {
        name: Option<String>,
        source: Option<Int>,
        sampler: Option<Int>,
        extensions: Option<TextureExtensions>,
        extras: Option<Box<RawValue>>,
    }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: Option<TextureSource>,
        #[serde(rename = "KHR_texture_basisu")]
        basisu: Option<TextureSource>,
    }
    TextureSource {
        source: Option<Int>,
    }
    Image {
        name: Option<String>,
        uri: Option<String>,
        buffer_view: Option<Int>,
    }
    Sampler {
        mag_filter: Option<Int>,
        min_filter: Option<Int>,
        wrap_s: Option<Int>,
        wrap_t: Option<Int>,
    }

    Skin {
        name: Option<String>,
        joints: JsonList<Int>,
        inverse_bind_matrices: Option<Int>,
        extras: Option<Box<RawValue>>,
    }
    #[serde(default)]
    Animation {
        name: Option<String>,
        channels: JsonList<Channel>,
        samplers: JsonList<AnimationSampler>,
        extras: Option<Box<RawValue>>,
    }
    Channel {
        sampler: Int,
        target: Target,
    }
    Target {
        node: Option<Int>,
        path: String,
    }
    AnimationSampler {
        input: Int,
        output: Int,
        interpolation: Option<String>,
    }

    Accessor {
        buffer_view: Option<Int>,
        #[serde(default)]
        byte_offset: Int,
        component_type: Int,
        normalized: Option<bool>,
        count: Int,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse {
        count: Int,
        indices: SparseData,
        values: SparseData,
    }
    SparseData {
        buffer_view: Int,
        #[serde(default)]
        byte_offset: Int,
        #[serde(default)]
        component_type: Int,
    }
    BufferView {
        buffer: Int,
        #[serde(default)]
        byte_offset: Int,
        byte_length: Int,
        byte_stride: Option<Int>,
        extensions: Option<Box<BufferViewExtensions>>,
    }
    BufferViewExtensions {
        #[serde(rename = "EXT_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: Int,
        #[serde(default)]
        byte_offset: Int,
        byte_length: Int,
        byte_stride: Int,
        count: Int,
        mode: String,
        filter: Option<String>,
    }
    Buffer {
        uri: Option<String>,
        byte_length: Int,
    }
}

/// How the name of the generator starts in our exports.
pub const GENERATOR: &str = "Maquette ";

impl Document {
    pub fn lights(&self) -> &JsonList<Light> {
        static NONE: JsonList<Light> = JsonList(Vec::new());
        self.extensions.as_ref().and_then(|all| all.lights.as_ref()).map_or(&NONE, |lights| &lights.lights)
    }

    /// The `extras` of the default scene.
    pub fn scene_extras(&self) -> Option<&RawValue> {
        self.scenes.get(self.scene.unwrap_or_default().get())?.extras.as_deref()
    }

    pub fn scene_record(&self) -> Option<SceneRecord> {
        record::find(self.scene_extras())
    }

    /// Whether it is our export, and no other program has put its name to it since.
    pub fn is_as_we_wrote_it(&self) -> bool {
        self.asset.generator.as_str().is_some_and(|name| name.starts_with(GENERATOR))
    }
}

impl Node {
    pub fn light(&self) -> Option<Int> {
        Some(self.extensions.as_ref()?.light.as_ref()?.light)
    }
}

/// The numbers by which glTF names things, which are OpenGL's.
pub mod gl {
    pub const BYTE: usize = 5120;
    pub const UNSIGNED_BYTE: usize = 5121;
    pub const SHORT: usize = 5122;
    pub const UNSIGNED_SHORT: usize = 5123;
    pub const UNSIGNED_INT: usize = 5125;
    pub const FLOAT: usize = 5126;

    pub const POINTS: usize = 0;
    pub const LINES: usize = 1;
    pub const LINE_LOOP: usize = 2;
    pub const LINE_STRIP: usize = 3;
    pub const TRIANGLES: usize = 4;
    pub const TRIANGLE_STRIP: usize = 5;
    pub const TRIANGLE_FAN: usize = 6;

    pub const ARRAY_BUFFER: usize = 34962;
    pub const ELEMENT_ARRAY_BUFFER: usize = 34963;
}
