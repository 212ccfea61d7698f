// Lists, for each cluster of the view frustum, the lights that reach it. A workgroup first lists the lights of a block
// of four by four by four clusters. Each thread then picks out those of its own cluster.
//
// The lists share one pool, so a crowded block can have as many as it needs. A cluster for whose own list there is no
// room uses its block's.
#version 460

#include "lighting.glsl"

const uint SIDE = 4, THREADS = SIDE * SIDE * SIDE;

layout(local_size_x = THREADS) in;

layout(set = 2, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 2, binding = 2, std430) coherent buffer Clusters {
    // By the blocks' lists and by the clusters', which have half of the pool each.
    uvec2 used;
    // Where each cluster's list starts in the pool, and its length.
    uvec2 lists[MOST_CLUSTERS];
    uint pool[];
} clusters;

// How many lights each thread has found, and then where they go in the list.
shared uint places[THREADS];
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
    mat2x3 bounds = bounds_of(gl_WorkGroupID * SIDE, (gl_WorkGroupID + 1) * SIDE);
    uint count = 0;
    for (uint index = gl_LocalInvocationIndex; index < lighting.light_count; index += THREADS) {
        count += uint(reaches(index, bounds));
    }
    // Places follow from sums and not from atomics, so that lights are added in the same order in every frame.
    places[gl_LocalInvocationIndex] = count;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint total = 0;
        for (uint thread = 0; thread < THREADS; thread++) {
            uint found = places[thread];
            places[thread] = total;
            total += found;
        }
        uint first = min(atomicAdd(clusters.used.x, min(total, room)), room);
        block_list = uvec2(first, min(total, room - first));
    }
    barrier();
    uint at = places[gl_LocalInvocationIndex], end = min(at + count, block_list.y);
    for (uint index = gl_LocalInvocationIndex; index < lighting.light_count && at < end; index += THREADS) {
        if (reaches(index, bounds)) {
            clusters.pool[block_list.x + at++] = index;
        }
    }
    memoryBarrierBuffer();
    barrier();
}

uvec2 list_cluster(uvec3 cell, uvec2 block, uint room) {
    mat2x3 bounds = bounds_of(cell, cell + 1);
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
    uvec3 cell = gl_WorkGroupID * SIDE + gl_LocalInvocationIndex / uvec3(1, SIDE, SIDE * SIDE) % SIDE;
    clusters.lists[cluster_index(cell)] = list_cluster(cell, block_list, room);
}
