// Copies the tokens, since those of the picture must stay what a click finds.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 2, binding = 0) uniform utexture2D tokens;

layout(location = 0) out uint out_token;

void main() {
    out_token = texelFetch(tokens, ivec2(gl_FragCoord.xy), 0).r;
}
