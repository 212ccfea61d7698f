// For the `histogram` example: counts an image's pixels by brightness.
#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform texture2D image;
layout(set = 0, binding = 1, std430) buffer Bins { uint bins[]; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, textureSize(image, 0)))) {
        float brightness = texelFetch(image, pixel, 0).r;
        atomicAdd(bins[min(int(brightness * bins.length()), bins.length() - 1)], 1);
    }
}
