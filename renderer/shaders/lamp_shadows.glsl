// Reads the shadow maps of point and spot lights. A map is six faces of a cube, three across and two down, or the first
// of those alone for a narrow cone. Each face has a border, so the filter stays within it.
//
// Include `brdf.glsl` first.
#include "shadows.glsl"

layout(constant_id = 12) const bool HAS_LAMP_SHADOWS = false;

struct LampShadow {
    // The map's first texel, with y in the upper half.
    uint corner;
    // Along a face's side.
    float texels;
    // A little over the tangent of the cone's angle, or zero for a cube.
    float cone_tangent;
    // How dark its shadows are. A light that has no map has zero.
    float strength;
};

// By the index of the light.
layout(set = 2, binding = 16, std430) readonly buffer LampShadows { LampShadow lamp_shadows[]; };
layout(set = 2, binding = 17) uniform sampler2DShadow lamp_atlas;

// In metres, and in texels.
const float LAMP_NEAR = 0.005, LAMP_BORDER = 2.5;

// A face's axes: across, down and ahead.
mat3 face_along(vec3 ahead) {
    vec3 across = normalize(cross(ahead, abs(ahead.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, 1.0)));
    return mat3(across, cross(ahead, across), ahead);
}

// How far a surface rises over one texel across and one down of the cube's face that sees it. Near an edge it is the
// greater of both faces', so that a shadow has no step there.
float cube_slope(vec3 from_lamp, vec3 normal) {
    vec3 nearness = smoothstep(0.4, 0.8, abs(from_lamp) / largest(abs(from_lamp)));
    return largest((dot(abs(normal), vec3(1.0)) - abs(normal)) * nearness);
}

// How much of a light reaches a point, from 0 to 1. `axis` is the light's direction.
float lamplight(uint light, vec3 axis, vec3 from_lamp, vec3 normal) {
    LampShadow map = lamp_shadows[light];
    if (map.strength == 0.0) {
        return 1.0;
    }
    bool is_cube = map.cone_tangent == 0.0;
    float texels_per_tangent = (map.texels / 2.0 - LAMP_BORDER) / (is_cube ? 1.0 : map.cone_tangent);

    // The filter reaches two texels, and a level of detail may stray by half of one. Stepping off the surface by that
    // much keeps it from shadowing itself. A step towards the light would do too, but lets light in under walls.
    mat3 axes;
    float slope, ahead;
    if (is_cube) {
        slope = cube_slope(from_lamp, normal);
        ahead = largest(abs(from_lamp));
    } else {
        axes = face_along(axis);
        slope = abs(dot(normal, axes[0])) + abs(dot(normal, axes[1]));
        ahead = dot(from_lamp, axis);
    }
    // The last term is for rounding, where a very narrow cone has very small texels.
    from_lamp += normal * ahead * ((0.6 + 2.0 * slope) / texels_per_tangent + 1e-4);

    uint face = 0;
    if (is_cube) {
        vec3 size = abs(from_lamp);
        uint major = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        vec3 along = vec3(equal(uvec3(major), uvec3(0, 1, 2)));
        bool is_negative = dot(from_lamp, along) < 0.0;
        face = major * 2 + uint(is_negative);
        axes = face_along(is_negative ? -along : along);
    }
    vec3 in_face = from_lamp * axes;
    float depth = max(in_face.z, LAMP_NEAR), rim = map.texels / 2.0 - LAMP_BORDER;
    vec2 from_middle = clamp(in_face.xy / depth * texels_per_tangent, -rim, rim);
    vec2 middle = vec2(map.corner & 0xffffu, map.corner >> 16) + (vec2(face % 3, face / 3) + 0.5) * map.texels;
    return mix(1.0, filter_shadow(lamp_atlas, middle + from_middle, LAMP_NEAR / depth), map.strength);
}
