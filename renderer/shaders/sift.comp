// Rasterises the triangles of one part's fine instances, twice. The first run leaves at each sample a depth that some
// triangle is sure to reach there. The second keeps the triangles that may cover a sample and be at least that near.
//
// "Sure" and "may" allow for the rasteriser moving each corner by up to `snap` pixels. That changes an edge function,
// or the doubled area, by at most `slack`; each barycentric weight by twice that over the area; and so the depth by at
// most `doubt`.
#version 460

#include "commands.glsl"
#include "mesh.glsl"
#include "projection.glsl"
#include "scene.glsl"
#include "tiles.glsl"

layout(local_size_x = 256) in;

struct Sift {
    uvec2 extent;
    uint samples;
    float snap;
    // Which of `sifted` this is.
    uint index;
    // The sign of a front face's area.
    float facing;
    uint double_sided;
    uint is_second_run;
};

layout(set = 2, binding = 0, std430) readonly buffer Commands { DrawCommand commands[]; };
layout(set = 2, binding = 1, std430) buffer Sifted { SiftedCommand sifted[]; };
layout(set = 2, binding = 2, std430) readonly buffer Visible { uint visible[]; };
layout(set = 2, binding = 3, std430) readonly buffer Tiles { float tiles[]; };
// The bits of positive floats order as the floats do.
layout(set = 2, binding = 4, std430) buffer Depths { uint depths[]; };
layout(set = 2, binding = 5, std430) writeonly buffer Kept { uvec2 slots_and_first_indices[]; };
layout(push_constant) uniform Push { Sift sift; };

// A triangle whose bounds hold more pixels is kept untested, since one thread would be long over it.
const float MOST_PIXELS = 256.0;
// Of a depth, as a share of it.
const float ROUNDING = 2e-6;
// Vulkan's standard places.
const vec2 FOUR_SAMPLES[4] = {vec2(0.375, 0.125), vec2(0.875, 0.375), vec2(0.125, 0.625), vec2(0.625, 0.875)};

float cross2(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

// Says whether a triangle may be seen. The first run has no use for the answer.
bool rasterise(uint slot, uint first_index) {
    mat4x3 eye_from_local = eye_from_instance(slot);
    vec2 corners[3];
    vec3 z;
    bool is_unclipped = true;
    for (int i = 0; i < 3; i++) {
        vec4 clip = project(place(eye_from_local, mesh_position(mesh_indices[first_index + i])));
        is_unclipped = is_unclipped && clip.z > 0.0 && clip.z < clip.w;
        corners[i] = (clip.xy / clip.w * 0.5 + 0.5) * vec2(sift.extent);
        z[i] = clip.z / clip.w;
    }
    vec2 low = min(min(corners[0], corners[1]), corners[2]) - sift.snap;
    vec2 high = max(max(corners[0], corners[1]), corners[2]) + sift.snap;
    vec2 size = high - low;
    float slack = 2.0 * sift.snap * (size.x + size.y);
    float area = sift.facing * cross2(corners[1] - corners[0], corners[2] - corners[0]);
    if (is_unclipped && sift.double_sided == 0 && area < -slack) {
        return false;
    }
    if (!is_unclipped || (size.x + 1.0) * (size.y + 1.0) > MOST_PIXELS) {
        return true;
    }
    bool is_sliver = abs(area) <= slack;
    float nearest = max(max(z.x, z.y), z.z), farthest = min(min(z.x, z.y), z.z);
    float doubt = 3.0 * slack / abs(area) * (nearest - farthest) + ROUNDING * nearest;

    for (uint which = 0; which < sift.samples; which++) {
        vec2 offset = sift.samples == 1 ? vec2(0.5) : FOUR_SAMPLES[which], extent = vec2(sift.extent);
        ivec2 first = ivec2(clamp(ceil(low - offset), vec2(0.0), extent));
        ivec2 last = ivec2(clamp(floor(high - offset), vec2(-1.0), extent - 1.0));
        for (int y = first.y; y <= last.y; y++) {
            for (int x = first.x; x <= last.x; x++) {
                vec2 at = vec2(x, y) + offset, a = corners[0] - at, b = corners[1] - at, c = corners[2] - at;
                vec3 edges = sift.facing * vec3(cross2(b, c), cross2(c, a), cross2(a, b));
                float within_front = min(min(edges.x, edges.y), edges.z), within_back = -max(max(edges.x, edges.y), edges.z);
                float within = sift.double_sided != 0 ? max(within_front, within_back) : within_front;
                if (within < -slack) {
                    continue;
                }
                if (is_sliver) {
                    return true;
                }
                float depth = z.x + dot(edges.yz, z.yz - z.x) / area;
                uint index = (which * sift.extent.y + y) * sift.extent.x + x;
                if (sift.is_second_run != 0) {
                    float behind_occluders = tiles[small_tile_index(uvec2(x, y) / SMALL_TILE, sift.extent)];
                    if (depth + doubt >= max(uintBitsToFloat(depths[index]), behind_occluders)) {
                        return true;
                    }
                } else if (within > slack && depth > doubt) {
                    atomicMax(depths[index], floatBitsToUint(depth - doubt));
                }
            }
        }
    }
    return false;
}

void keep(uint slot, uint first_index) {
    uint capacity = sifted[sift.index].capacity, vertex = atomicAdd(sifted[sift.index].vertex_count, 3);
    if (vertex < capacity) {
        slots_and_first_indices[(sifted[sift.index].first_vertex + vertex) / 3] = uvec2(slot, first_index);
    } else {
        // Just past the room, so that the count never wraps round.
        atomicMin(sifted[sift.index].vertex_count, capacity + 3);
    }
}

void main() {
    DrawCommand fine = commands[sifted[sift.index].source];
    uint triangles = fine.index_count / 3, stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    // Counted apart, since their product may not fit.
    uint instance = gl_GlobalInvocationID.x / triangles, triangle = gl_GlobalInvocationID.x % triangles;
    while (instance < fine.instance_count) {
        uint slot = visible[fine.first_instance + instance], first_index = fine.first_index + triangle * 3;
        if (rasterise(slot, first_index) && sift.is_second_run != 0) {
            keep(slot, first_index);
        }
        instance += (triangle + stride) / triangles;
        triangle = (triangle + stride) % triangles;
    }
}
