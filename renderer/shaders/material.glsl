// Descriptor set 1, which changes with each draw, and the constants that say which of its features a pipeline has.
// Constant ids from 8 up, sets from 2 up and push constants are left to the pass.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

layout(constant_id = 0) const bool IS_ICON = false;
layout(constant_id = 1) const bool IS_DEFORMED = false;
// Whether alpha matters: the material is masked or blended.
layout(constant_id = 2) const bool HAS_ALPHA = false;
// A bit for each texture that the material has.
layout(constant_id = 3) const uint TEXTURES = 0;

const uint BASE_COLOR = 0, METALLIC_ROUGHNESS = 1, NORMAL = 2, OCCLUSION = 3, EMISSIVE = 4;

struct Material {
    vec4 base_color;
    vec3 emissive;
    // The surface is not there, for picks and outlines too, where its alpha is below this.
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uint unlit;
    uint blended;
    uint icon;
    // In logical pixels.
    float icon_size;
    // For each texture, the two rows of its coordinates' transform. The first row's w is the coordinate set.
    vec4 texture_from_mesh[10];
};

layout(set = 1, binding = 0) uniform MaterialBlock { Material material; };

bool has_texture(uint which) {
    return (TEXTURES & (1u << which)) != 0;
}

#endif
