// Descriptor set 3 of the passes that order blended surfaces; `piles.rs` says how they work together.
// A shader that writes it defines `WRITES_PILES` first.
#ifndef PILES_GLSL
#define PILES_GLSL

#ifdef WRITES_PILES
#define PILE_ACCESS
#else
#define PILE_ACCESS readonly
#endif

const uint TILE_SIDE = 16, TILE_PIXELS = TILE_SIDE * TILE_SIDE;
const uint MOST_TILES = 16384;
// No pile has more slots.
const uint MOST_FILMS = 32;
// A crowded pile gives up this many to its tail: the sum of the films that are too far back to have a slot.
const uint TAIL_SLOTS = 2;
// A film that is fainter is left out.
const float FAINTEST_FILM = 1.0 / 1024.0;

// The rows of the picture that are being worked on.
struct Strip {
    uint first_row;
    uint tiles_across;
    // How many all its piles share.
    uint slots;
    // Wireframes show even what is quite clear.
    uint keeps_clear_films;
    // The index in `SAMPLE_PLACES` of the sample that is being blended. It is zero if pixels have only one.
    uint place;
};

layout(push_constant) uniform Push { Strip strip; };

// It starts as zeros.
layout(set = 3, binding = 0, std430) PILE_ACCESS buffer Survey {
    // Two indirect commands over the listed tiles: a workgroup for each, and a square for each.
    uint tile_count, groups_down, groups_deep;
    uint square_vertices, square_count, first_vertex, first_square;
    uint slots_taken;
    // The most that one pile may take.
    uint room;
    // How many piles have exactly one film, two, and so on. The last counts those with more as well.
    uint piles_of_height[MOST_FILMS];
    uint is_listed[MOST_TILES];
    // The tiles that have a film, in no order.
    uint tiles[MOST_TILES];
    // For each pixel, tile by tile: at first its number of films, and once it has slots, the three fields below.
    uint piles[];
} survey;

const uint FILLED_MASK = 63, CROWDED = 64, START_SHIFT = 7;

// A slot is one element of each of these. First the bits of the film's depth at the pixel's centre, and its label.
layout(set = 3, binding = 1, std430) PILE_ACCESS buffer Keys { uvec2 keys[]; };
// Four halves: the light that it adds, and how much of what is behind it covers.
layout(set = 3, binding = 2, std430) PILE_ACCESS buffer Colors { uvec2 colors[]; };
// Two halves: how its depth changes to the next pixel across and down, in shares of that depth times `SLOPE_SCALE`.
layout(set = 3, binding = 3, std430) PILE_ACCESS buffer Slopes { uint slopes[]; };
// Only glass has these two. Four halves: what it lets through of what it covers, and by what angle it scatters that.
layout(set = 3, binding = 4, std430) PILE_ACCESS buffer Tints { uvec2 tints[]; };
// Two halves: by how many pixels it moves that.
layout(set = 3, binding = 5, std430) PILE_ACCESS buffer Shifts { uint shifts[]; };

// A label has a bit for each sample that the film covers, these flags, and the token.
const uint SAMPLE_BITS = 15, IS_PICKED = 16, IS_GLASS = 32, TOKEN_SHIFT = 8;
// Keeps gentle slopes within the range of a half.
const float SLOPE_SCALE = 4096.0;
// A tail is summed in whole numbers, which unlike floats give the same sum in any order. This many make one.
const float TAIL_UNIT = 16384.0;

// The index of the pile at a place in the picture.
uint pile_at(vec2 place) {
    uvec2 pixel = uvec2(place) - uvec2(0, strip.first_row), tile = pixel / TILE_SIDE, within = pixel % TILE_SIDE;
    return (tile.y * strip.tiles_across + tile.x) * TILE_PIXELS + within.y * TILE_SIDE + within.x;
}

// The first slot of a crowded pile's tail. The depth in its key is that of the nearest film that has no slot.
uint tail_of(uint pile) {
    return (pile >> START_SHIFT) + survey.room - TAIL_SLOTS;
}

#endif
