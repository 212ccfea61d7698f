// Descriptor set 1, which changes with each draw, and the constants that say which of its features a pipeline has.
// Constant ids from 8 up, sets from 2 up and push constants are left to the pass.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "material_record.glsl"

layout(constant_id = 0) const bool IS_ICON = false;
layout(constant_id = 1) const bool IS_DEFORMED = false;
// Whether alpha matters: the material is masked or blended.
layout(constant_id = 2) const bool HAS_ALPHA = false;
// A bit for each texture that the material has.
layout(constant_id = 3) const uint TEXTURES = 0;

layout(set = 1, binding = 0) uniform MaterialBlock { Material material; };

bool has_texture(uint which) {
    return (TEXTURES & (1u << which)) != 0;
}

#endif
