// Every material, for shaders that meet any of them. With `INDEXES_TEXTURES` undefined, as on a device that can't
// index an array of textures, they only meet materials that have none.
#ifndef MATERIAL_TABLE_GLSL
#define MATERIAL_TABLE_GLSL

#include "material_record.glsl"

struct TableMaterial {
    Material surface;
    // A bit for each texture that it has.
    uint present;
    // The place of each in the array of textures.
    uint places[5];
    // What a dielectric mirrors, in four 16-bit fractions: its colour straight on, and its share at a graze.
    uint reflectance[2];
};

layout(set = 1, binding = 2, std430) readonly buffer Materials { TableMaterial materials[]; };

#ifdef INDEXES_TEXTURES
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 1, binding = 3) uniform sampler2D textures[4096];
#define TEXTURE_OF(material, which) textures[nonuniformEXT(materials[material].places[which])]
#endif

vec2 table_uv(uint material, uint which, vec4 uvs) {
    vec4 u = materials[material].surface.texture_from_mesh[which * 2];
    return transform_uv(u, materials[material].surface.texture_from_mesh[which * 2 + 1], uvs);
}

bool table_has_texture(uint material, uint which) {
#ifdef INDEXES_TEXTURES
    return (materials[material].present & (1u << which)) != 0;
#else
    return false;
#endif
}

#endif
