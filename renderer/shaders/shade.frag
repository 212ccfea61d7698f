// Shades a surface.
#version 460

#include "shade.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    out_color = shade();
}
