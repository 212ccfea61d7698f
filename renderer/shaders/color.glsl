// Conversions between encodings of colour.
#ifndef COLOR_GLSL
#define COLOR_GLSL

vec3 linear_from_srgb(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(0.04045)));
}

// A colour that tells neighbouring numbers apart.
vec3 color_from_id(uint id) {
    id = (id ^ (id >> 16)) * 0x7feb352du;
    id = (id ^ (id >> 15)) * 0x846ca68bu;
    return linear_from_srgb(0.2 + 0.8 * unpackUnorm4x8(id ^ (id >> 16)).rgb);
}

#endif
