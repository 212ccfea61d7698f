// Shades a fragment of a mesh or an icon. Constants leave out of each pipeline what its material and frame don't use.
#include "surface.glsl"
#include "material_extensions.glsl"

layout(constant_id = 8) const bool HAS_SHADOWS = false;
layout(constant_id = 9) const bool HAS_CLUSTERS = false;
layout(constant_id = 10) const uint VIEW_MODE = 0;
layout(constant_id = 11) const bool HAS_AMBIENT_OCCLUSION = false;

#include "light_surface.glsl"
#include "extended_surface.glsl"

layout(set = 1, binding = 2) uniform sampler2D metallic_roughness_texture;
layout(set = 1, binding = 3) uniform sampler2D normal_texture;
layout(set = 1, binding = 4) uniform sampler2D occlusion_texture;
layout(set = 1, binding = 5) uniform sampler2D emissive_texture;

vec4 sample_texture(uint which, Fragment fragment) {
    vec2 uv = texture_uv(which);
    if (which == METALLIC_ROUGHNESS) {
        return texture(metallic_roughness_texture, uv);
    } else if (which == NORMAL) {
        return texture(normal_texture, uv);
    } else if (which == OCCLUSION) {
        return texture(occlusion_texture, uv);
    }
    return texture(emissive_texture, uv);
}

Fragment this_fragment() {
    vec3 normal = normalize_or_zero(v_normal);
    return Fragment(
        token, gl_FragCoord.xy, gl_FrontFacing,
        v_position, dFdx(v_position), dFdy(v_position),
        normal, dFdx(normal), dFdy(normal),
        v_tangent,
        v_uvs, dFdx(v_uvs), dFdy(v_uvs)
    );
}

// Linear colour, multiplied by alpha.
vec4 shade() {
    vec4 base = surface_color();
    if (IS_ICON) {
        // Icons write depth, so their rim has to end somewhere.
        if (base.a < 0.1) {
            discard;
        }
        return vec4(base.rgb * base.a, base.a);
    } else if (VIEW_MODE == WIREFRAME) {
        return vec4(dimmed(token, vec3(0.75)), 1.0);
    }
    vec3 color = light_surface(this_fragment(), base.rgb);
    bool blended = HAS_ALPHA && material.blended != 0;
    // Last, since derivatives need the neighbours alive.
    if (HAS_ALPHA && !blended && base.a < material.alpha_cutoff) {
        discard;
    }
    float alpha = blended ? clamp(base.a, 0.0, 1.0) : 1.0;
    return vec4(color * alpha, alpha);
}
