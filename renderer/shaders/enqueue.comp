// Culls for the compute rasteriser: adds the computed parts of each instance that it keeps to the queue.
#version 460
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

#define QUEUE_ACCESS
#include "cull.glsl"
#include "hidden.glsl"
#include "queue.glsl"

// Both counts are taken with one atomic, so that the entries are in the order of their triangles.
layout(set = 3, binding = 0, std430) buffer Tally { uint64_t tally; };

const uint ALL = 0, OCCLUDERS = 1, THE_REST = 2;
layout(set = 1, binding = 4) uniform Phase { uint phase; };

// Takes room for this thread's entries and triangles, and returns where each starts. Every thread calls this.
u64vec2 reserve(uvec2 wanted) {
    // In halves, since the triangles of a subgroup's meshes need not fit one word.
    uvec3 pieces = uvec3(wanted.x, wanted.y & 0xffffu, wanted.y >> 16);
    uvec3 before = subgroupExclusiveAdd(pieces), all = subgroupAdd(pieces);
    uvec2 start = uvec2(0);
    if (subgroupElect() && all.x != 0) {
        uint64_t triangles = uint64_t(all.y) + (uint64_t(all.z) << 16);
        start = unpack32(atomicAdd(tally, triangles << ENTRY_BITS | uint64_t(all.x)));
    }
    uint64_t shared_start = pack64(subgroupBroadcastFirst(start));
    uint64_t first_entry = (shared_start & ((1u << ENTRY_BITS) - 1)) + before.x;
    return u64vec2(first_entry, (shared_start >> ENTRY_BITS) + before.y + (uint64_t(before.z) << 16));
}

void main() {
    CullBatch batch;
    Box box;
    bool kept = find_instance(batch, box);
    if (kept && phase != ALL) {
        Footprint footprint = footprint_of(batch, box);
        kept = is_occluder(footprint) ? phase == OCCLUDERS : phase == THE_REST && !is_hidden(footprint, 1.0);
    }
    uint level = kept ? choose_level(batch, box) : 0, part_count = kept ? batch.part_count : 0;
    uvec2 wanted = uvec2(0);
    for (uint draw = level; draw < level + part_count; draw++) {
        wanted += (draws[draw].flags & COMPUTED) != 0 ? uvec2(1, draws[draw].index_count / 3) : uvec2(0);
    }
    u64vec2 next = reserve(wanted);
    // An instance that has other parts too is counted with those.
    uint instances = subgroupBallotBitCount(subgroupBallot(kept && (batch.flags & HAS_OTHER_PARTS) == 0));
    if (subgroupElect() && instances != 0) {
        atomicAdd(queue.instance_count, instances);
    }

    for (uint draw = level; draw < level + part_count; draw++) {
        if ((draws[draw].flags & COMPUTED) == 0) {
            continue;
        }
        uint entry = uint(next.x), first = uint(min(next.y, uint64_t(MOST_TRIANGLES)));
        next += u64vec2(1, draws[draw].index_count / 3);
        uint end = uint(min(next.y, uint64_t(MOST_TRIANGLES)));
        queue.entries[entry] = Entry(gl_GlobalInvocationID.x, draw, first);
        for (uint chunk = (first + CHUNK - 1) / CHUNK; chunk * CHUNK < end; chunk++) {
            first_entries[chunk] = entry;
        }
    }
}
