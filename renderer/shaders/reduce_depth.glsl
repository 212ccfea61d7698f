// Fills the tiles: a thread for each small one, and a workgroup for each large one.
#include "tiles.glsl"

layout(local_size_x = TILES_ACROSS, local_size_y = TILES_ACROSS) in;

layout(set = 0, binding = 1, std430) writeonly buffer Tiles { uint tiles[]; };

shared uint farthest_of_group;

float farthest_in_pixel(ivec2 pixel);

void reduce_depth(uvec2 extent) {
    if (gl_LocalInvocationIndex == 0) {
        farthest_of_group = floatBitsToUint(1.0);
    }
    barrier();
    float farthest = 1.0;
    for (uint at = 0; at < SMALL_TILE * SMALL_TILE; at++) {
        uvec2 pixel = gl_GlobalInvocationID.xy * SMALL_TILE + uvec2(at % SMALL_TILE, at / SMALL_TILE);
        farthest = min(farthest, farthest_in_pixel(ivec2(min(pixel, extent - 1))));
    }
    tiles[small_tile_index(gl_GlobalInvocationID.xy, extent)] = floatBitsToUint(farthest);
    atomicMin(farthest_of_group, floatBitsToUint(farthest));
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        tiles[large_tile_index(gl_WorkGroupID.xy, extent)] = farthest_of_group;
    }
}
