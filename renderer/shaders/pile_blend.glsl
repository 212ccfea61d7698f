// Lays one sample of each pile over the radiance. Whoever includes this defines `opaque_depth`.
#extension GL_EXT_samplerless_texture_functions : require

#include "behind_glass.glsl"
#include "pile_order.glsl"
#include "samples.glsl"

layout(constant_id = 0) const bool HAS_GLASS = false;

layout(location = 0) out vec4 out_color;

// The depth of the opaque surface at a sample of this pixel, or zero if no film can be behind it.
float opaque_depth(int which);

// A ray from the eye, part of the way through a pile.
struct Ray {
    // What the films so far have added.
    vec3 light;
    // The share of it that has passed them untouched, and the share that has come through glass.
    float straight;
    vec3 bent;
    // What that glass has done to it. Blurs add by their squares.
    vec2 shift;
    float spread2;
    float glass_depth;
};

void pass_film(inout Ray ray, vec4 color, vec3 tint) {
    ray.light += (ray.straight + ray.bent) * color.rgb;
    ray.bent = ray.bent * (1.0 - color.a + tint) + ray.straight * tint;
    ray.straight *= 1.0 - color.a;
}

void pass_slot(inout Ray ray, Ranked film) {
    vec4 tint_and_spread = vec4(0.0);
    if (HAS_GLASS && (keys[film.slot].y & IS_GLASS) != 0) {
        tint_and_spread = vec4(unpackHalf2x16(tints[film.slot].x), unpackHalf2x16(tints[film.slot].y));
        ray.shift += unpackHalf2x16(shifts[film.slot]);
        ray.spread2 += tint_and_spread.a * tint_and_spread.a;
        ray.glass_depth = uintBitsToFloat(keys[film.slot].x) + leeway_of(film);
    }
    vec4 color = vec4(unpackHalf2x16(colors[film.slot].x), unpackHalf2x16(colors[film.slot].y));
    pass_film(ray, color, tint_and_spread.rgb);
}

// The tail is one stretch of glowing haze. Glass in it tints what is behind, but bends nothing.
void pass_tail(inout Ray ray, uint tail) {
    vec3 glow = vec3(colors[tail].x, colors[tail + 1].x, keys[tail + 1].x) / TAIL_UNIT;
    vec3 density = max(vec3(colors[tail].y, colors[tail + 1].y, keys[tail + 1].y), 1.0) / TAIL_UNIT;
    vec3 passing = exp(-density);
    float grey = min(passing.r, min(passing.g, passing.b));
    pass_film(ray, vec4(glow * (1.0 - passing) / density, 1.0 - grey), passing - grey);
}

void main() {
    uint pile = survey.piles[pile_at(gl_FragCoord.xy)];
    if ((pile & (FILLED_MASK | CROWDED)) == 0) {
        discard;
    }
    int which = max(int(strip.place) - 1, 0);
    gl_SampleMask[0] = 1 << which;
    uint count = rank_films(pile, 1u << which, SAMPLE_PLACES[strip.place] - 0.5);
    float wall = opaque_depth(which);

    Ray ray = Ray(vec3(0.0), 1.0, vec3(0.0), vec2(0.0), 0.0, 1.0);
    uint rank = 0;
    for (; rank < count && ranked[rank].depth + leeway_of(ranked[rank]) >= wall; rank++) {
        pass_slot(ray, ranked[rank]);
    }
    if ((pile & CROWDED) != 0 && rank == count) {
        pass_tail(ray, tail_of(pile));
    }
    if (HAS_GLASS && ray.bent != vec3(0.0)) {
        ray.light += ray.bent * seen_through_glass(ray.shift, sqrt(ray.spread2), ray.glass_depth);
    }
    // Half floats end at 65,504, and blending adds the rest.
    out_color = vec4(min(ray.light, 6e4 * (1.0 - ray.straight) + 5e3), 1.0 - ray.straight);
}
