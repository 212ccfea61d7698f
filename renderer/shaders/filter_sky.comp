// Blurs the sky by the GGX lobe of each layer's roughness, as seen straight on.
//
// Every texel sums over the whole sky, in small patches near the lobe's middle and larger ones further out. Nothing is
// sampled at random, so a tiny sun is counted exactly once and leaves no speckles. `patches.rs` makes the patches.
#version 460

#include "sky_layers.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct SkyPatch {
    // Towards the middle of its light.
    vec3 direction;
    // In proportion to its solid angle.
    float area;
    // Its mean radiance times its area.
    vec3 light;
    // Itself and the patches within it, which follow it.
    uint count;
};

layout(set = 0, binding = 0, std430) readonly buffer Patches { SkyPatch patches[]; };
layout(set = 0, binding = 1, rgba16f) writeonly uniform image2D layers;
layout(push_constant) uniform Push { uint patch_count; };

const float PI = 3.14159265;
// A patch is taken whole if its side is under this share of its distance from the lobe's middle,
const float OPENING = 0.4;
// and under this many radians.
const float LARGEST_SIDE = 0.2;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(texel % SKY_LAYER) + 0.5) / vec2(SKY_LAYER);
    float around = (uv.x - 0.5) * 2.0 * PI, down = uv.y * PI;
    vec3 normal = vec3(cos(around) * sin(down), cos(down), sin(around) * sin(down));
    float roughness = roughness_of_layer(float(texel.y / SKY_LAYER.y)), alpha = roughness * roughness;

    vec4 total = vec4(0.0);
    uint index = 0;
    while (index < patch_count) {
        SkyPatch part = patches[index];
        // A full quadtree whose side is n leaves has (4n² − 1) / 3 patches.
        float side = sqrt(0.75 * float(part.count) + 0.25) * PI / float(SKY_LAYER.y);
        float cosine = dot(normal, part.direction), away = distance(normal, part.direction);
        bool is_behind = cosine < -1.5 * side;
        if (part.count > 1 && !is_behind && side > min(OPENING * (away + 2.0 * alpha), LARGEST_SIDE)) {
            index++;
        } else {
            // The square of the sine of the angle to the halfway vector.
            float off2 = 0.25 * away * away;
            float lobe = off2 + (1.0 - off2) * alpha * alpha;
            total += vec4(part.light, part.area) * max(cosine, 0.0) / (lobe * lobe);
            index += part.count;
        }
    }
    imageStore(layers, texel, vec4(total.rgb / total.a, 1.0));
}
