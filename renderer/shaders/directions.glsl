// Takes a vertex's directions where its instance takes its position.
#ifndef DIRECTIONS_GLSL
#define DIRECTIONS_GLSL

// Takes normals where `m` takes points, up to a positive factor, and even if `m` flattens an axis.
mat3 normal_matrix(mat3 m) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return dot(m[0], cofactors[0]) < 0.0 ? -cofactors : cofactors;
}

vec3 place_normal(mat4x3 eye_from_local, vec3 normal) {
    normal = normal_matrix(mat3(eye_from_local)) * normal;
    return normal * inversesqrt(max(dot(normal, normal), 1e-36));
}

vec4 place_tangent(mat4x3 eye_from_local, vec4 tangent) {
    mat3 linear = mat3(eye_from_local);
    return vec4(linear * tangent.xyz, determinant(linear) < 0.0 ? -tangent.w : tangent.w);
}

#endif
