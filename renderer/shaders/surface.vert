// The vertex path of meshes and icons, for the colour, shadow, token and picking passes alike.
#version 460

#include "deform.glsl"
#include "material.glsl"

layout(location = 0) in uint slot;
layout(location = 1) in vec3 a_position;
layout(location = 2) in vec4 a_normal;
layout(location = 3) in vec4 a_tangent;
layout(location = 4) in vec4 a_uvs;
layout(location = 5) in vec4 a_color;

const uint GRID_ORIGIN = 7;

void main() {
    if (IS_ICON) {
        emit_vertex(slot, vec3(0.0), vec3(0.0), vec4(0.0), a_position.xyxy, a_color);
        gl_Position.xy += vec2(a_position.x, -a_position.y) * material.icon_size * view.scale_factor / view.extent * gl_Position.w;
        // An entity at the origin goes before the grid's marker.
        gl_Position.z *= material.icon == GRID_ORIGIN ? 0.999999 : 1.0;
        return;
    }
    vec3 position = a_position, normal = a_normal.xyz, tangent = a_tangent.xyz;
    if (IS_DEFORMED) {
        deform(slot, position, normal, tangent);
    }
    emit_vertex(slot, position, normal, vec4(tangent, a_tangent.w), a_uvs, a_color);
}
