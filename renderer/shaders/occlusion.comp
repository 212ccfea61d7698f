// Estimates how much of the sky each pixel's surroundings hide, from a spiral of depth samples, in the manner of
// McGuire, Mara and Luebke's "Scalable Ambient Obscurance". The spiral turns within each block of four by four pixels,
// and `occlusion_blur.comp` averages that out.
#version 460

#include "scene.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth_image;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D visibility;

const int SAMPLES = 12;
// The reach, as a share of the image's height, so that a model of any size looks the same when it is framed.
const float REACH = 0.045;
const float GOLDEN_ANGLE = 2.3999632;

vec3 position_at(ivec2 pixel) {
    float value = texelFetch(depth_image, clamp(pixel, ivec2(0), ivec2(view.extent) - 1), 0).r;
    return eye_from_ndc((vec2(pixel) + 0.5) / view.extent * 2.0 - 1.0, view_depth(max(value, 1e-12)));
}

// The surface's step across one pixel, taken on the side that doesn't cross an edge.
vec3 slope(ivec2 pixel, vec3 center, ivec2 across) {
    vec3 before = center - position_at(pixel - across), after = position_at(pixel + across) - center;
    return normalize(dot(before, before) < dot(after, after) ? before : after);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(view.extent)))) {
        return;
    }
    if (texelFetch(depth_image, pixel, 0).r == 0.0) {
        imageStore(visibility, pixel, vec4(1.0));
        return;
    }
    vec3 center = position_at(pixel);
    vec3 normal = normalize(cross(slope(pixel, center, ivec2(0, 1)), slope(pixel, center, ivec2(1, 0))));
    float pixels = REACH * view.extent.y, metres = pixels * metres_per_pixel(center);
    int turn = (pixel.x & 3) * 4 + (pixel.y & 3);

    float hidden = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        float angle = float(index) * GOLDEN_ANGLE + float(turn) * 0.3926991;
        float radius = 1.5 + pixels * (float(index) + float(turn * 7 & 15) / 16.0) / float(SAMPLES);
        ivec2 other = pixel + ivec2(round(vec2(cos(angle), sin(angle)) * radius));
        vec3 offset = position_at(other) - center;
        float gap = length(offset) + 1e-9;
        bool on_screen = all(greaterThanEqual(other, ivec2(0))) && all(lessThan(other, ivec2(view.extent)));
        hidden += on_screen ? max(dot(normal, offset) / gap - 0.15, 0.0) * (1.0 - smoothstep(metres, 2.5 * metres, gap)) : 0.0;
    }
    imageStore(visibility, pixel, vec4(max(1.0 - 2.6 * hidden / float(SAMPLES), 0.0)));
}
