// Gives each pixel the token of the film that is shown on top, which the depth test can't tell where several are level.
#version 460

#include "pile_order.glsl"

layout(location = 0) out uint out_token;

void main() {
    uint pile = survey.piles[pile_at(gl_FragCoord.xy)];
    if ((pile & FILLED_MASK) < 2) {
        discard;
    }
    uint count = rank_films(pile, SAMPLE_BITS, vec2(0.0)), token = 0, covered = 0;
    gl_FragDepth = 0.0;
    for (uint rank = 0; rank < count; rank++) {
        uint slot = ranked[rank].slot, label = keys[slot].y;
        if (token == 0 && (label & IS_PICKED) != 0) {
            token = token_of(slot);
            gl_FragDepth = min(ranked[rank].depth + leeway_of(ranked[rank]), 1.0);
        }
        if (token_of(slot) == token) {
            covered |= label & SAMPLE_BITS;
        }
    }
    // A token is of the pixel's centre, which a film with only some of the samples may miss.
    if (covered != (strip.place == 0 ? 1 : SAMPLE_BITS)) {
        discard;
    }
    out_token = token;
}
