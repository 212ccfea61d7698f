// Counts the films of each pixel, and lists the tiles that have any.
#version 460

#include "film.glsl"

void list_tile(uint tile) {
    uint index = atomicAdd(survey.tile_count, 1);
    survey.tiles[index] = tile;
    atomicAdd(survey.square_count, 1);
    if (index == 0) {
        survey.groups_down = 1;
        survey.groups_deep = 1;
        survey.square_vertices = 6;
    }
}

void main() {
    if (is_clear(FAINTEST_FILM / 2.0)) {
        return;
    }
    uint index = pile_at(gl_FragCoord.xy), tile = index / TILE_PIXELS;
    bool is_first = atomicAdd(survey.piles[index], 1) == 0;
    // Most tiles are listed already, and reading is far cheaper than an atomic.
    if (is_first && survey.is_listed[tile] == 0) {
        if (atomicExchange(survey.is_listed[tile], 1) == 0) {
            list_tile(tile);
        }
    }
}
