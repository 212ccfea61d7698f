// An endless grid, found by meeting each pixel's ray with its plane. `grid.rs` chooses the plane and the spacing.
#version 460

#include "air.glsl"
#include "scene.glsl"

struct Grid {
    // Into a space in which the plane is y = 0.
    mat4 plane_from_eye;
    // Which of the grid's own axes that space's x and z are.
    uvec2 axes;
    // The metres between the finest lines, or zero for powers of ten.
    float spacing;
    // Whether it lies behind everything, wherever its plane is.
    uint is_backdrop;
};

layout(push_constant) uniform Push { Grid grid; };

layout(location = 0) in vec2 v_ndc;

layout(location = 0) out vec4 out_color;

const vec3 LINE = vec3(0.42), DARK_LINE = vec3(0.02);
const vec3 AXES[3] = vec3[](vec3(0.8, 0.1, 0.1), vec3(0.16, 0.55, 0.08), vec3(0.1, 0.28, 0.9));
// The finest cells are between this many logical pixels across and ten times as many.
const float SMALLEST_CELL = 5.0;

// How much of the pixel a line covers, from the distance to it in pixels.
vec2 coverage(vec2 pixels, float width) {
    return clamp(0.5 + 0.5 * width * view.scale_factor - pixels, 0.0, 1.0);
}

float lines(vec2 at, vec2 footprint, float spacing) {
    vec2 cell_pixels = spacing / footprint;
    vec2 covered = coverage(abs(fract(at / spacing + 0.5) - 0.5) * cell_pixels, 1.0) * smoothstep(2.0, 10.0, cell_pixels);
    return max(covered.x, covered.y);
}

// Three powers of ten at once, chosen by how many metres a pixel spans there. Each fades out before its lines come close
// enough to shimmer.
float powers_of_ten(vec2 at, vec2 footprint, vec3 position) {
    float level = max(log2(metres_per_pixel(position) * SMALLEST_CELL * view.scale_factor) / log2(10.0), -3.0);
    float spacing = exp2(ceil(level) * log2(10.0)), growth = ceil(level) - level;
    float alpha = max(0.13 * growth * growth * lines(at, footprint, spacing), mix(0.13, 0.3, growth) * lines(at, footprint, spacing * 10.0));
    return max(alpha, 0.3 * lines(at, footprint, spacing * 100.0));
}

// Every tenth line is stronger.
float steps(vec2 at, vec2 footprint) {
    return max(0.13 * lines(at, footprint, grid.spacing), 0.3 * lines(at, footprint, grid.spacing * 10.0));
}

void main() {
    vec3 origin = eye_from_ndc(v_ndc, 0.0), ray = eye_from_ndc(v_ndc, 1.0) - origin;
    if (view.orthographic != 0) {
        ray = view_forward();
    }
    vec3 grid_origin = (grid.plane_from_eye * vec4(origin, 1.0)).xyz, grid_ray = mat3(grid.plane_from_eye) * ray;
    float along = -grid_origin.y / (abs(grid_ray.y) < 1e-7 ? 1e-7 : grid_ray.y);
    vec2 at = grid_origin.xz + grid_ray.xz * along;
    vec3 position = origin + ray * along;
    vec2 dx = dFdx(at), dy = dFdy(at);
    vec2 footprint = max(sqrt(dx * dx + dy * dy), 1e-9);

    // A little behind its plane, so that a floor which lies in it wins cleanly.
    vec4 clip = view.clip_from_eye * vec4(position, 1.0);
    float depth = clip.z / clip.w;
    gl_FragDepth = depth * (view.orthographic != 0 ? 0.999999 : 0.9995) - fwidth(depth);
    if (grid.is_backdrop != 0) {
        gl_FragDepth = 0.0;
    } else if (clip.w <= 0.0 || depth > 1.0 || depth <= 0.0) {
        discard;
    }

    float alpha = grid.spacing > 0.0 ? steps(at, footprint) : powers_of_ten(at, footprint, position);
    vec2 axes = 0.8 * coverage(abs(at) / footprint, 1.4);
    // Below the horizon there is only fog, and grey lines would vanish against a pale one.
    bool is_on_pale = HAS_FOG && dot(air.fog_color, vec3(0.2126, 0.7152, 0.0722)) > 0.2;
    // The eye sees less of a change in a light colour, so the dark lines are stronger.
    vec4 color = is_on_pale ? vec4(DARK_LINE, 1.0) * alpha * 1.6 : vec4(LINE, 1.0) * alpha;
    color = mix(mix(color, vec4(AXES[grid.axes.y], 1.0), axes.x), vec4(AXES[grid.axes.x], 1.0), axes.y);
    out_color = color * smoothstep(0.0, 0.2, abs(normalize(grid_ray).y));
}
