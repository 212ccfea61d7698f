// Morphs and skins a vertex by its instance's pose. Every pass runs this, so they all see the same shape.
//
// A mesh's `deformation` holds its first vertex in the pool, its vertex count and the word at which its morphs start;
// then, if it is skinned, four 16-bit joints and four weights a vertex; then for each target and vertex a position, and
// a normal and a tangent as halves.
#include "pose.glsl"
#include "vertex.glsl"

layout(set = 1, binding = 6, std430) readonly buffer Deformation {
    uint first_vertex;
    uint vertex_count;
    uint first_morph;
    uint words[];
} deformation;

vec3 deformation_vec3(uint at) {
    return uintBitsToFloat(uvec3(deformation.words[at], deformation.words[at + 1], deformation.words[at + 2]));
}

void deform(uint slot, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    uint pose = pose_of(slot);
    if (pose == NO_POSE) {
        return;
    }
    uint vertex = uint(gl_VertexIndex) - deformation.first_vertex;
    uint joints = uint(poses[pose].w), morphs = uint(poses[pose + 1].w);
    uint targets = (uint(deformation.words.length()) - deformation.first_morph) / (deformation.vertex_count * 6);

    for (uint i = 0; i < morphs; i++) {
        vec2 morph = poses[pose + 2 + joints * 3 + i].xy;
        if (uint(morph.y) < targets) {
            uint at = deformation.first_morph + (uint(morph.y) * deformation.vertex_count + vertex) * 6;
            vec2 shared_word = unpackHalf2x16(deformation.words[at + 4]);
            position += morph.x * deformation_vec3(at);
            normal += morph.x * vec3(unpackHalf2x16(deformation.words[at + 3]), shared_word.x);
            tangent += morph.x * vec3(shared_word.y, unpackHalf2x16(deformation.words[at + 5]));
        }
    }

    if (joints > 0 && deformation.first_morph > 0) {
        mat3x4 rows = mat3x4(0.0);
        for (uint i = 0; i < 4; i++) {
            uint joint = (deformation.words[vertex * 6 + i / 2] >> (i % 2 * 16)) & 0xffffu;
            uint at = pose + 2 + joint * 3;
            mat3x4 posed_from_bind = joint < joints ? mat3x4(poses[at], poses[at + 1], poses[at + 2]) : mat3x4(1.0);
            rows += uintBitsToFloat(deformation.words[vertex * 6 + 2 + i]) * posed_from_bind;
        }
        mat3 linear = transpose(mat3(rows));
        position = vec4(position, 1.0) * rows;
        normal = normal_matrix(linear) * normal;
        tangent = linear * tangent;
    }
}
