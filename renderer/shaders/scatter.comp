// Writes changed entries of a table to their places.
#version 460

layout(local_size_x = 256) in;

struct Scatter {
    uint count;
    uint words_per_entry;
};

layout(set = 0, binding = 0, std430) readonly buffer Indices { uint indices[]; };
layout(set = 0, binding = 1, std430) readonly buffer Values { uint values[]; };
layout(set = 0, binding = 2, std430) writeonly buffer Table { uint table[]; };
layout(push_constant) uniform Push { Scatter scatter; };

void main() {
    uint entry = gl_GlobalInvocationID.x;
    if (entry < scatter.count) {
        uint from = entry * scatter.words_per_entry, to = indices[entry] * scatter.words_per_entry;
        for (uint word = 0; word < scatter.words_per_entry; word++) {
            table[to + word] = values[from + word];
        }
    }
}
