//! The records that shaders read, under the names that they have in the GLSL, which also explains their fields.

use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct View {
    pub clip_from_eye: [[f32; 4]; 4],
    pub eye_from_view: [[f32; 4]; 4],
    pub depth_terms: [f32; 4],
    pub eye: [f32; 3],
    pub orthographic: u32,
    pub extent: [f32; 2],
    pub half_size: [f32; 2],
    pub scale_factor: f32,
    pub point_size: f32,
    pub highlight_words: u32,
    pub posed_slots: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Material {
    pub base_color: [f32; 4],
    pub emissive: [f32; 3],
    pub alpha_cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub unlit: u32,
    pub blended: u32,
    pub icon: u32,
    pub icon_size: f32,
    pub texture_from_mesh: [[f32; 4]; 10],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TableMaterial {
    pub surface: Material,
    pub present: u32,
    pub places: [u32; 5],
    pub reflectance: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialExtensions {
    pub specular_color: [f32; 3],
    pub specular: f32,
    pub absorption: [f32; 3],
    pub thickness: f32,
    pub sheen_color: [f32; 3],
    pub sheen_roughness: f32,
    pub ior: f32,
    pub transmission: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub padding: [u32; 3],
    pub texture_from_mesh: [[f32; 4]; 18],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CullBatch {
    pub center: [f32; 3],
    pub first_draw: u32,
    pub half_size: [f32; 3],
    pub icon_size: f32,
    pub part_count: u32,
    pub level_count: u32,
    pub flags: u32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Draw {
    pub first_index: u32,
    pub index_count: u32,
    pub bucket: u32,
    pub place: u32,
    pub material: u32,
    pub flags: u32,
    pub error: f32,
    pub part_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DrawCommand {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub vertex_offset: i32,
    pub first_instance: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Cull {
    pub planes: [[f32; 4]; 6],
    pub extent: [u32; 2],
    pub slot_count: u32,
    pub batch_count: u32,
    pub skipped_bits: u32,
    pub highlighted_only: u32,
    pub wanted_flags: u32,
    pub largest_error: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Placing {
    pub draw_count: u32,
    pub draws_wires: u32,
    pub wire_indices: [u32; 8],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Launch {
    pub groups: [u32; 3],
    pub first: u32,
    pub end: u32,
    pub launched: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Raster {
    pub extent: [u32; 2],
    pub samples: u32,
    pub is_depth_only: u32,
    pub takes_bands: u32,
    pub favours_highlights: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Resolve {
    pub samples: u32,
    pub has_shadows: u32,
    pub has_clusters: u32,
    pub view_mode: u32,
    pub has_ambient_occlusion: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Scatter {
    pub count: u32,
    pub words_per_entry: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Lighting {
    pub cascade_from_eye: [[[f32; 4]; 4]; 4],
    pub cascade_ends: [f32; 4],
    pub cascade_texels: [f32; 4],
    pub to_sun: [f32; 3],
    pub shadow_bias: f32,
    pub sun_color: [f32; 3],
    pub exposure: f32,
    pub zenith: [f32; 3],
    pub cluster_near: f32,
    pub horizon: [f32; 3],
    pub cluster_scale: f32,
    pub ground: [f32; 3],
    pub light_count: u32,
    pub clusters: [u32; 3],
    pub sun_index: u32,
    pub last_bright_token: u32,
    pub padding_0: u32,
    pub padding_1: u32,
    pub padding_2: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LampFace {
    pub clip_from_lamp: [[f32; 4]; 4],
    pub lamp: [f32; 3],
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LampShadow {
    pub corner: u32,
    pub texels: f32,
    pub cone_tangent: f32,
    pub strength: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Light {
    pub position: [f32; 3],
    pub range: f32,
    pub color: [f32; 3],
    pub cone_scale: f32,
    pub direction: [f32; 3],
    pub cone_offset: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Grid {
    pub plane_from_eye: [[f32; 4]; 4],
    pub axes: [u32; 2],
    pub spacing: f32,
    pub is_backdrop: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Air {
    pub fog_color: [f32; 3],
    pub fog_log_density: f32,
    pub fog_falloff: f32,
    pub sky_gain: f32,
    pub sky_turn: f32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SkyPatch {
    pub direction: [f32; 3],
    pub area: f32,
    pub light: [f32; 3],
    pub count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Strip {
    pub first_row: u32,
    pub tiles_across: u32,
    pub slots: u32,
    pub keeps_clear_films: u32,
    pub place: u32,
}
