// The outline styles, and which of them a draw slot gets.
#ifndef STROKES_GLSL
#define STROKES_GLSL

#include "color.glsl"
#include "scene.glsl"

// In order of precedence.
const uint ACTIVE = 0, SELECTED = 1, HOVERED = 2, DESCENDANT = 3, NO_STROKE = 4;

struct Strokes {
    // sRGB with straight alpha, a byte each.
    uvec4 colors;
    // In physical pixels.
    vec4 widths;
    // The kind of icon whose wire shapes are being drawn.
    uint icon;
};

layout(push_constant) uniform Push { Strokes strokes; };

// The bits are those of `maquette_snapshot::highlight`.
uint stroke_of(uint slot) {
    uint bits = highlight_of(slot);
    return (bits & 2) != 0 ? ACTIVE : (bits & 1) != 0 ? SELECTED : (bits & 8) != 0 ? HOVERED : (bits & 4) != 0 ? DESCENDANT : NO_STROKE;
}

// Linear and premultiplied.
vec4 stroke_color(uint stroke) {
    vec4 color = unpackUnorm4x8(strokes.colors[stroke]);
    return vec4(linear_from_srgb(color.rgb), 1.0) * color.a;
}

#endif
