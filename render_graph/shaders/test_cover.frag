#version 460
// For the executor's tests: shows a texture's second mip level.
layout(set = 1, binding = 3) uniform sampler2D source;
layout(location = 0) out vec4 color;

void main() {
    color = texelFetch(source, ivec2(0), 1);
}
