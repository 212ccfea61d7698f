// Copies the opaque scene from images with one sample a pixel.
#version 460

#define SAMPLES 1
#define Source texture2D
#include "behind_glass_copy.glsl"
