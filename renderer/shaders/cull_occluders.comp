// Lists the instances that are worth drawing ahead of the rest: those that look large, and have few triangles for it.
#version 460

#include "cull.glsl"

// The share of the image that an occluder's box covers at least: 45 pixels square at 1920 by 1080.
const float LEAST_SHARE = 1.0 / 1024.0;

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept) {
        Footprint footprint = footprint_of(batch, box);
        kept = area_of(footprint) >= LEAST_SHARE * float(cull.extent.x * cull.extent.y) && !is_fine(batch, footprint);
    }
    append(kept, batch);
}
