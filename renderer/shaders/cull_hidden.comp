// Lists the instances in a frustum that the occluders don't hide, with the fine ones apart.
#version 460

#include "cull.glsl"
#include "tiles.glsl"

layout(set = 1, binding = 3, std430) readonly buffer Tiles { float tiles[]; };

// Far more than rounding can add to a depth, so nothing hides itself.
const float DEPTH_ROOM = 1.0001;

bool is_hidden(Footprint footprint, float margin) {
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

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept) {
        Footprint footprint = footprint_of(batch, box);
        kept = !(footprint.is_bounded && is_hidden(footprint, box.margin));
        if (is_fine(batch, footprint)) {
            batch.first_draw += cull.first_fine_draw;
            batch.first_visible += cull.first_fine_visible;
        }
    }
    append(kept, batch);
}
