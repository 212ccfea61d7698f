// One step of bloom, down or up: blurs an image to half or twice its size, and mixes in another of the new size.
#version 460

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1) uniform sampler2D other;
layout(set = 0, binding = 2, rgba16f) writeonly uniform image2D glow;
layout(push_constant) uniform Push { float other_share; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), extent = imageSize(glow);
    if (any(greaterThanEqual(texel, extent))) {
        return;
    }
    vec2 uv = (vec2(texel) + 0.5) / vec2(extent), spacing = 1.0 / vec2(textureSize(source, 0));
    vec3 blurred = vec3(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float tent = float((2 - abs(x)) * (2 - abs(y))) / 16.0;
            blurred += textureLod(source, uv + vec2(x, y) * spacing, 0.0).rgb * tent;
        }
    }
    imageStore(glow, texel, vec4(mix(blurred, textureLod(other, uv, 0.0).rgb, other_share), 1.0));
}
