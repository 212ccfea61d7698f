// Draws the edges of highlighted things, from the image of tokens.
//
// An outline lies on the farther side of its edge: outside its object, except where something is in front, which it
// then never paints over. Coverage is the sum of a cone-shaped kernel over the pixels across the edge, so it rises
// gradually along a staircase, where the distance to the nearest pixel would jump.
//
// A floor among thousands of props has an edge round each of them, which would paint the whole view. So a stroke that
// goes round very much fades, except against the background.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "edges.glsl"

// As `find_edges.frag` has counted it.
layout(set = 1, binding = 3, std430) readonly buffer Clutter { ivec4 clutter; };

layout(location = 0) out vec4 out_color;

// The share of the view that a stroke may paint round what is in front of its object. Past that, it fades.
const float MOST_CLUTTER = 0.005;
const float FAINTEST = 0.06;

// The middle, the corners and the sides of the square stand for all of it.
bool is_by_background(ivec2 pixel, int reach) {
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            if (token_at(pixel + ivec2(x, y) * reach) == 0) {
                return true;
            }
        }
    }
    return false;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uint own_token = token_at(pixel), own_stroke = stroke_of_token(own_token);
    float own_depth = own_token == 0 ? -1.0 : depth_at(pixel);

    vec4 weights = vec4(0.0), touching = vec4(0.0);
    vec2 widest = max(strokes.widths.xy, strokes.widths.zw);
    int reach = min(int(ceil(max(widest.x, widest.y))), TILE);
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            ivec2 other = pixel + ivec2(x, y);
            uint token = token_at(other), stroke = stroke_of_token(token);
            // One stroke for each of the four components; none where there is no edge.
            vec4 of_edge = vec4(equal(uvec4(token == own_token ? NO_STROKE : min(stroke, own_stroke)), uvec4(0, 1, 2, 3)));
            float nearer_by = (token == 0 ? -1.0 : depth_at(other)) - own_depth;
            bool is_behind = abs(nearer_by) <= LEVEL * own_depth ? stroke <= own_stroke : nearer_by > 0.0;
            float away = length(vec2(x, y));
            weights += of_edge * max(strokes.widths + 1.0 - away, 0.0) * float(is_behind);
            touching += of_edge * float(!is_behind && away < 1.5 && own_stroke <= stroke);
        }
    }

    // The kernel's sum one width away from a straight edge.
    vec4 full = 1.25 * sqrt(2.0 * strokes.widths + 1.0);
    // An object's own last pixels take a little colour too, which softens the inner side.
    vec4 coverage = clamp(max(weights / full, (touching - 2.0) / 4.0), 0.0, 1.0);
    vec4 painted = vec4(clutter) * strokes.widths / (view.extent.x * view.extent.y);
    if (any(greaterThan(painted, vec4(MOST_CLUTTER))) && !is_by_background(pixel, reach)) {
        coverage *= max(MOST_CLUTTER / max(painted, MOST_CLUTTER), FAINTEST);
    }
    out_color = vec4(0.0);
    for (uint stroke = 0; stroke < NO_STROKE; stroke++) {
        out_color += stroke_color(stroke) * coverage[stroke] * (1.0 - out_color.a);
    }
}
