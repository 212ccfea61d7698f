// Chooses between a part's kept triangles and, if they outgrew their room, its fine instances drawn whole.
#version 460

#include "commands.glsl"

layout(local_size_x = 256) in;

layout(set = 2, binding = 0, std430) buffer Commands { DrawCommand commands[]; };
layout(set = 2, binding = 1, std430) buffer Sifted { SiftedCommand sifted[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= sifted.length()) {
        return;
    }
    if (sifted[index].vertex_count > sifted[index].capacity) {
        sifted[index].vertex_count = 0;
    } else {
        sifted[index].replaced = atomicExchange(commands[sifted[index].source].instance_count, 0);
    }
}
