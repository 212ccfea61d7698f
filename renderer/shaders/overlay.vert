// Flat shapes over the finished image. Most have the nearest depth, so that nothing hides them.
#version 460

#include "color.glsl"
#include "scene.glsl"

layout(location = 0) in vec2 a_position;
layout(location = 1) in vec4 a_color;
layout(location = 2) in float a_depth;

layout(location = 0) out vec4 v_color;

void main() {
    v_color = vec4(linear_from_srgb(a_color.rgb), a_color.a);
    gl_Position = vec4(a_position / view.extent * 2.0 - 1.0, a_depth, 1.0);
}
