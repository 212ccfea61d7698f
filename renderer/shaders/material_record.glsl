// A material's factors, and the numbers of its textures.
#ifndef MATERIAL_RECORD_GLSL
#define MATERIAL_RECORD_GLSL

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

// A texture's coordinates, from the two rows of its transform and a vertex's two sets.
vec2 transform_uv(vec4 u, vec4 v, vec4 uvs) {
    vec3 uv = vec3(u.w == 0.0 ? uvs.xy : uvs.zw, 1.0);
    return vec2(dot(u.xyz, uv), dot(v.xyz, uv));
}

#endif
