// Lists the icons whose wire shape may be in the frustum, and reaches out from behind the symbol.
#version 460

#include "cull_list.glsl"

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept) {
        float reach = max(max(length(box.half_axes[0]), length(box.half_axes[1])), length(box.half_axes[2]));
        kept = 2.0 * reach > batch.icon_size * view.scale_factor * metres_per_pixel(box.center);
    }
    append(kept, batch, box);
}
