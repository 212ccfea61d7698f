// What a vertex shader hands to `surface.glsl`.
#ifndef VERTEX_GLSL
#define VERTEX_GLSL

#include "projection.glsl"
#include "scene.glsl"

layout(location = 0) flat out uint token;
layout(location = 1) out vec3 v_position;
layout(location = 2) out vec3 v_normal;
layout(location = 3) out vec4 v_tangent;
layout(location = 4) out vec4 v_uvs;
layout(location = 5) out vec4 v_color;

// Passes test against each other's depth.
invariant gl_Position;

// Takes normals where `m` takes points, up to a positive factor, and even if `m` flattens an axis.
mat3 normal_matrix(mat3 m) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return dot(m[0], cofactors[0]) < 0.0 ? -cofactors : cofactors;
}

void emit_vertex(uint slot, vec3 position, vec3 normal, vec4 tangent, vec4 uvs, vec4 color) {
    mat4x3 eye_from_local = eye_from_instance(slot);
    mat3 linear = mat3(eye_from_local);
    normal = normal_matrix(linear) * normal;
    token = slot + 1;
    v_position = place(eye_from_local, position);
    v_normal = normal * inversesqrt(max(dot(normal, normal), 1e-36));
    v_tangent = vec4(linear * tangent.xyz, determinant(linear) < 0.0 ? -tangent.w : tangent.w);
    v_uvs = uvs;
    v_color = color;
    gl_Position = project(v_position);
    gl_PointSize = view.point_size;
}

#endif
