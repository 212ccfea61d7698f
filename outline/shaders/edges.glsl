// What the two outline passes share.
#ifndef EDGES_GLSL
#define EDGES_GLSL

#include "strokes.glsl"

// The side of a tile in pixels, which is also the farthest that an outline reaches from its edge.
const int TILE = 8;

layout(set = 1, binding = 0) uniform utexture2D tokens;
layout(set = 1, binding = 1) uniform texture2D depths;

// Depths closer than this fraction are the same surface.
const float LEVEL = 1e-5;

uint token_at(ivec2 pixel) {
    return texelFetch(tokens, clamp(pixel, ivec2(0), ivec2(view.extent) - 1), 0).r;
}

float depth_at(ivec2 pixel) {
    return texelFetch(depths, clamp(pixel, ivec2(0), ivec2(view.extent) - 1), 0).r;
}

uint stroke_of_token(uint token) {
    return token == 0 ? NO_STROKE : stroke_of(token - 1);
}

#endif
