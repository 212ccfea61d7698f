// Whether the occluders, which were drawn ahead of the rest, hide a box.
#include "tiles.glsl"

layout(set = 1, binding = 3, std430) readonly buffer Tiles { float tiles[]; };

// Far more than rounding can add to a depth, so nothing hides itself.
const float DEPTH_ROOM = 1.0001;

bool is_hidden(Footprint footprint, float margin) {
    if (!footprint.is_bounded) {
        return false;
    }
    vec2 last_pixel = vec2(cull.extent - 1);
    uvec2 low = uvec2(clamp(footprint.low - margin, vec2(0.0), last_pixel));
    uvec2 high = uvec2(clamp(footprint.high + margin, vec2(0.0), last_pixel));
    bool is_large = (high.x - low.x) * (high.y - low.y) > 4 * LARGE_TILE * LARGE_TILE;
    uint side = is_large ? LARGE_TILE : SMALL_TILE;
    for (uint y = low.y / side; y <= high.y / side; y++) {
        for (uint x = low.x / side; x <= high.x / side; x++) {
            uint tile = is_large ? large_tile_index(uvec2(x, y), cull.extent) : small_tile_index(uvec2(x, y), cull.extent);
            if (tiles[tile] <= footprint.nearest * DEPTH_ROOM) {
                return false;
            }
        }
    }
    return true;
}
