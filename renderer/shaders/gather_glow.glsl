// Gathers the light that glows into bloom's largest image. Whoever includes this gives it `radiance` and `SAMPLES`.
//
// The weights are a tent that reaches the neighbouring texels' middles. So a bright pixel passes smoothly from one texel
// to the next as it moves.
#include "bloom.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 2, rgba16f) writeonly uniform image2D glow;

// The tent's area from its middle to a place, in texels.
vec2 tent_area(vec2 place) {
    place = clamp(place, -1.0, 1.0);
    return place - 0.5 * place * abs(place);
}

void gather(ivec2 extent) {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 reach = vec2(extent) / vec2(imageSize(glow)), middle = (vec2(texel) + 0.5) * reach;
    ivec2 first = max(ivec2(middle - reach), 0), end = min(ivec2(ceil(middle + reach)), extent);
    vec4 total = vec4(0.0);
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            // By area, so that every pixel counts the same however it lies among the texels.
            vec2 corner = vec2(x, y) - middle;
            vec2 weight = tent_area((corner + 1.0) / reach) - tent_area(corner / reach);
            for (int index = 0; index < SAMPLES; index++) {
                total += vec4(glowing(texelFetch(radiance, ivec2(x, y), index).rgb), 1.0) * weight.x * weight.y;
            }
        }
    }
    imageStore(glow, texel, total / total.a);
}
