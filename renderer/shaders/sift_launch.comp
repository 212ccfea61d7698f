// Sizes the dispatches of `sift.comp`: a thread for each triangle, as far as one dispatch goes.
#version 460

#include "commands.glsl"

layout(local_size_x = 256) in;

layout(set = 2, binding = 0, std430) readonly buffer Commands { DrawCommand commands[]; };
layout(set = 2, binding = 1, std430) readonly buffer Sifted { SiftedCommand sifted[]; };
layout(set = 2, binding = 2, std430) writeonly buffer Launches { uvec4 launches[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < sifted.length()) {
        DrawCommand fine = commands[sifted[index].source];
        float triangles = float(fine.instance_count) * float(fine.index_count / 3);
        launches[index] = uvec4(min(ceil(triangles / 256.0), 65535.0), 1, 1, 0);
    }
}
