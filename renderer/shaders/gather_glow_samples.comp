// Starts bloom from an image with four samples a pixel.
#version 460

layout(set = 0, binding = 0) uniform sampler2DMS radiance;

const int SAMPLES = 4;

#include "gather_glow.glsl"

void main() {
    gather(textureSize(radiance));
}
