// The geometry pool, for shaders that fetch triangles themselves. Indices count from the pool's first vertex.
#ifndef MESH_GLSL
#define MESH_GLSL

layout(set = 1, binding = 7, std430) readonly buffer MeshIndices { uint mesh_indices[]; };
layout(set = 1, binding = 8, std430) readonly buffer MeshPositions { float mesh_positions[]; };
// Five for each vertex: its normal, tangent, two sets of coordinates and colour.
layout(set = 1, binding = 9, std430) readonly buffer MeshAttributes { uvec2 mesh_attributes[]; };

vec3 mesh_position(uint vertex) {
    return vec3(mesh_positions[vertex * 3], mesh_positions[vertex * 3 + 1], mesh_positions[vertex * 3 + 2]);
}

vec4 unpack_signed(uvec2 words) {
    return vec4(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y));
}

vec3 mesh_normal(uint vertex) {
    return unpack_signed(mesh_attributes[vertex * 5]).xyz;
}

vec4 mesh_tangent(uint vertex) {
    return unpack_signed(mesh_attributes[vertex * 5 + 1]);
}

vec4 mesh_uvs(uint vertex) {
    return uintBitsToFloat(uvec4(mesh_attributes[vertex * 5 + 2], mesh_attributes[vertex * 5 + 3]));
}

vec4 mesh_color(uint vertex) {
    uvec2 words = mesh_attributes[vertex * 5 + 4];
    return vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y));
}

#endif
