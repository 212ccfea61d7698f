// Reads the sun's four cascades, which are the quarters of one depth image.
#include "lighting.glsl"

layout(set = 2, binding = 3) uniform sampler2DShadow shadow_atlas;

// The share of a cascade, at its far end, over which it fades into the next.
const float CASCADE_BLEND = 0.15;

// The cascade at a view depth, or 4 beyond the last.
uint cascade_at(float depth) {
    return uint(dot(vec4(greaterThan(vec4(depth), lighting.cascade_ends)), vec4(1.0)));
}

// The lit share of a tent over four by four texels, from four bilinear comparisons.
float filter_shadow(sampler2DShadow map, vec2 texels, float depth) {
    vec2 size = vec2(textureSize(map, 0));
    vec2 corner = floor(texels + 0.5), part = texels + 0.5 - corner;
    vec2 weight_low = 3.0 - 2.0 * part, weight_high = 1.0 + 2.0 * part;
    vec2 low = (corner - 1.5 + (2.0 - part) / weight_low) / size, high = (corner + 0.5 + part / weight_high) / size;
    return (weight_low.x * weight_low.y * textureLod(map, vec3(low, depth), 0.0)
        + weight_high.x * weight_low.y * textureLod(map, vec3(high.x, low.y, depth), 0.0)
        + weight_low.x * weight_high.y * textureLod(map, vec3(low.x, high.y, depth), 0.0)
        + weight_high.x * weight_high.y * textureLod(map, vec3(high, depth), 0.0)) / 16.0;
}

float sample_cascade(uint cascade, vec3 position, vec3 normal) {
    // The filter reaches two texels, over which a slanted surface would shadow itself. Stepping off it prevents that.
    float facing = dot(normal, lighting.to_sun);
    float slant = sqrt(max(1.0 - facing * facing, 0.0));
    float texel = lighting.cascade_texels[cascade];
    position += normal * texel * (0.3 + 2.2 * slant) + lighting.to_sun * lighting.shadow_bias;
    vec3 at = (lighting.cascade_from_eye[cascade] * vec4(position, 1.0)).xyz;
    if (max(abs(at.x), abs(at.y)) > 0.995) {
        return 1.0;
    }

    vec2 in_atlas = at.xy * 0.25 + 0.25 + 0.5 * vec2(cascade & 1, cascade >> 1);
    return filter_shadow(shadow_atlas, in_atlas * vec2(textureSize(shadow_atlas, 0)), at.z);
}

// How much of the sun reaches a point, from 0 to 1.
float sunlight(vec3 position, vec3 normal, float depth) {
    uint first = cascade_at(depth);
    float end = lighting.cascade_ends[min(first, 3)];
    float start = first == 0 ? 0.0 : lighting.cascade_ends[first - 1];
    float fade = clamp((depth - end) / (abs(end - start) * CASCADE_BLEND + 1e-6) + 1.0, 0.0, 1.0);
    float shadow = 0.0;
    for (uint cascade = first; cascade < min(first + (fade > 0.0 ? 2 : 1), 4); cascade++) {
        shadow += (cascade == first ? 1.0 - fade : fade) * (1.0 - sample_cascade(cascade, position, normal));
    }
    return 1.0 - shadow;
}
