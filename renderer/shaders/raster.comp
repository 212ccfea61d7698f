// `raster.glsl`, for materials that have no textures.
#version 460

#include "raster.glsl"
