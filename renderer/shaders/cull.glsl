// What the three culling shaders share. A thread tests one draw slot, and appends it to its batch's range of `visible`.
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#include "commands.glsl"
#include "pose.glsl"
#include "projection.glsl"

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
    // An instance whose box covers fewer pixels is *fine*. Zero for a batch that is not sifted.
    float fine_area;
    uint padding0, padding1, padding2;
};

struct Cull {
    // In eye space, with unit normals that point inwards.
    vec4 planes[6];
    uvec2 extent;
    uint slot_count;
    uint batch_count;
    // Instances with any of these bits in their binding are left out.
    uint skipped_bits;
    uint highlighted_only;
    // Where the fine instances' halves of `commands` and `visible` start; zero if the list has none.
    uint first_fine_draw;
    uint first_fine_visible;
};

layout(set = 1, binding = 0, std430) readonly buffer Batches { CullBatch batches[]; };
layout(set = 1, binding = 1, std430) buffer Commands { DrawCommand commands[]; };
layout(set = 1, binding = 2, std430) writeonly buffer Visible { uint visible[]; };
layout(push_constant) uniform Push { Cull cull; };

// An instance's box in eye space.
struct Box {
    vec3 center;
    mat3 half_axes;
    // How many pixels icons, lines and points reach past it.
    float margin;
};

// What a box covers of the image.
struct Footprint {
    // Whether it lies wholly beyond the near plane. If not, the rest means nothing.
    bool is_bounded;
    // In pixels.
    vec2 low, high;
    // Reversed depth.
    float nearest;
};

// Finds this thread's batch and box, and says whether its instance is wanted and in the frustum.
bool find_instance(out CullBatch batch, out Box box) {
    uint slot = gl_GlobalInvocationID.x;
    // The highlight comes first, since it is one byte and the instance is a cache line.
    bool is_wanted = slot < cull.slot_count && (cull.highlighted_only == 0 || highlight_of(slot) != 0);
    uint binding = is_wanted ? instances[slot].binding : BATCH_MASK;
    is_wanted = (binding & BATCH_MASK) < cull.batch_count && (binding & cull.skipped_bits) == 0;
    batch = batches[is_wanted ? binding & BATCH_MASK : 0];
    if (!is_wanted || batch.draw_count == 0) {
        return false;
    }

    uint pose = batch.deformed != 0 ? pose_of(slot) : NO_POSE;
    if (pose != NO_POSE) {
        batch.center = poses[pose].xyz;
        batch.half_size = poses[pose + 1].xyz;
    }
    // With room for rounding.
    vec3 half_size = batch.half_size + 1e-6 * length(abs(batch.center) + batch.half_size);
    mat4x3 m = eye_from_instance(slot);
    box.center = place(m, batch.center);
    box.half_axes = mat3(m[0] * half_size.x, m[1] * half_size.y, m[2] * half_size.z);
    box.margin = batch.icon_size * view.scale_factor / 2.0 + view.point_size;

    float margin = box.margin * metres_per_pixel(box.center);
    bool inside = true;
    for (int i = 0; i < 6; i++) {
        vec4 plane = cull.planes[i];
        float reach = dot(abs(plane.xyz * box.half_axes), vec3(1.0));
        inside = inside && dot(plane.xyz, box.center) + plane.w + reach + margin >= 0.0;
    }
    return inside;
}

Footprint footprint_of(CullBatch batch, Box box) {
    vec4 center = project(box.center);
    // An icon's box holds its wire shape, but its symbol is at the centre.
    mat3x4 axes = mat3x4(projection.clip_from_eye) * box.half_axes * float(batch.icon_size == 0.0);
    Footprint footprint = Footprint(true, vec2(1e9), vec2(-1e9), 0.0);
    for (int corner = 0; corner < 8; corner++) {
        vec4 clip = center + axes * (vec3(corner & 1, corner >> 1 & 1, corner >> 2) * 2.0 - 1.0);
        vec2 pixel = (clip.xy / clip.w * 0.5 + 0.5) * vec2(cull.extent);
        footprint.is_bounded = footprint.is_bounded && clip.w > 0.0 && clip.z < clip.w;
        footprint.low = min(footprint.low, pixel);
        footprint.high = max(footprint.high, pixel);
        footprint.nearest = max(footprint.nearest, clip.z / clip.w);
    }
    return footprint;
}

float area_of(Footprint footprint) {
    vec2 size = footprint.high - footprint.low;
    return footprint.is_bounded ? size.x * size.y : 1e30;
}

bool is_fine(CullBatch batch, Footprint footprint) {
    return cull.first_fine_draw != 0 && area_of(footprint) < batch.fine_area;
}

// Adds instances to every draw of a batch, and returns how many it had.
uint reserve(CullBatch batch, uint count) {
    for (uint draw = 1; draw < batch.draw_count; draw++) {
        atomicAdd(commands[batch.first_draw + draw].instance_count, count);
    }
    return atomicAdd(commands[batch.first_draw].instance_count, count);
}

// Every thread calls this.
void append(bool kept, CullBatch batch) {
    // Neighbouring slots mostly share a batch. Those that share the first survivor's make one atomic between them.
    uvec4 survivors = subgroupBallot(kept);
    if (!subgroupAny(kept)) {
        return;
    }
    uint leader = subgroupBallotFindLSB(survivors);
    uint leaders_draw = subgroupShuffle(batch.first_draw, leader);
    bool follows = kept && batch.first_draw == leaders_draw;
    uvec4 followers = subgroupBallot(follows);
    uint follower_count = subgroupBallotBitCount(followers), rank = subgroupBallotExclusiveBitCount(followers);

    uint at = 0;
    if (kept && (!follows || gl_SubgroupInvocationID == leader)) {
        at = reserve(batch, follows ? follower_count : 1);
    }
    uint leaders_at = subgroupShuffle(at, leader);
    at = follows ? leaders_at + rank : at;
    if (kept && at < batch.capacity) {
        visible[batch.first_visible + at] = gl_GlobalInvocationID.x;
    }
}
