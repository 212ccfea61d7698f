// Lets light through alpha masks. A blended surface, or glass, casts a shadow where it stops at least half of the light.
#version 460

#include "surface.glsl"
#include "material_extensions.glsl"

layout(set = 1, binding = 2) uniform sampler2D metallic_roughness_texture;

// The share that glass of this colour lets through, of the light that it passes best.
float clearness(vec3 color) {
    float metallic = material.metallic;
    if (has_texture(METALLIC_ROUGHNESS)) {
        metallic *= texture(metallic_roughness_texture, texture_uv(METALLIC_ROUGHNESS)).b;
    }
    float transmission = extensions.transmission * extension_texel(TRANSMISSION).r;
    return transmission * (1.0 - metallic) * max(color.r, max(color.g, color.b));
}

void main() {
    if (!HAS_ALPHA && !HAS_TRANSMISSION) {
        return;
    }
    vec4 color = surface_color();
    float stopped = material.blended != 0 ? color.a : float(!HAS_ALPHA || color.a >= material.alpha_cutoff);
    if (HAS_TRANSMISSION) {
        stopped *= 1.0 - clearness(color.rgb);
    }
    if (stopped < 0.5) {
        discard;
    }
}
