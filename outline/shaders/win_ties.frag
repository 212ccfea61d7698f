// Gives a highlighted surface the pixels that it lost to another surface in the very same place.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "strokes.glsl"
#include "surface.glsl"

layout(set = 2, binding = 0) uniform utexture2D tokens;
layout(set = 2, binding = 1) uniform texture2D depths;

layout(location = 0) out uint out_token;

// Two meshes in one plane differ by a few roundings of their depth, and by the snapping of their corners to a
// fraction of a pixel.
const float ROUNDING = 5e-7;
const float SNAPPING = 1.0 / 64.0;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float seen_depth = texelFetch(depths, pixel, 0).r;
    // The lesser slope, so that a face that is seen edge on can't reach through a wall.
    float slope = min(fwidth(gl_FragCoord.z), fwidth(seen_depth));
    discard_if_unseen();

    uint seen_token = texelFetch(tokens, pixel, 0).r;
    uint stroke = stroke_of(token - 1);
    uint seen_stroke = seen_token == 0 ? NO_STROKE : stroke_of(seen_token - 1);
    bool is_hidden = seen_depth - gl_FragCoord.z > ROUNDING * seen_depth + SNAPPING * slope;
    if (is_hidden || seen_stroke <= stroke) {
        discard;
    }
    out_token = token;
    // Where several qualify, the depth test keeps the stroke that has precedence.
    gl_FragDepth = 1.0 - float(stroke) / float(NO_STROKE);
}
