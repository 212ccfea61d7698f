// Lists, for each cluster of the view frustum, the lights that reach it. A workgroup first lists the lights of a block
// of four by four by four clusters. Each thread then picks out those of its own cluster.
//
// The lists share one pool, so a crowded block can have as many as it needs. A cluster for whose own list there is no
// room uses its block's.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require

#include "lighting.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

layout(set = 2, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 2, binding = 2, std430) coherent buffer Clusters {
    // By the blocks' lists and by the clusters', which have half of the pool each.
    uvec2 used;
    // Where each cluster's list starts in the pool, and its length.
    uvec2 lists[MOST_CLUSTERS];
    uint pool[];
} clusters;

const uint THREADS = 64;

shared uint subgroup_counts[THREADS];
shared uvec2 block_list;

// The corners in view space of a box round the clusters from `first` up to `end`.
mat2x3 bounds_of(uvec3 first, uvec3 end) {
    // The first slice also holds whatever lies before it. No light with a range reaches past the last.
    float near = first.z == 0 ? (view.orthographic != 0 ? -1e9 : 0.0) : depth_at(float(first.z));
    float far = depth_at(float(end.z));
    vec4 ndc = vec4(first.xy, end.xy) / vec4(lighting.clusters.xyxy) * 2.0 - 1.0;
    vec4 sides = vec4(ndc.x, -ndc.w, ndc.z, -ndc.y) * view.half_size.xyxy;
    vec2 spread = view.orthographic != 0 ? vec2(1.0) : vec2(near, far);
    return mat2x3(min(sides.xy * spread.x, sides.xy * spread.y), -far, max(sides.zw * spread.x, sides.zw * spread.y), -near);
}

bool reaches(uint index, mat2x3 bounds) {
    vec3 center = (lights[index].position - view.eye) * mat3(view.eye_from_view);
    vec3 gap = center - clamp(center, bounds[0], bounds[1]);
    float range = lights[index].range;
    return index != lighting.sun_index && (range == 0.0 || dot(gap, gap) < range * range);
}

void list_block(uint room) {
    mat2x3 bounds = bounds_of(gl_WorkGroupID * gl_WorkGroupSize, (gl_WorkGroupID + 1) * gl_WorkGroupSize);
    uint count = 0;
    for (uint index = gl_LocalInvocationIndex; index < lighting.light_count; index += THREADS) {
        count += uint(reaches(index, bounds));
    }
    // Places follow from sums and not from atomics, so that lights are added in the same order in every frame.
    uint at = subgroupExclusiveAdd(count), of_subgroup = subgroupAdd(count);
    if (subgroupElect()) {
        subgroup_counts[gl_SubgroupID] = of_subgroup;
    }
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint total = 0;
        for (uint subgroup = 0; subgroup < gl_NumSubgroups; subgroup++) {
            total += atomicExchange(subgroup_counts[subgroup], total);
        }
        uint first = min(atomicAdd(clusters.used.x, min(total, room)), room);
        block_list = uvec2(first, min(total, room - first));
    }
    barrier();
    at += subgroup_counts[gl_SubgroupID];
    uint end = min(at + count, block_list.y);
    for (uint index = gl_LocalInvocationIndex; index < lighting.light_count && at < end; index += THREADS) {
        if (reaches(index, bounds)) {
            clusters.pool[block_list.x + at++] = index;
        }
    }
    memoryBarrierBuffer();
    barrier();
}

uvec2 list_cluster(uvec2 block, uint room) {
    mat2x3 bounds = bounds_of(gl_GlobalInvocationID, gl_GlobalInvocationID + 1);
    uint count = 0;
    for (uint at = block.x; at < block.x + block.y; at++) {
        count += uint(reaches(clusters.pool[at], bounds));
    }
    if (count == 0) {
        return uvec2(0);
    }
    uint first = count < block.y ? atomicAdd(clusters.used.y, count) : room;
    if (first + count > room) {
        return block;
    }
    for (uint at = block.x, listed = 0; listed < count && at < block.x + block.y; at++) {
        if (reaches(clusters.pool[at], bounds)) {
            clusters.pool[room + first + listed++] = clusters.pool[at];
        }
    }
    return uvec2(room + first, count);
}

void main() {
    uint room = uint(clusters.pool.length()) / 2;
    list_block(room);
    clusters.lists[cluster_index(gl_GlobalInvocationID)] = list_cluster(block_list, room);
}
