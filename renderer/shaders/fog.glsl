// Fog whose density falls exponentially with height, integrated exactly along the ray from the eye.
#ifndef FOG_GLSL
#define FOG_GLSL

#include "air.glsl"

// Keeps `exp` finite. Nothing shows through a hair's breadth of this.
const float MOST_LOG_DENSITY = 30.0;

// The share of the light from a point in eye space that reaches the eye.
float fog_transmittance(vec3 position) {
    // From the ray's denser end, so that the exponential in the mean only ever falls.
    float rise = air.fog_falloff * position.y, thinning = abs(rise);
    float densest = exp(min(air.fog_log_density - min(rise, 0.0), MOST_LOG_DENSITY));
    // A level ray would divide zero by zero.
    float mean = thinning < 0.01 ? 1.0 - 0.5 * thinning : (1.0 - exp(-thinning)) / thinning;
    return exp(-densest * mean * length(position));
}

// What the eye sees of a point in eye space that sends it `color`.
vec3 fogged(vec3 color, vec3 position) {
    return HAS_FOG ? mix(air.fog_color, color, fog_transmittance(position)) : color;
}

// The same for the sky. Only a ray that climbs out of the fog ever reaches it.
vec3 fogged_sky(vec3 color, vec3 direction) {
    if (!HAS_FOG) {
        return color;
    }
    float climb = air.fog_falloff * direction.y;
    float transmittance = climb > 0.0 ? exp(-exp(min(air.fog_log_density, MOST_LOG_DENSITY)) / climb) : 0.0;
    return mix(air.fog_color, color, transmittance);
}

#endif
