// Makes the finest level of what is seen through glass. Whoever includes this defines `SAMPLES` and `Source`.
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0, rgba32f) uniform writeonly image2D behind_glass;
layout(set = 0, binding = 1) uniform Source radiance;
layout(set = 0, binding = 2) uniform Source depths;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(behind_glass)))) {
        return;
    }
    vec4 texel = vec4(0.0);
    // In an image with one sample, the index is that of its one level.
    for (int index = 0; index < SAMPLES; index++) {
        texel.rgb += texelFetch(radiance, pixel, index).rgb / float(SAMPLES);
        texel.a = max(texel.a, texelFetch(depths, pixel, index).r);
    }
    imageStore(behind_glass, pixel, texel);
}
