// One fragment for each tile: whether the edge of something highlighted runs through it.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "edges.glsl"

layout(location = 0) out uint out_has_edge;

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
}
