// Makes a level of what is seen through glass from the one before: the mean of four colours, and their nearest depth.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0, rgba32f) uniform writeonly image2D coarser;
layout(set = 0, binding = 1) uniform texture2D finer;

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, imageSize(coarser)))) {
        return;
    }
    vec4 merged = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec4 texel = texelFetch(finer, place * 2 + ivec2(corner & 1, corner >> 1), 0);
        merged = vec4(merged.rgb + texel.rgb / 4.0, max(merged.a, texel.a));
    }
    imageStore(coarser, place, merged);
}
