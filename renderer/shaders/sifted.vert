// The vertex path of the single triangles that `sift.comp` has kept.
#version 460

#include "mesh.glsl"
#include "vertex.glsl"

layout(set = 0, binding = 6, std430) readonly buffer Kept { uvec2 slots_and_first_indices[]; };

vec4 unpack_signed(uvec2 words) {
    return vec4(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y));
}

void main() {
    uvec2 kept = slots_and_first_indices[uint(gl_VertexIndex) / 3];
    uint vertex = mesh_indices[kept.y + uint(gl_VertexIndex) % 3], at = vertex * 5;
    vec4 uvs = uintBitsToFloat(uvec4(mesh_attributes[at + 2], mesh_attributes[at + 3]));
    vec4 color = vec4(unpackUnorm2x16(mesh_attributes[at + 4].x), unpackUnorm2x16(mesh_attributes[at + 4].y));
    vec3 normal = unpack_signed(mesh_attributes[at]).xyz;
    emit_vertex(kept.x, mesh_position(vertex), normal, unpack_signed(mesh_attributes[at + 1]), uvs, color);
}
