// Rasterises the queue's triangles: a thread takes a small one whole, and a workgroup takes each band of a large one.
//
// A sample keeps the bits of the nearest depth and below them that triangle's number, by one atomic maximum. A shadow
// map keeps the depth alone. The bits of positive floats order as the floats do.
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "launch.glsl"
#include "material_table.glsl"
#include "samples.glsl"
#include "triangle.glsl"

layout(local_size_x = RASTER_THREADS) in;

struct Raster {
    uvec2 extent;
    // One, or five.
    uint samples;
    uint is_depth_only;
    uint takes_bands;
    uint favours_highlights;
};

layout(set = 3, binding = 2, std430) buffer Seen { uint64_t seen[]; };
layout(set = 3, binding = 2, std430) buffer SeenWords { uint seen_words[]; };
layout(set = 3, binding = 4, std430) readonly buffer LaunchBlock { Launch launch; };
layout(push_constant) uniform Push { Raster raster; };

// A triangle that takes more tests of pixels would keep its thread's neighbours waiting.
const float MOST_PIXELS = 96.0;
// What finding the span of a row costs, in such tests. A shorter row is tested whole.
const int SPAN_COST = 4;
const int BAND_ROWS = 32;
// A workgroup walks a band in squares of this side.
const int BLOCK = 8;
// Takes a sample off an edge that passes exactly through it, to the side that a hardware rasteriser would choose.
const vec2 TIE_BREAK = vec2(1.0 / 1024.0, 1.0 / 2048.0);
// Far more than rounding moves a corner, in pixels.
const float ROUNDING = 1.0 / 512.0;

// Finds the part of the image that a triangle may cover and about how many tests that takes, and says whether it may
// be seen at all.
bool find_bounds(Triangle t, out vec2 low, out vec2 high, out float pixels) {
    vec2 extent = vec2(raster.extent);
    pixels = extent.x * extent.y;
    low = vec2(0.0);
    high = extent;
    bool is_outside = all(lessThan(t.x, vec3(0.0))) || all(greaterThan(t.x, t.w * extent.x))
        || all(lessThan(t.y, vec3(0.0))) || all(greaterThan(t.y, t.w * extent.y))
        || all(lessThan(t.z, vec3(0.0))) || all(greaterThan(t.z, t.w));
    // One that reaches behind the eye may be anywhere.
    if (is_outside || any(lessThanEqual(t.w, vec3(0.0)))) {
        return !is_outside;
    }
    vec3 x = t.x / t.w, y = t.y / t.w;
    vec2 least = vec2(min(min(x.x, x.y), x.z), min(min(y.x, y.y), y.z));
    vec2 most = vec2(max(max(x.x, x.y), x.z), max(max(y.x, y.y), y.z));
    low = max(least - ROUNDING, low);
    high = min(most + ROUNDING, high);
    float area = facing(t) * ((x.y - x.x) * (y.z - y.x) - (y.y - y.x) * (x.z - x.x));
    vec2 sides = high - low + 1.0;
    pixels = min(sides.x * sides.y, abs(area) / 2.0 + sides.y * SPAN_COST);
    float size = most.x - least.x + most.y - least.y;
    return (t.flags & TWO_SIDED) != 0 || area >= -size * (ROUNDING + 1e-6 * size);
}

// As `surface.glsl` decides it.
bool is_masked_out(Triangle t, vec3 weights) {
    vec3 alphas = vec3(mesh_color(t.vertices.x).a, mesh_color(t.vertices.y).a, mesh_color(t.vertices.z).a);
    float alpha = materials[t.material].surface.base_color.a * dot(alphas, weights);
#ifdef INDEXES_TEXTURES
    if (table_has_texture(t.material, BASE_COLOR)) {
        vec4 uvs = mat3x4(mesh_uvs(t.vertices.x), mesh_uvs(t.vertices.y), mesh_uvs(t.vertices.z)) * weights;
        alpha *= textureLod(TEXTURE_OF(t.material, BASE_COLOR), table_uv(t.material, BASE_COLOR, uvs), 0.0).a;
    }
#endif
    return alpha < materials[t.material].surface.alpha_cutoff;
}

// How many of the smallest steps of depth a slot is brought nearer, so that of surfaces in one place the active one is
// kept before a selected one, and that before a hovered one.
uint favour_of(uint slot) {
    uint bits = highlight_of(slot);
    return (bits & 2) != 0 ? 3 : (bits & 1) != 0 ? 2 : (bits & 8) != 0 ? 1 : 0;
}

void cover(Triangle t, uint number, uint index, vec3 edges) {
    // From the first corner's depth, so that a face that is level with the image has exactly one.
    float start = t.w.x > 0.0 ? clamp(t.z.x / t.w.x, 0.0, 1.0) : 0.0;
    float w = dot(edges, t.w);
    float depth = start + dot(edges, t.z - start * t.w) / w;
    if (!(w > 0.0 && depth > 0.0 && depth <= 1.0)) {
        return;
    }
    uint bits = floatBitsToUint(depth) + (raster.favours_highlights != 0 ? favour_of(t.slot) : 0);
    if ((t.flags & MASKED) != 0) {
        bool is_behind = bits < seen_words[raster.is_depth_only != 0 ? index : index * 2 + 1];
        if (is_behind || is_masked_out(t, weights_of(edges))) {
            return;
        }
    }
    if (raster.is_depth_only != 0) {
        atomicMax(seen_words[index], bits);
    } else {
        atomicMax(seen[index], pack64(uvec2(number, bits)));
    }
}

