#version 460
// For the example `patrol_routes`: tints the ground that is flat enough for a guard.
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 0, binding = 0) uniform texture2D depths;
layout(push_constant) uniform Push { mat4 world_from_clip; };

layout(location = 0) in vec2 ndc;
layout(location = 0) out vec4 color;

const float STEEPEST = radians(30.0);

void main() {
    float depth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    vec4 world = world_from_clip * vec4(ndc, depth, 1.0);
    vec3 position = world.xyz / world.w;
    vec3 normal = normalize(cross(dFdy(position), dFdx(position)));
    // Depth is reversed, so the sky has none.
    bool is_walkable = depth > 0.0 && normal.y > cos(STEEPEST);
    color = vec4(0.0, 1.0, 0.2, is_walkable ? 0.12 : 0.0);
}
