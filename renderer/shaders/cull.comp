// Lists the instances in a frustum.
#version 460

#include "cull_list.glsl"

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    append(kept, batch, box);
}
