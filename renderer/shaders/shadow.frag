// Lets light through alpha masks. A blended surface casts a shadow where it is at least half opaque.
#version 460

#include "surface.glsl"

void main() {
    if (HAS_ALPHA && surface_color().a < (material.blended != 0 ? 0.5 : material.alpha_cutoff)) {
        discard;
    }
}
