// What the shading passes know of the sky image and the fog. All light is already multiplied by the exposure.
#ifndef AIR_GLSL
#define AIR_GLSL

layout(constant_id = 13) const bool HAS_SKY_IMAGE = false;
layout(constant_id = 14) const bool HAS_FOG = false;

struct Air {
    vec3 fog_color;
    // The natural logarithm of the fog's density at the eye, which itself may be too small or large for a float.
    float fog_log_density;
    // How much that logarithm falls with each metre upwards.
    float fog_falloff;
    // Multiplies the values of the sky's maps.
    float sky_gain;
    // In whole turns.
    float sky_turn;
    uint padding;
};

layout(set = 2, binding = 10) uniform AirBlock { Air air; };

#endif