// Narrows a row of `width` samples that starts at `start` to those that the triangle may cover, counted from there.
// Without it a long thin triangle would cost its whole bounds.
ivec2 find_span(Triangle t, vec2 start, int width) {
    vec3 edges = edges_at(t, start);
    vec3 x = t.x - start.x * t.w, y = fma(-start.yyy, t.w, t.y);
    vec3 slopes = (t.w.zxy * y.yzx - t.w.yzx * y.zxy) * facing(t);
    // The most that rounding can add to an edge anywhere in the row.
    vec3 reach = abs(x) + float(width) * abs(t.w);
    vec3 doubt = 2e-6 * (reach.yzx * abs(y.zxy) + reach.zxy * abs(y.yzx));
    float area = dot(edges, t.w);
    if ((t.flags & TWO_SIDED) != 0) {
        if (abs(area) <= dot(doubt, abs(t.w))) {
            return ivec2(0, width - 1);
        }
        edges *= sign(area);
        slopes *= sign(area);
    }
    float from = 0.0, to = float(width - 1);
    for (int edge = 0; edge < 3; edge++) {
        float crossing = -(edges[edge] + doubt[edge]) / slopes[edge];
        from = slopes[edge] > 0.0 ? max(from, crossing) : from;
        to = slopes[edge] < 0.0 ? min(to, crossing) : to;
    }
    return from <= to ? ivec2(ceil(from), floor(to)) : ivec2(0, -1);
}

// Tests the samples from `low` to `high`: of every `stride` pixels across and down, the one at `lane`.
void fill(Triangle t, uint number, vec2 low, vec2 high, ivec2 lane, int stride) {
    for (uint which = 0; which < raster.samples; which++) {
        vec2 offset = SAMPLE_PLACES[which] + TIE_BREAK;
        ivec2 first = ivec2(ceil(low - offset)), last = ivec2(floor(high - offset));
        int width = last.x - first.x + 1;
        for (int y = first.y + lane.y; y <= last.y; y += stride) {
            ivec2 span = ivec2(0, width - 1);
            if (width > SPAN_COST * stride / 2 + 2) {
                span = find_span(t, vec2(first.x, y) + offset, width);
            }
            for (int x = first.x + span.x + lane.x; x <= first.x + span.y; x += stride) {
                vec3 edges = edges_at(t, vec2(x, y) + offset);
                if ((t.flags & TWO_SIDED) != 0 && edges.x + edges.y + edges.z < 0.0) {
                    edges = -edges;
                }
                if (all(greaterThanEqual(edges, vec3(0.0)))) {
                    cover(t, number, sample_index(which, uvec2(x, y), raster.extent), edges);
                }
            }
        }
    }
}

// Leaves a large triangle to workgroups, and returns the row from which there was no room to.
float hand_over(uint number, vec2 low, vec2 high) {
    int first_row = int(low.y), rows = int(high.y) - first_row + 1;
    uint count = uint(rows + BAND_ROWS - 1) / BAND_ROWS, room = triangles_and_rows.length();
    // Looking first keeps the count from wrapping round.
    uint start = band_count < room ? atomicAdd(band_count, count) : room;
    count = min(count, room - min(start, room));
    for (uint band = 0; band < count; band++) {
        triangles_and_rows[start + band] = uvec2(number, first_row + int(band) * BAND_ROWS);
    }
    return float(first_row + int(count) * BAND_ROWS);
}

void main() {
    bool takes_bands = raster.takes_bands != 0;
    uint start = takes_bands ? gl_WorkGroupID.x : gl_GlobalInvocationID.x;
    uint step = gl_NumWorkGroups.x * (takes_bands ? 1 : RASTER_THREADS);
    ivec2 lane = takes_bands ? ivec2(gl_LocalInvocationIndex % BLOCK, gl_LocalInvocationIndex / BLOCK) : ivec2(0);
    for (uint item = launch.first + start; item < launch.end; item += step) {
        uvec2 number_and_row = takes_bands ? triangles_and_rows[item] : uvec2(item, 0);
        Triangle triangle = load_triangle(number_and_row.x, vec2(raster.extent));
        if (raster.is_depth_only != 0 && (triangle.flags & OPEN) != 0) {
            triangle.flags |= TWO_SIDED;
        }
        vec2 low, high;
        float pixels;
        if (!find_bounds(triangle, low, high, pixels)) {
            continue;
        }
        if (takes_bands) {
            low.y = max(low.y, float(number_and_row.y));
            high.y = min(high.y, float(number_and_row.y + BAND_ROWS));
        } else if (pixels > MOST_PIXELS) {
            low.y = max(low.y, hand_over(item, low, high));
        }
        fill(triangle, number_and_row.x, low, high, lane, takes_bands ? BLOCK : 1);
    }
}
