// Writes what is seen at each pixel round a click, and how far away.
#version 460

#include "surface.glsl"

layout(location = 0) out uvec2 out_token_and_depth;

void main() {
    discard_if_unseen();
    out_token_and_depth = uvec2(token, floatBitsToUint(gl_FragCoord.z));
}
