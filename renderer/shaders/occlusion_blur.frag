// Averages the occlusion over four by four pixels, leaving out those at another depth.
#version 460

#include "scene.glsl"

layout(set = 1, binding = 0) uniform sampler2D depth_image;
layout(set = 1, binding = 1) uniform sampler2D noisy;

layout(location = 0) in vec2 v_ndc;

layout(location = 0) out float out_visibility;

float depth_at(ivec2 pixel) {
    return view_depth(max(texelFetch(depth_image, pixel, 0).r, 1e-12));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = depth_at(pixel);
    float tolerance = 16.0 * metres_per_pixel(view_forward() * depth);
    vec2 total = vec2(0.0);
    for (int index = 0; index < 16; index++) {
        ivec2 other = clamp(pixel + ivec2(index & 3, index >> 2) - 2, ivec2(0), ivec2(view.extent) - 1);
        total += vec2(texelFetch(noisy, other, 0).r, 1.0) * float(abs(depth_at(other) - depth) <= tolerance);
    }
    out_visibility = total.x / max(total.y, 1.0);
}
