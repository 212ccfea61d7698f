// Shades a surface and writes its token too, which spares a second pass over the geometry.
#version 460

#include "shade.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out uint out_token;

void main() {
    out_color = shade();
    out_token = token;
}
