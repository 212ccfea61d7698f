// `resolve.glsl`, for materials that have no textures.
#version 460

#include "resolve.glsl"
