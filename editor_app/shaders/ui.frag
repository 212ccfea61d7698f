#version 460
// Works on sRGB-encoded values, converting only where an image's format would.
#include "color.glsl"

layout(constant_id = 0) const bool IMAGE_DECODES = false;
layout(constant_id = 1) const bool TARGET_ENCODES = false;

layout(set = 0, binding = 0) uniform sampler2D image;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 out_color;

vec3 srgb_from_linear(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
}

void main() {
    vec4 texel = textureLod(image, uv, 0.0);
    if (IMAGE_DECODES) texel.rgb = srgb_from_linear(texel.rgb);
    out_color = color * texel;
    if (TARGET_ENCODES) out_color.rgb = linear_from_srgb(out_color.rgb);
}
