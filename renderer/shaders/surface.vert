// The one vertex path of meshes and icons, for the colour, shadow, token and picking passes alike.
#version 460

#include "deform.glsl"
#include "material.glsl"

// The camera's matrix, or a shadow cascade's.
layout(set = 0, binding = 5) uniform Projection { mat4 clip_from_eye; } projection;

layout(location = 0) in uint slot;
layout(location = 1) in vec3 a_position;
layout(location = 2) in vec4 a_normal;
layout(location = 3) in vec4 a_tangent;
layout(location = 4) in vec4 a_uvs;
layout(location = 5) in vec4 a_color;

layout(location = 0) flat out uint token;
layout(location = 1) out vec3 v_position;
layout(location = 2) out vec3 v_normal;
layout(location = 3) out vec4 v_tangent;
layout(location = 4) out vec4 v_uvs;
layout(location = 5) out vec4 v_color;

const uint GRID_ORIGIN = 7;

// Passes test against each other's depth.
invariant gl_Position;

void main() {
    mat4x3 eye_from_local = eye_from_instance(slot);
    token = slot + 1;
    v_color = a_color;
    v_uvs = a_uvs;
    gl_PointSize = view.point_size;

    if (IS_ICON) {
        v_position = eye_from_local[3];
        v_normal = vec3(0.0);
        v_tangent = vec4(0.0);
        v_uvs = a_position.xyxy;
        gl_Position = projection.clip_from_eye * vec4(v_position, 1.0);
        gl_Position.xy += vec2(a_position.x, -a_position.y) * material.icon_size * view.scale_factor / view.extent * gl_Position.w;
        // An entity at the origin goes before the grid's marker.
        gl_Position.z *= material.icon == GRID_ORIGIN ? 0.999999 : 1.0;
        return;
    }

    vec3 position = a_position, normal = a_normal.xyz, tangent = a_tangent.xyz;
    if (IS_DEFORMED) {
        deform(slot, position, normal, tangent);
    }
    mat3 linear = mat3(eye_from_local);
    normal = normal_matrix(linear) * normal;
    v_position = eye_from_local * vec4(position, 1.0);
    v_normal = normal * inversesqrt(max(dot(normal, normal), 1e-36));
    v_tangent = vec4(linear * tangent, determinant(linear) < 0.0 ? -a_tangent.w : a_tangent.w);
    gl_Position = projection.clip_from_eye * vec4(v_position, 1.0);
}
