// Gives a highlighted surface the pixels that it lost to another surface in the very same place.
#version 460

#include "ties.glsl"
#include "surface.glsl"

layout(location = 0) out uint out_token;

void main() {
    uint stroke = stroke_of(token - 1);
    bool wins = wins_tie(stroke, gl_FragCoord.z);
    discard_if_unseen();
    if (!wins) {
        discard;
    }
    out_token = token;
    gl_FragDepth = precedence_of(stroke);
}
