// Starts the tokens and the depth with what the compute rasteriser has left at the pixels' centres.
#version 460

#include "queue.glsl"
#include "samples.glsl"

layout(set = 3, binding = 2, std430) readonly buffer Seen { uvec2 triangles_and_depths[]; };
layout(push_constant) uniform Push { uvec2 extent; };

layout(location = 0) out uint out_token;

void main() {
    uvec2 seen = triangles_and_depths[sample_index(0, uvec2(gl_FragCoord.xy), extent)];
    out_token = seen.y != 0 ? entry_of(seen.x).slot + 1 : 0;
    gl_FragDepth = uintBitsToFloat(seen.y);
}
