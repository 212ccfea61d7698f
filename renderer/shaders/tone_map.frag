// Tone-maps an image with one sample a pixel.
#version 460

#include "tone_map.glsl"

layout(set = 0, binding = 0) uniform sampler2D radiance;

void main() {
    out_color = vec4(tone_map(texelFetch(radiance, ivec2(gl_FragCoord.xy), 0).rgb), 1.0);
}
