// The samples that compute shaders rasterise to. Each is a whole image, row by row: first that of the pixels' centres,
// and with anti-aliasing then those of Vulkan's four standard places.
#ifndef SAMPLES_GLSL
#define SAMPLES_GLSL

const vec2 SAMPLE_PLACES[5] = {vec2(0.5), vec2(0.375, 0.125), vec2(0.875, 0.375), vec2(0.125, 0.625), vec2(0.625, 0.875)};

uint sample_index(uint which, uvec2 pixel, uvec2 extent) {
    return (which * extent.y + pixel.y) * extent.x + pixel.x;
}

#endif
