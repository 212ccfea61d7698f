// Makes the tiles of what the compute rasteriser has drawn so far.
#version 460

#include "reduce_depth.glsl"
#include "samples.glsl"

layout(set = 0, binding = 0, std430) readonly buffer SeenWords { float seen_words[]; };
layout(push_constant) uniform Push {
    uvec2 extent;
    uint samples;
    uint is_depth_only;
};

float farthest_in_pixel(ivec2 pixel) {
    float farthest = 1.0;
    for (uint which = 0; which < samples; which++) {
        uint index = sample_index(which, uvec2(pixel), extent);
        farthest = min(farthest, seen_words[is_depth_only != 0 ? index : index * 2 + 1]);
    }
    return farthest;
}

void main() {
    reduce_depth(extent);
}
