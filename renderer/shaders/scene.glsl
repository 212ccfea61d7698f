// Descriptor set 0, which every pass over the scene shares: the view, the instances and their highlights.
//
// Shaders work in *eye space*: world axes with the origin at the camera, which stays exact far from the world's origin.
#ifndef SCENE_GLSL
#define SCENE_GLSL

const uint BATCH_MASK = 0x00ffffffu;
const uint LOCKED = 0x80000000u;

struct View {
    mat4 clip_from_eye;
    mat4 eye_from_view;
    // What the projection makes of view z and of 1: in clip z, and then in clip w.
    vec4 depth_terms;
    vec3 eye;
    uint orthographic;
    // The image's size in physical pixels.
    vec2 extent;
    // Half the image's size in metres: one metre ahead, or at any depth if orthographic.
    vec2 half_size;
    float scale_factor;
    float point_size;
    uint highlight_words;
    uint posed_slots;
};

struct Instance {
    float world_from_local[12];
    uint binding;
};

layout(set = 0, binding = 0) uniform ViewBlock { View view; };
layout(set = 0, binding = 1, std430) readonly buffer Instances { Instance instances[]; };
layout(set = 0, binding = 2, std430) readonly buffer Highlights { uint highlights[]; };

// An instance's matrix, moved so that a point of the world is at the origin.
mat4x3 instance_relative_to(uint slot, vec3 origin) {
    float m[12] = instances[slot].world_from_local;
    return mat4x3(vec3(m[0], m[4], m[8]), vec3(m[1], m[5], m[9]), vec3(m[2], m[6], m[10]), vec3(m[3], m[7], m[11]) - origin);
}

mat4x3 eye_from_instance(uint slot) {
    return instance_relative_to(slot, view.eye);
}

// A slot's highlight byte.
uint highlight_of(uint slot) {
    return slot / 4 < view.highlight_words ? (highlights[slot / 4] >> (slot % 4 * 8)) & 0xffu : 0u;
}

vec3 view_forward() {
    return -view.eye_from_view[2].xyz;
}

// The point that the image shows at `ndc`, `depth` metres ahead.
vec3 eye_from_ndc(vec2 ndc, float depth) {
    vec2 across = vec2(ndc.x, -ndc.y) * view.half_size * (view.orthographic != 0 ? 1.0 : depth);
    return mat3(view.eye_from_view) * vec3(across, -depth);
}

// The view depth that left `value` in the depth buffer.
float view_depth(float value) {
    return (view.depth_terms.y - value * view.depth_terms.w) / (view.depth_terms.x - value * view.depth_terms.z);
}

// The length that one physical pixel spans at a point.
float metres_per_pixel(vec3 position) {
    float depth = view.orthographic != 0 ? 1.0 : abs(dot(position, view_forward()));
    return 2.0 * view.half_size.y * depth / view.extent.y;
}

#endif
