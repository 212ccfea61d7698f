// The last step of a cull: puts each slot that was kept into its level's range of `visible`.
#version 460

layout(local_size_x = 256) in;

layout(set = 0, binding = 0, std430) readonly buffer Ranks { uvec2 levels_and_ranks[]; };
layout(set = 0, binding = 1, std430) readonly buffer Starts { uint total; uint starts[]; };
layout(set = 0, binding = 2, std430) writeonly buffer Visible { uint visible[]; };
layout(push_constant) uniform Push { uint slot_count; };

const uint NOT_KEPT = 0xffffffffu;

void main() {
    uint slot = gl_GlobalInvocationID.x;
    uvec2 kept = slot < slot_count ? levels_and_ranks[slot] : uvec2(NOT_KEPT);
    if (kept.x != NOT_KEPT) {
        visible[starts[kept.x] + kept.y] = slot;
    }
}
