// The queue of what compute shaders rasterise in one view: an entry for each part of each instance.
//
// The view's triangles are numbered in the order of the queue. That number is all that a sample need remember, and
// it lets threads take one triangle each, whatever the size of the meshes.
#ifndef QUEUE_GLSL
#define QUEUE_GLSL

#ifndef QUEUE_ACCESS
#define QUEUE_ACCESS readonly
#endif

struct Entry {
    uint slot;
    uint draw;
    uint first_triangle;
};

// The count of entries is the lowest bits of the queue's tally, and the count of triangles is the rest.
const uint ENTRY_BITS = 24;
// For each so many triangles, the entry that holds the first of them is noted, so that a search is short.
const uint CHUNK = 1024;
const uint MOST_TRIANGLES = 0xff000000u;

layout(set = 3, binding = 0, std430) QUEUE_ACCESS buffer Queue {
    uvec2 tally;
    uint instance_count;
    uint padding;
    Entry entries[];
} queue;
layout(set = 3, binding = 1, std430) QUEUE_ACCESS buffer Chunks { uint first_entries[]; };

uint queued_triangles() {
    bool overflows = queue.tally.y >> ENTRY_BITS != 0;
    return overflows ? MOST_TRIANGLES : min(queue.tally.y << (32 - ENTRY_BITS) | queue.tally.x >> ENTRY_BITS, MOST_TRIANGLES);
}

Entry entry_of(uint triangle) {
    uint chunk = triangle / CHUNK;
    uint low = first_entries[chunk];
    uint last_entry = (queue.tally.x & ((1u << ENTRY_BITS) - 1)) - 1;
    uint high = (chunk + 1) * CHUNK < queued_triangles() ? first_entries[chunk + 1] : last_entry;
    while (low < high) {
        uint middle = (low + high + 1) / 2;
        if (queue.entries[middle].first_triangle <= triangle) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return queue.entries[low];
}

#endif
