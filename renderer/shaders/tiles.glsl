// The farthest depth of the occluders in each tile of an image, as its bits: rows of small tiles, then rows of large.
#ifndef TILES_GLSL
#define TILES_GLSL

// Sides in pixels.
const uint SMALL_TILE = 8, LARGE_TILE = 64;
const uint TILES_ACROSS = LARGE_TILE / SMALL_TILE;

uvec2 large_tiles(uvec2 extent) {
    return (extent + LARGE_TILE - 1) / LARGE_TILE;
}

uint small_tile_index(uvec2 tile, uvec2 extent) {
    return tile.y * large_tiles(extent).x * TILES_ACROSS + tile.x;
}

uint large_tile_index(uvec2 tile, uvec2 extent) {
    uvec2 count = large_tiles(extent);
    return (count.y * TILES_ACROSS * TILES_ACROSS + tile.y) * count.x + tile.x;
}

#endif
