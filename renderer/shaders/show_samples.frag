// Starts the radiance and the depth with what compute shaders have rasterised and shaded. It runs for each sample.
#version 460

#include "samples.glsl"

layout(set = 3, binding = 2, std430) readonly buffer Seen { uvec2 triangles_and_depths[]; };
layout(set = 3, binding = 5, std430) readonly buffer Radiance { uvec2 radiance[]; };
layout(push_constant) uniform Push {
    uvec2 extent;
    // Of those that were rasterised, the first that was shaded.
    uint first_sample;
};

layout(location = 0) out vec4 out_color;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint depth = triangles_and_depths[sample_index(first_sample + gl_SampleID, pixel, extent)].y;
    if (depth == 0) {
        discard;
    }
    uvec2 halves = radiance[sample_index(gl_SampleID, pixel, extent)];
    out_color = vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
    gl_FragDepth = uintBitsToFloat(depth);
}
