// The second step of a cull: gives each level of each batch that has instances a range of `visible`, and writes the
// indirect commands of its parts. Each command has a fixed place, so the order of drawing is the same in every frame.
#version 460

#include "draws.glsl"

layout(local_size_x = 256) in;

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

struct Placing {
    uint draw_count;
    // If set, only icons are drawn, each kind with this many indices from the start of another buffer.
    uint draws_wires;
    uint wire_indices[8];
};

layout(set = 0, binding = 0, std430) readonly buffer Draws { Draw draws[]; };
layout(set = 0, binding = 1, std430) readonly buffer Buckets { uint first_commands[]; };
// Each count becomes the start of its range.
layout(set = 0, binding = 2, std430) buffer Counts { uint total; uint counts[]; };
layout(set = 0, binding = 3, std430) writeonly buffer Commands { DrawCommand commands[]; };
layout(push_constant) uniform Push { Placing placing; };

void main() {
    uint level = gl_GlobalInvocationID.x;
    uint count = level < placing.draw_count ? counts[level] : 0;
    if (count == 0) {
        return;
    }
    uint start = atomicAdd(total, count);
    counts[level] = start;
    for (uint part = 0; part < draws[level].part_count; part++) {
        Draw draw = draws[level + part];
        if (placing.draws_wires != 0) {
            uint icon = draw.flags >> ICON_SHIFT;
            draw.first_index = 0;
            draw.index_count = icon != 0 ? placing.wire_indices[icon - 1] : 0;
        }
        commands[first_commands[draw.bucket] + draw.place] = DrawCommand(draw.index_count, count, draw.first_index, 0, start);
    }
}
