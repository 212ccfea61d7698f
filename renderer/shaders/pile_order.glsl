// Sorts the films of a pile, nearest first. The result never depends on the order in which they were put there.
#include "piles.glsl"

struct Ranked {
    uint slot;
    float depth;
};

Ranked ranked[MOST_FILMS];

vec2 slope_of(uint slot) {
    return unpackHalf2x16(slopes[slot]) * uintBitsToFloat(keys[slot].x) / SLOPE_SCALE;
}

uint token_of(uint slot) {
    return keys[slot].y >> TOKEN_SHIFT;
}

// How far a film's depth may be from that of another surface in the same plane: by a few roundings, and by the
// snapping of their corners to a fraction of a pixel.
float leeway_of(Ranked film) {
    vec2 slope = abs(slope_of(film.slot));
    return 1e-6 * film.depth + (slope.x + slope.y) / 128.0;
}

bool is_nearer(Ranked film, Ranked other) {
    if (film.depth != other.depth) {
        return film.depth > other.depth;
    }
    uvec3 ours = uvec3(keys[film.slot].y, colors[film.slot]), theirs = uvec3(keys[other.slot].y, colors[other.slot]);
    return ours.x != theirs.x ? ours.x > theirs.x : ours.y != theirs.y ? ours.y > theirs.y : ours.z > theirs.z;
}

// In one plane, the instance with the higher token lies on top. Left to rounding, the two would flicker.
bool lies_on(Ranked film, Ranked other) {
    return token_of(film.slot) > token_of(other.slot)
        && abs(film.depth - other.depth) <= min(leeway_of(film), leeway_of(other));
}

// Fills `ranked` with the films that cover any of `samples`, by their depth at `offset` from the pixel's centre.
// Returns how many there are.
uint rank_films(uint pile, uint samples, vec2 offset) {
    uint start = pile >> START_SHIFT, count = 0;
    for (uint slot = start; slot < start + (pile & FILLED_MASK); slot++) {
        if ((keys[slot].y & samples) == 0) {
            continue;
        }
        Ranked film = Ranked(slot, uintBitsToFloat(keys[slot].x) + dot(slope_of(slot), offset));
        uint rank = count++;
        for (; rank > 0 && is_nearer(film, ranked[rank - 1]); rank--) {
            ranked[rank] = ranked[rank - 1];
        }
        ranked[rank] = film;
    }
    // Being nearly level is no strict order, so it is only applied to what is already in one.
    for (uint next = 1; next < count; next++) {
        Ranked film = ranked[next];
        uint rank = next;
        for (; rank > 0 && lies_on(film, ranked[rank - 1]); rank--) {
            ranked[rank] = ranked[rank - 1];
        }
        ranked[rank] = film;
    }
    return count;
}
