// Descriptor set 2 of the shading passes: the sky, the sun and its cascades, and the other lights by cluster.
// All light is already multiplied by the exposure.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

#include "scene.glsl"

const float PI = 3.14159265;
const uint MOST_CLUSTERS = 64 * 36 * 96;

struct Lighting {
    // To x and y from -1 to 1 within a cascade, and its reversed depth.
    mat4 cascade_from_eye[4];
    // The view depth at which each cascade ends.
    vec4 cascade_ends;
    // The side of a texel of each, in metres.
    vec4 cascade_texels;
    vec3 to_sun;
    // In metres.
    float shadow_bias;
    vec3 sun_color;
    float exposure;
    vec3 zenith;
    // The view depth at which the clusters start.
    float cluster_near;
    vec3 horizon;
    // Slices to a doubling of depth; to a metre if the view is orthographic.
    float cluster_scale;
    vec3 ground;
    uint light_count;
    // How many there are across, down and in depth.
    uvec3 clusters;
    // The light that is the sun, which the clusters leave out.
    uint sun_index;
    // Instances with a higher token are dimmed.
    uint last_bright_token;
    uint padding_0, padding_1, padding_2;
};

// A point or spot light, or with a range of zero a directional one.
struct Light {
    vec3 position;
    float range;
    vec3 color;
    // The cone's factor is the cosine from its axis times this, plus `cone_offset`.
    float cone_scale;
    vec3 direction;
    float cone_offset;
};

layout(set = 2, binding = 0) uniform LightingBlock { Lighting lighting; };

uint cluster_index(uvec3 cell) {
    return (cell.z * lighting.clusters.y + cell.y) * lighting.clusters.x + cell.x;
}

// The slice of clusters at a view depth, and its inverse.
float slice_at(float depth) {
    float near = lighting.cluster_near;
    return lighting.cluster_scale * (view.orthographic != 0 ? depth - near : log2(max(depth, near) / near));
}

float depth_at(float slice) {
    float steps = slice / lighting.cluster_scale;
    return view.orthographic != 0 ? lighting.cluster_near + steps : lighting.cluster_near * exp2(steps);
}

#endif
