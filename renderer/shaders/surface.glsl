// What a fragment shader over `surface.vert` includes: its inputs, and the rule for where a surface is.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL

#include "icon.glsl"
#include "material.glsl"
#include "scene.glsl"

// The instance's draw slot plus one.
layout(location = 0) flat in uint token;
// In eye space.
layout(location = 1) in vec3 v_position;
layout(location = 2) in vec3 v_normal;
layout(location = 3) in vec4 v_tangent;
layout(location = 4) in vec4 v_uvs;
layout(location = 5) in vec4 v_color;

layout(set = 1, binding = 1) uniform sampler2D base_color_texture;

vec2 texture_uv(uint which) {
    return transform_uv(material.texture_from_mesh[which * 2], material.texture_from_mesh[which * 2 + 1], v_uvs);
}

// Linear colour and alpha.
vec4 surface_color() {
    if (IS_ICON) {
        return icon_color(material.icon, v_uvs.xy);
    }
    vec4 color = material.base_color * v_color;
    if (!has_texture(BASE_COLOR)) {
        return color;
    }
    vec4 texel = texture(base_color_texture, texture_uv(BASE_COLOR));
    // A mask is read at full size. Its mipmaps average towards one grey, which is all of the surface or none of it.
    if (HAS_ALPHA && material.blended == 0) {
        texel.a = textureLod(base_color_texture, texture_uv(BASE_COLOR), 0.0).a;
    }
    return color * texel;
}

// Drops the fragment where a mask cuts the surface away, or a blended one is too faint to see.
void discard_if_unseen() {
    if (HAS_ALPHA && surface_color().a < material.alpha_cutoff) {
        discard;
    }
}

#endif
