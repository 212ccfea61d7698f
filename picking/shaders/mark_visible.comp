// Marks the tokens in an image. As in `follow_picture.frag`, the picture overrules it wherever that can be clicked.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "marks.glsl"
#include "scene.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 2, binding = 1) uniform utexture2D seen;
layout(set = 2, binding = 2) uniform utexture2D picture;

// The first pixel, and one past the last.
layout(push_constant) uniform Push { uvec2 start; uvec2 end; };

void main() {
    ivec2 pixel = ivec2(min(start + gl_GlobalInvocationID.xy, end - 1));
    uint token = texelFetch(seen, pixel, 0).r, shown = texelFetch(picture, pixel, 0).r;
    if (shown != token && (shown == 0 || (instances[shown - 1].binding & LOCKED) == 0)) {
        token = shown;
    }
    mark(token);
}
