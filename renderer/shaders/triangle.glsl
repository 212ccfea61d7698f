// A queued triangle, as the image sees it.
//
// Coverage is decided as in Woop, Benthin and Wald's watertight ray test. The corners stay homogeneous and are moved so
// that the sample is at the origin; each edge is then one cross product, which the triangle on its other side gets with
// exactly the opposite sign. So there are no cracks, no clipping, and the same code serves triangles of every size.
#ifndef TRIANGLE_GLSL
#define TRIANGLE_GLSL

#include "draws.glsl"
#include "mesh.glsl"
#include "projection.glsl"
#include "queue.glsl"
#include "scene.glsl"

layout(set = 3, binding = 6, std430) readonly buffer Draws { Draw draws[]; };

struct Triangle {
    uint slot;
    uint material;
    uint flags;
    uvec3 vertices;
    // A component for each corner. Divided by `w`, these are pixels and reversed depth.
    vec3 x, y, z, w;
};

Triangle load_triangle(uint number, vec2 extent) {
    Entry entry = entry_of(number);
    uint first_index = draws[entry.draw].first_index + (number - entry.first_triangle) * 3;
    mat4x3 eye_from_local = eye_from_instance(entry.slot);
    Triangle triangle;
    triangle.slot = entry.slot;
    triangle.material = draws[entry.draw].material;
    triangle.flags = draws[entry.draw].flags;
    triangle.vertices = uvec3(mesh_indices[first_index], mesh_indices[first_index + 1], mesh_indices[first_index + 2]);
    vec4 a = project(place(eye_from_local, mesh_position(triangle.vertices.x)));
    vec4 b = project(place(eye_from_local, mesh_position(triangle.vertices.y)));
    vec4 c = project(place(eye_from_local, mesh_position(triangle.vertices.z)));
    triangle.z = vec3(a.z, b.z, c.z);
    triangle.w = vec3(a.w, b.w, c.w);
    precise vec3 x = (vec3(a.x, b.x, c.x) + triangle.w) * (extent.x * 0.5);
    precise vec3 y = (vec3(a.y, b.y, c.y) + triangle.w) * (extent.y * 0.5);
    triangle.x = x;
    triangle.y = y;
    return triangle;
}

// The sign of a front face's area. The image's y points down.
float facing(Triangle triangle) {
    return (triangle.flags & MIRRORED) != 0 ? 1.0 : -1.0;
}

// The corners' weights at a point of the image, up to a factor. Inside a front face all are positive.
vec3 edges_at(Triangle triangle, vec2 point) {
    precise vec3 x = fma(-point.xxx, triangle.w, triangle.x), y = fma(-point.yyy, triangle.w, triangle.y);
    precise vec3 edges = x.yzx * y.zxy - x.zxy * y.yzx;
    return edges * facing(triangle);
}

// The same, summing to one. They are right in perspective.
vec3 weights_of(vec3 edges) {
    float sum = edges.x + edges.y + edges.z;
    return sum != 0.0 ? edges / sum : vec3(1.0 / 3.0);
}

#endif
