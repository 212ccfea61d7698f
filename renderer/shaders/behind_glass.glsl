// Looks up the opaque scene where a ray that has come through glass ends, blurred by how far it was scattered.
//
// Each texel of the image has the depth of the nearest thing in it. One that is in front of the glass is never used, and
// its share goes to finer levels. So no foreground is smeared into the glass, however rough that is.
#include "scene.glsl"

layout(set = 1, binding = 1) uniform texture2D behind_glass;

// A weighted sum of those texels that are behind the glass.
struct Gathered {
    // Colour and depth.
    vec4 sum;
    float weight;
};

// Reads three by three texels round a pixel, with the weights of a quadratic spline, or else bilinear ones.
Gathered gather(vec2 pixel, int level, bool is_smooth, float glass_depth) {
    vec2 place = pixel / float(1 << level), past = fract(place) - 0.5;
    vec2 before = is_smooth ? 0.5 * (0.5 - past) * (0.5 - past) : max(-past, 0.0);
    vec2 after = is_smooth ? 0.5 * (0.5 + past) * (0.5 + past) : max(past, 0.0);
    vec2 weights[3] = {before, 1.0 - before - after, after};
    ivec2 last = max(ivec2(view.extent) >> level, 1) - 1;
    Gathered gathered = Gathered(vec4(0.0), 0.0);
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            vec4 texel = texelFetch(behind_glass, clamp(ivec2(place) + ivec2(x, y) - 1, ivec2(0), last), level);
            float weight = texel.a <= glass_depth ? weights[x].x * weights[y].y : 0.0;
            gathered.sum += texel * weight;
            gathered.weight += weight;
        }
    }
    return gathered;
}

// The level whose texels are as wide as the scattered ray, where that meets something at `depth`.
float level_at(float depth, float glass_depth, float spread) {
    float near = view_depth(glass_depth), far = view_depth(max(depth, 1e-12));
    // Parallel rays would spread without end on their way to the sky.
    float reach = view.orthographic != 0 ? min(far - near, 2.0 * view.half_size.y) : 1.0 - near / far;
    // Matches the width of the middle half of the light to that of a GGX lobe behind a sheet of common glass.
    const float TEXELS_PER_SPREAD = 1.3;
    float pixels = TEXELS_PER_SPREAD * spread * reach * view.extent.y / (2.0 * view.half_size.y);
    return min(log2(max(pixels, 1.0)), float(textureQueryLevels(behind_glass) - 1));
}

// What is close behind rough glass is less blurred than what is far.
float blur_level(vec2 pixel, float glass_depth, float spread) {
    float coarsest = level_at(0.0, glass_depth, spread);
    if (coarsest == 0.0) {
        return 0.0;
    }
    // The mean depth round the pixel, since that of the pixel alone would give a sharp outline to what should be blurred.
    // Of a wide mean and a narrow one the nearer counts: the wide one closes gaps, and the narrow one keeps small things.
    Gathered wide = gather(pixel, int(coarsest), true, glass_depth);
    Gathered narrow = gather(pixel, max(int(coarsest) - 2, 0), true, glass_depth);
    float depth = max(wide.sum.a / max(wide.weight, 1e-9), narrow.sum.a / max(narrow.weight, 1e-9));
    return level_at(depth, glass_depth, spread);
}

vec3 seen_through_glass(vec2 shift, float spread, float glass_depth) {
    // A ray that leaves the picture is mirrored back into it.
    vec2 pixel = view.extent - abs(view.extent - mod(gl_FragCoord.xy + shift, 2.0 * view.extent));
    float blur = blur_level(pixel, glass_depth, spread), missing = 1.0;
    vec3 color = vec3(0.0);
    for (int level = int(ceil(blur)); level >= 0 && missing > 0.0; level--) {
        Gathered gathered = gather(pixel, level, level > 0, glass_depth);
        // A quarter of the weight is enough to go by. With less, the finer levels take over gradually.
        float share = min(gathered.weight * 4.0, 1.0) * min(blur - float(level) + 1.0, 1.0);
        color += missing * share * gathered.sum.rgb / max(gathered.weight, 1e-9);
        missing *= 1.0 - share;
    }
    if (missing > 0.0) {
        // The ray ends where something is in front. What is straight behind the glass stands in for what that hides.
        Gathered straight = gather(gl_FragCoord.xy, 0, true, glass_depth);
        vec3 own = texelFetch(behind_glass, ivec2(gl_FragCoord.xy), 0).rgb;
        color += missing * (straight.weight > 0.0 ? straight.sum.rgb / straight.weight : own);
    }
    return color;
}
