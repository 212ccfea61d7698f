// Makes the tiles of a depth image with four samples a pixel.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "reduce_depth.glsl"

layout(set = 0, binding = 0) uniform texture2DMS depths;

float farthest_in_pixel(ivec2 pixel) {
    float farthest = 1.0;
    for (int index = 0; index < 4; index++) {
        farthest = min(farthest, texelFetch(depths, pixel, index).r);
    }
    return farthest;
}

void main() {
    reduce_depth(uvec2(textureSize(depths)));
}
