// The poses of skinned and morphed instances. A pose is a run of `poses`:
//
//   centre of the posed bounds, joint count
//   half their size,            morph count
//   three rows for each joint matrix
//   weight and target index for each morph whose weight is not zero
#ifndef POSE_GLSL
#define POSE_GLSL

#include "scene.glsl"

const uint NO_POSE = 0xffffffffu;

layout(set = 0, binding = 3, std430) readonly buffer PoseStarts { uint pose_starts[]; };
layout(set = 0, binding = 4, std430) readonly buffer Poses { vec4 poses[]; };

uint pose_of(uint slot) {
    return slot < view.posed_slots ? pose_starts[slot] : NO_POSE;
}

#endif
