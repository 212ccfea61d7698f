// Lists every fragment of one pixel, hidden or not, in no order.
#version 460

#include "surface.glsl"

layout(set = 2, binding = 0, std430) buffer Layers {
    uint layer_count;
    uvec2 tokens_and_depths[];
};

void main() {
    discard_if_unseen();
    uint index = atomicAdd(layer_count, 1);
    if (index < tokens_and_depths.length()) {
        tokens_and_depths[index] = uvec2(token, floatBitsToUint(gl_FragCoord.z));
    }
}
