// Tone-maps each of a pixel's samples before averaging them, so that an edge against something bright stays smooth.
#version 460

#include "tone_map.glsl"

layout(set = 0, binding = 0) uniform sampler2DMS radiance;

void main() {
    vec3 total = vec3(0.0);
    for (int index = 0; index < 4; index++) {
        total += tone_map(texelFetch(radiance, ivec2(gl_FragCoord.xy), index).rgb);
    }
    out_color = vec4(total / 4.0, 1.0);
}
