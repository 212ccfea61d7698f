// The sky, whether it is an image or a gradient. Surfaces ask `sky_light`, and the background `sky_backdrop`.
#ifndef SKY_GLSL
#define SKY_GLSL

#include "air.glsl"
#include "lighting.glsl"
#include "sky_layers.glsl"

layout(set = 2, binding = 11) uniform sampler2D sharp_sky;
layout(set = 2, binding = 12) uniform sampler2D blurred_sky;

// The sky's radiance along a direction. `blur` runs from 0 for a mirror to 1 for the mean over a matt surface's
// hemisphere. Every result is a weighted mean of the sky's three colours, so a sky of one colour gives that colour.
vec3 sky_gradient(vec3 direction, float blur, vec3 ground) {
    float up = direction.y;
    float steepness = abs(up) / (abs(up) + 0.22) * 1.22;
    vec3 above = mix(lighting.horizon, lighting.zenith, mix(up > 0.0 ? steepness : 0.0, 0.6 + 0.2 * up, blur));
    float haze = 1.0 - min(abs(min(up, 0.0)) * 4.0, 1.0);
    vec3 below = mix(ground, lighting.horizon, 0.3 * haze * haze * haze * (1.0 - blur));
    float width = mix(0.02, 1.3, blur);
    return mix(below, above, smoothstep(-width, width, up));
}

// Where a direction is in the image.
vec2 sky_uv(vec3 direction) {
    float level = length(direction.xz);
    // The poles have no bearing.
    float around = level > 0.0 ? atan(direction.z, direction.x) : 0.0;
    return vec2(around / (2.0 * PI) + 0.5 + air.sky_turn, atan(level, direction.y) / PI);
}

// The mean over about `angle` radians. The level is chosen here, since derivatives would jump at the seam.
vec3 sharp_sky_at(vec2 uv, float angle) {
    return textureLod(sharp_sky, uv, log2(angle / PI * float(textureSize(sharp_sky, 0).y))).rgb;
}

vec3 sky_layer_at(vec2 uv, float layer) {
    // The filter must not reach into the next layer.
    float rim = 0.5 / float(SKY_LAYER.y);
    return textureLod(blurred_sky, vec2(uv.x, (layer + clamp(uv.y, rim, 1.0 - rim)) / float(SKY_LAYERS)), 0.0).rgb;
}

vec3 sky_image(vec3 direction, float roughness) {
    vec2 uv = sky_uv(direction);
    float layer = layer_of_roughness(roughness), last = float(SKY_LAYERS - 1);
    if (roughness >= 1.0) {
        return sky_layer_at(uv, last);
    } else if (layer >= 0.0) {
        float lower = min(floor(layer), last - 1.0);
        return mix(sky_layer_at(uv, lower), sky_layer_at(uv, lower + 1.0), layer - lower);
    }
    // A lobe that is narrower than the first layer's is about a texel of one of the sharp image's levels.
    float alpha = max(roughness * roughness, 1e-5), blurred = smoothstep(0.05, roughness_of_layer(0.0), roughness);
    return mix(sharp_sky_at(uv, 2.0 * alpha), sky_layer_at(uv, 0.0), blurred * blurred);
}

// The sky's mean radiance over the lobe of a roughness round `direction`. At roughness 1 that is the mean over a matt
// surface's hemisphere.
vec3 sky_light(vec3 direction, float roughness) {
    if (HAS_SKY_IMAGE) {
        return sky_image(direction, roughness) * air.sky_gain;
    }
    // The ground also sends some of the sun back up, which keeps undersides from going dull.
    vec3 ground = lighting.ground * (1.0 + min(lighting.sun_color / lighting.exposure * max(lighting.to_sun.y, 0.0), 3.0));
    return sky_gradient(direction, roughness * roughness, ground);
}

// What a pixel that looks along `direction` shows where nothing is in the way.
vec3 sky_backdrop(vec3 direction) {
    // Parallel rays would all see one colour, perhaps the horizon's glare; the ground's is a quieter backdrop.
    bool is_parallel = view.orthographic != 0;
    if (!HAS_SKY_IMAGE) {
        return is_parallel ? lighting.ground : sky_gradient(direction, 0.0, lighting.ground);
    }
    float pixel_angle = 2.0 * view.half_size.y / view.extent.y;
    vec3 stored = is_parallel ? sky_image(vec3(0.0, -1.0, 0.0), 1.0) : sharp_sky_at(sky_uv(direction), pixel_angle);
    // Half floats end at 65,504.
    return min(stored * air.sky_gain, 6e4);
}

#endif
