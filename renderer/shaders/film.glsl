// What the passes that draw blended surfaces into piles share.
#ifndef FILM_GLSL
#define FILM_GLSL

#define WRITES_PILES
#include "piles.glsl"
#include "surface.glsl"

// Without this, what a hidden fragment writes to buffers would count.
layout(early_fragment_tests) in;

// Whether this fragment is too clear to show. Passes that make room ask with a lower `least` than the one that fills
// it, so that no difference in rounding can bring a film for which there is no slot.
bool is_clear(float least) {
    float alpha = surface_color().a;
    return material.blended != 0 && alpha < least && strip.keeps_clear_films == 0;
}

// Nearer is greater, as it is for the depth itself.
uint depth_bits() {
    return floatBitsToUint(max(gl_FragCoord.z, 1e-30));
}

#endif
