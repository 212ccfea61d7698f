// Gives each pile its slots. A workgroup takes one listed tile.
#version 460

#define WRITES_PILES
#include "piles.glsl"

layout(local_size_x = TILE_PIXELS) in;

shared uint room, tile_slots, tile_start;

// The most slots that every pile can be allowed, with all of them still fitting.
uint find_room() {
    uint taller = 0;
    for (uint height = 0; height < MOST_FILMS; height++) {
        taller += survey.piles_of_height[height];
    }
    // Each further slot that is allowed is taken by the piles that are taller than the allowance so far.
    uint allowed = 0, needed = 0;
    while (allowed < MOST_FILMS && needed + taller <= strip.slots) {
        needed += taller;
        taller -= survey.piles_of_height[allowed];
        allowed++;
    }
    return allowed;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread == 0) {
        room = find_room();
        tile_slots = 0;
    }
    barrier();
    uint index = survey.tiles[gl_WorkGroupID.x] * TILE_PIXELS + thread;
    uint height = survey.piles[index];
    uint start = atomicAdd(tile_slots, min(height, room));
    barrier();
    if (thread == 0) {
        tile_start = atomicAdd(survey.slots_taken, tile_slots);
        if (gl_WorkGroupID.x == 0) {
            survey.room = room;
        }
    }
    barrier();
    start += tile_start;
    survey.piles[index] = start << START_SHIFT | (height > room ? CROWDED : 0);
    if (height > room) {
        // The search for the nearest films, and the tail's sums, both start from zeros.
        for (uint slot = start; slot < start + room; slot++) {
            keys[slot] = uvec2(0);
            colors[slot] = uvec2(0);
        }
    }
}
