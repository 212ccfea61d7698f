// Lists, for each cell of the view frustum, the lights that reach it. The lists share one pool, so a crowded cell
// can have as many as it needs.
#version 460

#include "lighting.glsl"

layout(local_size_x = 16, local_size_y = 9) in;

layout(set = 2, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 2, binding = 2, std430) buffer Clusters {
    uint used;
    // Where each cluster's list starts in the pool, and its length.
    uvec2 lists[CLUSTERS.x * CLUSTERS.y * CLUSTERS.z];
    uint pool[];
} clusters;

bool reaches(uint index, vec3 low, vec3 high) {
    vec3 center = (lights[index].position - view.eye) * mat3(view.eye_from_view);
    vec3 gap = center - clamp(center, low, high);
    float range = lights[index].range;
    return index != lighting.sun_index && (range == 0.0 || dot(gap, gap) < range * range);
}

void main() {
    uvec3 cell = gl_GlobalInvocationID;
    // The first slice also holds whatever lies before it. No light with a range reaches past the last.
    float near = cell.z == 0 ? (view.orthographic != 0 ? -1e9 : 0.0) : depth_at(float(cell.z));
    float far = depth_at(float(cell.z + 1));
    vec4 ndc = vec4(cell.xy, cell.xy + 1) / vec4(CLUSTERS.xyxy) * 2.0 - 1.0;
    vec4 sides = vec4(ndc.x, -ndc.w, ndc.z, -ndc.y) * view.half_size.xyxy;
    vec2 spread = view.orthographic != 0 ? vec2(1.0) : vec2(near, far);
    vec3 low = vec3(min(sides.xy * spread.x, sides.xy * spread.y), -far);
    vec3 high = vec3(max(sides.zw * spread.x, sides.zw * spread.y), -near);

    uint count = 0;
    for (uint index = 0; index < lighting.light_count; index++) {
        count += uint(reaches(index, low, high));
    }
    uint capacity = uint(clusters.pool.length());
    uint first = min(atomicAdd(clusters.used, count), capacity);
    count = min(count, capacity - first);
    clusters.lists[(cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x] = uvec2(first, count);

    uint listed = 0;
    for (uint index = 0; index < lighting.light_count && listed < count; index++) {
        if (reaches(index, low, high)) {
            clusters.pool[first + listed++] = index;
        }
    }
}
