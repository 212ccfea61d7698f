// Tests every instance against a frustum, and appends those that pass to their batch's range of `visible`.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#include "pose.glsl"

layout(local_size_x = 256) in;

struct CullBatch {
    vec3 center;
    uint first_visible;
    vec3 half_size;
    // In logical pixels; zero for a mesh.
    float icon_size;
    uint first_draw;
    // Zero for a batch that is not shown.
    uint draw_count;
    uint deformed;
    uint capacity;
};

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

struct Cull {
    // In eye space, with unit normals that point inwards.
    vec4 planes[6];
    uint slot_count;
    uint batch_count;
    // Instances with any of these bits in their binding are left out.
    uint skipped_bits;
    uint highlighted_only;
};

layout(set = 1, binding = 0, std430) readonly buffer Batches { CullBatch batches[]; };
layout(set = 1, binding = 1, std430) buffer Commands { DrawCommand commands[]; };
layout(set = 1, binding = 2, std430) writeonly buffer Visible { uint visible[]; };
layout(push_constant) uniform Push { Cull cull; };

bool in_frustum(uint slot, CullBatch batch) {
    uint pose = batch.deformed != 0 ? pose_of(slot) : NO_POSE;
    if (pose != NO_POSE) {
        batch.center = poses[pose].xyz;
        batch.half_size = poses[pose + 1].xyz;
    }
    mat4x3 eye_from_local = eye_from_instance(slot);
    vec3 center = eye_from_local * vec4(batch.center, 1.0);
    // Icons, lines and points reach past their bounds by some pixels.
    float margin = (batch.icon_size * view.scale_factor + view.point_size) * metres_per_pixel(center);
    bool inside = true;
    for (int i = 0; i < 6; i++) {
        vec4 plane = cull.planes[i];
        float reach = dot(abs(plane.xyz * mat3(eye_from_local)), batch.half_size);
        inside = inside && dot(plane.xyz, center) + plane.w + reach + margin >= 0.0;
    }
    return inside;
}

// Adds instances to every draw of a batch, and returns how many it had.
uint reserve(CullBatch batch, uint count) {
    for (uint draw = 1; draw < batch.draw_count; draw++) {
        atomicAdd(commands[batch.first_draw + draw].instance_count, count);
    }
    return atomicAdd(commands[batch.first_draw].instance_count, count);
}

void main() {
    uint slot = gl_GlobalInvocationID.x;
    // The highlight comes first, since it is one byte and the instance is a cache line.
    bool is_wanted = slot < cull.slot_count && (cull.highlighted_only == 0 || highlight_of(slot) != 0);
    uint binding = is_wanted ? instances[slot].binding : BATCH_MASK;
    uint index = binding & BATCH_MASK;
    bool kept = index < cull.batch_count && (binding & cull.skipped_bits) == 0;
    CullBatch batch = batches[kept ? index : 0];
    kept = kept && batch.draw_count > 0 && in_frustum(slot, batch);

    // Neighbouring slots mostly share a batch. Those that share the first survivor's make one atomic between them.
    uvec4 survivors = subgroupBallot(kept);
    if (!subgroupAny(kept)) {
        return;
    }
    uint leader = subgroupBallotFindLSB(survivors);
    uint leaders_index = subgroupShuffle(index, leader);
    bool follows = kept && index == leaders_index;
    uvec4 followers = subgroupBallot(follows);
    uint follower_count = subgroupBallotBitCount(followers), rank = subgroupBallotExclusiveBitCount(followers);

    uint place = 0;
    if (kept && (!follows || gl_SubgroupInvocationID == leader)) {
        place = reserve(batch, follows ? follower_count : 1);
    }
    uint leaders_place = subgroupShuffle(place, leader);
    place = follows ? leaders_place + rank : place;
    if (kept && place < batch.capacity) {
        visible[batch.first_visible + place] = slot;
    }
}
