// What a vertex shader hands to `surface.glsl`.
#ifndef VERTEX_GLSL
#define VERTEX_GLSL

#include "directions.glsl"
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

void emit_vertex(uint slot, vec3 position, vec3 normal, vec4 tangent, vec4 uvs, vec4 color) {
    mat4x3 eye_from_local = eye_from_instance(slot);
    token = slot + 1;
    v_position = place(eye_from_local, position);
    v_normal = place_normal(eye_from_local, normal);
    v_tangent = place_tangent(eye_from_local, tangent);
    v_uvs = uvs;
    v_color = color;
    gl_Position = project(v_position);
    gl_PointSize = view.point_size;
}

#endif
