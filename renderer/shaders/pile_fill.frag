// Shades each film, and puts it on its pixel's pile.
#version 460

#define SHADES_GLASS
#include "film.glsl"
#include "shade.glsl"
#include "glass.glsl"

// Adds a film to a tail, as a stretch of glowing haze that would look the same alone. Such stretches mix by addition.
void add_to_tail(uint tail, vec3 light, vec3 passing) {
    // Brighter light would soon overflow the sums.
    const float BRIGHTEST = 16.0;
    float share = float(bitCount(gl_SampleMaskIn[0])) / (strip.place == 0 ? 1.0 : 4.0);
    passing = clamp(passing, FAINTEST_FILM, 1.0 - FAINTEST_FILM);
    vec3 density = -log(passing) * share;
    uvec3 glows = uvec3(min(light, BRIGHTEST) * density / (1.0 - passing) * TAIL_UNIT + 0.5);
    uvec3 densities = uvec3(density * TAIL_UNIT + 0.5);
    atomicAdd(colors[tail].x, glows.r);
    atomicAdd(colors[tail].y, densities.r);
    atomicAdd(colors[tail + 1].x, glows.g);
    atomicAdd(colors[tail + 1].y, densities.g);
    atomicAdd(keys[tail + 1].x, glows.b);
    atomicAdd(keys[tail + 1].y, densities.b);
}

void main() {
    // All that takes derivatives comes before the first branch.
    uint depth = depth_bits();
    vec2 slope = vec2(dFdx(gl_FragCoord.z), dFdy(gl_FragCoord.z)) / uintBitsToFloat(depth) * SLOPE_SCALE;
    bool is_picked = !HAS_ALPHA || surface_color().a >= material.alpha_cutoff, is_left_out = is_clear(FAINTEST_FILM);
    vec4 color = shade();
    if (is_left_out) {
        return;
    }

    // With no light, as in the view of normals, glass lets nothing through.
    vec3 tint = HAS_TRANSMISSION ? color.a * glass.passing : vec3(0.0);
    bool is_glass = largest(tint) > 0.0;
    // What comes through has the glow of the fog in front of the glass already.
    color.rgb = max(color.rgb - tint * fogged(vec3(0.0), v_position), 0.0);
    if (is_glass && glass.shift == vec2(0.0) && glass.spread == 0.0) {
        // What a plain window passes of every colour is simply left uncovered, which keeps edges behind it anti-aliased.
        float grey = min(tint.r, min(tint.g, tint.b));
        color.a -= grey;
        tint -= grey;
    }

    uint index = pile_at(gl_FragCoord.xy), pile = survey.piles[index];
    if ((pile & CROWDED) != 0 && depth <= keys[tail_of(pile)].x) {
        add_to_tail(tail_of(pile), color.rgb, 1.0 - color.a + tint);
        return;
    }
    uint slot = (pile >> START_SHIFT) + (atomicAdd(survey.piles[index], 1) & FILLED_MASK);
    uint flags = (is_picked ? IS_PICKED : 0) | (is_glass ? IS_GLASS : 0);
    keys[slot] = uvec2(depth, token << TOKEN_SHIFT | flags | gl_SampleMaskIn[0] & SAMPLE_BITS);
    colors[slot] = uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba));
    slopes[slot] = packHalf2x16(clamp(slope, -6e4, 6e4));
    if (is_glass) {
        tints[slot] = uvec2(packHalf2x16(tint.rg), packHalf2x16(vec2(tint.b, glass.spread)));
        shifts[slot] = packHalf2x16(clamp(glass.shift, -6e4, 6e4));
    }
}
