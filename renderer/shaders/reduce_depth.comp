// Makes the tiles of a depth image with one sample a pixel.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "reduce_depth.glsl"

layout(set = 0, binding = 0) uniform texture2D depths;

float farthest_in_pixel(ivec2 pixel) {
    return texelFetch(depths, pixel, 0).r;
}

void main() {
    reduce_depth(uvec2(textureSize(depths, 0)));
}
