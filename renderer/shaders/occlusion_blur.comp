// Averages the occlusion over four by four pixels, leaving out those at another depth.
#version 460

#include "scene.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth_image;
layout(set = 1, binding = 1) uniform sampler2D noisy;
layout(set = 1, binding = 2, r32f) uniform writeonly image2D visibility;

float depth_at(ivec2 pixel) {
    return view_depth(max(texelFetch(depth_image, pixel, 0).r, 1e-12));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(view.extent)))) {
        return;
    }
    float depth = depth_at(pixel);
    float tolerance = 16.0 * metres_per_pixel(view_forward() * depth);
    vec2 total = vec2(0.0);
    for (int index = 0; index < 16; index++) {
        ivec2 other = clamp(pixel + ivec2(index & 3, index >> 2) - 2, ivec2(0), ivec2(view.extent) - 1);
        total += vec2(texelFetch(noisy, other, 0).r, 1.0) * float(abs(depth_at(other) - depth) <= tolerance);
    }
    imageStore(visibility, pixel, vec4(total.x / max(total.y, 1.0)));
}
