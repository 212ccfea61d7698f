// Counts the piles of each height. A workgroup takes one listed tile.
#version 460

#define WRITES_PILES
#include "piles.glsl"

layout(local_size_x = TILE_PIXELS) in;

shared uint of_height[MOST_FILMS];

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread < MOST_FILMS) {
        of_height[thread] = 0;
    }
    barrier();
    uint height = survey.piles[survey.tiles[gl_WorkGroupID.x] * TILE_PIXELS + thread];
    if (height > 0) {
        atomicAdd(of_height[min(height, MOST_FILMS) - 1], 1);
    }
    barrier();
    if (thread < MOST_FILMS && of_height[thread] > 0) {
        atomicAdd(survey.piles_of_height[thread], of_height[thread]);
    }
}
