// Copies the opaque scene from images with four samples a pixel.
#version 460

#define SAMPLES 4
#define Source texture2DMS
#include "behind_glass_copy.glsl"
