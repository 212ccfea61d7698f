// A quad for each tile, collapsed unless an edge is within reach.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "edges.glsl"

layout(set = 1, binding = 2) uniform utexture2D edge_tiles;

void main() {
    ivec2 tiles = textureSize(edge_tiles, 0);
    ivec2 tile = ivec2(gl_VertexIndex / 6 % tiles.x, gl_VertexIndex / 6 / tiles.x);
    uint is_near_edge = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            is_near_edge |= texelFetch(edge_tiles, clamp(tile + ivec2(x, y), ivec2(0), tiles - 1), 0).r;
        }
    }
    int index = gl_VertexIndex % 6;
    ivec2 corner = tile + ivec2(index & 1, index >= 2 && index <= 4);
    gl_Position = vec4(is_near_edge != 0 ? vec2(corner * TILE) / view.extent * 2.0 - 1.0 : vec2(-2.0), 0.0, 1.0);
}
