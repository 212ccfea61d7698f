// `resolve.glsl`, for a device that can index an array of textures.
#version 460

#define INDEXES_TEXTURES
#include "resolve.glsl"
