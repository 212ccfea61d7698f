// The first step of a cull for the rasteriser: counts the instances of each level of each batch, and notes each one's
// rank among them. A level goes by the index of its first draw.
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#include "cull.glsl"

layout(set = 2, binding = 0, std430) buffer Counts { uint total; uint counts[]; };
layout(set = 2, binding = 1, std430) writeonly buffer Ranks { uvec2 levels_and_ranks[]; };

const uint NOT_KEPT = 0xffffffffu;

// Every thread calls this.
void append(bool kept, CullBatch batch, Box box) {
    uint level = kept ? choose_level(batch, box) : NOT_KEPT;
    uint rank = 0;
    if (subgroupAny(kept)) {
        // Neighbouring slots often share a level. Those that share the first survivor's make one atomic between them.
        uint leader = subgroupBallotFindLSB(subgroupBallot(kept));
        uint leaders_level = subgroupShuffle(level, leader);
        bool follows = level == leaders_level;
        uvec4 followers = subgroupBallot(follows);
        if (kept && (!follows || gl_SubgroupInvocationID == leader)) {
            rank = atomicAdd(counts[level], follows ? subgroupBallotBitCount(followers) : 1);
        }
        uint leaders_rank = subgroupShuffle(rank, leader), followers_before = subgroupBallotExclusiveBitCount(followers);
        rank = follows ? leaders_rank + followers_before : rank;
    }
    if (gl_GlobalInvocationID.x < cull.slot_count) {
        levels_and_ranks[gl_GlobalInvocationID.x] = uvec2(level, rank);
    }
}
