// Writes which instance is seen at each pixel.
#version 460

#include "surface.glsl"

layout(location = 0) out uint out_token;

void main() {
    discard_if_unseen();
    out_token = token;
}
