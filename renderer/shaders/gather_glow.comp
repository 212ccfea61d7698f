// Starts bloom from an image with one sample a pixel.
#version 460

layout(set = 0, binding = 0) uniform sampler2D radiance;

const int SAMPLES = 1;

#include "gather_glow.glsl"

void main() {
    gather(textureSize(radiance, 0));
}
