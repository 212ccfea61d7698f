// Replaces what a pick has drawn with what the picture shows, wherever that can be clicked.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

#include "scene.glsl"

layout(set = 1, binding = 0) uniform utexture2D tokens;
layout(set = 1, binding = 1) uniform texture2D depths;

// Where the pick's image starts in the picture.
layout(push_constant) uniform Push { uvec2 origin; };

layout(location = 0) out uvec2 out_token_and_depth;

void main() {
    ivec2 pixel = ivec2(origin) + ivec2(gl_FragCoord.xy);
    uint token = texelFetch(tokens, pixel, 0).r;
    if (token != 0 && (instances[token - 1].binding & LOCKED) != 0) {
        discard;
    }
    out_token_and_depth = uvec2(token, floatBitsToUint(texelFetch(depths, pixel, 0).r));
}
