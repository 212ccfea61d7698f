// What a material has beyond glTF's core model, for fragment shaders. Include it after `surface.glsl`.
#ifndef MATERIAL_EXTENSIONS_GLSL
#define MATERIAL_EXTENSIONS_GLSL

// A bit for each extension that the material uses. Without any, `extensions` must not be read.
layout(constant_id = 4) const uint EXTENSIONS = 0;
const bool HAS_SPECULAR = (EXTENSIONS & 1) != 0;
const bool HAS_CLEARCOAT = (EXTENSIONS & 2) != 0;
const bool HAS_SHEEN = (EXTENSIONS & 4) != 0;
const bool HAS_TRANSMISSION = (EXTENSIONS & 8) != 0;
const bool HAS_VOLUME = (EXTENSIONS & 16) != 0;

// The numbers of their textures, which go on from those in `material_record.glsl`.
const uint SPECULAR = 5;
const uint SPECULAR_COLOR = 6;
const uint TRANSMISSION = 7;
const uint THICKNESS = 8;
const uint CLEARCOAT = 9;
const uint CLEARCOAT_ROUGHNESS = 10;
const uint CLEARCOAT_NORMAL = 11;
const uint SHEEN_COLOR = 12;
const uint SHEEN_ROUGHNESS = 13;

struct MaterialExtensions {
    vec3 specular_color;
    float specular;
    // After `d` metres inside the solid, `exp(-absorption * d)` of the light is left.
    vec3 absorption;
    // In the mesh's units.
    float thickness;
    vec3 sheen_color;
    float sheen_roughness;
    // At least 1, or 0 for a surface that mirrors as if it were infinite.
    float ior;
    float transmission;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    uint padding_0, padding_1, padding_2;
    // As in `Material`.
    vec4 texture_from_mesh[18];
};

layout(set = 1, binding = 7) uniform MaterialExtensionsBlock { MaterialExtensions extensions; };
// Some devices allow a stage only 16 samplers, so these textures all use that of the first.
layout(set = 1, binding = 8) uniform sampler extension_sampler;
layout(set = 1, binding = 9) uniform texture2D specular_texture;
layout(set = 1, binding = 10) uniform texture2D specular_color_texture;
layout(set = 1, binding = 11) uniform texture2D transmission_texture;
layout(set = 1, binding = 12) uniform texture2D thickness_texture;
layout(set = 1, binding = 13) uniform texture2D clearcoat_texture;
layout(set = 1, binding = 14) uniform texture2D clearcoat_roughness_texture;
layout(set = 1, binding = 15) uniform texture2D clearcoat_normal_texture;
layout(set = 1, binding = 16) uniform texture2D sheen_color_texture;
layout(set = 1, binding = 17) uniform texture2D sheen_roughness_texture;

// A texel of one of the extensions' textures, or white if the material lacks that one.
vec4 extension_texel(uint which) {
    if (!has_texture(which)) {
        return vec4(1.0);
    }
    uint row = (which - SPECULAR) * 2;
    vec2 uv = transform_uv(extensions.texture_from_mesh[row], extensions.texture_from_mesh[row + 1], v_uvs);
    switch (which) {
        case SPECULAR: return texture(sampler2D(specular_texture, extension_sampler), uv);
        case SPECULAR_COLOR: return texture(sampler2D(specular_color_texture, extension_sampler), uv);
        case TRANSMISSION: return texture(sampler2D(transmission_texture, extension_sampler), uv);
        case THICKNESS: return texture(sampler2D(thickness_texture, extension_sampler), uv);
        case CLEARCOAT: return texture(sampler2D(clearcoat_texture, extension_sampler), uv);
        case CLEARCOAT_ROUGHNESS: return texture(sampler2D(clearcoat_roughness_texture, extension_sampler), uv);
        case CLEARCOAT_NORMAL: return texture(sampler2D(clearcoat_normal_texture, extension_sampler), uv);
        case SHEEN_COLOR: return texture(sampler2D(sheen_color_texture, extension_sampler), uv);
        default: return texture(sampler2D(sheen_roughness_texture, extension_sampler), uv);
    }
}

#endif
