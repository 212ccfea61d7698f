// Shades what the compute rasteriser has left at each pixel: once for each triangle among its samples.
#include "directions.glsl"
#include "material_table.glsl"
#include "samples.glsl"
#include "triangle.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct Resolve {
    // One, or four.
    uint samples;
    uint has_shadows;
    uint has_clusters;
    uint view_mode;
    uint has_ambient_occlusion;
};

layout(set = 3, binding = 2, std430) readonly buffer Seen { uvec2 triangles_and_depths[]; };
// Four halves for each sample that is shaded.
layout(set = 3, binding = 5, std430) writeonly buffer Radiance { uvec2 radiance[]; };
layout(push_constant) uniform Push { Resolve resolve; };

uint material_index;

#define material materials[material_index].surface
#define HAS_SHADOWS (resolve.has_shadows != 0)
#define HAS_CLUSTERS (resolve.has_clusters != 0)
#define VIEW_MODE resolve.view_mode
#define HAS_AMBIENT_OCCLUSION (resolve.has_ambient_occlusion != 0)
// Whether any material here has an index of refraction or specular factors. Those with more are drawn on the rasteriser.
layout(constant_id = 4) const bool HAS_SPECULAR = false;
const bool HAS_SHEEN = false, HAS_CLEARCOAT = false;
#include "light_surface.glsl"
#undef material

void apply_extensions(inout Surface surface, Fragment fragment) {
    if (HAS_SPECULAR) {
        vec2 red_green = unpackUnorm2x16(materials[material_index].reflectance[0]);
        vec2 blue_graze = unpackUnorm2x16(materials[material_index].reflectance[1]);
        surface.reflectance = vec3(red_green, blue_graze.x);
        surface.specular = blue_graze.y;
    }
}

bool has_texture(uint which) {
    return table_has_texture(material_index, which);
}

vec4 sample_texture(uint which, Fragment fragment) {
#ifdef INDEXES_TEXTURES
    vec2 uv = table_uv(material_index, which, fragment.uvs);
    vec2 dx = table_uv(material_index, which, fragment.uvs + fragment.uvs_dx) - uv;
    vec2 dy = table_uv(material_index, which, fragment.uvs + fragment.uvs_dy) - uv;
    return textureGrad(TEXTURE_OF(material_index, which), uv, dx, dy);
#else
    return vec4(1.0);
#endif
}

vec3 shade_triangle(uint number, vec2 point) {
    Triangle triangle = load_triangle(number, view.extent);
    material_index = triangle.material;
    mat4x3 eye_from_local = eye_from_instance(triangle.slot);
    mat3 positions, normals;
    mat3x4 tangents, uvs, colors;
    for (int corner = 0; corner < 3; corner++) {
        uint vertex = triangle.vertices[corner];
        positions[corner] = place(eye_from_local, mesh_position(vertex));
        normals[corner] = place_normal(eye_from_local, mesh_normal(vertex));
        tangents[corner] = place_tangent(eye_from_local, mesh_tangent(vertex));
        uvs[corner] = mesh_uvs(vertex);
        colors[corner] = mesh_color(vertex);
    }
    vec3 edges = edges_at(triangle, point), weights = weights_of(edges);
    vec3 across = weights_of(edges_at(triangle, point + vec2(1.0, 0.0))) - weights;
    vec3 down = weights_of(edges_at(triangle, point + vec2(0.0, 1.0))) - weights;
    // The point may lie just outside a sliver, where the weights would be wild.
    weights = weights_of(max(weights, 0.0));

    Fragment fragment;
    fragment.token = triangle.slot + 1;
    fragment.pixel = vec2(gl_GlobalInvocationID.xy) + 0.5;
    fragment.is_front = (triangle.flags & TWO_SIDED) == 0 || edges.x + edges.y + edges.z >= 0.0;
    fragment.position = positions * weights;
    fragment.position_dx = positions * across;
    fragment.position_dy = positions * down;
    fragment.normal = normalize_or_zero(normals * weights);
    fragment.normal_dx = normalize_or_zero(normals * (weights + across)) - fragment.normal;
    fragment.normal_dy = normalize_or_zero(normals * (weights + down)) - fragment.normal;
    fragment.tangent = tangents * weights;
    fragment.uvs = uvs * weights;
    fragment.uvs_dx = uvs * across;
    fragment.uvs_dy = uvs * down;

    vec4 base = materials[material_index].surface.base_color * (colors * weights);
    if (has_texture(BASE_COLOR)) {
        base *= sample_texture(BASE_COLOR, fragment);
    }
    return light_surface(fragment, base.rgb);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy, extent = uvec2(view.extent);
    if (any(greaterThanEqual(pixel, extent))) {
        return;
    }
    uint first = resolve.samples > 1 ? 1 : 0;
    uvec4 numbers = uvec4(0);
    // A bit for each sample that is covered and has not been shaded yet.
    uint waiting = 0;
    for (uint which = 0; which < resolve.samples; which++) {
        uvec2 seen = triangles_and_depths[sample_index(first + which, pixel, extent)];
        numbers[which] = seen.x;
        waiting |= uint(seen.y != 0) << which;
    }
    while (waiting != 0) {
        uint number = numbers[findLSB(waiting)], sharing = 0;
        // It is shaded at the middle of its samples, which lies within it.
        vec2 middle = vec2(0.0);
        for (uint which = 0; which < resolve.samples; which++) {
            if ((waiting & 1u << which) != 0 && numbers[which] == number) {
                sharing |= 1u << which;
                middle += SAMPLE_PLACES[first + which];
            }
        }
        vec3 color = shade_triangle(number, vec2(pixel) + middle / float(bitCount(sharing)));
        for (uint which = 0; which < resolve.samples; which++) {
            if ((sharing & 1u << which) != 0) {
                radiance[sample_index(which, pixel, extent)] = uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, 1.0)));
            }
        }
        waiting &= ~sharing;
    }
}
