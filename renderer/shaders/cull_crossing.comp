// Lists the instances that may cross the edge of a rectangle of pixels, and marks those that lie wholly inside it.
#version 460

#include "cull_list.glsl"

// A bit for each token.
layout(set = 1, binding = 3, std430) buffer Enclosed { uint enclosed[]; };
// The first pixel, and one past the last.
layout(set = 1, binding = 4) uniform Region { uvec4 region; };

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept) {
        Footprint footprint = footprint_of(batch, box);
        bool is_inside = all(greaterThanEqual(footprint.low, vec2(region.xy))) && all(lessThan(footprint.high, vec2(region.zw)));
        // An icon may be in the frustum only by its wire shape.
        if (footprint.is_bounded && footprint.nearest > 0.0 && is_inside) {
            uint token = gl_GlobalInvocationID.x + 1;
            atomicOr(enclosed[token / 32], 1u << (token % 32));
            kept = false;
        }
    }
    append(kept, batch, box);
}
