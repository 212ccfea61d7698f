// Lists the instances that are worth drawing ahead of the rest.
#version 460

#include "cull_list.glsl"

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept) {
        kept = is_occluder(footprint_of(batch, box));
    }
    append(kept, batch, box);
}
