// Blends the piles into one of four samples. A film is on its pile if any of its samples shows, so each is tested again.
#version 460

#include "pile_blend.glsl"

layout(set = 1, binding = 0) uniform texture2DMS depths;

float opaque_depth(int which) {
    return texelFetch(depths, ivec2(gl_FragCoord.xy), which).r;
}
