// Copies the tokens, since those of the picture must stay what a click finds, and settles the ties of the highlighted
// surfaces that compute shaders have drawn.
#version 460

#include "ties.glsl"

layout(constant_id = 0) const bool HAS_COMPUTED = false;

layout(set = 2, binding = 2) uniform utexture2D computed_tokens;
layout(set = 2, binding = 3) uniform texture2D computed_depths;

layout(location = 0) out uint out_token;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    out_token = texelFetch(tokens, pixel, 0).r;
    gl_FragDepth = 0.0;
    if (HAS_COMPUTED) {
        uint token = texelFetch(computed_tokens, pixel, 0).r;
        uint stroke = token == 0 ? NO_STROKE : stroke_of(token - 1);
        if (wins_tie(stroke, texelFetch(computed_depths, pixel, 0).r)) {
            out_token = token;
            gl_FragDepth = precedence_of(stroke);
        }
    }
}
