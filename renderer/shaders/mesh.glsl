// A mesh's arrays, for shaders that fetch its triangles themselves.
#ifndef MESH_GLSL
#define MESH_GLSL

layout(set = 1, binding = 7, std430) readonly buffer MeshIndices { uint mesh_indices[]; };
layout(set = 1, binding = 8, std430) readonly buffer MeshPositions { float mesh_positions[]; };
// Five for each vertex: its normal, tangent, two sets of coordinates and colour.
layout(set = 1, binding = 9, std430) readonly buffer MeshAttributes { uvec2 mesh_attributes[]; };

vec3 mesh_position(uint vertex) {
    return vec3(mesh_positions[vertex * 3], mesh_positions[vertex * 3 + 1], mesh_positions[vertex * 3 + 2]);
}

#endif
