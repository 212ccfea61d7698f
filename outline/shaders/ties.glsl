// Whether a highlighted surface takes a pixel from the one that the picture has there.
#extension GL_EXT_samplerless_texture_functions : require

#include "strokes.glsl"

layout(set = 2, binding = 0) uniform utexture2D tokens;
layout(set = 2, binding = 1) uniform texture2D depths;

// Two meshes in one plane differ by a few roundings of their depth, and by the snapping of their corners to a
// fraction of a pixel.
const float ROUNDING = 1e-6;
const float SNAPPING = 1.0 / 64.0;

// It takes derivatives, so call it before any pixel is discarded.
bool wins_tie(uint stroke, float depth) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float seen_depth = texelFetch(depths, pixel, 0).r;
    // The lesser slope, so that a face that is seen edge on can't reach through a wall.
    float slope = min(fwidth(depth), fwidth(seen_depth));
    bool is_hidden = seen_depth - depth > ROUNDING * seen_depth + SNAPPING * slope;
    uint seen_token = texelFetch(tokens, pixel, 0).r;
    return !is_hidden && stroke < (seen_token == 0 ? NO_STROKE : stroke_of(seen_token - 1));
}

// For the depth test, which keeps the stroke that has precedence where several win.
float precedence_of(uint stroke) {
    return 1.0 - float(stroke) / float(NO_STROKE);
}
