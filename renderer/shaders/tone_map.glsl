// Fits scene light to the display's range.
#include "bloom.glsl"

layout(constant_id = 0) const uint TONE_MAPPING = 0;
layout(constant_id = 1) const bool HAS_BLOOM = false;

const uint NEUTRAL = 0, FILMIC = 1, LINEAR = 2;

layout(set = 0, binding = 1) uniform sampler2D glow;
layout(push_constant) uniform Push { float bloom; };

layout(location = 0) in vec2 v_ndc;

layout(location = 0) out vec4 out_color;

// Colours are left as they are up to a knee. Above it the brightest channel approaches one, and the others follow it
// towards white. This is the shoulder of Khronos's PBR Neutral curve without its toe, so unlit colours stay exact.
vec3 neutral(vec3 color) {
    const float KNEE = 0.76, ROOM = 1.0 - KNEE;
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float fitted = 1.0 - ROOM * ROOM / (peak - KNEE + ROOM);
    return mix(vec3(fitted), color * fitted / peak, 1.0 / (0.15 * (peak - fitted) + 1.0));
}

// Narkowicz's fit of the ACES curve.
vec3 filmic(vec3 color) {
    color *= 0.6;
    return color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14);
}

vec3 tone_map(vec3 color) {
    if (HAS_BLOOM) {
        color += bloom * (textureLod(glow, v_ndc * 0.5 + 0.5, 0.0).rgb - glowing(color));
    }
    return clamp(TONE_MAPPING == NEUTRAL ? neutral(color) : TONE_MAPPING == FILMIC ? filmic(color) : color, 0.0, 1.0);
}
