// What the culling shaders share. A thread tests one draw slot, and chooses its level of detail.
#include "draws.glsl"
#include "pose.glsl"
#include "projection.glsl"

layout(local_size_x = 256) in;

struct Cull {
    // In eye space, with unit normals that point inwards.
    vec4 planes[6];
    uvec2 extent;
    uint slot_count;
    uint batch_count;
    // Instances with any of these bits in their binding are left out.
    uint skipped_bits;
    uint highlighted_only;
    // A batch is left out unless it has one of these flags.
    uint wanted_flags;
    // How many pixels a level of detail may stray from the full mesh.
    float largest_error;
};

layout(set = 1, binding = 0, std430) readonly buffer Batches { CullBatch batches[]; };
layout(set = 1, binding = 1, std430) readonly buffer Draws { Draw draws[]; };
layout(push_constant) uniform Push { Cull cull; };

// An instance's box in eye space.
struct Box {
    vec3 center;
    mat3 half_axes;
    // How many pixels icons, lines and points reach past it.
    float margin;
    // The most that the instance stretches a length of its mesh.
    float stretch;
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
    if (!is_wanted || (batch.flags & cull.wanted_flags) == 0) {
        return false;
    }

    uint pose = (batch.flags & DEFORMED) != 0 ? pose_of(slot) : NO_POSE;
    if (pose != NO_POSE) {
        batch.center = poses[pose].xyz;
        batch.half_size = poses[pose + 1].xyz;
    }
    // With room for rounding.
    vec3 half_size = batch.half_size + 1e-6 * length(abs(batch.center) + batch.half_size);
    mat4x3 m = eye_from_instance(slot);
    box.center = place(m, batch.center);
    box.half_axes = mat3(m[0] * half_size.x, m[1] * half_size.y, m[2] * half_size.z);
    box.stretch = sqrt(max(max(dot(m[0], m[0]), dot(m[1], m[1])), dot(m[2], m[2])));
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

// Whether an instance is worth drawing ahead of the rest: its box covers 45 pixels square or more at 1920 by 1080.
bool is_occluder(Footprint footprint) {
    vec2 size = footprint.high - footprint.low;
    return !footprint.is_bounded || size.x * size.y * 1024.0 >= float(cull.extent.x * cull.extent.y);
}

// The first draw of the coarsest level that looks like the full mesh, where the box is nearest. It depends on the view
// and not on the part of it that is being culled, so picks and outlines meet the triangles of the picture.
uint choose_level(CullBatch batch, Box box) {
    mat4 rows = transpose(projection.clip_from_eye);
    float nearest = dot(rows[3], vec4(box.center, 1.0)) - dot(abs(rows[3].xyz * box.half_axes), vec3(1.0));
    float pixels_per_unit = box.stretch * length(rows[1].xyz) * float(cull.extent.y) / 2.0;
    uint level = batch.first_draw;
    for (uint coarser = 1; coarser < batch.level_count; coarser++) {
        if (draws[level + batch.part_count].error * pixels_per_unit >= cull.largest_error * nearest) {
            break;
        }
        level += batch.part_count;
    }
    return level;
}
