// The vertex path of a face of a lamp's shadow map. It is placed relative to the lamp, so no camera can change it.
#version 460

#include "deform.glsl"
#include "material.glsl"

struct LampFace {
    mat4 clip_from_lamp;
    vec3 lamp;
    uint padding;
};

layout(push_constant) uniform Push { LampFace face; };

layout(location = 0) in uint slot;
layout(location = 1) in vec3 a_position;
layout(location = 2) in vec4 a_normal;
layout(location = 3) in vec4 a_tangent;
layout(location = 4) in vec4 a_uvs;
layout(location = 5) in vec4 a_color;

void main() {
    vec3 position = a_position, normal = a_normal.xyz, tangent = a_tangent.xyz;
    if (IS_DEFORMED) {
        deform(slot, position, normal, tangent);
    }
    emit_vertex(slot, position, normal, vec4(tangent, a_tangent.w), a_uvs, a_color);
    gl_Position = face.clip_from_lamp * vec4(place(instance_relative_to(slot, face.lamp), position), 1.0);
}
