// Takes a vertex to clip space. The sums are `precise`, so that compute shaders, which predict what will be drawn,
// round exactly as vertex shaders do.
#ifndef PROJECTION_GLSL
#define PROJECTION_GLSL

// The camera's matrix, or a shadow cascade's.
layout(set = 0, binding = 5) uniform Projection { mat4 clip_from_eye; } projection;

vec3 place(mat4x3 m, vec3 point) {
    precise vec3 placed = fma(m[0], point.xxx, fma(m[1], point.yyy, fma(m[2], point.zzz, m[3])));
    return placed;
}

vec4 project(vec3 point) {
    mat4 m = projection.clip_from_eye;
    precise vec4 clip = fma(m[0], point.xxxx, fma(m[1], point.yyyy, fma(m[2], point.zzzz, m[3])));
    return clip;
}

#endif
