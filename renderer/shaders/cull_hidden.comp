// Lists the instances in a frustum that the occluders don't hide.
#version 460

#include "cull_list.glsl"
#include "hidden.glsl"

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept) {
        kept = !is_hidden(footprint_of(batch, box), box.margin);
    }
    append(kept, batch, box);
}
