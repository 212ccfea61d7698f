// Finds the depth at which each crowded pile's tail begins.
#version 460

#include "film.glsl"

void main() {
    if (is_clear(FAINTEST_FILM / 2.0)) {
        return;
    }
    uint pile = survey.piles[pile_at(gl_FragCoord.xy)];
    if ((pile & CROWDED) == 0) {
        return;
    }
    uint depth = depth_bits(), tail = tail_of(pile);
    if (depth <= keys[tail].x) {
        return;
    }
    // Each slot keeps the nearer of two depths and hands on the other, so they end up sorted in whatever order they come.
    for (uint slot = pile >> START_SHIFT; slot <= tail && depth != 0; slot++) {
        depth = min(depth, atomicMax(keys[slot].x, depth));
    }
}
