// Blends the piles into an image with one sample a pixel.
#version 460

#include "pile_blend.glsl"

float opaque_depth(int which) {
    // The depth test has left out every film that is hidden.
    return 0.0;
}
