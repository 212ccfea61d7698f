// One fragment for each tile: whether the edge of something highlighted runs through it. It also counts the clutter.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "edges.glsl"

// For each stroke, the pixels of edge at which its objects are behind something else, less those at which they are in
// front. It is large for a floor among props, and not for any number of props on a floor.
layout(set = 1, binding = 3, std430) buffer Clutter { int clutter[NO_STROKE]; };

layout(location = 0) out uint out_has_edge;

// What the edge between two neighbouring pixels adds to the clutter, if there is one.
ivec4 clutter_between(ivec2 one, ivec2 other) {
    uvec2 pair = uvec2(token_at(one), token_at(other));
    if (pair.x == pair.y || pair.x == 0 || pair.y == 0) {
        return ivec4(0);
    }
    uint own_stroke = stroke_of_token(pair.x), other_stroke = stroke_of_token(pair.y);
    float nearer_by = depth_at(other) - depth_at(one);
    if (own_stroke == other_stroke || abs(nearer_by) <= LEVEL * depth_at(one)) {
        return ivec4(0);
    }
    // The edge takes the stroke that comes first.
    bool is_hidden = (own_stroke < other_stroke) == (nearer_by > 0.0);
    return ivec4(equal(uvec4(min(own_stroke, other_stroke)), uvec4(0, 1, 2, 3))) * (is_hidden ? 1 : -1);
}

// The tile's diagonal stands for all of it, since it meets each row and each column once. Every pixel would cost 2 ms.
void count_clutter(ivec2 corner) {
    ivec4 total = ivec4(0);
    for (int along = 0; along < TILE; along++) {
        ivec2 pixel = corner + along;
        total += TILE * (clutter_between(pixel, pixel + ivec2(1, 0)) + clutter_between(pixel, pixel + ivec2(0, 1)));
    }
    for (uint stroke = 0; stroke < NO_STROKE; stroke++) {
        if (total[stroke] != 0) {
            atomicAdd(clutter[stroke], total[stroke]);
        }
    }
}

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * TILE;
    uint first = token_at(corner), last = 0;
    bool is_mixed = false, is_highlighted = false;
    // One more row and column, for an edge that lies between two tiles.
    for (int y = 0; y <= TILE; y++) {
        for (int x = 0; x <= TILE; x++) {
            uint token = token_at(corner + ivec2(x, y));
            is_mixed = is_mixed || token != first;
            is_highlighted = is_highlighted || token != last && stroke_of_token(token) != NO_STROKE;
            last = token;
        }
    }
    out_has_edge = uint(is_mixed && is_highlighted);
    if (is_mixed && is_highlighted) {
        count_clutter(corner);
    }
}
