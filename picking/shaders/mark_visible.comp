// Marks the tokens in an image.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "marks.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 2, binding = 1) uniform utexture2D seen;

void main() {
    mark(texelFetch(seen, min(ivec2(gl_GlobalInvocationID.xy), textureSize(seen, 0) - 1), 0).r);
}
