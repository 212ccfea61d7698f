// The symbols of things with no mesh, drawn from distance functions so that they are sharp at any scale factor.
//
// Each is a glyph on a dark, solid badge: it reads against any background, and all of it takes a click.

#ifndef ICON_GLSL
#define ICON_GLSL

#include "icon_kinds.glsl"

float icon_box(vec2 at, vec2 half_size) {
    vec2 outside = abs(at) - half_size;
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0);
}

float icon_segment(vec2 at, vec2 from, vec2 to) {
    vec2 along = to - from;
    return distance(at, from + along * clamp(dot(at - from, along) / dot(along, along), 0.0, 1.0));
}

// The signed distance to a glyph.
float icon_glyph(uint kind, vec2 at) {
    const float STROKE = 0.06;
    vec2 mirrored = vec2(abs(at.x), at.y);
    switch (kind) {
    case ICON_PROXY:
        return min(abs(icon_box(at, vec2(0.42))) - STROKE, length(at) - 0.13);
    case ICON_CAMERA:
    case ICON_ORTHOGRAPHIC_CAMERA: {
        float body = icon_box(at + vec2(0.17, 0.0), vec2(0.3, 0.24)) - 0.08;
        float flare = kind == ICON_CAMERA ? (at.x - 0.2) * 0.75 : 0.18;
        return min(body, max(abs(at.y) - flare, abs(at.x - 0.44) - 0.16));
    }
    case ICON_DIRECTIONAL_LIGHT: {
        vec2 octant = vec2(max(abs(at.x), abs(at.y)), min(abs(at.x), abs(at.y)));
        float rays = min(icon_segment(octant, vec2(0.46, 0.0), vec2(0.64, 0.0)), icon_segment(octant, vec2(0.33), vec2(0.45)));
        return min(length(at) - 0.27, rays - STROKE);
    }
    case ICON_POINT_LIGHT: {
        float glass = min(distance(at, vec2(0.0, 0.2)) - 0.39, icon_box(at + vec2(0.0, 0.18), vec2(0.18, 0.14)));
        return min(glass, icon_segment(mirrored, vec2(0.0, -0.5), vec2(0.12, -0.5)) - STROKE);
    }
    case ICON_SPOT_LIGHT: {
        float shade = max(mirrored.x - (0.72 - at.y) * 0.55, abs(at.y - 0.26) - 0.28);
        float rays = min(icon_segment(at, vec2(0.0, -0.24), vec2(0.0, -0.6)), icon_segment(mirrored, vec2(0.29, -0.22), vec2(0.42, -0.48)));
        return min(shade, rays - STROKE);
    }
    case ICON_GRID_ORIGIN:
        return min(icon_box(at, vec2(0.6, 0.11)), icon_box(at, vec2(0.11, 0.6)));
    default:
        return (abs(at.x) + abs(at.y) - 0.55) * 0.707;
    }
}

vec3 icon_tint(uint kind, vec2 at) {
    switch (kind) {
    case ICON_PROXY:
        return vec3(0.25, 0.8, 0.5);
    case ICON_CAMERA:
    case ICON_ORTHOGRAPHIC_CAMERA:
        return vec3(0.5, 0.68, 1.0);
    case ICON_DIRECTIONAL_LIGHT:
    case ICON_POINT_LIGHT:
    case ICON_SPOT_LIGHT:
        return vec3(1.0, 0.85, 0.45);
    case ICON_GRID_ORIGIN:
        return abs(at.x) > abs(at.y) ? vec3(0.85, 0.12, 0.12) : vec3(0.12, 0.3, 0.95);
    default:
        return vec3(0.62, 0.65, 0.7);
    }
}

// Linear colour and coverage at `uv`, which runs from -1 to 1 with y up.
vec4 icon_color(uint kind, vec2 uv) {
    const vec3 BADGE = vec3(0.016, 0.018, 0.024);
    float pixel = max(fwidth(uv.x), 1e-4);
    float glyph = clamp(0.5 - icon_glyph(kind, uv) / pixel, 0.0, 1.0);
    float badge = clamp(0.5 - (length(uv) - 0.95) / pixel, 0.0, 1.0);
    return vec4(mix(BADGE, icon_tint(kind, uv), glyph), badge);
}

#endif
